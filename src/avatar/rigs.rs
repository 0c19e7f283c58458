//! The rigs of `assets/rigs.toml`, and how cards, which come with no bones, are bound to them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::Vec3;
use serde::Deserialize;

use super::{Part, colliders};
use crate::character::{Character, Influence, Piece, card_middles};
use crate::mesh::{nearest, smoothstep};
use crate::sway::{Forces, Rig, Weave};

static RIGS: LazyLock<BTreeMap<String, Recipe>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/rigs.toml")).expect("the tests check the rigs")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    hangs_from: String,
    lies_on: Option<String>,
    minds: Vec<String>,
    weave: Weave,
    forces: Forces,
    radius_mm: f32,
    reach_mm: Option<f32>,
    chains_mm: Vec<Vec<Vec3>>,
    #[serde(default)]
    mirrored: bool,
}

/// Binds `part`, which is `piece` on some shape, to a rig whose bones are numbered from `first_bone`.
/// The rig is in the part's space.
pub fn bind(
    character: &Character,
    name: &str,
    piece: &Piece,
    part: &mut Part,
    first_bone: usize,
) -> Rig {
    let (recipe, styled) = (&RIGS[name], piece.on(character.rest()));
    let (chains, root) = (recipe.chains(character), character.bone(&recipe.hangs_from));
    let is_in_reach = |middle: Vec3| {
        recipe
            .reach_mm
            .is_none_or(|mm| chains.iter().any(|chain| along(chain, middle).1 < mm / 1000.0))
    };
    let vertices = styled.positions.iter().zip(card_middles(&styled));
    for (influence, (point, middle)) in part.influences.iter_mut().zip(vertices) {
        *influence = match is_in_reach(middle) {
            true => between_chains(&chains, recipe.weave, *point, root, first_bone),
            false => Influence::only(root),
        };
    }
    // The joints move with the cloth or hair around them as it is fitted to the visitor.
    let fitted = |joint: &Vec3| {
        let moved = |vertex: usize| part.surface.mesh.positions[vertex] - styled.positions[vertex];
        joint + nearest(&styled.positions, *joint).map_or(Vec3::ZERO, moved)
    };
    Rig {
        name: name.into(),
        chains_m: chains.iter().map(|chain| chain.iter().map(fitted).collect()).collect(),
        weave: recipe.weave,
        carriers: [root, recipe.lies_on.as_deref().map_or(root, |name| character.bone(name))],
        forces: recipe.forces,
        radius_m: recipe.radius_mm / 1000.0,
        minds: colliders::in_groups(&recipe.minds),
    }
}

impl Recipe {
    /// In order from the figure's right to its left.
    fn chains(&self, character: &Character) -> Vec<Vec<Vec3>> {
        let placed = |chain: &Vec<Vec3>, side: f32| {
            Vec::from_iter(chain.iter().map(|mm| character.place(mm.with_x(mm.x * side))))
        };
        let right = self.chains_mm.iter().rev().filter(|chain| self.mirrored && chain[0].x != 0.0);
        right
            .map(|chain| placed(chain, -1.0))
            .chain(self.chains_mm.iter().map(|chain| placed(chain, 1.0)))
            .collect()
    }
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

/// A tail has a vertex to itself. In a sheet the two nearest chains share it, and the second's share
/// falls to nothing where a third takes its place.
fn between_chains(
    chains: &[Vec<Vec3>],
    weave: Weave,
    point: Vec3,
    root: usize,
    first_bone: usize,
) -> Influence {
    let count = chains[0].len() - 1;
    let mut nearest = Vec::from_iter(chains.iter().map(|chain| along(chain, point)).enumerate());
    nearest.sort_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
    let sharing = if weave == Weave::Tails { 1 } else { 2 };
    let closeness = |distance_m: f32| (distance_m + 1e-4).recip();
    let next = nearest.get(sharing).map_or(0.0, |(_, (_, distance_m))| closeness(*distance_m));

    let weights = nearest.iter().take(sharing).flat_map(|&(chain, (bones, distance_m))| {
        // Each bone has the vertices at its middle, and shares those at a joint with its neighbour.
        let from_middles = (bones - 0.5).clamp(0.0, (count - 1) as f32);
        let upper = first_bone + chain * count + from_middles as usize;
        let (swung, lower) = (smoothstep(0.0, 0.7, bones), from_middles.fract());
        [(root, 1.0 - swung), (upper, swung * (1.0 - lower)), (upper + 1, swung * lower)]
            .map(|(joint, weight)| (joint as u8, weight * (closeness(distance_m) - next + 1e-3)))
    });
    Influence::strongest(weights)
}
