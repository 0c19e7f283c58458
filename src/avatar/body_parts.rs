//! The parts of an avatar that are the person: skin, eyes, lashes, teeth and tongue, in the figure's space.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::worn_parts::BareSkin;
use super::{AvatarError, Part, Role, part};
use crate::catalogue::Catalogue;
use crate::character::{Blendshape, Character, Eyeball, Garment, Influence, Lashes, Worn};
use crate::facemap::{self, Likeness};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Grid, Mesh, Surface, centroid, colour, smoothstep, topology};
use crate::pack::PackError;
use crate::render::Material;

/// The lining of the mouth and the sockets begins as the ruddier skin times this,
const LINING: Vec3 = Vec3::new(0.8, 0.42, 0.42);
/// and this far in it is of this linear colour, and is set back as the teeth are.
const DEEP_M: f32 = 0.008;
const DEEP_LINING: Vec3 = Vec3::new(0.09, 0.016, 0.016);
/// The pack's teeth touch the inside of the lips. They are set back to clear thinner lips, and a smile.
const SET_BACK_M: Vec3 = Vec3::new(0.0, 0.0, -0.006);
/// Over this distance from the bite the gums are set back further, to clear the fold under a full lip.
const GUMS_M: Range<f32> = 0.009..0.022;
const GUMS_SET_BACK_M: Vec3 = Vec3::new(0.0, 0.0, -0.011);
/// The light in the mouth falls by a factor of e over this depth.
const DARKENING_M: f32 = 0.02;
/// The share of the sky that the front of the mouth sees, and that an eye does.
const MOUTH_OPENNESS: f32 = 0.85;
const EYE_OPENNESS: f32 = 0.75;
/// The pack's teeth are grey, and its tongue is pale.
const TEETH_TINT: Vec3 = Vec3::new(2.3, 2.1, 1.8);
const TONGUE_TINT: Vec3 = Vec3::new(0.5, 0.26, 0.26);
/// Lashes are this share of the hair's colour, and never lighter than this.
const LASH_SHADE: f32 = 0.3;
const LIGHTEST_LASH: Vec3 = Vec3::new(0.05, 0.035, 0.025);
/// No blendshape moves skin that is further than this below the nose tip.
const BLENDSHAPE_REACH_M: f32 = 0.2;

/// Of the textures inside the head.
const SIZE: UVec2 = UVec2::splat(256);

/// What is the same for every visitor.
pub struct BodyParts {
    materials: BodyMaterials,
    head_influences: Vec<Influence>,
    head_finish: Vec<Vec2>,
    /// From 0 to 1: how deep the lining lies, at its vertices and in its texture.
    depths: Vec<f32>,
    depth_map: Grid<f32>,
    lashes: Lashes,
    teeth: InMouth,
    tongue: InMouth,
}

struct BodyMaterials {
    skin: Material,
    eye: Material,
    teeth: Material,
    lashes: Material,
}

struct InMouth {
    worn: Arc<Worn>,
    influences: Vec<Influence>,
    /// For each vertex.
    set_back_m: Vec<Vec3>,
    /// Darker the deeper it lies.
    colours: Grid<Vec3>,
}

impl BodyParts {
    pub fn new(character: &Character, catalogue: &Catalogue) -> Result<Self, AvatarError> {
        let rest = character.rest();
        let lining = character.skin.inside.on(rest);
        let depths = Vec::from_iter(
            topology::distances_to_border(&lining, DEEP_M).iter().map(|depth_m| depth_m / DEEP_M),
        );
        let material = |name| catalogue.materials.get(name).copied();
        Ok(Self {
            materials: BodyMaterials {
                skin: material("skin")?,
                eye: material("eye")?,
                teeth: material("teeth")?,
                lashes: material("lashes")?,
            },
            head_influences: character.skin.head.points.influences(&character.figure),
            head_finish: facemap::skin_finish(character),
            depth_map: lining.paint(SIZE, &depths),
            depths,
            lashes: Lashes::new(&character.skin.head.on(rest), &character.eyeballs(rest)),
            teeth: InMouth::new(character, &catalogue.wardrobe.face.teeth)?,
            tongue: InMouth::new(character, &catalogue.wardrobe.face.tongue)?,
        })
    }

    /// The head comes first, and has no texture yet.
    pub fn of(&self, character: &Character, likeness: &Likeness, bare: &BareSkin) -> Vec<Part> {
        let (skin, tones, materials) = (&character.skin, &likeness.tones, &self.materials);
        let lowest_moved_m = character.nose_tip().y - BLENDSHAPE_REACH_M;
        let at_rest = bare.piece.points.on(character.rest());
        let neck =
            Vec::from_iter((0..at_rest.len()).filter(|&vertex| at_rest[vertex].y > lowest_moved_m));
        let positions = |blendshape: Option<Blendshape>| {
            let face = likeness.morphed_by(character, blendshape);
            let [head, mut inside] = face.head();
            for (point, depth) in inside.iter_mut().zip(&self.depths) {
                *point += SET_BACK_M * depth;
            }
            let [teeth, tongue] = [&self.teeth, &self.tongue].map(|one| one.on(&face.shape));
            let mut body = bare.positions.clone();
            for &vertex in &neck {
                let [moved, still] = [&face.shape, &likeness.shape]
                    .map(|shape| bare.piece.points.one_on(vertex, shape));
                body[vertex] += moved - still;
            }
            let lashes = self.lashes.mesh(&head, &likeness.eyeballs).positions;
            [head, inside, teeth, tongue, face.eyes(), body, lashes]
        };
        let [head_at, inside_at, teeth_at, tongue_at, _, body_at, _] = positions(None);

        let on_head =
            |mesh: &Mesh| vec![Influence::only(character.head_bone); mesh.positions.len()];
        let lashes = self.lashes.mesh(&head_at, &likeness.eyeballs);
        let lash_texture = Lashes::texture((tones.hair * LASH_SHADE).min(LIGHTEST_LASH));
        let lash_influences = on_head(&lashes);
        let lashes = Surface { cut_out: true, ..opaque("lashes", lashes, lash_texture) };
        let lashes = Part::new(Role::Lashes, lashes, materials.lashes, lash_influences);

        let head = opaque("head", skin.head.at(head_at), RgbaImage::default());
        let head = Part::new(Role::Head, head, materials.skin, self.head_influences.clone());
        let lining = self.depth_map.map(|depth| (tones.skin[1] * LINING).lerp(DEEP_LINING, *depth));
        let inside = opaque("inside", skin.inside.at(inside_at), colour::encode(&lining));
        let inside = Part::new(
            Role::Interior,
            inside,
            materials.teeth,
            skin.inside.points.influences(&character.figure),
        );

        let eyes = opaque(
            "eyes",
            Eyeball::mesh(&likeness.eyeballs),
            Eyeball::texture(tones.iris, tones.eye_white),
        );
        let eye_influences = on_head(&eyes.mesh);
        let body = bare.piece.at(body_at);
        let body_texture = body.used_part_of(&facemap::body_texture(character, tones));
        let mut parts = vec![
            Part { finish: self.head_finish.clone(), ..head },
            inside.with_occlusion(Occlusion::even(0.3 * MOUTH_OPENNESS)),
            self.teeth.part(
                "teeth",
                teeth_at,
                TEETH_TINT * tones.eye_white.x.sqrt(),
                materials.teeth,
            ),
            self.tongue.part("tongue", tongue_at, TONGUE_TINT, materials.teeth),
            Part::new(Role::Eyes, eyes, materials.eye, eye_influences)
                .with_occlusion(Occlusion::even(EYE_OPENNESS)),
            Part::new(
                Role::Body,
                opaque("body", body, body_texture),
                materials.skin,
                bare.influences.clone(),
            ),
            lashes,
        ];
        part::build_morph_targets(&mut parts, |blendshape| positions(Some(blendshape)).concat());
        parts
    }
}

impl InMouth {
    fn new(character: &Character, garment: &Garment) -> Result<Self, PackError> {
        let worn = character.wear(garment)?;
        let mesh = worn.piece.on(character.rest());
        let front_m = mesh.positions.iter().map(|point| point.z).fold(f32::MIN, f32::max);
        let light = Vec::from_iter(
            mesh.positions.iter().map(|point| ((point.z - front_m) / DARKENING_M).exp()),
        );
        let light = mesh.paint(SIZE, &light);
        let colours = Grid::from_fn(SIZE, |at| {
            let uv = (at.as_vec2() + 0.5) / SIZE.as_vec2();
            colour::sample_texture(&worn.texture, uv).truncate() * light.at(at)
        });
        let bite_m = centroid(mesh.positions.iter().copied()).y;
        let set_back = |point: &Vec3| {
            SET_BACK_M
                + GUMS_SET_BACK_M * smoothstep(GUMS_M.start, GUMS_M.end, (point.y - bite_m).abs())
        };
        Ok(Self {
            influences: worn.piece.points.influences(&character.figure),
            set_back_m: mesh.positions.iter().map(set_back).collect(),
            worn,
            colours,
        })
    }

    fn on(&self, shape: &[Vec3]) -> Vec<Vec3> {
        let points = self.worn.piece.points.on(shape);
        points.iter().zip(&self.set_back_m).map(|(point, set_back_m)| point + set_back_m).collect()
    }

    fn part(&self, name: &str, positions: Vec<Vec3>, tint: Vec3, material: Material) -> Part {
        let texture = colour::encode(&self.colours.map(|colour| colour * tint));
        let surface = opaque(name, self.worn.piece.at(positions), texture);
        Part::new(Role::Interior, surface, material, self.influences.clone())
            .with_occlusion(Occlusion::even(MOUTH_OPENNESS))
    }
}

fn opaque(name: &str, mesh: Mesh, texture: RgbaImage) -> Surface {
    Surface { name: name.into(), mesh, texture: Arc::new(texture), cut_out: false }
}
