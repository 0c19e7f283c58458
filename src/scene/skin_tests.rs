//! The faults of a scan that must not show on the character's skin.

use std::sync::Arc;

use glam::Vec3;

use super::tests::{BUILDER, bald, build, head_at, scanned};
use crate::avatar::{Avatar, Blending, Role};
use crate::character::adjustments::Control;
use crate::landmarks::index::{CHEEKS, INNER_LOWER_LIP, INNER_UPPER_LIP, NOSE_TIP};
use crate::mesh::colour::{self, luminance};
use crate::mesh::{centroid, nearest};
use crate::scan::FaceScan;

fn baked(scan: &FaceScan) -> Arc<Avatar> {
    build(&BUILDER, scan, &bald(), Blending::Baked)
}

/// The scan with the colour of each point multiplied by a gain.
fn tinted(mut scan: FaceScan, mut gain: impl FnMut(Vec3) -> Vec3) -> FaceScan {
    let mut texture = (*scan.surface.texture).clone();
    let mesh = &scan.surface.mesh;
    let points = mesh.paint(texture.dimensions().into(), &mesh.positions);
    for (texel, point) in texture.pixels_mut().zip(points.iter()) {
        let [red, green, blue, _] = texel.0;
        texel.0 = colour::opaque(colour::linear_from_srgb([red, green, blue]) * gain(*point));
    }
    scan.surface.texture = Arc::new(texture);
    scan
}

#[test]
fn upper_lip_that_the_landmarks_take_for_a_gap_is_kept() {
    let mut scan = scanned("pale");
    let line = scan.landmarks[INNER_UPPER_LIP[5]].midpoint(scan.landmarks[INNER_LOWER_LIP[5]]);
    let redness = |scan: &FaceScan| {
        let avatar = baked(scan);
        let on_lip = [-0.01, 0.0, 0.01].map(|x| line + Vec3::new(x, 0.004, 0.002));
        let lip = centroid(on_lip.map(|point| head_at(&avatar, point).1));
        lip.x / lip.y
    };
    let before = redness(&scan);
    for mark in &INNER_UPPER_LIP[2..9] {
        scan.landmarks[*mark].y = line.y + 0.005;
    }
    assert!((redness(&scan) / before - 1.0).abs() < 0.05, "{} {before}", redness(&scan));
}

#[test]
fn yellow_blotch_is_mostly_taken_out() {
    let scan = scanned("old");
    let cheek = scan.landmarks[CHEEKS[0]];
    let yellowness = |scan: &FaceScan| {
        let colour = head_at(&baked(scan), cheek).1;
        (colour.y / colour.z).ln()
    };
    let blotch =
        |point: Vec3| Vec3::ONE.with_z(if point.distance(cheek) < 0.006 { 0.6 } else { 1.0 });
    let left = yellowness(&tinted(scan.clone(), blotch)) - yellowness(&scan);
    assert!(left < -0.4 * 0.6_f32.ln(), "{left}");
}

#[test]
fn grey_patch_on_the_side_of_a_cheek_is_mostly_taken_out() {
    let scan = scanned("old");
    let aim = scan.landmarks[NOSE_TIP] + Vec3::new(0.056, -0.005, -0.05);
    let side = scan.surface.mesh.positions[nearest(&scan.surface.mesh.positions, aim).unwrap()];
    let redness = |scan: &FaceScan| head_at(&baked(scan), side).1.x.ln();
    let patch = |point: Vec3| match point.distance(side) < 0.012 {
        true => Vec3::new(0.7, 0.8, 0.85),
        false => Vec3::ONE,
    };
    let left = (redness(&tinted(scan.clone(), patch)) - redness(&scan)) / 0.7_f32.ln();
    assert!(left < 0.25, "{left}");
}

#[test]
fn warmth_of_the_skin_tone_leaves_the_scanned_face_alone() {
    let scan = scanned("old");
    let mut warm = bald();
    warm.adjustments.set(Control::taking("tone_warmth", 1.2).unwrap(), 1.2);
    let [before, after] = [baked(&scan), build(&BUILDER, &scan, &warm, Blending::Baked)]
        .map(|avatar| head_at(&avatar, scan.landmarks[NOSE_TIP]).1);
    assert!((after / before - 1.0).abs().max_element() < 0.02, "{before} {after}");
}

#[test]
fn head_meets_the_neck_in_its_colour_under_a_beard() {
    let avatar = baked(&scanned("beard"));
    let [head, body] = [Role::Head, Role::Body]
        .map(|role| &avatar.parts.iter().find(|part| part.role == role).unwrap().surface);
    let mut shared = 0;
    for (point, uv) in head.mesh.positions.iter().zip(&head.mesh.uvs) {
        let below = nearest(&body.mesh.positions, *point).unwrap();
        if body.mesh.positions[below].distance(*point) < 0.0005 {
            let [own, neck] = [(head, *uv), (body, body.mesh.uvs[below])]
                .map(|(skin, uv)| luminance(colour::sample_texture(&skin.texture, uv).truncate()));
            assert!((own / neck - 1.0).abs() < 0.2, "{point}: {own} {neck}");
            shared += 1;
        }
    }
    assert!(shared > 30, "{shared}");
}

#[test]
fn neck_has_more_grain_under_a_grainy_face() {
    let grain = |scan: &FaceScan| {
        let avatar = baked(scan);
        let body = avatar.parts.iter().find(|part| part.role == Role::Body).unwrap();
        body.material.detail.unwrap().grain
    };
    let (smooth, mut random) = (scanned("old"), fastrand::Rng::with_seed(0));
    let grainy = tinted(smooth.clone(), |_| Vec3::splat(0.8 + 0.4 * random.f32()));
    assert!(grain(&grainy) > 1.5 * grain(&smooth), "{} {}", grain(&grainy), grain(&smooth));
}
