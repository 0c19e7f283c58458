//! The whole bust as one field, and its surface.
//!
//! Only the blocks that the surface passes through are sampled. They are found by following it from the
//! base, from each block into those that it leaves for.

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::base::Base;
use super::block::{self, Block, CELLS};
use super::figure::{BinnedFigure, Figure};
use super::filling::Filling;
use super::marching_cubes::{self, Patch};
use super::solid::Solid;

pub struct Field<'a> {
    figure: BinnedFigure<'a>,
    filling: &'a Filling,
    base: &'a Base,
    voxel_m: f32,
}

impl<'a> Field<'a> {
    pub fn new(figure: &'a Figure, filling: &'a Filling, voxel_m: f32) -> Self {
        Self { figure: figure.binned(voxel_m), filling, base: &figure.base, voxel_m }
    }

    /// It is closed, but it may have cavities and loose crumbs.
    pub fn surface(&self) -> Solid {
        let under_base = Base::UNDERSIDE_M / self.voxel_m;
        let first = block::key_of(under_base.floor().as_ivec3());
        surface_from(vec![first - IVec3::Y, first, first + IVec3::Y], |key| self.block(key))
    }

    fn block(&self, key: IVec3) -> Block {
        let mut block = Block::new(key, self.voxel_m, |point| self.filling.distance_m(point));
        self.figure.draw(&mut block);
        block.update_all(|point, sample| self.base.apply(point, sample));
        block
    }
}

/// All of the surface that passes through these blocks, or through a block that it leads to.
pub fn surface_from(mut keys: Vec<IVec3>, block: impl Fn(IVec3) -> Block + Sync) -> Solid {
    let mut seen = FxHashSet::from_iter(keys.iter().copied());
    let mut solid = Solid::default();
    let mut shared = FxHashMap::default();
    while !keys.is_empty() {
        let patches: Vec<Patch> = keys
            .par_iter()
            .with_max_len(1)
            .map(|key| marching_cubes::patch(&block(*key)))
            .collect();
        let mut next = Vec::new();
        for (key, patch) in keys.into_iter().zip(patches) {
            let mut indices = Vec::with_capacity(patch.vertices.len());
            for vertex in patch.vertices {
                let mut add = || solid.add_vertex(vertex.position, vertex.colour);
                let neighbours = neighbours_on(vertex.edge.0 - key * CELLS, vertex.edge.1);
                let mut neighbours = neighbours.map(|step| key + step).peekable();
                indices.push(match neighbours.peek() {
                    Some(_) => *shared.entry(vertex.edge).or_insert_with(add),
                    None => add(),
                });
                next.extend(neighbours.filter(|neighbour| seen.insert(*neighbour)));
            }
            let triangles = patch.triangles.iter();
            solid.triangles.extend(triangles.map(|t| t.map(|vertex| indices[vertex as usize])));
        }
        keys = next;
    }
    solid
}

/// The steps to the blocks whose common face has the edge that runs along an axis from `place`.
fn neighbours_on(place: IVec3, along: usize) -> impl Iterator<Item = IVec3> {
    (0..3).filter(move |axis| *axis != along).filter_map(move |axis| match place[axis] {
        0 => Some(-IVec3::AXES[axis]),
        CELLS => Some(IVec3::AXES[axis]),
        _ => None,
    })
}
