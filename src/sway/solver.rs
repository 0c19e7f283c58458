//! One step of a swaying thing: forces, then springs, then collisions, and lengths last of all.

use std::f64::consts::TAU;

use glam::{Affine3A, Vec3, Vec3A};

use super::collider::{Bounds, Gap};
use super::near::Near;
use super::rig::{Joint, Link};
use super::{ChainGroup, ColliderKind, CollisionSwitches, Forces, STEP_S, Shape};

/// The share of a bone's pull on its joint that the parent feels too. Without it each parent would act
/// as infinitely heavy, and a swing would grow on its way down the chain.
pub const REACTION: f32 = 0.9;
/// No body moves or turns this far in a step, so one that does was put there.
const TELEPORT_M: f32 = 0.15;
const TELEPORT_RAD: f32 = 0.5;
/// No joint gets this far from the others' bounds within a step.
const REACH_M: f32 = 0.15;
/// A joint that is wedged between colliders is pushed out of each in turn, this often at most,
const ROUNDS: usize = 32;
/// until it is no deeper than this in any.
const TOUCHING_M: f32 = 2e-4;
/// The rates at which the wind swells and veers. They share no short period.
const GUSTS_HZ: [f64; 3] = [0.43, 1.13, 1.91];

/// The air at one moment.
#[derive(Clone, Copy)]
pub struct Wind {
    mean_m_s2: Vec3A,
    phases_rad: [f32; 3],
}

impl Wind {
    pub fn at(time_s: f64, mean_m_s2: Vec3) -> Self {
        Self {
            mean_m_s2: mean_m_s2.into(),
            phases_rad: GUSTS_HZ.map(|hz| (TAU * (time_s * hz).fract()) as f32),
        }
    }

    /// Each chain feels a gust a little after the last, which makes a sheet ripple.
    fn on_chain(&self, chain: usize) -> Vec3A {
        if self.mean_m_s2 == Vec3A::ZERO {
            return Vec3A::ZERO;
        }
        let [swell, veer, flutter] =
            [0, 1, 2].map(|gust| (self.phases_rad[gust] + 0.45 * (gust * chain) as f32).sin());
        self.mean_m_s2 * (1.0 + 0.35 * swell + 0.3 * flutter)
            + self.mean_m_s2.cross(Vec3A::Y) * 0.35 * veer
    }
}

impl ChainGroup {
    /// Takes it along with the body just as it is, to a standstill.
    pub(super) fn carry(&mut self, body: &[Affine3A]) {
        let new_from_old = body[self.carriers[0]] * self.anchor.inverse();
        for joint in &mut self.joints {
            // What is left of its speed is the weight of the joints below.
            joint.speed_m_s = new_from_old.matrix3
                * (joint.speed_m_s - (joint.place_m - joint.before_m) / STEP_S);
            joint.place_m = new_from_old.transform_point3a(joint.place_m);
            joint.before_m = joint.place_m;
        }
        self.anchor = body[self.carriers[0]];
    }

    pub(super) fn step(
        &mut self,
        body: &[Affine3A],
        shapes: &[Shape],
        collisions: CollisionSwitches,
        wind: Wind,
    ) {
        if self.was_teleported_to(body[self.carriers[0]]) {
            self.carry(body);
        }
        self.anchor = body[self.carriers[0]];
        self.integrate(body[self.carriers[1]], wind);
        self.pull_springs();
        self.find_near(shapes, collisions);
        let links = [(collisions.tubes, &self.tubes), (collisions.rings, &self.springs)];
        for link in links.into_iter().filter(|(is_solid, _)| *is_solid).flat_map(|(_, links)| links)
        {
            push_out(link, &mut self.joints, &self.near);
        }
        for root in self.joints.iter_mut().step_by(self.chain_length) {
            root.place_m = self.anchor.transform_point3a(root.rest_m);
        }
        // Row by row, so that no joint waits for the one just before it.
        for index in 1..self.chain_length {
            for chain in self.joints.chunks_exact_mut(self.chain_length) {
                let (parent_m, joint) = (chain[index - 1].place_m, &mut chain[index]);
                let held_m = at_length(joint, parent_m, joint.place_m);
                let pull_m = held_m - joint.place_m;
                joint.place_m = outside(joint, parent_m, held_m, &self.near);
                joint.speed_m_s = (joint.place_m - joint.before_m) * STEP_S.recip();
                chain[index - 1].speed_m_s -= pull_m * (REACTION / STEP_S);
            }
        }
    }

    /// Runs on from the last step to the frame. The frame obeys every limit, and the next step does
    /// not depend on it.
    pub(super) fn present(
        &mut self,
        body: &[Affine3A],
        shapes: &[Shape],
        collisions: CollisionSwitches,
        since_s: f32,
    ) {
        if self.was_teleported_to(body[self.carriers[0]]) {
            self.carry(body);
        }
        self.find_near(shapes, collisions);
        for chain in self.joints.chunks_mut(self.chain_length) {
            let mut parent_m = body[self.carriers[0]].transform_point3a(chain[0].rest_m);
            chain[0].shown_m = parent_m;
            for joint in &mut chain[1..] {
                let ahead_m = joint.before_m.lerp(joint.place_m, 1.0 + since_s / STEP_S);
                joint.shown_m =
                    outside(joint, parent_m, at_length(joint, parent_m, ahead_m), &self.near);
                parent_m = joint.shown_m;
            }
        }
    }

    fn was_teleported_to(&self, anchor: Affine3A) -> bool {
        let [before_m, now_m] =
            [self.anchor, anchor].map(|at| at.transform_point3a(self.joints[0].rest_m));
        now_m.distance(before_m) > TELEPORT_M * self.size
            || !anchor.matrix3.abs_diff_eq(self.anchor.matrix3, TELEPORT_RAD)
    }

    /// Moves each joint as if nothing held it.
    fn integrate(&mut self, lies_on: Affine3A, wind: Wind) {
        let Forces { decay, gravity, return_force, .. } = self.forces;
        let kept = (-decay * STEP_S).exp();
        for (number, chain) in self.joints.chunks_mut(self.chain_length).enumerate() {
            let weather = (Vec3A::NEG_Y * gravity + wind.on_chain(number)) * self.size;
            chain[0].place_m = self.anchor.transform_point3a(chain[0].rest_m);
            for joint in &mut chain[1..] {
                let hanging_m = self.anchor.transform_point3a(joint.helper_m);
                let lying_m = lies_on.transform_point3a(joint.helper_m);
                let pull = (hanging_m.lerp(lying_m, joint.lying) - joint.place_m) * return_force;
                joint.before_m = joint.place_m;
                joint.place_m += (joint.speed_m_s * kept + (weather + pull) * STEP_S) * STEP_S;
            }
        }
    }

    fn pull_springs(&mut self) {
        // Each end closes this share of the stretch. It stays under a half however stiff they are.
        let stiffness = self.forces.springs * STEP_S * STEP_S;
        let share = stiffness / (1.0 + 2.0 * stiffness);
        for &Link { joints: [a, b], length_m, .. } in &self.springs {
            let (along, apart_m) =
                (self.joints[b].place_m - self.joints[a].place_m).normalize_and_length();
            self.joints[a].place_m += along * (apart_m - length_m) * share;
            self.joints[b].place_m -= along * (apart_m - length_m) * share;
        }
    }

    fn find_near(&mut self, shapes: &[Shape], collisions: CollisionSwitches) {
        let bounds =
            Bounds::around(self.joints.iter().map(|joint| joint.place_m), REACH_M * self.size);
        let minded = self.collides_with.iter().map(|&index| shapes[index]);
        self.near.replace(
            minded.filter(|shape| {
                collisions.colliders[shape.kind as usize] && shape.may_reach(bounds)
            }),
        );
    }
}

/// Keeps a collider from slipping between the two joints of a link.
fn push_out(link: &Link, joints: &mut [Joint], near: &Near) {
    let mut line_m = [joints[link.joints[0]].place_m, joints[link.joints[1]].place_m];
    let bounds = Bounds::around(line_m, link.radius_m);
    // The floor and the guard are too large to slip anywhere.
    let can_slip =
        |shape: &&Shape| matches!(shape.kind, ColliderKind::Sphere | ColliderKind::Cylinder);
    for shape in near.reaching(bounds).filter(can_slip) {
        let (share, nearest_m) = shape.nearest_on(line_m);
        if let Some(Gap { width_m, outward }) = shape.gap_under(link.radius_m, nearest_m) {
            let shares = [1.0 - share, share];
            let push_m =
                outward * (link.radius_m - width_m) / (shares[0].powi(2) + shares[1].powi(2));
            for end in [0, 1] {
                line_m[end] += push_m * shares[end];
                joints[link.joints[end]].place_m = line_m[end];
            }
        }
    }
}

#[inline]
fn at_length(joint: &Joint, parent_m: Vec3A, toward_m: Vec3A) -> Vec3A {
    parent_m + (toward_m - parent_m).normalize_or(Vec3A::NEG_Y) * joint.length_m
}

/// Swings a joint about its parent until it is clear of every shape, so its bone keeps its length.
#[inline]
fn outside(joint: &Joint, parent_m: Vec3A, mut place_m: Vec3A, near: &Near) -> Vec3A {
    for _ in 0..ROUNDS {
        let mut deepest_m = 0.0_f32;
        for shape in near.reaching(Bounds::around([place_m], joint.radius_m)) {
            if let Some(Gap { width_m, outward }) = shape.gap_under(joint.radius_m, place_m) {
                let depth_m = joint.radius_m - width_m;
                let bone = (place_m - parent_m).normalize_or(Vec3A::NEG_Y);
                let sideways = outward.reject_from_normalized(bone);
                // A bone that points straight at a shape must swing far to gain a little.
                let swing_m =
                    (depth_m / sideways.length()).min((2.0 * depth_m * joint.length_m).sqrt());
                place_m = at_length(
                    joint,
                    parent_m,
                    place_m + sideways.normalize_or(bone.any_orthonormal_vector()) * swing_m,
                );
                deepest_m = deepest_m.max(depth_m);
            }
        }
        if deepest_m < TOUCHING_M {
            break;
        }
    }
    place_m
}
