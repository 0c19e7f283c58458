//! The swaying joints, their springs and the colliders, as lines over the picture.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use crate::render::Line;
use crate::sway::{ColliderKind, Shape, Sway};

/// In linear RGB.
const BONE: Vec3 = Vec3::new(1.0, 0.79, 0.03);
const SPRING: Vec3 = Vec3::new(1.0, 0.07, 0.07);
const JOINT: Vec3 = Vec3::new(0.07, 1.0, 0.13);
const COLLIDER: Vec3 = Vec3::new(0.1, 0.52, 1.0);
const GUARD: Vec3 = Vec3::new(0.52, 0.21, 1.0);
const SIDES: u32 = 28;
/// How much of the floor is drawn.
const FLOOR_RADIUS_M: f32 = 0.6;
/// A smaller joint is drawn at this size.
const LEAST_JOINT_RADIUS_M: f32 = 0.002;

/// The lines for a camera that looks `ahead`.
pub fn lines(sway: &Sway, ahead: Vec3) -> Vec<Line> {
    let coloured = |colour: Vec3| move |ends_m: [Vec3; 2]| Line { ends_m, colour };
    let mut lines = Vec::new();
    for shape in sway.shapes().iter().filter(|shape| sway.collisions.colliders[shape.kind as usize])
    {
        let colour = if shape.kind == ColliderKind::Guard { GUARD } else { COLLIDER };
        lines.extend(outline(shape, ahead).into_iter().map(coloured(colour)));
    }
    for group in &sway.groups {
        let [bones, springs] = group.lines_m();
        lines.extend(springs.map(coloured(SPRING)));
        lines.extend(bones.map(coloured(BONE)));
        for (centre, radius_m) in group.joint_spheres() {
            lines.extend(
                circle(centre, radius_m.max(LEAST_JOINT_RADIUS_M), ahead).map(coloured(JOINT)),
            );
        }
    }
    lines
}

/// A collider's outline, as a camera that looks `ahead` sees it.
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
