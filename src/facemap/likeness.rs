//! The character with a visitor's face, in the figure's space, and its blendshapes.

use glam::{Affine3A, Quat, Vec3};

use super::blend::Blend;
use super::chin::Chin;
use super::{Tones, folds, lids};
use crate::character::{Blendshape, Character, Eyeball, Points, morphed};
use crate::mesh::Mesh;
use crate::pack::Morph;

#[derive(Clone)]
pub struct Likeness {
    /// It scales as well: the figure is not the visitor's true size.
    pub figure_from_scan: Affine3A,
    /// What the skin, hair and clothes are fitted to.
    pub shape: Vec<Vec3>,
    pub eyeballs: [Eyeball; 2],
    pub tones: Tones,
    pub mapping: ScanMapping,
    /// The character's blendshapes, fitted to this face.
    pub(super) blendshapes: Vec<Morph>,
    /// What rounds the chin and removes the folds: an offset for each vertex of the head, and then of its inside.
    pub(super) corrections: Vec<Vec3>,
}

/// How the scan lies on each vertex of the head.
#[derive(Clone)]
pub struct ScanMapping {
    pub blend: Blend,
    /// The fitted head, which looks itself up in the maps. Sculpting does not change it, so the
    /// face's colour goes wherever its skin is moved.
    pub fitted: Mesh,
    /// From there to the scan,
    pub offsets: Vec<Vec3>,
    /// and the share of that which is taken.
    pub shares: Vec<f32>,
}

/// The likeness with one blendshape at full weight, or with none.
pub struct MorphedLikeness<'a> {
    character: &'a Character,
    likeness: &'a Likeness,
    pub shape: Vec<Vec3>,
    /// The unmorphed figure with the same expression.
    plain: Vec<Vec3>,
}

impl Likeness {
    pub(super) fn smooth(&mut self, character: &Character, chin: &Chin) {
        let mut plain = character.skin.head.on(character.rest());
        let displaced = self.morphed_by(character, None).head().concat();
        let mut rounded = displaced.clone();
        chin.round(&mut rounded);
        plain.append(&character.skin.inside.on(character.rest()));
        let unfolded = folds::unfolded(&plain, &rounded);
        self.corrections = unfolded.iter().zip(displaced).map(|(to, from)| to - from).collect();
    }

    pub fn morphed_by<'a>(
        &'a self,
        character: &'a Character,
        blendshape: Option<Blendshape>,
    ) -> MorphedLikeness<'a> {
        let with = |shape: &[Vec3], morphs: &[Morph]| {
            blendshape.map_or_else(|| shape.to_vec(), |one| morphed(shape, &morphs[one as usize]))
        };
        MorphedLikeness {
            character,
            likeness: self,
            shape: with(&self.shape, &self.blendshapes),
            plain: with(character.rest(), &character.blendshapes),
        }
    }
}

impl ScanMapping {
    /// The head as it looks its colour up.
    pub fn on_scan(&self) -> Mesh {
        let mut head = self.fitted.clone();
        head.positions.iter_mut().zip(&self.offsets).for_each(|(point, offset)| *point += offset);
        head
    }

    /// How far the scan moves each vertex of the head.
    pub fn displacements(&self) -> impl Iterator<Item = Vec3> {
        self.offsets.iter().zip(&self.shares).map(|(offset, share)| offset * share)
    }
}

impl MorphedLikeness<'_> {
    /// The vertices of the head with the scan on it, and of its inside.
    pub fn head(&self) -> [Vec<Vec3>; 2] {
        let skin = &self.character.skin;
        [
            (0..skin.head.uvs.len()).map(self.head_vertex()).collect(),
            (0..skin.inside.uvs.len()).map(self.inside_vertex()).collect(),
        ]
    }

    /// Places one vertex of the head.
    pub fn head_vertex(&self) -> impl Fn(usize) -> Vec3 {
        let ScanMapping { offsets, shares, .. } = &self.likeness.mapping;
        let skin = self.skin(&self.character.skin.head.points);
        move |vertex| skin(vertex) + offsets[vertex] * shares[vertex] + self.correction(vertex)
    }

    /// Places one vertex of its inside.
    pub fn inside_vertex(&self) -> impl Fn(usize) -> Vec3 {
        let (skin, first) =
            (self.skin(&self.character.skin.inside.points), self.character.skin.head.uvs.len());
        move |vertex| skin(vertex) + self.correction(first + vertex)
    }

    fn correction(&self, vertex: usize) -> Vec3 {
        self.likeness.corrections.get(vertex).copied().unwrap_or_default()
    }

    /// Places a point of the skin, without any displacement.
    fn skin(&self, points: &Points) -> impl Fn(usize) -> Vec3 {
        let shapes = [&self.shape[..], &self.plain];
        lids::conform_to_eyeballs(self.character, points, shapes, &self.likeness.eyeballs)
    }

    /// The vertices of [`Eyeball::mesh`], turned as the figure's own eyes are.
    pub fn turned_eyes(&self, mut positions: Vec<Vec3>) -> Vec<Vec3> {
        let (rest, half) = (self.character.rest(), positions.len() / 2);
        for (side, ball) in positions.chunks_mut(half).enumerate() {
            let (middle, centre) =
                (self.character.eyeballs(rest)[side].centre, self.likeness.eyeballs[side].centre);
            let helpers = self.character.figure.eyes[side].iter().map(|&vertex| vertex as usize);
            let pupil = helpers.max_by(|&a, &b| rest[a].z.total_cmp(&rest[b].z)).unwrap_or(0);
            if rest[pupil] != self.plain[pupil] {
                let [ahead, now] =
                    [rest[pupil], self.plain[pupil]].map(|at| (at - middle).normalize());
                let turn = Quat::from_rotation_arc(ahead, now);
                ball.iter_mut().for_each(|point| *point = centre + turn * (*point - centre));
            }
        }
        positions
    }
}
