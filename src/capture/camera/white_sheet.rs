//! Fixes the colour camera's exposure and white balance from a white sheet that the operator holds
//! in the middle of the picture.
//!
//! This side makes sure that it is a sheet, and the driver finds the values. Nothing can tell a
//! grey sheet from a white one in dimmer light.

use glam::{Mat3, UVec2, Vec2, Vec3};
use image::RgbImage;
use serde::{Deserialize, Serialize};

use super::{Camera, ColourMode, Exposure, FixedExposure, Region};
use crate::capture::Frame;
use crate::mesh::{colour, quantile};

/// The measured square, as a share of the picture's shorter side. It is about 9 cm at a face's
/// distance, so an A4 sheet need not be aimed well.
const SQUARE_SHARE: f32 = 0.25;
/// A region is sampled at this many points a side.
const GRID: u32 = 16;
/// Anything further away is not in the light that falls on a visitor.
const MAX_DISTANCE_M: f32 = 0.8;
/// The share of the square that must have depth within that distance.
const MIN_NEAR_SHARE: f32 = 0.7;
/// The RMS distance from a plane. It allows for depth noise and a slight curl, but not for a nose.
const MAX_UNFLATNESS_M: f32 = 0.004;
/// How bright the darkest tenth must be, as a share of the brightest. Print and shadows are darker.
const MIN_EVENNESS: f32 = 0.65;
/// The weakest linear channel over the strongest. It allows the cast that automatic white balance
/// leaves under a warm lamp, but not skin or coloured card.
const MIN_NEUTRALITY: f32 = 0.5;
/// With auto-exposure on it, anything that has less linear luminance than this is unlit.
const MIN_LUMINANCE: f32 = 0.03;

/// How long the operator has to bring the sheet into view.
const WAIT_S: f64 = 10.0;
/// The sheet must be seen for this long, in which the automatic modes settle on it.
const STEADY_S: f64 = 1.0;
/// The sheet has been taken away if it is not seen for this long.
const LOST_S: f64 = 0.3;
/// The driver's search takes at most half of this, at the lowest frame rate.
const ANSWER_TIMEOUT_S: f64 = 18.0;

/// Why nothing was fixed, in words for the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum SheetError {
    #[error("no sheet was seen; hold it in the middle of the picture, where a face would be")]
    NothingNear,
    #[error("no sheet was seen; what is in the middle of the picture is not flat")]
    NotFlat,
    #[error("no white sheet was seen; use a blank one, with no shadow on it")]
    NotEven,
    #[error("no white sheet was seen; the sheet or the light is strongly coloured")]
    NotWhite,
    #[error("the sheet was taken away too soon")]
    Moved,
    #[error("the sheet is too dark at the longest exposure; add light")]
    TooDark,
    #[error("the sheet is too bright at the shortest exposure; dim the light")]
    TooBright,
    #[error("this camera has no manual exposure and white balance")]
    NoControls,
    #[error("the camera did not answer")]
    NoAnswer,
}

/// What a sheet has given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheetResult {
    pub values: FixedExposure,
    /// Whether the light is warmer or cooler than the camera can balance.
    pub has_cast: bool,
}

/// One try at measuring a sheet. Afterwards the caller must give the camera its next
/// [`ColourMode`].
#[derive(Default)]
pub struct SheetMeasurement {
    /// When the wait for the sheet began, or the wait for the driver.
    began_s: Option<f64>,
    /// When the sheet was last missing, or once the driver is at work, last seen.
    changed_s: f64,
    is_driver_at_work: bool,
}

impl SheetMeasurement {
    /// Call this with each of the camera's frames, until it returns the outcome.
    pub fn update(
        &mut self,
        camera: &Camera,
        frame: &Frame,
    ) -> Option<Result<SheetResult, SheetError>> {
        let (now_s, square) = (frame.time_s, middle_square(frame));
        let began_s = *self.began_s.get_or_insert_with(|| {
            camera.set_colour_mode(ColourMode::Automatic);
            camera.expose(Exposure::Metered(square));
            self.changed_s = now_s;
            now_s
        });
        if !self.is_driver_at_work {
            if let Err(error) = check_shape(frame, square).and(check_colour(frame, square)) {
                self.changed_s = now_s;
                return (now_s - began_s > WAIT_S).then_some(Err(error));
            } else if now_s - self.changed_s >= STEADY_S {
                camera.set_colour_mode(ColourMode::Sheet(square));
                *self = Self { began_s: Some(now_s), changed_s: now_s, is_driver_at_work: true };
            }
            return None;
        }

        // The search changes the sheet's colour, so only its shape shows that it is still there.
        if check_shape(frame, square).is_ok() {
            self.changed_s = now_s;
            if let Some(outcome) = camera.take_sheet_outcome() {
                return Some(outcome);
            }
        }
        if now_s - self.changed_s > LOST_S {
            return Some(Err(SheetError::Moved));
        }
        (now_s - began_s > ANSWER_TIMEOUT_S).then_some(Err(SheetError::NoAnswer))
    }
}

fn middle_square(frame: &Frame) -> Region {
    let size = frame.calibration.colour.size.as_vec2();
    let half = SQUARE_SHARE / 2.0 * size.min_element() / size;
    [0.5 - half, 0.5 + half]
}

fn check_shape(frame: &Frame, region: Region) -> Result<(), SheetError> {
    let pixels = grid_in(&frame.colour, region);
    let points = pixels.filter_map(|pixel| frame.lift(pixel, MAX_DISTANCE_M / 2.0));
    let near = Vec::from_iter(points.filter(|point| point.z <= MAX_DISTANCE_M));
    if (near.len() as f32) < MIN_NEAR_SHARE * (GRID * GRID) as f32 {
        return Err(SheetError::NothingNear);
    }
    // The least-squares plane, as Z from X and Y.
    let (mut normal_matrix, mut right_side) = (Mat3::ZERO, Vec3::ZERO);
    for point in &near {
        let row = point.with_z(1.0);
        normal_matrix += Mat3::from_cols(row * row.x, row * row.y, row);
        right_side += row * point.z;
    }
    let plane = normal_matrix.inverse() * right_side;
    let squares = near.iter().map(|point| (point.z - plane.dot(point.with_z(1.0))).powi(2));
    let unflatness_m = (squares.sum::<f32>() / near.len() as f32).sqrt();
    if unflatness_m <= MAX_UNFLATNESS_M { Ok(()) } else { Err(SheetError::NotFlat) }
}

fn check_colour(frame: &Frame, region: Region) -> Result<(), SheetError> {
    let colours = colours_in(&frame.colour, region);
    let [dark, bright] = [0.1, 0.9].map(|share| {
        quantile(colours.iter().map(|&linear| colour::luminance(linear)), share).unwrap_or(0.0)
    });
    let total = colours.iter().sum::<Vec3>();
    if bright < MIN_LUMINANCE {
        Err(SheetError::TooDark)
    } else if dark < MIN_EVENNESS * bright {
        Err(SheetError::NotEven)
    } else if total.min_element() < MIN_NEUTRALITY * total.max_element() {
        Err(SheetError::NotWhite)
    } else {
        Ok(())
    }
}

/// The linear colours at a grid of points in a region.
pub fn colours_in(picture: &RgbImage, region: Region) -> Vec<Vec3> {
    grid_in(picture, region).map(|pixel| colour::sample_linear(picture, pixel).truncate()).collect()
}

fn grid_in(picture: &RgbImage, [a, b]: Region) -> impl Iterator<Item = Vec2> + use<> {
    let last = (UVec2::from(picture.dimensions()) - 1).as_vec2();
    let shares =
        (0..GRID * GRID).map(|i| (UVec2::new(i % GRID, i / GRID).as_vec2() + 0.5) / GRID as f32);
    shares.map(move |share| (a + (b - a) * share).clamp(Vec2::ZERO, Vec2::ONE) * last)
}

#[cfg(test)]
mod tests {
    use image::{Luma, Rgb};

    use super::*;
    use crate::capture::DepthImage;
    use crate::capture::camera::CameraFault;
    use crate::demo::{self, Moment};

    /// The outcome, if the camera shows `before` for two seconds and then `after`. This camera has
    /// no driver to answer.
    fn outcome(before: &Frame, after: &Frame) -> SheetError {
        let camera = Camera::scripted(|| Err(CameraFault::Absent));
        let mut measurement = SheetMeasurement::default();
        let mut frames = (0..120).map(|tick| Frame {
            time_s: f64::from(tick) / 4.0,
            ..if tick < 8 { before } else { after }.clone()
        });
        frames.find_map(|frame| measurement.update(&camera, &frame)).unwrap().unwrap_err()
    }

    #[test]
    fn only_a_near_flat_blank_white_sheet_is_measured() {
        let face =
            demo::for_tests(&Default::default(), [Moment::IN_PLACE]).next().unwrap().unwrap();
        let (width, height) = face.colour.dimensions();
        let tilted = |distance_m: f32, paint: fn(u32) -> [u8; 3]| {
            let mut rng = fastrand::Rng::with_seed(1);
            let depth = DepthImage::from_fn(face.depth.width(), face.depth.height(), |x, _| {
                let depth_m = distance_m + 3e-4 * (x as f32 - 320.0) + 0.004 * rng.f32();
                Luma([(depth_m / face.calibration.depth_unit_m) as u16])
            });
            let colour = RgbImage::from_fn(width, height, |x, _| Rgb(paint(x)));
            Frame { depth, colour, ..face.clone() }
        };
        let warm_white = |_| [200, 188, 170];
        let sheet = tilted(0.45, warm_white);
        for (frame, error) in [
            (&face, SheetError::NotFlat),
            (&tilted(1.5, warm_white), SheetError::NothingNear),
            (&tilted(0.45, |x| [if x % 20 < 7 { 60 } else { 200 }; 3]), SheetError::NotEven),
            (&tilted(0.45, |_| [210, 200, 90]), SheetError::NotWhite),
            (&tilted(0.45, |_| [20; 3]), SheetError::TooDark),
            (&sheet, SheetError::NoAnswer),
        ] {
            assert_eq!(outcome(frame, frame), error);
        }
        assert_eq!(outcome(&sheet, &face), SheetError::Moved);
    }
}
