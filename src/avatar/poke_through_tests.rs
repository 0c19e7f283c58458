//! Counts what shows through clothes: skin, socks, and the inner garments of an outfit.
//!
//! A pixel shows through if an outer layer lies just behind it, faces the same way, and is of the same
//! part of the body. That last tells a thigh that comes through a skirt from a hand that rests on one.

use std::sync::Arc;

use glam::{Quat, UVec2, Vec3};
use rayon::prelude::*;

use super::tests::BUILDER;
use super::*;
use crate::character::adjustments::{Adjustments, CONTROLS, Group};
use crate::facemap::FaceFit;
use crate::mesh::{Grid, Mesh, corners, interpolate, raster};

/// A little finer than a 1080p picture of the whole body.
const PIXEL_M: f32 = 0.002;
const SIZE: UVec2 = UVec2::new(800, 1100);
const JUST_BEHIND_M: f32 = 0.03;
/// How far apart the two points may be at rest.
const SAME_PART_M: f32 = 0.1;
/// Each frame is seen from another side.
const FRAME_S: f64 = 0.6;
const TURN_RAD: f32 = 2.4;

#[derive(Clone, Copy, Default)]
struct Seen {
    depth_m: f32,
    /// From 1 for the outermost garment. Nothing is there at 0.
    layer: usize,
    normal: Vec3,
    at_rest_m: Vec3,
}

/// From the outermost, with the skin last.
fn layers(avatar: &Avatar) -> Vec<usize> {
    let with = |role| (0..avatar.parts.len()).filter(move |&part| avatar.parts[part].role == role);
    with(Role::Clothes).chain(with(Role::Body)).collect()
}

/// Calls `visit` for every pixel of each layer's triangles that face the viewer.
fn rasterise(avatar: &Avatar, posed: &[Mesh], turn: Quat, mut visit: impl FnMut(usize, Seen)) {
    for (layer, part) in (1..).zip(layers(avatar)) {
        let middle = Vec3::new(SIZE.x as f32 / 2.0, 0.0, 0.0);
        let pixels =
            Vec::from_iter(posed[part].positions.iter().map(|p| turn * *p / PIXEL_M + middle));
        for &triangle in &posed[part].triangles {
            let [a, b, c] = corners(&pixels, triangle);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            if normal.z > 0.25 {
                raster::cover(SIZE, &pixels, &[triangle], |pixel, fragment| {
                    let rest = &avatar.parts[part].surface.mesh.positions;
                    let at_rest_m = interpolate(rest, triangle, fragment.weights);
                    visit(
                        pixel,
                        Seen { depth_m: fragment.depth * PIXEL_M, layer, normal, at_rest_m },
                    );
                });
            }
        }
    }
}

/// The layer of each pixel that shows through. `front` is a buffer of [`SIZE`].
fn showing_through(
    avatar: &Avatar,
    posed: &[Mesh],
    turn: Quat,
    front: &mut Grid<Seen>,
) -> Vec<usize> {
    front.fill(Seen::default());
    rasterise(avatar, posed, turn, |pixel, seen| {
        if front[pixel].layer == 0 || seen.depth_m > front[pixel].depth_m {
            front[pixel] = seen;
        }
    });
    let mut found = Vec::new();
    rasterise(avatar, posed, turn, |pixel, outer| {
        let inner = &mut front[pixel];
        if outer.layer < inner.layer
            && inner.depth_m - outer.depth_m < JUST_BEHIND_M
            && inner.normal.dot(outer.normal) > 0.7
            && inner.at_rest_m.distance(outer.at_rest_m) < SAME_PART_M
        {
            found.push(std::mem::take(&mut inner.layer));
        }
    });
    found
}

fn posed(animator: &Animator) -> Vec<Mesh> {
    animator.surfaces().into_iter().map(|surface| surface.mesh).collect()
}

/// The most that shows through in any frame, in square centimetres: of skin, socks and shoes, which are
/// the last two layers, and of the other garments. Each comes with its time.
fn worst_cm2(avatar: Arc<Avatar>) -> [(f32, f64); 2] {
    let shoes = layers(&avatar).len() - 1;
    let mut animator = Animator::at(avatar.clone(), 0.0);
    let mut worst = [(0, 0); 2];
    let mut front = Grid::filled(SIZE, Seen::default());
    for frame in 0..(avatar.duration_s() / FRAME_S) as u32 {
        // In one step it would count as a pause, and nothing would sway.
        animator.seek((f64::from(frame) - 0.5).max(0.0) * FRAME_S);
        animator.seek(f64::from(frame) * FRAME_S);
        let turn = Quat::from_rotation_y(frame as f32 * TURN_RAD);
        let found = showing_through(&avatar, &posed(&animator), turn, &mut front);
        let skin = found.iter().filter(|&&layer| layer >= shoes).count();
        worst = [worst[0].max((skin, frame)), worst[1].max((found.len() - skin, frame))];
    }
    worst.map(|(pixels, frame)| (area_cm2(pixels), f64::from(frame) * FRAME_S))
}

fn area_cm2(pixels: usize) -> f32 {
    pixels as f32 * (100.0 * PIXEL_M).powi(2)
}

fn look(outfit: &str, body: &str) -> Look {
    Look {
        outfit: outfit.into(),
        body: body.into(),
        hair: "none".into(),
        ..Look::default_in(&BUILDER.catalogue)
    }
}

pub(super) fn dressed(
    fit: &FaceFit,
    outfit: &str,
    body: &str,
    adjustments: Adjustments,
) -> Arc<Avatar> {
    let look =
        Look { playlist: BUILDER.catalogue.shows.names(), adjustments, ..look(outfit, body) };
    Arc::new(BUILDER.build(fit, &look, Blending::Live).unwrap())
}

/// Every slider of the body at one end.
pub(super) fn extreme(end: usize) -> Adjustments {
    let mut adjustments = Adjustments::default();
    for control in CONTROLS.iter().filter(|control| control.group == Group::Body) {
        adjustments.set(control, control.range[end]);
    }
    adjustments
}

#[test]
fn no_skin_or_sock_shows_through_any_outfit_in_any_show_on_any_build() {
    /// In all of a picture. It is about thirty pixels of a 1080p picture of the whole body.
    const SKIN_CM2: f32 = 1.25;
    /// One garment through another, as a shirt through a strap, can still be seen. This keeps it from growing.
    const CLOTH_CM2: f32 = 10.0;
    let fit = BUILDER.fit_host().unwrap();
    let builds =
        [("slim", Some(0)), ("full", Some(1)), ("child", None), ("curved", None), ("broad", None)];
    let outfits = BUILDER.catalogue.wardrobe.outfits.names();
    let cases =
        Vec::from_iter(outfits.iter().flat_map(|outfit| builds.map(|build| (outfit, build))));
    let measure = |(outfit, (body, end)): (&String, (&str, Option<usize>))| {
        let avatar = dressed(&fit, outfit, body, end.map(extreme).unwrap_or_default());
        (worst_cm2(avatar), format!("{outfit} on {body}"))
    };
    let found: Vec<_> = cases.into_par_iter().map(measure).collect();
    for (kind, limit_cm2) in [SKIN_CM2, CLOTH_CM2].into_iter().enumerate() {
        let worst = found.iter().max_by(|a, b| a.0[kind].0.total_cmp(&b.0[kind].0)).unwrap();
        let ((area_cm2, time_s), case) = (worst.0[kind], &worst.1);
        println!("{area_cm2:.2} cm² of {case} at {time_s:.1} s");
        assert!(area_cm2 <= limit_cm2);
    }
}

/// A kick lasts less than the step between the frames of the test above.
#[test]
fn thigh_stays_under_a_skirt_in_every_moment_of_the_kicks() {
    const MOST_CM2: f32 = 1.0;
    let fit = BUILDER.fit_host().unwrap();
    let cases = [("skirt", "child"), ("dress", "child"), ("skirt", "full"), ("dress", "full")];
    cases.into_par_iter().for_each(|(outfit, body)| {
        let look = Look { playlist: vec!["finale".into()], ..look(outfit, body) };
        let avatar = Arc::new(BUILDER.build(&fit, &look, Blending::Live).unwrap());
        let mut animator = Animator::at(avatar.clone(), 0.0);
        let mut front = Grid::filled(SIZE, Seen::default());
        for time_s in (0..75).map(|frame| f64::from(frame) / 10.0) {
            animator.seek(time_s);
            let found = showing_through(&avatar, &posed(&animator), Quat::IDENTITY, &mut front);
            let area_cm2 = area_cm2(found.len());
            assert!(area_cm2 < MOST_CM2, "{area_cm2} cm² of {outfit} on {body} at {time_s} s");
        }
    });
}

#[test]
fn count_finds_arms_that_come_through_sleeves() {
    let avatar = dressed(&BUILDER.fit_host().unwrap(), "t-shirt", "medium", Adjustments::default());
    let mut posed = posed(&Animator::at(avatar.clone(), 0.0));
    for point in &mut posed[layers(&avatar)[0]].positions {
        point.z -= 0.025;
    }
    let found =
        showing_through(&avatar, &posed, Quat::IDENTITY, &mut Grid::filled(SIZE, Seen::default()));
    assert!(found.iter().filter(|&&layer| layer == layers(&avatar).len()).count() > 100);
}
