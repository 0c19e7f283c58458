//! What `export` writes, as three.js and three-vrm play it. `scripts/test` installs them.

use std::fs;

use glam::Vec3;
use serde_json::{Value, json};

use super::glb::{assert_valid, output_of};
use super::*;

/// Exports the demo visitor with another look.
fn export(folder: &Path, [hair, outfit, show]: [&str; 3], arguments: &str) -> PathBuf {
    let look = json!({"version": 1, "hair": hair, "outfit": outfit, "show": show});
    let avatar = tempfile::tempdir_in(folder).unwrap();
    fs::write(avatar.path().join("avatar.json"), look.to_string()).unwrap();
    std::os::unix::fs::symlink(MADE.join("scan"), avatar.path().join("scan")).unwrap();
    let name = avatar.path().file_name().unwrap().display();
    succeed(folder, &format!("export {name} -o {arguments}"));
    folder.join(arguments.split(' ').next().unwrap())
}

fn measure_in_three(file: &Path) -> Value {
    let mut node = Command::new("node");
    node.current_dir("target/node").args(["--input-type=module", "--eval"]);
    serde_json::from_slice(&output_of(node.arg(include_str!("measure_in_three.mjs")).arg(file)))
        .unwrap()
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn point(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn both_glbs_play_the_same_show_within_their_bounds_and_loop_without_a_jump() {
    let folder = tempfile::tempdir().unwrap();
    let [full, small] = ["full.glb", "small.glb --small"].map(|arguments| {
        let file = export(folder.path(), ["ponytail", "skirt", "entrance"], arguments);
        assert_valid(&file);
        let played = measure_in_three(&file);
        for (name, most_m) in [("outside_bounds", 0.02), ("jump_at_loop", 1e-4)] {
            assert!(number(&played[name]) < most_m, "{arguments}: {name} {}", played[name]);
        }
        assert!(number(&played["strongest_blink"]) > 0.7, "{arguments}");
        played
    });
    assert!(point(&full["eyes"]).distance(point(&small["eyes"])) < 0.005);
    let [full, small] = [&full, &small].map(|played| played["bone_paths"].as_array().unwrap());
    assert!(full.len() == small.len() && full.len() > 1000);
    let errors_m = full.iter().zip(small).map(|(own, small)| point(own).distance(point(small)));
    let worst_m = errors_m.fold(0.0, f32::max);
    assert!(worst_m < 0.008, "{worst_m}");
}

#[test]
fn small_glb_of_the_heaviest_look_fits_and_needs_no_decoder() {
    let folder = tempfile::tempdir().unwrap();
    let look = ["box-braids", "costume", "disco,idol,twirl"];
    let file = fs::read(export(folder.path(), look, "small.glb --small")).unwrap();
    assert!(file.len() < 4_000_000, "{}", file.len());
    let json: Value = serde_json::from_slice(&gltf::Glb::from_slice(&file).unwrap().json).unwrap();
    assert_eq!(json["extensionsRequired"], json!(["KHR_mesh_quantization"]));
}

#[test]
fn vrm_stands_in_a_t_pose_blinks_looks_and_swings() {
    let folder = tempfile::tempdir().unwrap();
    let file = export(folder.path(), ["long", "skirt", "greeting"], "new/me.VRM");
    assert_valid(&file);
    let vrm = measure_in_three(&file);

    assert_eq!(vrm["bones"].as_object().unwrap().len(), 54);
    assert!(number(&vrm["soles"]).abs() < 1e-3);
    for (side, outward) in [("left", Vec3::X), ("right", Vec3::NEG_X)] {
        let bone = |name: &str| point(&vrm["bones"][format!("{side}{name}")]);
        for (from, to, direction) in [
            ("UpperArm", "LowerArm", outward),
            ("LowerArm", "Hand", outward),
            ("Hand", "MiddleDistal", outward),
            ("LittleProximal", "LittleDistal", outward),
            ("LittleProximal", "IndexProximal", Vec3::Z),
            ("ThumbMetacarpal", "ThumbDistal", outward + Vec3::Z),
            ("UpperLeg", "Foot", Vec3::NEG_Y),
        ] {
            let off_deg = (bone(to) - bone(from)).angle_between(direction).to_degrees();
            // The knuckles are not in a row, and a knee is not quite straight.
            let most_deg = if direction == outward { 0.5 } else { 20.0 };
            assert!(off_deg < most_deg, "{side}{from} to {to} is {off_deg}° off");
        }
    }

    let expressions = vrm["expressions"].as_object().unwrap();
    assert_eq!(expressions.len(), 18 + 52);
    for name in ["blink", "blinkLeft", "happy", "sad", "aa", "ou", "jawOpen", "eyeBlinkRight"] {
        assert!(number(&expressions[name]) > 0.003, "{name} moves {}", expressions[name]);
    }
    assert_eq!(number(&expressions["neutral"]), 0.0);
    let pupil_m = point(&vrm["pupil"]);
    assert!(pupil_m.x > 0.003 && pupil_m.y > 0.001 && pupil_m.length() < 0.01, "{pupil_m}");

    assert!(number(&vrm["sag"]) < 0.02, "{}", vrm["sag"]);
    let swings = &vrm["swings"];
    for name in ["hair1", "clothes1"] {
        assert!((0.04..0.35).contains(&number(&swings[name])), "{swings}");
    }
    assert!(number(&swings["body"]) < 1e-4 && number(&vrm["unsettled"]) < 0.003, "{vrm}");
}

#[test]
fn vrm_of_a_look_with_nothing_that_sways_has_no_springs_and_allows_others_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = fs::read(export(folder.path(), ["none", "suit", "greeting"], "me.vrm")).unwrap();
    let glb = gltf::Glb::from_slice(&file).unwrap();
    let json: Value = serde_json::from_slice(&glb.json).unwrap();
    assert_eq!(json["extensions"]["VRMC_springBone"], Value::Null);
    let meta = &json["extensions"]["VRMC_vrm"]["meta"];
    assert!(meta["avatarPermission"] == "onlyAuthor" && meta["allowRedistribution"] == false);
}

#[test]
fn bust_has_the_height_that_is_asked_for_and_a_card_the_size_of_a_photo() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "export @avatar -o bust.stl --height 80");
    let file = fs::read(folder.path().join("bust.stl")).unwrap();
    // Each triangle has its normal and three corners, of three numbers each.
    let heights_mm = file[84..].chunks(50).flat_map(|triangle| {
        [20, 32, 44].map(|at| f32::from_le_bytes(triangle[at..at + 4].try_into().unwrap()))
    });
    let (low, high) = heights_mm.fold((f32::MAX, f32::MIN), |(a, b), z| (a.min(z), b.max(z)));
    assert!(low.abs() < 0.01 && (high - 80.0).abs() < 0.01, "{low} to {high}");

    succeed(folder.path(), "export @avatar -o card.jpg --link https://example.org/me");
    assert_eq!(image::image_dimensions(folder.path().join("card.jpg")).unwrap(), (1200, 1800));
}

#[test]
fn wrong_ending_option_or_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, reason) in [
        ("export nowhere -o me.fbx", "me.fbx must end in .glb"),
        ("export nowhere -o me.vrm --small", "--small is for a .glb"),
        ("export nowhere -o me.vrm", "nowhere/avatar.json"),
    ] {
        let Ran { code, errors, .. } = run(folder.path(), arguments);
        assert!(code == 1 && errors.contains(reason), "{arguments}: {errors}");
    }
}

/// three.js multiplies the green of `map_d` by the alpha of `map_Kd`. Blender takes the alpha of `map_d`.
#[test]
fn objs_hair_is_as_solid_as_its_texture_in_threejs_and_in_blender() {
    let folder = MADE.join("avatar");
    let materials = tobj::load_mtl(folder.join("avatar.mtl")).unwrap().0;
    let hair = materials.iter().find(|material| material.name == "hair1").unwrap();
    let [colour, mask] = [&hair.diffuse_texture, &hair.dissolve_texture]
        .map(|name| image::open(folder.join(name.as_ref().unwrap())).unwrap().into_rgba8());
    assert_eq!(colour.dimensions(), mask.dimensions());
    let solid = colour.pixels().filter(|texel| texel[3] > 127).count();
    assert!(solid > colour.pixels().len() / 10, "{solid}");
    for (colour, mask) in colour.pixels().zip(mask.pixels()) {
        assert!(mask[3] == colour[3] && (colour[3] < 128 || mask[1] == 255), "{colour:?} {mask:?}");
    }
}
