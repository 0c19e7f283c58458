//! What is missing, empty, cut off or foreign gets one clear line.

use std::fs;

use super::*;

fn fails_with(folder: &Path, arguments: &str, cause: &str) {
    LazyLock::force(&MADE);
    let Ran { code, errors, .. } = run(folder, arguments);
    assert_eq!((code, errors.lines().count()), (1, 1), "{arguments}: {errors}");
    assert!(errors.starts_with("error: ") && errors.contains(cause), "{arguments}: {errors}");
}

/// A new folder with a copy of the avatar's `scan` and `avatar.json`.
fn copy_of_avatar() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("scan")).unwrap();
    for file in
        ["avatar.json", "scan/face.obj", "scan/face.mtl", "scan/face.png", "scan/landmarks.json"]
    {
        fs::copy(MADE.join("avatar").join(file), folder.path().join(file)).unwrap();
    }
    folder
}

#[test]
fn unusable_recording_is_named_by_every_command() {
    let folder = tempfile::tempdir().unwrap();
    let recording = fs::read(MADE.join("visit.bag")).unwrap();
    fs::write(folder.path().join("empty.bag"), "").unwrap();
    fs::write(folder.path().join("stub.bag"), &recording[..9000]).unwrap();
    fs::copy(MADE.join("scan/face.png"), folder.path().join("foreign.bag")).unwrap();
    for (file, cause) in [
        ("missing.bag", "`missing.bag`: No such file"),
        ("empty.bag", "empty.bag: the file is empty"),
        ("stub.bag", "stub.bag: the recording is cut off"),
        ("foreign.bag", "foreign.bag: not a RealSense"),
    ] {
        for command in [
            "inspect",
            "hints",
            "mirror @avatar",
            "scan -o out",
            "avatar -o out",
            "kiosk --source",
            "record -o new.bag --source",
        ] {
            fails_with(folder.path(), &format!("{command} {file}"), cause);
        }
    }
    assert!(!folder.path().join("out").exists() && !folder.path().join("new.bag").exists());
}

#[test]
fn recording_cut_in_the_middle_is_scanned_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let recording = fs::read(MADE.join("visit.bag")).unwrap();
    fs::write(folder.path().join("half.bag"), &recording[..recording.len() / 2]).unwrap();
    let Ran { code, errors, .. } = run(folder.path(), "scan half.bag -o out");
    assert_eq!((code, errors.lines().count()), (0, 1), "{errors}");
    assert!(errors.starts_with("warning: half.bag: the recording is cut off"), "{errors}");
    assert_eq!(read_json(folder.path().join("out/report.json"))["quality"], "fair");
}

#[test]
fn empty_booth_is_refused_with_a_report_and_no_mesh() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "record --source @visit.bag --seconds 0.2 -o nobody.bag");
    fails_with(folder.path(), "record -o nobody.bag", "exists");
    fails_with(folder.path(), "record --source nobody.bag --faces -o new.bag", "demo visitor");
    assert_eq!(run(folder.path(), "scan nobody.bag -o out").code, 3);
    assert_eq!(read_json(folder.path().join("out/report.json"))["refusal"], "no_face");
    assert_eq!(folder.path().join("out").read_dir().unwrap().count(), 1);
}

#[test]
fn damaged_avatar_folder_names_the_file() {
    for file in ["avatar.json", "scan/face.obj", "scan/face.png", "scan/landmarks.json"] {
        let folder = copy_of_avatar();
        let (path, name) = (folder.path().join(file), file.trim_start_matches("scan/"));
        let whole = fs::read(&path).unwrap();
        for damaged in [&whole[..whole.len() / 3], b"", b"\x89\xff\x00foreign"] {
            fs::write(&path, damaged).unwrap();
            fails_with(folder.path(), "render . -o still.png", name);
        }
        fs::remove_file(&path).unwrap();
        fails_with(folder.path(), "render . -o still.png", name);
        fails_with(folder.path(), "mirror . @visit.bag", name);
    }
}

#[test]
fn scan_saved_in_millimetres_is_put_back_with_a_warning() {
    let folder = copy_of_avatar();
    let path = folder.path().join("scan/face.obj");
    let scaled = |line: &str| match line.strip_prefix("v ") {
        Some(numbers) => format!("v {}e3\n", numbers.replace(' ', "e3 ")),
        None => format!("{line}\n"),
    };
    fs::write(&path, fs::read_to_string(&path).unwrap().lines().map(scaled).collect::<String>())
        .unwrap();
    let Ran { code, errors, .. } = run(folder.path(), "render . -o still.png");
    assert_eq!((code, errors.lines().count()), (0, 1), "{errors}");
    assert!(errors.starts_with("warning: ") && errors.contains("scaled by 1000"), "{errors}");
}

#[test]
fn wrong_usage_is_exit_code_two_and_no_screen_is_one() {
    for arguments in [
        "avatar scan -o x --hair mullet",
        "render avatar -o x.png --size 0x9",
        "render avatar -o x.png --time nan",
        "scan",
        "mirror avatar",
    ] {
        assert_eq!(run(&MADE, arguments).code, 2, "{arguments}");
    }
    fails_with(&MADE, "--windowed", "cannot open the booth's window");
}
