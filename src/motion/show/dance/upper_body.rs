//! Poses a dancer's trunk, head and arms from their keys, with an animator's habits added by rule.
//!
//! The hips, the chest, the head and the arms are each keyed in the axes that the body faces, so one
//! can move while the others stay. Each part winds up before a move and overshoots it, and each follows
//! the one nearer the hips a little late.

use glam::{Quat, Vec3};

use super::arm::{ArmAngles, on_side};
use crate::mesh::smoothstep;
use crate::motion::Pose;
use crate::motion::blend::smootherstep;
use crate::motion::body::BodyPart::{self, *};
use crate::motion::show::footwork::Footwork;
use crate::motion::show::spline::Spline;
use crate::motion::show::stance::{self, rotation, stance_deg};

/// A curve is pushed away from where it will be this much later, and from where it was as much earlier,
const OVERSHOOT_S: f32 = 0.14;
/// by these shares of the distance.
const ANTICIPATION: f32 = 0.1;
const FOLLOW_THROUGH: f32 = 0.2;
/// How late each part is. The hips and the upper arms are on time.
const CHEST_LAG_S: f32 = 0.02;
const HEAD_LAG_S: f32 = 0.045;
const FOREARM_LAG_S: f32 = 0.025;
const WRIST_LAG_S: f32 = 0.07;
/// A hand trails its forearm's swing by this share of what that has turned in `WRIST_LAG_S`.
const WRIST_DRAG: f32 = 0.55;
/// An elbow that is bent by less than this slows down, so that it never snaps straight.
const SOFT_ELBOW_RAD: f32 = 0.17;
/// All of that fades in and out over this long, so that the show's ends are exactly the stance.
const EDGE_S: f32 = 0.3;
/// The chest and the head nod with each centimetre of a bounce, a share of a beat after it.
const CHEST_NOD: (f32, f32) = (0.7, 0.06);
const HEAD_NOD: (f32, f32) = (1.1, 0.14);
/// In a turn the head stays on the audience by up to this angle, and then whips round (spotting).
const SPOTTING_DEG: f32 = 42.0;
/// The share of the head's turn from the chest that the neck makes.
const NECK_SHARE: f32 = 0.45;
/// A shoulder rises by this much when its arm is overhead, and comes forward when its arm does.
const SHOULDER_LIFT_DEG: f32 = 34.0;
const SHOULDER_REACH_DEG: f32 = 12.0;
/// The share of the hips' turn that the knees follow.
const KNEE_SHARE: f32 = 0.4;

/// Angles are degrees from the stance. An arm's numbers are [`ArmAngles`].
pub struct UpperBody {
    pub duration_s: f32,
    pub hips: Spline,
    pub chest: Spline,
    pub head: Spline,
    pub arms: [Spline; 2],
}

impl UpperBody {
    /// A pose of the standard body that faces the audience. Its legs only say where the knees point.
    pub fn pose(&self, footwork: &Footwork, time_s: f32) -> Pose {
        let angles_deg = |spline, lag_s| Vec3::from(self.animated(spline, time_s, lag_s));
        let nod_deg = |(deg_cm, lag)| Vec3::X * deg_cm * footwork.bounce_cm(time_s, lag);
        let spotting_deg = -Vec3::Y * SPOTTING_DEG * footwork.heading_rad(time_s).sin();
        let hips_deg = angles_deg(&self.hips, 0.0);
        let standing_hips = rotation(stance_deg(Hips));
        let hips = rotation(hips_deg) * standing_hips;
        let chest = rotation(angles_deg(&self.chest, CHEST_LAG_S) + nod_deg(CHEST_NOD));
        let head = rotation(angles_deg(&self.head, HEAD_LAG_S) + nod_deg(HEAD_NOD) + spotting_deg);

        let mut pose = stance::pose();
        let mut change = |part: BodyPart, change: &dyn Fn(Quat) -> Quat| {
            pose.rotations[part as usize] = change(pose.rotations[part as usize]);
        };
        let from_hips = |turn: Quat| hips.inverse() * turn * standing_hips;
        change(Hips, &|_| hips);
        for part in [Spine, Spine1, Spine2] {
            change(part, &|own| Quat::IDENTITY.slerp(from_hips(chest), 1.0 / 3.0) * own);
        }
        change(Neck, &|own| own * Quat::IDENTITY.slerp(chest.inverse() * head, NECK_SHARE));
        change(Head, &|own| from_hips(head) * own);
        for (side, shoulder) in [LeftShoulder, RightShoulder].into_iter().enumerate() {
            let [upper, forearm, hand] = self.arm(side, time_s);
            let pointing = on_side(side, chest).inverse() * upper * Vec3::NEG_Y;
            let lift_deg = SHOULDER_LIFT_DEG * smoothstep(-0.8, 1.0, pointing.y);
            let reach_deg = SHOULDER_REACH_DEG * smoothstep(0.2, 1.0, pointing.z);
            let shrug = on_side(side, rotation(Vec3::new(0.0, -reach_deg, lift_deg)));
            change(shoulder, &|own| shrug * own);
            let parts = BodyPart::ARMS[side];
            change(parts[0], &|_| hips.inverse() * on_side(side, upper));
            change(parts[1], &|_| on_side(side, forearm));
            change(parts[2], &|_| on_side(side, hand));

            let turnout_rad = footwork.turnouts[side].number_at(time_s).to_radians();
            let knee = Quat::from_rotation_y(KNEE_SHARE * hips_deg.y.to_radians())
                * on_side(side, Quat::from_rotation_y(turnout_rad));
            change(BodyPart::LEGS[side][0], &|own| from_hips(knee) * own);
        }
        pose
    }

    /// The rotations of an arm's three joints, as if it were the left one.
    fn arm(&self, side: usize, time_s: f32) -> [Quat; 3] {
        let angles = |lag_s| ArmAngles::from_array(self.animated(&self.arms[side], time_s, lag_s));
        let [now, forearm, wrist] = [0.0, FOREARM_LAG_S, WRIST_LAG_S].map(angles);
        let [now_turned, earlier_turned] = [now, wrist].map(|angles| {
            let [upper, forearm, _] = angles.rotations();
            upper * forearm
        });
        // A hanging left hand points along -Y, and its palm faces -X.
        let swing_rad = (earlier_turned * Vec3::NEG_Y).dot(now_turned * Vec3::NEG_X);
        ArmAngles {
            shoulder_rad: now.shoulder_rad,
            elbow_rad: short_of_straight(forearm.elbow_rad),
            twist_rad: forearm.twist_rad,
            wrist_rad: wrist.wrist_rad + WRIST_DRAG * swing_rad,
        }
        .rotations()
    }

    /// A curve with anticipation and follow-through, `lag_s` late.
    fn animated<const N: usize>(&self, spline: &Spline, time_s: f32, lag_s: f32) -> [f32; N] {
        let share = smootherstep(time_s.min(self.duration_s - time_s) / EDGE_S);
        let [earlier, now, later] = [-OVERSHOOT_S, 0.0, OVERSHOOT_S]
            .map(|offset_s| spline.at::<N>(time_s + (offset_s - lag_s) * share));
        std::array::from_fn(|i| {
            now[i] + FOLLOW_THROUGH * (now[i] - earlier[i]) + ANTICIPATION * (now[i] - later[i])
        })
    }
}

/// An overshoot must not bend an elbow backward.
fn short_of_straight(elbow_rad: f32) -> f32 {
    elbow_rad.max(SOFT_ELBOW_RAD * (elbow_rad.min(SOFT_ELBOW_RAD) / SOFT_ELBOW_RAD - 1.0).exp())
}
