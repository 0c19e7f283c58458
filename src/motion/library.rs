//! The motion capture of one style, cleaned and retargeted to the standard body.
//!
//! This is done once, when the style is loaded, so that performing a show only has to match it.

use rayon::prelude::*;

use super::body::{self, BodyPart};
use super::{Bvh, Clip, MotionError, cleaning, cycle, retarget};

/// The frame time of all shows and mocap. It is a display's rate, and far faster than a limb moves.
pub const FRAME_S: f32 = 1.0 / 60.0;
/// The limit on the total length of a style.
const MAX_DURATION_S: f32 = 3600.0;

/// Mocap clips on the standard body, which any character can use.
pub struct Library {
    pub clips: Vec<Clip>,
}

impl Library {
    /// Retargets the takes, cuts out their jumps and filters their jitter.
    pub fn of(takes: &[Bvh]) -> Result<Self, MotionError> {
        if takes.iter().map(|take| take.clip.duration_s()).sum::<f32>() > MAX_DURATION_S {
            return Err(MotionError::TooLarge("the style".into(), "an hour"));
        }
        let watched = BodyPart::ALL.into_iter().filter(|part| !part.is_foot());
        let watched = Vec::from_iter(watched.map(|part| part as usize));
        let clips = takes.par_iter().map(|take| {
            let clip = to_body_repeated(take)?.resampled(FRAME_S);
            Ok(cleaning::split_at_jumps(clip, &watched, cleaning::JERK_RAD_S2))
        });
        let clips = cleaning::long_enough(takes, clips.collect::<Result<_, MotionError>>()?)?;
        Ok(Self { clips: clips.into_par_iter().map(cleaning::without_jitter).collect() })
    }
}

/// A take on the standard body at its own frame rate, and repeated if it is a short cycle.
pub fn to_body_repeated(take: &Bvh) -> Result<Clip, MotionError> {
    Ok(cycle::repeated(retarget::to_body(take, take.clip.frame_s)?, Some(&body::mirror_image)))
}
