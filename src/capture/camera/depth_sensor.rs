//! Sets the depth sensor up for a face, and meters its exposure on the face.

use realsense_rust::kind::Rs2Option;

use super::Region;
use super::controls::{self, Controls, Request};
use crate::capture::{Calibration, models};

/// The default unit of a millimetre would put visible steps in a face. This one still reaches 6.5 m.
const DEPTH_UNIT_M: f32 = 1e-4;
/// librealsense's number for its Medium Density preset. High Accuracy drops whatever it is unsure
/// of, such as brows, and High Density keeps wrong depth.
const MEDIUM_DENSITY: f32 = 5.0;
/// Where a face is taken to be, if the camera's model is unknown.
const USUAL_DISTANCE_M: f32 = 0.5;

/// Call this before the sensor starts. Returns the names of the settings that it has but refuses.
pub fn configure(sensor: &mut impl Controls) -> Vec<&'static str> {
    // Skin has little texture of its own, so the projected pattern should be as bright as it can.
    let full_power = sensor.range(Rs2Option::LaserPower).map_or(0.0, |range| range.max);
    // A preset writes every other setting too, so it comes first.
    let settings = [
        ("the Medium Density preset", Rs2Option::VisualPreset, MEDIUM_DENSITY),
        ("a depth unit of 0.1 mm", Rs2Option::DepthUnits, DEPTH_UNIT_M),
        ("its projector", Rs2Option::EmitterEnabled, 1.0),
        ("full laser power", Rs2Option::LaserPower, full_power),
        ("auto-exposure", Rs2Option::EnableAutoExposure, 1.0),
    ];
    let refused = settings
        .into_iter()
        .filter(|&(_, option, value)| sensor.range(option).is_some() && !sensor.set(option, value));
    refused.map(|(name, ..)| name).collect()
}

/// Keeps the depth sensor's exposure region on the face. Metered on the dark room behind it, a near
/// face would be overexposed by the projector, and have no depth.
pub struct DepthMetering<S> {
    sensor: S,
    region: Request<Region>,
}

impl<S: Controls> DepthMetering<S> {
    pub fn new(sensor: S) -> Self {
        Self { sensor, region: Request::default() }
    }

    /// Call this once a frame, with the face's region of the colour image. Returns true once, if
    /// the sensor keeps refusing the region.
    pub fn update(&mut self, in_colour: Region, calibration: &Calibration) -> bool {
        let Calibration { device, depth, colour, colour_from_depth, .. } = calibration;
        self.region.update(in_colour, |corners| {
            let distance_m = models::of(device).map_or(USUAL_DISTANCE_M, |it| it.best_distance_m);
            let in_depth = corners.map(|at| {
                let point = colour.ray(at * colour.size.as_vec2()) * distance_m;
                let pixel = depth.project(colour_from_depth.inverse().transform_point3(point));
                pixel / depth.size.as_vec2()
            });
            self.sensor.set_region(controls::in_pixels(in_depth, depth.size))
        })
    }
}
