//! Files that are damaged, or from a later release.

use super::*;

#[test]
fn damaged_visit_is_listed_named_and_expires_but_a_later_releases_stays() {
    let mut booth = Fixture::new();
    let record = |code| booth.plant(code, booth.now.wall).join("visit.json");
    fs::write(record("BBBBBB"), "{\"version\": 1, \"co").unwrap();
    fs::write(record("CCCCCC"), b"\xff\xfe\x00").unwrap();
    fs::remove_file(record("DDDDDD")).unwrap();
    fs::write(record("FFFFFF"), "{\"version\": 2}").unwrap();

    booth.run_for(hours(23));
    assert_eq!(booth.expire().visits.len(), 4);
    let problems = booth.problems();
    assert_eq!(problems.matches("has a damaged visit.json").count(), 3, "{problems}");
    assert!(problems.contains("FFFFFF will not expire") && problems.contains("format version 2"));
    booth.run_for(hours(2));
    assert_eq!(booth.remaining(), ["FFFFFF"]);
}

#[test]
fn damaged_counts_are_set_aside_and_counting_goes_on() {
    let booth = Fixture::new();
    let data = booth.data.path();
    let day = jiff::civil::date(2026, 1, 1);
    fs::write(data.join("counts.json"), "{\"version\": 1, \"da").unwrap();
    assert!(booth.problems().contains("counts.json are damaged"));
    for _ in 0..2 {
        Counts::add(data, day.at(9, 0, 0, 0), None, &[(Measure::Kept, 1)]).unwrap();
    }
    assert_eq!(Counts::load(data).unwrap().on(day)[&Counter::Kept], 2);
    assert!(booth.problems().contains("counts-damaged-1.json"));
    fs::remove_file(data.join("counts-damaged-1.json")).unwrap();
    assert_eq!(booth.problems(), "");

    fs::write(data.join("counts.json"), "{\"version\": 2}").unwrap();
    assert!(Counts::add(data, day.at(9, 0, 0, 0), None, &[(Measure::Kept, 1)]).is_err());
    assert_eq!(fs::read_to_string(data.join("counts.json")).unwrap(), "{\"version\": 2}");
}

#[test]
fn damaged_pin_locks_the_panel_and_says_how_to_mend_it() {
    let booth = Fixture::new();
    let cut_hash = r#"{"version": 1, "hash": "$argon", "wrong_guesses": 0, "last_guess": "2026-01-01T00:00:00Z"}"#;
    for text in ["", "{\"version\": 1", cut_hash] {
        fs::write(booth.data.path().join("pin.json"), text).unwrap();
        assert!(matches!(PinLock::load(booth.data.path()), Err(VisitError::DamagedPin(_))));
        assert!(booth.problems().contains("pin.json, and then choose a new PIN"));
    }
}

#[test]
fn damaged_clock_record_erases_nothing_and_is_replaced() {
    let booth = Fixture::new();
    let visit = booth.keep();
    let record = booth.data.path().join("clock.json");
    fs::write(&record, "{").unwrap();
    assert_eq!(booth.expire().visits, [visit]);
    assert!(fs::read_to_string(&record).unwrap().contains("\"version\": 1"));
}

#[test]
fn fuzzed_records_and_settings_never_panic() {
    let mut booth = Fixture::new();
    booth.terms.public = Some(toml::from_str("url = 'https://a.example'\nfolder = '/a'").unwrap());
    let (data, visit) = (booth.data.path(), booth.keep());
    let hour = jiff::civil::date(2026, 1, 1).at(9, 0, 0, 0);
    Counts::add(data, hour, Some("Fair"), &[(Measure::Kept, 1)]).unwrap();
    let settings = "version = 1\nvolume = 5\nscreen.quarter_turns = 1\n[share]\nenabled = true\n\
        wifi = { name = 'Booth', password = 'sesame42' }\n\
        public = { url = 'https://a.example', folder = '/a' }";
    fs::write(data.join("settings.toml"), settings).unwrap();
    let record = booth.store.folder_of(&visit.code).join("visit.json");
    for file in [record, data.join("counts.json"), data.join("settings.toml")] {
        let original = fs::read(&file).unwrap();
        crate::fuzz::run(std::slice::from_ref(&original), |bytes| {
            fs::write(&file, bytes).unwrap();
            drop(booth.store.inspect(&booth.now, KEEP_HOURS));
            drop(Counts::load(data).map(|counts| counts.on(hour.date())));
            drop(Settings::load(data, catalogue::for_tests()));
        });
        fs::write(file, original).unwrap();
    }
}
