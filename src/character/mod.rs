//! The character before it has a visitor's face: its figure, skin, eyes and garments.
//!
//! A shape is the positions of the figure's vertices. Everything else, from a subdivided cheek to a
//! shoe, is a weighted sum of those, so one change of shape refits it all. This module works in the
//! figure's own space: metres, +Y up, +Z forward, the origin at the hips.

pub mod adjustments;
mod ears;
mod expression;
mod eyes;
mod fabric;
mod garment;
mod influence;
mod lashes;
mod layers;
mod loft;
mod outfit_cache;
mod packed_image;
mod panels;
mod piece;
mod points;
mod refine;
mod shoulders;
mod skin;
mod smile;
mod subdivide;
mod twist;
mod uv_layout;
mod worn;

use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::RgbaImage;
use parking_lot::Mutex;
use serde::Deserialize;

use self::adjustments::{Adjustments, CONTROLS, Group, MorphMix};
pub use self::ears::from_ear;
pub use self::expression::{Blendshape, Expression};
pub use self::eyes::Eyeball;
pub use self::garment::Garment;
pub use self::influence::Influence;
pub use self::lashes::Lashes;
pub use self::layers::Layers;
use self::outfit_cache::OutfitCache;
pub use self::packed_image::PackedImage;
pub use self::piece::Piece;
pub use self::points::Points;
pub use self::skin::Skin;
pub use self::twist::TwistJoint;
pub use self::worn::Worn;
use crate::mesh::{Mesh, centroid, nearest};
use crate::pack::{Figure, Morph, Pack, PackError};

const ANCHORS: &str = include_str!("../../assets/anchors.json");
const SKIN_TEXTURE: &str = "young_lightskinned_male_diffuse";
pub const NOSE_TIP_VERTEX: usize = 297;
/// The middle of the unmorphed lips from the nose tip, seen from the front.
pub const LIPS_M: Vec2 = Vec2::new(0.0, -0.0315);

/// Where the landmark network puts its points on the unmorphed head, from the nose tip.
#[derive(Deserialize)]
struct Anchors {
    points_mm: Vec<Vec3>,
}

#[derive(Debug, thiserror::Error)]
#[error("the character has no bone `{0}`")]
pub struct UnknownBone(String);

pub struct Character {
    pack: Pack,
    pub figure: Figure,
    pub skin: Skin,
    /// The pack's picture of a whole skin.
    pub atlas: RgbaImage,
    /// The 468 landmarks, fixed to the skin.
    pub anchors: Points,
    /// In the order of [`Blendshape::ALL`].
    pub blendshapes: Vec<Morph>,
    pub head_bone: usize,
    pub twist_joints: Vec<TwistJoint>,
    /// The vertices of the head, from the nose tip.
    unmorphed_head: Vec<Vec3>,
    outfits: OutfitCache,
    /// The garments that have been made so far.
    worn: Mutex<Vec<(Garment, Arc<Worn>)>>,
}

impl Character {
    pub fn load(pack: &Pack) -> Result<Self, PackError> {
        let mut figure = pack.figure()?;
        shoulders::rig(&mut figure);
        let twist_joints = twist::add_to(&mut figure);
        let skin = Skin::new(&figure, NOSE_TIP_VERTEX as u32);
        let head = skin.head.points.on(&figure.positions);
        let anchors = anchors(&figure, &skin);
        let blendshapes = Blendshape::ALL.iter().map(|shape| pack.expression(shape.name()));
        let mut blendshapes = blendshapes.collect::<Result<Vec<_>, _>>()?;
        for (half, side) in [(Blendshape::MouthSmileLeft, 1.0), (Blendshape::MouthSmileRight, -1.0)]
        {
            blendshapes[half as usize] =
                smile::reshaped(&blendshapes[half as usize], side, &figure);
        }
        let head_bone = figure.bones.iter().position(|bone| bone.name == "Head");
        let atlas = pack.texture(SKIN_TEXTURE)?;
        Ok(Self {
            pack: pack.clone(),
            unmorphed_head: head.iter().map(|at| at - figure.positions[NOSE_TIP_VERTEX]).collect(),
            figure,
            skin,
            atlas,
            anchors,
            blendshapes,
            head_bone: head_bone.expect("the pinned rig has a head"),
            twist_joints,
            outfits: OutfitCache::default(),
            worn: Mutex::default(),
        })
    }

    /// Frees the memory of the outfits so far, by moving them to the disk of `folder`.
    pub fn store_outfits(&self, folder: &Path) -> io::Result<()> {
        let stored = self.outfits.store_in(folder)?;
        self.worn.lock().retain(|(garment, _)| !stored.contains(garment));
        Ok(())
    }

    /// The unmorphed shape.
    pub fn rest(&self) -> &[Vec3] {
        &self.figure.positions
    }

    /// The vertices of the unmorphed head's skin, from the nose tip.
    pub fn unmorphed_head(&self) -> &[Vec3] {
        &self.unmorphed_head
    }

    /// A place on the unmorphed figure, as `assets/` gives it.
    pub fn place(&self, from_nose_mm: Vec3) -> Vec3 {
        self.nose_tip() + from_nose_mm / 1000.0
    }

    /// Without the unseen helpers.
    pub fn skin_vertices(&self) -> Vec<u32> {
        let last = self.figure.skin.quads.iter().flat_map(|quad| quad.vertices).max();
        (0..=last.unwrap_or(0)).collect()
    }

    /// The unmorphed skin in one piece, with the figure's own vertices and no texture.
    pub fn whole_skin(&self) -> Mesh {
        self.skin_where(|_| true)
    }

    /// The same, with only the quads whose vertices are wanted.
    fn skin_where(&self, is_wanted: impl Fn(&[u32; 4]) -> bool) -> Mesh {
        let quads = self.figure.skin.quads.iter().map(|quad| quad.vertices).filter(is_wanted);
        let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let positions = self.rest()[..self.skin_vertices().len()].to_vec();
        Mesh { positions, uvs: Vec::new(), triangles }
    }

    /// Of the unmorphed figure.
    pub fn nose_tip(&self) -> Vec3 {
        self.rest()[NOSE_TIP_VERTEX]
    }

    /// Several of the pack's morphs as one. A vertex may be listed more than once.
    pub fn mix(&self, morphs: &MorphMix) -> Result<Morph, PackError> {
        let mut mixed = Morph::new();
        for (name, strength) in morphs {
            let morph = self.pack.morph(name)?.into_iter();
            mixed.extend(morph.map(|(vertex, offset)| (vertex, offset * strength)));
        }
        Ok(mixed)
    }

    /// What a build of body, and the sliders for the face and the body, do to a shape.
    pub fn sculpting(
        &self,
        build: &MorphMix,
        adjustments: &Adjustments,
    ) -> Result<Morph, PackError> {
        let of_group = |group: Group| {
            let mut morphs = MorphMix::new();
            for control in CONTROLS.iter().filter(|control| control.group == group) {
                let value = adjustments.get(&control.name);
                let end = if value < 0.0 { &control.less } else { &control.more };
                let used = end.iter().filter(|_| value != 0.0);
                morphs.extend(used.map(|(name, strength)| (name.clone(), strength * value.abs())));
            }
            self.mix(&morphs)
        };
        // The body carries the head along, but must not change its face.
        let body = morphed(&self.build_offsets(build)?, &of_group(Group::Body)?);
        let carried = body.iter().zip(&self.figure.weights).map(|(offset, weights)| {
            let on_head = Influence::strongest(weights.iter().copied()).of(self.head_bone);
            offset.lerp(body[NOSE_TIP_VERTEX], on_head)
        });
        Ok((0..).zip(carried).chain(of_group(Group::Face)?).collect())
    }

    /// How a build moves each vertex, once it is scaled to bring its head back to the unmorphed size. A
    /// child's head is smaller than an adult's, and its body smaller still.
    fn build_offsets(&self, build: &MorphMix) -> Result<Vec<Vec3>, PackError> {
        let built = morphed(self.rest(), &self.mix(build)?);
        let [size, own_size] = [self.rest(), &built].map(|shape| {
            let anchors = self.anchors.on(shape);
            let middle = centroid(anchors.iter().copied());
            anchors.iter().map(|anchor| anchor.distance(middle)).sum::<f32>()
        });
        Ok(built
            .iter()
            .zip(self.rest())
            .map(|(built, rest)| built * size / own_size - rest)
            .collect())
    }

    /// The right eye, then the left.
    pub fn eyeballs(&self, shape: &[Vec3]) -> [Eyeball; 2] {
        self.figure
            .eyes
            .each_ref()
            .map(|eye| Eyeball::through(eye.iter().map(|&v| shape[v as usize])))
    }

    /// The index of a bone of the figure.
    pub fn bone(&self, name: &str) -> Result<usize, UnknownBone> {
        let found = self.figure.bones.iter().position(|bone| bone.name == name);
        found.ok_or_else(|| UnknownBone(name.into()))
    }

    /// Where each of the figure's bones turns.
    pub fn pivots(&self, shape: &[Vec3]) -> Vec<Vec3> {
        let pivots = self.figure.bones.iter().map(|bone| &bone.pivot);
        pivots.map(|pivot| centroid(pivot.iter().map(|&vertex| shape[vertex as usize]))).collect()
    }
}

/// The 468 landmarks, fixed to the skin.
pub fn anchors(figure: &Figure, skin: &Skin) -> Points {
    let Anchors { points_mm } = serde_json::from_str(ANCHORS).expect("the tests check the anchors");
    let head = skin.head.points.on(&figure.positions);
    skin.head.points.pinned(points_mm.into_iter().filter_map(|point_mm| {
        let point = figure.positions[NOSE_TIP_VERTEX] + point_mm / 1000.0;
        nearest(&head, point).map(|vertex| (vertex, point - head[vertex]))
    }))
}

/// A shape with a morph at full strength.
pub fn morphed(shape: &[Vec3], morph: &Morph) -> Vec<Vec3> {
    let mut shape = shape.to_vec();
    morph.iter().for_each(|&(vertex, offset)| shape[vertex as usize] += offset);
    shape
}

#[cfg(test)]
pub fn for_tests() -> &'static Character {
    static CHARACTER: std::sync::OnceLock<Character> = std::sync::OnceLock::new();
    CHARACTER.get_or_init(|| Character::load(&crate::pack::for_tests()).unwrap())
}
