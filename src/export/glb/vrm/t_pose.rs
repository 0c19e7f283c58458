//! Makes VRM's T-pose the rest pose.
//!
//! The figure rests with its arms low and bent, its fingers curled and its legs apart. It is posed, and
//! the pose is baked into the vertices and the morph targets. So no bone has a rotation at rest, which
//! lets a program retarget motion with no knowledge of the bones' axes.

use std::io;

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use super::humanoid::SIDES;
use crate::avatar::Part;
use crate::export::glb::model::Model;
use crate::mesh::shortest_arc;

const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];

/// Returns what each bone was moved by.
pub fn apply(model: &mut Model) -> io::Result<Vec<Affine3A>> {
    let mut poser = Poser { model, turns: vec![None; model.bones.len()] };
    for (side, sign) in SIDES {
        poser.raise_arm(side, Vec3::X * sign)?;
        poser.straighten_leg(side)?;
    }
    let mut palette = Vec::from_iter((0..model.bones.len()).map(|bone| poser.skinning(bone)));
    let heights_m = model.parts.iter().flat_map(|part| {
        let vertices = part.surface.mesh.positions.iter().zip(&part.influences);
        vertices.map(|(point, influence)| influence.skin(*point, &palette).y)
    });
    let soles_m = heights_m.fold(f32::MAX, f32::min);
    palette.iter_mut().for_each(|bone| bone.translation.y -= soles_m);
    palette[model.root] = Affine3A::IDENTITY;

    for (bone, posed_from_rest) in model.bones.iter_mut().zip(&palette) {
        bone.rest_m = posed_from_rest.transform_point3(bone.rest_m);
    }
    model.parts.iter_mut().for_each(|part| bake(part, &palette));
    Ok(palette)
}

struct Poser<'a> {
    model: &'a Model,
    /// Each bone's rotation in model space. One that has none turns with its parent.
    turns: Vec<Option<Quat>>,
}

impl Poser<'_> {
    fn raise_arm(&mut self, side: &str, outward: Vec3) -> io::Result<()> {
        let model = self.model;
        let bone = |name: &str| model.bone(&format!("{side}{name}"));
        let [arm, forearm, hand] = [bone("Arm")?, bone("ForeArm")?, bone("Hand")?];
        let arm_turn = self.aim(arm, Quat::IDENTITY, self.span_m(arm, forearm), outward);

        // The palm faces down when the knuckles run from the little finger toward +Z.
        let knuckles_m = self.span_m(bone("HandPinky1")?, bone("HandIndex1")?);
        let hand_turn = frame(outward, Vec3::Z)
            * frame(self.span_m(hand, bone("HandMiddle1")?), knuckles_m).inverse();
        self.turns[hand] = Some(hand_turn);
        // The forearm rolls with the hand, and its twist joint at the elbow does not.
        let forearm_m = self.span_m(forearm, hand);
        self.aim(forearm, hand_turn, forearm_m, outward);
        self.aim(bone("ForeArmTwist")?, arm_turn, forearm_m, outward);

        for finger in FINGERS {
            let toward = if finger == "Thumb" { (outward + Vec3::Z).normalize() } else { outward };
            let [first, second, last] = [1, 2, 3].map(|n| bone(&format!("Hand{finger}{n}")));
            let [first, second, last] = [first?, second?, last?];
            let turn = self.aim(first, hand_turn, self.span_m(first, second), toward);
            let turn = self.aim(second, turn, self.span_m(second, last), toward);
            self.aim(last, turn, self.toward_skin(last), toward);
        }
        Ok(())
    }

    /// Seen from the front, the leg becomes upright. The sole stays flat, and the toes point ahead.
    fn straighten_leg(&mut self, side: &str) -> io::Result<()> {
        let model = self.model;
        let bone = |name: &str| model.bone(&format!("{side}{name}"));
        let [thigh, shin, foot] = [bone("UpLeg")?, bone("Leg")?, bone("Foot")?];
        for (upper, lower) in [(thigh, shin), (shin, foot)] {
            self.aim(upper, Quat::IDENTITY, self.span_m(upper, lower).with_z(0.0), Vec3::NEG_Y);
        }
        self.aim(foot, Quat::IDENTITY, self.span_m(foot, bone("ToeBase")?).with_y(0.0), Vec3::Z);
        Ok(())
    }

    /// Turns a bone by `first`, and then by as little as points its direction `along` at `toward`.
    fn aim(&mut self, bone: usize, first: Quat, along: Vec3, toward: Vec3) -> Quat {
        let turn = shortest_arc((first * along).normalize_or(toward), toward) * first;
        *self.turns[bone].insert(turn)
    }

    fn span_m(&self, from: usize, to: usize) -> Vec3 {
        self.model.bones[to].rest_m - self.model.bones[from].rest_m
    }

    /// The direction of a bone that has no joint at its end: toward the skin that it carries.
    fn toward_skin(&self, bone: usize) -> Vec3 {
        let vertices = (self.model.parts.iter())
            .flat_map(|part| part.surface.mesh.positions.iter().zip(&part.influences));
        let rest_m = self.model.bones[bone].rest_m;
        vertices.map(|(point, influence)| (point - rest_m) * influence.of(bone)).sum()
    }

    fn skinning(&self, bone: usize) -> Affine3A {
        let own = &self.model.bones[bone];
        let carried = own.parent.map_or(Affine3A::IDENTITY, |parent| self.skinning(parent));
        self.turns[bone].map_or(carried, |turn| {
            let place_m = carried.transform_point3(own.rest_m);
            Affine3A::from_rotation_translation(turn, place_m - turn * own.rest_m)
        })
    }
}

/// The rotation that takes +X to `first`, and +Y as near to `second` as it can.
fn frame(first: Vec3, second: Vec3) -> Quat {
    let x = first.normalize();
    let z = x.cross(second).normalize();
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z))
}

fn bake(part: &mut Part, palette: &[Affine3A]) {
    let turn = |vertex: usize| -> Mat3A {
        let shares = part.influences[vertex].scaled(1.0);
        shares.map(|(joint, weight)| palette[usize::from(joint)].matrix3 * weight).sum()
    };
    for (vertex, point) in part.surface.mesh.positions.iter_mut().enumerate() {
        *point = part.influences[vertex].skin(*point, palette);
        part.normals[vertex] = (turn(vertex) * part.normals[vertex]).normalize_or(Vec3::Z);
    }
    for delta in part.morph_targets.iter_mut().flatten() {
        delta.position = turn(delta.vertex) * delta.position;
        delta.normal = turn(delta.vertex) * delta.normal;
    }
}
