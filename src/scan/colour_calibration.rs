//! The errors of the colour camera that a turning head reveals: how far it points from where the
//! camera says, and when it really exposes each row.
//!
//! A quarter of a degree, or ten milliseconds during a turn, moves the image by more than a
//! millimetre on the face. The camera's position is not corrected, because at one distance a small
//! shift looks the same as a small rotation.

use glam::{Vec2, Vec3};

use super::least_squares::Prior;

/// Bundle adjustment wants unknowns of like size, so each one is scaled to the movement that it
/// causes on a usual face. That face is this far away,
const USUAL_DISTANCE_M: f32 = 0.45;
/// moves at this speed,
const USUAL_SPEED_M_PER_S: f32 = 0.1;
/// and reaches this far from its middle.
const USUAL_RADIUS_M: f32 = 0.07;

/// Corrections to the calibration that the camera states. The default corrects nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColourCalibration {
    /// The rotation from the stated colour camera's space to the true one, as a scaled axis.
    pub rotation_rad: Vec3,
    /// How long after its timestamp the middle of the image is exposed.
    pub delay_s: f32,
    /// The rolling shutter: the further delay for each unit of X/Z and Y/Z. It has an X because the
    /// camera may be mounted on its side.
    pub readout_s: Vec2,
}

impl ColourCalibration {
    /// The number of unknowns.
    pub const UNKNOWNS: usize = 6;
    /// How wrong a camera usually is: a third of a degree, and most of a frame.
    const USUAL_ERRORS: Self =
        Self { rotation_rad: Vec3::splat(0.006), delay_s: 0.02, readout_s: Vec2::splat(0.03) };

    /// The derivatives, with respect to the unknowns, of how far a point appears to move along
    /// `direction`. All three vectors are in the colour camera's space.
    pub fn jacobian(point: Vec3, velocity: Vec3, direction: Vec3) -> [f32; Self::UNKNOWNS] {
        let rotation = point.cross(direction) / Self::levers_m();
        let delay = velocity.dot(direction) / USUAL_SPEED_M_PER_S;
        let readout = delay * point.truncate() / point.z * (USUAL_DISTANCE_M / USUAL_RADIUS_M);
        [rotation.x, rotation.y, rotation.z, delay, readout.x, readout.y]
    }

    /// Adds a solution for the unknowns of [`Self::jacobian`].
    pub fn add(&mut self, step_m: &[f32]) {
        self.rotation_rad += Vec3::from_slice(step_m) / Self::levers_m();
        self.delay_s += step_m[3] / USUAL_SPEED_M_PER_S;
        self.readout_s += Vec2::from_slice(&step_m[4..]) / USUAL_SPEED_M_PER_S
            * (USUAL_DISTANCE_M / USUAL_RADIUS_M);
    }

    /// Priors that pull each unknown back toward the stated calibration. The weights are inverse
    /// variances.
    ///
    /// If this `is_last_step`, a rotation that is within the precision of the estimate is undone,
    /// because correcting it would only add the estimate's error.
    pub fn priors(&self, is_last_step: bool) -> impl Iterator<Item = Prior> {
        /// That precision, which is a twelfth of a degree.
        const PRECISION_RAD: f32 = 0.0015;
        /// The error that is then allowed.
        const NO_ERROR_RAD: f32 = 1e-4;
        let mut errors = Self::USUAL_ERRORS;
        if is_last_step && self.rotation_rad.truncate().length() < PRECISION_RAD {
            errors.rotation_rad = Vec3::splat(NO_ERROR_RAD);
        }
        let pairs = self.unknowns_m().into_iter().zip(errors.unknowns_m());
        pairs.map(|(so_far_m, error_m)| Prior { value: -so_far_m, weight: error_m.powi(-2) })
    }

    fn unknowns_m(&self) -> [f32; Self::UNKNOWNS] {
        let rotation = self.rotation_rad * Self::levers_m();
        let readout = self.readout_s * USUAL_SPEED_M_PER_S * (USUAL_RADIUS_M / USUAL_DISTANCE_M);
        [
            rotation.x,
            rotation.y,
            rotation.z,
            self.delay_s * USUAL_SPEED_M_PER_S,
            readout.x,
            readout.y,
        ]
    }

    /// The distance of the face from each axis of rotation.
    fn levers_m() -> Vec3 {
        Vec3::new(USUAL_DISTANCE_M, USUAL_DISTANCE_M, USUAL_RADIUS_M)
    }
}
