//! Cleans raw optical mocap before it is used for texturing.
//!
//! Texturing takes the mocap's highest frequency bands, which is where its defects are: markers
//! jitter, and a limb jumps when a marker is hidden or mislabelled. Jitter is removed by a low-pass
//! filter. A jump is cut out, because a filter would only spread it, and matching works well with
//! many short clips.

use super::texturing::bands;
use super::{Bvh, Clip, MotionError};

/// The angular acceleration of a sudden movement: from rest to two turns a second within one frame
/// at 60 Hz. A dancer can do this, but a visitor's character should not.
pub const JERK_RAD_S2: f32 = 750.0;
/// An angular acceleration that only a lost marker causes.
pub const FLIP_RAD_S2: f32 = 3000.0;
/// Acceleration is measured over steps of about this length, whatever the frame rate.
const STEP_S: f32 = 1.0 / 60.0;
/// Shorter clips are dropped, because most of their length would be cross-faded.
const MIN_CLIP_S: f32 = 0.6;
/// Above about 5 Hz there is more jitter than movement.
const JITTER_BANDS: u32 = 2;

/// Splits a take wherever a `watched` joint accelerates by more than `max_rad_s2`, and drops those
/// frames.
pub fn split_at_jumps(take: Clip, watched: &[usize], max_rad_s2: f32) -> Vec<Clip> {
    let step = (STEP_S / take.frame_s).round().max(1.0) as usize;
    let limit_rad = max_rad_s2 * (step as f32 * take.frame_s).powi(2);
    let is_jump = |frame: usize| match [frame.wrapping_sub(step), frame, frame + step]
        .map(|f| take.poses.get(f))
    {
        [Some(a), Some(b), Some(c)] => watched.iter().any(|&joint| {
            let [a, b, c] = [a, b, c].map(|pose| pose.rotations[joint]);
            (b * a.inverse() * b).angle_between(c) > limit_rad
        }),
        _ => false,
    };
    let jumps = Vec::from_iter((0..take.poses.len()).map(is_jump));
    let mut poses = take.poses.into_iter();
    let stretches = jumps.split(|is_jump| *is_jump).map(|stretch| {
        let clip =
            Clip { frame_s: take.frame_s, poses: poses.by_ref().take(stretch.len()).collect() };
        poses.next();
        clip
    });
    stretches.filter(|clip| !clip.poses.is_empty()).collect()
}

/// Keeps the clips that are long enough to use. `clips` has those of each of the `takes`.
pub fn long_enough(takes: &[Bvh], clips: Vec<Vec<Clip>>) -> Result<Vec<Clip>, MotionError> {
    let length_s = |clip: &Clip| clip.poses.len() as f32 * clip.frame_s;
    let lengths = (takes.iter().zip(&clips))
        .map(|(take, clips)| (take, clips.iter().map(length_s).fold(0.0, f32::max)));
    match lengths.max_by(|a, b| a.1.total_cmp(&b.1)) {
        None => Err(MotionError::TooLittleMocap),
        Some((take, length_s)) if length_s < MIN_CLIP_S => Err(MotionError::TakeTooShort {
            name: take.name.clone(),
            length_s,
            least_s: MIN_CLIP_S,
        }),
        _ => Ok(clips.into_iter().flatten().filter(|clip| length_s(clip) >= MIN_CLIP_S).collect()),
    }
}

/// Low-pass filters every joint's rotation.
pub fn without_jitter(mut clip: Clip) -> Clip {
    for joint in 0..clip.poses[0].rotations.len() {
        let curve = bands::without_highest(&clip.curve(joint), JITTER_BANDS, clip.frame_s);
        for (pose, smooth) in clip.poses.iter_mut().zip(curve) {
            pose.rotations[joint] = smooth;
        }
    }
    clip
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::motion::Pose;

    #[test]
    fn lost_marker_is_cut_out_and_jitter_smoothed() {
        let take = Clip::sampled(4.0, 1.0 / 60.0, |time_s| {
            let lost = if (1.5..1.7).contains(&time_s) { 0.5 } else { 0.0 };
            let jitter = 0.02 * (150.0 * time_s).sin();
            Pose::from_rotations(vec![Quat::from_rotation_x(lost + jitter)])
        });
        let stretches = split_at_jumps(take, &[0], JERK_RAD_S2).into_iter();
        let long = stretches.filter(|clip| clip.duration_s() >= MIN_CLIP_S);
        let clips = Vec::from_iter(long.map(without_jitter));
        assert_eq!(
            Vec::from_iter(clips.iter().map(|clip| (10.0 * clip.duration_s()).round())),
            [15.0, 23.0]
        );
        for curve in clips.iter().map(|clip| clip.curve(0)) {
            assert!(curve[6..curve.len() - 6].iter().all(|q| q.to_scaled_axis().length() < 0.002));
        }
    }
}
