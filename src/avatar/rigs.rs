//! Binds a mesh, which comes with no bones, to one of the catalogue's sway rigs.

use glam::Vec3;

use super::{AvatarError, Part};
use crate::catalogue::{Catalogue, RigSpec};
use crate::character::{Character, Influence, Piece, card_middles};
use crate::mesh::{nearest, smoothstep};
use crate::render::MAX_JOINTS;
use crate::sway::{ChainLayout, SwayRig};

/// Binds `part`, which is `piece` on some shape, to a rig whose bones are numbered from `first_bone`.
/// The rig is in the part's space.
pub fn bind(
    character: &Character,
    catalogue: &Catalogue,
    name: &str,
    piece: &Piece,
    part: &mut Part,
    first_bone: usize,
) -> Result<SwayRig, AvatarError> {
    let spec = catalogue.rigs.get(name)?;
    let chains = chains_of(spec, character);
    let joints = first_bone + bone_count(&chains);
    if joints > MAX_JOINTS {
        return Err(AvatarError::TooManyJoints(name.into(), joints));
    }
    let root = character.bone(&spec.hangs_from)?;
    let styled = piece.on(character.rest());
    let is_in_reach = |middle: Vec3| {
        spec.reach_mm
            .is_none_or(|mm| chains.iter().any(|chain| along(chain, middle).1 < mm / 1000.0))
    };
    let vertices = styled.positions.iter().zip(card_middles(&styled));
    for (influence, (point, middle)) in part.influences.iter_mut().zip(vertices) {
        if is_in_reach(middle) {
            *influence = between_chains(&chains, spec.layout, *point, *influence, first_bone);
        }
    }
    // The joints move with the cloth or hair around them as it is fitted to the visitor.
    let fitted = |joint: &Vec3| {
        let moved = |vertex: usize| part.surface.mesh.positions[vertex] - styled.positions[vertex];
        joint + nearest(&styled.positions, *joint).map_or(Vec3::ZERO, moved)
    };
    let colliders = catalogue.colliders.iter().enumerate();
    let colliders = colliders.filter(|(_, collider)| spec.collides_with.contains(&collider.group));
    Ok(SwayRig {
        name: name.into(),
        chains_m: chains.iter().map(|chain| chain.iter().map(fitted).collect()).collect(),
        layout: spec.layout,
        carriers: [root, character.bone(spec.lies_on.as_ref().unwrap_or(&spec.hangs_from))?],
        forces: spec.forces,
        radius_m: spec.radius_mm / 1000.0,
        collides_with: colliders.map(|(index, _)| index).collect(),
    })
}

/// A chain has a bone between each two joints.
pub fn bone_count(chains: &[Vec<Vec3>]) -> usize {
    chains.iter().map(|chain| chain.len() - 1).sum()
}

/// In order from the figure's right to its left.
fn chains_of(spec: &RigSpec, character: &Character) -> Vec<Vec<Vec3>> {
    let placed = |chain: &Vec<Vec3>, side: f32| {
        Vec::from_iter(chain.iter().map(|mm| character.place(mm.with_x(mm.x * side))))
    };
    let right = spec.chains_mm.iter().rev().filter(|chain| spec.mirrored && chain[0].x != 0.0);
    let right = right.map(|chain| placed(chain, -1.0));
    right.chain(spec.chains_mm.iter().map(|chain| placed(chain, 1.0))).collect()
}

/// How many bones down a chain its nearest point is, and how far away.
fn along(joints: &[Vec3], point: Vec3) -> (f32, f32) {
    let on_bone = |(bone, ends): (usize, &[Vec3])| {
        let (from, span) = (ends[0], ends[1] - ends[0]);
        let share = ((point - from).dot(span) / span.length_squared()).clamp(0.0, 1.0);
        (bone as f32 + share, point.distance(from + span * share))
    };
    let nearest = joints.windows(2).enumerate().map(on_bone).min_by(|a, b| a.1.total_cmp(&b.1));
    nearest.unwrap_or((0.0, f32::MAX))
}

/// The skin weights of a vertex. In separate tails it follows the nearest chain alone. In a sheet it
/// follows the two nearest, and the weight of the second falls to zero where a third becomes as near.
/// Near the roots it keeps its `unswung` weights.
fn between_chains(
    chains: &[Vec<Vec3>],
    layout: ChainLayout,
    point: Vec3,
    unswung: Influence,
    first_bone: usize,
) -> Influence {
    let count = chains[0].len() - 1;
    let mut nearest = Vec::from_iter(chains.iter().map(|chain| along(chain, point)).enumerate());
    nearest.sort_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
    let sharing = if layout == ChainLayout::Tails { 1 } else { 2 };
    let closeness = |distance_m: f32| (distance_m + 1e-4).recip();
    let next = nearest.get(sharing).map_or(0.0, |(_, (_, distance_m))| closeness(*distance_m));

    let weights = nearest.iter().take(sharing).flat_map(|&(chain, (bones, distance_m))| {
        // Each bone has the vertices at its middle, and shares those at a joint with its neighbour.
        let from_middles = (bones - 0.5).clamp(0.0, (count - 1) as f32);
        let upper = first_bone + chain * count + from_middles as usize;
        let (swung, lower) = (smoothstep(0.0, 0.7, bones), from_middles.fract());
        let share = closeness(distance_m) - next + 1e-3;
        let bones = [(upper, 1.0 - lower), (upper + 1, lower)];
        let bones = bones.map(|(bone, weight)| (bone as u8, weight * swung * share));
        unswung.scaled((1.0 - swung) * share).chain(bones)
    });
    Influence::strongest(weights)
}
