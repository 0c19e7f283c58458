//! Depth fusion: averages depth images into a radial height field, and weights each pixel by how
//! well the sensor measures it.
//!
//! This does the job of the TSDF in KinectFusion. It keeps only one surface along each direction,
//! so different surfaces compete by a vote.

use glam::{Affine3A, IVec2, Vec2};

use super::anatomy::Anatomy;
use super::depth_patch::TrackedDepth;
use super::depth_samples::DepthSamples;
use super::icp::Surfel;
use super::projection::{self, SphericalProjection};
use crate::mesh::Grid;

/// A sample that is further than this from a node's mean belongs to another surface.
const SAME_SURFACE_M: f32 = 0.006;
/// The distance between surfels, in nodes. The sensor's noise is correlated over about this
/// distance.
pub const SURFEL_SPACING: i32 = 4;
/// The normals for ICP are measured over this many nodes each way. Finer normals would contain the
/// sensor's fixed-pattern noise, and ICP would lock on to that instead of the face.
const NORMAL_RADIUS: i32 = 6;

/// The most frames that are fused from one pose. This many average out the random noise. More would
/// only give that pose's fixed error too much weight.
const FRAMES_PER_POSE: usize = 32;
/// Poses between which the face moves less than this across the sensor are the same pose.
const SAME_POSE_M: f32 = 0.003;
/// The most frames that are fused in all. The shape stops improving long before this.
const MAX_FRAMES: usize = 600;

/// One node of the grid: a weighted running mean of the surface's distance from the centre.
#[derive(Clone, Copy, Debug, Default)]
pub struct FusedNode {
    pub radius_m: f32,
    pub weight: f32,
    /// The total weight of the samples that belonged to another surface.
    outlier_weight: f32,
}

impl FusedNode {
    /// Adds a sample. This is a running majority vote, so a surface that passes by cannot replace
    /// one that stays.
    fn add(&mut self, radius_m: f32, weight: f32) {
        if (radius_m - self.radius_m).abs() < SAME_SURFACE_M {
            self.weight += weight;
            self.radius_m += (radius_m - self.radius_m) * weight / self.weight;
        } else if self.outlier_weight + weight > self.weight {
            *self = Self { radius_m, weight, outlier_weight: 0.0 };
        } else {
            self.outlier_weight += weight;
        }
    }
}

/// The face's shape as it is being fused.
#[derive(Clone)]
pub struct Fusion {
    pub anatomy: Anatomy,
    pub projection: SphericalProjection,
    pub nodes: Grid<FusedNode>,
    /// A sparse sample of the fused face, which ICP aligns with each new frame.
    pub surfels: Vec<Surfel>,
    /// The pose of each frame that was added, and whether the jaw had moved.
    poses: Vec<(Affine3A, bool)>,
}

impl Fusion {
    /// Starts with no surface.
    pub fn new(anatomy: Anatomy) -> Self {
        let nodes = Grid::filled(projection::SIZE, FusedNode::default());
        let projection = SphericalProjection::new(&anatomy);
        Self { anatomy, projection, nodes, surfels: Vec::new(), poses: Vec::new() }
    }

    /// How many frames have been fused.
    pub fn frames(&self) -> usize {
        self.poses.len()
    }

    /// Fuses the surface that is connected to the pixels `on_face`, which leaves out a hand in
    /// front of the face. Does nothing if enough frames have been fused from this pose, or in all.
    pub fn add(&mut self, tracked: &TrackedDepth, on_face: &[Vec2]) {
        let repeats = self.poses.iter().filter(|(pose, jaw_moved)| {
            (tracked.moved.jaw || !jaw_moved) && tracked.moved_from_m(pose) < SAME_POSE_M
        });
        if repeats.count() >= FRAMES_PER_POSE || self.frames() >= MAX_FRAMES {
            return;
        }
        self.poses.push((tracked.depth_from_head, tracked.moved.jaw));

        let mut samples = DepthSamples::of(tracked, &self.anatomy, &self.projection);
        samples.keep_connected_to(on_face);
        samples.cover(|node, radius_m, weight| self.nodes[node].add(radius_m, weight));
        self.surfels = self.sample_surfels(NORMAL_RADIUS);
    }

    /// Moves each node outward by its own distance.
    pub fn displace(&mut self, by_m: &Grid<f32>) {
        for (node, by_m) in self.nodes.iter_mut().zip(by_m.iter()) {
            node.radius_m += by_m;
        }
    }

    /// Samples the fused face. The normals are measured over `normal_radius` nodes each way.
    pub fn sample_surfels(&self, normal_radius: i32) -> Vec<Surfel> {
        let directions = &*projection::DIRECTIONS;
        let point = |at: IVec2| {
            let node = self.nodes.index_of(at).filter(|&node| self.nodes[node].weight > 0.0)?;
            Some(self.projection.centre + directions[node] * self.nodes[node].radius_m)
        };
        let surfel = |at: IVec2| {
            let across = |axis: IVec2| {
                Some(point(at + normal_radius * axis)? - point(at - normal_radius * axis)?)
            };
            let point = point(at)?;
            let right = across(IVec2::X)?;
            let down = across(IVec2::Y)?;
            let on_jaw = self.anatomy.jaw(point) > 0.5;
            Some(Surfel {
                point,
                normal: down.cross(right).try_normalize()?,
                on_jaw,
                weight: self.nodes.at(at).weight,
            })
        };
        let steps = || (0..projection::SIZE.x as i32).step_by(SURFEL_SPACING as usize);
        steps().flat_map(|y| steps().map(move |x| IVec2::new(x, y))).filter_map(surfel).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lasting_surface_outvotes_a_passing_one_whichever_came_first() {
        for radii_m in [[0.12, 0.09, 0.091, 0.089], [0.09, 0.091, 0.12, 0.089]] {
            let mut node = FusedNode::default();
            for radius_m in radii_m {
                node.add(radius_m, 1.0);
            }
            assert!((node.radius_m - 0.09).abs() < 1e-4, "{node:?}");
        }
    }
}
