//! Repeats a short take that is one cycle of a movement, so that there is enough of it to match.
//!
//! Games store a walk as one stride, or as one step that is mirrored for the other foot. Only the
//! rotations continue from one repeat to the next, because texturing takes no positions.

use glam::Quat;

use super::{Clip, Pose};

/// A longer take can be matched as it is.
const MAX_CYCLE_S: f32 = 2.0;
/// A cycle is repeated to at least this length, so that each part of it occurs far from the ends.
const REPEATED_S: f32 = 4.0;
/// Fewer frames are too few to tell whether they are smooth.
const MIN_FRAMES: usize = 5;
/// A take is a cycle if the acceleration at the seam is at most this many times its own peak.
const MAX_SEAM_RATIO: f32 = 2.0;

/// Repeats a short take whose end leads smoothly into its start, or into the start's mirror image
/// if `mirrored` can make that. Any other take is returned as it is.
pub fn repeated(clip: Clip, mirrored: Option<&dyn Fn(&Pose) -> Pose>) -> Clip {
    if clip.poses.len() < MIN_FRAMES || clip.duration_s() > MAX_CYCLE_S {
        return clip;
    }
    let poses = &clip.poses;
    let mirror_image = mirrored.map(|mirrored| Vec::from_iter(poses.iter().map(mirrored)));
    // Some cycles end with a copy of their first frame, and some do not.
    let cycles = [poses].into_iter().chain(&mirror_image).flat_map(|next| {
        [poses.len(), poses.len() - 1].map(|length| [&poses[..length], &next[..length]].concat())
    });
    let with_peaks = cycles.map(|cycle| (peak_acceleration(&cycle), cycle));
    let smoothest = with_peaks.min_by(|a, b| a.0.total_cmp(&b.0));
    match smoothest {
        Some((peak, cycle)) if peak < MAX_SEAM_RATIO * peak_acceleration(poses) => {
            let count = (REPEATED_S / clip.frame_s).ceil() as usize;
            Clip { poses: cycle.iter().cycle().take(count).cloned().collect(), ..clip }
        }
        _ => clip,
    }
}

/// The largest sum over the joints of their angular accelerations, in radians a frame squared.
fn peak_acceleration(poses: &[Pose]) -> f32 {
    let at = |[a, b, c]: &[Pose; 3]| {
        let change = |joint: usize| {
            let [a, b, c]: [Quat; 3] = [a, b, c].map(|pose| pose.rotations[joint]);
            2.0 * (b * a.inverse() * b * c.inverse()).xyz().length()
        };
        (0..a.rotations.len()).map(change).sum::<f32>()
    };
    poses.array_windows().map(at).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    /// Two legs that swing in turn, twice a second.
    fn stride(duration_s: f32) -> Clip {
        Clip::sampled(duration_s, 0.025, |time_s| {
            let swing = Quat::from_rotation_x(0.5 * (2.0 * TAU * time_s).sin());
            Pose::from_rotations(vec![swing, swing.inverse()])
        })
    }

    fn swapped(pose: &Pose) -> Pose {
        Pose::from_rotations(vec![pose.rotations[1], pose.rotations[0]])
    }

    #[test]
    fn stride_or_step_goes_on_with_or_without_its_closing_frame() {
        for duration_s in [0.5, 0.475, 0.25, 0.225] {
            let found = repeated(stride(duration_s), Some(&swapped));
            assert!(found.duration_s() > 3.9, "{duration_s}");
            for (found, wanted) in found.curve(0).iter().zip(stride(4.0).curve(0)) {
                assert!(found.abs_diff_eq(wanted, 1e-4), "{duration_s}");
            }
        }
    }

    #[test]
    fn take_that_is_no_cycle_is_left_alone() {
        for (duration_s, mirrored) in
            [(0.375, Some(&swapped as &dyn Fn(&Pose) -> Pose)), (0.25, None)]
        {
            let take = stride(duration_s);
            assert_eq!(repeated(take.clone(), mirrored).poses.len(), take.poses.len());
        }
    }
}
