//! The shapes that a swaying thing may touch, and a quick way to those that one joint or link may.

use glam::Vec4;

use super::Shape;
use super::collider::Bounds;

#[derive(Clone)]
pub struct Near {
    shapes: Vec<Shape>,
    /// The low and the high corners of four shapes at a time, axis by axis.
    fours: Vec<[[Vec4; 3]; 2]>,
}

impl Near {
    /// It has room for all of them, also when it is cloned. There may be 64.
    pub fn among(shapes: &[Shape]) -> Self {
        assert!(shapes.len() <= u64::BITS as usize);
        let mut near = Self { shapes: Vec::new(), fours: Vec::new() };
        near.replace(shapes.iter().copied());
        near
    }

    pub fn replace(&mut self, shapes: impl Iterator<Item = Shape>) {
        self.shapes.clear();
        self.shapes.extend(shapes);
        self.fours.clear();
        self.fours.extend(self.shapes.chunks(4).map(|four| {
            let mut corners = [[Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]];
            for (lane, shape) in four.iter().enumerate() {
                for (axes, corner) in corners.iter_mut().zip(shape.bounds.0) {
                    (0..3).for_each(|axis| axes[axis][lane] = corner[axis]);
                }
            }
            corners
        }));
    }

    /// In their order.
    #[inline]
    pub fn reaching(&self, Bounds([low, high]): Bounds) -> impl Iterator<Item = &Shape> {
        let mut found = self.fours.iter().rev().fold(0, |found, [lows, highs]| {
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
