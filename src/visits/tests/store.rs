//! Keeping and deleting, with failures and other readers.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::*;

#[test]
fn failed_save_leaves_nothing_and_a_sweep_spares_one_in_progress() {
    let booth = Fixture::new();
    let draft = booth.store.draft().unwrap();
    fill(draft.path());
    // The record cannot be written where a folder is.
    fs::create_dir(draft.path().join("visit.json")).unwrap();
    assert!(booth.store.keep(draft, &booth.terms, &booth.now).is_err());
    assert!(names_in(&booth.data.path().join("visits")).is_empty());

    let draft = booth.store.draft().unwrap();
    booth.expire();
    fill(draft.path());
    booth.store.keep(draft, &booth.terms, &booth.now).unwrap();
    assert_eq!(booth.data.path().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn visit_of_format_version_1_opens() {
    let mut booth = Fixture::new();
    let record = r#"{"version": 1, "code": "BCD346", "saved": "2026-01-01T10:00:00Z", "expires": "2026-01-02T10:00:00Z",
        "link": {"token": "00ff", "expires": "2026-01-01T16:00:00Z", "language": "de"}}"#;
    fs::create_dir(booth.store.folder_of("BCD346")).unwrap();
    fs::write(booth.store.folder_of("BCD346").join("visit.json"), record).unwrap();
    booth.now.wall = "2026-01-01T11:00:00Z".parse().unwrap();
    let inventory = booth.expire();
    assert_eq!(inventory.find("bcd 346").unwrap().link.as_ref().unwrap().token, "00ff");
    assert!(matches!(booth.store.delete(&["..".into()]), Err(VisitError::Unknown(_))));
}

#[test]
fn expiry_lists_each_visit_a_fixed_number_of_times() {
    const VISITS: usize = 1000;
    let booth = Fixture::new();
    for number in 0..VISITS {
        let letter = |digit: char| char::from(b"BCDFGHJKMN"[digit as usize - '0' as usize]);
        let code: String = format!("{number:06}").chars().map(letter).collect();
        let age = hours(if number % 2 == 0 { 25 } else { 1 });
        booth.plant(&code, booth.now.wall - age);
    }
    disk::ENTRIES_LISTED.set(0);
    assert_eq!(booth.expire().visits.len(), VISITS / 2);
    assert!((VISITS..=2 * VISITS).contains(&disk::ENTRIES_LISTED.get()));
    assert_eq!(booth.remaining().len(), VISITS / 2);
}

#[test]
fn deletion_and_expiry_return_only_after_a_job_has_dropped_its_draft() {
    for by_expiry in [false, true] {
        let mut booth = Fixture::new();
        let code = booth.keep().code;
        let hold = booth.store.hold(&code).unwrap();
        let draft = booth.store.draft().unwrap();
        fill(draft.path());
        let job = std::thread::spawn(move || {
            while hold.check().is_ok() {
                std::thread::sleep(Duration::from_millis(5));
            }
            // The job is in the middle of a step.
            std::thread::sleep(Duration::from_millis(200));
            drop(draft);
            drop(hold);
        });
        if by_expiry {
            booth.run_for(hours(25));
            booth.expire();
        } else {
            booth.store.delete(std::slice::from_ref(&code)).unwrap();
        }
        assert_eq!(names_in(&booth.data.path().join("visits")), [""; 0]);
        assert!(matches!(booth.store.hold(&code), Err(VisitError::Deleted(_))));
        job.join().unwrap();
    }
}

#[test]
fn released_pin_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    let archive = fs::File::open("tests/released/239da09.tar.zst").unwrap();
    let archive = ruzstd::decoding::StreamingDecoder::new(archive).unwrap();
    tar::Archive::new(archive).unpack(folder.path()).unwrap();
    let mut lock = pin::PinLock::load(&folder.path().join("data")).unwrap();
    assert!(matches!(lock.enter("1111", Timestamp::now()), Ok(pin::PinCheck::Wrong)));
    assert!(matches!(lock.enter("2580", Timestamp::now()), Ok(pin::PinCheck::Right)));
}
