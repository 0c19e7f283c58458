//! Adds the mocap's detail to a show, and fades it out where the show must be exactly in the stance.

use crate::motion::blend::smootherstep;
use crate::motion::body::BodyPart;
use crate::motion::library::{FRAME_S, Library};
use crate::motion::texturing::{MatchingAngles, PathChoice, Texturing, Treatment};
use crate::motion::{Clip, DEFAULT_BANDS, MotionError};

/// How long the mocap takes to fade in from the stance, and out to it.
const FADE_S: f32 = 0.8;
/// The parts whose angles choose the mocap that is added. They are the same for every character.
const MATCHED: [BodyPart; 4] =
    [BodyPart::LeftArm, BodyPart::LeftForeArm, BodyPart::RightArm, BodyPart::RightForeArm];

/// Adds an `amount` from 0 to 1 of the mocap's quickest bands to the upper body of a `sketch` of the
/// standard body.
pub fn add(sketch: Clip, library: &Library, amount: f32, seed: u64) -> Result<Clip, MotionError> {
    if amount == 0.0 {
        return Ok(sketch);
    }
    let is_kept = |part: BodyPart| part == BodyPart::Hips || part.is_leg();
    let (mut clip, _) = Texturing {
        sketch: &sketch,
        mocap: &library.clips,
        matching: &MATCHED.map(|part| MatchingAngles::all(part as usize)),
        treatments: &BodyPart::ALL
            .map(|part| if is_kept(part) { Treatment::Keep } else { Treatment::Add }),
        bands: DEFAULT_BANDS,
        choice: PathChoice::Seeded(seed),
    }
    .run()?;
    fade(&sketch, &mut clip, amount);
    Ok(clip)
}

/// Makes `textured` differ from its `sketch` only by an `amount` from 0 to 1, and not at all at its ends.
pub fn fade(sketch: &Clip, textured: &mut Clip, amount: f32) {
    let last = sketch.poses.len() - 1;
    for (frame, (pose, sketched)) in textured.poses.iter_mut().zip(&sketch.poses).enumerate() {
        let from_ends_s = frame.min(last - frame) as f32 * FRAME_S;
        pose.move_toward(sketched, 1.0 - amount * smootherstep(from_ends_s / FADE_S));
    }
}
