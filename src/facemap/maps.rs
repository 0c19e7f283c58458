//! The maps that an artist paints on the head. Those that are not supplied are made from
//! `assets/maps.toml` and the pack's skin.

use std::path::Path;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use serde::Deserialize;

use super::MappingError;
use crate::character::Character;
use crate::gpu::{Encoding, Gpu};
use crate::mesh::colour::{self, luminance};
use crate::mesh::{Grid, quantile, smoothstep, topology};

const DETAIL_FILE: &str = "detail.png";
const FILES: [&str; 4] = ["control.png", "feature.png", DETAIL_FILE, "transfer.png"];
/// The head's texture could show no more.
const LARGEST_PX: u32 = 2048;
const SIZE: UVec2 = UVec2::new(512, 256);
/// From the line where the head meets the neck: for the scan's colour, and for a beard.
const COLOUR_FADE_M: [f32; 2] = [0.002, 0.021];
const BEARD_FADE_M: [f32; 2] = [0.0025, 0.012];
const DETAIL_SIZE: UVec2 = UVec2::splat(256);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapsFile {
    displacement: Vec<Ellipsoid>,
    colour: Vec<Ellipsoid>,
    grade: Vec<Ellipsoid>,
    transfer: Vec<Ellipsoid>,
    beard: Vec<Ellipsoid>,
    gloss: Vec<Ellipsoid>,
    thinness: Vec<Ellipsoid>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ellipsoid {
    centre: Vec3,
    radii: Vec3,
    feather: f32,
    value: f32,
}

pub struct ArtistMaps {
    pub control: wgpu::TextureView,
    pub feature: wgpu::TextureView,
    pub detail: wgpu::TextureView,
    pub transfer: wgpu::TextureView,
}

impl ArtistMaps {
    /// Takes whichever of the files are in `folder`.
    pub fn load(gpu: &Gpu, character: &Character, folder: &Path) -> Result<Self, MappingError> {
        let [control, feature, detail, transfer] = built_in(character).map(|(file, built_in)| {
            let path = folder.join(file);
            let supplied = path.exists().then(|| image::open(&path)).transpose();
            let supplied = supplied.map_err(|error| MappingError::Map(path, error));
            supplied.map(|map| match map.map_or(built_in, Into::into) {
                // Only that one repeats, and so is drawn smaller than it is.
                map if file == DETAIL_FILE => gpu.upload(file, &map, Encoding::Linear),
                map => gpu.upload_flat(file, &map, LARGEST_PX, Encoding::Linear),
            })
        });
        Ok(Self { control: control?, feature: feature?, detail: detail?, transfer: transfer? })
    }
}

/// Each map, and the name of the file that replaces it.
pub fn built_in(character: &Character) -> [(&'static str, RgbaImage); 4] {
    let recipes = MapsFile::built_in();
    let head = character.skin.head.on(character.rest());
    let from_neck_m = distances_from_neck(character);
    let paint = |channels: [&[Ellipsoid]; 3], [gone_m, whole_m]: [f32; 2]| {
        let colour = |(point, from_neck_m): (&Vec3, &f32)| {
            Vec3::from(channels.map(|recipe| value(recipe, point * 1000.0)))
                * Vec3::ONE.with_y(smoothstep(gone_m, whole_m, *from_neck_m))
        };
        head.paint(
            SIZE,
            &Vec::from_iter(character.unmorphed_head().iter().zip(&from_neck_m).map(colour)),
        )
    };
    let neutral = neutral_skin(character);
    let feature = head.paint(SIZE, &character.skin.head_in_atlas).map(|uv| {
        Vec3::splat(
            0.5 * feature(colour::sample_texture(&character.atlas, *uv).truncate(), neutral),
        )
    });
    let control = paint([&recipes.displacement, &recipes.colour, &recipes.grade], COLOUR_FADE_M);
    let maps =
        [control, feature, pores(), paint([&recipes.transfer, &recipes.beard, &[]], BEARD_FADE_M)];
    let bytes = |texel: &Vec3| (texel.extend(1.0) * 255.0).round().as_u8vec4().to_array();
    std::array::from_fn(|map| (FILES[map], colour::picture(&maps[map].map(bytes))))
}

/// For each vertex of the head: how much glossier than other skin it is, and how thin.
pub fn skin_finish(character: &Character) -> Vec<Vec2> {
    let recipes = MapsFile::built_in();
    let finish = |point: &Vec3| {
        let point_mm = point * 1000.0;
        Vec2::new(value(&recipes.gloss, point_mm), value(&recipes.thinness, point_mm))
    };
    character.unmorphed_head().iter().map(finish).collect()
}

/// For each vertex of the head, from 0 to 1: whether a beard that the scan shows carries on to it.
pub fn beard_region(character: &Character) -> Vec<f32> {
    let recipe = MapsFile::built_in().beard;
    let share = |(point, from_neck_m): (&Vec3, f32)| {
        value(&recipe, point * 1000.0) * smoothstep(BEARD_FADE_M[0], BEARD_FADE_M[1], from_neck_m)
    };
    character.unmorphed_head().iter().zip(distances_from_neck(character)).map(share).collect()
}

/// For each vertex of the head. The neck has only the plain tone, so the scan's colour and a beard's fade
/// out toward it.
fn distances_from_neck(character: &Character) -> Vec<f32> {
    /// The head's other borders, at the mouth and the eyes, are further than this from the neck.
    const NEAR_M: f32 = 0.026;
    let (head, neck) =
        (character.skin.head.on(character.rest()), character.skin.neck_seam(character.rest()));
    let borders_m =
        topology::straight_distances_to_border(&head, &topology::weld(&head.positions), NEAR_M);
    let gap_m = |(point, border_m): (&Vec3, f32)| {
        let is_near = neck.iter().any(|seam| seam.distance(*point) < NEAR_M);
        if is_near { border_m } else { NEAR_M }
    };
    head.positions.iter().zip(borders_m).map(gap_m).collect()
}

impl MapsFile {
    fn built_in() -> Self {
        toml::from_str(include_str!("../../assets/maps.toml")).expect("the tests check the recipes")
    }
}

fn value(recipe: &[Ellipsoid], point_mm: Vec3) -> f32 {
    recipe.iter().fold(0.0, |below, ellipsoid| {
        let radius =
            ((point_mm.with_x(point_mm.x.abs()) - ellipsoid.centre) / ellipsoid.radii).length();
        below + (ellipsoid.value - below) * smoothstep(1.0, 1.0 - ellipsoid.feather, radius)
    })
}

/// The luminance of the pack's skin on the face.
pub fn neutral_skin(character: &Character) -> f32 {
    let skin = character.skin.head_in_atlas.iter().step_by(7);
    quantile(
        skin.map(|uv| luminance(colour::sample_texture(&character.atlas, *uv).truncate())),
        0.7,
    )
    .unwrap_or(1.0)
}

/// How much brighter than the visitor's tone to make skin that has this colour in the pack.
pub fn feature(skin: Vec3, neutral: f32) -> f32 {
    // The root softens the stubble that the pack has on its scalp.
    (luminance(skin) / neutral).min(1.0).sqrt()
}

/// A tile of mottling about half grey, from pores to blotches a centimetre wide.
fn pores() -> Grid<Vec3> {
    const CONTRAST: f32 = 0.018;
    let mut rng = fastrand::Rng::with_seed(0);
    let octaves = [8, 16, 32, 64, 128].map(|cells| {
        let lattice = Grid::from_fn(UVec2::splat(cells), |_| rng.f32() - rng.f32());
        Grid::from_fn(UVec2::splat(cells + 1), |at| lattice.at(at % cells as i32))
    });
    Grid::from_fn(DETAIL_SIZE, |at| {
        let along = at.as_vec2() / DETAIL_SIZE.as_vec2();
        let mottle =
            octaves.iter().map(|octave| octave.sample(along * (octave.size() - 1).as_vec2()));
        Vec3::splat(0.5 + CONTRAST * mottle.sum::<f32>())
    })
}
