//! The frame of a pair of glasses: two rims, a bridge and two arms.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use serde::Deserialize;

use crate::character::Eyeball;
use crate::hair::{Headpiece, Scalp};
use crate::mesh::{Grid, Mesh, Surface, colour, curve, smoothstep};

const RIM_POINTS: usize = 41;
const SIDES: u32 = 8;
/// The usual distance from an eye to its lens, and the least from a rim to the skin.
const FROM_EYE_M: f32 = 0.012;
const FROM_SKIN_M: f32 = 0.0025;
/// The front curves back as a circle of this radius does, and leans in at the bottom by this slope.
const WRAP_RADIUS_M: f32 = 0.28;
const LEAN: f32 = 0.1;
/// The least gap between the rims.
const BRIDGE_M: f32 = 0.015;
/// On the unmorphed head: where an arm passes the temple, rests on the ear, and ends behind it.
const ARM_M: [Vec3; 4] = [
    Vec3::new(0.07, 0.046, -0.075),
    Vec3::new(0.074, 0.047, -0.112),
    Vec3::new(0.073, 0.042, -0.132),
    Vec3::new(0.069, 0.026, -0.142),
];
/// A rim that is thinner than this is of metal.
const WIRE_MM: f32 = 2.0;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Glasses {
    pub lens_mm: Vec2,
    pub squareness: f32,
    #[serde(default)]
    pub flare: f32,
    #[serde(default)]
    pub drop_mm: f32,
    pub rim_mm: f32,
    pub srgb: [u8; 3],
}

impl Glasses {
    pub fn make(&self, scalp: &Scalp, eyeballs: &[Eyeball; 2]) -> Headpiece {
        let [right, left] = eyeballs.map(|ball| ball.centre + Vec3::Z * ball.radius_m);
        let radii_m = self.lens_mm / 2000.0;
        let centre = Vec2::new(
            ((left.x - right.x) / 2.0).max(radii_m.x + BRIDGE_M / 2.0),
            left.y.midpoint(right.y) - self.drop_mm / 1000.0,
        );
        let curved = |flat: Vec2| {
            flat.extend(LEAN * (flat.y - centre.y) - flat.x * flat.x / (2.0 * WRAP_RADIUS_M))
        };
        let rim = |turns: f32| curved(centre + self.outline(turns) * radii_m);
        let rim_points = Vec::from_iter(curve::shares(RIM_POINTS).map(|turns| rim(turns + 0.75)));
        let [inner, outer] = [rim(0.44), rim(0.07)];
        let bridge = [inner, inner.with_x(0.5 * inner.x) + Vec3::new(0.0, 0.0018, 0.0015)];
        let bridge = [bridge[0], bridge[1], bridge[1].with_x(-bridge[1].x), inner.with_x(-inner.x)];
        let bridge = Vec::from_iter(curve::shares(9).map(|share| curve::spline(&bridge, share)));

        // The whole front is moved forward until it clears the nose and the brows.
        let mut offset = Vec3::new(left.x.midpoint(right.x), 0.0, left.z.max(right.z) + FROM_EYE_M);
        let touches = |offset: Vec3| {
            let both = rim_points.iter().chain(&bridge).flat_map(|at| [*at, at.with_x(-at.x)]);
            both.into_iter().any(|point| scalp.skull.height_m(point + offset) < FROM_SKIN_M)
        };
        for _ in 0..12 {
            offset.z += 0.001 * f32::from(touches(offset));
        }

        let half_m = self.rim_mm / 2000.0;
        let mut mesh = Mesh::default();
        for side in [-1.0, 1.0] {
            let placed = |point: &Vec3| point.with_x(point.x * side) + offset;
            // A frame is heavier along the brow.
            let weight = |share: f32| 0.85 + 0.4 * smoothstep(0.35, 0.15, (share - 0.5).abs());
            let rim_radii_m = |share: f32| Vec2::new(half_m.max(0.0011), half_m * weight(share));
            let rim = Vec::from_iter(rim_points.iter().map(placed));
            mesh.append(&curve::tube(&rim, Vec3::Z, SIDES, rim_radii_m));
            let arm_radii_m = |share: f32| {
                Vec2::new(1.3 * half_m * (1.0 - 0.4 * share), 0.0011) * f32::from(share < 1.0)
            };
            mesh.append(&curve::tube(
                &arm(scalp, placed(&outer), side),
                Vec3::Y,
                SIDES,
                arm_radii_m,
            ));
        }
        let bridge = Vec::from_iter(bridge.iter().map(|point| point + offset));
        mesh.append(&curve::tube(&bridge, Vec3::Y, SIDES, |_| Vec2::splat(half_m)));
        let texture =
            colour::encode(&Grid::filled(UVec2::ONE, colour::linear_from_srgb(self.srgb)));
        let surface =
            Surface { name: "glasses".into(), mesh, texture: Arc::new(texture), cut_out: false };
        Headpiece::rigid(surface, if self.rim_mm < WIRE_MM { "jewellery" } else { "acetate" })
    }

    /// A superellipse that fills the square from -1 to 1, with +X toward the ear. It is cut away over the
    /// nose.
    fn outline(&self, turns: f32) -> Vec2 {
        let round = Vec2::from_angle(TAU * turns);
        let point = round.signum() * round.abs().powf(2.0 / self.squareness);
        let (low, inner) = ((-point.y).max(0.0), (-point.x).max(0.0));
        let taper = 0.1 * (self.squareness - 2.0).min(1.5) * low * (inner + 0.5 * point.x.abs());
        let flare = self.flare * (0.5 + 0.5 * point.x).powi(2);
        Vec2::new(
            point.x * (1.0 - taper + 0.25 * flare * point.y),
            point.y + flare - 0.3 * self.flare,
        )
    }
}

/// From the rim, round the hinge, and along the side of the head.
fn arm(scalp: &Scalp, on_rim: Vec3, side: f32) -> Vec<Vec3> {
    let along_head = ARM_M.map(|point| {
        let direction = scalp.skull.direction(scalp.fitted(point.with_x(point.x * side)));
        scalp.skull.point(direction, 0.003)
    });
    let hinge = on_rim + Vec3::new(0.004 * side, 0.0, -0.0025);
    let past_hinge = hinge + Vec3::new(0.003 * side, 0.0, -0.007);
    let straight = past_hinge.lerp(along_head[1], 0.5).with_x(along_head[0].x);
    let keys = [on_rim, hinge, past_hinge, straight, along_head[1], along_head[2], along_head[3]];
    let point = |share: f32| scalp.skull.cleared(curve::spline(&keys, share), 0.002);
    curve::shares(25).map(point).collect()
}
