//! Turns a show's steps into legs: the feet go where they are keyed, the hips ride between them, and
//! inverse kinematics does the rest. So a planted foot is exactly still, whoever the character is.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::script::{Script, Step};
use crate::motion::Clip;
use crate::motion::blend::ease;
use crate::motion::body::BodyPart;
use crate::motion::legs::{self, Foot};
use crate::motion::retarget::Rig;

/// A show's centimetres are those of a leg this long, from hip to ankle.
const USUAL_LEG_CM: f32 = 85.0;
/// The hips start to move this long before the feet do, and dip this long before a leg would stretch.
const LEAD_S: f32 = 0.3;
/// A lifted foot points down as it leaves and up as it lands, by this for each centimetre of lift.
const PITCH_RAD_CM: f32 = 0.035;
/// Knees are kept a little softer than inverse kinematics needs.
const LONGEST: f32 = legs::LONGEST - 0.001;

/// `clip` begins in the stance.
pub fn walk(rig: &Rig, script: &Script, clip: &mut Clip) {
    let (m_from_cm, hips) = (rig.leg_length_m / USUAL_LEG_CM, rig.casting[BodyPart::Hips]);
    let (stance, frame_s) = (Foot::both(rig, &clip.poses[0]), clip.frame_s);
    let ankle_m = rig.skeleton.joints[rig.casting[BodyPart::LeftFoot]].rest_m;
    let onto_floor_m = (ankle_m - stance[0].place_m).with_x(0.0);

    let steps = [&script.steps.left, &script.steps.right];
    let moves: Vec<[(Vec3, f32); 2]> = (0..clip.poses.len())
        .map(|frame| steps.map(|steps| foot_at(steps, frame as f32 * frame_s)))
        .collect();
    let between_cm =
        moves.iter().map(|[left, right]| left.0.midpoint(right.0).with_y(left.0.y.min(right.0.y)));
    let lead = (LEAD_S / frame_s) as usize;
    let between_cm = Vec::from_iter(between_cm);
    let (carried_cm, travel) = (smoothed(&between_cm, lead), script.spline(Some(&script.travel)));

    let mut feet = Vec::new();
    for (frame, pose) in clip.poses.iter_mut().enumerate() {
        // A jump is not led into: the hips leave the floor when the feet do.
        let carried_cm = carried_cm[frame].with_y(between_cm[frame].y);
        pose.shifts_m[hips] +=
            onto_floor_m + (carried_cm + travel.at(frame as f32 * frame_s)) * m_from_cm;
        feet.push([0, 1].map(|side| Foot {
            place_m: stance[side].place_m + onto_floor_m + moves[frame][side].0 * m_from_cm,
            orientation: Quat::from_rotation_x(moves[frame][side].1) * stance[side].orientation,
        }));
    }

    let too_high_m = clip.poses.iter().zip(&feet).map(|(pose, feet)| {
        let places_m = rig.skeleton.places_m(pose);
        let sides = BodyPart::LEGS.iter().zip(feet).map(|([hip, ..], foot)| {
            let leg_m = places_m[rig.casting[*hip]] - foot.place_m;
            leg_m.y
                - ((LONGEST * rig.leg_length_m).powi(2) - leg_m.with_y(0.0).length_squared())
                    .max(0.0)
                    .sqrt()
        });
        sides.fold(0.0, f32::max)
    });
    let too_high_m = Vec::from_iter(too_high_m);
    let worst_m = (0..feet.len()).map(|frame| {
        Vec3::Y * around(&too_high_m, frame, lead).iter().copied().fold(0.0, f32::max)
    });
    for ((pose, feet), dip_m) in
        clip.poses.iter_mut().zip(feet).zip(smoothed(&Vec::from_iter(worst_m), lead))
    {
        pose.shifts_m[hips] -= dip_m;
        legs::reach(rig, pose, feet);
    }
}

/// How far a foot is from its place in the stance, in centimetres, and its pitch. It rises before it
/// gathers speed, and stops before it lands.
fn foot_at(steps: &[Step], time_s: f32) -> (Vec3, f32) {
    let begun = steps.partition_point(|step| step.lift_s <= time_s);
    let place = |count: usize| {
        steps[..count].last().map_or(Vec3::ZERO, |step| Vec3::new(step.x_cm, 0.0, step.z_cm))
    };
    let Some(step) = steps[..begun].last() else { return (Vec3::ZERO, 0.0) };
    let share = ((time_s - step.lift_s) / (step.land_s - step.lift_s)).min(1.0);
    let (from, to, lift_cm) =
        (place(begun - 1), place(begun), step.height_cm * (PI * share).sin().powi(2));
    let pitch_rad =
        PITCH_RAD_CM * lift_cm * (PI * share).cos() * if to.z < from.z { -1.0 } else { 1.0 };
    (from.lerp(to, ease(share)) + Vec3::Y * lift_cm, pitch_rad)
}

/// As many values on each side of a frame, up to `reach`. So smoothing leaves both ends as they are.
fn around<T>(values: &[T], frame: usize, reach: usize) -> &[T] {
    let reach = reach.min(frame).min(values.len() - 1 - frame);
    &values[frame - reach..=frame + reach]
}

fn smoothed(values: &[Vec3], reach: usize) -> Vec<Vec3> {
    let mean = |values: &[Vec3]| {
        let means = (0..values.len())
            .map(|frame| crate::mesh::centroid(around(values, frame, reach / 2).iter().copied()));
        Vec::from_iter(means)
    };
    mean(&mean(values))
}
