//! Poses an avatar for each frame: it samples the show, adds the layers, sways, and skins.
//!
//! Each step is a function of the one before. A frame allocates nothing.

use std::sync::Arc;

use glam::{Affine3A, FloatExt, Quat, Vec3};

use super::{Avatar, PortraitPose, idle_face};
use crate::character::{Expression, TwistJoint};
use crate::mesh::{Surface, quat_from_degrees, smoothstep};
use crate::motion::{CameraCue, Lighting, Pose};
use crate::sway::Sway;

/// A moment of a show is reached by simulating what sways from the show's start, or for this long if
/// that is earlier. A new avatar in a running show has the shorter time.
const WARM_UP_S: f64 = 20.0;
const SHORT_WARM_UP_S: f64 = 1.5;
/// The frames of a warm-up.
const WARM_UP_FRAME_S: f64 = 0.25;
/// One that begins within a show eases into it from the stance over this long. A skirt that was put
/// straight onto legs that are apart would hang between them.
const WARM_UP_EASING_S: f64 = 1.0;
/// How long one show takes to give way to another.
const CROSSFADE_S: f32 = 0.6;
/// The share of a layer's head rotation that the neck makes.
const NECK_SHARE: f32 = 0.4;
/// In a portrait the shoulders are turned, and the head turns most of the way back, nods and tilts.
const PORTRAIT_TURN_DEG: f32 = -18.0;
const PORTRAIT_HEAD_DEG: [f32; 3] = [11.0, 1.0, 2.0];

/// What is added to the running show. It never seeks the show or replaces any of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layer {
    /// Turns the whole avatar about the middle of the stage, toward its left.
    pub turn_rad: f32,
    /// Turns the chest, and all that it carries.
    pub chest: Quat,
    /// Turns the head, in the axes of the head as the show has posed it. The neck takes a share.
    pub head: Quat,
    pub expression: Expression,
}

pub struct Animator {
    /// Added to the next frame. What sways sees it change smoothly from the last frame's.
    pub layer: Layer,
    /// From 0 to 1: how much the face blinks, glances and smiles by itself.
    pub idle_weight: f32,
    /// From 0 to 1: how much of the show's own expression the face takes.
    pub show_face_weight: f32,
    /// From 0, where it stands as every show begins, to 1, where it performs.
    pub show_weight: f32,
    /// Its wind, forces and collisions may be changed between frames.
    pub sway: Sway,
    avatar: Arc<Avatar>,
    crossfade: Option<Crossfade>,
    /// The time and the layer of the current frame.
    time_s: f64,
    applied: Layer,
    applied_show_weight: f32,
    stance: Stance,
    /// The buffer that the show is sampled into.
    pose: Pose,
    palette: Vec<Affine3A>,
    expression: Expression,
}

/// The pose in which every show begins.
struct Stance {
    pose: Pose,
    model_from_face: Affine3A,
}

impl Stance {
    fn of(avatar: &Avatar) -> Self {
        let pose = avatar.performance.clip.pose_at(0.0);
        let head = avatar.skeleton.posed_from_rest(&pose)[avatar.head_joint()];
        Self { pose, model_from_face: head * avatar.model_from_face }
    }
}

/// A change of show: when the new one began, and the pose that it took over from.
struct Crossfade {
    began_s: f64,
    from: Pose,
}

impl Animator {
    /// Begins at a moment of the show.
    pub fn at(avatar: Arc<Avatar>, time_s: f64) -> Self {
        Self::with_layer(avatar, time_s, Layer::default())
    }

    /// Begins at a moment of the show, as if `layer` had always been there.
    pub fn with_layer(avatar: Arc<Avatar>, time_s: f64, layer: Layer) -> Self {
        let mut animator = Self {
            layer,
            idle_weight: 1.0,
            show_face_weight: 1.0,
            show_weight: 1.0,
            applied_show_weight: 1.0,
            stance: Stance::of(&avatar),
            sway: avatar.sway.clone(),
            pose: avatar.performance.clip.pose_at(0.0),
            avatar,
            crossfade: None,
            time_s,
            applied: layer,
            palette: Vec::new(),
            expression: Expression::NEUTRAL,
        };
        animator.warm_up(WARM_UP_S);
        animator
    }

    /// In the pose that its look has for a portrait.
    pub fn portrait(avatar: Arc<Avatar>) -> Self {
        Self::posing(avatar.clone(), avatar.look.portrait_pose.as_ref())
    }

    /// In the pose that its visitor struck. Without one it is a slight turn and a small smile, with the
    /// eyes on a camera toward +Z.
    pub fn posing(avatar: Arc<Avatar>, pose: Option<&PortraitPose>) -> Self {
        if let Some(layer) = pose.map(PortraitPose::layer) {
            return Self::with_layer(avatar, 0.0, layer);
        }
        let head = quat_from_degrees(PORTRAIT_HEAD_DEG);
        let layer = Layer { turn_rad: PORTRAIT_TURN_DEG.to_radians(), head, ..Layer::default() };
        let mut animator = Self::with_layer(avatar, 0.0, layer);
        animator.layer.expression = idle_face::posing(animator.to_audience());
        animator.seek(0.0);
        animator
    }

    /// Goes on with another avatar of the same visitor. If its playlist differs, that begins now.
    pub fn set_avatar(&mut self, avatar: Arc<Avatar>) {
        let (old, new) = (&self.avatar.look, &avatar.look);
        if (&old.playlist, &old.style) != (&new.playlist, &new.style) {
            self.restart_show();
        }
        self.sway = avatar.sway.clone();
        self.stance = Stance::of(&avatar);
        self.avatar = avatar;
        self.warm_up(if self.applied_show_weight > 0.0 { SHORT_WARM_UP_S } else { 0.0 });
    }

    /// Makes the current frame, after simulating what sways for up to `length_s` before it.
    fn warm_up(&mut self, length_s: f64) {
        let (end_s, show_weight) = (self.time_s, self.show_weight);
        let start_s = (end_s - length_s).max(0.0);
        for frames_left in (1..=((end_s - start_s) / WARM_UP_FRAME_S).ceil() as u32).rev() {
            let time_s = (end_s - f64::from(frames_left) * WARM_UP_FRAME_S).max(start_s);
            if start_s > 0.0 {
                self.show_weight =
                    show_weight * ((time_s - start_s) / WARM_UP_EASING_S).min(1.0) as f32;
            }
            if time_s == start_s {
                self.applied_show_weight = self.show_weight;
            }
            self.seek(time_s);
        }
        self.show_weight = show_weight;
        self.seek(end_s);
    }

    /// Crossfades to the beginning of the playlist.
    pub fn restart_show(&mut self) {
        sample(&self.avatar, self.crossfade.as_ref(), self.time_s, &mut self.pose);
        self.pose.move_toward(&self.stance.pose, 1.0 - self.applied_show_weight);
        self.crossfade = Some(Crossfade { began_s: self.time_s, from: self.pose.clone() });
    }

    /// Makes the frame for a time of the show.
    pub fn seek(&mut self, frame_s: f64) {
        let avatar = &*self.avatar;
        // The sway solver asks for the body at each of its own steps since the last frame.
        self.sway.advance(frame_s, |step_s, body| {
            let to_go = ((frame_s - step_s) / (frame_s - self.time_s).max(1e-6)).min(1.0) as f32;
            sample(avatar, self.crossfade.as_ref(), step_s, &mut self.pose);
            let show_weight = self.show_weight.lerp(self.applied_show_weight, to_go);
            self.pose.move_toward(&self.stance.pose, 1.0 - show_weight);
            add_chest_turn(
                avatar,
                self.layer.chest.lerp(self.applied.chest, to_go),
                &mut self.pose,
            );
            add_head_turn(avatar, self.layer.head.lerp(self.applied.head, to_go), &mut self.pose);
            untwist(avatar, &mut self.pose);
            avatar.skeleton.write_palette(&self.pose, body);
            let turn_rad = self.layer.turn_rad * (1.0 - to_go) + self.applied.turn_rad * to_go;
            let turn = Affine3A::from_rotation_y(turn_rad);
            for joint in body {
                *joint = turn * *joint;
            }
        });
        self.time_s = frame_s;
        self.applied = self.layer;
        self.applied_show_weight = self.show_weight;
        self.palette.clear();
        self.palette.extend(self.sway.palette());

        let (performed, presence) = self.avatar.performance.face_at(self.show_time_s());
        let show_weight = self.applied_show_weight;
        let smiling = 1.0 - presence * show_weight;
        let idle = idle_face::at(frame_s, self.avatar.look.seed, self.to_audience(), smiling);
        self.expression = idle.scaled(self.idle_weight);
        self.expression += performed.scaled(show_weight * self.show_face_weight);
        self.expression += self.layer.expression;
    }

    pub fn avatar(&self) -> &Arc<Avatar> {
        &self.avatar
    }

    /// How far this frame is into the loop of the playlist.
    pub fn show_time_s(&self) -> f32 {
        let began_s = self.crossfade.as_ref().map_or(0.0, |crossfade| crossfade.began_s);
        (self.time_s - began_s).rem_euclid(self.avatar.duration_s()) as f32
    }

    /// What the show asks of its camera in this frame.
    pub fn camera_cue(&self) -> CameraCue {
        self.avatar.performance.camera_at(self.show_time_s())
    }

    /// What the show asks of the lights in this frame.
    pub fn lighting(&self) -> Lighting {
        let lighting = self.avatar.performance.lighting_at(self.show_time_s());
        Lighting::NEUTRAL.lerp(lighting, self.applied_show_weight)
    }

    /// The skinning matrices of this frame: one for each joint, and then for each swaying bone.
    pub fn palette(&self) -> &[Affine3A] {
        &self.palette
    }

    /// The blendshape weights of this frame.
    pub fn expression(&self) -> &Expression {
        &self.expression
    }

    /// Takes the scan to where the face is in this frame.
    pub fn model_from_face(&self) -> Affine3A {
        self.palette[self.avatar.head_joint()] * self.avatar.model_from_face
    }

    /// Where a camera takes a point of the scan to be. It follows a show, but holds still for an avatar
    /// that stands, or it would undo each lean of the visitor's.
    pub fn followed_point_m(&self, point_m: Vec3) -> Vec3 {
        let standing =
            Affine3A::from_rotation_y(self.applied.turn_rad) * self.stance.model_from_face;
        let [standing_m, moving_m] = [standing, self.model_from_face()]
            .map(|model_from_face| model_from_face.transform_point3(point_m));
        standing_m.lerp(moving_m, self.applied_show_weight)
    }

    /// Where a camera that follows the show smoothly takes a point of the scan to be, and how far it
    /// takes the hips to have gone.
    pub fn smoothly_followed_m(&self, point_m: Vec3) -> [Vec3; 2] {
        let [head_m, hips_m] = (self.avatar.performance.followed_m(self.show_time_s()))
            .map(|moved_m| moved_m * self.applied_show_weight);
        [self.stance.model_from_face.transform_point3(point_m) + head_m, hips_m]
            .map(|point_m| Quat::from_rotation_y(self.applied.turn_rad) * point_m)
    }

    /// The height that a camera must allow for: the highest that the hands come in the playlist, or none
    /// while the avatar stands.
    pub fn reach_m(&self) -> f32 {
        self.avatar.performance.reach_m * self.applied_show_weight
    }

    /// Spheres that stand for the hips and the feet in this frame, as centres and radii.
    pub fn contact_spheres(&self) -> [(Vec3, f32); 5] {
        const RADII_M: [f32; 5] = [0.42, 0.075, 0.055, 0.075, 0.055];
        std::array::from_fn(|i| {
            let joint = self.avatar.ground_joints[i];
            (
                self.palette[joint].transform_point3(self.avatar.rest_m(joint)),
                RADII_M[i] * self.avatar.scale,
            )
        })
    }

    /// The stage's +Z, in the axes of the face.
    fn to_audience(&self) -> Vec3 {
        self.model_from_face().inverse().transform_vector3(Vec3::Z)
    }

    /// Every part in this frame, morphed and skinned on the CPU as the vertex shader does it.
    pub fn surfaces(&self) -> Vec<Surface> {
        let posed = self.avatar.parts.iter().map(|part| {
            let mut surface = part.surface.clone();
            let positions = &mut surface.mesh.positions;
            for (target, weight) in part.morph_targets.iter().zip(self.expression.0) {
                for delta in target {
                    positions[delta.vertex] += delta.position * weight;
                }
            }
            for (position, influence) in positions.iter_mut().zip(&part.influences) {
                *position = influence.skin(*position, &self.palette);
            }
            surface
        });
        posed.collect()
    }
}

fn sample(avatar: &Avatar, crossfade: Option<&Crossfade>, time_s: f64, pose: &mut Pose) {
    let show_s = time_s - crossfade.map_or(0.0, |crossfade| crossfade.began_s);
    avatar.performance.clip.sample(show_s.rem_euclid(avatar.duration_s()) as f32, pose);
    if let Some(Crossfade { from, .. }) = crossfade {
        pose.move_toward(from, smoothstep(CROSSFADE_S, 0.0, show_s as f32));
    }
}

fn add_chest_turn(avatar: &Avatar, turn: Quat, pose: &mut Pose) {
    for joint in avatar.spine_joints {
        pose.turn(joint, Quat::IDENTITY.lerp(turn, 0.5));
    }
}

fn add_head_turn(avatar: &Avatar, turn: Quat, pose: &mut Pose) {
    let [neck, head] = avatar.neck_joints;
    let neck_share = Quat::IDENTITY.lerp(turn, NECK_SHARE);
    // The neck's share is brought into the neck's axes, so that the head ends up turned by exactly `turn`.
    let neck_from_head = pose.rotation(head);
    pose.turn(neck, neck_from_head * neck_share * neck_from_head.inverse());
    pose.turn(head, neck_share.inverse() * turn);
}

/// Turns each twist joint back by as much as its limb is turned about its own length.
fn untwist(avatar: &Avatar, pose: &mut Pose) {
    for &TwistJoint { joint, limb, tip } in &avatar.twist_joints {
        let rotation = pose.rotation(limb);
        let about_bone = rotation.xyz().project_onto(avatar.rest_m(tip) - avatar.rest_m(limb));
        let twist = about_bone.extend(rotation.w).normalize_or(glam::Vec4::W);
        pose.turn(joint, Quat::from_vec4(twist).inverse());
    }
}
