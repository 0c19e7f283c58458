//! One thing that sways: how it is described, and what is worked out from that once.

use glam::{Affine3A, Quat, Vec3, Vec3A};
use serde::Deserialize;

use super::near::Near;
use super::{STEP_S, Shape, solver};
use crate::mesh::{shortest_arc, smoothstep};

/// Within this many bones of its root, a chain may stay as near to the body as it was styled.
const FREE_BONES: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forces {
    /// A joint's speed falls by a factor of e this many times a second.
    pub decay: f32,
    /// In metres a second squared.
    pub gravity: f32,
    /// The acceleration toward its helper point, for each metre away from it.
    pub return_force: f32,
    /// The same between neighbouring chains, for each metre of stretch or squeeze.
    #[serde(default)]
    pub springs: f32,
}

/// Which chains are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChainLayout {
    /// None.
    Tails,
    /// Each and the next.
    Sheet,
    /// Also the last and the first.
    Ring,
}

#[derive(Clone, Debug)]
pub struct SwayRig {
    pub name: String,
    /// The styled shape on the resting body: chains of one length, each of two or more joints.
    pub chains_m: Vec<Vec<Vec3>>,
    pub layout: ChainLayout,
    /// The joints of the body that carry the styled shape: at the roots, and toward the tips.
    pub carriers: [usize; 2],
    pub forces: Forces,
    /// How far it keeps from a collider.
    pub radius_m: f32,
    /// The colliders that it bounces off.
    pub collides_with: Vec<usize>,
}

#[derive(Clone)]
pub struct ChainGroup {
    pub name: String,
    pub forces: Forces,
    pub(super) size: f32,
    pub(super) carriers: [usize; 2],
    pub(super) collides_with: Vec<usize>,
    /// Chain after chain, root first.
    pub(super) joints: Vec<Joint>,
    pub(super) chain_length: usize,
    pub(super) tubes: Vec<Link>,
    pub(super) springs: Vec<Link>,
    /// Where the first carrier was at the last step.
    pub(super) anchor: Affine3A,
    /// The colliders that are in reach during a step.
    pub(super) near: Near,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Joint {
    pub rest_m: Vec3A,
    pub helper_m: Vec3A,
    /// How far the second carrier moves those two, instead of the first.
    pub lying: f32,
    /// From its parent.
    pub length_m: f32,
    pub radius_m: f32,
    /// At the last step, at the one before, and in the frame.
    pub place_m: Vec3A,
    pub before_m: Vec3A,
    pub shown_m: Vec3A,
    pub speed_m_s: Vec3A,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub joints: [usize; 2],
    pub length_m: f32,
    pub radius_m: f32,
}

impl ChainGroup {
    pub(super) fn new(rig: &SwayRig, shapes: &[Shape], size: f32) -> Self {
        let minded = || rig.collides_with.iter().map(|&index| &shapes[index]);
        let (chains, chain_length) = (rig.chains_m.len(), rig.chains_m[0].len());
        let mut joints =
            Vec::from_iter(rig.chains_m.iter().flat_map(|chain| styled(chain, rig.forces, size)));
        for (index, joint) in joints.iter_mut().enumerate() {
            let styled_m =
                minded().map(|shape| shape.gap(joint.rest_m).width_m).fold(rig.radius_m, f32::min);
            let freedom = smoothstep(0.0, FREE_BONES, (index % chain_length) as f32);
            joint.radius_m = styled_m + (rig.radius_m - styled_m) * freedom;
        }
        let link = |ends: [usize; 2]| {
            let line_m = ends.map(|end| joints[end].rest_m);
            let gaps_m = minded().map(|shape| shape.gap(shape.nearest_on(line_m).1).width_m);
            let [styled_m, thinner_m] = [
                gaps_m.fold(rig.radius_m, f32::min),
                joints[ends[0]].radius_m.min(joints[ends[1]].radius_m),
            ];
            let radius_m = if ends[0] % chain_length < 2 { styled_m } else { thinner_m };
            Link { joints: ends, length_m: line_m[0].distance(line_m[1]), radius_m }
        };
        let free = |chains: usize| {
            (0..chains * chain_length).filter(move |joint| joint % chain_length > 0)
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
            tubes: free(chains).map(|joint| link([joint - 1, joint])).collect(),
            springs: free(linked)
                .map(|joint| link([joint, (joint + chain_length) % joints.len()]))
                .collect(),
            joints,
            anchor: Affine3A::IDENTITY,
            near: Near::among(shapes),
        }
    }

    /// Each joint's place in the frame, and its radius.
    pub fn joint_spheres(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.joints.iter().map(|joint| (joint.shown_m.into(), joint.radius_m))
    }

    /// The ends of the bones in the frame, and then of the springs.
    pub fn lines_m(&self) -> [impl Iterator<Item = [Vec3; 2]>; 2] {
        [&self.tubes, &self.springs].map(|links| {
            links.iter().map(|link| link.joints.map(|end| self.joints[end].shown_m.into()))
        })
    }

    /// For each bone: where it turns at rest, and the joint of the body that it hangs from, unless it
    /// hangs from the bone before it.
    pub fn pivots(&self) -> impl Iterator<Item = (Vec3, Option<usize>)> {
        let pivot = |tube: &Link| {
            (
                self.joints[tube.joints[0]].rest_m.into(),
                tube.joints[0].is_multiple_of(self.chain_length).then_some(self.carriers[0]),
            )
        };
        self.tubes.iter().map(pivot)
    }

    /// One skinning transform a bone. Each is its parent's, swung the shortest way, so a chain twists
    /// only as far as its two carriers do.
    pub(super) fn bones(&self, body: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        let [root, tip] = self.carriers.map(|joint| Quat::from_mat3a(&body[joint].matrix3));
        self.joints.chunks(self.chain_length).flat_map(move |chain| {
            chain.windows(2).scan(Quat::IDENTITY, move |swing, bone| {
                let carried = root.lerp(tip, bone[0].lying.midpoint(bone[1].lying));
                let (styled, shown) =
                    (bone[1].rest_m - bone[0].rest_m, bone[1].shown_m - bone[0].shown_m);
                // A bone keeps its length, so dividing by that makes both unit vectors.
                let (per_m, before) =
                    (bone[1].length_m.max(f32::EPSILON).recip(), *swing * carried);
                let arc = shortest_arc((before * (styled * per_m)).into(), (shown * per_m).into());
                *swing = arc * *swing;
                let turn = arc * before;
                Some(Affine3A::from_rotation_translation(
                    turn,
                    (bone[0].shown_m - turn * bone[0].rest_m).into(),
                ))
            })
        })
    }
}

/// A chain at rest. Its helper points lie off it, just where their pull makes up for the part of each
/// joint's load that its bone cannot bear. So a tail that stands out from the head keeps its volume.
fn styled(chain_m: &[Vec3], forces: Forces, size: f32) -> Vec<Joint> {
    let joint = |(index, &rest_m): (usize, &Vec3)| {
        let place_m = rest_m.into();
        Joint {
            rest_m: place_m,
            helper_m: place_m,
            lying: smoothstep(0.1, 0.7, index as f32 / (chain_m.len() - 1) as f32),
            length_m: rest_m.distance(chain_m[index.saturating_sub(1)]),
            place_m,
            before_m: place_m,
            shown_m: place_m,
            ..Joint::default()
        }
    };
    let mut joints = Vec::from_iter(chain_m.iter().enumerate().map(joint));
    let mut borne = Vec3A::ZERO;
    for index in (1..joints.len()).rev().filter(|_| forces.return_force > 0.0) {
        let load = Vec3A::NEG_Y * forces.gravity * size
            + borne * solver::REACTION * (-forces.decay * STEP_S).exp();
        borne = load.project_onto_normalized(
            (joints[index].rest_m - joints[index - 1].rest_m).normalize_or_zero(),
        );
        joints[index].helper_m += (borne - load) / forces.return_force;
    }
    joints
}
