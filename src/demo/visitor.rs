//! The demo visitor's head and shoulders.
//!
//! A marked face has a bump on one cheek and a painted mark on the other, which no morph can make.
//! Finding them on an avatar proves that it came from the scan, and was not mirrored on the way.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;

use super::camera::PosedMesh;
use super::occluders::{self, Occluder};
use super::script::Moment;
use super::spec::{self, VisitorSpec};
use crate::catalogue::Wardrobe;
use crate::character::{Blendshape, Character, Eyeball, NOSE_TIP_VERTEX, Piece, Points, morphed};
use crate::mesh::{
    Grid, Surface, colour, interpolate, quantile, quat_from_degrees, raster, smoothstep,
};
use crate::pack::PackError;

/// The centre of the bump on the right cheek, from the nose tip as seen from the front.
const BUMP_M: Vec2 = Vec2::new(-0.042, -0.004);
/// The centre of the mark on the left cheek, in the same terms.
const MARK_M: Vec2 = Vec2::new(0.042, 0.002);
const BUMP_HEIGHT_M: f32 = 0.004;
const BUMP_RADIUS_M: f32 = 0.016;
const MARK_RADIUS_M: f32 = 0.009;
const MARK_COLOUR: Vec3 = Vec3::new(0.02, 0.16, 0.42);
const BROWS: Vec3 = Vec3::new(0.05, 0.03, 0.018);
const PALM: Vec3 = Vec3::new(0.7, 0.4, 0.3);

/// The head turns about this point, from its nose tip.
const NECK_M: Vec3 = Vec3::new(0.0, -0.03, -0.13);
const TEXTURE_SIZE: UVec2 = UVec2::new(1024, 512);

/// The meshes of a demo visitor, in the face's frame, where the nose tip is the origin.
#[derive(Clone)]
pub struct Visitor {
    parts: Arc<[VisitorPart]>,
    hand: Arc<VisitorPart>,
    eyes_shut: bool,
}

struct VisitorPart {
    surface: Surface,
    normals: Vec<Vec3>,
    motion: PartMotion,
}

/// How the vertices of a part are animated. The default moves rigidly with the head.
#[derive(Default)]
struct PartMotion {
    /// The skinning weight of the head at each vertex, from 0 to 1.
    on_head: Vec<f32>,
    /// The vertices that each blendshape moves, with their displacements.
    morph_targets: Vec<Vec<(usize, Vec3)>>,
}

impl Visitor {
    /// Builds the visitor that `spec` describes.
    pub fn new(
        character: &Character,
        wardrobe: &Wardrobe,
        spec: &VisitorSpec,
    ) -> Result<Self, PackError> {
        let mut shape = morphed(character.rest(), &character.mix(&spec.morphs)?);
        let nose_tip = shape[NOSE_TIP_VERTEX];
        for vertex in &mut shape {
            *vertex -= nose_tip;
        }

        let faces = Vec::from_iter(character.blendshapes.iter().map(|one| morphed(&shape, one)));
        let motions = |Piece { points, .. }: &Piece| {
            let influences = points.influences(&character.figure);
            PartMotion {
                on_head: influences.iter().map(|bones| bones.of(character.head_bone)).collect(),
                morph_targets: morph_targets(points, &shape, &faces),
            }
        };
        let skin = |mesh, texture: &Arc<RgbaImage>| Surface {
            name: String::new(),
            mesh,
            texture: texture.clone(),
            cut_out: false,
        };
        let mut parts = Vec::new();

        let (mut head, eyeballs) = (character.skin.head.on(&shape), character.eyeballs(&shape));
        let brows = character.wear(&wardrobe.face.brows)?.surface("", &shape, true);
        let face = Arc::new(paint_head(character, &head.positions, &brows, spec));
        for position in
            head.positions.iter_mut().filter(|position| spec.marked && position.z > -0.08)
        {
            position.z += BUMP_HEIGHT_M
                * smoothstep(BUMP_RADIUS_M, 0.0, position.truncate().distance(BUMP_M));
        }
        for &occluder in &spec.wears {
            let motions = (occluder != Occluder::Glasses).then(|| motions(&character.skin.head));
            parts.push(VisitorPart::new(
                occluder.on(&head, &face, &eyeballs),
                motions.unwrap_or_default(),
            ));
        }
        parts.push(VisitorPart::new(skin(head, &face), motions(&character.skin.head)));
        let eye = Arc::new(Eyeball::texture(spec.iris, Vec3::splat(0.62)));
        let eyes = Eyeball::mesh(&eyeballs);
        let gaze = gaze_motion(character, &eyes.positions, &eyeballs);
        parts.push(VisitorPart::new(skin(eyes, &eye), gaze));

        if let Some(garment) = spec.hair() {
            let mut hair = character.wear(garment)?.surface("", &shape, true);
            if let Some(srgb) = spec.hair_srgb {
                hair.texture = Arc::new(dyed(&hair.texture, colour::linear_from_srgb(srgb)));
            }
            parts.push(VisitorPart::new(hair, PartMotion::default()));
        }
        let lashes = character.wear(&wardrobe.face.lashes)?;
        parts.push(VisitorPart::new(
            trimmed(lashes.surface("", &shape, true)),
            motions(&lashes.piece),
        ));
        let clothes = character.wear(spec::clothes())?;
        parts.push(VisitorPart::new(clothes.surface("", &shape, false), motions(&clothes.piece)));
        let body = character
            .skin
            .body(&character.figure, &HashSet::from_iter(clothes.hides.iter().copied()));
        let tinted = Arc::new(colour::recoloured(&character.atlas, |skin| skin * spec.tint));
        for piece in [&body, &character.skin.inside] {
            parts.push(VisitorPart::new(skin(piece.on(&shape), &tinted), motions(piece)));
        }
        let hand = VisitorPart::new(occluders::hand(PALM * spec.tint), PartMotion::default());
        Ok(Self { parts: parts.into(), hand: Arc::new(hand), eyes_shut: spec.eyes_shut })
    }

    /// Every mesh of the scene at one moment, in the depth camera's space.
    pub(super) fn pose(&self, moment: &Moment) -> Vec<PosedMesh<'_>> {
        let own = moment.blinking(self.eyes_shut.into());
        let people = std::iter::once(own).chain(moment.bystander_m.map(Moment::at));
        let meshes =
            people.flat_map(|moment| self.parts.iter().map(move |part| part.pose(&moment)));
        meshes.chain(moment.hand_m.map(|place_m| self.hand.pose(&Moment::at(place_m)))).collect()
    }

    /// Builds a visitor from the tests' pack.
    #[cfg(test)]
    pub fn for_tests(spec: &VisitorSpec) -> Self {
        Self::new(crate::character::for_tests(), &crate::catalogue::for_tests().wardrobe, spec)
            .unwrap()
    }

    /// The skin of the head, at rest.
    #[cfg(test)]
    pub fn head(&self) -> &Surface {
        let heads = self.parts.iter().map(|part| &part.surface);
        heads.max_by_key(|surface| (surface.mesh.triangles.len(), surface.texture.len())).unwrap()
    }
}

impl VisitorPart {
    fn new(mut surface: Surface, motion: PartMotion) -> Self {
        /// The camera never sees further below the nose than this.
        const WAIST_M: f32 = -0.5;
        let normals = surface.mesh.normals();
        let mesh = &mut surface.mesh;
        mesh.triangles.retain(|triangle| mesh.positions[triangle[0] as usize].y > WAIST_M);
        Self { surface, normals, motion }
    }

    fn pose(&self, moment: &Moment) -> PosedMesh<'_> {
        /// Turns the face's frame to look at the camera.
        const FACING: Vec3 = Vec3::new(1.0, -1.0, -1.0);
        let Self { surface, normals, motion } = self;
        let angles = moment.angles;
        let degrees = [angles.left_deg, angles.down_deg, angles.roll_deg];
        let turn = glam::Mat3A::from_quat(quat_from_degrees(degrees));
        let turned = |vector: Vec3, on_head: f32| vector.lerp(turn * vector, on_head);
        let on_head = || motion.on_head.iter().copied().chain(std::iter::repeat(1.0));
        let mut positions = surface.mesh.positions.clone();
        for (target, weight) in motion.morph_targets.iter().zip(moment.expression.0) {
            if weight != 0.0 {
                target.iter().for_each(|&(vertex, offset)| positions[vertex] += offset * weight);
            }
        }
        for (point, on_head) in positions.iter_mut().zip(on_head()) {
            *point = (turned(*point - NECK_M, on_head) + NECK_M) * FACING + moment.place_m;
        }
        PosedMesh {
            positions,
            normals: normals.iter().zip(on_head()).map(|(n, w)| turned(*n, w) * FACING).collect(),
            uvs: &surface.mesh.uvs,
            triangles: &surface.mesh.triangles,
            texture: &surface.texture,
            cut_out: surface.cut_out,
        }
    }
}

/// How `points` move from the shape at `rest` to each of the `faces`.
fn morph_targets(points: &Points, rest: &[Vec3], faces: &[Vec<Vec3>]) -> Vec<Vec<(usize, Vec3)>> {
    /// No blendshape moves anything that is further than this below the nose tip.
    const REACH_M: f32 = 0.2;
    let mut near = Vec::from_iter(points.on(rest).into_iter().enumerate());
    near.retain(|(_, point)| point.y > -REACH_M);
    let target = |face: &Vec<Vec3>| {
        let offsets = near.iter().map(|&(vertex, at)| (vertex, points.one_on(vertex, face) - at));
        offsets.filter(|(_, offset)| *offset != Vec3::ZERO).collect()
    };
    faces.par_iter().map(target).collect()
}

/// Turns the `positions` of [`Eyeball::mesh`] as each blendshape turns the figure's own eyes.
fn gaze_motion(character: &Character, positions: &[Vec3], eyeballs: &[Eyeball; 2]) -> PartMotion {
    let target = |&blendshape: &Blendshape| {
        let morph = &character.blendshapes[blendshape as usize];
        let turns = Eyeball::turns(&character.figure, morph);
        let offset = |(vertex, point): (usize, &Vec3)| {
            let side = 2 * vertex / positions.len();
            let from_centre = point - eyeballs[side].centre;
            (vertex, turns[side] * from_centre - from_centre)
        };
        let is_gaze = blendshape.name().starts_with("eyeLook");
        positions.iter().enumerate().filter(|_| is_gaze).map(offset).collect()
    };
    PartMotion { on_head: Vec::new(), morph_targets: Blendshape::ALL.iter().map(target).collect() }
}

/// The head's texture. The pack's skin is blurred at this size, so freckles are added to give the
/// scan fine detail to keep.
fn paint_head(
    character: &Character,
    positions: &[Vec3],
    brows: &Surface,
    spec: &VisitorSpec,
) -> RgbaImage {
    let layout = character.skin.head.on(character.rest());
    let in_atlas = layout.paint(TEXTURE_SIZE, &character.skin.head_in_atlas);
    let points = layout.paint(TEXTURE_SIZE, positions);
    let brow_cover = brow_cover(brows);
    let mut rng = fastrand::Rng::with_seed(0);
    let freckles = Grid::from_fn(TEXTURE_SIZE, |_| f32::from(rng.f32() < 0.012)).blurred(1);
    colour::encode(&Grid::par_from_fn(TEXTURE_SIZE, |at| {
        let point = points.at(at);
        let skin = colour::sample_texture(&character.atlas, in_atlas.at(at));
        let freckled = smoothstep(0.07, 0.02, point.distance(Vec3::new(0.0, 0.015, -0.02)));
        let skin = skin.truncate() * spec.tint * (1.0 - 3.0 * freckled * freckles.at(at));
        let skin = skin.lerp(BROWS * spec.tint.min(Vec3::ONE), brow_cover(point));
        let diamond = (point.truncate() - MARK_M).abs().element_sum() / MARK_RADIUS_M;
        let painted = spec.marked && point.z > -0.08;
        skin.lerp(MARK_COLOUR, if painted { smoothstep(1.05, 0.95, diamond) } else { 0.0 })
    }))
}

/// How much of the skin the brows hide at a point. They are painted on it, as the simulated camera takes
/// one sample for each pixel, and would see single hairs as black specks.
fn brow_cover(brows: &Surface) -> impl Fn(Vec3) -> f32 + use<> {
    const SIZE: UVec2 = UVec2::new(640, 400);
    const TEXEL_M: f32 = 0.00025;
    let place = |point: Vec3| point / TEXEL_M + Vec3::X * SIZE.x as f32 / 2.0;
    let mesh = &brows.mesh;
    let mut alphas = Grid::filled(SIZE, 0.0_f32);
    let projected = Vec::from_iter(mesh.positions.iter().copied().map(place));
    raster::cover(SIZE, &projected, &mesh.triangles, |texel, fragment| {
        let uv = interpolate(&mesh.uvs, fragment.triangle, fragment.weights);
        alphas[texel] = alphas[texel].max(colour::sample_texture(&brows.texture, uv).w);
    });
    let alphas = alphas.zip(&alphas.blurred(4), |fine, broad| 0.75 * fine + 0.6 * broad);
    move |point| {
        let alpha = alphas.sample(place(point).truncate()).min(0.95);
        // A little light skin shows strongly through dark hair.
        alpha * (2.0 - alpha) * f32::from(point.z > -0.08)
    }
}

/// Lashes with only their dense roots, for the same reason.
fn trimmed(lashes: Surface) -> Surface {
    let size = UVec2::from(lashes.texture.dimensions());
    let alphas =
        Grid::new(size, lashes.texture.pixels().map(|texel| f32::from(texel[3])).collect());
    let alphas = alphas.blurred(size.x as usize / 50);
    let texture = colour::picture(&alphas.map(|alpha| [30, 22, 18, (*alpha * 0.8) as u8]));
    Surface { texture: Arc::new(texture), ..lashes }
}

/// The same strands, with `dye` as their usual colour. Fair hair has less contrast than dark hair.
fn dyed(hair: &RgbaImage, dye: Vec3) -> RgbaImage {
    let strands = hair.pixels().filter(|texel| texel[3] > 200);
    let brightness = strands
        .map(|&image::Rgba([r, g, b, _])| colour::luminance(colour::linear_from_srgb([r, g, b])));
    let usual = quantile(brightness, 0.5).unwrap_or(1.0);
    colour::recoloured(hair, |strand| dye * (colour::luminance(strand) / usual).sqrt())
}
