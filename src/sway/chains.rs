//! The chains of one rig: their state, and the constraints that are derived once from the rest
//! pose.
//!
//! The rest pose is assumed to be in balance, so a hairstyle keeps the shape in which it was
//! modelled.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::STEP_S;
use super::broad_phase::BroadPhase;
use super::collider::Shape;
use super::rig::{ChainLayout, Forces, SwayRig};
use crate::mesh::{shortest_arc, smoothstep};

/// Within this many bones of its root, a chain may stay as close to the body as it was styled.
const FREE_BONES: f32 = 3.0;
/// The share of a bone's pull on its particle that also acts on the parent. Without it, each parent
/// would act as if infinitely heavy, and a swing would grow on its way down the chain.
pub const REACTION: f32 = 0.9;

/// The simulated chains of one [`SwayRig`].
#[derive(Clone)]
pub struct ChainGroup {
    pub name: String,
    pub forces: Forces,
    pub(super) size: f32,
    pub(super) carriers: [usize; 2],
    pub(super) collides_with: Vec<usize>,
    /// The particles of every chain, one chain after another, each with its root first.
    pub(super) particles: Vec<Particle>,
    pub(super) chain_length: usize,
    /// The bones between consecutive joints of a chain.
    pub(super) bone_links: Vec<ChainLink>,
    /// The springs between neighbouring chains.
    pub(super) springs: Vec<ChainLink>,
    /// The skinning matrix of the first carrier at the last step.
    pub(super) anchor: Affine3A,
    /// The colliders that are in reach during a step.
    pub(super) broad_phase: BroadPhase,
}

/// One joint of a chain, simulated as a point mass.
#[derive(Clone, Copy, Default)]
pub(super) struct Particle {
    pub rest_m: Vec3A,
    /// The position, in the rest pose, that the return force pulls toward. Maezawa calls it the
    /// helper point.
    pub target_m: Vec3A,
    /// The skinning weight of the second carrier, from 0 at the root to 1 toward the tip.
    pub tip_weight: f32,
    /// The distance from its parent.
    pub length_m: f32,
    pub radius_m: f32,
    /// The furthest that its forces may take it from its styled position.
    pub max_swing_m: f32,
    /// The styled position in the last step.
    pub styled_m: Vec3A,
    /// The position after the last step.
    pub position_m: Vec3A,
    /// The position one step earlier.
    pub previous_m: Vec3A,
    /// The position that is drawn in this frame.
    pub drawn_m: Vec3A,
    pub velocity_m_s: Vec3A,
}

/// A bone or a spring between two particles. It collides as a capsule.
#[derive(Clone, Copy)]
pub(super) struct ChainLink {
    pub particles: [usize; 2],
    pub length_m: f32,
    pub radius_m: f32,
}

impl ChainGroup {
    pub(super) fn new(rig: &SwayRig, shapes: &[Shape], size: f32) -> Self {
        let colliders = || rig.collides_with.iter().map(|&index| &shapes[index]);
        let (chains, chain_length) = (rig.chains_m.len(), rig.chains_m[0].len());
        let mut particles = Vec::from_iter(
            rig.chains_m.iter().flat_map(|chain| rest_particles(chain, rig.forces, size)),
        );
        for (index, particle) in particles.iter_mut().enumerate() {
            let styled_m = colliders()
                .map(|shape| shape.gap(particle.rest_m).width_m)
                .fold(rig.radius_m, f32::min);
            let freedom = smoothstep(0.0, FREE_BONES, (index % chain_length) as f32);
            particle.radius_m = styled_m + (rig.radius_m - styled_m) * freedom;
            let along = (index % chain_length).max(1) as f32 / (chain_length - 1) as f32;
            particle.max_swing_m = rig.max_swing_m * along;
        }
        let link = |ends: [usize; 2]| {
            let line_m = ends.map(|end| particles[end].rest_m);
            let gaps_m = colliders().map(|shape| shape.gap(shape.nearest_on(line_m).1).width_m);
            let styled_m = gaps_m.fold(rig.radius_m, f32::min);
            let thinner_m = particles[ends[0]].radius_m.min(particles[ends[1]].radius_m);
            let radius_m = if ends[0] % chain_length < 2 { styled_m } else { thinner_m };
            ChainLink { particles: ends, length_m: line_m[0].distance(line_m[1]), radius_m }
        };
        let free = |chains: usize| {
            (0..chains * chain_length).filter(move |particle| particle % chain_length > 0)
        };
        let linked = match rig.layout {
            ChainLayout::Tails => 0,
            ChainLayout::Sheet => chains - 1,
            ChainLayout::Ring => chains,
        };
        Self {
            name: rig.name.clone(),
            forces: rig.forces,
            size,
            carriers: rig.carriers,
            collides_with: rig.collides_with.clone(),
            chain_length,
            bone_links: free(chains).map(|particle| link([particle - 1, particle])).collect(),
            springs: free(linked)
                .map(|particle| link([particle, (particle + chain_length) % particles.len()]))
                .collect(),
            particles,
            anchor: Affine3A::IDENTITY,
            broad_phase: BroadPhase::new(shapes),
        }
    }

    /// For each chain, its joints in the rest pose and their collision radii.
    pub fn rest_chains(&self) -> impl Iterator<Item = (Vec<Vec3>, Vec<f32>)> {
        let joint = |particle: &Particle| (Vec3::from(particle.rest_m), particle.radius_m);
        self.particles.chunks(self.chain_length).map(move |chain| chain.iter().map(joint).unzip())
    }

    /// The indices of the colliders that it collides with.
    pub fn collides_with(&self) -> &[usize] {
        &self.collides_with
    }

    /// Each joint's position in the frame, and its collision radius.
    pub fn joint_spheres(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.particles.iter().map(|particle| (particle.drawn_m.into(), particle.radius_m))
    }

    /// The line segments of this frame, for debug drawing: first the bones, then the springs.
    pub fn lines_m(&self) -> [impl Iterator<Item = [Vec3; 2]>; 2] {
        [&self.bone_links, &self.springs].map(|links| {
            links.iter().map(|link| link.particles.map(|end| self.particles[end].drawn_m.into()))
        })
    }

    /// For each bone, its pivot in the rest pose and the joint of the body that is its parent.
    /// `None` means that its parent is the bone before it.
    pub fn pivots(&self) -> impl Iterator<Item = (Vec3, Option<usize>)> {
        let pivot = |link: &ChainLink| {
            (
                self.particles[link.particles[0]].rest_m.into(),
                link.particles[0].is_multiple_of(self.chain_length).then_some(self.carriers[0]),
            )
        };
        self.bone_links.iter().map(pivot)
    }

    /// The skinning matrix of each bone. A bone takes its parent's rotation and adds the shortest
    /// arc to its own direction, so a chain twists only as much as its two carriers do.
    pub(super) fn bones(&self, body: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        let [root, tip] = self.carriers.map(|joint| Quat::from_mat3a(&body[joint].matrix3));
        self.particles.chunks(self.chain_length).flat_map(move |chain| {
            chain.windows(2).scan(Quat::IDENTITY, move |swing, bone| {
                let carried = root.lerp(tip, bone[0].tip_weight.midpoint(bone[1].tip_weight));
                let styled_bone = bone[1].rest_m - bone[0].rest_m;
                let shown = bone[1].drawn_m - bone[0].drawn_m;
                // A bone keeps its length, so dividing by that makes both unit vectors.
                let per_m = bone[1].length_m.max(f32::EPSILON).recip();
                let before = *swing * carried;
                let arc =
                    shortest_arc((before * (styled_bone * per_m)).into(), (shown * per_m).into());
                *swing = arc * *swing;
                let turn = arc * before;
                Some(Affine3A::from_rotation_translation(
                    turn,
                    (bone[0].drawn_m - turn * bone[0].rest_m).into(),
                ))
            })
        })
    }
}

/// The particles of a chain at rest.
///
/// Each target is offset so that the return force cancels the part of the particle's load that is
/// not along its bone. This compensates for sag, so a ponytail that stands out from the head keeps
/// its volume.
fn rest_particles(chain_m: &[Vec3], forces: Forces, size: f32) -> Vec<Particle> {
    let particle = |(index, &rest_m): (usize, &Vec3)| {
        let position_m = rest_m.into();
        Particle {
            rest_m: position_m,
            target_m: position_m,
            styled_m: position_m,
            tip_weight: smoothstep(0.1, 0.7, index as f32 / (chain_m.len() - 1) as f32),
            length_m: rest_m.distance(chain_m[index.saturating_sub(1)]),
            position_m,
            previous_m: position_m,
            drawn_m: position_m,
            ..Particle::default()
        }
    };
    let mut particles = Vec::from_iter(chain_m.iter().enumerate().map(particle));
    let mut tension = Vec3A::ZERO;
    for index in (1..particles.len()).rev().filter(|_| forces.return_force > 0.0) {
        let load = Vec3A::NEG_Y * forces.gravity * size
            + tension * REACTION * (-forces.decay * STEP_S).exp();
        tension = load.project_onto_normalized(
            (particles[index].rest_m - particles[index - 1].rest_m).normalize_or_zero(),
        );
        particles[index].target_m += (tension - load) / forces.return_force;
    }
    particles
}
