//! Meters the colour camera on the face, and holds it there during a scan.

use glam::{UVec2, Vec2};
use realsense_rust::base::Rs2Roi;
use realsense_rust::kind::Rs2Option;
use realsense_rust::sensor::Sensor;

use super::Exposure;

/// A sensor does not say what its automatic exposure is, and some jump to another when that is switched
/// off. One whose picture changes by this factor within so many frames is not asked to hold again.
const JUMP: f32 = 1.35;
const WATCHED_FRAMES: u32 = 8;

pub struct Meter {
    sensor: Sensor,
    can_hold: bool,
    /// The picture's brightness when the hold began, and the frames since.
    held: Option<(f32, u32)>,
}

impl Meter {
    /// A camera remembers that the last child held it.
    pub fn new(sensor: Sensor) -> Self {
        let mut meter = Self { sensor, can_hold: true, held: None };
        meter.set_automatic(true);
        meter
    }

    /// Takes each frame's colour, and any new order.
    pub fn follow(&mut self, order: Option<Exposure>, rgb: &[u8], size: UVec2) {
        let samples = rgb.iter().step_by(211);
        let brightness =
            1.0 + samples.clone().map(|byte| f32::from(*byte)).sum::<f32>() / samples.len() as f32;
        match (order, &mut self.held) {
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
                // A sensor with no region meters the whole picture.
                drop(self.sensor.set_region_of_interest(Rs2Roi {
                    min_x: low.x,
                    min_y: low.y,
                    max_x: high.x,
                    max_y: high.y,
                }));
            }
            (_, Some((before, frames))) if *frames < WATCHED_FRAMES => {
                *frames += 1;
                if (brightness / *before).max(*before / brightness) > JUMP {
                    (self.held, self.can_hold) = (None, false);
                    self.set_automatic(true);
                }
            }
            _ => {}
        }
    }

    fn set_automatic(&mut self, is_on: bool) {
        for option in [Rs2Option::EnableAutoExposure, Rs2Option::EnableAutoWhiteBalance] {
            // A scan matches the exposure of its views anyway, so a refusal costs little.
            drop(self.sensor.set_option(option, is_on.into()));
        }
    }
}
