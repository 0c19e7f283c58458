//! Averages depth pictures into the chart, each pixel by how well the sensor measures it.

use glam::{Affine3A, IVec2, Vec2, Vec3};

use super::anatomy::Anatomy;
use super::chart::{self, Chart};
use super::patch::Shot;
use super::track::Probe;
use crate::mesh::{Grid, interpolate, raster};

/// The cosine below which a pixel is too oblique to trust, or is flying between two surfaces.
const LEAST_FACING: f32 = 0.25;
/// Stereo matching is at its worst beside a hole.
const BESIDE_HOLE_WEIGHT: f32 = 0.25;
/// A pixel that faces the camera at this distance has a weight of one.
const USUAL_DISTANCE_M: f32 = 0.45;
/// A sample further than this from a node's mean is of another surface.
const SAME_SURFACE_M: f32 = 0.006;
/// A triangle of pixels that spans more nodes than this bridges a gap.
const MAX_SPAN_NODES: f32 = 8.0;
/// Nodes between probes: about the width over which the sensor's noise is shared.
pub const PROBE_SPACING: i32 = 4;
/// Tracking takes normals over this many nodes each way. Finer ones would hold the sensor's
/// fixed pattern, and tracking would cling to that instead of the face.
const NORMAL_REACH: i32 = 6;

/// Part of a sensor's error is the same in every frame, so more frames of one pose would only
/// outvote the other poses. This many are enough to average away the rest.
const FRAMES_PER_POSE: usize = 32;
/// Poses between which the face moves less than this across the sensor are the same pose.
const SAME_POSE_M: f32 = 0.003;
/// The shape has long stopped improving by then.
const MAX_FRAMES: usize = 600;

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub radius_m: f32,
    pub weight: f32,
    /// The weight of the samples that were of another surface.
    doubt: f32,
}

impl Node {
    /// A running majority vote: a passing surface cannot displace a lasting one.
    fn add(&mut self, radius_m: f32, weight: f32) {
        if (radius_m - self.radius_m).abs() < SAME_SURFACE_M {
            self.weight += weight;
            self.radius_m += (radius_m - self.radius_m) * weight / self.weight;
        } else if self.doubt + weight > self.weight {
            *self = Self { radius_m, weight, doubt: 0.0 };
        } else {
            self.doubt += weight;
        }
    }
}

pub struct Fusion {
    pub anatomy: Anatomy,
    pub chart: Chart,
    pub nodes: Grid<Node>,
    /// The fused face, thinned out for tracking.
    pub probes: Vec<Probe>,
    /// The pose of each frame that was added, and whether the jaw had moved.
    poses: Vec<(Affine3A, bool)>,
}

impl Fusion {
    pub fn new(anatomy: Anatomy) -> Self {
        let (chart, nodes) = (Chart::new(&anatomy), Grid::filled(chart::SIZE, Node::default()));
        Self { anatomy, chart, nodes, probes: Vec::new(), poses: Vec::new() }
    }

    pub fn frames(&self) -> usize {
        self.poses.len()
    }

    /// Adds the surface that is joined to the pixels `on_face`, unless it would tell nothing new.
    /// A hand in front of the face is not joined to it.
    pub fn add(&mut self, shot: &Shot, on_face: &[Vec2]) {
        let repeats = self.poses.iter().filter(|(pose, jaw_moved)| {
            (shot.moved.jaw || !jaw_moved) && shot.moved_from_m(pose) < SAME_POSE_M
        });
        if repeats.count() >= FRAMES_PER_POSE || self.frames() >= MAX_FRAMES {
            return;
        }
        self.poses.push((shot.depth_from_head, shot.moved.jaw));

        let (projected, weights) = self.project(shot);
        let joined =
            weights.flood(on_face.iter().map(|pixel| pixel.as_ivec2()), |weight| *weight > 0.0);
        raster::cover(
            chart::SIZE,
            &projected,
            &triangles(&joined, &projected),
            |node, fragment| {
                self.nodes[node].add(
                    fragment.depth,
                    interpolate(&weights, fragment.triangle, fragment.weights),
                );
            },
        );
        self.probes = self.thin_out(NORMAL_REACH);
    }

    /// Moves the face outward by a distance for each place of the chart.
    pub fn raise(&mut self, by_m: &Grid<f32>) {
        self.nodes.iter_mut().zip(by_m.iter()).for_each(|(node, by_m)| node.radius_m += by_m);
    }

    /// Each pixel's place and radius on the chart, and its weight.
    fn project(&self, Shot { patch, depth_from_head, moved }: &Shot) -> (Grid<Vec3>, Grid<f32>) {
        let head_from_depth = depth_from_head.inverse();
        let samples = Grid::par_from_fn(patch.size(), |at| {
            let depth_m = patch.depth_m.at(at);
            let ray = patch.lens.ray(at.as_vec2());
            let point = head_from_depth.transform_point3(ray * depth_m);
            if depth_m == 0.0 || !self.anatomy.holds(point) {
                return (Vec3::ZERO, 0.0);
            }
            let (place, radius_m) = self.chart.locate(point);
            let (facing, beside_hole) = patch.facing(at, ray);
            if facing < LEAST_FACING || !chart::contains(place) {
                return (Vec3::ZERO, 0.0);
            }
            // Stereo's error grows with the square of the distance, and the weight is its inverse square.
            let weight = (USUAL_DISTANCE_M / depth_m).powi(4)
                * facing.powi(2)
                * if beside_hole { BESIDE_HOLE_WEIGHT } else { 1.0 };
            (place.extend(radius_m), weight * self.anatomy.trust(point, *moved))
        });
        (samples.map(|sample| sample.0), samples.map(|sample| sample.1))
    }

    /// Probes whose normals are taken over `reach` nodes each way.
    pub fn thin_out(&self, reach: i32) -> Vec<Probe> {
        let point = |at: IVec2| {
            let node = self.nodes.at(at);
            (node.weight > 0.0).then(|| self.chart.point(at.as_vec2(), node.radius_m))
        };
        let probe = |at: IVec2| {
            let across = |axis: IVec2| Some(point(at + reach * axis)? - point(at - reach * axis)?);
            let (point, right, down) = (point(at)?, across(IVec2::X)?, across(IVec2::Y)?);
            let on_jaw = self.anatomy.jaw(point) > 0.5;
            Some(Probe {
                point,
                normal: down.cross(right).try_normalize()?,
                on_jaw,
                weight: self.nodes.at(at).weight,
            })
        };
        let steps = || (0..chart::SIZE.x as i32).step_by(PROBE_SPACING as usize);
        steps().flat_map(|y| steps().map(move |x| IVec2::new(x, y))).filter_map(probe).collect()
    }
}

/// Two triangles for each square of four pixels that are all `kept`, where they lie close together.
fn triangles(kept: &Grid<bool>, projected: &[Vec3]) -> Vec<[u32; 3]> {
    let width = kept.size().x as usize;
    let mut triangles = Vec::with_capacity(kept.len());
    for first in (0..kept.len().saturating_sub(width + 1)).filter(|&pixel| kept[pixel]) {
        let square = [first, first + 1, first + width + 1, first + width];
        let close = |pixel: &usize| {
            kept[*pixel]
                && (projected[*pixel] - projected[first]).abs().max_element() < MAX_SPAN_NODES
        };
        if square.iter().all(close) {
            let [a, b, c, d] = square.map(|pixel| pixel as u32);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lasting_surface_outvotes_a_passing_one_whichever_came_first() {
        for radii_m in [[0.12, 0.09, 0.091, 0.089], [0.09, 0.091, 0.12, 0.089]] {
            let mut node = Node::default();
            radii_m.into_iter().for_each(|radius_m| node.add(radius_m, 1.0));
            assert!((node.radius_m - 0.09).abs() < 1e-4, "{node:?}");
        }
    }
}
