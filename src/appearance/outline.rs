//! The outside of the head with whatever is on it, and the widths of the ears and the neck.
//!
//! The surface is fitted to depth where there is any. At the same time it is made to touch each line of
//! sight that grazes the visitor, because that is all there is to know of dark hair and of the crown.
//! Those lines spread apart behind the head, so what no view saw is also kept from swelling up to them.

use glam::{IVec2, Vec2, Vec3};

use super::head_view::{Depth, HeadView};
use super::{MIDDLE_M, unlikeness};
use crate::landmarks::index;
use crate::mesh::sphere_map::{RadialField, SphereMap, spread_directions};
use crate::mesh::{curve, quantile};

/// The radii of a usual bare skull.
const SKULL_M: Vec3 = Vec3::new(0.076, 0.103, 0.098);
/// It reaches further behind its middle: an adult's ends about 0.22 m behind the nose tip.
const BACK_OF_SKULL_M: f32 = 0.108;
const SIDE: u32 = 32;
/// In each round of the fit, a point counts half if it is this far from the last round's surface.
const TOLERANCES_M: [f32; 4] = [0.05, 0.03, 0.012, 0.007];
/// A line of sight counts as much as this many points of depth.
const OUTLINE_WEIGHT: f32 = 5.0;
/// What is further than this in or out of a bare skull is something else, such as a hand or a peak.
const THICKNESS_M: std::ops::Range<f32> = -0.035..0.075;
/// Below this height, skin is the face or an ear.
const OVER_EARS_M: f32 = 0.058;
/// The surface is sampled in this many directions.
const DIRECTIONS: usize = 420;
/// Where its [`facing`] is under this, the surface is hidden behind the head.
const HIDDEN_FACING: f32 = -0.35;
/// A hidden sample counts as much as this many points of depth.
const HIDDEN_WEIGHT: f32 = 2.0;
/// The rank, among the thicknesses that were seen, of the greatest that is assumed where none was.
const HIDDEN_RANK: f32 = 0.25;

pub fn fit(views: &[HeadView], skin: Vec3) -> RadialField {
    let bare = RadialField { centre: MIDDLE_M, radii_m: SphereMap::from_fn(SIDE, bare_radius_m) };
    let points = Vec::from_iter(views.iter().flat_map(|view| measured_points(view, skin)));
    let rays = Vec::from_iter(views.iter().flat_map(|view| grazing_rays(view, skin)));
    let mut surface = bare.clone();
    for tolerance_m in TOLERANCES_M {
        // Each line touches the surface where it is nearest, and pushes it in wherever it passes inside.
        let touching = rays.iter().flat_map(|[near, far]| {
            let on_ray = curve::shares(19).map(|share| near.lerp(*far, share));
            let nearest =
                on_ray.clone().min_by(|a, b| surface.height_m(*a).total_cmp(&surface.height_m(*b)));
            on_ray.filter(|point| surface.height_m(*point) < 0.0).chain(nearest)
        });
        let all = touching
            .map(|point| (point, OUTLINE_WEIGHT))
            .chain(points.iter().map(|point| (*point, 1.0)));
        let plausible = all.filter(|(point, _)| THICKNESS_M.contains(&bare.height_m(*point)));
        let misses = plausible.map(|(point, weight)| {
            let miss_m = surface.height_m(point);
            (surface.direction(point), miss_m, weight / (1.0 + (miss_m / tolerance_m).powi(2)))
        });
        let correction = SphereMap::through(SIDE, misses.chain(hidden_misses(&surface, views)));
        surface.radii_m.0 = surface.radii_m.0.zip(&correction.0, |radius_m, by_m| radius_m + by_m);
    }
    surface
}

/// How far a surface is outside a usual bare skull, in a unit direction.
pub fn thickness_m(surface: &RadialField, direction: Vec3) -> f32 {
    surface.radii_m.at(direction) - bare_radius_m(direction)
}

/// Evenly spread points of the surface, above the ears and not far behind what a camera saw.
pub fn seen_points(surface: &RadialField, views: &[HeadView]) -> impl Iterator<Item = Vec3> {
    let directions = spread_directions(DIRECTIONS).filter(|direction| direction.y > -0.1);
    directions
        .filter(move |to| facing(surface, views, *to) > -0.6 && !is_face(*to))
        .map(|direction| surface.point(direction, 0.0))
}

/// The cosine between a unit direction and the way from the surface there to the camera that faces it best.
fn facing(surface: &RadialField, views: &[HeadView], direction: Vec3) -> f32 {
    let point = surface.point(direction, 0.0);
    views.iter().map(|view| (view.camera - point).normalize().dot(direction)).fold(-1.0, f32::max)
}

fn is_face(direction: Vec3) -> bool {
    direction.y < 0.2 && direction.z > 0.5
}

/// Pulls the hidden parts of the surface in, where they are thicker than is usual for the parts that were seen.
fn hidden_misses(surface: &RadialField, views: &[HeadView]) -> Vec<(Vec3, f32, f32)> {
    let (hidden, seen): (Vec<Vec3>, Vec<Vec3>) = spread_directions(DIRECTIONS)
        .partition(|direction| facing(surface, views, *direction) < HIDDEN_FACING);
    let seen = seen.into_iter().filter(|direction| direction.y > 0.0 && !is_face(*direction));
    let usual_m = quantile(seen.map(|direction| thickness_m(surface, direction)), HIDDEN_RANK);
    let miss = |direction: Vec3| {
        let excess_m = thickness_m(surface, direction) - usual_m?.max(0.0);
        (excess_m > 0.0).then_some((direction, -excess_m, HIDDEN_WEIGHT))
    };
    hidden.into_iter().filter_map(miss).collect()
}

/// From the tip of one ear to the other, if both show.
pub fn ear_span_m(front: &HeadView, skin: Vec3) -> Option<f32> {
    let widths_m =
        (10..44).step_by(2).map(|mm| skin_width_m(front, mm as f32 / 1000.0, -0.122, skin));
    let widths_m = Vec::from_iter(widths_m.flatten());
    quantile(widths_m.iter().copied(), 0.8)
        .filter(|span_m| widths_m.len() > 5 && (0.14..0.21).contains(span_m))
}

/// At its narrowest, if it is bare there.
pub fn neck_width_m(front: &HeadView, marks: &[Vec3], skin: Vec3) -> Option<f32> {
    let heights_m = (-12..12).map(|step| marks[index::CHIN].y + 0.002 * step as f32);
    let widths_m =
        Vec::from_iter(heights_m.filter_map(|height_m| skin_width_m(front, height_m, -0.13, skin)));
    quantile(widths_m.iter().copied(), 0.2)
        .filter(|width_m| widths_m.len() > 3 && (0.08..0.145).contains(width_m))
}

/// The visitor's width at a height and a depth, if it ends in skin on both sides.
fn skin_width_m(view: &HeadView, height_m: f32, depth_m: f32, skin: Vec3) -> Option<f32> {
    let middle = Vec3::new(0.0, height_m, depth_m);
    let [right, left] = [Vec2::NEG_X, Vec2::X].map(|direction| {
        let edge = view.edge(view.cell(middle), direction)?;
        let inside = view.colour((edge - 2.5 * direction).round().as_ivec2())?;
        (unlikeness(inside, skin) < 1.6).then(|| view.on_plane(edge))
    });
    Some(right?.distance(left?) * middle.distance(view.camera) / MIDDLE_M.distance(view.camera))
}

fn bare_radius_m(direction: Vec3) -> f32 {
    let radii_m = if direction.z < 0.0 { SKULL_M.with_z(BACK_OF_SKULL_M) } else { SKULL_M };
    (direction / radii_m).length_recip()
}

/// Some of the points that have depth, well inside the outline.
fn measured_points(view: &HeadView, skin: Vec3) -> impl Iterator<Item = Vec3> {
    const MARGIN: i32 = 4;
    (0..view.depths.len()).step_by(7).filter_map(move |index| {
        let Depth::Near(point) = view.depths[index] else { return None };
        let cell = view.depths.place_of(index);
        let is_inside = [IVec2::X, IVec2::NEG_X, IVec2::NEG_Y]
            .iter()
            .all(|way| view.is_visitor.at(cell + way * MARGIN));
        let is_facing = (point - MIDDLE_M).normalize().dot(view.toward()) > 0.5;
        let is_ear =
            point.y < OVER_EARS_M && point.z < -0.09 && unlikeness(view.colours[index], skin) < 1.6;
        (is_inside && is_facing && !is_ear && point.y > 0.01).then_some(point)
    })
}

/// Each is the part of a line of sight that passes the skull.
fn grazing_rays(view: &HeadView, skin: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    const REACH_M: f32 = 0.09;
    (-15..=195_i16).step_by(3).filter_map(move |angle_deg| {
        let direction = Vec2::from_angle(-f32::from(angle_deg).to_radians());
        let edge = view.edge(view.cell(MIDDLE_M), direction)?;
        let (point, inside) =
            (view.on_plane(edge), view.colour((edge - 2.5 * direction).round().as_ivec2())?);
        let ray = (point - view.camera).normalize() * REACH_M;
        (point.y > OVER_EARS_M || unlikeness(inside, skin) > 1.6)
            .then_some([point - ray, point + ray])
    })
}
