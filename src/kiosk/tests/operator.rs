//! The operator's panel. These booths have no asset pack, as storage must not need one.

use std::fs;
use std::time::SystemTime;

use super::*;
use crate::visits::CODE_LETTERS;

/// With each visit's code and age in hours.
fn data_with(visits: &[(&str, i64)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (code, age_hours) in visits {
        plant_record(&folder.path().join("data/visits").join(code), *age_hours);
    }
    folder
}

impl Booth {
    fn codes(&self) -> Vec<String> {
        self.kept().iter().map(|path| path.file_name().unwrap().display().to_string()).collect()
    }

    /// Until the panel has looked at the disk again and shows `text`.
    pub(super) fn until_refreshed(&mut self, text: &str) {
        self.until_true(|booth| {
            booth.wait(1.0);
            booth.shows(text)
        });
    }
}

#[test]
fn without_the_pack_the_reason_is_shown_and_visits_expire_and_the_panel_opens() {
    let mut booth = Booth::open_without_pack(data_with(&[("BBBBBB", 1), ("CCCCCC", 25)]));
    booth.wait(600.0);
    assert!(booth.shows("Please ask the staff") && !booth.shows("Let’s go"));
    booth.choose_pin();
    booth.press("Export all (1)");
    assert_eq!(booth.codes(), ["BBBBBB"]);
    booth.until("1 of 1 not exported: the asset pack cannot be installed");
    booth.press("Health");
    booth.until("no visit can begin, as the asset pack cannot be installed");
    booth.press("Close");
    assert!(booth.shows("Please ask the staff"));
}

#[test]
fn no_number_of_taps_on_delete_all_deletes() {
    for size in [[640.0, 360.0], [360.0, 640.0]] {
        let mut booth = Booth::open_without_pack(data_with(&[("BBBBBB", 1), ("CCCCCC", 1)]));
        booth.harness.set_size(size.into());
        booth.steps(3);
        booth.choose_pin();
        let finger = booth.double_tap("Delete all (2)");
        booth.wait(2.0);
        booth.tap(finger, 0.05);
        booth.press("No, keep");

        // A finger that is down on "yes" as it appears does not count, however late it lifts.
        booth.press("Delete all (2)");
        let yes = booth.harness.get_by_label("Yes, delete for good: all (2)").rect().center();
        booth.tap(yes, 0.7);
        assert!(booth.shows("No, keep") && booth.codes().len() == 2);
        booth.tap(yes, 0.05);
        booth.until("No visit is kept");
        assert!(booth.codes().is_empty());
    }
}

#[test]
fn deletion_takes_only_the_visits_that_were_asked_about() {
    let mut booth = Booth::open_without_pack(data_with(&[("BBBBBB", 1), ("CCCCCC", 1)]));
    booth.choose_pin();
    booth.press_each(&["BBBBBB", "Delete 1 chosen"]);
    plant_record(&booth.visits_folder().join("BBBBBB"), 25);
    plant_record(&booth.visits_folder().join("DDDDDD"), 0);
    booth.until_refreshed("DDDDDD");
    booth.press("Yes, delete for good: 1 chosen");
    booth.until("✔ Deleted");
    assert_eq!(booth.codes(), ["CCCCCC", "DDDDDD"]);
    assert!(booth.shows("Delete 0 chosen") && !booth.is_enabled("Delete 0 chosen"));

    booth.press("Delete all (2)");
    plant_record(&booth.visits_folder().join("FFFFFF"), 0);
    booth.until_refreshed("FFFFFF");
    booth.press("Yes, delete for good: all (2)");
    booth.until("Deleted 2");
    assert_eq!(booth.codes(), ["FFFFFF"]);
}

#[test]
fn damaged_files_are_named_with_their_remedies_and_a_damaged_visit_can_be_deleted() {
    let folder = data_with(&[("BBBBBB", 1)]);
    let data = folder.path().join("data");
    for file in ["visits/BBBBBB/visit.json", "counts.json", "pin.json"] {
        fs::write(data.join(file), "{\"vers").unwrap();
    }
    let mut booth = Booth::open_without_pack(folder);
    booth.press("Operator");
    booth.until("pin.json, and then choose a new PIN");
    assert!(!booth.shows("OK") && !booth.shows("Visits"));
    booth.press("Close");

    fs::remove_file(data.join("pin.json")).unwrap();
    booth.choose_pin();
    booth.until("BBBBBB damaged");
    booth.press("Health ⚠");
    assert!(
        booth.shows("BBBBBB has a damaged visit.json") && booth.shows("counts.json are damaged")
    );
    booth.press_each(&["Visits", "Delete all (1)", "Yes, delete for good: all (1)"]);
    booth.until("No visit is kept");
    assert!(booth.codes().is_empty());
}

#[test]
fn clock_a_year_ahead_is_named_in_health_and_erases_only_once_confirmed() {
    let folder = data_with(&[("BBBBBB", 365 * 24)]);
    let a_year_ago = SystemTime::now() - Duration::from_secs(365 * 24 * 3600);
    let visit = fs::File::open(folder.path().join("data/visits/BBBBBB")).unwrap();
    visit.set_modified(a_year_ago).unwrap();
    let mut booth = Booth::open_without_pack(folder);
    booth.choose_pin();
    booth.press("Health ⚠");
    assert!(booth.shows("the clock is 365 days later than expected"));
    booth.double_tap("Confirm the clock");
    assert_eq!(booth.codes(), ["BBBBBB"]);
    booth.press("Yes, it is right");
    booth.until("The clock is confirmed");
    assert!(booth.codes().is_empty() && !booth.shows("Confirm the clock"));
}

#[test]
fn no_key_closes_or_zooms_the_booth_and_no_window_is_too_odd_to_draw() {
    let mut booth = Booth::open_without_pack(data_with(&[]));
    let zoom = booth.harness.ctx.zoom_factor();
    for key in [egui::Key::Q, egui::Key::W, egui::Key::Plus, egui::Key::Minus, egui::Key::Num0] {
        let modifiers = egui::Modifiers::COMMAND;
        booth.harness.event(egui::Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers,
        });
        for _ in 0..2 {
            booth.steps(1);
            let mut outputs = booth.harness.output().viewport_output.values();
            assert!(outputs.all(|output| !output.commands.contains(&egui::ViewportCommand::Close)));
            assert_eq!(booth.harness.ctx.zoom_factor(), zoom);
        }
    }
    for size in [[1.0, 1.0], [8192.0, 20.0], [200.0, 8192.0], [640.0, 360.0]] {
        booth.harness.set_size(egui::Vec2::from(size) / booth.harness.ctx.zoom_factor());
        booth.steps(4);
    }
    assert!(booth.shows("Please ask the staff"));
}

#[test]
fn passing_visitor_cannot_choose_the_first_pin() {
    let mut booth = Booth::open_without_pack(data_with(&[]));
    booth.press("Operator");
    for _ in 0..3 {
        booth.press_each(&PIN);
        booth.until("That is not the set-up code");
    }
    assert!(!booth.shows("Visits") && !booth.data().join("pin.json").exists());
}

#[test]
fn one_visit_among_500_is_found_by_its_code_and_no_choice_is_acted_on_unseen() {
    let letter = |index: usize| char::from(CODE_LETTERS[index % CODE_LETTERS.len()]);
    let codes = Vec::from_iter(
        (0..500).map(|n| format!("{}{}{}BBB", letter(n), letter(n / 21), letter(n / 441))),
    );
    let mut booth =
        Booth::open_without_pack(data_with(&Vec::from_iter(codes.iter().map(|code| (&**code, 1)))));
    booth.choose_pin();
    booth.press_each(&["Find a code", "X", "9", "7", "Erase"]);
    assert!(booth.shows("Code: X9") && booth.shows("X9BBBB was kept on"));
    booth.press("Export 1 chosen");
    booth.until("1 of 1 not exported");

    // The newest visit is the first, and is pushed out of sight by later ones.
    booth.press_each(&["Show all", &codes[499]]);
    for code in &codes[..20] {
        plant_record(&booth.visits_folder().join(code), 0);
    }
    booth.until_refreshed("Show the 1 chosen");
    assert!(!booth.shows("Delete 1 chosen"));
    booth.press("Show the 1 chosen");
    assert!(
        booth.is_enabled(&codes[499])
            && booth.is_enabled("Delete 1 chosen")
            && !booth.shows(&codes[0])
    );
    booth.press_each(&["Health", "Visits"]);
    assert!(booth.shows("Delete 0 chosen"));
}

#[test]
fn report_and_support_bundle_are_saved_with_no_face_and_no_secret() {
    let folder = data_with(&[("BBBBBB", 1)]);
    let (data, stick) = (folder.path().join("data"), folder.path().join("stick"));
    fs::create_dir_all(stick.join("client")).unwrap();
    fs::write(data.join("visits/BBBBBB/portrait.png"), "a face").unwrap();
    fs::write(data.join("booth.log"), "a warning").unwrap();
    fs::write(
        data.join("settings.toml"),
        "volume = 50\nshare.wifi = { name = 'Booth', password = 'sesame42' }",
    )
    .unwrap();
    let mut booth = Booth::open_without_pack(folder);
    booth.choose_pin();
    booth.type_export_place(&stick, &["client"]);
    booth.press_each(&["Report", "Save as CSV", "Health", "Save a support bundle"]);
    booth.until("client/facebooth-support.zip");
    let names = ["facebooth-hours.csv", "facebooth-support.zip", "facebooth-totals.csv"];
    assert_eq!(entries(&stick.join("client")), names.map(|name| stick.join("client").join(name)));

    let mut bundle =
        zip::ZipArchive::new(fs::File::open(stick.join("client").join(names[1])).unwrap()).unwrap();
    let mut text_of = |name| std::io::read_to_string(bundle.by_name(name).unwrap()).unwrap();
    let [doctor, settings, log, report] =
        ["doctor.txt", "settings.toml", "booth.log", "report.csv"].map(&mut text_of);
    assert!(
        doctor.contains("the settings can be read")
            && log == "a warning"
            && report.starts_with("date,")
    );
    assert!(settings.contains("volume = 50") && !settings.contains("sesame42"));
    assert_eq!(bundle.len(), 4);
}

#[test]
fn screen_is_turned_and_a_touch_lands_where_the_finger_is() {
    let mut booth = Booth::open_without_pack(data_with(&[]));
    // The harness told its size only before the booth was there.
    booth.harness.set_size([1280.0, 720.0].into());
    booth.choose_pin();
    booth.press_each(&["Set-up", "Turn the screen"]);
    booth.until_true(|booth| booth.harness.ctx.content_rect().aspect_ratio() < 1.0);
    assert_eq!(
        Settings::load(&booth.data(), catalogue::for_tests()).unwrap().screen.quarter_turns.0,
        1
    );
    let upright = booth.aim_at("Close");
    booth.tap(upright, 0.05);
    assert!(booth.shows("Close"));
    let height = booth.harness.ctx.content_rect().height();
    booth.tap(egui::pos2(height - upright.y, upright.x), 0.05);
    assert!(booth.shows("Please ask the staff"));
}
