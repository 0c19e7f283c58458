//! A modelled stereo camera, about as noisy as a RealSense D435 on a good day.
//!
//! It draws on the CPU, so that its frames do not depend on a graphics driver.

use std::sync::Arc;

use glam::{Affine3A, IVec2, UVec2, Vec2, Vec3};
use image::{RgbImage, RgbaImage};

use super::{DEVICE, FRAMES_PER_SECOND};
use crate::capture::{Calibration, DepthImage, Frame, Lens};
use crate::mesh::raster::{self, Fragment};
use crate::mesh::{Grid, colour, interpolate};

const SIZE: UVec2 = UVec2::new(640, 480);
const DEPTH_FOCAL_PX: f32 = 440.0;
const COLOUR_FOCAL_PX: f32 = 620.0;
const COLOUR_OFFSET_M: Vec3 = Vec3::new(0.015, 0.0, 0.0);
const DEPTH_UNIT_M: f32 = 0.0001;

/// Between the two imagers that measure depth.
const BASELINE_M: f32 = 0.05;
/// The error in disparity that changes with each frame, and the part that never does.
const FLICKER_PX: f32 = 0.09;
const PATTERN_PX: f32 = 0.06;
/// The error of its calibration, which never changes either, and how much broader it is than the rest.
const WARP_PX: f32 = 0.08;
const WARP_SPAN: f32 = 9.0;
/// The cosine below which a surface is too oblique for the two imagers to match.
const LEAST_FACING: f32 = 0.28;
/// Linear luminance below which a surface returns too little of the projector's light in places.
const FAINT: f32 = 0.014;
/// The largest error of a colour byte.
const GRAIN: i8 = 2;

const WALL_M: f32 = 1.6;
const WALL_COLOUR: Vec3 = Vec3::new(0.30, 0.34, 0.38);
/// Above the camera and to one side, so that there is uneven light for a scan to take out.
const TO_LAMP: Vec3 = Vec3::new(0.36, -0.48, -0.8);
const AMBIENT: f32 = 0.5;

/// A textured mesh in the depth camera's space.
pub struct Prop<'a> {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: &'a [Vec2],
    pub triangles: &'a [[u32; 3]],
    pub texture: &'a RgbaImage,
    pub cut_out: bool,
}

pub struct Camera {
    calibration: Arc<Calibration>,
    /// Blotches of unit variance, twice the picture's size. Each frame takes a different window.
    noise: Grid<f32>,
    rng: fastrand::Rng,
    frames: u32,
}

impl Camera {
    pub fn new() -> Self {
        let lens =
            |focal_px| Lens::pinhole(SIZE, Vec2::splat(focal_px), (SIZE - 1).as_vec2() / 2.0);
        let calibration = Arc::new(Calibration {
            device: DEVICE.into(),
            depth: lens(DEPTH_FOCAL_PX),
            colour: lens(COLOUR_FOCAL_PX),
            colour_from_depth: Affine3A::from_translation(COLOUR_OFFSET_M),
            depth_unit_m: DEPTH_UNIT_M,
            frames_per_second: FRAMES_PER_SECOND,
        });
        let mut rng = fastrand::Rng::with_seed(0);
        let blotches = Grid::from_fn(2 * SIZE, |_| rng.f32() - 0.5).blurred(2);
        let deviation =
            (blotches.iter().map(|b| b * b).sum::<f32>() / blotches.len() as f32).sqrt();
        Self { calibration, noise: blotches.map(|blotch| blotch / deviation), rng, frames: 0 }
    }

    #[cfg(test)]
    pub fn without_depth_noise() -> Self {
        Self { noise: Grid::filled(UVec2::ONE, 0.0), ..Self::new() }
    }

    pub fn shoot(&mut self, props: &[Prop], light: f32) -> Frame {
        let window = IVec2::new(self.rng.i32(0..SIZE.x as i32), self.rng.i32(0..SIZE.y as i32));
        let grain = self.rng.fork();
        let (depth, colour) =
            rayon::join(|| self.depth(props, window), || self.colour(props, light, grain));
        let time_s = f64::from(self.frames) / f64::from(FRAMES_PER_SECOND);
        self.frames += 1;
        Frame { time_s, calibration: self.calibration.clone(), depth, colour }
    }

    fn depth(&self, props: &[Prop], window: IVec2) -> DepthImage {
        const FOCAL_BASELINE: f32 = DEPTH_FOCAL_PX * BASELINE_M;
        let lens = &self.calibration.depth;
        let seen = trace(props, lens, Vec3::ZERO);
        DepthImage::from_fn(SIZE.x, SIZE.y, |x, y| {
            let at = UVec2::new(x, y).as_ivec2();
            let (depth_m, facing, faint) =
                seen.at(at).map_or((WALL_M, 1.0, false), |(prop, fragment)| {
                    (
                        fragment.depth,
                        props[prop].normal(fragment).dot(lens.ray(at.as_vec2()).normalize()).abs(),
                        colour::luminance(props[prop].texel(fragment).truncate()) < FAINT,
                    )
                });
            let lost = facing < LEAST_FACING || (faint && self.noise.at(at + window) > -0.5);
            let error_px = PATTERN_PX * self.noise.at(at) + FLICKER_PX * self.noise.at(at + window);
            let warp_px = WARP_PX * self.noise.sample(at.as_vec2() / WARP_SPAN);
            let measured_m = FOCAL_BASELINE
                / (FOCAL_BASELINE / depth_m + warp_px + error_px / facing.max(LEAST_FACING));
            image::Luma([if lost { 0 } else { (measured_m / DEPTH_UNIT_M).round() as u16 }])
        })
    }

    fn colour(&self, props: &[Prop], light: f32, mut grain: fastrand::Rng) -> RgbImage {
        let seen = trace(props, &self.calibration.colour, COLOUR_OFFSET_M);
        RgbImage::from_fn(SIZE.x, SIZE.y, |x, y| {
            let radiance =
                seen.at(UVec2::new(x, y).as_ivec2()).map_or(WALL_COLOUR, |(prop, fragment)| {
                    let lit = props[prop].normal(fragment).dot(TO_LAMP).max(0.0);
                    props[prop].texel(fragment).truncate() * (AMBIENT + (1.0 - AMBIENT) * lit)
                });
            let error = grain.i8(-GRAIN..=GRAIN);
            image::Rgb(
                colour::srgb_from_linear(radiance * light)
                    .map(|byte| byte.saturating_add_signed(error)),
            )
        })
    }
}

impl Prop<'_> {
    fn normal(&self, fragment: Fragment) -> Vec3 {
        interpolate(&self.normals, fragment.triangle, fragment.weights).normalize_or_zero()
    }

    fn texel(&self, fragment: Fragment) -> glam::Vec4 {
        colour::sample_texture(
            self.texture,
            interpolate(self.uvs, fragment.triangle, fragment.weights),
        )
    }
}

/// The nearest prop at each pixel of a lens that sees the scene moved by `offset_m`.
fn trace(props: &[Prop], lens: &Lens, offset_m: Vec3) -> Grid<Option<(usize, Fragment)>> {
    let mut seen: Grid<Option<(usize, Fragment)>> = Grid::filled(SIZE, None);
    for (index, prop) in props.iter().enumerate() {
        let project = |point: &Vec3| lens.project(*point + offset_m).extend(point.z);
        let projected: Vec<Vec3> = prop.positions.iter().map(project).collect();
        raster::cover(SIZE, &projected, prop.triangles, |pixel, fragment| {
            let nearer = seen[pixel].is_none_or(|(_, other)| fragment.depth < other.depth);
            if nearer && !(prop.cut_out && prop.texel(fragment).w < 0.4) {
                seen[pixel] = Some((index, fragment));
            }
        });
    }
    seen
}
