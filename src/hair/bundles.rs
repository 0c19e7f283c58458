//! What is made of hair from its tie on: a tail, a braid or a bun.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{FloatExt, UVec2, Vec2, Vec3};

use super::atlas::Tile;
use super::comb::Comb;
use super::strips::{Row, Strip, Strips};
use super::style::{Tie, TieKind};
use super::{Binding, Headpiece, signed_random};
use crate::mesh::{Grid, Mesh, Surface, colour, curve, smoothstep};

const STEP_M: f32 = 0.008;
/// The radius of the hair in its band.
const TIED_RADIUS_M: f32 = 0.013;
const BAND_SRGB: [u8; 3] = [40, 36, 44];
/// The radius of a tail from its tie to its tip, as shares of the greatest.
const TAIL_PROFILE: [f32; 6] = [0.3, 0.85, 1.0, 0.95, 0.8, 0.5];
/// A braid repeats after this many times its radius, and leaves this much loose at its end.
const BRAID_PERIOD: f32 = 4.6;
const BRAID_END_M: f32 = 0.07;
const JOINTS: usize = 7;

/// Strands that run side by side along a path.
struct Bundle<'a> {
    path: &'a [Vec3],
    /// At a share of the path.
    radius_m: &'a dyn Fn(f32) -> f32,
    binding: &'a dyn Fn(f32) -> Binding,
    cards: usize,
    /// Its strands end freely, at different lengths.
    is_loose: bool,
    openness: &'a dyn Fn(f32) -> f32,
}

/// Returns the bands, if the style has any.
pub fn add(comb: &Comb, strips: &mut Strips, random: &mut fastrand::Rng) -> Option<Headpiece> {
    let mut bands = Mesh::default();
    for tie in &comb.style.ties {
        let axis = axis(comb, tie);
        let joints = if tie.kind == TieKind::Bun { 2 } else { JOINTS };
        // The first part of a tail stands in its band, and does not swing.
        let stiff = if tie.kind == TieKind::Bun { 0 } else { 3 };
        let chain = curve::resampled(&axis[stiff.min(axis.len() - 2)..], joints);
        let rig = strips.add_rig(Some(&tie.rig), vec![chain]);
        let length_m = curve::length_m(&axis);
        let binding = |share: f32| Binding {
            rig: rig.map(|rig| (rig, smoothstep(0.015, 0.06, share * length_m))),
            ..Binding::default()
        };
        match tie.kind {
            TieKind::Tail => add_tail(tie, &axis, &binding, strips, random),
            TieKind::Braid => add_braid(tie, &axis, &binding, strips, random),
            TieKind::Bun => add_bun(tie, &axis, &binding, strips, random),
        }
        if tie.kind != TieKind::Bun {
            bands.append(&band(&axis, 2, TIED_RADIUS_M));
        }
    }
    let texture = colour::encode(&Grid::filled(UVec2::ONE, colour::linear_from_srgb(BAND_SRGB)));
    let surface =
        Surface { name: "hair2".into(), mesh: bands, texture: Arc::new(texture), cut_out: false };
    (!surface.mesh.triangles.is_empty()).then(|| Headpiece::rigid(surface, "satin"))
}

/// The middle line. A bun's is straight, and the others' bend under their weight and clear the back.
fn axis(comb: &Comb, tie: &Tie) -> Vec<Vec3> {
    let scalp = comb.scalp;
    let start = comb.tie_point(tie.at_deg);
    let mut heading = scalp.outward(start);
    let mut points = vec![start];
    let radius_m = tie.radius_mm / 1000.0;
    let steps = (tie.length_mm / 1000.0 / STEP_M) as usize;
    for step in 1..=steps.max(2) {
        let along_m = step as f32 * STEP_M;
        let weight = match tie.kind {
            TieKind::Tail => 0.34 * smoothstep(0.015, 0.04, along_m),
            TieKind::Braid => 0.7 * smoothstep(0.0, 0.03, along_m),
            TieKind::Bun => 0.0,
        };
        let here = points[points.len() - 1];
        let inward = (start - here).with_y(0.0) * 1.2 * smoothstep(0.08, 0.16, along_m);
        heading = (heading + (Vec3::NEG_Y + inward) * weight).normalize();
        let clearance_m = (radius_m + 0.006).min(0.5 * along_m);
        let next = scalp.head.cleared(here + heading * STEP_M, clearance_m);
        points.push(scalp.trunk.cleared(next, radius_m + 0.012));
    }
    for _ in 0..3 {
        curve::smooth(&mut points);
    }
    curve::resampled(&points, points.len())
}

fn add_tail(
    tie: &Tie,
    axis: &[Vec3],
    binding: &dyn Fn(f32) -> Binding,
    strips: &mut Strips,
    random: &mut fastrand::Rng,
) {
    let radius_m = |share: f32| {
        let full_m = curve::spline(&TAIL_PROFILE, share) * tie.radius_mm / 1000.0;
        TIED_RADIUS_M + (full_m - TIED_RADIUS_M) * smoothstep(18.0, 55.0, share * tie.length_mm)
    };
    let cards = (2.4 * tie.radius_mm) as usize;
    Bundle { path: axis, radius_m: &radius_m, binding, cards, is_loose: true, openness: &|_| 1.0 }
        .add(strips, random);
}

/// Three bundles that cross in figures of eight, and a tuft below them.
fn add_braid(
    tie: &Tie,
    axis: &[Vec3],
    binding: &dyn Fn(f32) -> Binding,
    strips: &mut Strips,
    random: &mut fastrand::Rng,
) {
    let plaited = 1.0 - BRAID_END_M * 1000.0 / tie.length_mm;
    let middle = Vec::from_iter(
        curve::shares(2 * axis.len()).map(|share| curve::linear(axis, share * plaited)),
    );
    let frames = curve::frames(&middle, Vec3::X);
    let radius_m = |share: f32| {
        let full_m = tie.radius_mm / 1000.0 * (1.0 - 0.45 * share) * smoothstep(1.08, 0.9, share);
        let untied = smoothstep(18.0, 55.0, share * plaited * tie.length_mm);
        (0.9 * TIED_RADIUS_M).lerp(full_m, untied)
    };
    let turns = tie.length_mm * plaited / (BRAID_PERIOD * tie.radius_mm);
    for strand in 0..3 {
        let angle = |share: f32| TAU * (turns * share * (0.85 + 0.3 * share) + strand as f32 / 3.0);
        let point = |(share, (point, [across, deep])): (f32, (&Vec3, &[Vec3; 2]))| {
            let angle = angle(share);
            point
                + (across * 0.62 * angle.sin() + deep * 0.3 * (2.0 * angle).sin()) * radius_m(share)
        };
        let path = curve::shares(middle.len()).zip(middle.iter().zip(&frames)).map(point);
        Bundle {
            path: &Vec::from_iter(path),
            radius_m: &|share| 0.54 * radius_m(share).max(0.008),
            binding: &|share| binding(share * plaited),
            cards: 5,
            is_loose: false,
            // It is darker where it passes through the middle.
            openness: &|share| 0.7 + 0.3 * angle(share).sin().abs(),
        }
        .add(strips, random);
    }
    let end = |share: f32| plaited - 0.01 + (1.01 - plaited) * share;
    Bundle {
        path: &Vec::from_iter(curve::shares(6).map(|share| curve::linear(axis, end(share)))),
        radius_m: &|share| 0.005 + 0.008 * share.sqrt(),
        binding: &|share| binding(end(share)),
        cards: 14,
        is_loose: true,
        openness: &|_| 1.0,
    }
    .add(strips, random);
}

/// One bundle that is wound from the rim of the base up to the top.
fn add_bun(
    tie: &Tie,
    axis: &[Vec3],
    binding: &dyn Fn(f32) -> Binding,
    strips: &mut Strips,
    random: &mut fastrand::Rng,
) {
    const TURNS: f32 = 3.1;
    /// From the base: the distance from the axis as a share of the radius, and the share of the axis. The
    /// end is tucked into the middle.
    const WINDING: [Vec2; 6] = [
        Vec2::new(0.3, 0.05),
        Vec2::new(0.6, 0.26),
        Vec2::new(0.6, 0.48),
        Vec2::new(0.48, 0.66),
        Vec2::new(0.32, 0.7),
        Vec2::new(0.22, 0.45),
    ];
    let [across, deep] = curve::frames(axis, Vec3::X)[0];
    let point = |share: f32| {
        let (winding, round) =
            (curve::spline(&WINDING, share), Vec2::from_angle(TAU * TURNS * share));
        let wobble = 0.09 * (TAU * 3.4 * share).sin() * (1.0 - share);
        curve::linear(axis, winding.y + wobble)
            + (across * round.x + deep * round.y) * winding.x * tie.radius_mm / 1000.0
    };
    Bundle {
        path: &Vec::from_iter(curve::shares(140).map(point)),
        radius_m: &|share| tie.radius_mm / 1000.0 * (0.46 - 0.2 * share * share),
        binding: &|share| binding(curve::spline(&WINDING, share).y),
        cards: 22,
        is_loose: false,
        openness: &|share| 0.75 + 0.25 * share,
    }
    .add(strips, random);
}

/// A ring round one point of a path.
fn band(path: &[Vec3], index: usize, radius_m: f32) -> Mesh {
    let [across, deep] = curve::frames(path, Vec3::X)[index];
    let ring = curve::shares(17).map(|share| {
        let round = Vec2::from_angle(TAU * share) * (radius_m + 0.002);
        path[index] + across * round.x + deep * round.y
    });
    curve::tube(&Vec::from_iter(ring), across, 8, |_| Vec2::new(0.0035, 0.005))
}

impl Bundle<'_> {
    /// A solid core, and cards round it.
    fn add(&self, strips: &mut Strips, random: &mut fastrand::Rng) {
        let frames = curve::frames(self.path, Vec3::X);
        let last = self.path.len() - 1;
        let rows = |length: f32| {
            let end = ((last as f32 * length) as usize).max(1);
            (0..end)
                .filter(|index| self.is_loose && *index < 12 || index % 2 == 0)
                .chain([end])
                .map(move |index| (index, index as f32 / end as f32))
        };
        let core = |(index, along): (usize, f32)| {
            let share = index as f32 / last as f32;
            let thinning = if self.is_loose { 0.6 * (1.0 - along.powi(3)) } else { 0.88 };
            Row {
                point: self.path[index],
                across: frames[index][0] * (self.radius_m)(share) * thinning,
                normal: Vec3::ZERO,
                openness: (self.openness)(share),
                binding: (self.binding)(share),
            }
        };
        let core = rows(if self.is_loose { 0.8 } else { 1.0 }).map(core).collect();
        strips.add(Strip { rows: core, is_tube: true, tile: Tile::Solid(true), last_level: 3 });

        for card in 0..self.cards {
            let depth = if self.is_loose { card as f32 / self.cards as f32 } else { 0.65 };
            let (turns, twist) = (0.381_966 * card as f32, 0.16 * signed_random(random));
            let reach = 0.6 + 0.45 * depth + 0.1 * random.f32();
            let roll = if self.is_loose { 0.5 } else { 0.1 } * signed_random(random);
            let length = 1.0 - f32::from(self.is_loose) * 0.4 * depth * random.f32();
            let row = |(index, along): (usize, f32)| {
                let (share, [across, deep]) = (index as f32 / last as f32, frames[index]);
                let round = Vec2::from_angle(TAU * (turns + twist * along));
                let (outward, radius_m) =
                    (across * round.x + deep * round.y, (self.radius_m)(share));
                let sideways = outward.cross(curve::tangent(self.path, index));
                // The edges of a wide card would stand out of a tight bundle's outline.
                let half_width_m = (if self.is_loose { 0.55 } else { 0.3 } * radius_m).min(0.009);
                Row {
                    point: self.path[index] + outward * radius_m * reach,
                    across: (sideways + outward * roll * along) * half_width_m,
                    normal: outward,
                    openness: (self.openness)(share) * (0.7 + 0.3 * depth),
                    binding: (self.binding)(share),
                }
            };
            let (tile, last_level) = match depth {
                ..0.4 => (Tile::Dense(random.bool()), 3),
                ..0.85 => (Tile::Medium(random.bool()), if self.is_loose { 3 } else { 1 }),
                _ => (Tile::Sparse(random.bool()), 1),
            };
            strips.add(Strip {
                rows: rows(length).map(row).collect(),
                is_tube: false,
                tile,
                last_level,
            });
        }
    }
}
