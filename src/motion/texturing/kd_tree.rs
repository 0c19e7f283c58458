//! A k-d tree for approximate nearest neighbours, searched best bin first (Beis and Lowe, 1997).
//!
//! A search returns a fixed number of points from the cells nearest to the query, so its time
//! hardly grows with the size of the tree. It can miss a near point in a further cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most points in one cell.
const LEAF_POINTS: usize = 8;

pub struct KdTree<T> {
    /// The root is the last.
    nodes: Vec<Node<T>>,
}

enum Node<T> {
    Leaf(Vec<T>),
    Split { axis: usize, at: f32, children: [usize; 2] },
}

impl<T: Copy> KdTree<T> {
    /// Each point has its coordinates and an item. All have the same number of coordinates.
    pub fn new(mut points: Vec<(Vec<f32>, T)>) -> Self {
        let mut tree = Self { nodes: Vec::new() };
        tree.add(&mut points);
        tree
    }

    /// Halves the points along the axis on which they vary most, and returns the new node.
    fn add(&mut self, points: &mut [(Vec<f32>, T)]) -> usize {
        let node = if points.len() <= LEAF_POINTS {
            Node::Leaf(points.iter().map(|point| point.1).collect())
        } else {
            let spread = |axis: usize| {
                let values = points.iter().map(|point| point.0[axis]);
                let mean = values.clone().sum::<f32>() / points.len() as f32;
                values.map(|value| (value - mean).powi(2)).sum::<f32>()
            };
            let spreads = (0..points[0].0.len()).map(|axis| (axis, spread(axis)));
            let axis = spreads.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(axis, _)| axis);
            let half = points.len() / 2;
            points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            let at = points[half].0[axis];
            let (below, above) = points.split_at_mut(half);
            Node::Split { axis, at, children: [self.add(below), self.add(above)] }
        };
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// The items of at least `count` points near the query, or of all if there are no more.
    pub fn near(&self, query: &[f32], count: usize) -> Vec<T> {
        let mut found = Vec::new();
        // The bits of floats that are not negative are in the same order as the floats.
        let mut cells = BinaryHeap::from([(Reverse(0.0_f32.to_bits()), self.nodes.len() - 1)]);
        while found.len() < count
            && let Some((Reverse(bits), node)) = cells.pop()
        {
            match self.nodes[node] {
                Node::Leaf(ref items) => found.extend(items),
                Node::Split { axis, at, children } => {
                    let gap = query[axis] - at;
                    let further = f32::from_bits(bits) + gap * gap;
                    cells.push((Reverse(bits), children[usize::from(gap >= 0.0)]));
                    cells.push((Reverse(further.to_bits()), children[usize::from(gap < 0.0)]));
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_search_finds_the_nearest_point_and_a_long_one_finds_all() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || Vec::from_iter((0..5).map(|_| random.f32()));
        let points = Vec::from_iter((0..5000).map(|index| (point(), index)));
        let tree = KdTree::new(points.clone());
        for query in (0..100).map(|_| point()) {
            let gap = |at: &[f32]| at.iter().zip(&query).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
            let nearest = points.iter().min_by(|a, b| gap(&a.0).total_cmp(&gap(&b.0))).unwrap();
            let found = tree.near(&query, 250);
            assert!(found.contains(&nearest.1) && found.len() < 250 + LEAF_POINTS);
        }
        assert_eq!(tree.near(&point(), usize::MAX).len(), points.len());
    }
}
