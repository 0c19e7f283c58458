//! Finds how a camera is mounted, from the face that it sees.
//!
//! The landmark network finds an upright face in a face that is upside down too, with the mouth on
//! the forehead. Such a fit has nothing to hold on to, and moves when its crop is tilted a little.
//! So the picture is tried in each quarter turn, and the steadiest fit says which way is up.

#[cfg(test)]
mod tests;

use glam::Vec2;

use crate::capture::Frame;
use crate::landmarks::{Face, Landmarker, index};

/// The tilts, in radians, and the scales of the crops that test a fit.
const TRIAL_CROPS: [(f32, f32); 2] = [(0.25, 1.1), (-0.25, 0.95)];
/// A fit that moves less than this, as a share of its eye span, is true. True fits of real and
/// modelled faces move by 0.02 to 0.04. False ones move by 0.06 to 0.2, but by as little as 0.04 on
/// glasses, which look the same upside down.
const SURE_DRIFT: f32 = 0.03;
/// If no fit is that steady, the steadiest counts up to this drift.
const MAX_DRIFT: f32 = 0.06;
/// A head that is rolled further than this from any quarter turn says nothing about the camera.
const MAX_ROLL_DEG: f32 = 30.0;
/// The share of a face that depth must confirm, so that a face on a poster does not count.
const MIN_MEASURED: f32 = 0.3;
/// Four searches take longer than a frame lasts, so an empty booth is looked at only this often.
const LOOK_INTERVAL_S: f64 = 0.5;

/// Looks at a source's frames until it is sure how they must be turned.
#[derive(Default)]
pub struct OrientationSearch {
    next_look_s: f64,
    /// The quarter turns that the last look found.
    unconfirmed: Option<u32>,
}

impl OrientationSearch {
    /// The quarter turns clockwise that make the frames upright, once that is known. Any but zero
    /// must be found in two frames in a row.
    pub fn look(&mut self, landmarker: &Landmarker, frame: &Frame) -> Option<u32> {
        if self.unconfirmed.is_none() && frame.time_s < self.next_look_s {
            return None;
        }
        self.next_look_s = frame.time_s + LOOK_INTERVAL_S;
        let found = quarter_turns_in(landmarker, frame);
        let before = std::mem::replace(&mut self.unconfirmed, found);
        found.filter(|&turns| turns == 0 || found == before)
    }
}

/// The quarter turns clockwise that make these frames upright, or zero if they show no face. It
/// reads no more of them than it needs.
pub fn quarter_turns(landmarker: &Landmarker, frames: impl IntoIterator<Item = Frame>) -> u32 {
    let mut search = OrientationSearch::default();
    for frame in frames {
        if let Some(turns) = search.look(landmarker, &frame) {
            return turns;
        }
    }
    search.unconfirmed.unwrap_or(0)
}

/// How a camera is mounted if its pictures need so many quarter turns, for a message.
pub fn mounting(quarter_turns: u32) -> &'static str {
    match quarter_turns % 4 {
        0 => "upright",
        2 => "upside down",
        _ => "on its side",
    }
}

fn quarter_turns_in(landmarker: &Landmarker, frame: &Frame) -> Option<u32> {
    let mut steadiest = (MAX_DRIFT, None);
    for tried in 0..4 {
        let turned = frame.clone().turned(tried);
        let Some(marks) = landmarker.search(&turned.colour) else { continue };
        let face = Face::lift(&turned, &marks);
        let drift = drift(landmarker, &turned, &face.pixels);
        if drift < steadiest.0 && face.measured >= MIN_MEASURED {
            // The detector finds faces that lie on their side, so their roll counts too.
            let roll_deg = eye_line(&face.pixels).to_angle().to_degrees();
            let quarters = (roll_deg / 90.0).round();
            let is_square = (roll_deg - 90.0 * quarters).abs() <= MAX_ROLL_DEG;
            let turns = (tried as i32 - quarters as i32).rem_euclid(4) as u32;
            steadiest = (drift, is_square.then_some(turns));
        }
        if steadiest.0 < SURE_DRIFT {
            break;
        }
    }
    steadiest.1
}

/// How far the landmarks move when they are read from other crops, as a share of the eye span.
fn drift(landmarker: &Landmarker, frame: &Frame, pixels: &[Vec2]) -> f32 {
    let centre = pixels.iter().sum::<Vec2>() / pixels.len() as f32;
    let mut total_px = 0.0;
    for (tilt_rad, scale) in TRIAL_CROPS {
        let change = scale * Vec2::from_angle(tilt_rad);
        let expected = Vec::from_iter(pixels.iter().map(|at| centre + change.rotate(at - centre)));
        let Some(again) = landmarker.near(&frame.colour, &expected) else {
            return f32::INFINITY;
        };
        let moves_px = again.iter().zip(pixels).map(|(mark, at)| mark.truncate().distance(*at));
        total_px += moves_px.sum::<f32>();
    }
    total_px / (TRIAL_CROPS.len() * pixels.len()) as f32 / eye_line(pixels).length()
}

/// From the face's right eye to its left, which is +X in an upright picture.
fn eye_line(pixels: &[Vec2]) -> Vec2 {
    let [right, left] = index::EYES.map(|eye| pixels[eye.outer]);
    left - right
}
