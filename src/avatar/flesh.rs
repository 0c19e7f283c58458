//! The parts of an avatar that are the person: skin, eyes, teeth and tongue, in the figure's space.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{UVec2, Vec3};
use image::RgbaImage;

use super::part::{self, Material, Part};
use super::{Purpose, mien};
use crate::character::wardrobe::{Garment, WARDROBE};
use crate::character::{Character, Eyeball, Influence, Worn};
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

/// What is the same for every visitor.
pub struct Flesh {
    head: Vec<Influence>,
    /// From 0 to 1: how deep the lining lies, at its vertices and in its texture.
    depths: Vec<f32>,
    depth_map: Grid<f32>,
    teeth: InMouth,
    tongue: InMouth,
}

struct InMouth {
    worn: Arc<Worn>,
    influences: Vec<Influence>,
    /// Darker the deeper it lies.
    colours: Grid<Vec3>,
}

impl Flesh {
    pub fn new(character: &Character) -> Result<Self, PackError> {
        let lining = character.skin.inside.on(character.rest());
        let depths = Vec::from_iter(
            topology::distances_to_border(&lining, DEEP_M).iter().map(|depth_m| depth_m / DEEP_M),
        );
        Ok(Self {
            head: character.skin.head.points.influences(&character.figure),
            depth_map: lining.paint(SIZE, &depths),
            depths,
            teeth: InMouth::new(character, &WARDROBE.teeth)?,
            tongue: InMouth::new(character, &WARDROBE.tongue)?,
        })
    }

    /// The head comes first, and has no texture yet. The body lacks the figure's `hidden` vertices.
    pub fn parts(
        &self,
        character: &Character,
        likeness: &Likeness,
        hidden: &HashSet<u32>,
        purpose: Purpose,
    ) -> Vec<Part> {
        let (figure, skin, tones) = (&character.figure, &character.skin, &likeness.tones);
        let (Self { depths, teeth, tongue, .. }, body) = (self, skin.body(figure, hidden));
        let positions = |expression: Option<usize>| {
            let showing = likeness.showing(character, expression);
            let ([head, mut inside], body) = (showing.head(), showing.skin(&body.points));
            inside.iter_mut().zip(depths).for_each(|(point, depth)| *point += SET_BACK_M * depth);
            let [teeth, tongue] = [&teeth.worn, &tongue.worn].map(|worn| {
                worn.piece
                    .points
                    .on(&showing.shape)
                    .iter()
                    .map(|point| point + SET_BACK_M)
                    .collect()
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
        let skinned = |name: &str, mesh: Mesh, texture: RgbaImage, influences: Vec<Influence>| {
            Part::new(solid(name, mesh, texture), Material::Skin, influences)
        };
        let in_mouth = |name: &str, thing: &InMouth, positions: Vec<Vec3>, tint: Vec3| {
            let texture = colour::encode(&thing.colours.map(|colour| colour * tint));
            skinned(name, thing.worn.piece.at(positions), texture, thing.influences.clone())
        };
        let lining = self.depth_map.map(|depth| (tones.skin[1] * LINING).lerp(DEEP_LINING, *depth));
        let eyes = solid(
            "eyes",
            Eyeball::mesh(&likeness.eyeballs),
            Eyeball::texture(tones.iris, tones.eye_white),
        );
        let on_head = vec![Influence::only(character.head_bone()); eyes.mesh.positions.len()];
        let mut parts = vec![
            skinned("head", skin.head.at(head_at), RgbaImage::default(), self.head.clone()),
            skinned(
                "inside",
                skin.inside.at(inside_at),
                colour::encode(&lining),
                skin.inside.points.influences(figure),
            ),
            in_mouth("teeth", teeth, teeth_at, TEETH_TINT * tones.eye_white.x.sqrt()),
            in_mouth("tongue", tongue, tongue_at, TONGUE_TINT),
            Part::new(eyes, Material::Eye, on_head),
        ];
        parts.iter_mut().for_each(|part| part.of_head = true);
        let texture =
            body.on(&likeness.shape).used_part_of(&facemap::body_texture(character, tones));
        parts.push(skinned("body", body.at(body_at), texture, body.points.influences(figure)));
        part::enliven(&mut parts, |number| {
            (purpose == Purpose::Files || mien::uses(number))
                .then(|| positions(Some(number)).concat())
        });
        parts
    }
}

impl InMouth {
    fn new(character: &Character, garment: &'static Garment) -> Result<Self, PackError> {
        let worn = character.wear(garment)?;
        let mesh = worn.piece.on(character.rest());
        let front_m = mesh.positions.iter().map(|point| point.z).fold(f32::MIN, f32::max);
        let light: Vec<f32> =
            mesh.positions.iter().map(|point| ((point.z - front_m) / GLOOM_M).exp()).collect();
        let light = mesh.paint(SIZE, &light);
        let colours = Grid::from_fn(SIZE, |at| {
            let uv = (at.as_vec2() + 0.5) / SIZE.as_vec2();
            colour::sample_texture(&worn.texture, uv).truncate() * light.at(at)
        });
        Ok(Self { influences: worn.piece.points.influences(&character.figure), worn, colours })
    }
}
