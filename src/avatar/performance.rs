//! An avatar living through its show: the body from the clip, and the hair swinging after it.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Avatar, mien};
use crate::character::expression::Expression;
use crate::mesh::{Surface, smoothstep};
use crate::motion::Pose;
use crate::sway::Sway;

/// Hair has forgotten anything longer ago, so a later moment is reached from this far before it,
const MEMORY_S: f64 = 6.0;
/// in frames this long.
const STRIDE_S: f64 = 0.25;
/// How long one show takes to give way to another.
const CHANGE_S: f32 = 0.6;

pub struct Performance {
    avatar: Arc<Avatar>,
    time_s: f64,
    /// When the show began, and the pose that it took over from.
    began: Option<(f64, Pose)>,
    /// How far it was turned in the last frame.
    turned_rad: f32,
    /// For each joint and then each swaying bone: where it takes a point of the resting avatar.
    palette: Vec<Affine3A>,
    /// What the face shows. Seeking sets it, and it may then be changed.
    pub expression: Expression,
    /// How far the next frame is turned about the middle of the stage, toward the avatar's left.
    pub turn_rad: f32,
    /// Its wind, forces and colliders may be changed between frames.
    pub sway: Sway,
}

impl Performance {
    /// Begins at a moment of the show.
    pub fn at(avatar: Arc<Avatar>, time_s: f64) -> Self {
        let mut performance = Self {
            sway: avatar.sway.clone(),
            avatar,
            time_s,
            began: None,
            turned_rad: 0.0,
            palette: Vec::new(),
            expression: Expression::NEUTRAL,
            turn_rad: 0.0,
        };
        for strides in (0..=(time_s.min(MEMORY_S) / STRIDE_S).ceil() as u32).rev() {
            performance.seek((time_s - f64::from(strides) * STRIDE_S).max(0.0));
        }
        performance
    }

    /// Goes on with another avatar of the same visitor. If its show differs, that begins now.
    pub fn recast(&mut self, avatar: Arc<Avatar>) {
        let [before, after] =
            [&self.avatar, &avatar].map(|avatar| (&avatar.look.show, &avatar.look.style));
        if before != after {
            self.began =
                Some((self.time_s, pose_at(&self.avatar, self.began.as_ref(), self.time_s)));
        }
        (self.sway, self.avatar) = (avatar.sway.clone(), avatar);
        self.seek(self.time_s);
    }

    pub fn seek(&mut self, frame_s: f64) {
        self.sway.advance(frame_s, |time_s, body| {
            let to_go = ((frame_s - time_s) / (frame_s - self.time_s).max(1e-6)).min(1.0) as f32;
            let turn = Affine3A::from_rotation_y(
                self.turn_rad + (self.turned_rad - self.turn_rad) * to_go,
            );
            let posed = self.avatar.skeleton.posed_from_rest(&pose_at(
                &self.avatar,
                self.began.as_ref(),
                time_s,
            ));
            body.iter_mut().zip(posed).for_each(|(joint, posed)| *joint = turn * posed);
        });
        (self.time_s, self.turned_rad) = (frame_s, self.turn_rad);
        self.palette.clear();
        self.palette.extend(self.sway.palette());
        let to_audience = self.model_from_face().inverse().transform_vector3(Vec3::Z);
        self.expression = mien::at(frame_s, self.avatar.look.seed, to_audience);
    }

    pub fn avatar(&self) -> &Arc<Avatar> {
        &self.avatar
    }

    pub fn palette(&self) -> &[Affine3A] {
        &self.palette
    }

    /// Takes the scan to where the face is now.
    pub fn model_from_face(&self) -> Affine3A {
        self.palette[self.avatar.head_joint] * self.avatar.model_from_face
    }

    /// Every part as it is now.
    pub fn surfaces(&self) -> Vec<Surface> {
        let posed = self.avatar.parts.iter().map(|part| {
            let mut surface = part.surface.clone();
            for (all, strength) in part.expressions.iter().zip(self.expression.0) {
                all.iter().for_each(|moved| {
                    surface.mesh.positions[moved.vertex] += moved.position * strength
                });
            }
            for (position, influence) in surface.mesh.positions.iter_mut().zip(&part.influences) {
                let moved = influence
                    .joints
                    .map(|joint| self.palette[usize::from(joint)].transform_point3(*position));
                *position =
                    moved.iter().zip(influence.weights).map(|(moved, weight)| moved * weight).sum();
            }
            surface
        });
        posed.collect()
    }
}

fn pose_at(Avatar { clip, .. }: &Avatar, began: Option<&(f64, Pose)>, time_s: f64) -> Pose {
    let played = |time_s: f64| clip.pose_at(time_s.rem_euclid(clip.duration_s().into()) as f32);
    match began {
        None => played(time_s),
        Some((began_s, before)) => before
            .blend(&played(time_s - began_s), smoothstep(0.0, CHANGE_S, (time_s - began_s) as f32)),
    }
}
