//! Carves what an avatar only has painted on it, so that it shows in a print of one colour.
//!
//! Each function returns heights in metres, laid out as the surface's texture is.

use glam::{IVec2, UVec2, Vec3};
use image::RgbaImage;

use crate::character::Eyeball;
use crate::mesh::{Grid, Surface, colour, smoothstep};

const SIZE: UVec2 = UVec2::splat(512);
const EYE_SIZE: UVec2 = UVec2::splat(96);
const IRIS_DEPTH_M: f32 = 0.0006;
const PUPIL_DEPTH_M: f32 = 0.0011;
const SEAM_DEPTH_M: f32 = 0.0008;
const BROW_HEIGHT_M: f32 = 0.001;

/// A shallow iris with a deep pupil, whose shadow gives the eye its gaze.
pub fn of_eyes() -> Grid<f32> {
    Grid::from_fn(EYE_SIZE, |at| {
        let [iris, pupil] = Eyeball::iris_and_pupil(uv_of(at, EYE_SIZE));
        -IRIS_DEPTH_M * iris - PUPIL_DEPTH_M * pupil
    })
}

/// Seams, ribs and trims sink in as far as they are darker than the cloth around them.
pub fn of_cloth(texture: &RgbaImage) -> Grid<f32> {
    contrast(texture, 6).map(|contrast| (4.0 * contrast).clamp(-1.0, 1.0) * SEAM_DEPTH_M)
}

/// The brows stand out as far as they differ from the skin. `eye_m` is the middle of the left eye, from
/// the tip of the nose, as `from_nose` gives the head's vertices.
pub fn of_head(head: &Surface, eye_m: Vec3, from_nose: impl Fn(Vec3) -> Vec3) -> Grid<f32> {
    let in_brow = |point: &Vec3| {
        let point = from_nose(*point);
        let offset = point.with_x(point.x.abs()) - eye_m;
        smoothstep(0.006, 0.011, offset.y)
            * smoothstep(0.036, 0.03, offset.y)
            * smoothstep(0.034, 0.028, offset.x.abs())
            * smoothstep(-0.025, -0.015, offset.z)
    };
    let brows = head.mesh.paint(SIZE, &Vec::from_iter(head.mesh.positions.iter().map(in_brow)));
    contrast(&head.texture, 12)
        .zip(&brows, |contrast, brow| BROW_HEIGHT_M * brow * smoothstep(0.0, -0.35, *contrast))
}

/// The logarithm of how much lighter each texel is than those within about `radius` of it.
fn contrast(texture: &RgbaImage, radius: usize) -> Grid<f32> {
    /// Added to the luminance, so that the noise of black cloth is not carved.
    const FLOOR: f32 = 0.01;
    let lightness = Grid::par_from_fn(SIZE, |at| {
        (colour::luminance(colour::sample_texture(texture, uv_of(at, SIZE)).truncate()) + FLOOR)
            .ln()
    });
    lightness.blurred(1).zip(&lightness.blurred(radius), |here, around| here - around)
}

fn uv_of(texel: IVec2, size: UVec2) -> glam::Vec2 {
    (texel.as_vec2() + 0.5) / size.as_vec2()
}
