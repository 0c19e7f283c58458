//! Bundle adjustment: estimates the depth sensor's bias and the colour camera's calibration, and
//! corrects the face and every pose for them.
//!
//! A stereo camera is wrong by about a millimetre, in broad patches that stay at the same place in
//! its image. Averaging does not remove this bias, and it tilts each pose enough to blur the
//! texture. But the bias stays still while the face moves through it, so the two can be separated.
//! Marks on the skin, seen in colour from several sides, add rays that have no such bias.
//!
//! Each Gauss-Newton iteration solves one sparse linear system. The method needs the head to turn.

use glam::{Affine3A, Quat, Vec2, Vec3};
use rayon::prelude::*;

use super::bundle_equations::{
    BIAS_CELLS, ColourEquation, DepthEquation, LEVER_M, SURFEL_GRID_SIZE, Unknowns, surfel_at,
};
use super::colour_view::ColourView;
use super::depth_patch::TrackedDepth;
use super::fusion::{Fusion, SURFEL_SPACING};
use super::height_field::RadialHeightField;
use super::icp::Surfel;
use super::least_squares::{self, POSE_UNKNOWNS, PoseEquations};
use super::optical_flow::{self, FlowImage, Level};
use super::projection;
use super::unwrap::{Channels, UnwrappedView};
use super::view_light::ViewShading;
use crate::mesh::Grid;
use crate::mesh::lanes::{self, Vec2x8, vectorised};

/// With fewer keyframes, the face has moved too little to be separated from the bias.
const MIN_KEYFRAMES: usize = 12;
/// Each iteration removes at most half of the error, because optical flow is smooth. Four leave a chin
/// 2 mm out under some sensors.
const ITERATIONS: usize = 5;
/// The early stage runs while the head still turns, so nobody waits for it.
const EARLY_ITERATIONS: usize = 4;
/// With two at the end, the frames that came last leave the texture less sharp.
const LATE_ITERATIONS: usize = 3;
/// Each correction of the shape falls short, so it is made this much larger. With more, the noise of a
/// distant face grows.
const OVER_RELAXATION: f32 = 1.4;
/// The levels of optical flow. Only the first iteration needs the blurred one.
const FLOW_LEVELS: [Level; 2] =
    [Level { blur: 2, iterations: 3 }, Level { blur: 1, iterations: 2 }];
/// The conjugate-gradient iterations in each Gauss-Newton iteration. The next takes up the error that remains.
const CONJUGATE_GRADIENT_ITERATIONS: usize = 40;
/// Each surfel is measured in about this many keyframes, because neighbouring keyframes measure much
/// the same.
const KEYFRAMES_PER_SURFEL: usize = 12;
/// A view measures one surfel in this many, because its own pose matters more.
const VIEW_SURFEL_STRIDE: usize = 2;

/// Whether the head has turned enough for bundle adjustment.
pub fn has_turned(keyframes: &[TrackedDepth]) -> bool {
    keyframes.len() >= MIN_KEYFRAMES
}

/// Which part of a scan's adjustment is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AdjustmentStage {
    /// While the head is still turning.
    Early,
    /// At the end, from the early result.
    Late,
    /// At the end, from nothing.
    Whole,
}

impl AdjustmentStage {
    /// The levels of optical flow in its first iteration.
    pub fn flow_levels(self) -> &'static [Level] {
        &FLOW_LEVELS[usize::from(self == Self::Late)..]
    }
}

/// The depth sensor's error in each cell of a grid over its rays, in metres.
pub struct SensorBias(Vec<f32>);

impl Default for SensorBias {
    fn default() -> Self {
        Self(vec![0.0; BIAS_CELLS.pow(2) as usize])
    }
}

/// What bundle adjustment corrects.
pub struct BundleAdjustment<'a> {
    pub fusion: &'a mut Fusion,
    pub bias: &'a mut SensorBias,
    pub height_field: &'a mut RadialHeightField,
    pub keyframes: &'a mut [TrackedDepth],
    pub views: &'a mut [ColourView],
    /// The views, which are unwrapped again after each iteration.
    pub unwrapped: &'a mut [UnwrappedView],
}

impl BundleAdjustment<'_> {
    /// Runs the iterations. `shadings` is the light in each view, which optical flow must ignore.
    pub fn run(mut self, shadings: &[ViewShading], stage: AdjustmentStage) {
        let iterations = match stage {
            AdjustmentStage::Early => EARLY_ITERATIONS,
            AdjustmentStage::Late => LATE_ITERATIONS,
            AdjustmentStage::Whole => ITERATIONS,
        };
        let unknowns = Unknowns::new(self.views.len() + self.keyframes.len());
        for iteration in 0..iterations {
            let levels = if iteration == 0 { stage.flow_levels() } else { &FLOW_LEVELS[1..] };
            let surfels = self.fusion.sample_surfels(SURFEL_SPACING / 2);
            let (by_depth, by_colour) = rayon::join(
                || self.by_depth(&unknowns, &surfels, &self.bias.0),
                || self.by_colour(&unknowns, shadings, levels),
            );
            let is_last = stage != AdjustmentStage::Early && iteration + 1 == iterations;
            let calibration = self.views[0].calibration.priors(is_last);
            let priors = unknowns.priors(calibration, &self.bias.0, self.views[0].coarseness());
            // Keyframes have no colour.
            let by_colour = by_colour.into_iter().chain(std::iter::repeat_with(Vec::new));
            let poses = by_depth.into_iter().zip(by_colour);
            let poses = Vec::from_iter(poses.map(|(short, long)| PoseEquations { short, long }));
            let solution = least_squares::solve(&poses, &priors, CONJUGATE_GRADIENT_ITERATIONS);
            for (bias_m, step_m) in self.bias.0.iter_mut().zip(&solution[unknowns.biases..]) {
                *bias_m += step_m;
            }
            self.apply(&unknowns, &solution, &surfels);
        }
    }

    fn by_depth(
        &self,
        unknowns: &Unknowns,
        surfels: &[Surfel],
        biases_m: &[f32],
    ) -> Vec<Vec<DepthEquation>> {
        let frames =
            Vec::from_iter(self.views.iter().map(|view| &view.tracked).chain(&*self.keyframes));
        let keyframe_stride = self.keyframes.len().div_ceil(KEYFRAMES_PER_SURFEL);
        let equations = frames.par_iter().enumerate().map(|(pose, tracked)| {
            let stride = if pose < self.views.len() { VIEW_SURFEL_STRIDE } else { keyframe_stride };
            let subset =
                Vec::from_iter(surfels.iter().copied().skip(pose % stride).step_by(stride));
            Vec::from_iter(unknowns.depth_equations(
                self.fusion,
                biases_m,
                &subset,
                stride as f32,
                tracked,
            ))
        });
        equations.collect()
    }

    fn by_colour(
        &self,
        unknowns: &Unknowns,
        shadings: &[ViewShading],
        levels: &[Level],
    ) -> Vec<Vec<ColourEquation>> {
        let images: Vec<FlowImage> = (&*self.unwrapped, shadings)
            .into_par_iter()
            .map(|(layer, shading)| shading.flow_image(layer))
            .collect();
        let flows = optical_flow::flows(&images, levels);
        let equations = self.views.par_iter().zip(&flows).map(|(view, flow)| {
            let projection = view.projection();
            let equations = move |shift| {
                unknowns.colour_equations(
                    self.fusion,
                    self.height_field,
                    (view, &projection),
                    &shift,
                )
            };
            flow.shifts().filter_map(equations).flatten().collect()
        });
        equations.collect()
    }

    fn apply(&mut self, unknowns: &Unknowns, solution: &[f32], surfels: &[Surfel]) {
        let about = Affine3A::from_translation(self.fusion.projection.centre);
        let frames =
            self.views.iter_mut().map(|view| &mut view.tracked).chain(&mut *self.keyframes);
        for (tracked, step) in frames.zip(solution.chunks(POSE_UNKNOWNS)) {
            let [turn, shift] = [0, 3].map(|at| Vec3::from_slice(&step[at..]));
            let camera_moved =
                Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn / LEVER_M), shift);
            tracked.depth_from_head *= about * camera_moved.inverse() * about.inverse();
        }
        for view in &mut *self.views {
            view.calibration.add(&solution[unknowns.calibration..]);
        }
        let radii_m =
            Grid::new(SURFEL_GRID_SIZE, solution[unknowns.radii..unknowns.marks].to_vec());
        let offsets_m = smoothed_offsets(self.fusion, surfels, &radii_m);
        self.fusion.displace(&offsets_m);
        self.height_field.displace(&offsets_m);
        UnwrappedView::resample_each(
            self.unwrapped,
            self.height_field,
            self.views,
            Channels::Green,
        );
    }
}

/// Smooths and over-relaxes the surfels' corrections, and interpolates them for every node. Their fine
/// detail is only noise, because there are far fewer keyframes than fused frames.
fn smoothed_offsets(fusion: &Fusion, surfels: &[Surfel], corrections_m: &Grid<f32>) -> Grid<f32> {
    let mut sums = Grid::filled(SURFEL_GRID_SIZE, Vec2::ZERO);
    for surfel in surfels {
        let cell = surfel_at(fusion.projection.locate(surfel.point).0);
        sums[cell] = Vec2::new(corrections_m[cell], 1.0) * surfel.weight;
    }
    let sums = sums.blurred(1);
    let broad_m = sums
        .map(|sum| OVER_RELAXATION * sum.x / sum.y.max(1e-6))
        .extended(&sums.map(|sum| sum.y.clamp(0.0, 1.0)));
    let mut offsets_m = Grid::filled(projection::SIZE, 0.0);
    vectorised!(simd => for first in projection::groups() {
        let at = Vec2x8::row_from(simd, projection::place_of(first).as_vec2());
        lanes::store(broad_m.sample_lanes(at / SURFEL_SPACING as f32), &mut offsets_m[first..]);
    });
    offsets_m
}
