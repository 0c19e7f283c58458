//! The swaying joints, their springs and the colliders, as lines over the picture.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};
use wgpu::VertexFormat::{Float32x2, Float32x3};

use crate::gpu::{Draw, Geometry, Gpu, shader};
use crate::sway::{ColliderKind, Shape, Sway};

const BONE: Vec3 = Vec3::new(1.0, 0.9, 0.2);
const SPRING: Vec3 = Vec3::new(1.0, 0.3, 0.3);
const JOINT: Vec3 = Vec3::new(0.3, 1.0, 0.4);
const BODY: Vec3 = Vec3::new(0.35, 0.75, 1.0);
const GUARD: Vec3 = Vec3::new(0.75, 0.5, 1.0);
const HALF_WIDTH_PX: f32 = 0.55;
const SIDES: u32 = 28;
/// How much of the floor is drawn.
const FLOOR_RADIUS_M: f32 = 0.6;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    screen: Vec2,
    srgb: Vec3,
}

/// For the pass that `solid` draws in.
pub fn pipeline(gpu: &Gpu, solid: Draw) -> wgpu::RenderPipeline {
    let (shader, vertex) = (&shader!(gpu, "wires"), &[Float32x2, Float32x3]);
    Draw { shader, entries: ["place", "paint"], constants: &[], groups: &[], vertex, ..solid }
        .build(gpu)
}

pub fn of(gpu: &Gpu, sway: &Sway, clip_from_model: Mat4, size: UVec2) -> Geometry {
    let ahead = clip_from_model.row(3).truncate().normalize();
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut draw = |srgb: Vec3, lines_m: &mut dyn Iterator<Item = [Vec3; 2]>| {
        for [from, to] in
            lines_m.map(|line| line.map(|end| clip_from_model.project_point3(end).truncate()))
        {
            let aside =
                ((to - from) * size.as_vec2()).perp().normalize_or_zero() * 2.0 * HALF_WIDTH_PX
                    / size.as_vec2();
            let first = vertices.len() as u32;
            vertices.extend(
                [from - aside, from + aside, to + aside, to - aside]
                    .map(|screen| Vertex { screen, srgb }),
            );
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
    };
    for shape in sway.shapes().iter().filter(|shape| sway.collisions.colliders[shape.kind as usize])
    {
        draw(
            if shape.kind == ColliderKind::Guard { GUARD } else { BODY },
            &mut outline(shape, ahead).into_iter(),
        );
    }
    for group in &sway.groups {
        let [mut bones, mut springs] = group.lines_m();
        draw(SPRING, &mut springs);
        draw(BONE, &mut bones);
        draw(
            JOINT,
            &mut group
                .joint_spheres()
                .flat_map(|(centre, radius_m)| circle(centre, radius_m.max(0.002), ahead)),
        );
    }
    // A buffer may not be empty.
    draw(BODY, &mut [[Vec3::ZERO; 2]].into_iter());
    Geometry::new(gpu, &vertices, &triangles)
}

/// As a camera that looks `ahead` sees it.
fn outline(shape: &Shape, ahead: Vec3) -> Vec<[Vec3; 2]> {
    let (ends, radii_m) = (shape.ends_m.map(Vec3::from), shape.radii_m);
    if shape.kind == ColliderKind::Floor {
        return circle(ends[0], FLOOR_RADIUS_M, Vec3::Y).collect();
    }
    let aside = (ends[1] - ends[0]).cross(ahead).normalize_or_zero();
    let sides = [aside, -aside].map(|aside| [0, 1].map(|end| ends[end] + aside * radii_m[end]));
    [0, 1].into_iter().flat_map(|end| circle(ends[end], radii_m[end], ahead)).chain(sides).collect()
}

fn circle(centre: Vec3, radius_m: f32, axis: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    let (across, up) = axis.any_orthonormal_pair();
    let corner = move |side: u32| {
        let at = Vec2::from_angle(TAU * side as f32 / SIDES as f32) * radius_m;
        centre + across * at.x + up * at.y
    };
    (0..SIDES).map(move |side| [corner(side), corner(side + 1)])
}
