//! The swaying chains and their colliders, as VRM's spring bones.
//!
//! VRM's model is simpler than the booth's. It has no springs between chains, no tapered capsule and no
//! floor, and its forces are steps a frame. So the motion is alike, and not the same.

use glam::{Affine3A, FloatExt, Vec3};
use serde_json::{Value, json};

use super::SPEC_VERSION;
use crate::export::glb::model::Model;
use crate::mesh::curve;
use crate::motion::Joint;
use crate::sway::{ChainGroup, Collider, ColliderKind, Shape, Sway};

/// The frame rate at which the forces are as they should be.
const RATE_HZ: f32 = 60.0;
/// A bone in VRM does not pull back on its parent, so a swing grows on its way down a chain. This much
/// more damping keeps the tip from whipping.
const MORE_DECAY: f32 = 6.0;
/// Nor can VRM limit how far a chain swings, so it is pulled back this much harder.
const MORE_PULL: f32 = 6.0;
/// VRM cannot balance a style against its weight. So a bone is given only as much gravity as lets its
/// chain's tip sink this far, which is all of it if it hangs straight down. The rest becomes stiffness.
const MAX_SAG_M: f32 = 0.018;

pub struct Springs<'a> {
    chains: Vec<Chain<'a>>,
    colliders: &'a [Collider],
}

struct Chain<'a> {
    group: &'a ChainGroup,
    /// The bones from the root, and then the tip.
    nodes: Vec<usize>,
    /// The collision radius of each.
    radii_m: Vec<f32>,
}

/// One of VRM's colliders. Each is a group of its own.
struct Capsule {
    /// The index of the booth's collider that it is a piece of.
    source: usize,
    bone: usize,
    shape: Shape,
}

impl<'a> Springs<'a> {
    /// Adds a bone at the tip of each chain, as VRM needs one to know the last bone's length.
    pub fn add_tips(model: &mut Model, sway: &'a Sway) -> Self {
        let swaying: usize = sway.groups.iter().map(|group| group.pivots().count()).sum();
        // The swaying bones are the last of the avatar's own, and the root comes next.
        let mut first = model.root - swaying;
        let mut chains = Vec::new();
        for group in &sway.groups {
            for (joints_m, radii_m) in group.rest_chains() {
                let bones = joints_m.len() - 1;
                let nodes = Vec::from_iter((first..first + bones).chain([model.bones.len()]));
                first += bones;
                let name = format!("{}-tip", model.bones[first - 1].name);
                model.bones.push(Joint { name, parent: Some(first - 1), rest_m: joints_m[bones] });
                chains.push(Chain { group, nodes, radii_m });
            }
        }
        Self { chains, colliders: sway.colliders() }
    }

    /// The extension, unless nothing sways. The model has been moved into its T-pose by `posed_from_rest`.
    pub fn json(&self, model: &Model, posed_from_rest: &[Affine3A]) -> Option<Value> {
        if self.chains.is_empty() {
            return None;
        }
        let capsules = self.capsules(posed_from_rest);
        let springs = Vec::from_iter(self.chains.iter().map(|chain| chain.json(model, &capsules)));
        let mut extension = json!({"specVersion": SPEC_VERSION, "springs": springs});
        // The schema allows no empty list.
        if !capsules.is_empty() {
            let group = |(index, capsule): (usize, &Capsule)| json!({"name": model.bones[capsule.bone].name, "colliders": [index]});
            extension["colliders"] = capsules.iter().map(|capsule| capsule.json(model)).collect();
            extension["colliderGroups"] = capsules.iter().enumerate().map(group).collect();
        }
        Some(extension)
    }

    /// The parts of the body that some chain collides with. A tapered one becomes two halves.
    fn capsules(&self, posed_from_rest: &[Affine3A]) -> Vec<Capsule> {
        let mut capsules = Vec::new();
        for (source, Collider { joint, rest }) in self.colliders.iter().enumerate() {
            let is_used = self.chains.iter().any(|own| own.group.collides_with().contains(&source));
            let pieces: &[[f32; 2]] = match rest.kind {
                ColliderKind::Sphere if is_used => &[[0.0, 0.0]],
                ColliderKind::Cylinder if is_used => &[[0.0, 0.5], [0.5, 1.0]],
                _ => &[],
            };
            let Shape { kind, ends_m, radii_m, .. } = rest.moved(posed_from_rest[*joint]);
            capsules.extend(pieces.iter().map(|shares| {
                let radius_m = radii_m[0].lerp(radii_m[1], shares[0].midpoint(shares[1]));
                let ends_m = shares.map(|share| ends_m[0].lerp(ends_m[1], share));
                Capsule { source, bone: *joint, shape: Shape::new(kind, ends_m, [radius_m; 2]) }
            }));
        }
        capsules
    }
}

impl Chain<'_> {
    fn json(&self, model: &Model, capsules: &[Capsule]) -> Value {
        let joints_m = Vec::from_iter(self.nodes.iter().map(|&node| model.bones[node].rest_m));
        let gap_m = |index: usize, point_m: Vec3| capsules[index].shape.gap(point_m.into()).width_m;
        // A chain must rest as it was styled. So it ignores a collider that it begins in, and a joint is
        // no thicker than its distance from the others.
        let met = Vec::from_iter((0..capsules.len()).filter(|&index| {
            self.group.collides_with().contains(&capsules[index].source)
                && joints_m[1..].iter().all(|joint_m| gap_m(index, *joint_m) >= 0.0)
        }));
        let joint = |(bone, &node): (usize, &usize)| {
            let Some(&tail_m) = joints_m.get(bone + 1) else { return json!({"node": node}) };
            let gaps_m = met.iter().map(|&index| gap_m(index, tail_m));
            let [stiffness, gravity, drag] = self.forces(&joints_m[bone..]);
            json!({
                "node": node,
                "hitRadius": gaps_m.fold(self.radii_m[bone + 1].max(0.0), f32::min),
                "stiffness": stiffness,
                "gravityPower": gravity,
                "gravityDir": Vec3::NEG_Y,
                "dragForce": drag,
            })
        };
        let joints = Vec::from_iter(self.nodes.iter().enumerate().map(joint));
        let mut spring = json!({"name": model.bones[self.nodes[0]].name, "joints": joints});
        if !met.is_empty() {
            spring["colliderGroups"] = met.into();
        }
        spring
    }

    /// The stiffness, gravity and drag of the first bone of `joints_m`.
    ///
    /// Each frame VRM moves a tail by the first two, times the frame's length, so each is an acceleration
    /// over the frame rate. Stiffness acts along the bone, so it is the pull for a bone's length aside.
    fn forces(&self, joints_m: &[Vec3]) -> [f32; 3] {
        let forces = self.group.forces;
        let (along, length_m) = (joints_m[1] - joints_m[0]).normalize_and_length();
        let pull = forces.return_force * length_m + forces.gravity;
        // At rest the bone turns by the share of its pull that acts across it, and so moves all below it.
        let sag_rad = MAX_SAG_M / (self.nodes.len() - 1) as f32 / curve::length_m(joints_m);
        let gravity = forces.gravity.min(sag_rad * pull / along.cross(Vec3::Y).length());
        let stiffness = pull - gravity;
        let drag = 1.0 - (-MORE_DECAY * forces.decay / RATE_HZ).exp();
        [MORE_PULL * stiffness / RATE_HZ, MORE_PULL * gravity / RATE_HZ, drag]
    }
}

impl Capsule {
    fn json(&self, model: &Model) -> Value {
        let [offset, tail] =
            self.shape.ends_m.map(|end| Vec3::from(end) - model.bones[self.bone].rest_m);
        let radius = self.shape.radii_m[0];
        let shape = match self.shape.kind {
            ColliderKind::Sphere => json!({"sphere": {"offset": offset, "radius": radius}}),
            _ => json!({"capsule": {"offset": offset, "radius": radius, "tail": tail}}),
        };
        json!({"node": self.bone, "shape": shape})
    }
}
