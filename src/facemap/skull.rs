//! Fits the skull, the ears and the neck to what was seen of them around the face.

use glam::{Affine3A, Vec3};

use crate::appearance::{Appearance, Head};
use crate::character::{Character, NOSE_TIP_VERTEX, from_ear};
use crate::mesh::sphere_map::{RadialField, SphereMap};
use crate::mesh::{corners, smoothstep};

/// The middle of the skull, from the nose tip.
const MIDDLE_M: Vec3 = Vec3::new(0.0, 0.05, -0.11);
/// Hair or a hat is taken to be at least this thick.
const LEAST_COVER_M: f32 = 0.005;
/// The most that the skull shrinks and grows, that an ear moves in and out, and that the neck is scaled.
const SKULL_CHANGE_M: [f32; 2] = [-0.018, 0.02];
const EAR_CHANGE_M: [f32; 2] = [-0.006, 0.009];
const NECK_SCALE: [f32; 2] = [0.9, 1.2];
/// The neck is narrowest at this height, and its axis is at this depth.
const NECK_M: Vec3 = Vec3::new(0.0, -0.072, -0.135);

pub fn fit(
    character: &Character,
    shape: &mut [Vec3],
    seen: &Appearance,
    figure_from_scan: Affine3A,
) {
    let metres_a_mm = figure_from_scan.x_axis.length() / 1000.0;
    if !seen.outline_mm.is_empty() {
        fit_skull(character, shape, seen, figure_from_scan);
    }
    if let Some(ears_mm) = seen.ears_mm {
        let by_m = (ears_mm * metres_a_mm - character.ear_span_m(shape)) / 2.0;
        character.spread_ears(shape, by_m.clamp(EAR_CHANGE_M[0], EAR_CHANGE_M[1]));
    }
    if let Some(neck_mm) = seen.neck_mm {
        fit_neck(character, shape, neck_mm * metres_a_mm);
    }
}

/// A bare skull takes the outline. Under hair or a hat, it is only kept inside it.
fn fit_skull(
    character: &Character,
    shape: &mut [Vec3],
    seen: &Appearance,
    figure_from_scan: Affine3A,
) {
    let (head, rest) = (character.skin.head.on(shape), character.unmorphed_head());
    let is_skull =
        |triangle: &[u32; 3]| corners(rest, *triangle).iter().all(|point| from_ear(*point) > 1.0);
    let centre = shape[NOSE_TIP_VERTEX] + MIDDLE_M;
    let skull = RadialField::around(
        64,
        centre,
        &head.positions,
        head.triangles.iter().copied().filter(is_skull),
    );
    let change = |mm: &Vec3| {
        let point = figure_from_scan.transform_point3(mm / 1000.0);
        let (direction, height_m) = (skull.direction(point), skull.height_m(point));
        let is_bare = seen.head == Head::Bald || seen.bald_crown && direction.y > 0.5;
        let cover_m = LEAST_COVER_M * smoothstep(0.85, 0.6, direction.z);
        let change_m = if is_bare { height_m } else { (height_m - cover_m).min(0.0) };
        (direction, change_m.clamp(SKULL_CHANGE_M[0], SKULL_CHANGE_M[1]), 1.0)
    };
    // A skull has no ridge where the outline of one view ends.
    let changes_m = SphereMap::through(32, seen.outline_mm.iter().map(change));
    let changes_m = SphereMap(changes_m.0.blurred(1));
    for (point, rest) in shape.iter_mut().zip(character.rest()) {
        // The face and the jaw are the scan's.
        let rest = rest - character.nose_tip();
        let share = smoothstep(0.085, 0.12, rest.length()) * smoothstep(-0.04, 0.04, rest.y);
        if share > 0.0 {
            let direction = skull.direction(*point);
            let is_seen = 0.5 + 0.5 * smoothstep(-1.15, -0.45, direction.z);
            *point += (*point - centre) * share * is_seen * changes_m.at(direction)
                / skull.radii_m.at(direction);
        }
    }
}

fn fit_neck(character: &Character, shape: &mut [Vec3], width_m: f32) {
    let from_neck = |vertex: usize| character.rest()[vertex] - character.nose_tip() - NECK_M;
    let is_narrowest =
        |vertex: &usize| from_neck(*vertex).y.abs() < 0.008 && from_neck(*vertex).z < 0.03;
    let narrowest =
        character.skin_vertices().into_iter().map(|vertex| vertex as usize).filter(is_narrowest);
    let half_m = narrowest.map(|vertex| shape[vertex].x.abs()).fold(f32::EPSILON, f32::max);
    let growth = (width_m / 2.0 / half_m).clamp(NECK_SCALE[0], NECK_SCALE[1]) - 1.0;
    for (vertex, point) in shape.iter_mut().enumerate() {
        let offset = from_neck(vertex);
        let share = smoothstep(0.07, 0.015, offset.y.abs())
            * smoothstep(0.12, 0.06, offset.x.abs())
            * smoothstep(0.065, 0.025, offset.z);
        *point += offset * Vec3::new(1.0, 0.0, 0.5) * growth * share;
    }
}
