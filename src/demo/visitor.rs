//! The demo visitor's head and shoulders.
//!
//! The face has a bump on one side and a painted mark on the other, which no morph can make. Finding
//! them on an avatar proves that it came from the scan, and was not mirrored on the way.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{EulerRot, Quat, UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::camera::Prop;
use super::script::Moment;
use crate::character::wardrobe::{Garment, WARDROBE};
use crate::character::{Character, Eyeball, NOSE_TIP_VERTEX, Piece};
use crate::mesh::{Grid, Surface, colour, smoothstep};
use crate::pack::PackError;

/// Seen from the front, from the nose tip: on the right cheek, and on the left.
const BUMP_M: Vec2 = Vec2::new(-0.042, -0.004);
const MARK_M: Vec2 = Vec2::new(0.042, 0.002);
const BUMP_HEIGHT_M: f32 = 0.004;
const BUMP_RADIUS_M: f32 = 0.016;
const MARK_RADIUS_M: f32 = 0.009;
const MARK_COLOUR: Vec3 = Vec3::new(0.02, 0.16, 0.42);

/// The head turns about this point, from its nose tip.
const NECK_M: Vec3 = Vec3::new(0.0, -0.03, -0.13);
const TEXTURE_SIZE: UVec2 = UVec2::new(1024, 512);

#[derive(Clone, Copy)]
pub struct Appearance {
    pub morphs: &'static [(&'static str, f32)],
    /// What the pack's pale skin is multiplied by, in linear RGB.
    pub tint: Vec3,
    pub iris: Vec3,
    pub hair: &'static str,
    /// Whether it has the bump and the mark.
    pub marked: bool,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            morphs: &[
                ("african-male-young", 0.3),
                ("caucasian-female-young", 0.35),
                ("caucasian-male-young", 0.35),
                ("chin-prominent-incr", 0.3),
                ("head-oval", 0.5),
                ("mouth-angles-up", 0.7),
                ("mouth-scale-horiz-incr", 0.3),
                ("nose-hump-incr", 0.5),
            ],
            tint: Vec3::new(0.66, 0.6, 0.56),
            iris: Vec3::new(0.05, 0.11, 0.06),
            hair: "short",
            marked: true,
        }
    }
}

/// In the face's frame: the nose tip is at the origin.
#[derive(Clone)]
pub struct Visitor {
    parts: Arc<[Part]>,
}

struct Part {
    surface: Surface,
    normals: Vec<Vec3>,
    /// For each vertex, from 0 to 1, how far it turns with the head.
    on_head: Vec<f32>,
}

impl Visitor {
    pub fn new(character: &Character, appearance: &Appearance) -> Result<Self, PackError> {
        let mut shape = character.rest().to_vec();
        for (morph, strength) in appearance.morphs {
            character.morph(&mut shape, morph, *strength)?;
        }
        let nose_tip = shape[NOSE_TIP_VERTEX];
        shape.iter_mut().for_each(|vertex| *vertex -= nose_tip);

        let on_head = |piece: &Piece| -> Vec<f32> {
            let influences = piece.points.influences(&character.figure);
            influences.iter().map(|influence| influence.of(character.head_bone())).collect()
        };
        let skin = |mesh, texture: &Arc<RgbaImage>| Surface {
            name: String::new(),
            mesh,
            texture: texture.clone(),
            cut_out: false,
        };
        let mut parts = Vec::new();

        let mut head = character.skin.head.on(&shape);
        let face = Arc::new(paint_head(character, &head.positions, appearance));
        for position in
            head.positions.iter_mut().filter(|position| appearance.marked && position.z > -0.08)
        {
            position.z += BUMP_HEIGHT_M
                * smoothstep(BUMP_RADIUS_M, 0.0, position.truncate().distance(BUMP_M));
        }
        parts.push(Part::new(skin(head, &face), Some(on_head(&character.skin.head))));
        let eye = Arc::new(Eyeball::texture(appearance.iris, Vec3::splat(0.62)));
        parts.push(Part::new(skin(Eyeball::mesh(&character.eyeballs(&shape)), &eye), None));

        let hair = WARDROBE.hair.iter().filter(|style| style.name == appearance.hair);
        let cards: Vec<&Garment> = hair.flat_map(|style| &style.pieces).collect();
        for garment in cards.into_iter().chain([&WARDROBE.brows, &WARDROBE.lashes]) {
            parts.push(Part::new(character.wear(garment)?.surface("", &shape, true), None));
        }
        let clothes = character.wear(&WARDROBE.outfit[0].pieces[0])?;
        parts.push(Part::new(clothes.surface("", &shape, false), Some(on_head(&clothes.piece))));
        let body = character.skin.body(&character.figure, &HashSet::from_iter(clothes.hides));
        let tinted = Arc::new(colour::recoloured(&character.atlas, |skin| skin * appearance.tint));
        for piece in [&body, &character.skin.inside] {
            parts.push(Part::new(skin(piece.on(&shape), &tinted), Some(on_head(piece))));
        }
        Ok(Self { parts: parts.into() })
    }

    pub(super) fn pose(&self, moment: &Moment) -> Vec<Prop<'_>> {
        /// Turns the face's frame to look at the camera.
        const FACING: Vec3 = Vec3::new(1.0, -1.0, -1.0);
        let angles = moment.angles;
        let [left, down, roll] =
            [angles.left_deg, angles.down_deg, angles.roll_deg].map(f32::to_radians);
        let turn = glam::Mat3A::from_quat(Quat::from_euler(EulerRot::YXZ, left, down, roll));
        let props = self.parts.iter().map(|Part { surface, normals, on_head }| {
            let turned = |vector: Vec3, share: &f32| vector.lerp(turn * vector, *share);
            let place = |(point, share): (&Vec3, _)| {
                (turned(*point - NECK_M, share) + NECK_M) * FACING + moment.place_m
            };
            Prop {
                positions: surface.mesh.positions.iter().zip(on_head).map(place).collect(),
                normals: normals
                    .iter()
                    .zip(on_head)
                    .map(|(n, share)| turned(*n, share) * FACING)
                    .collect(),
                uvs: &surface.mesh.uvs,
                triangles: &surface.mesh.triangles,
                texture: &surface.texture,
                cut_out: surface.cut_out,
            }
        });
        props.collect()
    }
}

impl Part {
    /// Without `on_head`, all of it turns with the head.
    fn new(mut surface: Surface, on_head: Option<Vec<f32>>) -> Self {
        /// The camera never sees further below the nose.
        const WAIST_M: f32 = -0.5;
        let (normals, mesh) = (surface.mesh.normals(), &mut surface.mesh);
        mesh.triangles.retain(|triangle| mesh.positions[triangle[0] as usize].y > WAIST_M);
        Self { on_head: on_head.unwrap_or_else(|| vec![1.0; normals.len()]), normals, surface }
    }
}

/// The pack's skin is a blur at this size, so freckles give the scan something fine to keep.
fn paint_head(character: &Character, positions: &[Vec3], appearance: &Appearance) -> RgbaImage {
    let layout = character.skin.head.on(character.rest());
    let in_atlas = layout.paint(TEXTURE_SIZE, &character.skin.head_in_atlas);
    let points = layout.paint(TEXTURE_SIZE, positions);
    let mut rng = fastrand::Rng::with_seed(0);
    let freckles = Grid::from_fn(TEXTURE_SIZE, |_| f32::from(rng.f32() < 0.012)).blurred(1);
    colour::encode(&Grid::par_from_fn(TEXTURE_SIZE, |at| {
        let (point, skin) =
            (points.at(at), colour::sample_texture(&character.atlas, in_atlas.at(at)));
        let freckled = smoothstep(0.07, 0.02, point.distance(Vec3::new(0.0, 0.015, -0.02)));
        let skin = skin.truncate() * appearance.tint * (1.0 - 3.0 * freckled * freckles.at(at));
        let diamond = (point.truncate() - MARK_M).abs().element_sum() / MARK_RADIUS_M;
        let painted = appearance.marked && point.z > -0.08;
        skin.lerp(MARK_COLOUR, if painted { smoothstep(1.05, 0.95, diamond) } else { 0.0 })
    }))
}
