//! The parts of an avatar that are the person: skin, eyes, teeth and tongue, in the figure's space.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{UVec2, Vec3};
use image::RgbaImage;

use super::{AvatarError, Part, Role, part};
use crate::catalogue::Catalogue;
use crate::character::{Blendshape, Character, Eyeball, Garment, Influence, Worn};
use crate::facemap::{self, Likeness};
use crate::mesh::{Grid, Mesh, Surface, colour, topology};
use crate::pack::PackError;
use crate::render::Material;

/// The lining of the mouth and the sockets begins as the ruddier skin times this,
const LINING: Vec3 = Vec3::new(0.7, 0.45, 0.45);
/// and this far in it is of this linear colour, and is set back as the teeth are.
const DEEP_M: f32 = 0.008;
const DEEP_LINING: Vec3 = Vec3::new(0.05, 0.01, 0.01);
/// The pack's teeth touch the inside of the lips. They are set back to clear thinner lips, and a smile.
const SET_BACK_M: Vec3 = Vec3::new(0.0, 0.0, -0.006);
/// The light in the mouth falls by a factor of e over this depth.
const DARKENING_M: f32 = 0.016;
/// The pack's teeth are grey, and its tongue is pale.
const TEETH_TINT: Vec3 = Vec3::new(1.5, 1.35, 1.1);
const TONGUE_TINT: Vec3 = Vec3::new(0.25, 0.15, 0.15);

/// Of the textures inside the head.
const SIZE: UVec2 = UVec2::splat(256);

/// What is the same for every visitor.
pub struct BodyParts {
    skin_material: Material,
    eye_material: Material,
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

impl BodyParts {
    pub fn new(character: &Character, catalogue: &Catalogue) -> Result<Self, AvatarError> {
        let lining = character.skin.inside.on(character.rest());
        let depths = Vec::from_iter(
            topology::distances_to_border(&lining, DEEP_M).iter().map(|depth_m| depth_m / DEEP_M),
        );
        Ok(Self {
            skin_material: *catalogue.materials.get("skin")?,
            eye_material: *catalogue.materials.get("eye")?,
            head: character.skin.head.points.influences(&character.figure),
            depth_map: lining.paint(SIZE, &depths),
            depths,
            teeth: InMouth::new(character, &catalogue.wardrobe.face.teeth)?,
            tongue: InMouth::new(character, &catalogue.wardrobe.face.tongue)?,
        })
    }

    /// The head has no texture yet. The body lacks the figure's `hidden` vertices.
    pub fn of(
        &self,
        character: &Character,
        likeness: &Likeness,
        hidden: &HashSet<u32>,
    ) -> Vec<Part> {
        let (figure, skin, tones) = (&character.figure, &character.skin, &likeness.tones);
        let Self { depths, teeth, tongue, .. } = self;
        let body = skin.body(figure, hidden);
        let positions = |blendshape: Option<Blendshape>| {
            let face = likeness.morphed_by(character, blendshape);
            let [head, mut inside] = face.head();
            inside.iter_mut().zip(depths).for_each(|(point, depth)| *point += SET_BACK_M * depth);
            let [teeth, tongue] = [&teeth.worn, &tongue.worn].map(|worn| {
                worn.piece.points.on(&face.shape).iter().map(|point| point + SET_BACK_M).collect()
            });
            [head, inside, teeth, tongue, face.eyes(), face.skin(&body.points)]
        };
        let [head_at, inside_at, teeth_at, tongue_at, _, body_at] = positions(None);

        let solid = |name: &str, mesh: Mesh, texture: RgbaImage| Surface {
            name: name.into(),
            mesh,
            texture: Arc::new(texture),
            cut_out: false,
        };
        let skinned =
            |role: Role, name: &str, mesh: Mesh, texture: RgbaImage, influences: Vec<Influence>| {
                Part::new(role, solid(name, mesh, texture), self.skin_material, influences)
            };
        let in_mouth = |name: &str, piece: &InMouth, positions: Vec<Vec3>, tint: Vec3| {
            let texture = colour::encode(&piece.colours.map(|colour| colour * tint));
            skinned(
                Role::Interior,
                name,
                piece.worn.piece.at(positions),
                texture,
                piece.influences.clone(),
            )
        };
        let lining = self.depth_map.map(|depth| (tones.skin[1] * LINING).lerp(DEEP_LINING, *depth));
        let eyes = solid(
            "eyes",
            Eyeball::mesh(&likeness.eyeballs),
            Eyeball::texture(tones.iris, tones.eye_white),
        );
        let on_head = vec![Influence::only(character.head_bone); eyes.mesh.positions.len()];
        let mut parts = vec![
            skinned(
                Role::Head,
                "head",
                skin.head.at(head_at),
                RgbaImage::default(),
                self.head.clone(),
            ),
            skinned(
                Role::Interior,
                "inside",
                skin.inside.at(inside_at),
                colour::encode(&lining),
                skin.inside.points.influences(figure),
            ),
            in_mouth("teeth", teeth, teeth_at, TEETH_TINT * tones.eye_white.x.sqrt()),
            in_mouth("tongue", tongue, tongue_at, TONGUE_TINT),
            Part::new(Role::Eyes, eyes, self.eye_material, on_head),
        ];
        let texture =
            body.on(&likeness.shape).used_part_of(&facemap::body_texture(character, tones));
        parts.push(skinned(
            Role::Body,
            "body",
            body.at(body_at),
            texture,
            body.points.influences(figure),
        ));
        part::build_morph_targets(&mut parts, |blendshape| positions(Some(blendshape)).concat());
        parts
    }
}

impl InMouth {
    fn new(character: &Character, garment: &Garment) -> Result<Self, PackError> {
        let worn = character.wear(garment)?;
        let mesh = worn.piece.on(character.rest());
        let front_m = mesh.positions.iter().map(|point| point.z).fold(f32::MIN, f32::max);
        let light: Vec<f32> =
            mesh.positions.iter().map(|point| ((point.z - front_m) / DARKENING_M).exp()).collect();
        let light = mesh.paint(SIZE, &light);
        let colours = Grid::from_fn(SIZE, |at| {
            let uv = (at.as_vec2() + 0.5) / SIZE.as_vec2();
            colour::sample_texture(&worn.texture, uv).truncate() * light.at(at)
        });
        Ok(Self { influences: worn.piece.points.influences(&character.figure), worn, colours })
    }
}
