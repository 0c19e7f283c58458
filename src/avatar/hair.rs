//! Binds hair cards, which come with no bones, to the chains that swing them.

use glam::Vec3;

use super::Part;
use crate::character::wardrobe::ChainRig;
use crate::character::{Character, Influence, Piece};
use crate::mesh::{centroid, nearest, smoothstep, topology};
use crate::sway::{Chain, Forces};

/// Makes a chain of each rig, and hands it the cards of `part` that lie along it.
pub fn rig(character: &Character, piece: &Piece, rigs: &[ChainRig], part: &mut Part) -> Vec<Chain> {
    let styled = piece.points.on(character.rest());
    let cards = topology::islands(styled.len(), piece.triangles.iter().copied());
    let mut vertices: Vec<usize> = (0..styled.len()).collect();
    vertices.sort_by_key(|&vertex| cards[vertex]);

    let mut first_bone = character.figure.bones.len();
    let chain = |rig: &ChainRig| {
        let joints: Vec<Vec3> =
            rig.joints_mm.iter().map(|mm| character.nose_tip() + *mm / 1000.0).collect();
        for card in vertices.chunk_by(|&a, &b| cards[a] == cards[b]) {
            let (_, distance_m) =
                along(&joints, centroid(card.iter().map(|&vertex| styled[vertex])));
            if distance_m < rig.reach_mm / 1000.0 {
                for &vertex in card {
                    let (bones, _) = along(&joints, styled[vertex]);
                    part.influences[vertex] =
                        influence(bones, character.head_bone(), first_bone, joints.len() - 1);
                }
            }
        }
        first_bone += joints.len() - 1;
        // The joints move with the hair around them as it is fitted to the visitor's head.
        let fitted = |joint: &Vec3| {
            *joint
                + nearest(&styled, *joint)
                    .map_or(Vec3::ZERO, |v| part.surface.mesh.positions[v] - styled[v])
        };
        let forces =
            Forces { decay: rig.decay, gravity: rig.gravity, return_force: rig.return_force };
        Chain::new(joints.iter().map(fitted).collect(), forces, rig.radius_mm / 1000.0)
    };
    rigs.iter().map(chain).collect()
}

/// How many bones down a chain its nearest point is, and how far away.
fn along(joints: &[Vec3], point: Vec3) -> (f32, f32) {
    let on_bone = |(bone, ends): (usize, &[Vec3])| {
        let (from, span) = (ends[0], ends[1] - ends[0]);
        let share = ((point - from).dot(span) / span.length_squared()).clamp(0.0, 1.0);
        (bone as f32 + share, point.distance(from + span * share))
    };
    joints
        .windows(2)
        .enumerate()
        .map(on_bone)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or((0.0, f32::MAX))
}

/// Each bone has a vertex to itself at its middle, and shares it with its neighbour at a joint. The
/// head has the root.
fn influence(bones: f32, head: usize, first_bone: usize, count: usize) -> Influence {
    let from_middles = (bones - 0.5).clamp(0.0, (count - 1) as f32);
    let (upper, swung) = (first_bone + from_middles as usize, smoothstep(0.0, 1.0, bones));
    let lower_share = from_middles.fract();
    let weights = [
        (head, 1.0 - swung),
        (upper, swung * (1.0 - lower_share)),
        (upper + 1, swung * lower_share),
    ];
    Influence::strongest(weights.map(|(joint, weight)| (joint as u8, weight)))
}
