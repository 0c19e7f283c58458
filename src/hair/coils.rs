//! Coiled hair, which stands out from the scalp as a mass and does not lie along it.
//!
//! It is made of layers of small, round tufts. The inner ones lie flat, and hide the scalp and the sky. The outer ones
//! are tilted every way, so the outline is soft from any side.

use glam::Vec3;

use super::atlas::Tile;
use super::clumps::clumps;
use super::comb::Comb;
use super::strips::{Row, Strip, Strips};
use super::{Binding, any_way, chains, signed_random};
use crate::mesh::smoothstep;
use crate::mesh::sphere_map::spread_directions;

struct Layer {
    /// As a share of the volume.
    height: f32,
    tile: fn(bool) -> Tile,
    width_m: f32,
    /// As a share of the width.
    spacing: f32,
    tilt: f32,
    openness: f32,
    last_level: usize,
}

#[rustfmt::skip]
const LAYERS: [Layer; 4] = [
    Layer { height: 0.42, tile: Tile::Dense, width_m: 0.036, spacing: 0.55, tilt: 0.3, openness: 0.4, last_level: 1 },
    Layer { height: 0.72, tile: Tile::Dense, width_m: 0.034, spacing: 0.42, tilt: 0.15, openness: 0.6, last_level: 3 },
    Layer { height: 0.88, tile: Tile::Medium, width_m: 0.024, spacing: 0.48, tilt: 0.7, openness: 0.85, last_level: 3 },
    Layer { height: 0.96, tile: Tile::Sparse, width_m: 0.018, spacing: 0.55, tilt: 1.6, openness: 1.0, last_level: 1 },
];
/// The edge of the hair is only paint for this distance, so that it is soft.
const PAINTED_M: f32 = 0.004;

pub fn add(comb: &Comb, strips: &mut Strips, random: &mut fastrand::Rng) {
    let skull = &comb.scalp.skull;
    let tips = spread_directions(200).filter(|direction| comb.depth_m(*direction) > 0.015);
    let tips = tips.map(|direction| skull.point(direction, comb.volume_m(direction)));
    let rig = strips.add_rig(comb.style.rig.as_ref(), chains::under(comb.scalp, tips));
    let usual_m = comb.volume_m(Vec3::Y);
    // A close cut has finer tufts.
    let size = 0.6 + 0.4 * smoothstep(0.004, 0.03, usual_m);
    for layer in &LAYERS {
        let width_m = layer.width_m * size;
        let radius_m = skull.radii_m.at(Vec3::Y) + layer.height * usual_m;
        let spacing = width_m * layer.spacing / radius_m;
        for direction in spread_directions((4.0 * std::f32::consts::PI / spacing.powi(2)) as usize)
        {
            let direction = (direction + 0.3 * spacing * any_way(random)).normalize();
            if comb.depth_m(direction) > 0.024 * (1.0 - layer.openness) + 0.006 + PAINTED_M {
                strips.add(tuft(comb, layer, direction, width_m, rig, random));
            }
        }
    }
    // The edge has small tufts of its own, which thin out toward the hairline.
    for direction in spread_directions(9000) {
        let depth_m = comb.depth_m(direction) - PAINTED_M;
        if (0.0..0.4 * usual_m + 0.006).contains(&depth_m) {
            let layer = &LAYERS[if depth_m < 0.004 + 0.008 * random.f32() { 3 } else { 2 }];
            strips.add(tuft(comb, layer, direction, 0.02 * size, rig, random));
        }
    }
}

fn tuft(
    comb: &Comb,
    layer: &Layer,
    direction: Vec3,
    width_m: f32,
    rig: Option<usize>,
    random: &mut fastrand::Rng,
) -> Strip {
    let height_m = |direction: Vec3| {
        let volume_m = comb.volume_m(direction);
        // The mass rises gently from the hairline, or it would have a rim. It is tapered most over the ears
        // and at the nape.
        let (depth_m, low) = (comb.depth_m(direction), smoothstep(0.35, -0.2, direction.y));
        let slope_m = (0.9 + 0.8 * direction.z.max(0.0) + 0.7 * low) * volume_m + 0.004;
        let within = (depth_m / slope_m).clamp(0.0, 1.0);
        let foot = smoothstep(-0.002, 0.004 + (0.4 + 0.4 * low) * volume_m, depth_m);
        layer.height * volume_m * within * (2.0 - within) * foot
    };
    let surface = |direction: Vec3| comb.scalp.skull.point(direction, height_m(direction));
    let (first, second) = direction.any_orthonormal_pair();
    let slope = |axis: Vec3| {
        surface((direction + 0.03 * axis).normalize())
            - surface((direction - 0.03 * axis).normalize())
    };
    let outward = slope(first).cross(slope(second)).normalize_or(direction);
    let outward = outward * outward.dot(direction).signum();
    let (clump, toward_clump) = clumps(surface(direction));
    let (broad, toward_broad) = clumps(0.4 * surface(direction));
    let clump_m = height_m(direction).min(0.035) * (0.13 * clump + 0.06 * broad);
    let point = surface(direction) + outward * (clump_m + 0.0008);

    let width_m = (width_m * (1.0 + 0.2 * signed_random(random)))
        .min(0.008 + 1.6 * comb.depth_m(direction).max(0.6 * height_m(direction)));
    // Near the skin they lie flat, and let it show between them.
    let tilt = layer.tilt * (0.15 + 0.85 * smoothstep(0.0, 0.012, height_m(direction)));
    let facing = (outward + tilt * any_way(random)).normalize_or(outward);
    let along = any_way(random).cross(facing).normalize_or(first) * 0.5 * width_m;
    let freedom = smoothstep(0.0, 0.04, height_m(direction));
    let row = |point: Vec3| Row {
        point,
        across: facing.cross(along),
        normal: (outward - 0.4 * toward_clump - 0.25 * toward_broad).normalize(),
        openness: layer.openness * (0.88 + 0.12 * clump),
        binding: Binding { rig: rig.map(|rig| (rig, freedom)), ..Binding::default() },
    };
    Strip {
        rows: vec![row(point - along), row(point + along)],
        is_tube: false,
        tile: (layer.tile)(random.bool()),
        last_level: layer.last_level,
    }
}
