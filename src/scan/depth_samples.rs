//! One depth image as samples of the radial height field.
//!
//! Each pixel is placed on the grid, with a weight for how well the sensor measures it. The squares
//! between the pixels are then rasterised. They cover only a node or two each, so eight of them are
//! tested side by side against their first node, then against their second, and so on.

use glam::{IVec2, UVec2, Vec2};

use super::anatomy::Anatomy;
use super::depth_patch::TrackedDepth;
use super::projection::{self, SphericalProjection};
use crate::mesh::Grid;
use crate::mesh::lanes::{self, *};

/// Where the cosine of the viewing angle is below this, a pixel is too oblique to trust, or is a
/// flying pixel between two surfaces.
const MIN_FACING_COSINE: f32 = 0.25;
/// The weight of a pixel beside a hole, where stereo matching is least exact.
const BESIDE_HOLE_WEIGHT: f32 = 0.25;
/// A pixel that faces the camera at this distance has a weight of one.
const USUAL_DISTANCE_M: f32 = 0.45;
/// A square of pixels that spans more nodes than this crosses a depth discontinuity, and is
/// dropped.
const MAX_SPAN_NODES: f32 = 8.0;
/// A node this far outside a triangle still counts, to close the cracks that rounding leaves along
/// shared edges.
const EDGE_SLACK: f32 = 1e-4;

/// A value for each pixel. Each row ends with at least eight that have no weight.
pub struct DepthSamples {
    /// The position on the grid, and the distance from the centre.
    across: Grid<f32>,
    down: Grid<f32>,
    radii_m: Grid<f32>,
    weights: Grid<f32>,
}

/// The samples of eight pixels in a row.
#[derive(Clone, Copy)]
struct Corner<S: Simd> {
    place: Vec2x8<S>,
    /// The radius, and the weight.
    values: Vec2x8<S>,
}

/// The nodes that one row of squares covers, and the sample at each.
#[derive(Default)]
struct Fragments {
    count: usize,
    nodes: Vec<i32>,
    radii_m: Vec<f32>,
    weights: Vec<f32>,
}

impl DepthSamples {
    pub fn of(tracked: &TrackedDepth, anatomy: &Anatomy, projection: &SphericalProjection) -> Self {
        let size = tracked.patch.size();
        let width = size.x.next_multiple_of(LANES as u32) + LANES as u32;
        let plane = || Grid::filled(UVec2::new(width, size.y), 0.0);
        let mut samples =
            Self { across: plane(), down: plane(), radii_m: plane(), weights: plane() };
        vectorised!(simd => samples.project(simd, tracked, anatomy, projection));
        samples
    }

    #[inline(always)]
    fn project<S: Simd>(
        &mut self,
        simd: S,
        TrackedDepth { patch, depth_from_head, moved }: &TrackedDepth,
        anatomy: &Anatomy,
        projection: &SphericalProjection,
    ) {
        let (head_from_depth, size) = (depth_from_head.inverse(), patch.size().as_ivec2());
        for y in 0..size.y {
            for x in (0..size.x).step_by(LANES) {
                let first = IVec2::new(x, y);
                let depth_m = patch.depth_m.row_lanes(simd, first);
                let ray = patch.lens.ray_lanes(Vec2x8::row_from(simd, first.as_vec2()));
                let point = (ray * depth_m).transformed(&head_from_depth);
                let is_on_head = depth_m.simd_gt(0.0) & anatomy.contains(point);
                if is_on_head.all_false() {
                    continue;
                }
                let (place, radius_m) = projection.locate_lanes(point);
                let (facing, is_beside_hole) = patch.facing(first, ray);
                // Stereo error grows with the square of the distance. The weight is the inverse
                // variance.
                let mut weight = lanes::square(lanes::square(USUAL_DISTANCE_M / depth_m) * facing);
                weight = is_beside_hole.select(weight * BESIDE_HOLE_WEIGHT, weight);
                if moved.jaw || moved.eyelids {
                    weight *= f32x8::from_fn(simd, |i| anatomy.rigid_weight(point.lane(i), *moved));
                }
                let is_usable = is_on_head
                    & facing.simd_ge(MIN_FACING_COSINE)
                    & projection::contains_lanes(place);
                let pixel = y as usize * self.weights.size().x as usize + x as usize;
                lanes::store(place.x, &mut self.across[pixel..]);
                lanes::store(place.y, &mut self.down[pixel..]);
                lanes::store(radius_m, &mut self.radii_m[pixel..]);
                lanes::store(lanes::only(is_usable, weight), &mut self.weights[pixel..]);
            }
        }
    }

    /// Drops every surface that none of these pixels lies on.
    pub fn keep_connected_to(&mut self, pixels: &[Vec2]) {
        let seeds = pixels.iter().map(|pixel| pixel.as_ivec2());
        let connected = self.weights.flood(seeds, |weight| *weight > 0.0);
        for (weight, is_connected) in self.weights.iter_mut().zip(connected.iter()) {
            *weight = if *is_connected { *weight } else { 0.0 };
        }
    }

    /// Calls `visit` with each node that the surface covers, and with its radius and weight there.
    pub fn cover(&self, mut visit: impl FnMut(usize, f32, f32)) {
        let mut fragments = Fragments::default();
        for y in 1..self.weights.size().y as usize {
            fragments.count = 0;
            vectorised!(simd => self.cover_row(simd, y - 1, &mut fragments));
            let Fragments { count, nodes, radii_m, weights } = &fragments;
            for ((node, radius_m), weight) in nodes[..*count].iter().zip(radii_m).zip(weights) {
                visit(*node as usize, *radius_m, *weight);
            }
        }
    }

    #[inline(always)]
    fn cover_row<S: Simd>(&self, simd: S, y: usize, fragments: &mut Fragments) {
        let width = self.weights.size().x as usize;
        for first in (y * width..(y + 1) * width - LANES).step_by(LANES) {
            let a = self.corner(simd, first);
            let mut is_whole = a.values.y.simd_gt(0.0);
            if is_whole.all_false() {
                continue;
            }
            let b = self.corner(simd, first + 1);
            let c = self.corner(simd, first + width + 1);
            let d = self.corner(simd, first + width);
            let (mut low, mut high) = (a.place, a.place);
            for Corner { place, values } in [b, c, d] {
                let span = (place.x - a.place.x).abs().max((place.y - a.place.y).abs());
                is_whole &= values.y.simd_gt(0.0) & span.simd_lt(MAX_SPAN_NODES);
                low = Vec2x8 { x: low.x.min(place.x), y: low.y.min(place.y) };
                high = Vec2x8 { x: high.x.max(place.x), y: high.y.max(place.y) };
            }
            let low = (low + (1.0 - 10.0 * EDGE_SLACK)).floor();
            let counts = (high + 10.0 * EDGE_SLACK).floor() - low + 1.0;
            let columns = lanes::only(is_whole, counts.x).reduce_max() as i32;
            let rows = lanes::only(is_whole, counts.y).reduce_max() as i32;

            let (upper, lower) = (Triangle::new(a, b, c), Triangle::new(a, c, d));
            for row in 0..rows {
                for column in 0..columns {
                    let node = low + IVec2::new(column, row).as_vec2();
                    let (is_in_upper, upper_values) = upper.at(node);
                    let (is_in_lower, lower_values) = lower.at(node);
                    let values = upper_values.if_else(is_in_upper, lower_values);
                    let is_covered = is_whole & (is_in_upper | is_in_lower);
                    fragments.push(is_covered, node.index(projection::SIZE.x), values);
                }
            }
        }
    }

    #[inline(always)]
    fn corner<S: Simd>(&self, simd: S, first: usize) -> Corner<S> {
        Corner {
            place: Vec2x8 {
                x: lanes::load(simd, &self.across[first..]),
                y: lanes::load(simd, &self.down[first..]),
            },
            values: Vec2x8 {
                x: lanes::load(simd, &self.radii_m[first..]),
                y: lanes::load(simd, &self.weights[first..]),
            },
        }
    }
}

/// Eight triangles, each as a corner and the two edges from it.
struct Triangle<S: Simd> {
    origin: Corner<S>,
    /// The edges on the grid, over twice the triangle's area.
    edges: [Vec2x8<S>; 2],
    /// The change of the values along them.
    changes: [Vec2x8<S>; 2],
}

impl<S: Simd> Triangle<S> {
    #[inline(always)]
    fn new(a: Corner<S>, b: Corner<S>, c: Corner<S>) -> Self {
        let (ab, ac) = (b.place - a.place, c.place - a.place);
        let inverse_area = 1.0 / ab.perp_dot(ac);
        Self {
            origin: a,
            edges: [ab * inverse_area, ac * inverse_area],
            changes: [b.values - a.values, c.values - a.values],
        }
    }

    /// Whether each holds its `place`, and the values there.
    #[inline(always)]
    fn at(&self, place: Vec2x8<S>) -> (mask32x8<S>, Vec2x8<S>) {
        let offset = place - self.origin.place;
        let (v, w) = (offset.perp_dot(self.edges[1]), self.edges[0].perp_dot(offset));
        let is_inside =
            v.simd_ge(-EDGE_SLACK) & w.simd_ge(-EDGE_SLACK) & (v + w).simd_le(1.0 + EDGE_SLACK);
        (is_inside, self.origin.values + self.changes[0] * v + self.changes[1] * w)
    }
}

impl Fragments {
    #[inline(always)]
    fn push<S: Simd>(&mut self, is_kept: mask32x8<S>, nodes: i32x8<S>, values: Vec2x8<S>) {
        let slots = self.count..self.count + LANES;
        if self.nodes.len() < slots.end {
            self.nodes.resize(2 * slots.end, 0);
            self.radii_m.resize(2 * slots.end, 0.0);
            self.weights.resize(2 * slots.end, 0.0);
        }
        nodes.compress(is_kept).store_slice(&mut self.nodes[slots.clone()]);
        values.x.compress(is_kept).store_slice(&mut self.radii_m[slots.clone()]);
        values.y.compress(is_kept).store_slice(&mut self.weights[slots]);
        self.count += is_kept.to_bitmask().count_ones() as usize;
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::mesh::raster;

    #[test]
    fn squares_cover_what_the_rasteriser_gives_their_triangles() {
        let (size, mut rng) = (UVec2::new(24, 9), fastrand::Rng::with_seed(4));
        let points = Grid::from_fn(size, |at| {
            let place = 90.0 + at.as_vec2() * Vec2::new(0.7, 2.6);
            place.extend(0.1) + Vec3::new(0.3 * rng.f32(), rng.f32(), 0.01 * rng.f32())
        });
        let weights = Grid::from_fn(size, |at| f32::from(at.x < 13 && at != IVec2::new(7, 4)));
        let squares = (0..24 * 8).map(|first| [first, first + 1, first + 25, first + 24]);
        let whole =
            squares.filter(|square| square.iter().all(|&i| weights.get(i as usize) == Some(&1.0)));
        let triangles = Vec::from_iter(whole.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        let mut expected = Grid::filled(projection::SIZE, 0.0);
        raster::cover(projection::SIZE, &points, &triangles, |node, at| expected[node] = at.depth);

        let [across, down, radii_m] = [0, 1, 2].map(|axis| points.map(|point| point[axis]));
        let mut found = Grid::filled(projection::SIZE, 0.0);
        DepthSamples { across, down, radii_m, weights }
            .cover(|node, radius_m, weight| found[node] += radius_m * weight);
        assert!(expected.iter().filter(|radius_m| **radius_m > 0.0).count() > 100);
        assert!(found.iter().zip(expected.iter()).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
