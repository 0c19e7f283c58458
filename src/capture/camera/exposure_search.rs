//! Finds the manual exposure, gain and white balance at which a part of the picture has a wanted
//! colour.
//!
//! A colour sensor does not report what its automatic modes have chosen, and its response is not
//! documented. So the search changes the values, waits for the picture, and measures it again.

use glam::Vec3;
use realsense_rust::kind::Rs2Option;

use super::FixedExposure;
use super::controls::Controls;
use crate::mesh::colour::luminance;

/// A new value shows in the picture within about three frames. This allows twice that.
const SETTLING_FRAMES: u32 = 6;
/// A longer exposure would blur a turning head, so gain is raised instead.
const LONGEST_EXPOSURE_US: f32 = 20_000.0;
/// A guess at how many stops lie between a sensor's usual gain and its highest. A wrong guess only
/// costs steps.
const GAIN_STOPS: f32 = 3.0;
/// By Wien's law, the logarithm of a lamp's red over its blue is this over its temperature, plus a
/// constant.
const WARMTH_K: f32 = 7700.0;
/// A reading with more luminance than this is clipped, and may be far brighter than it seems.
const CLIPPED_LUMINANCE: f32 = 0.95;
/// How far a clipped picture is darkened in one step, in stops.
const CLIPPED_STEP: f32 = 1.5;
/// The largest step, in stops. A reading near black is mostly noise.
const MAX_STEP: f32 = 3.0;
/// It is added to each channel of a reading, so that black has a logarithm.
const BLACK_LEVEL: f32 = 1e-4;

/// How far a reading is from the wanted colour.
#[derive(Clone, Copy, Debug)]
pub struct ColourError {
    /// How much brighter it should be, in stops.
    pub stops: f32,
    /// How much the logarithm of its red over its blue should grow.
    pub warmth: f32,
}

/// One search. It changes exposure or white balance only if that one is out of tolerance.
pub struct ExposureSearch {
    target: Vec3,
    tolerance: ColourError,
    /// The base-2 logarithm of the exposure in microseconds. Beyond the longest, it is gain.
    brightness: Axis,
    /// [`WARMTH_K`] over the white balance, negated so that more is warmer.
    warmth: Axis,
    /// The sensor's usual gain, and its highest.
    gains: [f32; 2],
    frames_to_wait: u32,
    steps_left: u32,
}

struct Axis {
    value: f32,
    range: [f32; 2],
    /// The share of an error that a step corrects. It halves whenever a step overshoots.
    step_share: f32,
    last_error: f32,
    /// Whether the sensor is given the value. If not, it keeps what its automatic mode left.
    is_manual: bool,
}

impl ExposureSearch {
    /// Starts from the sensor's defaults. Returns `None` if it lacks one of the options.
    pub fn new(sensor: &impl Controls, tolerance: ColourError) -> Option<Self> {
        let exposure = sensor.range(Rs2Option::Exposure)?;
        let gain = sensor.range(Rs2Option::Gain)?;
        let balance = sensor.range(Rs2Option::WhiteBalance)?;
        let stops = |units: f32| (units * exposure_unit_us(sensor)).max(1.0).log2();
        let warmth = |kelvin: f32| -WARMTH_K / kelvin.max(1.0);
        let brightest = LONGEST_EXPOSURE_US.log2() + GAIN_STOPS;
        let usual = stops(exposure.default).min(LONGEST_EXPOSURE_US.log2());
        Some(Self {
            target: Vec3::ONE,
            tolerance,
            brightness: Axis::new(usual, [stops(exposure.min), brightest]),
            warmth: Axis::new(warmth(balance.default), [balance.min, balance.max].map(warmth)),
            gains: [gain.default, gain.max],
            frames_to_wait: 0,
            steps_left: 0,
        })
    }

    /// Has both values written from the start, so that the result can be set again later.
    pub fn fully_manual(mut self) -> Self {
        self.brightness.is_manual = true;
        self.warmth.is_manual = true;
        self
    }

    /// Switches the automatic modes off, and aims at a linear colour. A search that has run before
    /// goes on from the values that it had reached.
    pub fn start(&mut self, sensor: &mut impl Controls, target: Vec3, max_steps: u32) {
        set_automatic(sensor, false);
        self.target = target;
        self.steps_left = max_steps;
        for axis in [&mut self.brightness, &mut self.warmth] {
            axis.step_share = 1.0;
            axis.last_error = 0.0;
        }
        self.write(sensor);
    }

    /// Call this once a frame. Returns the error that remains, once the search has ended.
    pub fn update(
        &mut self,
        sensor: &mut impl Controls,
        read: impl FnOnce() -> Vec3,
    ) -> Option<ColourError> {
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        if self.frames_to_wait > 0 {
            return None;
        }
        let reading = read();
        let [seen, wanted] = [reading, self.target].map(|colour| colour + BLACK_LEVEL);
        let error = ColourError {
            stops: (luminance(wanted) / luminance(seen)).log2(),
            warmth: (wanted.x / wanted.z * seen.z / seen.x).ln(),
        };
        if self.steps_left == 0 {
            return Some(error);
        }
        self.steps_left -= 1;
        let is_clipped = luminance(seen) > CLIPPED_LUMINANCE && error.stops < -self.tolerance.stops;
        let stops = if is_clipped { -CLIPPED_STEP } else { error.stops.clamp(-MAX_STEP, MAX_STEP) };
        let has_brightness_moved = self.brightness.step(stops, self.tolerance.stops);
        let has_warmth_moved = self.warmth.step(error.warmth, self.tolerance.warmth);
        if !has_brightness_moved && !has_warmth_moved {
            return Some(error);
        }
        self.write(sensor);
        None
    }

    /// The values that the search has reached.
    pub fn values(&self) -> FixedExposure {
        let [usual, highest] = self.gains;
        let gain_stops = (self.brightness.value - LONGEST_EXPOSURE_US.log2()).max(0.0);
        FixedExposure {
            exposure_us: self.brightness.value.exp2().min(LONGEST_EXPOSURE_US).round() as u32,
            gain: (usual + (highest - usual) * gain_stops / GAIN_STOPS).round() as u32,
            white_balance_k: (-WARMTH_K / self.warmth.value).round() as u32,
        }
    }

    /// A value that is refused shows as an error that remains.
    fn write(&mut self, sensor: &mut impl Controls) {
        if self.brightness.is_manual {
            set_exposure(sensor, self.values());
        }
        if self.warmth.is_manual {
            set_white_balance(sensor, self.values());
        }
        self.frames_to_wait = SETTLING_FRAMES;
    }
}

impl Axis {
    fn new(value: f32, range: [f32; 2]) -> Self {
        Self { value, range, step_share: 1.0, last_error: 0.0, is_manual: false }
    }

    /// Returns whether the value has moved. It does not at the end of its range.
    fn step(&mut self, error: f32, tolerance: f32) -> bool {
        if error.abs() <= tolerance {
            return false;
        }
        if error * std::mem::replace(&mut self.last_error, error) < 0.0 {
            self.step_share /= 2.0;
        }
        self.is_manual = true;
        let [low, high] = self.range;
        let next = (self.value + self.step_share * error).max(low).min(high);
        std::mem::replace(&mut self.value, next) != next
    }
}

/// Switches auto-exposure and automatic white balance. Returns whether the sensor accepted those
/// that it has.
pub fn set_automatic(sensor: &mut impl Controls, is_on: bool) -> bool {
    let accepted = [Rs2Option::EnableAutoExposure, Rs2Option::EnableAutoWhiteBalance]
        .map(|option| sensor.range(option).is_none() || sensor.set(option, is_on.into()));
    accepted == [true; 2]
}

/// Returns whether the sensor accepted every value.
pub fn set_fixed(sensor: &mut impl Controls, values: FixedExposure) -> bool {
    // Newer librealsense writes an exposure of its own when the automatic one is switched off.
    set_automatic(sensor, false)
        && set_exposure(sensor, values)
        && set_white_balance(sensor, values)
}

fn set_exposure(sensor: &mut impl Controls, values: FixedExposure) -> bool {
    let units = values.exposure_us as f32 / exposure_unit_us(sensor);
    sensor.set_nearest(Rs2Option::Exposure, units)
        && sensor.set_nearest(Rs2Option::Gain, values.gain as f32)
}

fn set_white_balance(sensor: &mut impl Controls, values: FixedExposure) -> bool {
    sensor.set_nearest(Rs2Option::WhiteBalance, values.white_balance_k as f32)
}

/// A colour sensor counts in UVC's unit, and the stereo module in microseconds.
fn exposure_unit_us(sensor: &impl Controls) -> f32 {
    if sensor.measures_depth() { 1.0 } else { 100.0 }
}
