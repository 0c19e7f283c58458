//! Takes triangles out of a solid, and keeps it closed.
//!
//! meshoptimizer may pinch a narrow tunnel shut, which leaves an edge with four triangles. So the solid is
//! simplified in tiles, on every core, and a tile with such a flaw is done again with that place locked.
//! Each round shifts the tiles, whose borders stay as they are, and allows a larger error.

use glam::{IVec3, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::solid::{self, Solid};
use crate::mesh::{Aabb, colour, corners};

const TILE_M: f32 = 0.06;
/// The error that the first round allows, and the factor by which each round raises it.
const FIRST_ERROR_M: f32 = 4e-5;
const ERROR_GROWTH: f32 = 1.35;
/// A change of colour from black to white counts as an error of this length.
const COLOUR_SPAN_M: f32 = 0.003;
/// There are at least two, so that no border is left.
const ROUNDS: std::ops::Range<i32> = 2..12;
/// A tile that still has a flaw after this many attempts is left as it was for the round.
const MAX_ATTEMPTS: usize = 4;

type Triangles = Vec<[u32; 3]>;

struct Round<'a> {
    positions: &'a [Vec3],
    /// In sRGB from 0 to 1, whose steps look even.
    colours: &'a [Vec3],
    error_m: f32,
    is_locked: Vec<bool>,
}

/// Goes on until there are at most `max_triangles`. The vertices that are left do not move.
pub fn simplify(solid: &mut Solid, max_triangles: usize) {
    let srgb = |linear: &Option<Vec3>| {
        Vec3::from(colour::srgb_from_linear(linear.unwrap_or_default()).map(f32::from)) / 255.0
    };
    let colours = Vec::from_iter(solid.colours.iter().map(srgb));
    for number in 0..ROUNDS.end {
        if number >= ROUNDS.start && solid.triangles.len() <= max_triangles {
            break;
        }
        let round = Round {
            positions: &solid.positions,
            colours: &colours,
            error_m: FIRST_ERROR_M * ERROR_GROWTH.powi(number),
            is_locked: vec![false; colours.len()],
        };
        solid.triangles = round.run(&tiles(solid, number));
    }
}

fn tiles(solid: &Solid, round: i32) -> Vec<Triangles> {
    /// The golden ratio, so that no two rounds have a border in the same place.
    const SHIFT: f32 = 0.618;
    let mut tiles: FxHashMap<IVec3, Triangles> = FxHashMap::default();
    for triangle in &solid.triangles {
        let place = solid.positions[triangle[0] as usize] / TILE_M + SHIFT * round as f32;
        tiles.entry(place.floor().as_ivec3()).or_default().push(*triangle);
    }
    tiles.into_values().collect()
}

impl Round<'_> {
    fn run(mut self, tiles: &[Triangles]) -> Triangles {
        let mut results: Vec<Triangles> =
            tiles.par_iter().map(|tile| self.simplified(tile)).collect();
        let mut attempts = 1;
        loop {
            let all = results.concat();
            let flaws = solid::flaws(&all);
            let mut is_flaw = vec![false; self.positions.len()];
            flaws.iter().for_each(|&vertex| is_flaw[vertex as usize] = true);
            let has_flaw = |triangle: &[u32; 3]| corners(&is_flaw, *triangle).contains(&true);
            let mut flawed = Vec::from_iter(tiles.iter().zip(&mut results));
            flawed.retain(|(tile, result)| tile != result && tile.iter().any(has_flaw));
            if flawed.is_empty() {
                return all;
            }
            let around = flawed.iter().flat_map(|(tile, _)| tile.iter().filter(|t| has_flaw(t)));
            around.flatten().for_each(|&vertex| self.is_locked[vertex as usize] = true);
            flawed.into_par_iter().for_each(|(tile, result)| {
                *result =
                    if attempts < MAX_ATTEMPTS { self.simplified(tile) } else { tile.clone() };
            });
            attempts += 1;
        }
    }

    fn simplified(&self, tile: &[[u32; 3]]) -> Triangles {
        let indices = tile.as_flattened();
        let Aabb { low, high } =
            Aabb::around(indices.iter().map(|&vertex| self.positions[vertex as usize]));
        // The simplifier measures positions in a unit cube, and attributes as they are given.
        let weight = COLOUR_SPAN_M / (high - low).max_element();
        let positions =
            VertexDataAdapter::new(bytemuck::cast_slice(self.positions), size_of::<Vec3>(), 0)
                .expect("the stride is that of the slice");
        let kept = meshopt::simplify_with_attributes_and_locks(
            indices,
            &positions,
            bytemuck::cast_slice(self.colours),
            &[weight; 3],
            size_of::<Vec3>(),
            &self.is_locked,
            0,
            self.error_m,
            SimplifyOptions::LockBorder | SimplifyOptions::Sparse | SimplifyOptions::ErrorAbsolute,
            None,
        );
        kept.as_chunks().0.to_vec()
    }
}
