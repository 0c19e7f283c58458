//! What is seen of the demo visitors around their faces, and what their avatars then wear.

use std::sync::Arc;

use glam::Vec3;

use super::tests::{
    BUILDER, Visitor, VisitorSpec, bald, build, default_look, head_at, making, scan, scanned, turn,
};
use crate::appearance::{Appearance, CoveringKind, Curl, Head};
use crate::avatar::{Avatar, Blending, Look, Role};
use crate::character::Blendshape::JawOpen;
use crate::mesh::centroid;
use crate::mesh::colour::{self, luminance};
use crate::scan::FaceScan;

fn seen(name: &str) -> Appearance {
    scanned(name).appearance.unwrap()
}

fn avatar(scan: &FaceScan, look: &Look) -> Arc<Avatar> {
    build(&BUILDER, scan, look, Blending::Baked)
}

/// The names of what is on its head.
fn headpieces(avatar: &Avatar) -> Vec<&str> {
    let parts = avatar
        .parts
        .iter()
        .filter(|part| matches!(part.role, Role::Hair | Role::Headwear | Role::Glasses));
    parts.map(|part| &*part.surface.name).collect()
}

/// The highest point of some parts, in the scan's frame.
fn top_m(avatar: &Avatar, role: Role) -> f32 {
    let points = avatar
        .parts
        .iter()
        .filter(|part| part.role == role)
        .flat_map(|part| &part.surface.mesh.positions);
    points
        .map(|point| avatar.model_from_face.inverse().transform_point3(*point).y)
        .fold(0.0, f32::max)
}

#[test]
fn every_demo_visitor_is_described_rightly() {
    for VisitorSpec { name, .. } in VisitorSpec::all() {
        let seen = seen(name);
        let head = match &**name {
            "pale" | "old" | "eyes-shut" => Head::Bald,
            "fringe" | "long-hair" => Head::Long,
            "scarf" => Head::Covered,
            _ => Head::Short,
        };
        assert_eq!(seen.head, head, "{name}");
        assert_eq!(seen.hair.is_some(), !matches!(head, Head::Bald | Head::Covered), "{name}");
        assert_eq!(seen.iris.is_some(), name != "eyes-shut", "{name}");
        assert_eq!(
            [seen.beard, seen.glasses, seen.tied],
            ["beard", "glasses", "fringe"].map(|one| one == name),
            "{name}"
        );
        assert!(seen.fringe == (name == "fringe") || name == "child", "{name}");
        assert_eq!(seen.curl == Curl::Coiled, name == "dark", "{name}");
    }
}

#[test]
fn fair_hair_is_not_skin_and_grey_hair_is_not_a_hat() {
    for (hair, srgb, head) in [
        ("long", [200, 170, 120], Head::Long),
        ("long", [212, 180, 138], Head::Long),
        ("short", [190, 155, 110], Head::Short),
        ("short", [170; 3], Head::Short),
    ] {
        let pale = VisitorSpec::named("pale").unwrap().clone();
        let spec = VisitorSpec { hair: Some(hair.into()), hair_srgb: Some(srgb), ..pale };
        let seen = scan(&Visitor::for_tests(&spec), turn()).scan.unwrap().appearance.unwrap();
        let ratio = seen.hair.map(|hair| hair.linear() / colour::linear_from_srgb(srgb));
        assert_eq!(seen.head, head, "{srgb:?}");
        assert!(ratio.unwrap().abs_diff_eq(Vec3::ONE, 0.4), "{srgb:?} {ratio:?}");
    }
}

#[test]
fn covered_head_stays_covered_in_its_own_colour_until_the_visitor_chooses() {
    let scan = scanned("scarf");
    assert_eq!(seen("scarf").covering.unwrap().kind, CoveringKind::Scarf);
    let covered = avatar(&scan, &default_look());
    assert_eq!(headpieces(&covered), ["headwear1", "headwear2"]);
    let usual_colour = |avatar: &Avatar, role: Role| {
        let surface = &avatar.parts.iter().find(|part| part.role == role).unwrap().surface;
        centroid(
            surface
                .mesh
                .uvs
                .iter()
                .map(|uv| colour::sample_texture(&surface.texture, *uv).truncate()),
        )
    };
    let cloth = usual_colour(&covered, Role::Headwear);
    assert!(cloth.abs_diff_eq(Vec3::new(0.03, 0.12, 0.16), 0.04), "{cloth}");
    let hair =
        usual_colour(&avatar(&scan, &Look { hair: "bob".into(), ..default_look() }), Role::Hair);
    assert!(hair.x >= hair.z, "{hair}");
}

#[test]
fn bald_visitor_is_bald_with_their_own_skull_and_hair_is_as_tall_as_it_was() {
    let mut scan = scanned("old");
    let usual = avatar(&scan, &default_look());
    assert_eq!(headpieces(&usual), [""; 0]);
    let truth = Visitor::for_tests(VisitorSpec::named("old").unwrap());
    let half_width_m = |points: &[Vec3], over_m: f32| {
        points
            .iter()
            .filter(|point| point.y > over_m)
            .map(|point| point.x.abs())
            .fold(0.0, f32::max)
    };
    let true_m = half_width_m(&truth.head().mesh.positions, 0.07);
    let fitted_m = half_width_m(
        &usual.head().unwrap().surface.mesh.positions,
        usual.model_from_face.translation.y + 0.07,
    );
    assert!((fitted_m - true_m).abs() < 0.003, "{fitted_m} {true_m}");
    for point_mm in &mut scan.appearance.as_mut().unwrap().outline_mm {
        point_mm.y += 0.15 * (point_mm.y - 80.0).max(0.0);
    }
    let taller_m = top_m(&avatar(&scan, &default_look()), Role::Head) - top_m(&usual, Role::Head);
    assert!((0.007..0.014).contains(&taller_m), "{taller_m}");

    let seen_m =
        seen("dark").outline_mm.iter().map(|point_mm| point_mm.y / 1000.0).fold(0.0, f32::max);
    let grown_m = top_m(&avatar(&scanned("dark"), &default_look()), Role::Hair);
    assert!((0.0..0.015).contains(&(grown_m - seen_m)), "{grown_m} {seen_m}");
}

#[test]
fn glasses_are_worn_and_not_painted_and_anyone_can_change_them() {
    let scan = scanned("glasses");
    let frames = seen("glasses").frames.unwrap();
    assert!(
        frames.lens_mm.abs_diff_eq(glam::Vec2::new(48.0, 36.0), 8.0) && frames.squareness < 3.2,
        "{frames:?}"
    );
    assert!(luminance(frames.colour.linear()) < 0.05, "{frames:?}");
    assert_eq!(headpieces(&avatar(&scan, &bald())), ["glasses"]);

    let without = avatar(&scan, &Look { glasses: "none".into(), ..bald() });
    assert_eq!(headpieces(&without), [""; 0]);
    let brightness = |point: Vec3| luminance(head_at(&without, point).1);
    let cheek = brightness(Vec3::new(0.045, -0.005, -0.035));
    for x in [-0.03, 0.0, 0.03] {
        let heights_m = (8..26).map(|mm| mm as f32 / 1000.0 + if x == 0.0 { 0.024 } else { 0.0 });
        let darkest = heights_m.map(|y| brightness(Vec3::new(x, y, -0.022))).fold(1.0, f32::min);
        assert!(darkest > 0.6 * cheek, "{x}: {darkest} {cheek}");
    }
    assert_eq!(
        headpieces(&avatar(&scanned("old"), &Look { glasses: "round".into(), ..bald() })),
        ["glasses"]
    );
}

#[test]
fn beard_has_strands_that_follow_the_jaw() {
    let avatar = avatar(&scanned("beard"), &bald());
    let [shut, open] = [0.0, 1.0].map(|weight| {
        let surfaces = making(&avatar, 0.0, &[JawOpen], weight).surfaces();
        surfaces.into_iter().find(|surface| surface.name == "beard").unwrap().mesh.positions
    });
    let drops_m = Vec::from_iter(shut.iter().zip(&open).map(|(shut, open)| shut.y - open.y));
    let share = |moves: fn(&&f32) -> bool| {
        drops_m.iter().filter(moves).count() as f32 / drops_m.len() as f32
    };
    assert!(shut.len() > 3000 && share(|m| **m > 0.012) > 0.15 && share(|m| **m < 0.002) > 0.03);
}

#[test]
fn scan_of_the_first_release_gets_short_hair_and_an_edited_appearance_is_obeyed() {
    let mut scan = FaceScan { appearance: None, ..scanned("old") };
    assert_eq!(headpieces(&avatar(&scan, &default_look())), ["hair1"]);
    scan.appearance =
        Some(Appearance { head: Head::Covered, glasses: true, ..Appearance::default() });
    assert_eq!(headpieces(&avatar(&scan, &default_look())), ["headwear1", "glasses"]);
}
