//! The character before it has a visitor's face: its figure, skin, eyes and wardrobe.
//!
//! A shape is the positions of the figure's vertices. Everything else, from a subdivided cheek to a
//! shoe, is a weighted sum of those, so one change of shape refits it all. This module works in the
//! figure's own space: metres, +Y up, +Z forward, the origin at the hips.

pub mod adjustments;
pub mod expression;
mod eyes;
mod loft;
mod piece;
mod skin;
mod subdivide;
pub mod wardrobe;
mod worn;

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;
use parking_lot::Mutex;
use serde::Deserialize;

use self::adjustments::{Adjustments, CONTROLS, Group, Recipe};
pub use self::eyes::Eyeball;
pub use self::piece::{Influence, Piece, Points};
pub use self::skin::Skin;
use self::wardrobe::Garment;
pub use self::worn::{Worn, card_middles};
use crate::mesh::{centroid, nearest};
use crate::pack::{EXPRESSIONS, Figure, Morph, Pack, PackError};

const ANCHORS: &str = include_str!("../../assets/anchors.json");
const SKIN_TEXTURE: &str = "young_lightskinned_male_diffuse";
pub const NOSE_TIP_VERTEX: usize = 297;

/// Where the landmark network puts its points on the unmorphed head, from the nose tip.
#[derive(Deserialize)]
struct Anchors {
    points_mm: Vec<Vec3>,
}

pub struct Character {
    pack: Pack,
    pub figure: Figure,
    pub skin: Skin,
    /// The pack's picture of a whole skin.
    pub atlas: RgbaImage,
    /// The 468 landmarks, fixed to the skin.
    pub anchors: Points,
    /// In the order of [`EXPRESSIONS`].
    pub expressions: Vec<Morph>,
    worn: Mutex<Vec<(&'static Garment, Arc<Worn>)>>,
}

impl Character {
    pub fn load(pack: &Pack) -> Result<Self, PackError> {
        let figure = pack.figure()?;
        let skin = Skin::new(&figure, NOSE_TIP_VERTEX as u32);
        let Anchors { points_mm } =
            serde_json::from_str(ANCHORS).expect("the tests check the anchors");
        let head = skin.head.points.on(&figure.positions);
        let anchors = skin.head.points.pinned(points_mm.into_iter().filter_map(|point_mm| {
            let point = figure.positions[NOSE_TIP_VERTEX] + point_mm / 1000.0;
            nearest(&head, point).map(|vertex| (vertex, point - head[vertex]))
        }));
        let expressions =
            EXPRESSIONS.iter().map(|name| pack.expression(name)).collect::<Result<_, _>>()?;
        let atlas = pack.texture(SKIN_TEXTURE)?;
        Ok(Self {
            pack: pack.clone(),
            figure,
            skin,
            atlas,
            anchors,
            expressions,
            worn: Mutex::default(),
        })
    }

    /// The unmorphed shape.
    pub fn rest(&self) -> &[Vec3] {
        &self.figure.positions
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

    /// Of the unmorphed figure.
    pub fn nose_tip(&self) -> Vec3 {
        self.rest()[NOSE_TIP_VERTEX]
    }

    /// Several of the pack's morphs as one. A vertex may be listed more than once.
    pub fn mix(&self, recipe: &Recipe) -> Result<Morph, PackError> {
        let mut mixed = Morph::new();
        for (name, strength) in recipe {
            let morph = self.pack.morph(name)?.into_iter();
            mixed.extend(morph.map(|(vertex, offset)| (vertex, offset * strength)));
        }
        Ok(mixed)
    }

    /// What the sliders for the face and the body do to a shape.
    pub fn sculpting(&self, adjustments: &Adjustments) -> Result<Morph, PackError> {
        let of_group = |group: Group| {
            let mut recipe = Recipe::new();
            for control in CONTROLS.iter().filter(|control| control.group == group) {
                let value = adjustments.get(&control.name);
                let end = if value < 0.0 { &control.less } else { &control.more };
                let used = end.iter().filter(|_| value != 0.0);
                recipe.extend(used.map(|(name, strength)| (name.clone(), strength * value.abs())));
            }
            self.mix(&recipe)
        };
        // The body carries the head along, but must not change its face.
        let body = morphed(&vec![Vec3::ZERO; self.rest().len()], &of_group(Group::Body)?);
        let head = self.head_bone();
        let carried = body.iter().zip(&self.figure.weights).map(|(offset, weights)| {
            let on_head = Influence::strongest(weights.iter().copied()).of(head);
            offset.lerp(body[NOSE_TIP_VERTEX], on_head)
        });
        Ok((0..).zip(carried).chain(of_group(Group::Face)?).collect())
    }

    /// The right eye, then the left.
    pub fn eyeballs(&self, shape: &[Vec3]) -> [Eyeball; 2] {
        self.figure
            .eyes
            .each_ref()
            .map(|eye| Eyeball::through(eye.iter().map(|&v| shape[v as usize])))
    }

    pub fn head_bone(&self) -> usize {
        self.bone("Head")
    }

    /// # Panics
    /// If the pinned rig has no such bone. Only `assets/` names them, and the tests check those.
    pub fn bone(&self, name: &str) -> usize {
        let found = self.figure.bones.iter().position(|bone| bone.name == name);
        found.unwrap_or_else(|| panic!("the rig has no bone {name}"))
    }

    /// Where each of the figure's bones turns.
    pub fn pivots(&self, shape: &[Vec3]) -> Vec<Vec3> {
        let pivots = self.figure.bones.iter().map(|bone| &bone.pivot);
        pivots.map(|pivot| centroid(pivot.iter().map(|&vertex| shape[vertex as usize]))).collect()
    }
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
