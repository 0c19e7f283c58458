//! The GLB as other programs read it. `scripts/test` installs both of them.

use glam::Vec3;
use serde_json::Value;

use super::*;

pub fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Khronos's validator must find no error and no warning. Returns what it says the file holds.
pub fn assert_valid(file: &Path) -> Value {
    let mut node = Command::new("node");
    node.env("NODE_PATH", "target/node/node_modules");
    node.arg("tests/cli/validate_glb.cjs").arg(file);
    let report: Value = serde_json::from_slice(&output_of(&mut node)).unwrap();
    let Value::Array(messages) = &report["issues"]["messages"] else { panic!("{report}") };
    let serious = messages.iter().filter(|message| message["severity"].as_u64() < Some(2));
    assert_eq!(Vec::from_iter(serious), [&Value::Null; 0]);
    report["info"].clone()
}

#[test]
fn khronos_validator_finds_no_error_or_warning() {
    let info = assert_valid(&MADE.join("avatar/avatar.glb"));
    assert!(info["hasSkins"] == true && info["hasMorphTargets"] == true, "{info}");
    assert_eq!(info["animationCount"], 1);
}

#[test]
fn skin_and_clothes_have_normal_roughness_and_occlusion_maps() {
    let gltf = gltf::Gltf::open(MADE.join("avatar/avatar.glb")).unwrap();
    for name in ["head", "body", "clothes1"] {
        let material = gltf.materials().find(|material| material.name() == Some(name)).unwrap();
        assert!(
            material.normal_texture().is_some() && material.occlusion_texture().is_some(),
            "{name}"
        );
        assert!(material.pbr_metallic_roughness().metallic_roughness_texture().is_some(), "{name}");
    }
}

#[test]
fn assimp_reads_the_same_parts_as_the_obj_has() {
    let folder = tempfile::tempdir().unwrap();
    let converted = folder.path().join("converted.obj");
    output_of(
        Command::new("assimp").arg("export").arg(MADE.join("avatar/avatar.glb")).arg(&converted),
    );
    let [from_glb, own] = [converted, MADE.join("avatar/avatar.obj")]
        .map(|path| tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap().0);
    let names =
        |models: &[tobj::Model]| Vec::from_iter(models.iter().map(|model| model.name.clone()));
    assert_eq!(names(&from_glb), names(&own));

    // The GLB rests with its arms out, and the OBJ stands, so only the heads are in the same place.
    let head_box = |models: &[tobj::Model]| {
        let head = models.iter().find(|model| model.name == "head").unwrap();
        let points = head.mesh.positions.chunks(3).map(Vec3::from_slice);
        (points.clone().fold(Vec3::MAX, Vec3::min), points.fold(Vec3::MIN, Vec3::max))
    };
    let [(low, high), (own_low, own_high)] = [head_box(&from_glb), head_box(&own)];
    assert!(low.distance(own_low) < 0.06 && high.distance(own_high) < 0.06, "{low} {own_low}");
}
