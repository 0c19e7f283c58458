//! Hair, skirts and accessories that sway, after Keiichi Maezawa's talk on THE IDOLM@STER 2.
//!
//! Chains of joints move by inertia, gravity, wind and a pull to their styled shape, and bounce off
//! simple shapes that stand in for the body. They are stepped at one fixed rate on the show's own
//! clock, so every frame rate sees the same motion. Nothing is allocated after [`Sway::new`].

mod benchmark;
mod collider;
mod near;
mod rig;
mod solver;
#[cfg(test)]
mod tests;

use glam::{Affine3A, Vec3};

pub use self::benchmark::SwayBenchmark;
pub use self::collider::{Collider, ColliderKind, Shape};
pub use self::rig::{ChainGroup, ChainLayout, Forces, SwayRig};

const STEP_S: f32 = 1.0 / 120.0;
/// A longer wait between frames is a pause: it is skipped, and not caught up with.
const LONGEST_FRAME_S: f64 = 0.5;
/// Everything hangs for this long before the first frame, so that it starts at rest.
const SETTLING_S: f32 = 2.0;

/// What takes part in collisions, for an operator to see what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionSwitches {
    /// By [`ColliderKind`].
    pub colliders: [bool; ColliderKind::ALL.len()],
    /// The bones between joints.
    pub tubes: bool,
    /// The links between neighbouring chains, as round a skirt's hem.
    pub rings: bool,
}

#[derive(Clone)]
pub struct Sway {
    pub groups: Vec<ChainGroup>,
    pub collisions: CollisionSwitches,
    /// The mean acceleration that the air gives, in model space. It comes in gusts.
    pub wind_m_s2: Vec3,
    colliders: Vec<Collider>,
    /// The body's skinning transforms, and its colliders, as last seen.
    body: Vec<Affine3A>,
    shapes: Vec<Shape>,
    /// The last step taken, counted from time zero.
    step: Option<i64>,
}

impl Sway {
    /// `size` is the character's, over the usual. Gravity and wind scale with it, so that a child's
    /// hair moves as an adult's does.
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

    /// Moves on to a frame. `pose` fills in the body's skinning transforms at a time.
    pub fn advance(&mut self, time_s: f64, mut pose: impl FnMut(f64, &mut [Affine3A])) {
        let time_of = |step: i64| step as f64 * f64::from(STEP_S);
        let wanted = (time_s / f64::from(STEP_S)).floor() as i64;
        let is_near = |step: &i64| (0.0..=LONGEST_FRAME_S).contains(&(time_s - time_of(*step)));
        if let Some(reached) = self.step.filter(is_near) {
            for step in reached + 1..=wanted {
                self.look(time_of(step), &mut pose);
                self.take_step(time_of(step));
            }
        } else {
            self.look(time_of(wanted), &mut pose);
            self.groups.iter_mut().for_each(|group| group.carry(&self.body));
            if self.step.is_none() {
                (0..(SETTLING_S / STEP_S) as u32).for_each(|_| self.take_step(time_of(wanted)));
            }
        }
        self.step = Some(wanted);

        self.look(time_s, &mut pose);
        for group in &mut self.groups {
            group.present(
                &self.body,
                &self.shapes,
                self.collisions,
                (time_s - time_of(wanted)) as f32,
            );
        }
    }

    /// The skinning transforms of the frame: the body's, and then one for each bone of each chain.
    pub fn palette(&self) -> impl Iterator<Item = Affine3A> {
        self.body
            .iter()
            .copied()
            .chain(self.groups.iter().flat_map(|group| group.bones(&self.body)))
    }

    /// The colliders in this frame.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// How far the sphere of any free joint is inside a collider that it minds.
    #[cfg(test)]
    pub fn deepest_m(&self) -> f32 {
        let of_thing = |group: &ChainGroup| {
            let joints = group.joints.chunks(group.chain_length).flat_map(|chain| &chain[1..]);
            let depths_m = joints.flat_map(|joint| {
                group
                    .collides_with
                    .iter()
                    .map(|&shape| joint.radius_m - self.shapes[shape].gap(joint.shown_m).width_m)
            });
            depths_m.fold(0.0, f32::max)
        };
        self.groups.iter().map(of_thing).fold(0.0, f32::max)
    }

    fn look(&mut self, time_s: f64, pose: &mut impl FnMut(f64, &mut [Affine3A])) {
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
