//! Estimates the hall's light and each view's exposure, from how spots of skin change as the head
//! turns.
//!
//! The lamps stay still, so whatever changes with the view is light and not skin. This is a damped
//! Gauss-Newton fit, in which each spot's own albedo is eliminated (variable projection).
//!
//! A head that never turns gives no such information. A weak second assumption then decides: that
//! the skin has the same tone everywhere.

use glam::Vec3A;
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

use super::lighting::{self, LAMPS, Lighting, PARAMETERS, SurfacePoint};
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
/// A row of the Jacobian and then the residual, for each of the three channels.
type Row = [Vec3A; PARAMETERS + 1];

/// A spot of the face as one view saw it.
#[derive(Clone, Copy)]
pub struct LightSample {
    pub view: usize,
    pub point: SurfacePoint,
    pub colour: Vec3A,
    pub weight: f32,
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
        let batches = spots.par_chunks(BATCH).map(|spots| {
            let mut sums = [[Vec3A::ZERO; PARAMETERS + 1]; PARAMETERS + 1];
            for spot in spots {
                self.add_spot(&mut sums, spot, &lighting, &nudged);
            }
            System::from_fn(|a, b| sums[a.max(b)][a.min(b)].element_sum())
        });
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

    /// Adds a spot's equations, less the part that a change of its albedo would explain.
    fn add_spot(
        &self,
        sums: &mut [Row; PARAMETERS + 1],
        spot: &[LightSample],
        lighting: &Lighting,
        nudged: &[Lighting; PARAMETERS],
    ) {
        let mut add = |row: &Row, weight: Vec3A| {
            for (index, (sums, factor)) in sums.iter_mut().zip(row).enumerate() {
                let factor = factor * weight;
                for (sum, other) in sums.iter_mut().zip(&row[..=index]) {
                    *sum += factor * other;
                }
            }
        };
        let albedo = self.albedo(spot, lighting);
        let off_tone = (self.tone - albedo) / (self.tone + BLACK);
        let even_weight =
            EVEN_TONE_WEIGHT * cauchy(off_tone, TONE_TOLERANCE) / (self.tone + BLACK).powf(2.0);
        let tolerance = 2.0 * self.error;
        let mut with_albedo = [Vec3A::ZERO; PARAMETERS + 1];
        with_albedo[PARAMETERS] = even_weight * (self.tone - albedo);
        let mut albedo_weight = even_weight;
        for sample in spot {
            let seen = |lighting: &Lighting| {
                let shading = lighting.shade(&sample.point);
                albedo * shading.diffuse + shading.specular
            };
            let expected = seen(lighting);
            let residual = sample.colour / self.gains[sample.view] - expected;
            let scale = (expected + BLACK).recip();
            let weight = scale * scale * sample.weight * cauchy(residual * scale, tolerance);
            let row: Row = std::array::from_fn(|index| {
                nudged.get(index).map_or(residual, |nudged| (seen(nudged) - expected) / EPSILON)
            });
            add(&row, weight);
            let diffuse = lighting.shade(&sample.point).diffuse;
            albedo_weight += weight * diffuse * diffuse;
            for (sum, factor) in with_albedo.iter_mut().zip(row) {
                *sum += weight * diffuse * factor;
            }
        }
        add(&with_albedo, -albedo_weight.recip());
    }

    /// The albedo that best explains a spot's samples.
    fn albedo(&self, spot: &[LightSample], lighting: &Lighting) -> Vec3A {
        let (mut sum, mut total) = (Vec3A::ZERO, Vec3A::splat(f32::MIN_POSITIVE));
        for sample in spot {
            let shading = lighting.shade(&sample.point);
            let expected = self.tone * shading.diffuse + shading.specular;
            let weight = sample.weight * shading.diffuse / (expected * expected);
            sum += weight * (sample.colour / self.gains[sample.view] - shading.specular);
            total += weight * shading.diffuse;
        }
        (sum / total).max(Vec3A::ZERO)
    }

    /// Measures what the model leaves unexplained, and moves each view's gain toward it.
    fn update_gains(&mut self, spots: &[Vec<LightSample>]) {
        let lighting = self.lighting();
        let mut errors = vec![Vec::new(); self.gains.len()];
        for spot in spots.iter().filter(|spot| spot.len() > 1) {
            let albedo = self.albedo(spot, &lighting);
            for sample in spot {
                let shading = lighting.shade(&sample.point);
                let expected = albedo * shading.diffuse + shading.specular;
                let seen = sample.colour / self.gains[sample.view];
                errors[sample.view].push((seen + BLACK) / (expected + BLACK) - 1.0);
            }
        }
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

/// The weight that the Cauchy loss gives to an error of a colour.
fn cauchy(error: Vec3A, tolerance: f32) -> f32 {
    (1.0 + error.length_squared() / (3.0 * tolerance * tolerance)).recip()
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
