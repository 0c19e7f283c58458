//! Pictures of the builds of body, so that a visitor chooses one by its look and not by a word.

use glam::{UVec2, Vec3};
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma};

use super::{AvatarBuilder, AvatarError};
use crate::character::morphed;
use crate::mesh::raster;

const SIZE: UVec2 = UVec2::new(168, 264);
const SUPERSAMPLING: u32 = 2;
/// The height of a picture. All are at one scale, so that a child is smaller.
const HEIGHT_M: f32 = 1.85;

/// A build, seen from the front.
pub struct Silhouette {
    pub name: String,
    /// How much of each pixel it covers.
    pub coverage: GrayImage,
}

impl AvatarBuilder {
    /// One for each build of the catalogue.
    pub fn silhouettes(&self) -> Result<Vec<Silhouette>, AvatarError> {
        let character = &self.character;
        let quads = character.figure.skin.quads.iter().map(|quad| quad.vertices);
        let triangles = Vec::from_iter(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        let builds = self.catalogue.wardrobe.bodies.iter().map(|(name, morphs)| {
            let mut skin = morphed(character.rest(), &character.mix(morphs)?);
            skin.truncate(character.skin_vertices().len());
            Ok(Silhouette { name: name.into(), coverage: coverage(&skin, &triangles) })
        });
        builds.collect()
    }
}

fn coverage(skin: &[Vec3], triangles: &[[u32; 3]]) -> GrayImage {
    let size = SIZE * SUPERSAMPLING;
    let soles = Vec3::Y * skin.iter().map(|point| point.y).fold(f32::MAX, f32::min);
    let px_from_m = Vec3::new(1.0, -1.0, 0.0) * size.y as f32 / HEIGHT_M;
    let bottom_middle = Vec3::new(size.x as f32 / 2.0, size.y as f32 - 1.0, 0.0);
    let pixels =
        Vec::from_iter(skin.iter().map(|point| bottom_middle + (point - soles) * px_from_m));
    let mut covered = GrayImage::new(size.x, size.y);
    raster::cover(size, &pixels, triangles, |pixel, _| {
        covered.put_pixel(pixel as u32 % size.x, pixel as u32 / size.x, Luma([u8::MAX]));
    });
    imageops::resize(&covered, SIZE.x, SIZE.y, FilterType::Triangle)
}
