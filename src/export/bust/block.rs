//! A cube of samples of a signed distance field, which is negative inside.
//!
//! Neighbouring blocks share the samples of their common face. Whatever is drawn must give a sample the
//! same value in both, so it may depend only on the sample's place in the whole lattice.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::Aabb;

/// The cells along an edge of a block.
pub const CELLS: i32 = 16;
const SIDE: i32 = CELLS + 1;
pub const SAMPLES: usize = (SIDE * SIDE * SIDE) as usize;

#[derive(Clone, Copy)]
pub struct Sample {
    pub distance_m: f32,
    /// Of the surface that is nearest, in linear RGB.
    pub colour: Option<Vec3>,
}

pub struct Block {
    /// The place of its first sample in the whole lattice.
    pub first: IVec3,
    pub voxel_m: f32,
    pub samples: Vec<Sample>,
}

/// For each block, the indices of the things that reach into it.
pub struct Bins(FxHashMap<IVec3, Vec<u32>>);

impl Block {
    /// `key` counts blocks from the origin. `distance_m` gives the field before anything is drawn.
    pub fn new(key: IVec3, voxel_m: f32, distance_m: impl Fn(Vec3) -> f32) -> Self {
        let samples = vec![Sample { distance_m: 0.0, colour: None }; SAMPLES];
        let mut block = Self { first: key * CELLS, voxel_m, samples };
        block.update_all(|point, sample| sample.distance_m = distance_m(point));
        block
    }

    /// Of a place within the block.
    pub fn index_of(place: IVec3) -> usize {
        (place.x + SIDE * (place.y + SIDE * place.z)) as usize
    }

    /// Visits each sample inside `bounds`, with its index and its point.
    #[inline]
    pub fn update(&mut self, bounds: Aabb, mut visit: impl FnMut(usize, Vec3, &mut Sample)) {
        let [low, high] = bounds.places(self.voxel_m);
        let (low, end) = (low.max(self.first), high.min(self.first + CELLS) + 1);
        for z in low.z..end.z {
            for y in low.y..end.y {
                let row = Self::index_of(IVec3::new(low.x, y, z) - self.first);
                for (index, x) in (row..).zip(low.x..end.x) {
                    let point = IVec3::new(x, y, z).as_vec3() * self.voxel_m;
                    visit(index, point, &mut self.samples[index]);
                }
            }
        }
    }

    pub fn update_all(&mut self, mut visit: impl FnMut(Vec3, &mut Sample)) {
        let ends = [self.first - 1, self.first + SIDE].map(|end| end.as_vec3() * self.voxel_m);
        self.update(Aabb::around(ends), |_, point, sample| visit(point, sample));
    }
}

impl Bins {
    pub fn new(things: impl Iterator<Item = Aabb>, voxel_m: f32) -> Self {
        let mut bins: FxHashMap<IVec3, Vec<u32>> = FxHashMap::default();
        for (bounds, index) in things.zip(0..) {
            let [low, high] = bounds.places(voxel_m);
            for key in places(key_of(low - 1), key_of(high)) {
                bins.entry(key).or_default().push(index);
            }
        }
        Self(bins)
    }

    pub fn of(&self, block: &Block) -> &[u32] {
        self.0.get(&key_of(block.first)).map_or(&[], Vec::as_slice)
    }
}

/// The block that has the cell which begins at a place of the lattice.
pub fn key_of(place: IVec3) -> IVec3 {
    place.div_euclid(IVec3::splat(CELLS))
}

/// Every place from `low` to `high`, with X changing fastest.
pub fn places(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let row = move |y, z| (low.x..=high.x).map(move |x| IVec3::new(x, y, z));
    (low.z..=high.z).flat_map(move |z| (low.y..=high.y).flat_map(move |y| row(y, z)))
}
