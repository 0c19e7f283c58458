//! The broad phase of collision detection: finds the shapes whose bounding boxes overlap a box.
//!
//! There are few shapes, so it tests all of them, four at a time with SIMD, and keeps no tree.

use glam::Vec4;

use super::collider::{Aabb, Shape};

/// The shapes that one group of chains may touch during a step.
#[derive(Clone)]
pub struct BroadPhase {
    shapes: Vec<Shape>,
    /// The lowest and highest corners of the bounding boxes, by axis, with four shapes in each
    /// vector.
    packed_bounds: Vec<[[Vec4; 3]; 2]>,
}

impl BroadPhase {
    /// Starts with all the shapes, so that it and its clones never need to allocate again. Panics
    /// if there are more than 64.
    pub fn new(shapes: &[Shape]) -> Self {
        assert!(shapes.len() <= u64::BITS as usize);
        let mut broad_phase = Self { shapes: Vec::new(), packed_bounds: Vec::new() };
        broad_phase.replace(shapes.iter().copied());
        broad_phase
    }

    /// Replaces the shapes, and reuses the memory.
    pub fn replace(&mut self, shapes: impl Iterator<Item = Shape>) {
        self.shapes.clear();
        self.shapes.extend(shapes);
        self.packed_bounds.clear();
        self.packed_bounds.extend(self.shapes.chunks(4).map(|four| {
            let mut corners = [[Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]];
            for (lane, shape) in four.iter().enumerate() {
                for (axes, corner) in corners.iter_mut().zip(shape.bounds.0) {
                    for axis in 0..3 {
                        axes[axis][lane] = corner[axis];
                    }
                }
            }
            corners
        }));
    }

    /// The shapes whose bounding boxes overlap the given box, in their original order.
    #[inline]
    pub fn overlapping(&self, Aabb([low, high]): Aabb) -> impl Iterator<Item = &Shape> {
        let mut found = self.packed_bounds.iter().rev().fold(0, |found, [lows, highs]| {
            let overlap = |axis: usize| {
                lows[axis].cmple(Vec4::splat(high[axis]))
                    & highs[axis].cmpge(Vec4::splat(low[axis]))
            };
            found << 4 | u64::from((overlap(0) & overlap(1) & overlap(2)).bitmask())
        });
        std::iter::from_fn(move || {
            let index = found.trailing_zeros() as usize;
            found &= found.checked_sub(1)?;
            self.shapes.get(index)
        })
    }
}
