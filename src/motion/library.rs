//! The motion capture of one style, ready to be matched.

use rayon::prelude::*;

use super::body::BodyPart;
use super::{Bvh, Clip, MotionError, cleaning, retarget};

/// Shows and mocap share this rate: a display's, and far above what a limb can do.
pub const FRAME_S: f32 = 1.0 / 60.0;
/// A style may last this long in all.
const MAX_DURATION_S: f32 = 3600.0;

/// Mocap on the standard body, so of use to any character.
pub struct Library {
    pub clips: Vec<Clip>,
}

impl Library {
    pub fn of(takes: &[Bvh]) -> Result<Self, MotionError> {
        if takes.iter().map(|take| take.clip.duration_s()).sum::<f32>() > MAX_DURATION_S {
            return Err(MotionError::TooLarge("the style".into(), "an hour"));
        }
        let watched = BodyPart::ALL.into_iter().filter(|part| !part.is_of_a_foot());
        let watched = Vec::from_iter(watched.map(|part| part as usize));
        let takes = takes.par_iter().map(|take| {
            Ok(cleaning::between_jumps(
                retarget::to_body(take, FRAME_S)?,
                &watched,
                cleaning::JERK_RAD_S2,
            ))
        });
        let clips = takes.collect::<Result<Vec<_>, MotionError>>()?.concat();
        if clips.is_empty() {
            return Err(MotionError::TooLittleMocap);
        }
        Ok(Self { clips: clips.into_par_iter().map(cleaning::without_jitter).collect() })
    }
}
