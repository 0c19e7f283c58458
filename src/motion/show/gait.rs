//! Turns a show's footsteps into leg motion.
//!
//! The feet go where they are keyed, the hips stay between them, and inverse kinematics bends the
//! legs. So a planted foot is exactly still for any character, but a show cannot key the legs
//! directly.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::script::{Footstep, ShowScript};
use crate::motion::Clip;
use crate::motion::blend::smootherstep;
use crate::motion::body::BodyPart;
use crate::motion::leg_ik::{self, FootTarget};
use crate::motion::retarget::Retargeter;

/// A show's lengths are written for a leg of this length, from hip to ankle, and scale with the
/// leg.
const REFERENCE_LEG_CM: f32 = 85.0;
/// The hips start to move this long before the feet do, and start to dip this long before a leg
/// would be overstretched.
const ANTICIPATION_S: f32 = 0.3;
/// A foot points down as it lifts and up as it lands, by this angle for each centimetre of height.
const PITCH_RAD_CM: f32 = 0.035;
/// The hips dip enough to keep the knees slightly more bent than inverse kinematics requires.
const MAX_EXTENSION: f32 = leg_ik::MAX_EXTENSION - 0.001;

/// Adds the script's steps and hip movement to `clip`, which must begin in the stance.
pub fn walk(retargeter: &Retargeter, script: &ShowScript, clip: &mut Clip) {
    let m_from_cm = retargeter.leg_length_m / REFERENCE_LEG_CM;
    let hips = retargeter.joint_map[BodyPart::Hips];
    let stance = FootTarget::both(retargeter, &clip.poses[0]);
    let frame_s = clip.frame_s;
    let ankle_m = retargeter.skeleton.joints[retargeter.joint_map[BodyPart::LeftFoot]].rest_m;
    let onto_floor_m = (ankle_m - stance[0].position_m).with_x(0.0);
    let planted_m = stance.map(|foot| (foot.position_m + onto_floor_m).with_y(ankle_m.y));

    let steps = [&script.steps.left, &script.steps.right];
    let moves: Vec<[(Vec3, f32); 2]> = (0..clip.poses.len())
        .map(|frame| steps.map(|steps| foot_at(steps, frame as f32 * frame_s)))
        .collect();
    let between_cm =
        moves.iter().map(|[left, right]| left.0.midpoint(right.0).with_y(left.0.y.min(right.0.y)));
    let anticipation = (ANTICIPATION_S / frame_s) as usize;
    let between_cm = Vec::from_iter(between_cm);
    let carried_cm = smoothed(&between_cm, anticipation);
    let travel = script.spline(Some(&script.travel));

    let mut feet = Vec::new();
    for (frame, pose) in clip.poses.iter_mut().enumerate() {
        // The height is not smoothed, so that in a jump the hips rise exactly when the feet do.
        let carried_cm = carried_cm[frame].with_y(between_cm[frame].y);
        pose.translations_m[hips] +=
            onto_floor_m + (carried_cm + travel.at(frame as f32 * frame_s)) * m_from_cm;
        feet.push([0, 1].map(|side| FootTarget {
            position_m: planted_m[side] + moves[frame][side].0 * m_from_cm,
            orientation: Quat::from_rotation_x(moves[frame][side].1) * stance[side].orientation,
        }));
    }

    let too_high_m = clip.poses.iter().zip(&feet).map(|(pose, feet)| {
        let positions_m = retargeter.skeleton.positions_m(pose);
        let sides = BodyPart::LEGS.iter().zip(feet).map(|([hip, ..], foot)| {
            let leg_m = positions_m[retargeter.joint_map[*hip]] - foot.position_m;
            leg_m.y
                - ((MAX_EXTENSION * retargeter.leg_length_m).powi(2)
                    - leg_m.with_y(0.0).length_squared())
                .max(0.0)
                .sqrt()
        });
        sides.fold(0.0, f32::max)
    });
    let too_high_m = Vec::from_iter(too_high_m);
    let worst_m = (0..feet.len()).map(|frame| {
        Vec3::Y * around(&too_high_m, frame, anticipation).iter().copied().fold(0.0, f32::max)
    });
    for ((pose, feet), dip_m) in
        clip.poses.iter_mut().zip(feet).zip(smoothed(&Vec::from_iter(worst_m), anticipation))
    {
        pose.translations_m[hips] -= dip_m;
        leg_ik::solve(retargeter, pose, feet);
    }
}

/// How far a foot is from its place in the stance, in centimetres, and its pitch. It rises before it
/// gathers speed, and stops before it lands.
fn foot_at(steps: &[Footstep], time_s: f32) -> (Vec3, f32) {
    let begun = steps.partition_point(|step| step.lift_s <= time_s);
    let place = |count: usize| {
        steps[..count].last().map_or(Vec3::ZERO, |step| Vec3::new(step.x_cm, 0.0, step.z_cm))
    };
    let Some(step) = steps[..begun].last() else { return (Vec3::ZERO, 0.0) };
    let share = ((time_s - step.lift_s) / (step.land_s - step.lift_s)).min(1.0);
    let from = place(begun - 1);
    let to = place(begun);
    let lift_cm = step.height_cm * (PI * share).sin().powi(2);
    let pitch_rad =
        PITCH_RAD_CM * lift_cm * (PI * share).cos() * if to.z < from.z { -1.0 } else { 1.0 };
    (from.lerp(to, smootherstep(share)) + Vec3::Y * lift_cm, pitch_rad)
}

/// The values within `radius` of a frame. The window shrinks near the ends to stay centred, so
/// smoothing does not change the first or last value.
fn around<T>(values: &[T], frame: usize, radius: usize) -> &[T] {
    let radius = radius.min(frame).min(values.len() - 1 - frame);
    &values[frame - radius..=frame + radius]
}

fn smoothed(values: &[Vec3], radius: usize) -> Vec<Vec3> {
    let mean = |values: &[Vec3]| {
        let means = (0..values.len())
            .map(|frame| crate::mesh::centroid(around(values, frame, radius / 2).iter().copied()));
        Vec::from_iter(means)
    };
    mean(&mean(values))
}
