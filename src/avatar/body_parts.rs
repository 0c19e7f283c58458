//! The parts of an avatar that are the person: skin, eyes, lashes, teeth and tongue, in the figure's space.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::in_mouth::{self, InMouth, SET_BACK_M};
use super::worn_parts::BareSkin;
use super::{AvatarError, Part, Role, part};
use crate::catalogue::Catalogue;
use crate::character::{Blendshape, Character, Eyeball, Influence, Lashes};
use crate::facemap::{self, Likeness, MorphedLikeness, Tones};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Grid, Mesh, Surface, colour, topology};
use crate::render::Material;

/// The lining of the mouth and the sockets begins as the ruddier skin times this,
const LINING: Vec3 = Vec3::new(0.55, 0.28, 0.28);
/// and this far in it is of this linear colour, and is set back as the teeth are.
const DEEP_M: f32 = 0.008;
const DEEP_LINING: Vec3 = Vec3::new(0.09, 0.016, 0.016);
/// The share of the sky that the lining sees, and that an eye does.
const LINING_OPENNESS: f32 = 0.25;
const EYE_OPENNESS: f32 = 0.75;
/// The pack's teeth are grey, and its tongue is pale.
const TEETH_TINT: Vec3 = Vec3::new(2.05, 1.88, 1.62);
const TONGUE_TINT: Vec3 = Vec3::new(0.85, 0.38, 0.38);
/// Lashes are this share of the hair's colour, and never lighter than this.
const LASH_SHADE: f32 = 0.3;
const LIGHTEST_LASH: Vec3 = Vec3::new(0.05, 0.035, 0.025);
/// More grain than this would look like dirt.
const MOST_GRAIN: f32 = 0.08;
/// No blendshape moves skin that is further than this below the nose tip.
const BLENDSHAPE_REACH_M: f32 = 0.2;

const TEETH: &str = "teeth";
/// Of the lining's texture.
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
    inside_influences: Vec<Influence>,
    /// For each blendshape: the vertices that it moves of the head, its inside, the teeth and the tongue.
    moved: Vec<[Vec<usize>; 4]>,
}

struct BodyMaterials {
    skin: Material,
    eye: Material,
    teeth: Material,
    lashes: Material,
}

impl BodyParts {
    pub fn new(character: &Character, catalogue: &Catalogue) -> Result<Self, AvatarError> {
        let rest = character.rest();
        let lining = character.skin.inside.on(rest);
        let depths = Vec::from_iter(
            topology::distances_to_border(&lining, DEEP_M).iter().map(|depth_m| depth_m / DEEP_M),
        );
        let face = &catalogue.wardrobe.face;
        let [teeth, tongue] = InMouth::teeth_and_tongue(character, &face.teeth, &face.tongue)?;
        let pieces =
            [&character.skin.head, &character.skin.inside, &teeth.worn.piece, &tongue.worn.piece];
        let moved = |morph| pieces.map(|piece| piece.points.moved_by(morph, &character.figure));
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
            inside_influences: character.skin.inside.points.influences(&character.figure),
            moved: character.blendshapes.iter().map(moved).collect(),
            teeth,
            tongue,
        })
    }

    /// The head comes first, and has no texture yet. `others` are those of the same likeness in other
    /// clothes, whose face is used again.
    pub fn of(
        &self,
        character: &Character,
        likeness: &Likeness,
        bare: &BareSkin,
        others: Option<&[Part]>,
    ) -> Vec<Part> {
        let face = || match others {
            Some(others) => others.iter().filter(|part| part.role != Role::Body).cloned().collect(),
            None => self.face(character, likeness),
        };
        let body = || {
            let mesh = bare.piece.at(bare.positions.clone());
            let texture = facemap::body_texture(character, &mesh, &likeness.tones);
            let body = Part::new(
                Role::Body,
                opaque("body", mesh, texture),
                self.materials.skin_of(&likeness.tones),
                bare.influences.clone(),
            );
            (body, bare_neck(character, bare, &likeness.shape))
        };
        let (mut parts, (body, neck)) = rayon::join(face, body);
        // The lashes stay last.
        parts.insert(parts.len() - 1, body);
        part::build_morph_targets(&mut parts, |parts, blendshape| {
            let face = likeness.morphed_by(character, Some(blendshape));
            self.positions_with(&face, blendshape, parts, bare, &neck, &likeness.eyeballs)
        });
        let teeth = parts.iter_mut().filter(|part| part.surface.name == TEETH);
        teeth.for_each(in_mouth::flatten_normals);
        parts
    }

    /// Every part but the body, without morph targets.
    fn face(&self, character: &Character, likeness: &Likeness) -> Vec<Part> {
        let (skin, tones, materials) = (&character.skin, &likeness.tones, &self.materials);
        let face = likeness.morphed_by(character, None);
        let head_at = Vec::from_iter((0..skin.head.uvs.len()).map(face.head_vertex()));
        let inside_at = Vec::from_iter((0..skin.inside.uvs.len()).map(self.inside_vertex(&face)));

        let on_head =
            |mesh: &Mesh| vec![Influence::only(character.head_bone); mesh.positions.len()];
        let lashes = self.lashes.mesh(&head_at, &likeness.eyeballs);
        let lash_texture = Lashes::texture((tones.hair * LASH_SHADE).min(LIGHTEST_LASH));
        let lash_influences = on_head(&lashes);
        let lashes = Surface { cut_out: true, ..opaque("lashes", lashes, lash_texture) };
        let lashes = Part::new(Role::Lashes, lashes, materials.lashes, lash_influences);

        let head = opaque("head", skin.head.at(head_at), RgbaImage::default());
        let head =
            Part::new(Role::Head, head, materials.skin_of(tones), self.head_influences.clone());
        let lining = self.depth_map.map(|depth| (tones.skin[1] * LINING).lerp(DEEP_LINING, *depth));
        let inside = opaque("inside", skin.inside.at(inside_at), colour::encode(&lining));
        let inside =
            Part::new(Role::Interior, inside, materials.teeth, self.inside_influences.clone());

        let eyes = opaque(
            "eyes",
            Eyeball::mesh_with_corneas(&likeness.eyeballs),
            Eyeball::texture(tones.iris, tones.eye_white),
        );
        let eye_influences = on_head(&eyes.mesh);
        vec![
            Part { finish: self.head_finish.clone(), ..head },
            // Little light gets in to be reflected. A glint between shut lips would pass for a tooth.
            Part { finish: vec![Vec2::NEG_X; self.depths.len()], ..inside }
                .with_occlusion(Occlusion::even(LINING_OPENNESS)),
            self.teeth.part(
                TEETH,
                &likeness.shape,
                TEETH_TINT * tones.eye_white.x.sqrt(),
                materials.teeth,
            ),
            self.tongue.part("tongue", &likeness.shape, TONGUE_TINT, materials.teeth),
            Part::new(Role::Eyes, eyes, materials.eye, eye_influences)
                .with_occlusion(Occlusion::even(EYE_OPENNESS)),
            lashes,
        ]
    }

    /// The vertices of each of the `parts`, with a blendshape. Only those that it moves are placed again.
    fn positions_with(
        &self,
        face: &MorphedLikeness,
        blendshape: Blendshape,
        parts: &[Part],
        bare: &BareSkin,
        neck: &[(usize, Vec3)],
        eyeballs: &[Eyeball; 2],
    ) -> Vec<Vec3> {
        let [mut head, mut inside, mut teeth, mut tongue, eyes, mut body] =
            std::array::from_fn(|part| parts[part].surface.mesh.positions.clone());
        let [of_head, of_inside, of_teeth, of_tongue] = &self.moved[blendshape as usize];
        place(&mut head, of_head, face.head_vertex());
        place(&mut inside, of_inside, self.inside_vertex(face));
        place(&mut teeth, of_teeth, |vertex| self.teeth.vertex_on(vertex, &face.shape));
        place(&mut tongue, of_tongue, |vertex| self.tongue.vertex_on(vertex, &face.shape));
        for &(vertex, still) in neck {
            body[vertex] += bare.piece.points.one_on(vertex, &face.shape) - still;
        }
        let lashes = self.lashes.mesh(&head, eyeballs).positions;
        [head, inside, teeth, tongue, face.turned_eyes(eyes), body, lashes].concat()
    }

    fn inside_vertex(&self, face: &MorphedLikeness) -> impl Fn(usize) -> Vec3 {
        let on_face = face.inside_vertex();
        move |vertex| on_face(vertex) + SET_BACK_M * self.depths[vertex]
    }
}

impl BodyMaterials {
    /// All the skin has the grain of the scan, so that the neck is no smoother than the face.
    fn skin_of(&self, tones: &Tones) -> Material {
        let mut skin = self.skin;
        if let Some(detail) = &mut skin.detail {
            detail.grain = (detail.grain + tones.grain).min(MOST_GRAIN);
        }
        skin
    }
}

/// The vertices of the bare skin that a blendshape may move, and where each is on the shape.
fn bare_neck(character: &Character, bare: &BareSkin, shape: &[Vec3]) -> Vec<(usize, Vec3)> {
    let (points, lowest_m) = (&bare.piece.points, character.nose_tip().y - BLENDSHAPE_REACH_M);
    let neck =
        (0..bare.positions.len()).filter(|&v| points.one_on(v, character.rest()).y > lowest_m);
    neck.map(|vertex| (vertex, points.one_on(vertex, shape))).collect()
}

fn place(positions: &mut [Vec3], vertices: &[usize], position: impl Fn(usize) -> Vec3) {
    vertices.iter().for_each(|&vertex| positions[vertex] = position(vertex));
}

pub(super) fn opaque(name: &str, mesh: Mesh, texture: RgbaImage) -> Surface {
    Surface { name: name.into(), mesh, texture: Arc::new(texture), cut_out: false }
}
