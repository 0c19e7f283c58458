//! Finds the calibration poses at the ends of a take, which are no part of the performance.
//!
//! An exporter adds one frame in a T-pose, and a performer holds a T-pose or an A-pose so that the
//! cameras can find them. A performance that opens or ends by holding just that pose loses it too.

use std::ops::{Range, RangeInclusive};

use glam::{Quat, Vec3};

use super::body::{BodyPart, JointMap};
use super::{Bvh, Pose};

/// The angle of the arms from hanging, in a T-pose, and in either that or an A-pose.
const T_POSE_RAD: RangeInclusive<f32> = 1.32..=1.82;
const CALIBRATION_RAD: RangeInclusive<f32> = 0.5..=1.82;
/// How far a limb may be from straight, or from where the pose has it.
const TOLERANCE_RAD: f32 = 0.45;
/// No bone turns further than this while a pose is held. A person sways by less.
const STILL_RAD: f32 = 0.1;
/// A pose that is kept for less time is only passed through, as at the turn of a swing.
const MIN_HOLD_S: f32 = 0.5;
/// The same for a hold that the end of the take cuts short.
const MIN_CUT_HOLD_S: f32 = 0.2;
/// The time that a performer may take to enter the pose, and to leave it.
const MAX_TRANSITION_S: f32 = 1.0;
/// The arms have left the pose when their speed away from it is below this share of its peak.
const SETTLED_SHARE: f32 = 0.2;
/// Some exporters filter the take after adding a T-pose, which is then left within this time.
const BLURRED_JUMP_S: f32 = 0.1;
/// An added frame is this many times further from its neighbour than that is from the next.
const JUMP_RATIO: f32 = 4.0;

/// The frames of a take that are performed. There is at least one.
pub fn performed_frames(take: &Bvh, joint_map: &JointMap) -> Range<usize> {
    let count = take.clip.poses.len();
    let [leading, trailing] =
        [false, true].map(|is_reversed| TakeEnd { take, joint_map, is_reversed }.dropped_frames());
    if leading + trailing < count { leading..count - trailing } else { 0..count }
}

/// Whether the first frame is a reference pose that the exporter added.
pub fn starts_with_added_frame(take: &Bvh, joint_map: &JointMap) -> bool {
    TakeEnd { take, joint_map, is_reversed: false }.is_added_frame()
}

/// Whether the body stands straight, with its arms level.
pub fn is_t_pose(take: &Bvh, joint_map: &JointMap, pose: &Pose) -> bool {
    Posture::of(take, joint_map, pose).has_arms_out(T_POSE_RAD)
}

/// A take, with its frames counted from one end.
struct TakeEnd<'a> {
    take: &'a Bvh,
    joint_map: &'a JointMap,
    is_reversed: bool,
}

impl TakeEnd<'_> {
    fn pose(&self, frame: usize) -> Option<&Pose> {
        let mut poses = self.take.clip.poses.iter();
        if self.is_reversed { poses.nth_back(frame) } else { poses.nth(frame) }
    }

    fn posture(&self, frame: usize) -> Option<Posture> {
        Some(Posture::of(self.take, self.joint_map, self.pose(frame)?))
    }

    fn frames(&self, seconds: f32) -> usize {
        (seconds / self.take.clip.frame_s).ceil() as usize
    }

    fn dropped_frames(&self) -> usize {
        let added = usize::from(self.is_added_frame());
        let mut starts = added..=self.frames(MAX_TRANSITION_S);
        let end = starts.find_map(|start| self.end_of_hold(start));
        end.or_else(|| self.end_of_blurred_jump()).unwrap_or(added)
    }

    /// If the take starts in a T-pose and leaves it at once, the first frame that has left it.
    fn end_of_blurred_jump(&self) -> Option<usize> {
        let first = self.posture(0).filter(|first| first.has_arms_out(T_POSE_RAD))?;
        let soon = self.posture((BLURRED_JUMP_S / self.take.clip.frame_s) as usize)?;
        (soon.arm_gap_rad(&first) > TOLERANCE_RAD).then(|| self.end_of_transition(&first, 1))
    }

    fn is_added_frame(&self) -> bool {
        let [Some(first), Some(second)] = [0, 1].map(|frame| self.posture(frame)) else {
            return false;
        };
        let is_rest = self.pose(0).is_some_and(|pose| {
            pose.rotations.iter().skip(1).all(|rotation| *rotation == Quat::IDENTITY)
        });
        let next_rad = self.posture(2).map_or(0.0, |third| second.widest_gap_rad(&third));
        let jumps = first.widest_gap_rad(&second) > STILL_RAD.max(JUMP_RATIO * next_rad);
        (first.has_arms_out(T_POSE_RAD) && !second.has_arms_out(CALIBRATION_RAD))
            || (jumps && (is_rest || first.has_arms_out(CALIBRATION_RAD)))
    }

    /// If a calibration pose is held from frame `start`, the first frame that has left it.
    fn end_of_hold(&self, start: usize) -> Option<usize> {
        let held = self.posture(start).filter(|held| held.has_arms_out(CALIBRATION_RAD))?;
        let later = (start..).map_while(|frame| self.posture(frame));
        let length = later.take_while(|posture| posture.widest_gap_rad(&held) < STILL_RAD).count();
        let least_s = if start <= 1 { MIN_CUT_HOLD_S } else { MIN_HOLD_S };
        (length > self.frames(least_s)).then(|| self.end_of_transition(&held, start + length))
    }

    /// The frame at which the arms stop moving away from a pose. It is `start` if they stay in it.
    fn end_of_transition(&self, held: &Posture, start: usize) -> usize {
        let (mut end, mut gap_rad, mut peak_step_rad) = (start, 0.0, 0.0_f32);
        for frame in start..start + self.frames(MAX_TRANSITION_S) {
            let Some(posture) = self.posture(frame) else { break };
            let step_rad = posture.arm_gap_rad(held) - gap_rad;
            if gap_rad > TOLERANCE_RAD && step_rad < SETTLED_SHARE * peak_step_rad {
                break;
            }
            (gap_rad, peak_step_rad) = (gap_rad + step_rad, peak_step_rad.max(step_rad));
            if gap_rad > TOLERANCE_RAD {
                end = frame;
            }
        }
        end
    }
}

/// The directions of a body's bones in one pose, in model space.
struct Posture {
    up: Vec3,
    left: Vec3,
    /// The upper and the lower bone of the left limb, then of the right.
    arms: [[Vec3; 2]; 2],
    legs: [[Vec3; 2]; 2],
}

impl Posture {
    fn of(take: &Bvh, joint_map: &JointMap, pose: &Pose) -> Self {
        let positions_m = take.skeleton.positions_m(pose);
        let line = |from: BodyPart, to: BodyPart| {
            (positions_m[joint_map[to]] - positions_m[joint_map[from]]).normalize_or_zero()
        };
        let bones = |[start, middle, end]: [BodyPart; 3]| [line(start, middle), line(middle, end)];
        let up = BodyPart::LEGS.map(|[.., ankle]| line(ankle, BodyPart::Head));
        Self {
            up: (up[0] + up[1]).normalize_or_zero(),
            left: line(BodyPart::RightUpLeg, BodyPart::LeftUpLeg),
            arms: BodyPart::ARMS.map(bones),
            legs: BodyPart::LEGS.map(bones),
        }
    }

    /// Whether the body stands straight, with both arms out to the side at one of these angles.
    fn has_arms_out(&self, angles_rad: RangeInclusive<f32>) -> bool {
        let is_along = |bones: &[Vec3], line: Vec3| {
            bones.iter().all(|bone| bone.angle_between(line) < TOLERANCE_RAD)
        };
        let lifts_rad = self.arms.map(|[upper, lower]| (upper + lower).angle_between(-self.up));
        let (sine, cosine) = lifts_rad[0].midpoint(lifts_rad[1]).sin_cos();
        lifts_rad.iter().all(|lift_rad| angles_rad.contains(lift_rad))
            && is_along(self.legs.as_flattened(), -self.up)
            && is_along(&self.arms[0], sine * self.left - cosine * self.up)
            && is_along(&self.arms[1], -sine * self.left - cosine * self.up)
    }

    /// The mean angle between the arms' bones in two postures.
    fn arm_gap_rad(&self, other: &Self) -> f32 {
        gaps_rad(&self.arms, &other.arms).sum::<f32>() / self.arms.as_flattened().len() as f32
    }

    /// The largest angle between a bone in two postures.
    fn widest_gap_rad(&self, other: &Self) -> f32 {
        let gaps_rad = gaps_rad(&self.arms, &other.arms).chain(gaps_rad(&self.legs, &other.legs));
        gaps_rad.fold(0.0, f32::max)
    }
}

fn gaps_rad(one: &[[Vec3; 2]], other: &[[Vec3; 2]]) -> impl Iterator<Item = f32> {
    one.as_flattened().iter().zip(other.as_flattened()).map(|(a, b)| a.angle_between(*b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::blend::smootherstep;
    use crate::motion::test_takes::{TestRig, march, march_legs};

    fn performed(take: &Bvh) -> Range<usize> {
        performed_frames(take, &JointMap::of_take(take).unwrap())
    }

    /// Stands with its arms this far below level, and sways a little.
    fn standing(joint: &str, drop_rad: f32, time_s: f32) -> Quat {
        let drop_rad = drop_rad + 0.02 * (5.0 * time_s).sin();
        match joint {
            "LeftArm" => Quat::from_rotation_z(-drop_rad),
            "RightArm" => Quat::from_rotation_z(drop_rad),
            _ => Quat::IDENTITY,
        }
    }

    #[test]
    fn held_t_pose_or_a_pose_is_dropped_at_both_ends_with_the_way_out_of_it() {
        for drop_rad in [0.0, 0.75] {
            let take = TestRig::plain().take(211, |joint, time_s| {
                let share = smootherstep(((time_s - 1.5).min(6.0 - time_s)) / 0.5);
                let turned = if joint == "Hips" { 0.7 } else { 0.0 };
                let pose = standing(joint, drop_rad, time_s).slerp(march(joint, time_s), share);
                Quat::from_rotation_y(turned) * pose
            });
            let Range { start, end } = performed(&take);
            assert!((55..=64).contains(&start) && (162..=171).contains(&end), "{start}..{end}");
        }
    }

    #[test]
    fn added_frame_is_dropped_at_either_end() {
        let mut take = TestRig::plain().take(60, march);
        let rest = Pose::rest(take.skeleton.joints.len());
        take.clip.poses.insert(0, rest.clone());
        assert_eq!(performed(&take), 1..61);
        take.clip.poses.push(rest);
        assert_eq!(performed(&take), 1..61);
    }

    #[test]
    fn added_frame_that_a_filter_has_blurred_is_dropped_whole() {
        let mut take = TestRig::plain().take(60, march);
        let rest = Pose::rest(take.skeleton.joints.len());
        for (pose, share) in take.clip.poses.iter_mut().zip([1.0, 0.7, 0.3]) {
            pose.move_toward(&rest, share);
        }
        assert_eq!(performed(&take), 3..60);
    }

    #[test]
    fn standing_flapping_and_walking_with_arms_out_are_performances() {
        let motions: [fn(&str, f32) -> Quat; 4] = [
            march,
            march_legs,
            |joint, time_s| standing(joint, 1.3, time_s).slerp(march(joint, time_s), time_s / 3.0),
            |joint, time_s| standing(joint, 0.7 * (4.0 * time_s).sin(), time_s),
        ];
        for motion in motions {
            assert_eq!(performed(&TestRig::plain().take(90, motion)), 0..90);
        }
    }
}
