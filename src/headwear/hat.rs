//! A dome over the skull: a cap, a woolly hat or a turban.

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3};
use serde::Deserialize;

use super::cloth::{self, LooseEnd, Relief, fold};
use crate::hair::{Headpiece, Scalp};
use crate::mesh::sphere_map::direction_at;
use crate::mesh::{Mesh, curve, smoothstep};

const DOME_SIZE: UVec2 = UVec2::new(65, 30);
/// Wraps need more rows.
const WRAPPED_SIZE: UVec2 = UVec2::new(81, 64);
const PEAK_SIZE: UVec2 = UVec2::new(25, 13);
/// A peak reaches this far round to each side.
const PEAK_DEG: f32 = 62.0;
/// The edge is rounded over this share of the way to the top.
const RIM: f32 = 0.05;
const LEAST_THICKNESS_M: f32 = 0.005;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hat {
    pub srgb: [u8; 3],
    edge_deg: [f32; 5],
    thickness_mm: Vec<f32>,
    #[serde(default)]
    pub covers_ears: bool,
    #[serde(default)]
    cuff: f32,
    #[serde(default)]
    ribs: u32,
    #[serde(default)]
    panels: u32,
    #[serde(default)]
    wraps: u32,
    peak_mm: Option<f32>,
    pub end: Option<LooseEnd>,
    /// Points on the outside of the visitor's own hat. They take the place of `thickness_mm`.
    #[serde(skip)]
    outline: Vec<Vec3>,
}

impl Hat {
    /// The same kind of hat with a visitor's outline, and with its edge at their height on the forehead.
    pub fn fitted(mut self, outline: Vec<Vec3>, edge_mm: Option<f32>) -> Self {
        /// The edge is at zero degrees at this height, and rises by this much for each degree.
        const LEVEL_MM: f32 = 60.0;
        const MM_A_DEGREE: f32 = 1.65;
        if let Some(edge_mm) = edge_mm {
            let by_deg = ((edge_mm - LEVEL_MM) / MM_A_DEGREE).clamp(7.0, 32.0) - self.edge_deg[0];
            self.edge_deg[0] += by_deg;
            self.edge_deg[1] += 0.7 * by_deg;
        }
        Self { outline, ..self }
    }

    /// `dye` is linear.
    pub fn make(&self, scalp: &Scalp, dye: Vec3) -> Vec<Headpiece> {
        let material = if self.ribs > 0 { "wool" } else { "cloth" };
        let mut mesh = self.dome(scalp);
        if let Some(peak_mm) = self.peak_mm {
            mesh.append(&self.peak(scalp, peak_mm / 1000.0));
        }
        let hat = cloth::piece("headwear1", mesh, material, dye, |uv| self.relief(uv));
        // The end comes out from under the hat.
        let end = self.end.as_ref().map(|end| end.make(scalp, &Mesh::default(), material, dye));
        [hat].into_iter().chain(end).collect()
    }

    /// U runs round from the back, and V from the top to the edge.
    fn dome(&self, scalp: &Scalp) -> Mesh {
        let under = if self.covers_ears { &scalp.head } else { &scalp.skull }.draped(1);
        let seen_m = (!self.outline.is_empty()).then(|| scalp.thickness_m(&self.outline));
        let size = if self.wraps > 0 { WRAPPED_SIZE } else { DOME_SIZE };
        curve::sheet(size, |uv| {
            let (around_deg, up) = place(uv.with_x(uv.x.fract()));
            let direction = self.direction(around_deg, up);
            let styled_m = curve::spline(&self.thickness_mm, up) / 1000.0;
            let cuff_m =
                0.004 * smoothstep(self.cuff, self.cuff - 0.04, up) * f32::from(self.cuff > 0.0);
            let thickness_m = seen_m.as_ref().map_or(styled_m, |seen_m| {
                // A hat is the same on both sides, and the outline errs outward.
                let seen_m = seen_m.at(direction).min(seen_m.at(direction.with_x(-direction.x)));
                let over_m = under.radii_m.at(direction) - scalp.skull.radii_m.at(direction);
                // Near its edge it grips the head, whatever was seen beside it.
                let is_seen = smoothstep(-0.9, -0.5, direction.z) * smoothstep(0.0, 0.35, up);
                styled_m + ((seen_m - over_m - cuff_m).max(LEAST_THICKNESS_M) - styled_m) * is_seen
            });
            let wrap_m = 0.0065 * (self.wrap(around_deg, up) - 1.0);
            let rounded = (up / RIM).min(1.0);
            let rounded = (rounded * (2.0 - rounded)).sqrt();
            let outside = under.point(direction, (thickness_m + wrap_m).max(0.002) + cuff_m);
            scalp.skull.point(direction, -0.001).lerp(outside, rounded)
        })
    }

    /// `up` runs from 0 at the edge to 1 at the top.
    fn direction(&self, around_deg: f32, up: f32) -> Vec3 {
        let [front, a, b, c, back] = self.edge_deg;
        // It is mirrored at both ends, so that the edge is level there, unless wraps cross at the front.
        let before = if self.wraps > 0 { 2.0 * front - a } else { a };
        let edge_deg = curve::spline(
            &[before, front, a, b, c, back, c],
            (1.0 + around_deg.abs() / 45.0) / 6.0,
        );
        direction_at(Vec2::new(around_deg, edge_deg + (90.0 - edge_deg) * up))
    }

    /// From 0 between two wraps to 1 on one. They rise to the front, where each side lies over the other
    /// by turns.
    fn wrap(&self, around_deg: f32, up: f32) -> f32 {
        if self.wraps == 0 {
            return 1.0;
        }
        let turns = |side: f32| {
            let from_front = side * around_deg / 180.0;
            let uneven =
                0.14 * (7.0 * from_front + 9.0 * up + side).sin() * smoothstep(0.0, 0.2, up);
            self.wraps as f32 * up * (1.0 + 0.5 * from_front.abs()) + uneven
        };
        let crossing_deg = 7.0 * (PI * self.wraps as f32 * up).sin();
        let side = (around_deg - crossing_deg).signum();
        let seam = smoothstep(0.0, 5.0, (around_deg - crossing_deg).abs());
        let wrap = fold(turns(side)) * (0.35 + 0.65 * seam);
        1.0 + (wrap - 1.0) * smoothstep(0.95, 0.75, up)
    }

    /// Its section runs out along the top and back underneath.
    fn peak(&self, scalp: &Scalp, length_m: f32) -> Mesh {
        let mut peak = curve::sheet(PEAK_SIZE, |uv| {
            let aside = 2.0 * uv.x - 1.0;
            let root = scalp.skull.point(self.direction(PEAK_DEG * aside, 0.035), 0.001);
            let (out, side) = (PI * uv.y).sin_cos();
            let reach_m = length_m * out * (1.0 - aside.abs().powf(2.6)).powf(0.62);
            let droop = 0.1 + 0.4 * aside * aside;
            root + Vec3::new(0.14 * aside, -droop, 1.0) * reach_m + Vec3::Y * 0.003 * side
        });
        // It takes the texture of one panel, between two seams.
        let panel = Vec2::new(0.8 / self.panels.max(1) as f32, 0.5);
        peak.uvs.iter_mut().for_each(|uv| *uv = (*uv + Vec2::new(0.125, 0.5)) * panel);
        peak
    }

    fn relief(&self, uv: Vec2) -> Relief {
        let (around_deg, up) = place(uv);
        let wrap = self.wrap(around_deg, up);
        let mut relief = Relief { height_m: 0.0, shade: 0.62 + 0.42 * wrap };
        if self.wraps > 0 {
            let turns = 3.3 * self.wraps as f32 * up * (1.0 + around_deg.abs() / 360.0);
            relief.height_m += 0.0007 * fold(turns + 0.5 * (around_deg / 23.0).sin());
        }
        if self.ribs > 0 {
            let depth = smoothstep(1.0, 0.7, up) * if up < self.cuff { 1.0 } else { 0.7 };
            let rib = fold(uv.x * self.ribs as f32);
            let stitch = fold(52.0 * up + 0.6 * rib);
            relief.height_m += 0.0016 * rib * depth + 0.0003 * stitch;
            relief.shade *= 1.06 - 0.34 * (1.0 - rib) * depth - 0.1 * (1.0 - stitch);
        }
        if self.panels > 0 {
            let from_seam = fold(uv.x * self.panels as f32) * (1.1 - up);
            let seam =
                smoothstep(0.12, 0.0, from_seam).max(smoothstep(0.012, 0.0, (up - 0.09).abs()));
            relief.height_m -= 0.0008 * seam;
            relief.shade *= 1.0 - 0.3 * seam;
        }
        if self.cuff > 0.0 {
            relief.shade *= 1.0 - 0.45 * smoothstep(0.04, 0.0, (up - self.cuff).abs());
        }
        relief
    }
}

/// The azimuth and the share of the way up. The rows are closest at the rim, where it bends most.
fn place(uv: Vec2) -> (f32, f32) {
    let up = 1.0 - uv.y;
    (360.0 * uv.x - 180.0, up * (0.15 + 0.85 * smoothstep(-0.3, 0.3, up).powi(4)))
}
