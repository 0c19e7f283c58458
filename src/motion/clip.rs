//! An animation clip: one keyframe for every frame, at a fixed rate.
//!
//! This takes more memory than sparse curves would, but sampling needs no search.

use glam::Quat;

use super::Pose;

/// The poses of one skeleton at equal intervals.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The time between two poses.
    pub(super) frame_s: f32,
    /// There is always at least one. In a clip that loops, the last is the same as the first.
    pub(super) poses: Vec<Pose>,
}

impl Clip {
    /// Samples `pose_at`, which takes seconds, from 0 to the frame nearest `duration_s`.
    pub(super) fn sampled(duration_s: f32, frame_s: f32, pose_at: impl Fn(f32) -> Pose) -> Self {
        let frames = 0..=(duration_s / frame_s).round() as usize;
        Self { frame_s, poses: frames.map(|frame| pose_at(frame as f32 * frame_s)).collect() }
    }

    /// The time from the first pose to the last.
    pub fn duration_s(&self) -> f32 {
        (self.poses.len() - 1) as f32 * self.frame_s
    }

    /// The pose at any time. The clip repeats, also before time zero.
    pub fn pose_at(&self, time_s: f32) -> Pose {
        self.clamped_pose_at(self.wrapped_s(time_s))
    }

    /// Like [`Self::pose_at`], but writes into a pose of the same skeleton and does not allocate.
    pub fn sample(&self, time_s: f32, pose: &mut Pose) {
        let (before, after, share) = self.keyframes_around(self.wrapped_s(time_s));
        pose.rotations.copy_from_slice(&before.rotations);
        pose.translations_m.copy_from_slice(&before.translations_m);
        pose.move_toward(after, share);
    }

    /// The same motion at another frame rate.
    pub(super) fn resampled(self, frame_s: f32) -> Self {
        if frame_s == self.frame_s {
            return self;
        }
        Self::sampled(self.duration_s(), frame_s, |time_s| self.clamped_pose_at(time_s))
    }

    /// One joint's rotation in every frame.
    pub(super) fn curve(&self, joint: usize) -> Vec<Quat> {
        self.poses.iter().map(|pose| pose.rotations[joint]).collect()
    }

    /// The pose at a time, without looping. After the end, it is the last pose.
    fn clamped_pose_at(&self, time_s: f32) -> Pose {
        let (before, after, share) = self.keyframes_around(time_s);
        before.blend(after, share)
    }

    /// The poses before and after a time, and how far it is from the first to the second.
    fn keyframes_around(&self, time_s: f32) -> (&Pose, &Pose, f32) {
        let frame = time_s / self.frame_s;
        let pose = |frame: usize| &self.poses[frame.min(self.poses.len() - 1)];
        (pose(frame as usize), pose(frame.ceil() as usize), frame.fract())
    }

    fn wrapped_s(&self, time_s: f32) -> f32 {
        time_s.rem_euclid(self.duration_s().max(self.frame_s))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Turns by a radian a second.
    fn turning(duration_s: f32) -> Clip {
        Clip::sampled(duration_s, 0.25, |s| Pose::from_rotations(vec![Quat::from_rotation_x(s)]))
    }

    fn angle_rad(clip: &Clip, time_s: f32) -> f32 {
        clip.pose_at(time_s).rotations[0].to_scaled_axis().x
    }

    #[test]
    fn times_before_and_after_the_clip_wrap() {
        for time_s in [0.6, 2.6, -1.4, -201.4] {
            assert!((angle_rad(&turning(2.0), time_s) - 0.6).abs() < 1e-3, "{time_s}");
        }
    }

    #[test]
    fn extreme_times_and_a_lone_frame_stay_finite() {
        for time_s in [f32::MAX, f32::MIN, -f32::MIN_POSITIVE, 0.0] {
            assert!((0.0..2.001).contains(&angle_rad(&turning(2.0), time_s)), "{time_s}");
            assert_eq!(angle_rad(&turning(0.0), time_s), 0.0);
        }
    }
}
