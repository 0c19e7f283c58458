//! The parts of an avatar that are the person: skin, eyes, teeth and tongue, in the figure's space.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{UVec2, Vec3};
use image::RgbaImage;

use super::part::{self, Material, Part};
use crate::character::wardrobe::WARDROBE;
use crate::character::{Character, Eyeball, Influence, Piece, Worn};
use crate::facemap::{self, Likeness};
use crate::mesh::{Grid, Mesh, Surface, colour, topology};
use crate::pack::PackError;

/// The lining of the mouth and the sockets begins as the ruddier skin times this,
const LINING: Vec3 = Vec3::new(0.7, 0.45, 0.45);
/// and this far in it is of this linear colour, and is set back as the teeth are.
const DEEP_M: f32 = 0.008;
const DEEP_LINING: Vec3 = Vec3::new(0.05, 0.01, 0.01);
/// The pack's teeth touch the inside of the lips. They are set back to clear thinner lips, and a smile.
const SET_BACK_M: Vec3 = Vec3::new(0.0, 0.0, -0.006);
/// The light in the mouth falls by a factor of e over this depth.
const GLOOM_M: f32 = 0.016;
/// The pack's teeth are grey, and its tongue is pale.
const TEETH_TINT: Vec3 = Vec3::new(1.5, 1.35, 1.1);
const TONGUE_TINT: Vec3 = Vec3::new(0.25, 0.15, 0.15);

/// Of the textures inside the head.
const SIZE: UVec2 = UVec2::splat(256);

/// The head comes first, and has no texture yet. The body lacks the figure's `hidden` vertices.
pub fn parts(
    character: &Character,
    likeness: &Likeness,

    hidden: &HashSet<u32>,
) -> Result<Vec<Part>, PackError> {
    let (figure, skin, tones) = (&character.figure, &character.skin, &likeness.tones);
    let body = skin.body(figure, hidden);
    let (teeth, tongue) = (character.wear(&WARDROBE.teeth)?, character.wear(&WARDROBE.tongue)?);
    let lining = skin.inside.on(character.rest());
    let depths: Vec<f32> = topology::distances_to_border(&lining, DEEP_M)
        .iter()
        .map(|depth_m| depth_m / DEEP_M)
        .collect();
    let positions = |expression: Option<usize>| {
        let showing = likeness.showing(character, expression);
        let ([head, mut inside], body) = (showing.head(), showing.skin(&body.points));
        inside.iter_mut().zip(&depths).for_each(|(point, depth)| *point += SET_BACK_M * depth);
        let [teeth, tongue] = [&teeth, &tongue].map(|worn| {
            worn.piece.points.on(&showing.shape).iter().map(|point| point + SET_BACK_M).collect()
        });
        [head, inside, teeth, tongue, showing.eyes(), body]
    };
    let [head_at, inside_at, teeth_at, tongue_at, _, body_at] = positions(None);

    let solid = |name: &str, mesh: Mesh, texture: RgbaImage| Surface {
        name: name.into(),
        mesh,
        texture: Arc::new(texture),
        cut_out: false,
    };
    let skinned = |name: &str, piece: &Piece, positions: Vec<Vec3>, texture: RgbaImage| {
        Part::new(
            solid(name, piece.at(positions), texture),
            Material::Skin,
            piece.points.influences(figure),
        )
    };
    let lining =
        lining.paint(SIZE, &depths).map(|depth| (tones.skin[1] * LINING).lerp(DEEP_LINING, *depth));

    let eyes = solid(
        "eyes",
        Eyeball::mesh(&likeness.eyeballs),
        Eyeball::texture(tones.iris, tones.eye_white),
    );
    let on_head = vec![Influence::only(character.head_bone()); eyes.mesh.positions.len()];
    let mut parts = vec![
        skinned("head", &skin.head, head_at, RgbaImage::default()),
        skinned("inside", &skin.inside, inside_at, colour::encode(&lining)),
        skinned(
            "teeth",
            &teeth.piece,
            teeth_at,
            in_gloom(&teeth, character, TEETH_TINT * tones.eye_white.x.sqrt()),
        ),
        skinned("tongue", &tongue.piece, tongue_at, in_gloom(&tongue, character, TONGUE_TINT)),
        Part::new(eyes, Material::Eye, on_head),
    ];
    parts.iter_mut().for_each(|part| part.of_head = true);
    let texture = body.on(&likeness.shape).used_part_of(&facemap::body_texture(character, tones));
    parts.push(skinned("body", &body, body_at, texture));
    part::enliven(&mut parts, |number| positions(Some(number)).concat());
    Ok(parts)
}

/// The texture of something in the mouth, darker the deeper it lies.
fn in_gloom(worn: &Worn, character: &Character, tint: Vec3) -> RgbaImage {
    let mesh = worn.piece.on(character.rest());
    let front_m = mesh.positions.iter().map(|point| point.z).fold(f32::MIN, f32::max);
    let light: Vec<f32> =
        mesh.positions.iter().map(|point| ((point.z - front_m) / GLOOM_M).exp()).collect();
    let light = mesh.paint(SIZE, &light);
    colour::encode(&Grid::from_fn(SIZE, |at| {
        let uv = (at.as_vec2() + 0.5) / SIZE.as_vec2();
        colour::sample_texture(&worn.texture, uv).truncate() * tint * light.at(at)
    }))
}
