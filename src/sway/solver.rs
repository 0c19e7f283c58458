//! One time step of a group of chains, by position-based dynamics.
//!
//! A step integrates the forces, relaxes the springs, resolves collisions, and then restores each
//! bone's length from the root to the tip (follow the leader). Velocity is taken from the change in
//! position, as in Verlet integration. One pass keeps every length exact, at the cost of some extra
//! damping.

use std::f64::consts::TAU;

use glam::{Affine3A, Vec3, Vec3A};

use super::broad_phase::BroadPhase;
use super::chains::{ChainGroup, ChainLink, Particle, REACTION};
use super::collider::{Aabb, SignedDistance};
use super::{ColliderKind, CollisionSwitches, Forces, STEP_S, Shape};

/// A body that moves or turns more than this in one step has been teleported, not animated.
const TELEPORT_M: f32 = 0.15;
const TELEPORT_RAD: f32 = 0.5;
/// How fast a particle that is beyond its largest swing is brought back.
const RECOVERY_M_S: f32 = 1.5;
/// The margin around a group's bounding box. No particle moves further than this in one step.
const BOUNDS_MARGIN_M: f32 = 0.15;
/// The most times that a particle which is wedged between colliders is pushed out of each in turn.
const MAX_COLLISION_ITERATIONS: usize = 32;
/// A penetration that is shallower than this counts as resolved.
const PENETRATION_TOLERANCE_M: f32 = 2e-4;
/// The frequencies at which the wind changes strength and direction. They share no short period.
const GUSTS_HZ: [f64; 3] = [0.43, 1.13, 1.91];

/// The wind at one moment.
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
    /// Moves the chains rigidly with the body, and stops their motion.
    pub(super) fn teleport(&mut self, body: &[Affine3A]) {
        let new_from_old = body[self.carriers[0]] * self.anchor.inverse();
        for particle in &mut self.particles {
            // The velocity that remains is the pull of the particles below this one.
            particle.velocity_m_s = new_from_old.matrix3
                * (particle.velocity_m_s - (particle.position_m - particle.previous_m) / STEP_S);
            particle.position_m = new_from_old.transform_point3a(particle.position_m);
            particle.styled_m = new_from_old.transform_point3a(particle.styled_m);
            particle.previous_m = particle.position_m;
        }
        self.anchor = body[self.carriers[0]];
    }

    /// Advances the chains by one fixed time step.
    pub(super) fn step(
        &mut self,
        body: &[Affine3A],
        shapes: &[Shape],
        collisions: CollisionSwitches,
        wind: Wind,
    ) {
        if self.was_teleported_to(body[self.carriers[0]]) {
            self.teleport(body);
        }
        self.anchor = body[self.carriers[0]];
        self.integrate(body[self.carriers[1]], wind);
        self.relax_springs();
        self.update_broad_phase(shapes, collisions);
        let links = [(collisions.tubes, &self.bone_links), (collisions.rings, &self.springs)];
        for link in links.into_iter().filter(|(is_solid, _)| *is_solid).flat_map(|(_, links)| links)
        {
            collide_link(link, &mut self.particles, &self.broad_phase);
        }
        for root in self.particles.iter_mut().step_by(self.chain_length) {
            root.position_m = self.anchor.transform_point3a(root.rest_m);
        }
        // Going across the chains first lets the processor overlap their independent work.
        for index in 1..self.chain_length {
            for chain in self.particles.chunks_exact_mut(self.chain_length) {
                let parent_m = chain[index - 1].position_m;
                let particle = &mut chain[index];
                let held_m = constrain_length(particle, parent_m, particle.position_m);
                let pull_m = held_m - particle.position_m;
                particle.position_m =
                    collide_particle(particle, parent_m, held_m, &self.broad_phase);
                particle.velocity_m_s =
                    (particle.position_m - particle.previous_m) * STEP_S.recip();
                chain[index - 1].velocity_m_s -= pull_m * (REACTION / STEP_S);
            }
        }
    }

    /// Extrapolates from the last step to the frame, `since_s` later. The result obeys every
    /// constraint, and the next step does not depend on it.
    pub(super) fn extrapolate(
        &mut self,
        body: &[Affine3A],
        shapes: &[Shape],
        collisions: CollisionSwitches,
        since_s: f32,
    ) {
        if self.was_teleported_to(body[self.carriers[0]]) {
            self.teleport(body);
        }
        self.update_broad_phase(shapes, collisions);
        for chain in self.particles.chunks_mut(self.chain_length) {
            let mut parent_m = body[self.carriers[0]].transform_point3a(chain[0].rest_m);
            chain[0].drawn_m = parent_m;
            for particle in &mut chain[1..] {
                let ahead_m = particle.previous_m.lerp(particle.position_m, 1.0 + since_s / STEP_S);
                particle.drawn_m = collide_particle(
                    particle,
                    parent_m,
                    constrain_length(particle, parent_m, ahead_m),
                    &self.broad_phase,
                );
                parent_m = particle.drawn_m;
            }
        }
    }

    fn was_teleported_to(&self, anchor: Affine3A) -> bool {
        let [before_m, now_m] =
            [self.anchor, anchor].map(|at| at.transform_point3a(self.particles[0].rest_m));
        now_m.distance(before_m) > TELEPORT_M * self.size
            || !anchor.matrix3.abs_diff_eq(self.anchor.matrix3, TELEPORT_RAD)
    }

    /// Moves each particle by its velocity and the forces on it, as far as it may swing.
    fn integrate(&mut self, tip_carrier: Affine3A, wind: Wind) {
        let Forces { decay, gravity, return_force, .. } = self.forces;
        let damping = (-decay * STEP_S).exp();
        for (number, chain) in self.particles.chunks_mut(self.chain_length).enumerate() {
            let external = (Vec3A::NEG_Y * gravity + wind.on_chain(number)) * self.size;
            chain[0].position_m = self.anchor.transform_point3a(chain[0].rest_m);
            for particle in &mut chain[1..] {
                let tip_weight = particle.tip_weight;
                let carried = |at_rest_m: Vec3A| {
                    let by_root_m = self.anchor.transform_point3a(at_rest_m);
                    by_root_m.lerp(tip_carrier.transform_point3a(at_rest_m), tip_weight)
                };
                let pull = (carried(particle.target_m) - particle.position_m) * return_force;
                particle.previous_m = particle.position_m;
                particle.position_m +=
                    (particle.velocity_m_s * damping + (external + pull) * STEP_S) * STEP_S;
                if particle.max_swing_m.is_finite() {
                    limit_swing(particle, carried(particle.rest_m));
                }
            }
        }
    }

    fn relax_springs(&mut self) {
        // Each end corrects this share of the stretch. It is under a half at any stiffness, so the
        // springs are stable.
        let stiffness = self.forces.springs * STEP_S * STEP_S;
        let share = stiffness / (1.0 + 2.0 * stiffness);
        for &ChainLink { particles: [a, b], length_m, .. } in &self.springs {
            let (along, apart_m) = (self.particles[b].position_m - self.particles[a].position_m)
                .normalize_and_length();
            self.particles[a].position_m += along * (apart_m - length_m) * share;
            self.particles[b].position_m -= along * (apart_m - length_m) * share;
        }
    }

    fn update_broad_phase(&mut self, shapes: &[Shape], collisions: CollisionSwitches) {
        let bounds = Aabb::around(
            self.particles.iter().map(|particle| particle.position_m),
            BOUNDS_MARGIN_M * self.size,
        );
        let colliders = self.collides_with.iter().map(|&index| shapes[index]);
        self.broad_phase.replace(
            colliders.filter(|shape| {
                collisions.colliders[shape.kind as usize] && shape.overlaps(bounds)
            }),
        );
    }
}

/// Pushes a link out of the colliders, so that none can slip between its two particles.
fn collide_link(link: &ChainLink, particles: &mut [Particle], broad_phase: &BroadPhase) {
    let mut line_m =
        [particles[link.particles[0]].position_m, particles[link.particles[1]].position_m];
    let bounds = Aabb::around(line_m, link.radius_m);
    // The floor and the guard are too large to slip between two particles.
    let can_slip =
        |shape: &&Shape| matches!(shape.kind, ColliderKind::Sphere | ColliderKind::Cylinder);
    for shape in broad_phase.overlapping(bounds).filter(can_slip) {
        let (share, nearest_m) = shape.nearest_on(line_m);
        if let Some(SignedDistance { width_m, outward }) = shape.gap_below(link.radius_m, nearest_m)
        {
            let shares = [1.0 - share, share];
            let push_m =
                outward * (link.radius_m - width_m) / (shares[0].powi(2) + shares[1].powi(2));
            for end in [0, 1] {
                line_m[end] += push_m * shares[end];
                particles[link.particles[end]].position_m = line_m[end];
            }
        }
    }
}

/// The distance constraint: the point in the direction of `toward_m` that is one bone's length from
/// the parent.
#[inline]
fn constrain_length(particle: &Particle, parent_m: Vec3A, toward_m: Vec3A) -> Vec3A {
    parent_m + (toward_m - parent_m).normalize_or(Vec3A::NEG_Y) * particle.length_m
}

/// Rotates a particle about its parent until it is outside every shape, so its bone keeps its
/// length.
#[inline]
fn collide_particle(
    particle: &Particle,
    parent_m: Vec3A,
    mut position_m: Vec3A,
    broad_phase: &BroadPhase,
) -> Vec3A {
    for _ in 0..MAX_COLLISION_ITERATIONS {
        let mut deepest_m = 0.0_f32;
        for shape in broad_phase.overlapping(Aabb::around([position_m], particle.radius_m)) {
            if let Some(SignedDistance { width_m, outward }) =
                shape.gap_below(particle.radius_m, position_m)
            {
                let depth_m = particle.radius_m - width_m;
                let bone = (position_m - parent_m).normalize_or(Vec3A::NEG_Y);
                let sideways = outward.reject_from_normalized(bone);
                // A bone that points straight at a shape must swing far to gain a little.
                let swing_m =
                    (depth_m / sideways.length()).min((2.0 * depth_m * particle.length_m).sqrt());
                position_m = constrain_length(
                    particle,
                    parent_m,
                    position_m + sideways.normalize_or(bone.any_orthonormal_vector()) * swing_m,
                );
                deepest_m = deepest_m.max(depth_m);
            }
        }
        if deepest_m < PENETRATION_TOLERANCE_M {
            break;
        }
    }
    position_m
}

/// A collider may push a particle beyond its limit, as a knee does a skirt. It then comes back no faster
/// than [`RECOVERY_M_S`], or it would be pulled through the knee.
fn limit_swing(particle: &mut Particle, styled_m: Vec3A) {
    let swung_m = particle.previous_m.distance(std::mem::replace(&mut particle.styled_m, styled_m));
    let limit_m = particle.max_swing_m.max(swung_m - RECOVERY_M_S * STEP_S);
    particle.position_m = styled_m + (particle.position_m - styled_m).clamp_length_max(limit_m);
}
