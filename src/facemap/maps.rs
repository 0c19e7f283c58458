//! The maps that an artist would paint on the head, made from `assets/maps.toml` and the pack's skin.

use glam::{UVec2, Vec3};
use serde::Deserialize;

use crate::character::Character;
use crate::gpu::{Encoding, Gpu};
use crate::mesh::colour::{self, luminance};
use crate::mesh::{Grid, quantile, smoothstep, topology};

const SIZE: UVec2 = UVec2::new(512, 256);
const DETAIL_SIZE: UVec2 = UVec2::splat(64);
/// Displacement fades out over this distance from where the head meets the rest of the skin.
const SEAM_M: f32 = 0.006;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipes {
    displacement: Vec<Blob>,
    colour: Vec<Blob>,
    transfer: Vec<Blob>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Blob {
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
    pub fn new(gpu: &Gpu, character: &Character) -> Self {
        let recipes: Recipes = toml::from_str(include_str!("../../assets/maps.toml"))
            .expect("the tests check the recipes");
        let head = character.skin.head.on(character.rest());
        let paint = |recipe: &[Blob]| -> Vec<f32> {
            head.positions
                .iter()
                .map(|point| value(recipe, (*point - character.nose_tip()) * 1000.0))
                .collect()
        };
        let weights = paint(&recipes.displacement).into_iter().zip(paint(&recipes.colour));
        let control: Vec<Vec3> = (weights.zip(topology::distances_to_border(&head, SEAM_M)))
            .map(|((displacement, colour), seam_m)| {
                Vec3::new(displacement * smoothstep(0.001, SEAM_M, seam_m), colour, 0.0)
            })
            .collect();

        let neutral = neutral_skin(character);
        let feature = head.paint(SIZE, &character.skin.head_in_atlas).map(|uv| {
            Vec3::splat(
                0.5 * feature(colour::sample_texture(&character.atlas, *uv).truncate(), neutral),
            )
        });
        let upload = |map: &Grid<Vec3>| {
            let bytes = map
                .map(|texel| (texel.extend(1.0) * 255.0).round().to_array().map(|byte| byte as u8));
            gpu.upload(&colour::picture(&bytes), Encoding::Linear)
        };
        Self {
            control: upload(&head.paint(SIZE, &control)),
            feature: upload(&feature),
            detail: upload(&pores()),
            transfer: upload(
                &head.paint(SIZE, &paint(&recipes.transfer)).map(|value| Vec3::splat(*value)),
            ),
        }
    }
}

fn value(recipe: &[Blob], point_mm: Vec3) -> f32 {
    recipe.iter().fold(0.0, |below, blob| {
        let radius = ((point_mm.with_x(point_mm.x.abs()) - blob.centre) / blob.radii).length();
        below + (blob.value - below) * smoothstep(1.0, 1.0 - blob.feather, radius)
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
    (luminance(skin) / neutral).min(1.0)
}

/// A tile of fine mottling about half grey.
fn pores() -> Grid<Vec3> {
    const CONTRAST: f32 = 0.07;
    let mut rng = fastrand::Rng::with_seed(0);
    Grid::from_fn(DETAIL_SIZE, |_| Vec3::splat(0.5 + CONTRAST * (rng.f32() - rng.f32())))
}
