//! Keeps the levels of detail of the meshes that have been simplified, in about a tenth of their size.
//!
//! Another mesh with the same triangles is simplified in the same way, which is several times as quick and
//! hardly less exact.

use std::hash::{BuildHasher, RandomState};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::LodSource;
use crate::mesh::{LEVELS_OF_DETAIL, Levels};

#[derive(Default)]
pub struct LodCache {
    hasher: RandomState,
    /// By the hash of a mesh's own triangles.
    levels: Mutex<FxHashMap<u64, [EncodedLevel; LEVELS_OF_DETAIL]>>,
}

#[derive(Clone)]
struct EncodedLevel {
    corner_count: usize,
    bytes: Box<[u8]>,
}

impl LodCache {
    pub fn levels_of(&self, source: LodSource) -> Levels {
        let key = self.hasher.hash_one(source.mesh.triangles.as_flattened());
        let known = self.levels.lock().get(&key).cloned();
        let encoded = known.unwrap_or_else(|| {
            let vertex_count = source.mesh.positions.len();
            let encoded = source.levels().map(|level| EncodedLevel::new(&level, vertex_count));
            self.levels.lock().insert(key, encoded.clone());
            encoded
        });
        encoded.map(|level| level.triangles())
    }
}

impl EncodedLevel {
    fn new(triangles: &[[u32; 3]], vertex_count: usize) -> Self {
        let corners = triangles.as_flattened();
        let bytes = meshopt::encode_index_buffer(corners, vertex_count);
        Self { corner_count: corners.len(), bytes: bytes.expect("it is given room for any").into() }
    }

    /// A triangle may begin at another of its corners.
    fn triangles(&self) -> Vec<[u32; 3]> {
        let corners = meshopt::decode_index_buffer::<u32>(&self.bytes, self.corner_count);
        corners.expect("it was encoded with this count").as_chunks().0.to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn level_keeps_its_triangles_and_their_winding_and_may_be_empty() {
        let lowest_first = |mut triangle: [u32; 3]| {
            let lowest = (0..3).min_by_key(|&corner| triangle[corner]).unwrap();
            triangle.rotate_left(lowest);
            triangle
        };
        let triangles = [[0, 1, 2], [1, 3, 2], [4, 70_000, 9]];
        let decoded = EncodedLevel::new(&triangles, 70_001).triangles();
        assert_eq!(Vec::from_iter(decoded.into_iter().map(lowest_first)), triangles);
        assert!(EncodedLevel::new(&[], 0).triangles().is_empty());
    }
}
