//! Chains of joints that swing: inertia that decays, gravity, and a force back to the styled shape.
//!
//! A chain is stepped at one fixed rate, so it moves the same at any frame rate.

use glam::{Affine3A, Quat, Vec3};

pub const STEP_S: f32 = 1.0 / 120.0;

/// The share of a joint's correction that is taken from its parent's speed. Without it each parent
/// would act as infinitely heavy, and a swing would grow on its way down the chain.
const REACTION: f32 = 0.9;

#[derive(Clone, Copy, Debug)]
pub struct Forces {
    /// A joint's speed falls by a factor of e this many times a second.
    pub decay: f32,
    /// In metres a second squared.
    pub gravity: f32,
    /// The acceleration toward the styled shape, for each metre away from it.
    pub return_force: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius_m: f32,
}

#[derive(Clone, Debug)]
pub struct Chain {
    /// The styled shape on the resting body. The first joint is pinned.
    rest: Vec<Vec3>,
    forces: Forces,
    /// How far the joints keep from any collider.
    radius_m: f32,
    joints: Vec<Vec3>,
    /// The joints one step ago.
    before: Vec<Vec3>,
}

impl Chain {
    pub fn new(rest: Vec<Vec3>, forces: Forces, radius_m: f32) -> Self {
        Self { joints: rest.clone(), before: rest.clone(), rest, forces, radius_m }
    }

    /// Moves the styled shape to another space.
    pub fn transform(&mut self, new_from_old: Affine3A) {
        self.rest.iter_mut().for_each(|joint| *joint = new_from_old.transform_point3(*joint));
        self.reset(Affine3A::IDENTITY);
    }

    /// Puts the chain at a standstill in its styled shape.
    pub fn reset(&mut self, posed_from_rest: Affine3A) {
        self.joints =
            self.rest.iter().map(|joint| posed_from_rest.transform_point3(*joint)).collect();
        self.before.clone_from(&self.joints);
    }

    /// Advances by [`STEP_S`], hanging from a part of the body that is now at `posed_from_rest`.
    pub fn step(&mut self, posed_from_rest: Affine3A, colliders: &[Sphere]) {
        let Forces { decay, gravity, return_force } = self.forces;
        let kept = (-decay * STEP_S).exp();
        for i in 0..self.joints.len() {
            let (now, styled) = (self.joints[i], posed_from_rest.transform_point3(self.rest[i]));
            let pull = Vec3::NEG_Y * gravity + (styled - now) * return_force;
            let free = now + (now - self.before[i]) * kept + pull * STEP_S * STEP_S;
            self.before[i] = now;
            self.joints[i] = if i == 0 { styled } else { self.constrained(i, free, colliders) };
            if i > 0 {
                self.before[i - 1] += (self.joints[i] - free) * REACTION;
            }
        }
    }

    /// Where joint `i` may be: outside the colliders, and at its length from its parent.
    fn constrained(&self, i: usize, free: Vec3, colliders: &[Sphere]) -> Vec3 {
        let outside = colliders.iter().fold(free, |joint, sphere| {
            sphere.centre
                + (joint - sphere.centre).clamp_length_min(sphere.radius_m + self.radius_m)
        });
        let (parent, length_m) = (self.joints[i - 1], self.rest[i].distance(self.rest[i - 1]));
        parent + (outside - parent).normalize_or(Vec3::NEG_Y) * length_m
    }

    /// One skinning transform a bone. Each is its parent's, swung the shortest way, so nothing twists.
    pub fn bones(&self, posed_from_rest: Affine3A) -> impl Iterator<Item = Affine3A> {
        let mut turn = Quat::from_mat3a(&posed_from_rest.matrix3);
        self.rest.windows(2).zip(self.joints.windows(2)).map(move |(rest, now)| {
            let [from, to] =
                [turn * (rest[1] - rest[0]), now[1] - now[0]].map(|v| v.normalize_or(Vec3::NEG_Y));
            turn = (Quat::from_rotation_arc(from, to) * turn).normalize();
            Affine3A::from_rotation_translation(turn, now[0] - turn * rest[0])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORCES: Forces = Forces { decay: 3.5, gravity: 9.8, return_force: 25.0 };

    fn hanging() -> Chain {
        Chain::new((0..6).map(|i| Vec3::new(0.0, -0.05 * i as f32, -0.1)).collect(), FORCES, 0.01)
    }

    /// How far the tip is past its styled place at each step, after the head turns in a quarter second.
    fn tip_after_a_turn(chain: &mut Chain) -> Vec<f32> {
        let step = |step: u32| {
            let head = Affine3A::from_rotation_y(0.8 * (step as f32 * STEP_S / 0.25).min(1.0));
            chain.step(head, &[]);
            for bone in chain.joints.windows(2) {
                assert!((bone[0].distance(bone[1]) - 0.05).abs() < 1e-5);
            }
            head.transform_point3(chain.rest[5]).x - chain.joints[5].x
        };
        (0..600).map(step).collect()
    }

    #[test]
    fn tip_lags_overshoots_and_settles_at_its_length() {
        let past_m = tip_after_a_turn(&mut hanging());
        assert!(past_m[20] < -0.01, "{}", past_m[20]);
        assert!(past_m.iter().any(|past_m| *past_m > 0.003));
        assert!(past_m[599].abs() < 1e-3);
    }

    #[test]
    fn chain_lies_over_a_sphere_in_its_way() {
        let (mut chain, sphere) =
            (hanging(), Sphere { centre: Vec3::new(0.0, -0.2, -0.08), radius_m: 0.05 });
        (0..400).for_each(|_| chain.step(Affine3A::IDENTITY, &[sphere]));
        assert!(chain.joints.iter().all(|joint| joint.distance(sphere.centre) > 0.058));
    }

    #[test]
    fn bones_carry_the_styled_joints_to_the_swung_ones() {
        let (mut chain, head) = (hanging(), Affine3A::from_rotation_z(0.5));
        (0..10).for_each(|_| chain.step(head, &[]));
        for (i, bone) in chain.bones(head).enumerate() {
            assert!(
                bone.transform_point3(chain.rest[i + 1]).abs_diff_eq(chain.joints[i + 1], 1e-4)
            );
        }
    }

    #[test]
    fn zero_length_bone_stays_finite() {
        let mut chain = Chain::new(vec![Vec3::ZERO; 3], FORCES, 0.0);
        chain.step(Affine3A::IDENTITY, &[]);
        assert!(chain.bones(Affine3A::IDENTITY).all(|bone| bone.is_finite()));
    }
}
