//! Binds a mesh, which comes with no bones, to one of the catalogue's sway rigs.

use glam::Vec3;

use super::{AvatarError, Part};
use crate::catalogue::{Catalogue, RigSpec};
use crate::character::{Character, Influence, Piece};
use crate::mesh::{nearest, smoothstep};
use crate::render::MAX_JOINTS;
use crate::sway::SwayRig;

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
    let chains = chains_of(catalogue.rigs.get(name)?, character);
    let styled = piece.points.on(character.rest());
    // The joints move with the cloth around them as it is fitted to the visitor.
    let fitted = |joint: &Vec3| {
        let moved = |vertex: usize| part.surface.mesh.positions[vertex] - styled[vertex];
        joint + nearest(&styled, *joint).map_or(Vec3::ZERO, moved)
    };
    let fitted = chains.iter().map(|chain| chain.iter().map(fitted).collect()).collect();
    let rig = with_chains(character, catalogue, name, fitted, first_bone)?;
    for (influence, point) in part.influences.iter_mut().zip(styled) {
        *influence = between_chains(&chains, point, *influence, first_bone, 1.0);
    }
    Ok(rig)
}

/// One of the catalogue's rigs, with these chains.
pub fn with_chains(
    character: &Character,
    catalogue: &Catalogue,
    name: &str,
    chains_m: Vec<Vec<Vec3>>,
    first_bone: usize,
) -> Result<SwayRig, AvatarError> {
    let spec = catalogue.rigs.get(name)?;
    let joints = first_bone + bone_count(&chains_m);
    if joints > MAX_JOINTS {
        return Err(AvatarError::TooManyJoints(name.into(), joints));
    }
    let colliders = catalogue.colliders.iter().enumerate();
    let colliders = colliders.filter(|(_, collider)| spec.collides_with.contains(&collider.group));
    let lies_on = spec.lies_on.as_ref().unwrap_or(&spec.hangs_from);
    Ok(SwayRig {
        name: name.into(),
        chains_m,
        layout: spec.layout,
        carriers: [character.bone(&spec.hangs_from)?, character.bone(lies_on)?],
        forces: spec.forces,
        radius_m: spec.radius_mm / 1000.0,
        max_swing_m: spec.max_swing_mm.map_or(f32::INFINITY, |mm| mm / 1000.0),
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

/// The skin weights of a vertex. It follows the two nearest chains, and the weight of the second falls
/// to zero where a third becomes as near. It keeps its `unswung` weights near their roots, and as far as
/// its `freedom` is under 1.
pub fn between_chains(
    chains: &[Vec<Vec3>],
    point: Vec3,
    unswung: Influence,
    first_bone: usize,
    freedom: f32,
) -> Influence {
    const SHARING: usize = 2;
    let count = chains[0].len() - 1;
    let mut nearest = Vec::from_iter(chains.iter().map(|chain| along(chain, point)).enumerate());
    nearest.sort_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
    let closeness = |distance_m: f32| (distance_m + 1e-4).recip();
    let next = nearest.get(SHARING).map_or(0.0, |(_, (_, distance_m))| closeness(*distance_m));

    let weights = nearest.iter().take(SHARING).flat_map(|&(chain, (bones, distance_m))| {
        // Each bone has the vertices at its middle, and shares those at a joint with its neighbour.
        let from_middles = (bones - 0.5).clamp(0.0, (count - 1) as f32);
        let upper = first_bone + chain * count + from_middles as usize;
        let swung = smoothstep(0.0, 0.7, bones) * freedom;
        let lower = from_middles.fract();
        let share = closeness(distance_m) - next + 1e-3;
        let bones = [(upper, 1.0 - lower), (upper + 1, lower)];
        let bones = bones.map(|(bone, weight)| (bone as u8, weight * swung * share));
        unswung.scaled((1.0 - swung) * share).chain(bones)
    });
    Influence::strongest(weights)
}
