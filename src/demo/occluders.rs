//! Occluders: glasses, hair, scarves and hands, which real people have in front of their faces.
//!
//! The shapes are crude, but are enough to make a scan difficult. Positions are relative to the
//! nose tip.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, vec2, vec3};
use image::RgbaImage;
use serde::Deserialize;

use crate::character::Eyeball;
use crate::mesh::{Grid, Mesh, Surface, colour, smoothstep};

const BLACK_HAIR: Vec3 = vec3(0.016, 0.011, 0.008);
const CLOTH: Vec3 = vec3(0.03, 0.12, 0.16);
const FRAME: Vec3 = vec3(0.05, 0.02, 0.015);

/// Something that a demo visitor wears over the face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Occluder {
    Glasses,
    Fringe,
    Beard,
    Scarf,
}

impl Occluder {
    /// Builds the occluder for a head. Except for the glasses, it is a shell that has the same
    /// vertices as `head`.
    pub fn on(self, head: &Mesh, skin: &RgbaImage, eyeballs: &[Eyeball; 2]) -> Surface {
        let outside = |middle: Vec2, radii: Vec2, point: Vec3| {
            smoothstep(0.95, 1.1, ((point.truncate() - middle) / radii).length())
        };
        let (mesh, colour) = match self {
            Self::Glasses => (glasses(eyeballs), FRAME),
            Self::Fringe => {
                let cover = |p: Vec3| smoothstep(0.058, 0.062, p.y + 0.002 * (p.x * 700.0).sin());
                (shell(head, 0.009, cover), BLACK_HAIR)
            }
            Self::Beard => {
                let cover = |p: Vec3| {
                    // The moustache is under the nose. Beside it the line dips, and rises to the sideburns.
                    let aside_m = p.x.abs();
                    let top_m = -0.005 - 0.013 * smoothstep(0.016, 0.036, aside_m)
                        + 0.03 * smoothstep(0.04, 0.072, aside_m);
                    smoothstep(0.0, -0.01, p.y - top_m)
                        * smoothstep(-0.105, -0.085, p.z)
                        * smoothstep(-0.105, -0.09, p.y)
                        * outside(vec2(0.0, -0.032), vec2(0.024, 0.0105), p)
                };
                return thinning(mottled(shell(head, 0.006, cover), BLACK_HAIR), head, skin, cover);
            }
            Self::Scarf => {
                let face = |p: Vec3| 1.0 - outside(vec2(0.0, 0.005), vec2(0.062, 0.078), p);
                (shell(head, 0.012, |p| 1.0 - face(p) * smoothstep(-0.1, -0.08, p.z)), CLOTH)
            }
        };
        mottled(mesh, colour)
    }
}

/// An open hand with this skin colour, centred on the origin.
pub fn hand(skin: Vec3) -> Surface {
    let mut mesh = Mesh::default();
    for (x, length_m) in [(-0.027, 0.05), (-0.009, 0.075), (0.009, 0.08), (0.027, 0.07)] {
        mesh.append(&tube(
            &[vec3(0.8 * x, -0.09, 0.0), vec3(x, 0.0, 0.0), vec3(1.2 * x, length_m, 0.0)],
            0.0105,
        ));
    }
    mottled(mesh, skin)
}

fn mottled(mesh: Mesh, colour: Vec3) -> Surface {
    let mut rng = fastrand::Rng::with_seed(1);
    let texels = Grid::from_fn(UVec2::new(256, 48), |_| colour * (0.5 + rng.f32()));
    Surface {
        name: String::new(),
        mesh,
        texture: Arc::new(colour::encode(&texels)),
        cut_out: false,
    }
}

/// The same shell, with the skin showing where it is thin, so that it has no sharp edge.
fn thinning(shell: Surface, head: &Mesh, skin: &RgbaImage, cover: impl Fn(Vec3) -> f32) -> Surface {
    const SIZE: UVec2 = UVec2::new(1024, 512);
    let covers = head.paint(SIZE, &Vec::from_iter(head.positions.iter().copied().map(cover)));
    let mut rng = fastrand::Rng::with_seed(2);
    let texels = Grid::from_fn(SIZE, |at| {
        let uv = at.as_vec2() / SIZE.as_vec2();
        let [skin, hair] =
            [skin, &shell.texture].map(|it| colour::sample_texture(it, uv).truncate());
        let hidden = (covers.at(at) * (1.0 + 0.5 * rng.f32())).min(1.0);
        skin.powf(1.0 - hidden) * hair.powf(hidden)
    });
    Surface { texture: Arc::new(colour::encode(&texels)), ..shell }
}

/// A copy of the covered part of a head, offset along its normals. `cover` gives the share of the
/// thickness at each point, from 0 to 1.
fn shell(head: &Mesh, thickness_m: f32, cover: impl Fn(Vec3) -> f32) -> Mesh {
    let covers: Vec<f32> = head.positions.iter().map(|point| cover(*point)).collect();
    let mut shell = head.clone();
    for ((point, normal), cover) in shell.positions.iter_mut().zip(head.normals()).zip(&covers) {
        *point += normal * thickness_m * (cover - 0.05);
    }
    shell.triangles.retain(|triangle| triangle.iter().any(|&vertex| covers[vertex as usize] > 0.0));
    shell
}

fn glasses(eyeballs: &[Eyeball; 2]) -> Mesh {
    const RIM_M: Vec2 = vec2(0.024, 0.018);
    const WIRE_M: f32 = 0.002;
    let mut mesh = Mesh::default();
    for eyeball in eyeballs {
        let middle = eyeball.centre + Vec3::Z * (eyeball.radius_m + 0.014);
        let on_rim = |turn: f32| middle + (Vec2::from_angle(turn * TAU) * RIM_M).extend(0.0);
        let outward = Vec3::X * middle.x.signum();
        let hinge = middle + outward * 0.04;
        let rim: Vec<Vec3> = (0..=24).map(|step| on_rim(step as f32 / 24.0)).collect();
        let bridge = [middle - outward * RIM_M.x, middle.with_x(0.0) + vec3(0.0, 0.005, 0.004)];
        let arm = [middle + outward * RIM_M.x, hinge, hinge + outward * 0.008 - Vec3::Z * 0.1];
        for path in [&rim[..], &bridge, &arm] {
            mesh.append(&tube(path, WIRE_M));
        }
    }
    mesh
}

/// A tube along a path, open at both ends.
fn tube(path: &[Vec3], radius_m: f32) -> Mesh {
    const SIDES: u32 = 8;
    let mut mesh = Mesh::default();
    let mut across = (path[1] - path[0]).normalize().any_orthonormal_vector();
    for (i, point) in path.iter().enumerate() {
        let along = (path[(i + 1).min(path.len() - 1)] - path[i.saturating_sub(1)]).normalize();
        across = across.reject_from_normalized(along).normalize();
        for side in 0..SIDES {
            let round = Vec2::from_angle(TAU * side as f32 / SIDES as f32) * radius_m;
            mesh.positions.push(*point + across * round.x + along.cross(across) * round.y);
            mesh.uvs.push(vec2(side as f32, i as f32) / 100.0);
        }
    }
    for corner in 0..SIDES * (path.len() as u32 - 1) {
        let next = corner - corner % SIDES + (corner + 1) % SIDES;
        mesh.triangles
            .extend([[corner, next, next + SIDES], [corner, next + SIDES, corner + SIDES]]);
    }
    mesh
}
