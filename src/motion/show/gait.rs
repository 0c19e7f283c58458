//! Turns a show's footwork into leg motion.
//!
//! The ball of each foot goes where it is keyed, the hips stay over the feet, and inverse kinematics
//! bends the legs. So a planted foot is exactly still for any character, but a show cannot key the
//! legs directly.

use std::f32::consts::PI;

use glam::{FloatExt, Quat, Vec3};
use rayon::prelude::*;

use super::footwork::{Footstep, Footwork, REFERENCE_LEG_CM, jump_heights_cm};
use crate::mesh::smoothstep;
use crate::motion::blend::{smoothed, smootherstep};
use crate::motion::body::BodyPart;
use crate::motion::leg_ik::{self, FootTarget};
use crate::motion::retarget::Retargeter;
use crate::motion::{Clip, Pose};

/// The hips start to move this long before the feet do, and start to dip this long before a leg
/// would be overstretched.
const ANTICIPATION_S: f32 = 0.3;
/// A foot points down as it lifts and up as it lands, by this angle for each centimetre of height.
const PITCH_RAD_CM: f32 = 0.035;
/// The shares of its load that a foot loses at the top of a step, and with its heel lifted.
const STEP_UNLOADING: f32 = 0.55;
const HEEL_UNLOADING: f32 = 0.45;
/// A heel that is lifted this far no longer holds its foot's direction.
const FREE_HEEL_DEG: f32 = 20.0;
/// In a turn, a foot passes and lands at least this far to its own side of the other.
const LEAST_WIDTH_CM: f32 = 17.0;
/// With weight, the hips take about this long to follow the heels up and down.
const RISE_S: f32 = 0.14;
/// Takes a direction that is outward to one that is leftward.
const LEFTWARD: [f32; 2] = [1.0, -1.0];

/// The footwork of one character.
struct Gait<'a> {
    retargeter: &'a Retargeter<'a>,
    footwork: &'a Footwork,
    jumps: Vec<[f32; 2]>,
    /// For each step of each foot.
    strides: [Vec<Stride>; 2],
    m_from_cm: f32,
    /// In the stance: the ball of each foot, its orientation, and its ankle in its own axes.
    balls_m: [Vec3; 2],
    orientations: [Quat; 2],
    ankles_m: [Vec3; 2],
    /// Puts the stance's left ankle where it is at rest, but for its distance from the middle.
    onto_floor_m: Vec3,
}

/// The path of one step. In a turn, a foot swings round the other, and so misses the other leg.
struct Stride {
    /// The ball of the other foot.
    pivot_m: Vec3,
    /// The headings at its lift and at its landing, and where its ball is from the pivot in their axes.
    headings_rad: [f32; 2],
    places_m: [Vec3; 2],
}

/// One foot in one frame.
#[derive(Clone, Copy)]
struct Foot {
    target: FootTarget,
    /// Where its ball would be if it were not held up, on the floor.
    ground_m: Vec3,
    /// How far its ankle is above where it stands, without a jump's share.
    rise_m: f32,
    /// How much of the body's weight it bears, compared with the other.
    load: f32,
    /// From 0 while it stands flat to 1 on its ball alone.
    on_ball: f32,
    /// Its toes bend up by this, to stay on the floor.
    toes_rad: f32,
}

/// Adds the footwork to `clip`, which must begin in the stance and face the audience throughout.
pub fn walk(retargeter: &Retargeter, footwork: &Footwork, clip: &mut Clip) {
    let gait = Gait::new(retargeter, footwork, &clip.poses[0]);
    let frame_s = clip.frame_s;
    let anticipation = (ANTICIPATION_S / frame_s) as usize;
    let feet: Vec<[Foot; 2]> =
        (0..clip.poses.len()).into_par_iter().map(|f| gait.feet(f as f32 * frame_s)).collect();
    let supports_m = feet.iter().map(|[left, right]| {
        left.ground_m.lerp(right.ground_m, right.load / (left.load + right.load))
    });
    let supports_m = smoothed(&Vec::from_iter(supports_m), anticipation);
    // On lifted heels the hips come forward over the balls. In a spin they would otherwise orbit them.
    let leans_m = feet.iter().map(|[left, right]| {
        let on_balls = left.on_ball.lerp(right.on_ball, right.load / (left.load + right.load));
        Vec3::Z * on_balls * gait.hips_to_balls_m()
    });
    let leans_m = smoothed(&Vec::from_iter(leans_m), anticipation);
    // Without weight, the hips rise exactly when the feet do, or a jump would stretch the legs.
    let rises_m = feet.iter().map(|[left, right]| Vec3::Y * left.rise_m.min(right.rise_m));
    let rise_frames = if footwork.weight.is_some() { (RISE_S / frame_s) as usize } else { 0 };
    let rises_m = smoothed(&Vec::from_iter(rises_m), rise_frames);
    let too_high_m: Vec<f32> = (clip.poses.par_iter_mut().enumerate())
        .map(|(frame, pose)| {
            let support_m = supports_m[frame] + rises_m[frame];
            gait.place_hips(pose, frame as f32 * frame_s, support_m, leans_m[frame]);
            leg_ik::too_high_m(retargeter, pose, feet[frame].map(|foot| foot.target))
        })
        .collect();
    let dips_m = leg_ik::dips_m(&too_high_m, anticipation);
    (&mut clip.poses, feet, dips_m).into_par_iter().for_each(|(pose, feet, dip_m)| {
        pose.translations_m[retargeter.joint_map[BodyPart::Hips]] -= dip_m;
        leg_ik::solve(retargeter, pose, feet.map(|foot| foot.target));
        for (toes, foot) in BodyPart::TOES.into_iter().zip(feet) {
            pose.turn(retargeter.joint_map[toes], Quat::from_rotation_x(-foot.toes_rad));
        }
    });
}

impl Stride {
    fn at(&self, share: f32) -> Vec3 {
        let ([from_rad, to_rad], [from_m, to_m]) = (self.headings_rad, self.places_m);
        self.pivot_m
            + Quat::from_rotation_y(from_rad.lerp(to_rad, share)) * from_m.lerp(to_m, share)
    }
}

impl<'a> Gait<'a> {
    fn new(retargeter: &'a Retargeter, footwork: &'a Footwork, stance: &Pose) -> Self {
        let rest_m = |part| retargeter.skeleton.joints[retargeter.joint_map[part]].rest_m;
        let feet = FootTarget::both(retargeter, stance);
        let ankles_m =
            [0, 1].map(|side| rest_m(BodyPart::LEGS[side][2]) - rest_m(BodyPart::TOES[side]));
        let onto_floor_m = (rest_m(BodyPart::LeftFoot) - feet[0].position_m).with_x(0.0);
        let ball_m = |side: usize| {
            let ankle_m = feet[side].position_m + onto_floor_m;
            (ankle_m - feet[side].orientation * ankles_m[side])
                .with_y(rest_m(BodyPart::TOES[side]).y)
        };
        let mut gait = Self {
            strides: Default::default(),
            retargeter,
            footwork,
            jumps: if footwork.weight.is_some() { footwork.jumps() } else { Vec::new() },
            m_from_cm: retargeter.leg_length_m / REFERENCE_LEG_CM,
            balls_m: [0, 1].map(ball_m),
            orientations: feet.map(|foot| foot.orientation),
            ankles_m,
            onto_floor_m,
        };
        let steps =
            (0..2).flat_map(|side| footwork.steps[side].iter().map(move |step| (side, step)));
        let mut steps = Vec::from_iter(steps);
        steps.sort_by(|a, b| a.1.lift_s.total_cmp(&b.1.lift_s));
        for (side, step) in steps {
            let stride = gait.next_stride(side, step);
            gait.strides[side].push(stride);
        }
        gait
    }

    fn next_stride(&self, side: usize, step: &Footstep) -> Stride {
        let landed_m =
            |side: usize| self.strides[side].last().map_or(self.balls_m[side], |s| s.at(1.0));
        let pivot_m = landed_m(1 - side);
        let headings_rad = [step.lift_s, step.land_s].map(|s| self.footwork.heading_rad(s));
        let [lifting, landing] = headings_rad.map(Quat::from_rotation_y);
        let wanted_m =
            Vec3::new(step.x_cm, 0.0, step.z_cm) * self.m_from_cm + landing * self.balls_m[side];
        let mut to_m = landing.inverse() * (wanted_m - pivot_m);
        let is_home = wanted_m.abs_diff_eq(self.balls_m[side], 1e-3);
        if headings_rad[0] != headings_rad[1] && !is_home {
            to_m.x =
                (to_m.x * LEFTWARD[side]).max(LEAST_WIDTH_CM * self.m_from_cm) * LEFTWARD[side];
        }
        Stride {
            pivot_m,
            headings_rad,
            places_m: [lifting.inverse() * (landed_m(side) - pivot_m), to_m],
        }
    }

    fn feet(&self, time_s: f32) -> [Foot; 2] {
        let grounds_m = [0, 1].map(|side| self.ground_m(side, time_s));
        [0, 1].map(|side| self.foot(side, time_s, grounds_m))
    }

    /// The ball of a foot, or the place under it. It rises before it gathers speed, and stops before it
    /// lands.
    fn ground_m(&self, side: usize, time_s: f32) -> Vec3 {
        let begun = self.footwork.steps_begun(side, time_s);
        begun.last().map_or(self.balls_m[side], |step| {
            self.strides[side][begun.len() - 1].at(smootherstep(step.share(time_s)))
        })
    }

    fn foot(&self, side: usize, time_s: f32, grounds_m: [Vec3; 2]) -> Foot {
        let footwork = self.footwork;
        let facing = Quat::from_rotation_y(footwork.heading_rad(time_s));
        let (arc, lift_cm, pitch_rad) = self.swing(side, time_s);
        let [out_cm, up_cm, forward_cm, held] = footwork.raised[side].at(time_s);
        let beside_m = self.balls_m[side] - self.balls_m[1 - side];
        let held_m = Vec3::new(out_cm * LEFTWARD[side], 0.0, forward_cm) * self.m_from_cm;
        let held_m = grounds_m[1 - side] + facing * (beside_m + held_m / held.max(0.01));
        let ball_m = grounds_m[side].lerp(held_m, smoothstep(0.1, 1.0, held))
            + Vec3::Y * (lift_cm + up_cm) * self.m_from_cm;

        let heel_deg = footwork.heel_deg(side, time_s);
        let freedom = smoothstep(0.0, FREE_HEEL_DEG, heel_deg);
        let turnout_deg = footwork.turnouts[side].number_at(time_s) * LEFTWARD[side] * freedom;
        let orientation = facing
            * Quat::from_rotation_y(turnout_deg.to_radians())
            * self.orientations[side]
            * Quat::from_rotation_x(heel_deg.to_radians() + pitch_rad);
        let position_m = ball_m + orientation * self.ankles_m[side];
        let flight_m = jump_heights_cm(&self.jumps, time_s).1 * self.m_from_cm;
        let load = (1.0 - STEP_UNLOADING * arc) * (1.0 - HEEL_UNLOADING * freedom) * (1.01 - held);
        // With weight, only gravity lifts the hips in a jump, and a step's height tucks the legs.
        let tuck_m = if footwork.weight.is_some() { lift_cm * self.m_from_cm } else { 0.0 };
        let tilted_m = (Quat::from_rotation_x(heel_deg.to_radians()) * self.ankles_m[side]).y;
        Foot {
            target: FootTarget { position_m: position_m + Vec3::Y * flight_m, orientation },
            ground_m: grounds_m[side],
            rise_m: ball_m.y - self.balls_m[side].y + tilted_m - self.ankles_m[side].y - tuck_m,
            load: if footwork.weight.is_some() { load } else { 1.0 },
            on_ball: if footwork.weight.is_some() { freedom } else { 0.0 },
            toes_rad: heel_deg.to_radians() * smoothstep(1.0, 0.2, held),
        }
    }

    /// A foot's arc in its step from 0 to 1, its height in centimetres, and its pitch.
    fn swing(&self, side: usize, time_s: f32) -> (f32, f32, f32) {
        let Some((step, earlier)) = self.footwork.steps_begun(side, time_s).split_last() else {
            return (0.0, 0.0, 0.0);
        };
        let arc = self.footwork.arc(step, time_s);
        let is_backward = step.z_cm < earlier.last().map_or(0.0, |last| last.z_cm);
        let pitch_rad = PITCH_RAD_CM * step.height_cm * arc * (PI * step.share(time_s)).cos();
        (arc, step.height_cm * arc, if is_backward { -pitch_rad } else { pitch_rad })
    }

    /// How far the standing hips are behind the balls of the feet.
    fn hips_to_balls_m(&self) -> f32 {
        let hips = &self.retargeter.skeleton.joints[self.retargeter.joint_map[BodyPart::Hips]];
        self.balls_m[0].midpoint(self.balls_m[1]).z - hips.rest_m.z
    }

    /// `lean_m` is in the axes of the heading.
    fn place_hips(&self, pose: &mut Pose, time_s: f32, support_m: Vec3, lean_m: Vec3) {
        let footwork = self.footwork;
        let hips = self.retargeter.joint_map[BodyPart::Hips];
        let rest_m = self.retargeter.skeleton.joints[hips].rest_m;
        let facing = Quat::from_rotation_y(footwork.heading_rad(time_s));
        let standing_m = rest_m + pose.translations_m[hips] + self.onto_floor_m;
        let over_support_m = standing_m - self.balls_m[0].midpoint(self.balls_m[1]);
        let spring_cm = jump_heights_cm(&self.jumps, time_s).0 - footwork.bounce_cm(time_s, 0.0);
        let travel_m = (footwork.travel.vector_at(time_s) + Vec3::Y * spring_cm) * self.m_from_cm;
        pose.translations_m[hips] =
            support_m + facing * (over_support_m + lean_m + travel_m) - rest_m;
        pose.rotations[hips] = facing * pose.rotations[hips];
    }
}
