//! Controls the colour camera's exposure and white balance. They are metered on the face and held
//! during a scan, unless the operator has fixed them from a white sheet.
//!
//! Up to librealsense 2.58.2, switching auto-exposure off keeps the exposure that it had chosen.
//! Later versions go to the default exposure, and none promises to keep the white balance. So a
//! hold measures the face first, and searches for manual values if the picture then changes.

use glam::{UVec2, Vec3};
use image::RgbImage;
use realsense_rust::kind::Rs2Option;

use super::controls::{self, Controls, Request};
use super::exposure_search::{self, ColourError, ExposureSearch};
use super::protocol::{DriverMessage, ExposureCommand};
use super::white_sheet::{self, SheetError, SheetResult};
use super::{ColourMode, Exposure, FixedExposure, Region};

/// A hold may change the picture by this much. A visitor's own movement changes it a little too.
const HOLD_TOLERANCE: ColourError = ColourError { stops: 0.5, warmth: 0.1 };
/// These take under two of the countdown's three seconds.
const MAX_HOLD_STEPS: u32 = 8;
/// A jump in the picture can cancel the countdown, and so the search. After this many in a row the
/// exposure is no longer held, or no visitor would get past the countdown.
const MAX_CANCELLED_HOLDS: u32 = 3;

/// The linear luminance that a white sheet is given. It is near the reflectance of paper, so skin
/// gets about its own, and highlights still have room.
const SHEET_LUMINANCE: f32 = 0.75;
const SHEET_TOLERANCE: ColourError = ColourError { stops: 0.1, warmth: 0.03 };
/// The error that is accepted when the sensor's steps or range allow no less. A clipped sheet
/// seems 0.4 stops too bright, so it is refused.
const MAX_SHEET_ERROR: ColourError = ColourError { stops: 0.3, warmth: 0.15 };
/// These take four seconds.
const MAX_SHEET_STEPS: u32 = 20;

/// The exposure control of one colour sensor.
pub struct ExposureControl<S> {
    sensor: S,
    /// None until the first frame, as the camera may still be as an earlier process left it.
    mode: Option<Mode>,
    /// Where the face last was.
    metered: Region,
    region: Request<Region>,
    /// Fixed values, or with none the automatic modes.
    values: Request<Option<FixedExposure>>,
    /// It is kept between holds, so that each starts from the last one's values. None if the
    /// exposure cannot be held.
    hold: Option<ExposureSearch>,
    sheet: Option<ExposureSearch>,
    is_hold_settling: bool,
    cancelled_holds: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Metered,
    Held,
    Fixed(FixedExposure),
    Sheet(Region),
}

impl<S: Controls> ExposureControl<S> {
    pub fn new(sensor: S) -> Self {
        Self {
            hold: ExposureSearch::new(&sensor, HOLD_TOLERANCE),
            sensor,
            mode: None,
            metered: Exposure::CENTRE,
            region: Request::default(),
            values: Request::default(),
            sheet: None,
            is_hold_settling: false,
            cancelled_holds: 0,
        }
    }

    /// The region of the colour image that was last metered.
    pub fn metered(&self) -> Region {
        self.metered
    }

    /// Call this with each colour image. Returns whatever the booth should be told.
    pub fn update(&mut self, wanted: ExposureCommand, picture: &RgbImage) -> Option<DriverMessage> {
        if let Exposure::Metered(region) = wanted.exposure {
            self.metered = region;
        }
        let mode = match (wanted.colour_mode, wanted.exposure) {
            (ColourMode::Fixed(values), _) => Mode::Fixed(values),
            (ColourMode::Sheet(region), _) => Mode::Sheet(region),
            (ColourMode::Automatic, Exposure::Held) if self.hold.is_some() => Mode::Held,
            (ColourMode::Automatic, _) => Mode::Metered,
        };
        if self.mode.replace(mode) != Some(mode)
            && let Some(message) = self.enter(mode, picture)
        {
            return Some(message);
        }
        match mode {
            Mode::Metered => self.send_values(None).or_else(|| self.send_region(picture)),
            Mode::Fixed(values) => self.send_values(Some(values)),
            Mode::Held => self.settle_hold(picture),
            Mode::Sheet(region) => self.measure_sheet(region, picture),
        }
    }

    fn enter(&mut self, mode: Mode, picture: &RgbImage) -> Option<DriverMessage> {
        self.values.forget();
        self.region.forget();
        let was_hold_settling = std::mem::take(&mut self.is_hold_settling);
        self.cancelled_holds += u32::from(was_hold_settling);
        match mode {
            Mode::Held => {
                let face = mean_colour(picture, self.metered);
                self.hold.as_mut()?.start(&mut self.sensor, face, MAX_HOLD_STEPS);
                self.is_hold_settling = true;
            }
            Mode::Sheet(_) => {
                let Some(search) = ExposureSearch::new(&self.sensor, SHEET_TOLERANCE) else {
                    return Some(DriverMessage::Sheet(Err(SheetError::NoControls)));
                };
                let search = self.sheet.insert(search.fully_manual());
                search.start(&mut self.sensor, Vec3::splat(SHEET_LUMINANCE), MAX_SHEET_STEPS);
            }
            _ if was_hold_settling && self.cancelled_holds >= MAX_CANCELLED_HOLDS => {
                return Some(self.stop_holding());
            }
            Mode::Metered | Mode::Fixed(_) => {}
        }
        None
    }

    fn send_values(&mut self, values: Option<FixedExposure>) -> Option<DriverMessage> {
        let is_refused = self.values.update(values, |values| match values {
            Some(values) => exposure_search::set_fixed(&mut self.sensor, values),
            None => exposure_search::set_automatic(&mut self.sensor, true),
        });
        is_refused.then(|| warning("the colour sensor refuses its exposure or white balance"))
    }

    fn send_region(&mut self, picture: &RgbImage) -> Option<DriverMessage> {
        let size = UVec2::from(picture.dimensions());
        let send = |region| self.sensor.set_region(controls::in_pixels(region, size));
        let is_refused = self.region.update(self.metered, send);
        is_refused.then(|| warning("the colour sensor refuses to meter on the face"))
    }

    fn settle_hold(&mut self, picture: &RgbImage) -> Option<DriverMessage> {
        let hold = self.hold.as_mut().filter(|_| self.is_hold_settling)?;
        let error = hold.update(&mut self.sensor, || mean_colour(picture, self.metered))?;
        self.is_hold_settling = false;
        self.cancelled_holds = 0;
        if error.stops.abs() > HOLD_TOLERANCE.stops {
            return Some(self.stop_holding());
        }
        // A balance that wanders is better than one that is wrong.
        if error.warmth.abs() > HOLD_TOLERANCE.warmth {
            self.sensor.set(Rs2Option::EnableAutoWhiteBalance, 1.0);
        }
        None
    }

    /// A scan matches the exposure of its views anyway, so this costs little.
    fn stop_holding(&mut self) -> DriverMessage {
        self.hold = None;
        warning("the picture jumps when its exposure is held, so it stays automatic")
    }

    fn measure_sheet(&mut self, region: Region, picture: &RgbImage) -> Option<DriverMessage> {
        let search = self.sheet.as_mut()?;
        let error = search.update(&mut self.sensor, || mean_colour(picture, region))?;
        let values = self.sheet.take()?.values();
        Some(DriverMessage::Sheet(if error.stops > MAX_SHEET_ERROR.stops {
            Err(SheetError::TooDark)
        } else if -error.stops > MAX_SHEET_ERROR.stops {
            Err(SheetError::TooBright)
        } else {
            Ok(SheetResult { values, has_cast: error.warmth.abs() > MAX_SHEET_ERROR.warmth })
        }))
    }
}

fn warning(text: &str) -> DriverMessage {
    DriverMessage::Warning(text.into())
}

fn mean_colour(picture: &RgbImage, region: Region) -> Vec3 {
    let colours = white_sheet::colours_in(picture, region);
    colours.iter().sum::<Vec3>() / colours.len() as f32
}
