//! Triangle meshes, images and small geometric functions that all other modules share.
//!
//! Everything here runs on the CPU. Meshes are in metres. The V texture coordinate runs down the
//! image, as in wgpu; only [`obj`] flips it.

mod aabb;
pub mod align;
pub mod bilinear;
mod blur;
mod buckets;
pub mod colour;
pub mod curve;
mod grid;
pub mod json;
pub mod lanes;
pub mod obj;
pub mod occlusion;
pub mod raster;
pub mod rays;
pub mod rgb_lanes;
pub mod sphere_map;
pub mod topology;

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, UVec2, Vec2, Vec3};
use image::RgbaImage;

pub const LEVELS_OF_DETAIL: usize = 4;
/// The triangles of each level of detail, from the finest.
pub type Levels = [Vec<[u32; 3]>; LEVELS_OF_DETAIL];

pub use self::aabb::Aabb;
pub use self::buckets::Buckets;
pub use self::grid::{Grid, Linear};
use self::lanes::{LANES, SimdBase, SimdMask, Vec3x8, vectorised};

/// An indexed triangle mesh with one texture coordinate for each vertex. Triangles wind
/// anticlockwise when seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

/// A named mesh and its sRGB texture.
#[derive(Clone, Debug)]
pub struct Surface {
    pub name: String,
    pub mesh: Mesh,
    pub texture: Arc<RgbaImage>,
    /// Whether the texture's alpha is a mask that cuts out the shape (alpha test), as on hair
    /// cards.
    pub cut_out: bool,
}

/// What a morph target (blendshape) adds to one vertex at full weight.
#[derive(Clone, Copy, Debug)]
pub struct MorphDelta {
    pub vertex: usize,
    pub position: Vec3,
    pub normal: Vec3,
}

impl Mesh {
    /// Unit normals, smooth across texture seams.
    pub fn normals(&self) -> Vec<Vec3> {
        self.normals_at(&self.positions, &topology::weld(&self.positions))
    }

    /// The normals that the mesh would have with other `positions`. `welded` comes from
    /// [`topology::weld`].
    pub fn normals_at(&self, positions: &[Vec3], welded: &[u32]) -> Vec<Vec3> {
        let triangles = self.triangles.iter().map(|triangle| corners(welded, *triangle));
        let normals = vertex_normals(positions, triangles);
        welded.iter().map(|&index| normals[index as usize]).collect()
    }

    /// How wide and high its whole texture would be on the surface, at the usual scale of its triangles.
    pub fn texture_span_m(&self) -> Vec2 {
        let (mut spans, mut uv_area) = (Vec2::ZERO, 0.0);
        for &triangle in &self.triangles {
            let [a, b, c] = corners(&self.positions, triangle);
            let [p, q, r] = corners(&self.uvs, triangle);
            let (first, second) = (q - p, r - p);
            let across = (b - a) * second.y - (c - a) * first.y;
            let down = (c - a) * first.x - (b - a) * second.x;
            spans += Vec2::new(across.length(), down.length());
            uv_area += first.perp_dot(second).abs();
        }
        spans / uv_area.max(f32::MIN_POSITIVE)
    }

    /// Unit tangents as glTF has them: the direction in which U grows, square to each of `normals`, and
    /// in W the sign that turns `normal.cross(tangent)` toward the top of the texture.
    pub fn tangents(&self, normals: &[Vec3]) -> Vec<glam::Vec4> {
        let mut sums = vec![[Vec3::ZERO; 2]; self.positions.len()];
        for &triangle in &self.triangles {
            let [a, b, c] = corners(&self.positions, triangle);
            let [p, q, r] = corners(&self.uvs, triangle);
            let (first, second) = (q - p, r - p);
            let winding = first.perp_dot(second).signum();
            let across = ((b - a) * second.y - (c - a) * first.y) * winding;
            let down = ((c - a) * first.x - (b - a) * second.x) * winding;
            for vertex in triangle {
                sums[vertex as usize][0] += across;
                sums[vertex as usize][1] += down;
            }
        }
        let tangent = |([across, down], normal): ([Vec3; 2], &Vec3)| {
            let square = across.normalize_or_zero().reject_from_normalized(*normal);
            let tangent = square.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
            tangent.extend(-normal.cross(tangent).dot(down).signum())
        };
        sums.into_iter().zip(normals).map(tangent).collect()
    }

    /// Bakes a vertex attribute into a texture of `size`. The space between UV islands is
    /// inpainted, so that filtering shows no seam.
    pub fn paint<T: Linear>(&self, size: UVec2, attribute: &[T]) -> Grid<T> {
        let mut values = Grid::filled(size, T::default());
        let mut known = Grid::filled(size, 0.0);
        raster::cover(size, &self.texels(size), &self.triangles, |texel, fragment| {
            values[texel] = interpolate(attribute, fragment.triangle, fragment.weights);
            known[texel] = 1.0;
        });
        values.extended(&known)
    }

    /// Keeps the texels that this mesh's UV islands cover, with a `change` of their linear colour, and
    /// inpaints all the others.
    pub fn used_part_of(&self, texture: &RgbaImage, change: impl Fn(Vec3) -> Vec3) -> RgbaImage {
        let mut used = Grid::filled(texture.dimensions().into(), [0; 4]);
        raster::cover(used.size(), &self.texels(used.size()), &self.triangles, |texel, _| {
            let [red, green, blue, _] = texture.as_chunks().0[texel];
            used[texel] = colour::opaque(change(colour::linear_from_srgb([red, green, blue])));
        });
        colour::filled_in(used)
    }

    /// The vertices in the pixels of a texture of this size, for [`raster::cover`].
    pub fn texels(&self, size: UVec2) -> Vec<Vec3> {
        self.uvs.iter().map(|uv| (*uv * size.as_vec2() - 0.5).extend(0.0)).collect()
    }

    /// Adds the vertices and triangles of another mesh.
    pub fn append(&mut self, other: &Self) {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|t| t.map(|vertex| vertex + first)));
        self.positions.extend(&other.positions);
        self.uvs.extend(&other.uvs);
    }

    /// Transforms every position.
    pub fn transform(&mut self, new_from_old: Affine3A) {
        for position in &mut self.positions {
            *position = new_from_old.transform_point3(*position);
        }
    }
}

/// Area-weighted unit normals. A vertex with no area around it gets +Z, never a zero vector.
pub fn vertex_normals(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for triangle in triangles {
        let [a, b, c] = corners(positions, triangle);
        let area = (b - a).cross(c - a);
        for vertex in triangle {
            sums[vertex as usize] += area;
        }
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Z)).collect()
}

/// The values of a vertex attribute at a triangle's corners.
#[inline]
pub fn corners<T: Copy>(attribute: &[T], [a, b, c]: [u32; 3]) -> [T; 3] {
    [attribute[a as usize], attribute[b as usize], attribute[c as usize]]
}

/// A vertex attribute at barycentric `weights` within a triangle.
#[inline]
pub fn interpolate<T>(attribute: &[T], triangle: [u32; 3], weights: Vec3) -> T
where
    T: Copy + Mul<f32, Output = T> + Add<Output = T>,
{
    let [a, b, c] = corners(attribute, triangle);
    a * weights.x + b * weights.y + c * weights.z
}

/// The mean of the points, or zero if there are none.
pub fn centroid(points: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let (sum, count) = points.into_iter().fold((Vec3::ZERO, 0), |(sum, n), p| (sum + p, n + 1));
    sum / count.max(1) as f32
}

/// The index of the point nearest to `to`, found by a linear search.
pub fn nearest(points: &[Vec3], to: Vec3) -> Option<usize> {
    let mut nearest = 0;
    let mut least = f32::INFINITY;
    vectorised!(simd => for (group, points) in points.chunks(LANES).enumerate() {
        let is_whole = points.len() == LANES;
        if is_whole && (Vec3x8::load(simd, points) - to).length_squared().simd_lt(least).all_false() {
            continue;
        }
        for (index, point) in (group * LANES..).zip(points) {
            let squared = point.distance_squared(to);
            if squared < least {
                (nearest, least) = (index, squared);
            }
        }
    });
    (!points.is_empty()).then_some(nearest)
}

/// The value that `fraction` of `values` lie below, or `None` if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, fraction: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    let rank = (values.len().checked_sub(1)? as f32 * fraction).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The smallest rotation that takes one unit vector to another. glam's `from_rotation_arc` rounds
/// very small rotations to none, which makes the far end of a bone jitter by half a millimetre.
pub fn shortest_arc(from: Vec3, to: Vec3) -> Quat {
    Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(glam::Vec4::W))
}

/// Eases from 0 at `from` to 1 at `to`, which may be in either order.
#[inline]
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The rotation by a yaw about Y, a pitch about the turned X, and a roll about the turned Z.
pub fn quat_from_degrees(yaw_pitch_roll: [f32; 3]) -> Quat {
    let [yaw, pitch, roll] = yaw_pitch_roll.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normals_agree_across_a_texture_seam() {
        let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ZERO, Vec3::Y, Vec3::Z];
        let mesh = Mesh { positions, uvs: vec![], triangles: vec![[0, 1, 2], [3, 4, 5]] };
        let normals = mesh.normals();
        assert_eq!(normals[0], normals[3]);
        assert!(normals[0].abs_diff_eq((Vec3::X + Vec3::Z).normalize(), 1e-6));
    }

    #[test]
    fn tangent_follows_u_and_its_sign_tells_a_mirrored_texture() {
        let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
        for across in [1.0, -1.0] {
            let uvs = vec![Vec2::ZERO, Vec2::X * across, Vec2::NEG_Y];
            let mesh = Mesh { positions: positions.clone(), uvs, triangles: vec![[0, 1, 2]] };
            assert_eq!(mesh.tangents(&mesh.normals()), [(Vec3::X * across).extend(across); 3]);
        }
    }

    #[test]
    fn degenerate_triangle_has_unit_normals() {
        let mesh = Mesh { positions: vec![Vec3::ONE; 3], uvs: vec![], triangles: vec![[0, 1, 2]] };
        assert!(mesh.normals().iter().all(|normal| normal.is_normalized()));
    }
}
