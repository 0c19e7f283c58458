//! Avatars of the demo visitors, measured and photographed.

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Vec2, Vec3};

use super::*;
use crate::avatar::{Avatar, AvatarBuilder, Blending, Look, Role};
use crate::character::Blendshape::{self, *};
use crate::character::adjustments::CONTROLS;
pub(super) use crate::demo::tests::{scan, turn, visitor};
pub(super) use crate::demo::{Visitor, VisitorSpec};
use crate::facemap::{self, MappingError};
use crate::gpu;
use crate::landmarks::index::{INNER_LOWER_LIP, INNER_UPPER_LIP, LOWER_BROWS, UPPER_BROWS};
use crate::mesh::{Grid, Mesh, centroid, colour, corners, nearest, raster};
use crate::render::MAX_JOINTS;
use crate::scan::FaceScan;

const SIZE: UVec2 = UVec2::new(500, 600);

pub(super) static BUILDER: LazyLock<&AvatarBuilder> =
    LazyLock::new(crate::avatar::builder_for_tests);
static MARKED: LazyLock<FaceScan> = LazyLock::new(|| scanned("marked"));

fn builder(data: &Path) -> AvatarBuilder {
    AvatarBuilder::open(
        gpu::for_tests(),
        &crate::pack::for_tests(),
        crate::catalogue::for_tests().clone(),
        data,
    )
    .unwrap()
}

/// Each demo visitor is scanned once.
pub(super) fn scanned(name: &str) -> FaceScan {
    static SCANS: LazyLock<Vec<OnceLock<FaceScan>>> =
        LazyLock::new(|| VisitorSpec::all().iter().map(|_| OnceLock::new()).collect());
    let index = VisitorSpec::all().iter().position(|spec| spec.name == name).unwrap();
    SCANS[index].get_or_init(|| scan(&visitor(name), turn()).scan.unwrap()).clone()
}

pub(super) fn default_look() -> Look {
    Look::default_in(crate::catalogue::for_tests())
}

/// The first frame, with these blendshapes at one weight.
pub(super) fn making(
    avatar: &Arc<Avatar>,
    time_s: f64,
    blendshapes: &[Blendshape],
    weight: f32,
) -> Animator {
    let mut animator = Animator::at(avatar.clone(), time_s);
    animator.layer.expression = blendshapes.iter().map(|one| (*one, weight)).collect();
    animator.seek(time_s);
    animator
}

pub(super) fn bald() -> Look {
    Look { hair: "none".into(), ..default_look() }
}

pub(super) fn build(
    builder: &AvatarBuilder,
    scan: &FaceScan,
    look: &Look,
    blending: Blending,
) -> Arc<Avatar> {
    Arc::new(builder.build(&builder.fit(scan).unwrap(), look, blending).unwrap())
}

fn baked(scan: &FaceScan) -> Arc<Avatar> {
    build(&BUILDER, scan, &bald(), Blending::Baked)
}

fn render_image(animator: &Animator, yaw_deg: f32) -> RgbaImage {
    SceneRenderer::new(gpu::for_tests())
        .render_image(animator, Shot { yaw_deg, ..Shot::FACE }, SIZE)
        .unwrap()
}

/// The share of the pixels that differ visibly.
pub(super) fn differing(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let differ =
        |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > 12);
    a.pixels().zip(b.pixels()).filter(differ).count() as f32 / a.pixels().len() as f32
}

/// The head's position and colour nearest to a point, all in the scan's frame.
pub(super) fn head_at(avatar: &Avatar, point: Vec3) -> (Vec3, Vec3) {
    let (head, model_from_face) = (&avatar.head().unwrap().surface, avatar.model_from_face);
    let vertex = nearest(&head.mesh.positions, model_from_face.transform_point3(point)).unwrap();
    let colour = colour::sample_texture(&head.texture, head.mesh.uvs[vertex]).truncate();
    (model_from_face.inverse().transform_point3(head.mesh.positions[vertex]), colour)
}

/// Where each pixel of a part can be seen from the front, from the nose tip, at two to a millimetre.
fn seen(avatar: &Arc<Avatar>, blendshapes: &[Blendshape], part: &str) -> Vec<Vec2> {
    const SIDE: UVec2 = UVec2::splat(400);
    let animator = making(avatar, 0.0, blendshapes, 1.0);
    let (face_from_model, mut front) =
        (animator.model_from_face().inverse(), Grid::filled(SIDE, (f32::MIN, false)));
    // The lashes carry the lids' shade, which is seen through.
    for surface in animator.surfaces().into_iter().filter(|surface| surface.name != "lashes") {
        let pixel = |point: &Vec3| face_from_model.transform_point3(*point) * 2000.0 + 200.0;
        let pixels: Vec<Vec3> = surface.mesh.positions.iter().map(pixel).collect();
        raster::cover(SIDE, &pixels, &surface.mesh.triangles, |at, fragment| {
            if fragment.depth > front[at].0 {
                front[at] = (fragment.depth, surface.name == part);
            }
        });
    }
    let shown = (0..front.len()).filter(|&at| front[at].1);
    shown.map(|at| (front.place_of(at).as_vec2() - 200.0) / 2000.0).collect()
}

#[track_caller]
fn assert_sound(avatar: &Arc<Avatar>, name: &str) {
    let character = crate::character::for_tests();
    let (head, plain) =
        (&avatar.head().unwrap().surface.mesh, character.skin.head.on(character.rest()));
    let normal = |mesh: &Mesh, triangle| {
        let [a, b, c] = corners(&mesh.positions, triangle);
        (b - a).cross(c - a)
    };
    let folded =
        head.triangles.iter().filter(|t| normal(head, **t).dot(normal(&plain, **t)) <= 0.0);
    assert_eq!(folded.count(), 0, "{name} has folded triangles");
    let (open, shut) =
        (seen(avatar, &[], "eyes"), seen(avatar, &[EyeBlinkLeft, EyeBlinkRight], "eyes"));
    assert!(
        open.len() > 600 && shut.len() < open.len() / 30,
        "{name}: {} {}",
        open.len(),
        shut.len()
    );
    for side in [-1.0, 1.0] {
        let eye = || open.iter().filter(|at| at.x * side > 0.0);
        let middle = centroid(eye().map(|at| at.extend(0.0))).truncate();
        assert!(
            eye().all(|at| ((at - middle) / Vec2::new(0.017, 0.008)).length() < 1.0),
            "{name}: an eye is through a lid"
        );
    }
    assert!(seen(avatar, &[], "teeth").len() < 40, "{name} shows teeth");
}

#[test]
fn every_kind_of_face_gives_a_sound_head_with_its_own_colouring() {
    let mut luminances = Vec::new();
    for name in ["dark", "eyes-shut", "old", "child", "pale"] {
        let avatar = baked(&scanned(name));
        assert_sound(&avatar, name);
        let [brow, crown, neck] = [[0.0, 0.075, -0.02], [0.05, 0.11, -0.06], [0.05, -0.08, -0.11]]
            .map(|point| colour::luminance(head_at(&avatar, Vec3::from(point) * avatar.scale).1));
        assert!(
            [crown, neck].iter().all(|other| (0.75..1.3).contains(&(other / brow))),
            "{name}: {brow} {crown} {neck}"
        );
        luminances.push(neck);
    }
    assert!(luminances.is_sorted(), "{luminances:?}");
}

#[test]
fn pale_irises_keep_their_colour_also_in_a_scan_that_does_not_say_where_they_are() {
    let scan = scanned("pale");
    assert!(scan.irises.unwrap().iter().all(Option::is_some));
    for irises in [scan.irises, None] {
        let avatar = baked(&FaceScan { irises, ..scan.clone() });
        let eyes = &avatar.parts.iter().find(|part| part.surface.name == "eyes").unwrap().surface;
        let iris = centroid((0..16).map(|step| {
            let uv = 0.5 + 0.14 * Vec2::from_angle(0.4 * step as f32);
            colour::sample_texture(&eyes.texture, uv).truncate()
        }));
        assert!(iris.z > 2.0 * iris.x, "{iris}");
    }
    assert_eq!(scanned("eyes-shut").irises, Some([None; 2]));
}

#[test]
fn parted_lips_leave_no_teeth_on_the_skin() {
    let mut scan = MARKED.clone();
    let [upper, lower] =
        [INNER_UPPER_LIP, INNER_LOWER_LIP].map(|lip| lip.map(|mark| scan.landmarks[mark]));
    let middle = upper[5].midpoint(lower[5]);
    // A white band that is 5 mm high in the middle, with the landmarks on its edges.
    let half_height_m = |x: f32| 0.0025 * crate::mesh::smoothstep(0.024, 0.014, x.abs());
    for (lip, side) in [(INNER_UPPER_LIP, 1.0), (INNER_LOWER_LIP, -1.0)] {
        for point in lip.into_iter().skip(1).take(9) {
            let x = scan.landmarks[point].x;
            scan.landmarks[point].y = middle.y + side * half_height_m(x);
        }
    }
    let mut texture = (*scan.surface.texture).clone();
    let points = scan.surface.mesh.paint(texture.dimensions().into(), &scan.surface.mesh.positions);
    for (texel, point) in texture.pixels_mut().zip(points.iter()) {
        if (point.y - middle.y).abs() < half_height_m(point.x) && point.distance(middle) < 0.03 {
            texel.0 = [235; 4];
        }
    }
    scan.surface.texture = Arc::new(texture);
    let bluest = |scan: &FaceScan| {
        let avatar = baked(scan);
        let across = (-8..=8).map(|step| middle + Vec3::Y * 0.0005 * step as f32);
        across.map(|point| head_at(&avatar, point).1.z).fold(0.0, f32::max)
    };
    assert!(bluest(&scan) < 1.5 * bluest(&MARKED), "{} {}", bluest(&scan), bluest(&MARKED));
}

#[test]
fn thick_brows_that_touch_dark_hair_are_kept() {
    let mut scan = MARKED.clone();
    let brows = [0, 1].map(|side| {
        scan.landmarks[UPPER_BROWS[side][2]].midpoint(scan.landmarks[LOWER_BROWS[side][2]])
    });
    // A black band from one temple to the other.
    let mut texture = (*scan.surface.texture).clone();
    let points = scan.surface.mesh.paint(texture.dimensions().into(), &scan.surface.mesh.positions);
    for (texel, point) in texture.pixels_mut().zip(points.iter()) {
        if (point.y - brows[0].y).abs() < 0.005 {
            texel.0 = [25, 20, 18, 255];
        }
    }
    scan.surface.texture = Arc::new(texture);
    let avatar = baked(&scan);
    for brow in brows {
        let [on, above] =
            [brow, brow + 0.02 * Vec3::Y].map(|at| colour::luminance(head_at(&avatar, at).1));
        assert!(on < 0.3 * above, "{on} {above}");
    }
}

#[test]
fn hair_starts_from_the_visitors_own_colour_and_every_bone_has_a_slot() {
    let hair = |scan: &FaceScan, colour: &str| {
        let [hair, hair_colour, outfit, accessory] =
            ["long", colour, "skirt", "earrings"].map(String::from);
        let avatar = build(
            &BUILDER,
            scan,
            &Look { hair, hair_colour, outfit, accessory, ..bald() },
            Blending::Live,
        );
        assert!(Animator::at(avatar.clone(), 0.0).palette().len() <= MAX_JOINTS);
        let hair = &avatar.parts.iter().find(|part| part.surface.name == "hair1").unwrap().surface;
        centroid(
            hair.mesh.uvs.iter().map(|uv| colour::sample_texture(&hair.texture, *uv).truncate()),
        )
    };
    // A scan of the first release has no appearance, and its hair is judged by its own colours.
    let released = FaceScan { appearance: None, ..MARKED.clone() };
    let mut tinted = released.clone();
    tinted.surface.texture = Arc::new(colour::recoloured(&tinted.surface.texture, |colour| {
        colour * Vec3::new(1.0, 0.5, 0.4)
    }));
    let [own, redder, blond] =
        [hair(&released, "own"), hair(&tinted, "own"), hair(&MARKED, "blond")];
    assert!(
        hair(&MARKED, "own")
            .abs_diff_eq(MARKED.appearance.as_ref().unwrap().hair.unwrap().linear(), 0.01)
    );
    assert!(
        own.x < 0.15
            && blond.abs_diff_eq(colour::linear_from_srgb([180, 148, 102]), 0.05)
            && redder.x / redder.z > 1.5 * own.x / own.z,
        "{own} {redder} {blond}"
    );
}

#[test]
fn colliders_are_drawn_on_request() {
    let animator = Animator::at(build(&BUILDER, &MARKED, &default_look(), Blending::Baked), 0.0);
    let shot = Shot { colliders: true, ..Shot::FACE };
    let wired = SceneRenderer::new(gpu::for_tests()).render_image(&animator, shot, SIZE).unwrap();
    assert!((0.005..0.1).contains(&differing(&wired, &render_image(&animator, 0.0))));
}

#[test]
fn live_and_baked_agree() {
    let mut adjusted = Look { hair: "buzz-cut".into(), ..default_look() };
    CONTROLS.iter().for_each(|control| {
        adjusted.adjustments.set(control, 0.3 * control.range[0] + 0.7 * control.range[1])
    });
    for (look, time_s, yaw_deg) in [(bald(), 0.0, 0.0), (adjusted, 2.0, 50.0)] {
        let [live, baked] = [Blending::Live, Blending::Baked].map(|blending| {
            render_image(&Animator::at(build(&BUILDER, &MARKED, &look, blending), time_s), yaw_deg)
        });
        assert!(differing(&live, &baked) < 0.003, "{}", differing(&live, &baked));
    }
}

#[test]
fn each_map_changes_the_head_where_it_is_painted() {
    let (cheek, scalp) = (Vec3::new(0.042, 0.002, -0.03), Vec3::new(0.08, 0.08, -0.13));
    let (bump, usual) = (Vec3::new(-0.042, -0.004, -0.028), baked(&MARKED));
    // Each is painted on one half of the head; the detail map is tiled over both.
    for (file, paint, places) in [
        ("control.png", [0, 0, 0], [cheek, cheek.with_x(-cheek.x)]),
        ("feature.png", [60; 3], [scalp, scalp.with_x(-scalp.x)]),
        ("transfer.png", [255; 3], [scalp, scalp.with_x(-scalp.x)]),
        ("detail.png", [60; 3], [scalp, cheek]),
    ] {
        let data = tempfile::tempdir().unwrap();
        let built_in = facemap::built_in_maps(crate::character::for_tests());
        let (_, mut map) = built_in.into_iter().find(|(name, _)| *name == file).unwrap();
        let from_x = if file == "detail.png" { 0 } else { map.width() / 2 };
        map.enumerate_pixels_mut()
            .filter(|(x, ..)| *x >= from_x)
            .for_each(|(.., texel)| texel.0[..3].copy_from_slice(&paint));
        std::fs::create_dir(data.path().join("maps")).unwrap();
        map.save(data.path().join("maps").join(file)).unwrap();

        let changed = build(&builder(data.path()), &MARKED, &bald(), Blending::Baked);
        let [painted, spared] =
            places.map(|at| head_at(&changed, at).1.distance(head_at(&usual, at).1));
        assert!(painted > 0.01 && spared < 0.003, "{file}: {painted} {spared}");
        assert!(head_at(&changed, bump).0.distance(head_at(&usual, bump).0) < 1e-4, "{file}");
        let moved = changed.head().unwrap().surface.mesh.positions
            != usual.head().unwrap().surface.mesh.positions;
        assert_eq!(moved, file == "control.png", "{file}");
    }
}

#[test]
fn every_slider_changes_the_avatar() {
    let fit = BUILDER.fit(&MARKED).unwrap();
    let outcome = |look: &Look| {
        let parts = BUILDER.build(&fit, look, Blending::Baked).unwrap().parts;
        parts.into_iter().map(|part| (part.surface.mesh, part.surface.texture)).collect::<Vec<_>>()
    };
    let usual = outcome(&bald());
    for control in CONTROLS.iter() {
        let mut look = bald();
        look.adjustments.set(control, control.range[0]);
        assert!(outcome(&look) != usual, "{}", control.name);
    }
}

#[test]
fn all_52_expressions_move_the_face_and_the_shader_agrees() {
    let avatar = baked(&MARKED);
    for (number, name) in Blendshape::ALL.iter().map(|one| one.name()).enumerate() {
        let moves = avatar.parts.iter().flat_map(|part| part.morph_targets.get(number)).flatten();
        let furthest_m = moves.map(|moved| moved.position.length()).fold(0.0, f32::max);
        assert!((0.001..0.07).contains(&furthest_m), "{name}: {furthest_m}");
    }
    assert!(seen(&avatar, &[JawOpen], "teeth").len() > 300);

    // One from each word of a vertex's mask, against the same made into the mesh.
    let neutral = render_image(&Animator::at(avatar.clone(), 0.0), 0.0);
    let animator = making(&avatar, 0.0, &[JawOpen, MouthSmileLeft], 0.8);
    let mut moulded = Arc::into_inner(baked(&MARKED)).unwrap();
    for part in &mut moulded.parts {
        for (all, strength) in
            std::mem::take(&mut part.morph_targets).into_iter().zip(animator.expression().0)
        {
            for moved in all {
                part.surface.mesh.positions[moved.vertex] += moved.position * strength;
                part.normals[moved.vertex] += moved.normal * strength;
            }
        }
    }
    let shown = render_image(&animator, 0.0);
    assert!(differing(&shown, &neutral) > 0.02);
    assert!(differing(&shown, &render_image(&Animator::at(moulded.into(), 0.0), 0.0)) < 0.001);
}

#[test]
fn damaged_scan_gives_a_sound_head_or_says_why() {
    let cut = |keep: fn(Vec3) -> bool| {
        let mut scan = MARKED.clone();
        let Mesh { positions, triangles, .. } = &mut scan.surface.mesh;
        triangles.retain(|triangle| corners(positions, *triangle).into_iter().all(keep));
        let folder = tempfile::tempdir().unwrap();
        scan.save(folder.path()).unwrap();
        FaceScan::load(folder.path()).unwrap()
    };
    assert_sound(
        &baked(&cut(|point| (point.x * 150.0).sin() * (point.y * 150.0).sin() < 0.8)),
        "holes",
    );
    assert_sound(&baked(&cut(|point| point.x > 0.0)), "half");
    assert!(matches!(BUILDER.fit(&cut(|point| point.y > 0.08)), Err(MappingError::Apart)));

    let mut edited = MARKED.clone();
    edited.surface.mesh.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    edited.surface.mesh.positions.iter_mut().step_by(499).for_each(|point| point.z += 0.03);
    assert_sound(&baked(&edited), "inside out, with spikes");

    let mut scrambled = MARKED.clone();
    scrambled.landmarks.reverse();
    assert!(matches!(BUILDER.fit(&scrambled), Err(MappingError::Shape)));
}

#[test]
fn simplified_meshes_look_the_same_in_motion_and_in_a_blink() {
    let avatar = build(&BUILDER, &MARKED, &default_look(), Blending::Baked);
    let actor = Actor::upload(&MeshUploader::new(gpu::for_tests()), avatar.clone(), None);
    let head = avatar.parts.iter().position(|part| part.role == Role::Head).unwrap();
    let [fine, .., rough] = actor.meshes[head].lod_triangles;
    assert!(rough < fine / 4, "{rough} of {fine}");
    let mut renderer = SceneRenderer::new(gpu::for_tests());
    let animator = making(&avatar, 4.5, &[EyeBlinkLeft, JawOpen], 1.0);
    for shot in [Shot::FACE, Shot::BODY] {
        let [best, simple, cheap, cheap_simple] =
            [(true, 0.0), (true, 1.5), (false, 0.0), (false, 1.5)].map(|(msaa, error_px)| {
                let picture = renderer.draw(
                    &animator,
                    shot,
                    SIZE,
                    RenderQuality { scale: 1.0, msaa, error_px },
                );
                gpu::for_tests().read_picture(picture).unwrap()
            });
        let changed = [differing(&best, &simple), differing(&cheap, &cheap_simple)];
        assert!(changed[0] < 0.025 && changed[1] < 0.04, "{shot:?}: {changed:?}");
    }
}
