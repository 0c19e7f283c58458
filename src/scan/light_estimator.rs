//! Samples the views for the [`LightingFit`], and turns its result into the light of each view.

use glam::{IVec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::lighting::LAMPS;
use super::lighting_fit::{LightSample, LightingFit};
use super::projection;
use super::unwrap::UnwrappedView;
use super::view_light::{self, ViewLight};
use crate::mesh::lanes::{LANES, Simd, Vec3x8, vectorised};
use crate::mesh::quantile;

/// The distance between the spots that the light is fitted to, in nodes.
const SPOT_SPACING: usize = 6;
/// The spots are within this distance of the nose tip, where there is little hair.
const SPOT_RADIUS_M: f32 = 0.1;
/// Oblique samples are left out, because an error in the pose affects them most.
const MIN_WEIGHT: f32 = 0.15;
/// A brighter channel may be clipped. The value is linear.
const MAX_COLOUR: f32 = 0.95;
/// The lamps move little in one iteration, so shadows are traced only this often.
const ITERATIONS_PER_TRACE: usize = 3;
/// The skin's usual colour is at this rank among the spots. It is above the median, because brows,
/// beards and shadows are all darker.
const TONE_RANK: f32 = 0.6;
/// A floor for that colour, so that it can be divided by.
const MIN_TONE: f32 = 0.002;

/// The light of one scan, as far as it is known.
pub struct LightEstimator {
    pub fit: LightingFit,
}

impl LightEstimator {
    /// Starts from usual light. `views` begins with the portrait.
    pub fn new(
        height_field: &RadialHeightField,
        views: &[ColourView],
        unwrapped: &[UnwrappedView],
    ) -> Self {
        let gain = |view: &ColourView| view.background.gain_over(&views[0].background);
        let gains = views.iter().map(|view| gain(view).unwrap_or(Vec3::ONE).into()).collect();
        let portrait = &unwrapped[0];
        let tone = [0, 1, 2].map(|channel| {
            let seen = spots(height_field).filter(|at| portrait.weights.at(*at) > MIN_WEIGHT);
            quantile(seen.map(|at| portrait.colours.at(at)[channel]), TONE_RANK).unwrap_or(0.0)
        });
        Self { fit: LightingFit::new(gains, Vec3A::from(tone).max(Vec3A::splat(MIN_TONE))) }
    }

    /// Improves the estimate. Each of the `rounds` traces the shadows again.
    pub fn improve(
        &mut self,
        height_field: &RadialHeightField,
        views: &[ColourView],
        unwrapped: &[UnwrappedView],
        rounds: usize,
    ) {
        let places = Vec::from_iter(spots(height_field));
        let poses = Vec::from_iter(views.iter().map(|view| view.projection().colour_from_head));
        for _ in 0..rounds {
            let lighting = self.fit.lighting();
            let to_lamps = Vec::from_iter(
                poses.iter().map(|pose| lighting.rotated(pose.matrix3).lamp_directions()),
            );
            let samples = |&at: &IVec2| {
                // The mean of nine nodes has a third of the noise.
                let around = || (0..9).map(move |i| at + IVec2::new(i % 3 - 1, i / 3 - 1));
                let position = height_field.points.at(at);
                let normal = around()
                    .map(|at| height_field.normals.at(at))
                    .sum::<Vec3>()
                    .normalize_or(Vec3::Z);
                let sample = |(view, layer): (usize, &UnwrappedView)| {
                    let weight = around().map(|at| layer.weights.at(at)).fold(1.0, f32::min);
                    let colour = around().map(|at| layer.colours.at(at)).sum::<Vec3>() / 9.0;
                    (weight > MIN_WEIGHT && colour.max_element() < MAX_COLOUR).then(|| {
                        LightSample {
                            view,
                            normal: poses[view].transform_vector3(normal),
                            to_camera: -poses[view].transform_point3(position).normalize(),
                            occlusion: Vec3::ZERO,
                            colour,
                            weight: weight / 4.0,
                        }
                    })
                };
                let mut samples = Vec::from_iter(unwrapped.iter().enumerate().filter_map(sample));
                vectorised!(simd => trace_shadows(simd, height_field, at, &to_lamps, &mut samples));
                samples
            };
            let spots: Vec<Vec<LightSample>> =
                places.par_iter().map(samples).filter(|spot| !spot.is_empty()).collect();
            for _ in 0..ITERATIONS_PER_TRACE {
                self.fit.step(&spots);
            }
        }
    }

    /// The light of each view.
    pub fn lights(
        &self,
        height_field: &RadialHeightField,
        views: &[ColourView],
        unwrapped: &[UnwrappedView],
    ) -> Vec<ViewLight> {
        let lighting = self.fit.lighting();
        let tone = self.fit.frontal_tone().y;
        let light = |(view, layer, gain): (&ColourView, &UnwrappedView, &Vec3A)| {
            ViewLight::new(&lighting.exposed(*gain), tone, height_field, view, layer)
        };
        (views, unwrapped, &self.fit.gains).into_par_iter().map(light).collect()
    }
}

/// Gives the samples of one node their occlusion. `to_lamps` holds the directions of each view.
#[inline(always)]
fn trace_shadows<S: Simd>(
    simd: S,
    height_field: &RadialHeightField,
    at: IVec2,
    to_lamps: &[[Vec3; LAMPS]],
    samples: &mut [LightSample],
) {
    let point = Vec3x8::splat(simd, height_field.points.at(at));
    let normal = Vec3x8::splat(simd, height_field.normals.at(at));
    for samples in samples.chunks_mut(LANES) {
        let mut directions = [point; LAMPS];
        for (lamp, direction) in directions.iter_mut().enumerate() {
            let view = |lane: usize| samples[lane.min(samples.len() - 1)].view;
            *direction = Vec3x8::from_fn(simd, |lane| to_lamps[view(lane)][lamp]);
        }
        let occlusion = view_light::occlusion(height_field, point, normal, directions);
        for (lane, sample) in samples.iter_mut().enumerate() {
            sample.occlusion = occlusion.lane(lane);
        }
    }
}

/// The nodes that the light is fitted to.
fn spots(height_field: &RadialHeightField) -> impl Iterator<Item = IVec2> {
    let steps = || (0..projection::SIZE.x as i32).step_by(SPOT_SPACING);
    steps().flat_map(move |y| steps().map(move |x| IVec2::new(x, y))).filter(|at| {
        height_field.measured.at(*at) && height_field.points.at(*at).length() < SPOT_RADIUS_M
    })
}
