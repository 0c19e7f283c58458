//! Whoever is on the stage, and how they and the camera move from frame to frame.

use std::f32::consts::TAU;

use glam::Vec3;

use super::reveal;
use crate::avatar::{Animator, Layer, Mirroring, PortraitPose};
use crate::character::Blendshape::{EyeBlinkLeft, EyeBlinkRight};
use crate::landmarks::HeadAngles;
use crate::mesh::smoothstep;
use crate::scene::{Actor, FrameArea, Reveal, Shot};

const ZOOM_S: f32 = 0.9;
/// The close shot is this much of the way to the whole body's, to show the shoulders.
const CLOSE_WIDTH: f32 = 0.015;
/// Beyond this width of the shot, a frame costs about what the whole body's does.
const BODY_WIDTH: f32 = 0.65;
/// A gust at its strongest, and how long it takes to die down.
const GUST_M_S2: Vec3 = Vec3::new(7.0, 1.0, -4.0);
const GUST_S: f32 = 5.0;
/// The exponential rates at which the character follows a finger, turns by itself, and takes its place on
/// another screen.
const DRAG_RATE_PER_S: f32 = 12.0;
const RETURN_RATE_PER_S: f32 = 4.0;
const AREA_RATE_PER_S: f32 = 7.0;
/// It faces the front again this long after it was let go.
const RETURN_AFTER_S: f32 = 1.5;
const SPIN_S: f32 = 3.0;
/// A portrait that would catch both lids further down than this is taken up to so much earlier.
const BLINKING: f32 = 0.35;
const LONGEST_BLINK_S: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Face,
    Body,
}

/// What a screen wants of the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staging {
    pub framing: Framing,
    /// Whether the character plays its show. Otherwise it stands, and mirrors its visitor.
    pub performs: bool,
}

impl Staging {
    pub const FACE: Self = Self { framing: Framing::Face, performs: false };
    pub const BODY: Self = Self { framing: Framing::Body, performs: false };
    pub const SHOW: Self = Self { framing: Framing::Body, performs: true };
}

pub struct Playback {
    pub actor: Actor,
    pub animator: Animator,
    pub mirroring: Mirroring,
    pub time_s: f64,
    /// How long ago a face landed on it, while it is being revealed.
    pub morph_s: Option<f32>,
    pub shows_colliders: bool,
    /// From 0 on the face to 1 on the whole body.
    zoom: f32,
    /// None until it is first drawn.
    area: Option<FrameArea>,
    wanted_turn_rad: f32,
    /// Since it was last dragged.
    released_s: f32,
    spin_left_s: f32,
    gust_left_s: f32,
    /// The visitor's last pose with an eye open, and its time.
    open_eyed: Option<(f64, Layer)>,
}

impl Playback {
    /// `rest` is how its visitor holds their head.
    pub fn new(actor: Actor, rest: HeadAngles) -> Self {
        Self {
            animator: Animator::at(actor.avatar.clone(), 0.0),
            actor,
            mirroring: Mirroring::new(rest),
            time_s: 0.0,
            morph_s: None,
            shows_colliders: false,
            zoom: 0.0,
            area: None,
            wanted_turn_rad: 0.0,
            released_s: 0.0,
            spin_left_s: 0.0,
            gust_left_s: 0.0,
            open_eyed: None,
        }
    }

    pub fn set_actor(&mut self, actor: Actor) {
        self.animator.set_avatar(actor.avatar.clone());
        self.actor = actor;
    }

    pub fn framing(&self) -> Framing {
        if self.shot().width_for(&self.animator) > BODY_WIDTH {
            Framing::Body
        } else {
            Framing::Face
        }
    }

    /// To be called in each frame in which a finger holds it.
    pub fn drag_by(&mut self, angle_rad: f32) {
        self.wanted_turn_rad += angle_rad;
        (self.released_s, self.spin_left_s) = (0.0, 0.0);
    }

    /// Turns it once round.
    pub fn spin(&mut self) {
        self.spin_left_s = SPIN_S;
    }

    pub fn blow_gust(&mut self) {
        self.gust_left_s = GUST_S;
    }

    /// None unless its visitor drives it now.
    pub fn portrait_pose(&self) -> Option<PortraitPose> {
        let unblinking =
            self.open_eyed.filter(|(time_s, _)| self.time_s - time_s < LONGEST_BLINK_S);
        let layer = unblinking.map_or(self.animator.layer, |(_, layer)| layer);
        self.mirroring.is_live().then(|| PortraitPose::of(&layer))
    }

    pub fn shot(&self) -> Shot {
        Shot {
            width: CLOSE_WIDTH + (1.0 - CLOSE_WIDTH) * smoothstep(0.0, 1.0, self.zoom),
            // The operator looks at the colliders through a camera that holds still.
            directed: if self.shows_colliders { 0.0 } else { self.animator.show_weight },
            area: self.area.unwrap_or(FrameArea::WHOLE),
            reveal: self.morph_s.map_or(Reveal::DONE, reveal::morph_at),
            colliders: self.shows_colliders,
            ..Shot::FACE
        }
    }

    pub fn advance(&mut self, elapsed_s: f32, staging: Staging, area: FrameArea) {
        self.time_s += f64::from(elapsed_s);
        self.move_camera(elapsed_s, staging.framing, area);
        self.turn(elapsed_s);
        self.gust_left_s = (self.gust_left_s - elapsed_s).max(0.0);
        let animator = &mut self.animator;
        animator.sway.wind_m_s2 = GUST_M_S2 * smoothstep(0.0, 0.5 * GUST_S, self.gust_left_s);
        match self.morph_s {
            Some(morph_s) => {
                (animator.layer.expression, animator.idle_weight) = reveal::greeting_at(morph_s);
                animator.show_weight = 0.0;
            }
            None => self.mirroring.drive(animator, elapsed_s, staging.performs),
        }
        animator.seek(self.time_s);
        let lids = &animator.layer.expression;
        if lids[EyeBlinkLeft].min(lids[EyeBlinkRight]) < BLINKING {
            self.open_eyed = Some((self.time_s, animator.layer));
        }
    }

    fn move_camera(&mut self, elapsed_s: f32, framing: Framing, wanted: FrameArea) {
        let zoom_step = match framing {
            Framing::Face => -elapsed_s / ZOOM_S,
            Framing::Body => elapsed_s / ZOOM_S,
        };
        self.zoom = (self.zoom + zoom_step).clamp(0.0, 1.0);
        let (area, share) = (self.area.get_or_insert(wanted), eased(AREA_RATE_PER_S, elapsed_s));
        area.middle = area.middle.lerp(wanted.middle, share);
        area.size = area.size.lerp(wanted.size, share);
    }

    fn turn(&mut self, elapsed_s: f32) {
        self.released_s += elapsed_s;
        let spun = |left_s: f32| TAU * smoothstep(SPIN_S, 0.0, left_s);
        let mut rate = DRAG_RATE_PER_S;
        if self.spin_left_s > 0.0 {
            self.wanted_turn_rad += spun(self.spin_left_s - elapsed_s) - spun(self.spin_left_s);
            self.spin_left_s -= elapsed_s;
        } else if self.released_s > RETURN_AFTER_S && !self.shows_colliders {
            // The operator, who looks at colliders from behind, is the only one it stays turned for.
            self.wanted_turn_rad = (self.wanted_turn_rad / TAU).round() * TAU;
            rate = RETURN_RATE_PER_S;
        }
        let turn_rad = &mut self.animator.layer.turn_rad;
        *turn_rad += (self.wanted_turn_rad - *turn_rad) * eased(rate, elapsed_s);
    }
}

fn eased(rate_per_s: f32, elapsed_s: f32) -> f32 {
    1.0 - (-rate_per_s * elapsed_s).exp()
}
