//! The verdict on a scan, as `report.json` holds it.

use serde::Serialize;

use super::coverage::{Cue, Reach};

const FORMAT_VERSION: u32 = 1;
/// Under a third of a second of frames cannot average away the sensor's noise.
const LEAST_FRAMES: usize = 10;
/// Someone who leaves sooner, without having turned both ways, did not mean to be scanned.
const LEAST_STAY_S: f64 = 4.0;
/// With less of the face than this measured, too much of it would be made up.
const LEAST_COVERAGE_PCT: f32 = 45.0;
/// A turn that is this much done needs no advice.
const NEARLY: f32 = 0.8;
/// Twice a well-calibrated camera's noise at its best distance.
const NOISY_MM: f32 = 1.5;
/// Linear luminance of the face below which its texture is mostly grain: 40 of 255.
const DIM: f32 = 0.02;

/// What was counted and measured during a scan.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Figures {
    pub frames: usize,
    pub tracked_frames: usize,
    pub fused_frames: usize,
    /// The pictures that the texture was painted from.
    pub views: usize,
    /// The share of the face, from cheek to cheek and brow to chin, that was measured.
    pub coverage_pct: f32,
    /// How far single frames lay from the fused face, as a root mean square.
    pub noise_mm: f32,
    pub reach: Reach,
    /// How long the visitor had stayed, if they left before the end.
    #[serde(skip)]
    pub left_after_s: Option<f64>,
    #[serde(skip)]
    pub brightness: f32,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    Good,
    /// Usable, and the advice says what would be better.
    Fair,
    Refused,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    version: u32,
    pub quality: Quality,
    pub refusal: Option<Refusal>,
    pub advice: Vec<&'static str>,
    #[serde(flatten)]
    pub figures: Figures,
}

impl Report {
    pub fn on(figures: Figures) -> Self {
        let refusal = refusal(&figures);
        let advice = match refusal {
            Some(Refusal::NoFace) => vec!["Face the camera from about half a metre."],
            Some(Refusal::LeftEarly) => vec!["Stay until the scan is done."],
            Some(Refusal::TooLittleSeen) => vec!["Keep the whole face in view for a few seconds."],
            None => advice(&figures),
        };
        let quality = match refusal {
            Some(_) => Quality::Refused,
            None if advice.is_empty() => Quality::Good,
            None => Quality::Fair,
        };
        Self { version: FORMAT_VERSION, quality, refusal, advice, figures }
    }
}

fn refusal(figures: &Figures) -> Option<Refusal> {
    let turned_both_ways = figures.reach.turns()[..2].iter().all(|(_, done)| *done >= NEARLY);
    if figures.tracked_frames == 0 {
        Some(Refusal::NoFace)
    } else if figures.left_after_s.is_some_and(|stay_s| stay_s < LEAST_STAY_S) && !turned_both_ways
    {
        Some(Refusal::LeftEarly)
    } else if figures.tracked_frames < LEAST_FRAMES
        || figures.coverage_pct < LEAST_COVERAGE_PCT
        || figures.views == 0
    {
        Some(Refusal::TooLittleSeen)
    } else {
        None
    }
}

fn advice(figures: &Figures) -> Vec<&'static str> {
    let turns = figures.reach.turns().map(|(cue, done)| {
        let advice = match cue {
            Cue::TurnLeft => "Turn further to your left.",
            Cue::TurnRight => "Turn further to your right.",
            Cue::LookUp => "Lift your chin a little.",
            _ => "Lower your chin a little.",
        };
        (done < NEARLY, advice)
    });
    let conditions = [
        (figures.noise_mm > NOISY_MM, "Sit nearer, and keep your face still while you turn."),
        (figures.brightness < DIM, "Put more light on the face."),
    ];
    turns.into_iter().chain(conditions).filter(|(due, _)| *due).map(|(_, advice)| advice).collect()
}
