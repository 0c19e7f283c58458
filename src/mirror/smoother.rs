//! Smooths a face's pose and expression over time.

use glam::Vec3;

use super::FacePose;
use super::filter::{OneEuro, Smoothing};
use crate::character::{Blendshape, Expression};
use crate::landmarks::HeadAngles;

/// In degrees. A turn of 20° a second lags by about half a degree.
const ANGLES: Smoothing = Smoothing { cutoff_hz: 1.5, hz_per_speed: 0.25 };
/// In metres.
const POSITION: Smoothing = Smoothing { cutoff_hz: 1.5, hz_per_speed: 80.0 };
const WEIGHTS: Smoothing = Smoothing { cutoff_hz: 1.5, hz_per_speed: 2.5 };
/// A blink lasts three frames, so it is barely filtered.
const BLINKS: Smoothing = Smoothing { cutoff_hz: 4.0, hz_per_speed: 6.0 };

/// The filters of one unbroken run of sightings.
pub struct PoseSmoother {
    angles: [OneEuro; 3],
    nose: [OneEuro; 3],
    weights: [OneEuro; Blendshape::COUNT],
}

impl PoseSmoother {
    pub fn new() -> Self {
        let filter = OneEuro::default();
        Self { angles: [filter; 3], nose: [filter; 3], weights: [filter; Blendshape::COUNT] }
    }

    /// Takes the pose of the next frame, and returns it smoothed.
    pub fn step(&mut self, pose: FacePose, elapsed_s: f32) -> FacePose {
        let HeadAngles { left_deg, down_deg, roll_deg } = pose.angles;
        let angles = [left_deg, down_deg, roll_deg];
        let [left_deg, down_deg, roll_deg] =
            [0, 1, 2].map(|axis| self.angles[axis].step(angles[axis], elapsed_s, ANGLES));
        let nose_m =
            [0, 1, 2].map(|axis| self.nose[axis].step(pose.nose_m[axis], elapsed_s, POSITION));
        let weight = |&blendshape: &Blendshape| {
            let is_blink =
                matches!(blendshape, Blendshape::EyeBlinkLeft | Blendshape::EyeBlinkRight);
            let smoothing = if is_blink { BLINKS } else { WEIGHTS };
            let filter = &mut self.weights[blendshape as usize];
            (blendshape, filter.step(pose.expression[blendshape], elapsed_s, smoothing))
        };
        FacePose {
            angles: HeadAngles { left_deg, down_deg, roll_deg },
            nose_m: Vec3::from(nose_m),
            expression: Expression::from_iter(Blendshape::ALL.iter().map(weight)),
        }
    }
}
