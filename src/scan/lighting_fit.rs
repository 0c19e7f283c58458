//! Estimates the hall's light and each view's exposure, from how spots of skin change as the head
//! turns.
//!
//! The lamps stay still, so whatever changes with the view is light and not skin. This is a damped
//! Gauss-Newton fit, in which each spot's own albedo is eliminated (variable projection).
//!
//! A head that never turns gives no such information. A weak second assumption then decides: that
//! the skin has the same tone everywhere.

use glam::{Vec3, Vec3A};
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

use super::lighting::{self, LAMPS, Lighting, PARAMETERS, Shading, SurfacePoints};
use crate::mesh::lanes::{LANES, Simd, SimdBase, Vec3x8, f32x8, vectorised};
use crate::mesh::quantile;

/// The weight of the assumption of an even tone, relative to a sample. A larger weight flattens real
/// skin.
const EVEN_TONE_WEIGHT: f32 = 0.005;
/// A spot whose colour is this share from the even tone has half the weight in that assumption. It
/// is probably a brow, a lip or a beard.
const TONE_TOLERANCE: f32 = 0.15;
/// This is added to a colour before an error is divided by it, so that black does not dominate.
const BLACK: f32 = 0.01;
/// The step of the numerical derivatives.
const EPSILON: f32 = 0.01;
/// The least Levenberg damping, relative to one spot. It is doubled up to this many times.
const MIN_DAMPING: f32 = 1e-5;
const DAMPING_TRIALS: i32 = 20;
/// A view's gain is changed only by what its error exceeds this share by. A smaller error is more
/// likely the model's, because a turn toward a lamp looks much like a longer exposure.
const GAIN_TOLERANCE: f32 = 0.02;
/// The median error is taken to be at least this, so that the robust loss never becomes too narrow.
const MIN_ERROR: f32 = 0.005;
/// No parameter changes by more than this in one iteration.
const MAX_STEP: f32 = 0.6;

type Parameters = SVector<f32, PARAMETERS>;
type Matrix = SMatrix<f32, PARAMETERS, PARAMETERS>;
/// The normal equations, with the right-hand side as the last row.
type System = SMatrix<f32, { PARAMETERS + 1 }, { PARAMETERS + 1 }>;
/// A row of the Jacobian and then the residual, in each lane.
type Row<S> = [f32x8<S>; PARAMETERS + 1];

/// A spot of the face as one view saw it.
#[derive(Clone, Copy)]
pub struct LightSample {
    pub view: usize,
    /// These three are as in [`SurfacePoints`].
    pub normal: Vec3,
    pub to_camera: Vec3,
    pub occlusion: Vec3,
    pub colour: Vec3,
    pub weight: f32,
}

/// Up to eight samples of one spot. The lanes beyond them have no weight.
struct SampleLanes<S: Simd> {
    points: SurfacePoints<S>,
    /// With the exposure of the portrait.
    colour: Vec3x8<S>,
    weight: f32x8<S>,
    /// By the light that is fitted so far.
    shading: Shading<S>,
}

/// The state of the fit.
pub struct LightingFit {
    parameters: Parameters,
    /// What the exposure and the white balance multiplied each view by.
    pub gains: Vec<Vec3A>,
    /// The usual colour of the skin.
    tone: Vec3A,
    /// The share by which the model misses a sample, as a median.
    pub error: f32,
}

impl LightingFit {
    /// Starts from usual light, and from the `gains` that the background shows.
    pub fn new(gains: Vec<Vec3A>, tone: Vec3A) -> Self {
        Self { parameters: usual_light(), gains, tone, error: 0.1 }
    }

    /// Takes the light that another fit found in the same hall.
    pub fn start_from(&mut self, other: &Self) {
        (self.parameters, self.error) = (other.parameters, other.error);
    }

    /// The light that is fitted so far.
    pub fn lighting(&self) -> Lighting {
        Lighting::new(self.parameters.as_slice())
    }

    /// The usual colour of the skin, as the portrait would show it where it faces the camera.
    pub fn frontal_tone(&self) -> Vec3A {
        self.tone * self.lighting().frontal()
    }

    /// One iteration. `spots` holds all the samples of each spot of skin.
    pub fn step(&mut self, spots: &[Vec<LightSample>]) {
        /// The batch size is fixed, so that the sums round in the same way on any number of cores.
        const BATCH: usize = 64;
        let lighting = self.lighting();
        let nudged: [Lighting; PARAMETERS] = std::array::from_fn(|index| {
            Lighting::new((self.parameters + Parameters::ith(index, EPSILON)).as_slice())
        });
        let batches = spots
            .par_chunks(BATCH)
            .map(|spots| vectorised!(simd => self.system(simd, spots, &lighting, &nudged)));
        let system =
            batches.collect::<Vec<_>>().into_iter().sum::<System>() / spots.len().max(1) as f32;

        let priors = priors();
        let matrix = system.fixed_view::<PARAMETERS, PARAMETERS>(0, 0) + priors;
        let target = system.fixed_view::<PARAMETERS, 1>(0, PARAMETERS)
            + priors * (usual_light() - self.parameters);
        // More damping holds back what the views say little about, and leaves the rest free.
        let dampings = (0..DAMPING_TRIALS).map(|trial| MIN_DAMPING * 2.0_f32.powi(trial));
        let mut steps = dampings.filter_map(|damping| {
            Some((matrix + Matrix::identity() * damping).cholesky()?.solve(&target))
        });
        self.parameters += steps.find(|step| step.amax() < MAX_STEP).unwrap_or(Parameters::zeros());
        self.update_gains(spots);
    }

    #[inline(always)]
    fn system<S: Simd>(
        &self,
        simd: S,
        spots: &[Vec<LightSample>],
        lighting: &Lighting,
        nudged: &[Lighting; PARAMETERS],
    ) -> System {
        let mut sums = [[f32x8::splat(simd, 0.0); PARAMETERS + 1]; PARAMETERS + 1];
        for spot in spots {
            self.add_spot(simd, &mut sums, &self.in_lanes(simd, spot, lighting), nudged);
        }
        System::from_fn(|a, b| sums[a.max(b)][a.min(b)].iter().sum())
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(
        &self,
        simd: S,
        spot: &[LightSample],
        lighting: &Lighting,
    ) -> Vec<SampleLanes<S>> {
        let mut groups = Vec::new();
        for samples in spot.chunks(LANES) {
            let sample = |lane: usize| &samples[lane.min(samples.len() - 1)];
            let points = SurfacePoints {
                normal: Vec3x8::from_fn(simd, |lane| sample(lane).normal),
                to_camera: Vec3x8::from_fn(simd, |lane| sample(lane).to_camera),
                occlusion: Vec3x8::from_fn(simd, |lane| sample(lane).occlusion),
            };
            let gain = Vec3x8::from_fn(simd, |lane| self.gains[sample(lane).view].into());
            groups.push(SampleLanes {
                points,
                colour: Vec3x8::from_fn(simd, |lane| sample(lane).colour) / gain,
                weight: f32x8::from_fn(simd, |lane| samples.get(lane).map_or(0.0, |s| s.weight)),
                shading: lighting.shade(&points),
            });
        }
        groups
    }

    /// Adds a spot's equations, less the part that a change of its albedo would explain.
    #[inline(always)]
    fn add_spot<S: Simd>(
        &self,
        simd: S,
        sums: &mut [Row<S>; PARAMETERS + 1],
        spot: &[SampleLanes<S>],
        nudged: &[Lighting; PARAMETERS],
    ) {
        let albedo = self.albedo(spot);
        let scale = (self.tone + BLACK).recip();
        let off_tone = ((self.tone - albedo) * scale).length_squared();
        let even_weight =
            EVEN_TONE_WEIGHT / (1.0 + off_tone * cauchy_scale(TONE_TOLERANCE)) * scale * scale;
        let mut with_albedo = [Vec3A::ZERO; PARAMETERS + 1];
        with_albedo[PARAMETERS] = even_weight * (self.tone - albedo);
        let mut albedo_weight = even_weight;
        let mut rows = [[f32x8::splat(simd, 0.0); PARAMETERS + 1]; 3];
        for SampleLanes { points, colour, weight, shading } in spot {
            let expected = shading.seen(albedo);
            let (residual, scale) = (*colour - expected, (expected + BLACK).recip());
            let loss = 1.0 + (residual * scale).length_squared() * cauchy_scale(2.0 * self.error);
            let weight = scale * scale * (*weight / loss);
            albedo_weight += (weight * shading.diffuse * shading.diffuse).sum();
            for (index, sum) in with_albedo.iter_mut().enumerate() {
                let factor = match nudged.get(index) {
                    Some(nudged) => {
                        (nudged.shade(points).seen(albedo) - expected) * EPSILON.recip()
                    }
                    None => residual,
                };
                *sum += (weight * shading.diffuse * factor).sum();
                [rows[0][index], rows[1][index], rows[2][index]] = [factor.x, factor.y, factor.z];
            }
            for (row, weight) in rows.iter().zip([weight.x, weight.y, weight.z]) {
                add_outer_product(sums, row, weight);
            }
        }
        for (factor, sum) in rows[0].iter_mut().zip(with_albedo) {
            *factor = in_first_lanes(simd, sum);
        }
        add_outer_product(sums, &rows[0], in_first_lanes(simd, -albedo_weight.recip()));
    }

    /// The albedo that best explains a spot's samples.
    #[inline(always)]
    fn albedo<S: Simd>(&self, spot: &[SampleLanes<S>]) -> Vec3A {
        let (mut sum, mut total) = (Vec3A::ZERO, Vec3A::splat(f32::MIN_POSITIVE));
        for SampleLanes { colour, weight, shading, .. } in spot {
            let expected = shading.seen(self.tone);
            let weight = shading.diffuse * *weight / (expected * expected);
            sum += (weight * (*colour - shading.specular)).sum();
            total += (weight * shading.diffuse).sum();
        }
        (sum / total).max(Vec3A::ZERO)
    }

    /// Measures what the model leaves unexplained, and moves each view's gain toward it.
    fn update_gains(&mut self, spots: &[Vec<LightSample>]) {
        let lighting = self.lighting();
        let mut errors = vec![Vec::new(); self.gains.len()];
        vectorised!(simd => for spot in spots.iter().filter(|spot| spot.len() > 1) {
            let groups = self.in_lanes(simd, spot, &lighting);
            let albedo = self.albedo(&groups);
            for (samples, group) in spot.chunks(LANES).zip(groups) {
                let error = (group.colour + BLACK) / (group.shading.seen(albedo) + BLACK) - 1.0;
                for (lane, sample) in samples.iter().enumerate() {
                    errors[sample.view].push(error.lane(lane));
                }
            }
        });
        let sizes = errors.iter().flatten().map(|error| error.abs().max_element());
        self.error = quantile(sizes, 0.5).unwrap_or(self.error).max(MIN_ERROR);
        for (gain, errors) in self.gains.iter_mut().zip(&errors) {
            let median = Vec3A::from_array(
                [0, 1, 2]
                    .map(|c| quantile(errors.iter().map(|error| error[c]), 0.5).unwrap_or(0.0)),
            );
            *gain *= 1.0 + median
                - median.clamp(Vec3A::splat(-GAIN_TOLERANCE), Vec3A::splat(GAIN_TOLERANCE));
        }
    }
}

/// The Cauchy loss divides a weight by one, plus this times the squared error of a colour.
fn cauchy_scale(tolerance: f32) -> f32 {
    (3.0 * tolerance * tolerance).recip()
}

/// Adds to the lower triangle of the sums.
#[inline(always)]
fn add_outer_product<S: Simd>(sums: &mut [Row<S>; PARAMETERS + 1], row: &Row<S>, weight: f32x8<S>) {
    for (index, (sums, factor)) in sums.iter_mut().zip(row).enumerate() {
        let factor = *factor * weight;
        for (sum, other) in sums.iter_mut().zip(&row[..=index]) {
            *sum += factor * *other;
        }
    }
}

#[inline(always)]
fn in_first_lanes<S: Simd>(simd: S, colour: Vec3A) -> f32x8<S> {
    f32x8::load_array(simd, [colour.x, colour.y, colour.z, 0.0, 0.0, 0.0, 0.0, 0.0])
}

/// Where the fit starts, and what it falls back on where the views say nothing: white light, half
/// of it from lamps above on both sides and from the screen below.
fn usual_light() -> Parameters {
    const DIRECTIONS: [[f32; 2]; LAMPS] = [[-0.5, -0.55], [0.5, -0.55], [0.0, 0.25]];
    let mut parameters = Parameters::zeros();
    parameters.rows_mut(lighting::AMBIENT, 3).fill(0.5_f32.ln());
    parameters.rows_mut(lighting::SPECULAR, 3).fill(0.05_f32.ln());
    parameters[lighting::ROUGHNESS] = 0.45_f32.ln();
    for (lamp, direction) in DIRECTIONS.iter().enumerate() {
        let first = lighting::FIRST_LAMP + lamp * lighting::PER_LAMP;
        parameters.rows_mut(first, 3).fill(0.2_f32.ln());
        parameters.rows_mut(first + lighting::LAMP_DIRECTION, 2).copy_from_slice(direction);
    }
    parameters
}

/// The weights that hold the parameters to [`usual_light`], relative to one spot.
fn priors() -> Matrix {
    const WEAK: f32 = 2e-6;
    const FIRM: f32 = 2e-4;
    let mut priors = Matrix::identity() * WEAK;
    for index in lighting::AMBIENT_SLOPE..lighting::AMBIENT_SLOPE + 3 {
        priors[(index, index)] = FIRM;
    }
    priors[(lighting::ROUGHNESS, lighting::ROUGHNESS)] = FIRM;
    // A light's brightness is nearly free, but its hue is not.
    let lamps = (0..LAMPS).map(|lamp| lighting::FIRST_LAMP + lamp * lighting::PER_LAMP);
    for first in lamps.chain([lighting::AMBIENT, lighting::SPECULAR]) {
        let mut colour = priors.fixed_view_mut::<3, 3>(first, first);
        colour += SMatrix::<f32, 3, 3>::identity().add_scalar(-1.0 / 3.0) * FIRM;
    }
    priors
}
