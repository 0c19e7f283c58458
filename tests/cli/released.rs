//! What an earlier release stored still opens, and its command lines still work.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::*;

const CODE: &str = "9BWPGP";

/// The archive that `tests/released/README.md` describes. Its visit is moved to yesterday, so that it
/// never expires.
fn released() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let archive = fs::File::open("tests/released/239da09.tar.zst").unwrap();
    let archive = ruzstd::decoding::StreamingDecoder::new(archive).unwrap();
    tar::Archive::new(archive).unpack(folder.path()).unwrap();
    let record = folder.path().join(format!("data/visits/{CODE}/visit.json"));
    let day = |days_ahead: i64| {
        let moment = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days_ahead);
        moment.to_string()[..10].to_owned()
    };
    let text = fs::read_to_string(&record).unwrap();
    let text = text.replace("\"2027-12-29", "\"END").replace("\"2026-12-29", "\"BEGIN");
    fs::write(record, text.replace("BEGIN", &day(-1)).replace("END", &day(364))).unwrap();
    folder
}

/// The path to every value, such as `.colour.width`.
fn key_paths(value: &Value) -> BTreeSet<String> {
    let fields = value.as_object().into_iter().flatten();
    let paths = fields.flat_map(|(key, inner)| {
        let below = key_paths(inner).into_iter().chain([String::new()]);
        below.map(move |path| format!(".{key}{path}"))
    });
    paths.collect()
}

#[track_caller]
fn assert_has_released_keys(now: &Value, released: impl AsRef<Path>) {
    let missing = &key_paths(&read_json(released)) - &key_paths(now);
    assert!(missing.is_empty(), "{missing:?}");
}

#[track_caller]
fn assert_same_look(now: impl AsRef<Path>, released: impl AsRef<Path>) {
    let now = read_json(now);
    for (key, value) in read_json(released).as_object().unwrap() {
        assert_eq!(&now[key], value, "{key}");
    }
}

#[test]
fn every_released_option_is_still_offered() {
    let folder = released();
    for line in fs::read_to_string(folder.path().join("printed/options.txt")).unwrap().lines() {
        let (command, options) = line.split_once(": ").unwrap();
        let help = succeed(folder.path(), format!("{command} --help").trim());
        let offered = Vec::from_iter(help.split([' ', ',', '\n']));
        assert!(options.split(' ').all(|option| offered.contains(&option)), "{line}");
    }
}

#[test]
fn released_keys_are_still_printed_and_written() {
    let folder = released();
    let folder = folder.path();
    for (command, file) in [
        ("inspect @visit.bag", "inspect.json"),
        ("visits list", "visits-list.json"),
        ("visits counts", "visits-counts.json"),
    ] {
        let printed = serde_json::from_str(&succeed(folder, command)).unwrap();
        assert_has_released_keys(&printed, folder.join("printed").join(file));
    }
    for file in ["scan/report.json", "scan/landmarks.json", "avatar/avatar.json"] {
        let mut now = read_json(MADE.join(file));
        // Only the sliders that were moved are stored.
        now["adjustments"] = serde_json::json!({"jaw": 0, "height": 0});
        assert_has_released_keys(&now, folder.join(file));
    }
    succeed(folder, "record --source @visit.bag --seconds 3.5 -o short.bag");
    let hint = serde_json::from_str(succeed(folder, "hints short.bag").lines().last().unwrap());
    assert_has_released_keys(&hint.unwrap(), folder.join("printed/hint.json"));
}

#[test]
fn released_scan_becomes_an_avatar_with_every_released_option() {
    let folder = released();
    let look = "--hair twin-tails --hair-colour pink --outfit skirt --accessory earrings \
        --show nod,finale --style natural --set jaw=0.5 --set height=-0.3 --units cm";
    succeed(folder.path(), &format!("avatar scan -o again {look}"));
    let again = folder.path().join("again");
    assert_same_look(again.join("avatar.json"), folder.path().join("avatar/avatar.json"));
    for file in
        ["head.obj", "avatar.obj", "face.obj", "avatar.glb", "portrait.png", "scan/face.obj"]
    {
        assert!(again.join(file).is_file(), "{file}");
    }
}

#[test]
fn released_avatar_is_drawn_with_the_look_that_it_names() {
    let folder = released();
    let options = "--time 1 --view face --yaw -20 --size 200x200 --expression jawOpen=0.5 --live";
    succeed(folder.path(), &format!("render avatar -o still.png {options} --colliders"));
    let still = image::open(folder.path().join("still.png")).unwrap().into_rgb8();
    let is_pink = |[red, green, blue]: [u8; 3]| red > blue && blue > green.saturating_add(20);
    assert!(still.pixels().filter(|pixel| is_pink(pixel.0)).count() > 2000);
}

#[test]
fn released_data_folder_is_sound_and_its_visit_is_exported_and_deleted() {
    let folder = released();
    let (folder, visit) = (folder.path(), format!("data/visits/{CODE}"));
    let findings = run(folder, "doctor").out;
    let stored = ["settings", "pin.json", "counts.json", "visit"];
    let is_about_data = |line: &&str| stored.iter().any(|word| line.contains(word));
    assert!(
        findings.lines().filter(is_about_data).all(|line| line.starts_with("ok")),
        "{findings}"
    );

    assert!(succeed(folder, "visits list").contains(CODE));
    let export = succeed(folder, "visits export --all -o stick --units mm");
    let export = folder.join(export.trim());
    assert_same_look(export.join("avatar.json"), folder.join(&visit).join("avatar.json"));
    succeed(folder, &format!("visits delete {CODE}"));
    assert!(!folder.join(visit).exists());
}
