//! Judges the quality of a scan, and gives advice. `report.json` holds the result.
//!
//! A scan is refused only if it is unusable. Any other scan is accepted, with advice if it could be
//! better.

use serde::Serialize;

use super::conditions::{Conditions, MIN_LUMINANCE};
use super::coverage::{Cue, TurnRange};

const FORMAT_VERSION: u32 = 1;
/// Fewer frames, which is under a third of a second, cannot average out the sensor's noise.
const MIN_FRAMES: usize = 10;
/// Someone who leaves sooner, without having turned, did not mean to be scanned.
const MIN_STAY_S: f64 = 4.0;
/// If less of the face than this is measured, too much of it would be filled in.
const MIN_COVERAGE_PCT: f32 = 45.0;
/// A turn needs no advice if this share of it is done.
const SUFFICIENT_TURN: f32 = 0.8;
/// Single frames of real skin lie 1.1 to 1.5 mm from the face. Much more cannot be measured, because
/// only points within 3 mm count.
const NOISY_MM: f32 = 1.6;

/// What was counted and measured during a scan.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ScanMeasurements {
    /// The frames that were read.
    pub frames: usize,
    /// The frames in which the head's pose was found.
    pub tracked_frames: usize,
    /// The frames that were added to the shape.
    pub fused_frames: usize,
    /// The colour images that the texture was made from.
    pub views: usize,
    /// The share of the face, from cheek to cheek and brow to chin, that was measured.
    pub coverage_pct: f32,
    /// How far single frames lay from the fused face, as a root mean square.
    pub noise_mm: f32,
    /// How far the head turned.
    #[serde(rename = "reach")]
    pub turn_range: TurnRange,
    /// How long the visitor had stayed, if they left before the end.
    #[serde(skip)]
    pub left_after_s: Option<f64>,
    /// The light and the camera. They are not measured for a scan that is refused.
    pub conditions: Option<Conditions>,
}

/// Why there is no usable scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    #[error("no face was seen looking at the camera from where it can measure")]
    NoFace,
    #[error("the visitor left before the scan was done")]
    LeftEarly,
    #[error("too little of the face was seen")]
    TooLittleSeen,
}

/// The overall grade of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ScanQuality {
    Good,
    /// Usable, and the advice says what would be better.
    Fair,
    Refused,
}

/// The grade of a scan, with the measurements that it is based on.
#[derive(Clone, Debug, Serialize)]
pub struct ScanReport {
    version: u32,
    pub quality: ScanQuality,
    pub refusal: Option<Refusal>,
    /// Sentences that tell the visitor what to do better.
    pub advice: Vec<&'static str>,
    /// Sentences that tell the operator what to change in the light or the camera.
    pub operator_advice: Vec<&'static str>,
    #[serde(flatten)]
    pub figures: ScanMeasurements,
}

impl ScanReport {
    /// Judges a scan by its measurements.
    pub fn on(figures: ScanMeasurements) -> Self {
        let refusal = figures.refusal();
        let advice = match refusal {
            Some(Refusal::NoFace) => vec!["Face the camera from about half a metre."],
            Some(Refusal::LeftEarly) => vec!["Stay until the scan is done."],
            Some(Refusal::TooLittleSeen) => vec!["Keep the whole face in view for a few seconds."],
            None => advice(&figures),
        };
        let operator_advice =
            figures.conditions.iter().flat_map(Conditions::advice).collect::<Vec<_>>();
        let quality = match refusal {
            Some(_) => ScanQuality::Refused,
            None if advice.is_empty() && operator_advice.is_empty() => ScanQuality::Good,
            None => ScanQuality::Fair,
        };
        Self { version: FORMAT_VERSION, quality, refusal, advice, operator_advice, figures }
    }
}

impl ScanMeasurements {
    /// Why a scan with these measurements is unusable, if it is.
    pub fn refusal(&self) -> Option<Refusal> {
        let has_turned = self.turn_range.share_across() >= SUFFICIENT_TURN;
        if self.tracked_frames == 0 {
            Some(Refusal::NoFace)
        } else if self.left_after_s.is_some_and(|stay_s| stay_s < MIN_STAY_S) && !has_turned {
            Some(Refusal::LeftEarly)
        } else if self.tracked_frames < MIN_FRAMES
            || self.coverage_pct < MIN_COVERAGE_PCT
            || self.views == 0
        {
            Some(Refusal::TooLittleSeen)
        } else {
            None
        }
    }
}

fn advice(figures: &ScanMeasurements) -> Vec<&'static str> {
    let turns = figures.turn_range.turns().map(|(cue, done)| {
        let advice = match cue {
            Cue::TurnLeft => "Turn further to your left.",
            Cue::TurnRight => "Turn further to your right.",
            Cue::LookUp => "Lift your chin a little.",
            _ => "Lower your chin a little.",
        };
        (done < SUFFICIENT_TURN, advice)
    });
    let conditions = [
        (figures.noise_mm > NOISY_MM, "Sit nearer, and keep your face still while you turn."),
        (
            figures.conditions.as_ref().is_some_and(|seen| seen.luminance < MIN_LUMINANCE),
            "Put more light on the face.",
        ),
    ];
    turns.into_iter().chain(conditions).filter(|(due, _)| *due).map(|(_, advice)| advice).collect()
}
