//! Controls the colour camera's auto-exposure: meters it on the face, and locks it during a scan.
//!
//! Locking is best effort. A sensor that reacts badly to it is left on automatic.

use glam::{UVec2, Vec2};
use realsense_rust::base::Rs2Roi;
use realsense_rust::kind::Rs2Option;
use realsense_rust::sensor::Sensor;

use super::Exposure;

/// A sensor does not report its automatic exposure, and some jump to another exposure when it is
/// switched off. If the brightness changes by this factor just after a lock, the sensor is not
/// locked again.
const MAX_BRIGHTNESS_JUMP: f32 = 1.35;
/// How many frames after a lock are checked for such a jump.
const WATCHED_FRAMES: u32 = 8;

/// The exposure control of one colour sensor.
pub struct ExposureControl {
    sensor: Sensor,
    can_hold: bool,
    /// The image's brightness when the lock began, and the number of frames since then.
    held: Option<(f32, u32)>,
}

impl ExposureControl {
    /// Switches auto-exposure on, because a camera stays locked if the previous child process
    /// locked it.
    pub fn new(sensor: Sensor) -> Self {
        let mut exposure_control = Self { sensor, can_hold: true, held: None };
        exposure_control.set_automatic(true);
        exposure_control
    }

    /// Call this with each frame's colour image, and with any new command.
    pub fn update(&mut self, command: Option<Exposure>, rgb: &[u8], size: UVec2) {
        let samples = rgb.iter().step_by(211);
        let brightness =
            1.0 + samples.clone().map(|byte| f32::from(*byte)).sum::<f32>() / samples.len() as f32;
        match (command, &mut self.held) {
            (Some(Exposure::Held), None) if self.can_hold => {
                self.set_automatic(false);
                self.held = Some((brightness, 0));
            }
            (Some(Exposure::Metered([a, b])), held) => {
                if held.take().is_some() {
                    self.set_automatic(true);
                }
                let [low, high] = [a.min(b), a.max(b)]
                    .map(|at| (at.clamp(Vec2::ZERO, Vec2::ONE) * (size - 1).as_vec2()).as_ivec2());
                // A sensor with no region meters the whole image.
                drop(self.sensor.set_region_of_interest(Rs2Roi {
                    min_x: low.x,
                    min_y: low.y,
                    max_x: high.x,
                    max_y: high.y,
                }));
            }
            (_, Some((before, frames))) if *frames < WATCHED_FRAMES => {
                *frames += 1;
                if (brightness / *before).max(*before / brightness) > MAX_BRIGHTNESS_JUMP {
                    (self.held, self.can_hold) = (None, false);
                    self.set_automatic(true);
                }
            }
            _ => {}
        }
    }

    fn set_automatic(&mut self, is_on: bool) {
        for option in [Rs2Option::EnableAutoExposure, Rs2Option::EnableAutoWhiteBalance] {
            // A scan matches the exposure of its views anyway, so a failure here costs little.
            drop(self.sensor.set_option(option, is_on.into()));
        }
    }
}
