//! The steps from the fused shape and the colour views to the finished face.
//!
//! The light, the poses and the shape each make the others easier to find. So a rough light comes
//! first, then the poses and the broad shape, and then the fine shape and the light in turn.

use glam::Vec3;
use image::RgbaImage;
use rayon::prelude::*;

use super::albedo::Albedo;
use super::bundle_adjustment::{AdjustmentStage, BundleAdjustment, SensorBias};
use super::colour_view::ColourView;
use super::conditions::Conditions;
use super::depth_patch::TrackedDepth;
use super::fusion::Fusion;
use super::height_field::RadialHeightField;
use super::light_estimator::LightEstimator;
use super::lighting_fit::LightingFit;
use super::shape_refinement::ShapeRefinement;
use super::unwrap::{Channels, UnwrappedView};
use super::view_light::{ViewLight, ViewShading};
use super::{cast_cues, texture};

/// The rounds of the first fit of the light, which starts from a guess.
const FIRST_LIGHT_ROUNDS: usize = 2;
/// The iterations on the fine shape before the light is fitted again, and as many after it.
const SHAPE_ITERATIONS: usize = 3;
/// The depth sensor's normals are blurred over this many nodes before they are shaded.
const ROUGH_NORMALS_BLUR: usize = 2;

/// A face that is being finished, in the head's frame.
pub struct Reconstruction {
    pub height_field: RadialHeightField,
    /// The portrait is the first.
    pub views: Vec<ColourView>,
    unwrapped: Vec<UnwrappedView>,
    light_estimator: LightEstimator,
    lights: Vec<ViewLight>,
    /// Whether the head turned, and [`Self::refine`] has run.
    is_refined: bool,
}

impl Reconstruction {
    /// Unwraps the views, and finds the light roughly, from an earlier fit of it if there is one.
    /// `views` must begin with the portrait.
    pub fn new(
        fusion: &Fusion,
        height_field: RadialHeightField,
        views: Vec<ColourView>,
        light: Option<LightingFit>,
    ) -> Self {
        let unwrapped = UnwrappedView::of_each(&height_field, &fusion.anatomy, &views);
        let mut light_estimator = LightEstimator::new(&height_field, &views, &unwrapped);
        let rounds = light.map_or(FIRST_LIGHT_ROUNDS, |light| {
            light_estimator.fit.start_from(&light);
            1
        });
        let mut face = Self {
            height_field,
            views,
            unwrapped,
            light_estimator,
            lights: Vec::new(),
            is_refined: false,
        };
        face.fit_light(rounds);
        face
    }

    /// Corrects the poses, the calibration and the broad shape. The head must have turned.
    pub fn adjust(
        &mut self,
        fusion: &mut Fusion,
        keyframes: &mut [TrackedDepth],
        bias: &mut SensorBias,
        stage: AdjustmentStage,
    ) {
        let Self { height_field, views, unwrapped, lights, .. } = self;
        let normals = height_field.smooth_normals(ROUGH_NORMALS_BLUR);
        let shadings: Vec<ViewShading> = (&*lights, &*unwrapped)
            .into_par_iter()
            .map(|(light, layer)| {
                ViewShading::new(light, height_field, &normals, layer, stage.flow_levels())
            })
            .collect();
        BundleAdjustment { fusion, bias, height_field, keyframes, views, unwrapped }
            .run(&shadings, stage);
    }

    pub fn into_light(self) -> LightingFit {
        self.light_estimator.fit
    }

    /// Corrects the fine shape, after [`Self::adjust`]. `noise_m` is how far single depth images lay
    /// from the fused face.
    pub fn refine(&mut self, noise_m: f32) {
        let mut refinement = ShapeRefinement::new(&self.height_field, &self.views, noise_m);
        self.refine_shape(&mut refinement);
        self.fit_light(1);
        self.refine_shape(&mut refinement);
        self.is_refined = true;
    }

    /// Paints the texture, and measures what the scan was taken in. `irises` are those of the open
    /// eyes.
    pub fn paint(&self, landmarks: &[Vec3], irises: [Option<Vec3>; 2]) -> (RgbaImage, Conditions) {
        let Self { height_field, views, unwrapped, lights, light_estimator, .. } = self;
        let mut albedo = Albedo::of(height_field, unwrapped, lights);
        if !self.is_refined {
            albedo.remove_glare(light_estimator.fit.frontal_tone().into(), &unwrapped[0]);
        }
        let cues = cast_cues::measure(height_field, &albedo, &views[0], landmarks, irises);
        let correction = cues.correction();
        albedo.multiply(correction);
        let texture = texture::paint(height_field, views, unwrapped, &albedo);
        (texture, Conditions::measure(&views[0], &light_estimator.fit, landmarks, correction))
    }

    fn fit_light(&mut self, rounds: usize) {
        let Self { height_field, views, unwrapped, light_estimator, lights, .. } = self;
        light_estimator.improve(height_field, views, unwrapped, rounds);
        *lights = light_estimator.lights(height_field, views, unwrapped);
    }

    fn refine_shape(&mut self, refinement: &mut ShapeRefinement) {
        for iteration in 1..=SHAPE_ITERATIONS {
            refinement.step(&mut self.height_field, &self.unwrapped, &self.lights);
            let channels =
                if iteration < SHAPE_ITERATIONS { Channels::Green } else { Channels::All };
            UnwrappedView::resample_each(
                &mut self.unwrapped,
                &self.height_field,
                &self.views,
                channels,
            );
        }
    }
}
