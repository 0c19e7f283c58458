//! Films the demo visitor as a worn camera would in a badly lit hall, for the tests of scanning.
//!
//! The light is not what the scan's own model can describe exactly. The lamp is near, its
//! highlights are Blinn's, and the lens darkens toward its corners.

use glam::{Affine3A, EulerRot, IVec2, Quat, UVec2, Vec3};
use image::RgbImage;

use super::camera::{PosedMesh, SimulatedCamera, WALL_COLOUR, rasterise};
use super::{Moment, Visitor};
use crate::capture::{Calibration, DepthImage, Frame};
use crate::mesh::bilinear::rounded;
use crate::mesh::{Grid, colour, interpolate};

/// What is wrong with the camera and the light.
#[derive(Clone, Copy)]
pub struct Hall {
    /// How far the colour camera is turned from where it says, about X, Y and Z.
    pub rotation_deg: Vec3,
    /// How many frames before its timestamp the middle row of colour is exposed.
    pub lag_frames: f32,
    /// The position of the one lamp, in the camera's space, and its colour.
    pub lamp_m: Vec3,
    pub lamp: Vec3,
    pub ambient: Vec3,
    /// What the camera's exposure and white balance multiply everything by.
    pub gain: Vec3,
}

impl Hall {
    /// A warm lamp above and to one side, in a cool room.
    pub const USUAL: Self = Self {
        rotation_deg: Vec3::new(-0.2, 0.22, 0.1),
        lag_frames: 0.35,
        lamp_m: Vec3::new(0.9, -0.8, -0.7),
        lamp: Vec3::new(0.85, 0.76, 0.62),
        ambient: Vec3::new(0.3, 0.35, 0.42),
        gain: Vec3::ONE,
    };

    /// One frame for each of the `moments`.
    pub fn film(self, visitor: &Visitor, moments: &[Moment]) -> impl Iterator<Item = Frame> {
        let mut camera = SimulatedCamera::new();
        let mut rng = fastrand::Rng::with_seed(7);
        let earlier = moments.iter().take(1).chain(moments);
        (earlier.zip(moments).enumerate()).map(move |(number, (before, now))| {
            let mut meshes = visitor.pose(now);
            let mut frame = camera.render(&meshes, now.light);
            frame.depth = blurred(&frame.depth);
            self.move_to_colour_camera(&mut meshes, &visitor.pose(before), &frame.calibration);
            let wander = 1.0 + Vec3::new(0.09, 0.07, 0.04) * (number as f32 / 17.0).cos();
            frame.colour = self.colour(&meshes, &frame.calibration, now.light * wander, &mut rng);
            frame
        })
    }

    /// Moves each vertex to where it was when its row was exposed, in the true colour camera's space.
    fn move_to_colour_camera(
        &self,
        meshes: &mut [PosedMesh],
        before: &[PosedMesh],
        stated: &Calibration,
    ) {
        /// The rolling shutter, in frames for each unit of Y/Z.
        const READOUT_FRAMES: f32 = 0.8;
        let Vec3 { x, y, z } = self.rotation_deg.map(f32::to_radians);
        let colour_from_depth = Affine3A::from_quat(Quat::from_euler(EulerRot::XYZ, x, y, z))
            * stated.colour_from_depth;
        for (mesh, before) in meshes.iter_mut().zip(before) {
            for (point, before) in mesh.positions.iter_mut().zip(&before.positions) {
                let frames = self.lag_frames - READOUT_FRAMES * point.y / point.z;
                *point = colour_from_depth.transform_point3(point.lerp(*before, frames));
            }
        }
    }

    fn colour(
        &self,
        meshes: &[PosedMesh],
        calibration: &Calibration,
        exposure: Vec3,
        rng: &mut fastrand::Rng,
    ) -> RgbImage {
        /// The share of the lamp that skin reflects at the peak of a highlight, and how tight that is.
        const GLOSS: f32 = 0.12;
        const SHININESS: i32 = 40;
        const VIGNETTING: f32 = 0.4;
        const NOISE: i8 = 4;
        let lens = &calibration.colour;
        let (seen, is_lit) = rayon::join(
            || rasterise(meshes, lens, Vec3::ZERO),
            || self.shadow_map(meshes, calibration),
        );
        RgbImage::from_fn(lens.size.x, lens.size.y, |x, y| {
            let at = UVec2::new(x, y).as_ivec2();
            let ray = lens.ray(at.as_vec2());
            let radiance = seen.at(at).map_or(WALL_COLOUR, |(mesh, fragment)| {
                let mesh = &meshes[mesh];
                let point = interpolate(&mesh.positions, fragment.triangle, fragment.weights);
                let (normal, albedo) = (mesh.normal(fragment), mesh.texel(fragment).truncate());
                let to_lamp = (self.lamp_m - point).normalize();
                let highlight =
                    normal.dot((to_lamp - ray.normalize()).normalize()).max(0.0).powi(SHININESS);
                let direct = albedo * normal.dot(to_lamp).max(0.0) + GLOSS * highlight;
                albedo * self.ambient
                    + direct * self.lamp * f32::from(is_lit(point + 0.002 * normal))
            });
            let gain = self.gain * exposure * (1.0 - VIGNETTING * ray.truncate().length_squared());
            let error = rng.i8(-NOISE..=NOISE);
            image::Rgb(
                colour::srgb_from_linear(radiance * gain)
                    .map(|byte| byte.saturating_add_signed(error)),
            )
        })
    }

    /// A function that says whether the lamp reaches a point.
    fn shadow_map(
        &self,
        meshes: &[PosedMesh],
        calibration: &Calibration,
    ) -> impl Fn(Vec3) -> bool + use<> {
        const BIAS_M: f32 = 0.002;
        let lens = calibration.colour;
        let to_face = (Moment::IN_PLACE.place_m - self.lamp_m).normalize();
        let lamp_from_camera = Affine3A::from_rotation_translation(
            Quat::from_rotation_arc(Vec3::Z, to_face),
            self.lamp_m,
        )
        .inverse();
        let from_lamp = |mesh: &PosedMesh| {
            Vec::from_iter(
                mesh.positions.iter().map(|point| lamp_from_camera.transform_point3(*point)),
            )
        };
        let meshes = Vec::from_iter(meshes.iter().map(|mesh| PosedMesh {
            positions: from_lamp(mesh),
            normals: Vec::new(),
            ..*mesh
        }));
        let nearest = rasterise(&meshes, &lens, Vec3::ZERO);
        move |point| {
            let point = lamp_from_camera.transform_point3(point);
            let blocker = nearest.at(rounded(lens.project(point)));
            blocker.is_none_or(|(_, fragment)| fragment.depth + BIAS_M > point.z)
        }
    }
}

/// Blurs a depth image as a wide matching window does. Holes stay, and so do the edges of the face.
fn blurred(depth: &DepthImage) -> DepthImage {
    /// Depth that the blur would change by more than this many units is on an edge.
    const EDGE: f32 = 40.0;
    let size = UVec2::from(depth.dimensions());
    let known = |units: &u16| glam::Vec2::new(f32::from(*units), f32::from(*units > 0));
    let sums = Grid::new(size, depth.iter().map(known).collect()).blurred(2);
    DepthImage::from_fn(size.x, size.y, |x, y| {
        let (own, sum) = (depth[(x, y)][0], sums.at(IVec2::new(x as i32, y as i32)));
        let is_smooth = own > 0 && (sum.x / sum.y - f32::from(own)).abs() < EDGE;
        image::Luma([if is_smooth { (sum.x / sum.y).round() as u16 } else { own }])
    })
}
