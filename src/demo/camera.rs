//! A simulated stereo depth camera, with about the noise of a RealSense D435 in good conditions.
//!
//! It renders on the CPU. That is slower than the GPU, but its frames do not depend on a graphics
//! driver.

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

/// The distance between the two imagers that measure depth.
const BASELINE_M: f32 = 0.05;
/// The disparity error that changes with each frame.
const TEMPORAL_NOISE_PX: f32 = 0.09;
/// The disparity error that is the same in every frame.
const FIXED_PATTERN_NOISE_PX: f32 = 0.06;
/// The disparity error from imperfect calibration, which is also the same in every frame.
const WARP_PX: f32 = 0.08;
/// How many times broader the calibration error is than the other noise.
const WARP_SPAN: f32 = 9.0;
/// Where the cosine of the viewing angle is below this, stereo matching fails.
const MIN_FACING_COSINE: f32 = 0.28;
/// A surface that is darker than this linear luminance reflects too little of the projector's
/// light, and has holes in its depth.
const MIN_LUMINANCE: f32 = 0.014;
/// The largest noise in a colour byte.
const COLOUR_NOISE: i8 = 2;

const WALL_M: f32 = 1.6;
pub const WALL_COLOUR: Vec3 = Vec3::new(0.30, 0.34, 0.38);
/// The direction to the lamp. It is above the camera and to one side, so that a scan has uneven
/// light to remove.
const TO_LAMP: Vec3 = Vec3::new(0.36, -0.48, -0.8);
const AMBIENT: f32 = 0.5;

/// A textured mesh in the depth camera's space.
pub struct PosedMesh<'a> {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: &'a [Vec2],
    pub triangles: &'a [[u32; 3]],
    pub texture: &'a RgbaImage,
    pub cut_out: bool,
}

/// Renders depth and colour frames, with repeatable noise.
pub struct SimulatedCamera {
    calibration: Arc<Calibration>,
    /// Smooth noise of unit variance, at twice the image's size. Each frame uses a different window
    /// of it.
    noise: Grid<f32>,
    rng: fastrand::Rng,
    frames: u32,
}

impl SimulatedCamera {
    /// A camera whose noise always starts from the same seed.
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

    /// A camera that measures depth exactly.
    #[cfg(test)]
    pub fn without_depth_noise() -> Self {
        Self { noise: Grid::filled(UVec2::ONE, 0.0), ..Self::new() }
    }

    /// Lets the time of some frames pass.
    pub fn drop_frames(&mut self, count: u32) {
        self.frames += count;
    }

    /// Renders the next frame. `light` is the room's brightness, with 1 for good light.
    pub fn render(&mut self, meshes: &[PosedMesh], light: f32) -> Frame {
        let window = IVec2::new(self.rng.i32(0..SIZE.x as i32), self.rng.i32(0..SIZE.y as i32));
        let rng = self.rng.fork();
        let (depth, colour) =
            rayon::join(|| self.depth(meshes, window), || self.colour(meshes, light, rng));
        let time_s = f64::from(self.frames) / f64::from(FRAMES_PER_SECOND);
        self.frames += 1;
        Frame {
            time_s,
            colour_delay_s: 0.0,
            numbers: None,
            calibration: self.calibration.clone(),
            depth,
            colour,
        }
    }

    fn depth(&self, meshes: &[PosedMesh], window: IVec2) -> DepthImage {
        const FOCAL_BASELINE: f32 = DEPTH_FOCAL_PX * BASELINE_M;
        let lens = &self.calibration.depth;
        let seen = rasterise(meshes, lens, Vec3::ZERO);
        DepthImage::from_fn(SIZE.x, SIZE.y, |x, y| {
            let at = UVec2::new(x, y).as_ivec2();
            let (depth_m, facing, faint) =
                seen.at(at).map_or((WALL_M, 1.0, false), |(mesh, fragment)| {
                    (
                        fragment.depth,
                        meshes[mesh].normal(fragment).dot(lens.ray(at.as_vec2()).normalize()).abs(),
                        colour::luminance(meshes[mesh].texel(fragment).truncate()) < MIN_LUMINANCE,
                    )
                });
            let lost = facing < MIN_FACING_COSINE || (faint && self.noise.at(at + window) > -0.5);
            let error_px = FIXED_PATTERN_NOISE_PX * self.noise.at(at)
                + TEMPORAL_NOISE_PX * self.noise.at(at + window);
            let warp_px = WARP_PX * self.noise.sample(at.as_vec2() / WARP_SPAN);
            let measured_m = FOCAL_BASELINE
                / (FOCAL_BASELINE / depth_m + warp_px + error_px / facing.max(MIN_FACING_COSINE));
            image::Luma([if lost { 0 } else { (measured_m / DEPTH_UNIT_M).round() as u16 }])
        })
    }

    fn colour(&self, meshes: &[PosedMesh], light: f32, mut rng: fastrand::Rng) -> RgbImage {
        let seen = rasterise(meshes, &self.calibration.colour, COLOUR_OFFSET_M);
        let wall = colour::srgb_from_linear(WALL_COLOUR * light);
        RgbImage::from_fn(SIZE.x, SIZE.y, |x, y| {
            let srgb = seen.at(UVec2::new(x, y).as_ivec2()).map_or(wall, |(mesh, fragment)| {
                let lit = meshes[mesh].normal(fragment).dot(TO_LAMP).max(0.0);
                let albedo = meshes[mesh].texel(fragment).truncate();
                colour::srgb_from_linear(albedo * (AMBIENT + (1.0 - AMBIENT) * lit) * light)
            });
            let error = rng.i8(-COLOUR_NOISE..=COLOUR_NOISE);
            image::Rgb(srgb.map(|byte| byte.saturating_add_signed(error)))
        })
    }
}

impl PosedMesh<'_> {
    /// The unit normal at a fragment.
    pub fn normal(&self, fragment: Fragment) -> Vec3 {
        interpolate(&self.normals, fragment.triangle, fragment.weights).normalize_or_zero()
    }

    /// The linear colour and the alpha at a fragment.
    pub fn texel(&self, fragment: Fragment) -> glam::Vec4 {
        colour::sample_texture(
            self.texture,
            interpolate(self.uvs, fragment.triangle, fragment.weights),
        )
    }
}

/// The visibility buffer: the nearest mesh at each pixel, when the scene is moved by `offset_m`.
pub fn rasterise(
    meshes: &[PosedMesh],
    lens: &Lens,
    offset_m: Vec3,
) -> Grid<Option<(usize, Fragment)>> {
    let mut seen: Grid<Option<(usize, Fragment)>> = Grid::filled(SIZE, None);
    for (index, mesh) in meshes.iter().enumerate() {
        let project = |point: &Vec3| lens.project(*point + offset_m).extend(point.z);
        let projected: Vec<Vec3> = mesh.positions.iter().map(project).collect();
        raster::cover(SIZE, &projected, mesh.triangles, |pixel, fragment| {
            let nearer = seen[pixel].is_none_or(|(_, other)| fragment.depth < other.depth);
            if nearer && !(mesh.cut_out && mesh.texel(fragment).w < 0.4) {
                seen[pixel] = Some((index, fragment));
            }
        });
    }
    seen
}
