//! A sensor's options, as the driver uses them.
//!
//! A camera refuses some requests for a moment after it starts, so a request can be repeated.

use glam::{UVec2, Vec2};
use realsense_rust::base::Rs2Roi;
use realsense_rust::kind::{Rs2Option, Rs2OptionRange};
use realsense_rust::sensor::Sensor;

use super::Region;

/// A refused request is repeated after this many frames, which is half a second.
const RETRY_FRAMES: u32 = 15;
/// A request that has been refused for five seconds is one that the camera does not support.
const MAX_TRIES: u32 = 10;

/// What the driver asks of a sensor. The tests put a model in its place, as librealsense's software
/// device has no exposure region.
pub trait Controls {
    /// Returns whether the sensor accepted the value.
    fn set(&mut self, option: Rs2Option, value: f32) -> bool;
    /// Returns `None` if the sensor has no such option.
    fn range(&self, option: Rs2Option) -> Option<Rs2OptionRange>;
    /// Sets the pixels that auto-exposure meters. Returns whether the sensor accepted them.
    fn set_region(&mut self, region: Rs2Roi) -> bool;

    /// Sets the nearest value that the option can take.
    fn set_nearest(&mut self, option: Rs2Option, value: f32) -> bool {
        let Some(Rs2OptionRange { min, max, step, .. }) = self.range(option) else { return false };
        let stepped = if step > 0.0 { min + ((value - min) / step).round() * step } else { value };
        self.set(option, stepped.max(min).min(max))
    }

    /// Whether it is the stereo module, which on a D405 gives the colour too.
    fn measures_depth(&self) -> bool {
        self.range(Rs2Option::DepthUnits).is_some()
    }
}

impl Controls for Sensor {
    fn set(&mut self, option: Rs2Option, value: f32) -> bool {
        self.set_option(option, value).is_ok()
    }

    fn range(&self, option: Rs2Option) -> Option<Rs2OptionRange> {
        self.get_option_range(option)
    }

    fn set_region(&mut self, region: Rs2Roi) -> bool {
        self.set_region_of_interest(region).is_ok()
    }
}

/// A value that is sent to a sensor until it is accepted.
pub struct Request<T> {
    value: Option<T>,
    tries_left: u32,
    frames_to_wait: u32,
    has_given_up: bool,
}

impl<T> Default for Request<T> {
    fn default() -> Self {
        Self { value: None, tries_left: 0, frames_to_wait: 0, has_given_up: false }
    }
}

impl<T: Copy + PartialEq> Request<T> {
    /// Call this once a frame. `send` returns whether the value was accepted. Returns true once,
    /// when a value is first given up.
    pub fn update(&mut self, value: T, send: impl FnOnce(T) -> bool) -> bool {
        if self.value.replace(value) != Some(value) {
            self.tries_left = MAX_TRIES;
        }
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        if self.tries_left == 0 || self.frames_to_wait > 0 {
            return false;
        }
        if send(value) {
            self.tries_left = 0;
            return false;
        }
        self.tries_left -= 1;
        self.frames_to_wait = RETRY_FRAMES;
        self.tries_left == 0 && !std::mem::replace(&mut self.has_given_up, true)
    }

    /// Has the next value sent at once, even if it is the same as the last.
    pub fn forget(&mut self) {
        self.value = None;
        self.frames_to_wait = 0;
    }
}

/// A region's pixels in an image of this size.
pub fn in_pixels([a, b]: Region, size: UVec2) -> Rs2Roi {
    let [low, high] = [a.min(b), a.max(b)]
        .map(|at| (at.clamp(Vec2::ZERO, Vec2::ONE) * (size - 1).as_vec2()).as_ivec2());
    Rs2Roi { min_x: low.x, min_y: low.y, max_x: high.x, max_y: high.y }
}
