//! Bakes ambient occlusion and bent normals into vertices.
//!
//! The meshes are rasterised from many directions, and a vertex is open toward those from which it is
//! seen. That is far quicker than tracing rays, and sees nothing smaller than a pixel.

use glam::{Mat3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{Grid, Surface, colour, interpolate, raster, topology};

/// Each picture serves two opposite directions.
const PICTURES: usize = 24;
const PICTURE_PX: u32 = 320;
/// A vertex is lifted by this many pixels, so that it is not hidden by its own surface.
const LIFT_PX: f32 = 1.5;
/// So few directions leave noise, which is averaged with the neighbours this many times.
const SMOOTHING_ROUNDS: usize = 2;

/// Each component is in 127ths, as the GPU reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occlusion {
    /// From the normal to the bent normal, which is the mean of the open directions.
    pub bend: [i8; 3],
    /// The share of an even sky's light that arrives.
    pub openness: i8,
}

impl Occlusion {
    pub const NONE: Self = Self { bend: [0; 3], openness: i8::MAX };

    /// With the bent normal along the normal.
    pub fn even(openness: f32) -> Self {
        Self { openness: (openness * 127.0) as i8, ..Self::NONE }
    }

    /// With another occluder, which leaves this share of the light and bends the normal further.
    pub fn with_more(self, openness: f32, bend: Vec3) -> Self {
        let bend = glam::I8Vec3::from(self.bend).as_vec3() + 127.0 * bend;
        Self {
            bend: bend.as_i8vec3().into(),
            openness: (f32::from(self.openness) * openness) as i8,
        }
    }

    pub fn to_array(self) -> [i8; 4] {
        [self.bend[0], self.bend[1], self.bend[2], self.openness]
    }

    pub fn openness(self) -> f32 {
        f32::from(self.openness) / 127.0
    }
}

/// A sphere within which occlusion is measured.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub centre: Vec3,
    pub radius_m: f32,
}

/// The occlusion of each vertex of each surface, by all of them. `fine` is a smaller part of `whole`,
/// which is measured in more detail.
pub fn bake(surfaces: &[Surface], whole: Bounds, fine: Bounds) -> Vec<Vec<Occlusion>> {
    let views: Vec<[DepthView; 2]> = (0..PICTURES)
        .into_par_iter()
        .map(|index| [whole, fine].map(|bounds| DepthView::of(surfaces, direction(index), bounds)))
        .collect();
    let of_surface = |surface: &Surface| {
        let normals = surface.mesh.normals();
        let measure = |(point, normal): (&Vec3, &Vec3)| {
            let is_fine = point.distance(fine.centre) < 0.8 * fine.radius_m;
            let views = views.iter().map(|views| &views[usize::from(is_fine)]);
            open_directions(views, *point, *normal)
        };
        let mut values: Vec<_> =
            surface.mesh.positions.par_iter().zip(&normals).map(measure).collect();
        let welded = topology::weld(&surface.mesh.positions);
        for _ in 0..SMOOTHING_ROUNDS {
            values = topology::smoothed(&values, &surface.mesh.triangles, &welded);
        }
        let packed = |value: &glam::Vec4| {
            let [x, y, z, openness] = (value * 127.0).round().as_i8vec4().to_array();
            Occlusion { bend: [x, y, z], openness }
        };
        values.iter().map(packed).collect()
    };
    surfaces.par_iter().map(of_surface).collect()
}

/// The bend, and the openness.
fn open_directions<'a>(
    views: impl Iterator<Item = &'a DepthView>,
    point: Vec3,
    normal: Vec3,
) -> glam::Vec4 {
    let (mut all, mut open) = (glam::Vec4::ZERO, glam::Vec4::ZERO);
    for view in views {
        let cosine = view.toward.dot(normal);
        let weighted = (view.toward * cosine).extend(cosine.abs());
        all += weighted;
        if view.sees(point, normal, cosine > 0.0) {
            open += weighted;
        }
    }
    // The mean of all the directions is taken off, so that their uneven spread bends nothing.
    let unbent = all.truncate().normalize();
    (open.truncate().normalize_or(unbent) - unbent).extend(open.w / all.w)
}

/// Evenly spread over half of the sphere, on a Fibonacci spiral.
fn direction(index: usize) -> Vec3 {
    const GOLDEN_ANGLE_RAD: f32 = 2.399_963;
    let ahead = (index as f32 + 0.5) / PICTURES as f32;
    (Vec2::from_angle(GOLDEN_ANGLE_RAD * index as f32) * (1.0 - ahead * ahead).sqrt()).extend(ahead)
}

/// An orthographic picture of the least and the greatest depth at each pixel, in pixels.
struct DepthView {
    toward: Vec3,
    centre: Vec3,
    pixel_m: f32,
    pixels_from_metres: Mat3,
    depths: Grid<[f32; 2]>,
}

impl DepthView {
    fn of(surfaces: &[Surface], toward: Vec3, Bounds { centre, radius_m }: Bounds) -> Self {
        let (across, up) = toward.any_orthonormal_pair();
        let pixel_m = 2.0 * radius_m / PICTURE_PX as f32;
        let pixels_from_metres = Mat3::from_cols(across, up, toward).transpose() / pixel_m;
        let size = UVec2::splat(PICTURE_PX);
        let mut view = Self {
            toward,
            centre,
            pixel_m,
            pixels_from_metres,
            depths: Grid::filled(size, [f32::MAX, f32::MIN]),
        };
        for Surface { mesh, texture, cut_out, .. } in surfaces {
            let projected = Vec::from_iter(mesh.positions.iter().map(|point| view.project(*point)));
            raster::cover(size, &projected, &mesh.triangles, |pixel, fragment| {
                let uv = || interpolate(&mesh.uvs, fragment.triangle, fragment.weights);
                if !cut_out || colour::sample_texture(texture, uv()).w > 0.5 {
                    let [least, greatest] = &mut view.depths[pixel];
                    *least = least.min(fragment.depth);
                    *greatest = greatest.max(fragment.depth);
                }
            });
        }
        view
    }

    fn project(&self, point: Vec3) -> Vec3 {
        self.pixels_from_metres * (point - self.centre) + 0.5 * PICTURE_PX as f32
    }

    fn sees(&self, point: Vec3, normal: Vec3, from_front: bool) -> bool {
        let place = self.project(point + normal * LIFT_PX * self.pixel_m);
        let Some(pixel) = self.depths.index_of((place.truncate() + 0.5).as_ivec2()) else {
            return true;
        };
        let [least, greatest] = self.depths[pixel];
        if from_front { place.z + 1.0 > greatest } else { place.z - 1.0 < least }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Mesh;

    #[test]
    fn floor_by_a_wall_is_half_open_and_bent_away_from_it() {
        let sheet = |corners: [Vec3; 3]| {
            let mesh = Mesh { positions: corners.into(), uvs: vec![], triangles: vec![[0, 1, 2]] };
            Surface { name: String::new(), mesh, texture: Default::default(), cut_out: false }
        };
        let floor = sheet([Vec3::ZERO, Vec3::Z, Vec3::X].map(|corner| 0.01 * (corner + Vec3::X)));
        let wall = sheet([Vec3::new(0.0, -9.0, -20.0), Vec3::new(0.0, -9.0, 20.0), 20.0 * Vec3::Y]);
        let bounds = Bounds { centre: Vec3::ZERO, radius_m: 0.5 };
        assert_eq!(bake(std::slice::from_ref(&floor), bounds, bounds)[0], [Occlusion::NONE; 3]);
        let by_wall = bake(&[floor, wall], bounds, bounds)[0][0];
        assert!((by_wall.openness() - 0.5).abs() < 0.08 && by_wall.bend[0] > 50, "{by_wall:?}");
    }
}
