//! Eyeballs: spheres but for the cornea, so that they turn in their sockets and lids can be laid on them.

use std::f32::consts::{PI, TAU};

use glam::{Quat, UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::morphed;
use crate::mesh::{Aabb, Grid, Mesh, colour, shortest_arc, smoothstep};
use crate::pack::{Figure, Morph};

/// Of the ball's radius. The figure's eyeballs are larger than life, and its irises are not.
const IRIS_RADIUS: f32 = 0.41;
/// Of the iris's radius, in a well-lit room.
const PUPIL_RADIUS: f32 = 0.37;
/// Of the ball's radius: how far the cornea stands out. It shows the iris in profile, and is lower than a
/// lid is thick.
const CORNEA_HEIGHT: f32 = 0.055;
const TEXTURE_PX: u32 = 384;

#[derive(Clone, Copy, Debug)]
pub struct Eyeball {
    pub centre: Vec3,
    pub radius_m: f32,
}

impl Eyeball {
    /// The ball that points on its surface span.
    pub fn through(points: impl Iterator<Item = Vec3>) -> Self {
        let Aabb { low, high } = Aabb::around(points);
        Self { centre: low.midpoint(high), radius_m: (high - low).element_sum() / 6.0 }
    }

    /// How a morph turns the figure's right eye and its left.
    pub fn turns(figure: &Figure, morph: &Morph) -> [Quat; 2] {
        let (rest, moved) = (&figure.positions, morphed(&figure.positions, morph));
        figure.eyes.each_ref().map(|eye| {
            let vertices = eye.iter().map(|&vertex| vertex as usize);
            let centre = Self::through(vertices.clone().map(|vertex| rest[vertex])).centre;
            let pupil = vertices.max_by(|&a, &b| rest[a].z.total_cmp(&rest[b].z)).unwrap_or(0);
            let [ahead, now] = [rest[pupil], moved[pupil]].map(|at| (at - centre).normalize());
            shortest_arc(ahead, now)
        })
    }

    /// How far a point is outside the ball.
    pub fn clearance_m(&self, point: Vec3) -> f32 {
        point.distance(self.centre) - self.radius_m
    }

    /// Both balls as one mesh, looking along +Z, with [`Self::texture`] laid on from the front.
    pub fn mesh(pair: &[Self; 2]) -> Mesh {
        Self::mesh_with(pair, 18, 0.0)
    }

    /// The same with the dome of each cornea, for an eye that is seen from close by.
    pub fn mesh_with_corneas(pair: &[Self; 2]) -> Mesh {
        // With this many rings, one lies on the rim of the cornea.
        Self::mesh_with(pair, 21, CORNEA_HEIGHT)
    }

    fn mesh_with(pair: &[Self; 2], ring_count: u32, cornea_height: f32) -> Mesh {
        const SPOKES: u32 = 32;
        /// The back is never seen, however far the eye turns.
        const REACH_RAD: f32 = 0.7 * PI;
        let mut mesh = Mesh::default();
        for eyeball in pair {
            let pole = mesh.positions.len() as u32;
            let rings =
                (1..=ring_count).flat_map(|ring| (0..SPOKES).map(move |spoke| (ring, spoke)));
            for (ring, spoke) in std::iter::once((0, 0)).chain(rings) {
                let (sine, cosine) = (REACH_RAD * ring as f32 / ring_count as f32).sin_cos();
                let across = Vec2::from_angle(TAU * spoke as f32 / SPOKES as f32) * sine;
                let dome = (1.0 - (sine / IRIS_RADIUS).powi(2)).max(0.0) * f32::from(cosine > 0.0);
                let on_eye = across.extend(cosine + cornea_height * dome);
                mesh.positions.push(eyeball.centre + on_eye * eyeball.radius_m);
                let on_texture = if cosine < 0.0 { across / sine } else { across };
                mesh.uvs.push(0.5 + on_texture * Vec2::new(0.5, -0.5));
            }
            let at = |ring: u32, spoke: u32| pole + 1 + (ring - 1) * SPOKES + spoke % SPOKES;
            for spoke in 0..SPOKES {
                mesh.triangles.push([pole, at(1, spoke), at(1, spoke + 1)]);
                for ring in 1..ring_count {
                    let (a, b) = (at(ring, spoke), at(ring + 1, spoke));
                    let (c, d) = (at(ring + 1, spoke + 1), at(ring, spoke + 1));
                    mesh.triangles.extend([[a, b, c], [a, c, d]]);
                }
            }
        }
        mesh
    }

    /// From 0 to 1: how far a texture coordinate is inside the iris, and inside the pupil.
    pub fn iris_and_pupil(uv: Vec2) -> [f32; 2] {
        let radius = (2.0 * uv - 1.0).length() / IRIS_RADIUS;
        [1.0, PUPIL_RADIUS].map(|edge| smoothstep(edge + 0.1, edge - 0.1, radius))
    }

    /// An eye seen from the front, from the linear colours of its iris and its white.
    pub fn texture(iris: Vec3, white: Vec3) -> RgbaImage {
        let mut random = fastrand::Rng::with_seed(0);
        // Noise about 1, by turn and by radius. Its last column is its first again.
        let [bundles, fibres] = [(26, 5), (150, 3)].map(|(spokes, rings)| {
            let noise = Grid::from_fn(UVec2::new(spokes, rings), |_| 0.5 + random.f32());
            Grid::from_fn(UVec2::new(spokes + 1, rings), |at| {
                noise.at(at.with_x(at.x % spokes as i32))
            })
        });
        colour::encode(&Grid::par_from_fn(UVec2::splat(TEXTURE_PX), |texel| {
            let offset = (texel.as_vec2() + 0.5) / (TEXTURE_PX / 2) as f32 - 1.0;
            let radius = offset.length() / IRIS_RADIUS;
            // The white is pinker and darker toward the corners.
            let white =
                white * Vec3::ONE.lerp(Vec3::new(0.74, 0.5, 0.46), smoothstep(1.25, 2.3, radius));
            if radius > 1.2 {
                return white;
            }
            let polar = Vec2::new(offset.to_angle() / TAU + 0.5, radius.min(1.0));
            let [bundle, fibre] =
                [&bundles, &fibres].map(|noise| noise.sample(polar * (noise.size() - 1).as_vec2()));
            // The collarette, round the pupil, is warmer and has a ragged edge. The limbus is dark.
            let collarette = smoothstep(0.68, 0.5, radius - 0.16 * (bundle - 1.0));
            let stroma = iris
                * Vec3::ONE.lerp(Vec3::new(1.6, 1.25, 0.8), collarette)
                * bundle.sqrt()
                * fibre;
            let limbus = 1.0 - 0.8 * smoothstep(0.76, 1.0, radius);
            let pupil = smoothstep(PUPIL_RADIUS + 0.04, PUPIL_RADIUS - 0.03, radius);
            let iris = (stroma * limbus).lerp(Vec3::splat(0.002), pupil);
            iris.lerp(white, smoothstep(0.93, 1.14, radius).powi(2))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cornea_is_as_deep_as_a_real_one_and_stands_out_by_under_a_millimetre() {
        let ball = Eyeball { centre: Vec3::ZERO, radius_m: 0.015 };
        let mesh = Eyeball::mesh_with_corneas(&[ball; 2]);
        assert!(mesh.positions.iter().all(|point| ball.clearance_m(*point) < 0.001));
        let on_iris = mesh.positions.iter().zip(&mesh.uvs);
        let on_iris = on_iris.filter(|(_, uv)| Eyeball::iris_and_pupil(**uv)[0] > 0.0);
        let Aabb { low, high } = Aabb::around(on_iris.map(|(point, _)| *point));
        assert!((0.002..0.003).contains(&(high.z - low.z)), "{}", high.z - low.z);
    }
}
