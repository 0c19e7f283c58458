//! The short coils on the scalp between locs or braids. Without them, that would be flat paint.

use glam::Vec3;

use super::atlas::Tile;
use super::comb::Comb;
use super::strips::{Row, Strip, Strips};
use super::{Binding, any_way};
use crate::mesh::sphere_map::spread_directions;

/// Over the whole sphere of directions.
const CARDS: usize = 3200;
const HALF_WIDTH_M: f32 = 0.009;
const HEIGHT_M: f32 = 0.0016;
/// They begin this far inside the hairline.
const EDGE_M: f32 = 0.007;

pub fn add(comb: &Comb, strips: &mut Strips, random: &mut fastrand::Rng) {
    let is_parting =
        |point: Vec3| comb.style.parting_mm.is_some_and(|mm| (point.x - mm / 1000.0).abs() < 0.002);
    for direction in spread_directions(CARDS).filter(|direction| comb.depth_m(*direction) > EDGE_M)
    {
        let point = comb.scalp.skull.point(direction, HEIGHT_M * (1.0 + random.f32()));
        let normal = comb.scalp.outward(point);
        let along = any_way(random).cross(normal).normalize_or_zero();
        let row = |side: f32| Row {
            point: point + along * side * 0.5 * HALF_WIDTH_M,
            across: normal.cross(along) * HALF_WIDTH_M,
            normal,
            openness: 0.5,
            binding: Binding::default(),
        };
        if !is_parting(point) {
            strips.add(Strip {
                rows: [-1.0, 1.0].map(row).into(),
                is_tube: false,
                tile: Tile::Wisps,
                last_level: 0,
            });
        }
    }
}
