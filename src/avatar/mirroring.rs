//! Makes an avatar the mirror image of its visitor, and blends between that and its show.
//!
//! The tracker's poses are smooth already. They only come less often than frames, so the head eases
//! toward the latest one, and the shoulders follow it late and by a part.

use glam::{FloatExt, Vec3};

use super::{Animator, Layer};
use crate::character::Blendshape::{EyeBlinkLeft, EyeBlinkRight};
use crate::character::Expression;
use crate::landmarks::HeadAngles;
use crate::mesh::{quat_from_degrees, smoothstep};
use crate::mirror::FacePose;

/// The time constants with which the head and the chest follow.
const HEAD_LAG_S: f32 = 0.03;
const CHEST_LAG_S: f32 = 0.22;
/// The shares of the head's yaw, pitch and roll that the chest makes.
const CHEST_SHARES: Vec3 = Vec3::new(0.28, 0.12, 0.1);
/// The chest leans this far for each metre that the visitor moves sideways, up to a limit that keeps the
/// face in the picture.
const LEAN_DEG_PER_M: f32 = 70.0;
const MAX_LEAN_DEG: f32 = 7.0;
/// A standing avatar breathes by nodding its chest.
const BREATH_DEG: f32 = 0.45;
const BREATH_S: f32 = 4.2;
/// A pose is held for this long after the visitor was last seen.
const HOLD_S: f32 = 0.5;
/// How long the visitor takes to gain or lose the avatar, and the avatar to begin or end its show.
const TAKE_OVER_S: f32 = 0.35;
const SHOW_BLEND_S: f32 = 0.7;
/// A visitor who sits elsewhere from now on has stopped leaning after about this long.
const SETTLE_S: f32 = 4.0;

pub struct Mirroring {
    /// How the visitor holds their head when they look at the screen.
    rest: HeadAngles,
    /// Where their nose usually is, across the camera's picture.
    usual_x_m: Option<f32>,
    latest: Option<FacePose>,
    /// Whether a frame has shown the latest pose.
    is_shown: bool,
    unseen_s: f32,
    /// Yaw, pitch and roll, each over the stance.
    head_deg: Vec3,
    chest_deg: Vec3,
    /// From 0 to 1: how much of the avatar the visitor drives, and how much of its show it performs.
    control: f32,
    show: f32,
    breath_s: f32,
}

impl Mirroring {
    pub fn new(rest: HeadAngles) -> Self {
        Self {
            rest,
            usual_x_m: None,
            latest: None,
            is_shown: true,
            unseen_s: f32::INFINITY,
            head_deg: Vec3::ZERO,
            chest_deg: Vec3::ZERO,
            control: 0.0,
            show: 0.0,
            breath_s: 0.0,
        }
    }

    /// Takes the tracker's next pose. A blink between two frames is kept for the second.
    pub fn see(&mut self, mut pose: FacePose) {
        if let Some(unshown) = self.latest.filter(|_| !self.is_shown) {
            for lid in [EyeBlinkLeft, EyeBlinkRight] {
                pose.expression[lid] = pose.expression[lid].max(unshown.expression[lid]);
            }
        }
        (self.latest, self.is_shown, self.unseen_s) = (Some(pose), false, 0.0);
    }

    /// Whether the visitor drives the avatar now.
    pub fn is_live(&self) -> bool {
        self.unseen_s < HOLD_S
    }

    /// Sets the animator up for a frame that comes `elapsed_s` after the last. While it `performs`, the
    /// show has the body and the head, and the visitor keeps the face.
    pub fn drive(&mut self, animator: &mut Animator, elapsed_s: f32, performs: bool) {
        if performs && self.show == 0.0 {
            animator.restart_show();
        }
        self.show = step_toward(self.show, performs, elapsed_s / SHOW_BLEND_S);
        self.control = step_toward(self.control, self.is_live(), elapsed_s / TAKE_OVER_S);
        self.unseen_s += elapsed_s;
        self.breath_s = (self.breath_s + elapsed_s) % BREATH_S;
        self.is_shown = true;
        let expression = self.follow(elapsed_s);

        let [show, control] = [self.show, self.control].map(|share| smoothstep(0.0, 1.0, share));
        let breath_deg = BREATH_DEG * (std::f32::consts::TAU * self.breath_s / BREATH_S).sin();
        let turn = |degrees: Vec3| quat_from_degrees((degrees * (1.0 - show)).into());
        let chest = turn(self.chest_deg * control + Vec3::Y * breath_deg);
        animator.show_weight = show;
        animator.idle_weight = 1.0 - control;
        animator.layer = Layer {
            chest,
            head: chest.inverse() * turn(self.head_deg * control),
            expression: expression.scaled(control),
            ..animator.layer
        };
    }

    /// Eases the head and the chest toward the latest pose, and returns its expression.
    fn follow(&mut self, elapsed_s: f32) -> Expression {
        let Some(FacePose { angles, nose_m, expression, .. }) = self.latest else {
            return Expression::NEUTRAL;
        };
        let eased = |lag_s: f32| 1.0 - (-elapsed_s / lag_s).exp();
        let usual_x_m = self.usual_x_m.get_or_insert(nose_m.x);
        *usual_x_m = usual_x_m.lerp(nose_m.x, eased(SETTLE_S));
        // The camera's +X is the visitor's left. A mirror image leans to its own right for that.
        let lean_deg =
            (LEAN_DEG_PER_M * (nose_m.x - *usual_x_m)).clamp(-MAX_LEAN_DEG, MAX_LEAN_DEG);
        let head_deg = Vec3::new(
            self.rest.left_deg - angles.left_deg,
            angles.down_deg - self.rest.down_deg,
            -angles.roll_deg,
        );
        self.head_deg = self.head_deg.lerp(head_deg, eased(HEAD_LAG_S));
        self.chest_deg =
            self.chest_deg.lerp(head_deg * CHEST_SHARES + Vec3::Z * lean_deg, eased(CHEST_LAG_S));
        expression.mirrored()
    }
}

fn step_toward(share: f32, is_up: bool, step: f32) -> f32 {
    (share + if is_up { step } else { -step }).clamp(0.0, 1.0)
}
