//! A textured mesh that is given a thickness: skin, an eye, a garment, a hat or a pair of glasses.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A};
use image::RgbaImage;

use super::block::{Block, SAMPLES};
use crate::mesh::{Aabb, Grid, Mesh, colour, corners, interpolate};

/// Skin is solid to this depth, where the filling takes over.
const SKIN_DEPTH_M: f32 = 0.005;
/// The field is needed for this many voxels on each side of its surface.
pub const BAND: f32 = 1.5;

pub struct Sheet {
    mesh: Mesh,
    normals: Vec<Vec3>,
    texture: Arc<RgbaImage>,
    /// The radius of a ball that is rolled over the mesh. With none, what lies behind the mesh is solid.
    radius_m: Option<f32>,
    /// How far the surface is raised, laid out as the texture is.
    pub relief_m: Option<Grid<f32>>,
}

/// The nearest point of a sheet that has been found for a sample.
#[derive(Clone, Copy)]
struct Nearest {
    distance_m: f32,
    /// The triangle, and the weights of its corners.
    place: Option<(u32, Vec3)>,
}

impl Sheet {
    /// Keeps every detail of the mesh, which must have no free edge that can be seen.
    pub fn exact(mesh: Mesh, texture: Arc<RgbaImage>) -> Self {
        Self { normals: mesh.normals(), mesh, texture, radius_m: None, relief_m: None }
    }

    /// Is nowhere thinner than `thickness_m`. Of that, `behind_m` lies behind the mesh.
    pub fn thickened(mesh: Mesh, texture: Arc<RgbaImage>, thickness_m: f32, behind_m: f32) -> Self {
        let mut sheet = Self { radius_m: Some(thickness_m / 2.0), ..Self::exact(mesh, texture) };
        for (point, normal) in sheet.mesh.positions.iter_mut().zip(&sheet.normals) {
            *point -= normal * (behind_m - thickness_m / 2.0);
        }
        sheet
    }

    /// Leaves out the triangles that lie wholly below a height.
    pub fn keep_above(&mut self, height_m: f32) {
        let Mesh { positions, triangles, .. } = &mut self.mesh;
        triangles.retain(|t| corners(positions, *t).iter().any(|corner| corner.y > height_m));
    }

    /// For each triangle: where it is drawn.
    pub fn bounds(&self, voxel_m: f32) -> impl Iterator<Item = Aabb> {
        let reach_m = self.reach_m(voxel_m);
        let around = |triangle: &[u32; 3]| Aabb::around(corners(&self.mesh.positions, *triangle));
        self.mesh.triangles.iter().map(around).map(move |bounds| bounds.grown(reach_m))
    }

    /// Adds the sheet to a block, from those of its `triangles` that reach into it.
    pub fn draw(&self, triangles: &[u32], block: &mut Block) {
        if triangles.is_empty() {
            return;
        }
        let nearest = self.nearest(triangles, block);
        let band_m = BAND * block.voxel_m;
        let mut nearest = nearest.iter();
        block.update_all(|point, sample| {
            let Some(&Nearest { distance_m, place: Some((triangle, weights)) }) = nearest.next()
            else {
                return;
            };
            let triangle = self.mesh.triangles[triangle as usize];
            let uv: Vec2 = interpolate(&self.mesh.uvs, triangle, weights);
            let raised_m = (self.relief_m.as_ref())
                .map_or(0.0, |relief_m| relief_m.sample(uv * relief_m.size().as_vec2() - 0.5));
            let signed_m = match self.radius_m {
                Some(radius_m) => distance_m - radius_m,
                None => {
                    let offset = point - interpolate(&self.mesh.positions, triangle, weights);
                    distance_m.copysign(offset.dot(interpolate(&self.normals, triangle, weights)))
                }
            } - raised_m;
            if signed_m < sample.distance_m {
                sample.distance_m = signed_m;
            } else if sample.colour.is_some() || signed_m > sample.distance_m + band_m {
                return;
            }
            sample.colour = Some(colour::sample_texture(&self.texture, uv).truncate());
        });
    }

    fn reach_m(&self, voxel_m: f32) -> f32 {
        self.radius_m.map_or(SKIN_DEPTH_M, |radius_m| radius_m + BAND * voxel_m)
    }

    fn nearest(&self, triangles: &[u32], block: &mut Block) -> Vec<Nearest> {
        let reach_m = self.reach_m(block.voxel_m);
        let mut all = vec![Nearest { distance_m: reach_m, place: None }; SAMPLES];
        for (nearest, sample) in all.iter_mut().zip(&block.samples) {
            if sample.distance_m < -BAND * block.voxel_m {
                nearest.distance_m = f32::MIN;
            }
        }
        for &index in triangles {
            let points = corners(&self.mesh.positions, self.mesh.triangles[index as usize]);
            let [a, b, c] = points.map(Vec3A::from);
            let centre = (a + b + c) / 3.0;
            let radius_m = centre.distance(a).max(centre.distance(b)).max(centre.distance(c));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            block.update(Aabb::around(points).grown(reach_m), |sample, point, _| {
                let (nearest, point) = (&mut all[sample], Vec3A::from(point));
                // Most triangles are ruled out by their plane or by their bounding sphere.
                if (point - centre).dot(normal).abs() < nearest.distance_m
                    && point.distance_squared(centre) < (nearest.distance_m + radius_m).powi(2)
                {
                    let weights = nearest_weights([a, b, c], point);
                    let distance_m = point.distance(a * weights.x + b * weights.y + c * weights.z);
                    if distance_m < nearest.distance_m {
                        *nearest = Nearest { distance_m, place: Some((index, weights)) };
                    }
                }
            });
        }
        all
    }
}

/// The barycentric weights of a triangle's nearest point. It is the foot of the perpendicular, or else
/// it lies on an edge that has the foot beyond it.
#[inline]
fn nearest_weights(corners: [Vec3A; 3], point: Vec3A) -> Vec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = Vec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let mut best = (f32::MAX, Vec3::X);
    for (opposite, from, to) in [(0, b, c), (1, c, a), (2, a, b)] {
        if areas[opposite] <= 0.0 {
            let length_squared = from.distance_squared(to).max(f32::MIN_POSITIVE);
            let share = (from.dot(from - to) / length_squared).clamp(0.0, 1.0);
            let squared = from.lerp(to, share).length_squared();
            if squared < best.0 {
                let [from, to] = [1, 2].map(|step| Vec3::AXES[(opposite + step) % 3]);
                best = (squared, from.lerp(to, share));
            }
        }
    }
    best.1
}
