//! A show that performs a recorded take as it is.
//!
//! The take begins in the middle of the stage and faces the audience on the whole. The character steps
//! from the stance into its first pose, and from its last pose back again, so that it loops like any show.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::footwork::Footwork;
use super::{MAX_DURATION_S, gait, stance, texture};
use crate::mesh::quantile;
use crate::motion::blend::smootherstep;
use crate::motion::body::BodyPart;
use crate::motion::hands::{HandShape, Hands};
use crate::motion::leg_ik::{self, FootTarget};
use crate::motion::library::{FRAME_S, Library};
use crate::motion::retarget::{self, Retargeter};
use crate::motion::{Bvh, Clip, MotionError, Pose, foot_lock};

/// The frames of one footstep on the way into a take or out of it.
const STEP_FRAMES: usize = 26;
/// How far the hips go in such a step, and how high the foot goes, in leg lengths.
const STRIDE: f32 = 0.4;
const STEP_HEIGHT: f32 = 0.07;
/// The way back takes no more steps than this, however far it is.
const MAX_STEPS: usize = 24;
/// A take's motion dies down over about this many frames beyond its ends.
const COASTING_FRAMES: f32 = 4.0;
/// The hips begin to come down this many frames before a stride needs it.
const DIP_FRAMES: usize = 8;
/// The lower ankle is at or below its standing height for this share of the take.
const FLOOR_QUANTILE: f32 = 0.2;
const HIPS: usize = BodyPart::Hips as usize;

pub struct Take {
    /// On the standard body.
    clip: Clip,
    /// The length of the calibration pose that was cut from its start.
    skipped_s: f32,
    texture: f32,
}

impl Take {
    pub fn new(take: &Bvh, texture: f32) -> Result<Self, MotionError> {
        if take.clip.duration_s() > MAX_DURATION_S {
            return Err(MotionError::TooLarge(take.name.clone(), "10 minutes for a show"));
        }
        let (mut clip, skipped_s) = retarget::to_body_with_start(take, FRAME_S)?;
        let facing: Vec3 = clip.poses.iter().map(|pose| pose.rotations[HIPS] * Vec3::Z).sum();
        let to_audience = Quat::from_rotation_y(-facing.x.atan2(facing.z));
        let start = clip.poses[0].translations_m[HIPS].with_y(0.0);
        for pose in &mut clip.poses {
            pose.rotations[HIPS] = to_audience * pose.rotations[HIPS];
            pose.translations_m[HIPS] = to_audience * (pose.translations_m[HIPS] - start);
        }
        Ok(Self { clip, skipped_s, texture })
    }

    pub fn duration_s(&self) -> f32 {
        self.clip.duration_s() + ((2 + self.steps_back()) * STEP_FRAMES) as f32 * FRAME_S
    }

    /// When, in the show, the file's first frame would be. It may be before the show's start.
    pub fn start_s(&self) -> f32 {
        (2 * STEP_FRAMES) as f32 * FRAME_S - self.skipped_s
    }

    pub fn perform(
        &self,
        retargeter: &Retargeter,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let idle = Hands::of(retargeter.skeleton).at_rest([HandShape::RELAXED; 2]);
        let mut standing = Clip::sampled(0.0, FRAME_S, |_| retargeter.pose(&stance::pose(), &idle));
        gait::walk(retargeter, &Footwork::default(), &mut standing);

        let mut recorded = texture::add(self.clip.clone(), library, self.texture, seed)?;
        recorded.poses.par_iter_mut().for_each(|pose| *pose = retargeter.pose(pose, &idle));
        stand_on_floor(retargeter, &mut recorded);
        let mut clip = recorded.clone();
        foot_lock::apply(retargeter, &recorded, &mut clip, true);

        let way_back = |end: [Option<&Pose>; 2], steps| {
            let last = end[0].unwrap_or(&standing.poses[0]);
            walk_to_stance(retargeter, [end[1].unwrap_or(last), last], &standing.poses[0], steps)
        };
        let (mut first, mut last) = (clip.poses.iter(), clip.poses.iter().rev());
        let way_in = way_back([first.next(), first.next()], 2);
        let way_out = way_back([last.next(), last.next()], self.steps_back());
        clip.poses = way_in.into_iter().rev().chain(clip.poses).chain(way_out).collect();
        Ok(clip)
    }

    /// An even number, so that each foot takes as many.
    fn steps_back(&self) -> usize {
        let last = &self.clip.poses[self.clip.poses.len() - 1];
        let distance = last.translations_m[HIPS].with_y(0.0).length();
        (2 * (1 + (distance / (2.0 * STRIDE)) as usize)).min(MAX_STEPS)
    }
}

/// A performer's legs and feet are not in the character's proportions, so the floor must be found again.
fn stand_on_floor(retargeter: &Retargeter, clip: &mut Clip) {
    let lower_ankles_m = clip.poses.iter().map(|pose| {
        let [left, right] = FootTarget::both(retargeter, pose);
        left.position_m.y.min(right.position_m.y)
    });
    let rest_m = retargeter.skeleton.joints[retargeter.joint_map[BodyPart::LeftFoot]].rest_m.y;
    let rise_m = rest_m - quantile(lower_ankles_m, FLOOR_QUANTILE).unwrap_or(rest_m);
    for pose in &mut clip.poses {
        pose.translations_m[retargeter.joint_map[BodyPart::Hips]].y += rise_m;
    }
}

/// The frames that follow a take's `last` two, in which the feet take turns to step to the `stance`.
fn walk_to_stance(
    retargeter: &Retargeter,
    [before, last]: [&Pose; 2],
    stance: &Pose,
    steps: usize,
) -> Vec<Pose> {
    let frames = steps * STEP_FRAMES;
    let homes = FootTarget::both(retargeter, stance);
    let away_m = |side: usize| {
        FootTarget::both(retargeter, last)[side].position_m.distance(homes[side].position_m)
    };
    let first_side = usize::from(away_m(1) > away_m(0));
    let hips = retargeter.joint_map[BodyPart::Hips];
    let pose_at = |frame: usize| {
        let coasted = COASTING_FRAMES * (1.0 - (-(frame as f32) / COASTING_FRAMES).exp());
        let from = before.blend(last, 1.0 + coasted);
        let starts = FootTarget::both(retargeter, &from);
        let steps_done = frame as f32 / STEP_FRAMES as f32;
        let strides = [0, 1].map(|side| {
            let own = (steps_done - f32::from(side != first_side)).max(0.0);
            let (whole, share) = ((own / 2.0).floor(), (own % 2.0).min(1.0));
            ((whole + smootherstep(share)) / (steps / 2) as f32, share)
        });
        let feet = [0, 1].map(|side| {
            let (done, share) = strides[side];
            let arc = (std::f32::consts::PI * share).sin().powi(2);
            FootTarget {
                position_m: starts[side].position_m.lerp(homes[side].position_m, done)
                    + Vec3::Y * STEP_HEIGHT * retargeter.leg_length_m * arc,
                orientation: starts[side].orientation.lerp(homes[side].orientation, done),
            }
        });
        let mut pose = from.blend(stance, smootherstep(steps_done / 2.0));
        let between_m = from.translations_m[hips]
            .lerp(stance.translations_m[hips], strides[0].0.midpoint(strides[1].0));
        pose.translations_m[hips] = between_m.with_y(pose.translations_m[hips].y);
        (pose, feet)
    };
    let walk = Vec::from_iter((1..frames).map(pose_at));
    let too_high_m = walk.iter().map(|(pose, feet)| leg_ik::too_high_m(retargeter, pose, *feet));
    let dips_m = leg_ik::dips_m(&Vec::from_iter(too_high_m), DIP_FRAMES);
    let solved = walk.into_iter().zip(dips_m).zip(1..).map(|(((mut pose, feet), dip_m), frame)| {
        let from_ends = (frames - frame).min(frame) as f32 / (2 * DIP_FRAMES) as f32;
        pose.translations_m[hips] -= dip_m * smootherstep(from_ends);
        leg_ik::solve(retargeter, &mut pose, feet);
        pose
    });
    solved.chain([stance.clone()]).collect()
}
