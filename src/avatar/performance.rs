//! An avatar living through its show: the body from the clip, and the hair swinging after it.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Avatar, mien};
use crate::character::expression::Expression;
use crate::mesh::{Surface, smoothstep};
use crate::motion::Pose;
use crate::sway::{Chain, STEP_S, Sphere};

/// The hair hangs for this long before the show begins, so that it starts at rest.
const SETTLING_S: f32 = 1.5;
/// Hair has forgotten anything longer ago, so a later moment is reached from this far before it.
const MEMORY_S: f64 = 6.0;
/// How long one show takes to give way to another.
const CHANGE_S: f32 = 0.6;
/// What hair bounces off: a joint, a place from it, and a radius, on a figure of the usual size.
const COLLIDERS: [(&str, Vec3, f32); 4] = [
    ("Head", Vec3::new(0.0, 0.055, 0.035), 0.088),
    ("Neck", Vec3::new(0.0, 0.03, 0.005), 0.055),
    ("Spine2", Vec3::new(0.06, 0.09, 0.02), 0.1),
    ("Spine2", Vec3::new(-0.06, 0.09, 0.02), 0.1),
];

pub struct Performance {
    avatar: Arc<Avatar>,
    time_s: f64,
    /// When the show began, and the pose that it took over from.
    began: Option<(f64, Pose)>,
    chains: Vec<Chain>,
    /// The step that the chains have reached, and where the head was then.
    reached: Option<(i64, Affine3A)>,
    /// For each joint and then each bone of hair: where it takes a point of the resting avatar.
    palette: Vec<Affine3A>,
    /// What the face shows. Seeking sets it, and it may then be changed.
    pub expression: Expression,
}

impl Performance {
    /// Begins at a moment of the show.
    pub fn at(avatar: Arc<Avatar>, time_s: f64) -> Self {
        let mut performance = Self {
            chains: avatar.chains.clone(),
            avatar,
            time_s,
            began: None,
            reached: None,
            palette: Vec::new(),
            expression: Expression::NEUTRAL,
        };
        performance.seek(time_s);
        performance
    }

    /// Goes on with another avatar of the same visitor. If its show differs, that begins now.
    pub fn recast(&mut self, avatar: Arc<Avatar>) {
        let [before, after] =
            [&self.avatar, &avatar].map(|avatar| (&avatar.look.show, &avatar.look.style));
        if before != after {
            self.began = Some((self.time_s, self.pose_at(self.time_s)));
        }
        (self.chains, self.avatar, self.reached) = (avatar.chains.clone(), avatar, None);
        self.seek(self.time_s);
    }

    pub fn seek(&mut self, time_s: f64) {
        self.time_s = time_s;
        let step_of = |time_s: f64| (time_s / f64::from(STEP_S)) as i64;
        let (earliest, wanted) = (step_of((time_s - MEMORY_S).max(0.0)), step_of(time_s));
        let (reached, mut head) = match self.reached {
            Some((step, head)) if (earliest..=wanted).contains(&step) => (step, head),
            _ => (earliest, self.settle(earliest)),
        };
        for step in reached + 1..=wanted {
            head = self.swing(step);
        }
        self.reached = Some((wanted, head));

        self.palette = self.body_at(time_s);
        let to_audience = self.model_from_face().inverse().transform_vector3(Vec3::Z);
        self.expression = mien::at(time_s, self.avatar.look.seed, to_audience);
        // The hair is up to a step old, and is carried along with the head for the rest.
        let since = self.palette[self.avatar.head_joint] * head.inverse();
        self.palette.extend(
            self.chains.iter().flat_map(|chain| chain.bones(head)).map(|bone| since * bone),
        );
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

    fn body_at(&self, time_s: f64) -> Vec<Affine3A> {
        self.avatar.skeleton.posed_from_rest(&self.pose_at(time_s))
    }

    fn pose_at(&self, time_s: f64) -> Pose {
        let clip = &self.avatar.clip;
        let played = |time_s: f64| clip.pose_at(time_s.rem_euclid(clip.duration_s().into()) as f32);
        match &self.began {
            None => played(time_s),
            Some((began_s, before)) => before.blend(
                &played(time_s - began_s),
                smoothstep(0.0, CHANGE_S, (time_s - began_s) as f32),
            ),
        }
    }

    /// The head and the colliders at a step.
    fn surroundings(&self, step: i64) -> (Affine3A, Vec<Sphere>) {
        let Avatar { skeleton, scale, head_joint, .. } = &*self.avatar;
        let body = self.body_at(step as f64 * f64::from(STEP_S));
        let spheres = COLLIDERS.iter().filter_map(|&(name, offset_m, radius_m)| {
            let joint = skeleton.find(name)?;
            let centre =
                body[joint].transform_point3(skeleton.joints[joint].rest_m + offset_m * scale);
            Some(Sphere { centre, radius_m: radius_m * scale })
        });
        (body[*head_joint], spheres.collect())
    }

    fn settle(&mut self, step: i64) -> Affine3A {
        let (head, colliders) = self.surroundings(step);
        for chain in &mut self.chains {
            chain.reset(head);
            (0..(SETTLING_S / STEP_S) as u32).for_each(|_| chain.step(head, &colliders));
        }
        head
    }

    fn swing(&mut self, step: i64) -> Affine3A {
        let (head, colliders) = self.surroundings(step);
        self.chains.iter_mut().for_each(|chain| chain.step(head, &colliders));
        head
    }
}
