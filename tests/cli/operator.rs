//! What an operator does from a shell.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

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

const FAR_OFF: &str = "2999-01-01T00:00:00Z";

fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = folder.as_ref().read_dir().unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The program as [`run`] starts it, for a test that must do more than wait for it.
fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facebooth"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("FACEBOOTH_DATA", folder.join("data"));
    command
}

/// Its exit code, when nobody reads its standard output.
fn run_unread(folder: &Path, arguments: &str) -> i32 {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    command(folder, arguments).stdout(writer).status().unwrap().code().unwrap()
}

/// Takes from root its right to ignore permissions. Any other account has no such right to lose.
fn bound_by_permissions(command: &mut Command) -> &mut Command {
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    let drop_right = || {
        // SAFETY: these calls take only numbers, and may be made between fork and exec.
        match unsafe {
            libc::geteuid() != 0 || libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0
        } {
            true => Ok(()),
            false => Err(std::io::Error::last_os_error()),
        }
    };
    // SAFETY: `drop_right` neither allocates nor locks.
    unsafe { command.pre_exec(drop_right) }
}

#[test]
fn visit_is_listed_exported_as_a_rigged_glb_and_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    plant_visit(folder, "BCD346", FAR_OFF);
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
fn output_that_nobody_reads_changes_neither_the_work_nor_the_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    plant_visit(folder, "BBBBBB", FAR_OFF);
    plant_visit(folder, "CCCCCC", FAR_OFF);
    // A visit whose record is damaged is exported with the rest.
    fs::write(folder.join("data/visits/CCCCCC/visit.json"), "{").unwrap();
    assert_eq!(run_unread(folder, "visits export --all -o stick"), 0);
    assert_eq!(names_in(folder.join("stick")), ["facebooth-BBBBBB", "facebooth-CCCCCC"]);
    assert_eq!(run_unread(folder, "visits list"), 0);
    assert_eq!(run_unread(folder, "doctor"), 1);
}

#[test]
fn visits_are_rescued_from_a_read_only_data_folder() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    plant_visit(folder, "BBBBBB", FAR_OFF);
    plant_visit(folder, "XXXXXX", "2020-01-02T00:00:00Z");
    let chmod = |mode| Command::new("chmod").args(["-R", mode]).arg(folder.join("data")).status();
    let run = |arguments| bound_by_permissions(&mut command(folder, arguments)).output().unwrap();
    assert!(chmod("a-w").unwrap().success());
    let [list, counts, export, delete] =
        ["visits list", "visits counts", "visits export --all -o stick", "visits delete BBBBBB"]
            .map(run);
    assert!(chmod("u+w").unwrap().success());

    assert_eq!(delete.status.code(), Some(1), "the folder must really be read-only");
    for ran in [&list, &counts, &export] {
        let errors = String::from_utf8_lossy(&ran.stderr);
        assert!(
            ran.status.success() && errors.contains("expired visits are not erased"),
            "{errors}"
        );
    }
    assert_eq!(serde_json::from_slice::<Value>(&list.stdout).unwrap()["code"], "BBBBBB");
    assert_eq!(names_in(folder.join("stick")), ["facebooth-BBBBBB"]);
}

#[test]
fn export_that_is_killed_or_loses_its_visit_leaves_nothing_hidden() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let stick = folder.join("stick");
    plant_visit(folder, "BBBBBB", FAR_OFF);
    // As a killed export of the first release left it.
    fs::create_dir_all(stick.join(".facebooth-draft-abc123/scan")).unwrap();
    let start_export = || {
        let before = names_in(&stick);
        let mut export = command(folder, "visits export BBBBBB -o stick --clip gif");
        let mut export = export.stderr(Stdio::piped()).spawn().unwrap();
        let has_files =
            |name: &String| !before.contains(name) && stick.join(name).join("scan").exists();
        while !names_in(&stick).iter().any(has_files) {
            assert_eq!(export.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(50));
        }
        export
    };

    let mut killed = start_export();
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let [left] = &names_in(&stick)[..] else { panic!("{:?}", names_in(&stick)) };
    assert!(left.starts_with("unfinished-facebooth-export-"), "{left}");

    let overtaken = start_export();
    succeed(folder, "visits delete BBBBBB");
    assert_eq!([names_in(&stick), names_in(folder.join("data/visits"))].concat(), [""; 0]);
    let ended = overtaken.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("was deleted meanwhile"));
}

#[test]
fn clock_a_year_ahead_erases_nothing_until_it_is_confirmed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    plant_visit(folder, "BBBBBB", "2020-01-02T10:00:00Z");
    let saved: jiff::Timestamp = "2020-01-01T10:00:00Z".parse().unwrap();
    let visit = fs::File::open(folder.join("data/visits/BBBBBB")).unwrap();
    visit
        .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(saved.as_second() as u64))
        .unwrap();

    let Ran { out, errors, .. } = run(folder, "visits list");
    assert!(out.contains("BBBBBB") && errors.contains("days later than expected"), "{errors}");
    assert!(run(folder, "doctor").out.contains("facebooth visits confirm-clock"));
    let Ran { code, errors, .. } = run(folder, "visits confirm-clock");
    assert!(code == 0 && errors.contains("BBBBBB has expired"), "{errors}");
    assert_eq!(names_in(folder.join("data/visits")), [""; 0]);
}

#[test]
fn booth_that_cannot_open_its_window_still_erases_what_has_expired() {
    let folder = tempfile::tempdir().unwrap();
    plant_visit(folder.path(), "XXXXXX", "2020-01-02T00:00:00Z");
    let Ran { code, errors, .. } = run(folder.path(), "--windowed");
    assert!(code == 1 && errors.contains("XXXXXX has expired"), "{errors}");
    assert_eq!(names_in(folder.path().join("data/visits")), [""; 0]);
}

#[test]
fn doctor_names_each_damaged_file_with_its_remedy() {
    let folder = tempfile::tempdir().unwrap();
    plant_visit(folder.path(), "BBBBBB", FAR_OFF);
    for file in ["visits/BBBBBB/visit.json", "counts.json", "pin.json"] {
        fs::write(folder.path().join("data").join(file), "{\"vers").unwrap();
    }
    let Ran { code, out, .. } = run(folder.path(), "doctor");
    assert_eq!(code, 1);
    for words in [["BBBBBB", "export it"], ["counts.json", "delete it"], ["pin.json", "a new PIN"]]
    {
        let names_it = |line: &str| {
            line.starts_with("PROBLEM") && words.iter().all(|word| line.contains(word))
        };
        assert!(out.lines().any(names_it), "{out}");
    }
    assert!(succeed(folder.path(), "visits list").contains("\"problem\":\"damaged\""));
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
    let out = succeed(folder.path(), "soak --visits 11");
    let visits =
        Vec::from_iter(out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!((visits.len(), &visits[4]["fate"]), (11, &"disk_full".into()));
    let objects = |visit: &Value| visit["after"]["gpu_objects"].as_u64().unwrap();
    assert!((1..=objects(&visits[0]) + 20).contains(&objects(&visits[6])), "{out}");
}
