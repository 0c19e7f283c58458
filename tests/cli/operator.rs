//! What an operator does from a shell.

use std::fs;

use serde_json::{Value, json};

use super::*;

/// A visit as version 1 of the format has it.
fn plant_visit(folder: &Path, code: &str, expires: &str) {
    let visit = folder.join("data/visits").join(code);
    fs::create_dir_all(visit.join("scan")).unwrap();
    for file in ["face.obj", "face.mtl", "face.png", "landmarks.json"] {
        fs::copy(MADE.join("scan").join(file), visit.join("scan").join(file)).unwrap();
    }
    let record = json!({"version": 1, "code": code, "saved": "2020-01-01T10:00:00Z", "expires": expires, "link": null});
    fs::write(visit.join("visit.json"), record.to_string()).unwrap();
    fs::write(visit.join("avatar.json"), r#"{"version": 1, "hair": "braid"}"#).unwrap();
}

#[test]
fn visit_is_listed_exported_as_a_rigged_glb_and_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    plant_visit(folder, "BCD346", "2999-01-01T00:00:00Z");
    plant_visit(folder, "XXXXXX", "2020-01-02T00:00:00Z");
    let listed: Value = serde_json::from_str(&succeed(folder, "visits list")).unwrap();
    assert_eq!(listed["code"], "BCD346");

    let export = succeed(folder, "visits export bcd-346 -o stick");
    assert!(export.ends_with("stick/facebooth-BCD346\n"), "{export}");
    let glb = fs::read(folder.join(export.trim()).join("avatar.glb")).unwrap();
    let number = |at: usize| u32::from_le_bytes(glb[at..][..4].try_into().unwrap()) as usize;
    assert_eq!((&glb[..4], number(8)), (&b"glTF"[..], glb.len()));
    let scene: Value = serde_json::from_slice(&glb[20..][..number(12)]).unwrap();
    let count = |list: &Value| list.as_array().unwrap().len();
    assert_eq!(count(&scene["meshes"][0]["extras"]["targetNames"]), 52);
    assert!(count(&scene["animations"][0]["channels"]) > count(&scene["skins"][0]["joints"]));

    assert!(run(folder, "visits delete ../..").errors.contains("../.."));
    succeed(folder, "visits delete --all");
    assert_eq!(folder.join("data/visits").read_dir().unwrap().count(), 0);
}

#[test]
fn doctor_names_the_line_of_a_wrong_setting() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/settings.toml"), "version = 1\r\nkeep_huors = 3\r\n")
        .unwrap();
    let Ran { code, out, .. } = run(folder.path(), "doctor");
    assert!(code == 1 && out.contains("line 2") && out.contains("keep_huors"), "{out}");
}

#[test]
fn soak_comes_through_every_fault() {
    let folder = tempfile::tempdir().unwrap();
    let out = succeed(folder.path(), "soak --visits 7");
    let visits =
        Vec::from_iter(out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!((visits.len(), &visits[4]["fate"]), (7, &"disk_full".into()));
    let objects = |visit: &Value| visit["after"]["gpu_objects"].as_u64().unwrap();
    assert!((1..=objects(&visits[0]) + 20).contains(&objects(&visits[6])), "{out}");
}
