//! Does half of the bundle adjustment while the head is still turning.
//!
//! The turns to the sides say nearly all that there is to know about the sensor and the light. So once
//! they are made, a copy of the scan is adjusted in the background, and the finished scan starts from
//! that result. It is read only at the end, so the scan does not depend on how long it took.

use std::sync::mpsc::{self, Receiver};

use glam::Affine3A;

use super::bundle_adjustment::{AdjustmentStage, SensorBias};
use super::colour_calibration::ColourCalibration;
use super::colour_view::ColourView;
use super::depth_patch::TrackedDepth;
use super::fusion::Fusion;
use super::height_field::RadialHeightField;
use super::lighting_fit::LightingFit;
use super::reconstruction::Reconstruction;
use crate::mesh::Grid;

/// What was found from the first part of a scan.
pub struct EarlyAdjustment {
    pub bias: SensorBias,
    pub light: LightingFit,
    calibration: ColourCalibration,
    /// How far each node moved outward.
    offsets_m: Grid<f32>,
    /// Each pose as it was tracked, and as it was adjusted. Those of the views come first.
    poses: Vec<[Affine3A; 2]>,
}

/// An [`EarlyAdjustment`] that is being made.
pub struct PendingAdjustment(Receiver<EarlyAdjustment>);

impl PendingAdjustment {
    /// `None` if there is no view, or no thread can be started. `views` begins with the portrait.
    pub fn start(
        fusion: Fusion,
        keyframes: Vec<TrackedDepth>,
        views: Vec<ColourView>,
    ) -> Option<Self> {
        views.first()?;
        // On the shared threads, a caller that is one of them could wait for itself.
        let threads = rayon::ThreadPoolBuilder::new().thread_name(|_| "early adjustment".into());
        let (sender, receiver) = mpsc::channel();
        threads
            .build()
            .ok()?
            .spawn(move || drop(sender.send(EarlyAdjustment::of(fusion, keyframes, views))));
        Some(Self(receiver))
    }

    pub fn wait(self) -> Option<EarlyAdjustment> {
        self.0.recv().ok()
    }
}

impl EarlyAdjustment {
    fn of(mut fusion: Fusion, mut keyframes: Vec<TrackedDepth>, views: Vec<ColourView>) -> Self {
        let poses = |views: &[ColourView], keyframes: &[TrackedDepth]| {
            let frames = views.iter().map(|view| &view.tracked).chain(keyframes);
            Vec::from_iter(frames.map(|frame| frame.depth_from_head))
        };
        let (tracked, fused) = (poses(&views, &keyframes), fusion.nodes.clone());
        let mut face =
            Reconstruction::new(&fusion, RadialHeightField::of(&fusion, true), views, None);
        let mut bias = SensorBias::default();
        face.adjust(&mut fusion, &mut keyframes, &mut bias, AdjustmentStage::Early);
        Self {
            bias,
            calibration: face.views[0].calibration,
            offsets_m: fusion.nodes.zip(&fused, |after, before| after.radius_m - before.radius_m),
            poses: tracked
                .into_iter()
                .zip(poses(&face.views, &keyframes))
                .map(Into::into)
                .collect(),
            light: face.into_light(),
        }
    }

    /// Corrects the whole scan likewise. A pose that came later is corrected as the nearest that was
    /// known, because the sensor errs in much the same way for both.
    pub fn apply(
        &self,
        fusion: &mut Fusion,
        height_field: &mut RadialHeightField,
        keyframes: &mut [TrackedDepth],
        views: &mut [ColourView],
    ) {
        fusion.displace(&self.offsets_m);
        height_field.displace(&self.offsets_m);
        for view in &mut *views {
            view.calibration = self.calibration;
        }
        for frame in views.iter_mut().map(|view| &mut view.tracked).chain(keyframes) {
            let distance_m = |[tracked, _]: &&[Affine3A; 2]| frame.moved_from_m(tracked);
            let nearest = self.poses.iter().min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
            if let Some([tracked, adjusted]) = nearest {
                frame.depth_from_head *= tracked.inverse() * *adjusted;
            }
        }
    }
}
