//! Secondary motion of hair, skirts and accessories (spring bones), after Keiichi Maezawa's talk on
//! THE IDOLM@STER 2.
//!
//! Chains of particles move by inertia, gravity, wind and a pull toward their styled shape, and
//! collide with simple shapes that approximate the body. This is far cheaper than simulating cloth
//! or strands, but chains do not collide with each other.
//!
//! The time step is fixed and follows the show's own clock, so the motion is the same at every
//! frame rate. Nothing is allocated after [`Sway::new`].

mod benchmark;
mod broad_phase;
mod chains;
mod collider;
mod rig;
mod solver;
#[cfg(test)]
mod tests;

use glam::{Affine3A, Vec3};

pub use self::benchmark::SwayBenchmark;
pub use self::chains::ChainGroup;
pub use self::collider::{Collider, ColliderKind, Shape};
pub use self::rig::{ChainLayout, Forces, SwayRig};

/// The fixed time step of the simulation.
const STEP_S: f32 = 1.0 / 120.0;
/// A longer time between two frames is treated as a pause, and is not simulated.
const MAX_FRAME_S: f64 = 0.5;
/// The chains are simulated for this long before the first frame, so that they start at rest.
const SETTLING_S: f32 = 2.0;

/// Turns each kind of collision on or off, so that an operator can see its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionSwitches {
    /// Whether each kind of collider is active, indexed by [`ColliderKind`].
    pub colliders: [bool; ColliderKind::ALL.len()],
    /// Whether the bones between joints collide, as capsules.
    pub tubes: bool,
    /// Whether the springs between neighbouring chains collide, such as those round a skirt's hem.
    pub rings: bool,
}

/// The simulation of everything that sways on one character.
#[derive(Clone)]
pub struct Sway {
    /// One group of chains for each rig.
    pub groups: Vec<ChainGroup>,
    pub collisions: CollisionSwitches,
    /// The mean acceleration from the wind, in model space. Gusts vary around it.
    pub wind_m_s2: Vec3,
    colliders: Vec<Collider>,
    /// The body's skinning matrices at the time that was sampled last.
    body: Vec<Affine3A>,
    /// The colliders' shapes at that time.
    shapes: Vec<Shape>,
    /// The last step taken, counted from time zero.
    step: Option<i64>,
}

impl Sway {
    /// `size` is the character's scale, with 1 for the usual size. Gravity and wind scale with it,
    /// so that a child's hair moves as an adult's does.
    pub fn new(rigs: &[SwayRig], colliders: Vec<Collider>, body_joints: usize, size: f32) -> Self {
        let shapes = Vec::from_iter(colliders.iter().map(|collider| collider.rest));
        Self {
            groups: rigs.iter().map(|rig| ChainGroup::new(rig, &shapes, size)).collect(),
            collisions: CollisionSwitches {
                colliders: [true; ColliderKind::ALL.len()],
                tubes: true,
                rings: true,
            },
            wind_m_s2: Vec3::ZERO,
            colliders,
            body: vec![Affine3A::IDENTITY; body_joints],
            shapes,
            step: None,
        }
    }

    /// Simulates up to the frame at `time_s`. `pose` must write the body's skinning matrices for a
    /// given time; it is called for every step and for the frame.
    pub fn advance(&mut self, time_s: f64, mut pose: impl FnMut(f64, &mut [Affine3A])) {
        let time_of = |step: i64| step as f64 * f64::from(STEP_S);
        let wanted = (time_s / f64::from(STEP_S)).floor() as i64;
        let is_recent = |step: &i64| (0.0..=MAX_FRAME_S).contains(&(time_s - time_of(*step)));
        if let Some(reached) = self.step.filter(is_recent) {
            for step in reached + 1..=wanted {
                self.pose_body(time_of(step), &mut pose);
                self.take_step(time_of(step));
            }
        } else {
            self.pose_body(time_of(wanted), &mut pose);
            for group in &mut self.groups {
                group.teleport(&self.body);
            }
            if self.step.is_none() {
                for _ in 0..(SETTLING_S / STEP_S) as u32 {
                    self.take_step(time_of(wanted));
                }
            }
        }
        self.step = Some(wanted);

        self.pose_body(time_s, &mut pose);
        for group in &mut self.groups {
            group.extrapolate(
                &self.body,
                &self.shapes,
                self.collisions,
                (time_s - time_of(wanted)) as f32,
            );
        }
    }

    /// The skinning matrices of the frame: those of the body, then one for each bone of each chain.
    pub fn palette(&self) -> impl Iterator<Item = Affine3A> {
        self.body
            .iter()
            .copied()
            .chain(self.groups.iter().flat_map(|group| group.bones(&self.body)))
    }

    /// The colliders in the rest pose.
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    /// The colliders in this frame.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The deepest penetration of any free joint into a collider that it collides with.
    #[cfg(test)]
    pub fn deepest_m(&self) -> f32 {
        let of_group = |group: &ChainGroup| {
            let particles =
                group.particles.chunks(group.chain_length).flat_map(|chain| &chain[1..]);
            let depths_m = particles.flat_map(|joint| {
                group
                    .collides_with
                    .iter()
                    .map(|&shape| joint.radius_m - self.shapes[shape].gap(joint.drawn_m).width_m)
            });
            depths_m.fold(0.0, f32::max)
        };
        self.groups.iter().map(of_group).fold(0.0, f32::max)
    }

    /// Poses the body at a time, and moves the colliders with it.
    fn pose_body(&mut self, time_s: f64, pose: &mut impl FnMut(f64, &mut [Affine3A])) {
        pose(time_s, &mut self.body);
        for (shape, collider) in self.shapes.iter_mut().zip(&self.colliders) {
            *shape = collider.rest.moved(self.body[collider.joint]);
        }
    }

    fn take_step(&mut self, time_s: f64) {
        let wind = solver::Wind::at(time_s, self.wind_m_s2);
        for group in &mut self.groups {
            group.step(&self.body, &self.shapes, self.collisions, wind);
        }
    }
}
