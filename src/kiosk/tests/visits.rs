//! Visits, from the first screen back to it.

use std::io::{BufWriter, Read, Write};

use glam::Vec3;

use super::*;
use crate::capture::{Recording, bag};

impl Booth {
    pub(super) fn agree(&mut self) {
        self.sees(CameraScene::Still);
        self.press_each(&["Let’s go", "I agree"]);
        self.until("That is just right");
    }

    fn start_scan(&mut self) {
        self.press("Start");
        self.wait(3.1);
        self.until("Scanned: ");
    }

    pub(super) fn scan(&mut self) {
        self.start_scan();
        self.sees(CameraScene::Turning(0));
        self.watch_reveal("Here you are");
    }

    /// The clock stands still until the avatar is built.
    #[track_caller]
    fn watch_reveal(&mut self, greeting: &str) {
        self.until_true(|booth| matches!(booth.kiosk().flow.state(), State::Showing(_)));
        self.until_true(|booth| {
            booth.wait(0.25);
            booth.shows(greeting)
        });
    }

    /// Presses Keep, and waits out the countdown.
    pub(super) fn keep(&mut self) {
        self.press("Keep");
        assert!(self.shows("Strike a pose"));
        self.wait(3.1);
    }

    #[track_caller]
    pub(super) fn step_out_of_view(&mut self, until_text: &str) {
        self.sees(CameraScene::Empty);
        self.until_true(|booth| {
            booth.wait(0.3);
            booth.shows(until_text)
        });
    }

    /// The booth must come round by itself, and keep nothing of the visitor on the screen.
    #[track_caller]
    fn leave(&mut self) {
        self.sees(CameraScene::Empty);
        self.until_true(|booth| {
            booth.wait(1.0);
            booth.shows(ATTRACT)
        });
        assert!(!self.kiosk().viewport.has_visitor());
        // The host, which left memory for the visit, comes back.
        self.until_true(|booth| booth.kiosk().viewport.look().is_some());
    }
}

fn with_take_home_page() -> Settings {
    let mut settings = Settings::default();
    settings.share.enabled = true;
    settings.share.address = Some([127, 0, 0, 1].into());
    settings.share.port = 0;
    settings
}

fn load(path: &Path) -> Vec<tobj::Model> {
    let (models, materials) = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap();
    for material in materials.unwrap() {
        image::open(path.with_file_name(material.diffuse_texture.unwrap())).unwrap();
    }
    models
}

#[test]
fn visitor_in_a_recording_is_scanned_and_kept_and_the_operator_exports_them() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = bag::Writer::new(BufWriter::new(file.reopen().unwrap())).unwrap();
    for frame in demo::for_tests(&Default::default(), demo::visit()) {
        writer.write(&frame.unwrap()).unwrap();
    }
    writer.finish().unwrap();
    let mut booth = Booth::open(
        Some(Feed::Played(Box::new(move || Ok(Box::new(Recording::open(file.path())?))))),
        Settings::default(),
    );
    booth.press("Let’s go");
    assert!(
        booth.shows("for 24 h")
            && booth.shows("No video is stored")
            && booth.shows("Playing a recording")
    );
    booth.press("I agree");
    booth.until("Come closer");
    booth.start_scan();
    for text in ["turn your head to the left", "turn your head to the right"] {
        booth.until(text);
    }
    booth.watch_reveal("Here you are");

    booth.press_each(&["Braid", "Blond", "Wind", "Turn", "Outfit", "Overalls"]);
    booth.press_each(&["Green", "Build", "Child", "Stage", "Sunset", "More"]);
    booth.harness.get_by_role_and_label(egui::Role::Slider, "Shoulders").focus();
    booth.settle();
    booth.harness.key_press(egui::Key::ArrowRight);
    booth.steps(1);

    // The visits' folder is gone, and then is back.
    let visits = booth.visits_folder();
    std::fs::remove_dir(&visits).unwrap();
    booth.keep();
    booth.until("Not saved");
    std::fs::create_dir(&visits).unwrap();
    booth.keep();
    booth.until("Your code");
    let [visit] = &booth.kept()[..] else { panic!() };
    let code = visit.file_name().unwrap().to_str().unwrap();
    assert!(booth.shows(code) && !visit.join("raw.bag").exists());
    booth.press("Done");

    booth.choose_pin();
    booth.press_each(&["Health", "Close", "Operator"]);
    booth.press_each(&["1", "1", "1", "1", "OK"]);
    booth.until("That is not the PIN");
    assert!(!booth.shows("Visits"));
    booth.press_each(&["2", "5", "8", "0", "OK", "Report"]);
    booth.until("A visit takes");
    booth.until("1 of 1 kept");
    booth.press_each(&["Sway", "Tubes", "Visits", code, "See it large, with its QR code"]);
    booth
        .until_true(|booth| booth.kiosk().viewport.look().is_some_and(|look| look.hair == "braid"));
    assert!(
        booth.shows("It has not been exported")
            && booth.shows("It has no take-home page, or its link has closed")
    );
    booth.press("Back to the visits");
    assert_ne!(booth.kiosk().viewport.look().unwrap().hair, "braid");

    let stick = booth.folder.path().join("stick");
    booth.type_export_place(&stick, &["cm"]);
    booth.press("Export 1 chosen");
    booth.until("is the stick plugged in?");
    std::fs::create_dir(&stick).unwrap();
    for ending in ["", "-2"] {
        booth.press("Export 1 chosen");
        booth.until(&format!("Exported to {}/facebooth-{code}{ending}", stick.display()));
    }
    booth.until_refreshed("It was exported on");

    let export = stick.join(format!("facebooth-{code}"));
    let (_, look) = crate::export::load(&export).unwrap();
    assert_eq!([&look.hair, &look.hair_colour, &look.outfit], ["braid", "blond", "overalls"]);
    assert_eq!([&look.outfit_colour, &look.body, &look.stage], ["green", "child", "sunset"]);
    assert!(look.adjustments.get("shoulders") > 0.0);
    let avatar = load(&export.join("avatar.obj"));
    let names = Vec::from_iter(avatar.iter().map(|model| model.name.as_str()));
    assert!(
        ["head", "eyes", "body", "clothes1", "hair1"].iter().all(|part| names.contains(part)),
        "{names:?}"
    );
    let heights_cm =
        || avatar.iter().flat_map(|model| model.mesh.positions.iter().skip(1).step_by(3).copied());
    assert!(
        heights_cm().fold(f32::MAX, f32::min).abs() < 1.0
            && (150.0..190.0).contains(&heights_cm().fold(0.0, f32::max))
    );
    for mesh in ["head.obj", "face.obj"] {
        let positions_cm = &load(&export.join(mesh))[0].mesh.positions;
        assert!(
            positions_cm.chunks(3).any(|vertex| Vec3::from_slice(vertex).length() < 0.2),
            "the nose is at the origin"
        );
    }

    booth.press_each(&["Delete 1 chosen", "Yes, delete for good: 1 chosen"]);
    booth.until("No visit is kept");
    assert!(booth.kept().is_empty());
}

#[test]
fn one_key_declines_and_then_takes_a_character_home_and_deletes_it() {
    let mut settings = with_take_home_page();
    settings.keep_recordings = true;
    let mut booth = Booth::open(None, settings);
    booth.key(0.1);
    assert!(booth.shows("The video of the scan is stored") && booth.shows("Hold: No, thanks"));
    booth.key(1.2);
    assert!(booth.shows(ATTRACT));

    booth.key(1.2);
    assert!(booth.shows("Werde zur Figur"), "a long press takes the next language");
    booth.key(0.1);
    booth.key_at_once(0.1);
    assert!(booth.shows("Einverstanden"), "a double press is no consent");
    booth.key(0.1);
    booth.until("Genau so");
    booth.wait(1.6);
    assert!(booth.shows("Gleich geht’s los"));
    booth.wait(3.1);
    booth.sees(CameraScene::Turning(0));
    booth.watch_reveal("Das bist du");
    // On to the outfits, into them, to the next one, out again, and round to Keep.
    for held_s in [&[0.1; 6][..], &[1.2, 0.1, 1.2], &[0.1; 8], &[1.2]].concat() {
        booth.key(held_s);
    }
    booth.wait(3.1);
    booth.until("http://127.0.0.1:");
    let State::Kept(kept) = booth.kiosk().flow.state() else { panic!() };
    let link = kept.link.clone().unwrap();
    let visit = booth.kept().pop().unwrap();
    let (_, look) = crate::export::load(&visit).unwrap();
    assert_eq!([look.hair, look.outfit], ["own", "jacket"]);
    assert!(Recording::open(&visit.join("raw.bag")).unwrap().count() > 50);

    let get = |file: &str| {
        let (address, path) = link["http://".len()..].split_once('/').unwrap();
        let mut stream = std::net::TcpStream::connect(address).unwrap();
        let mut reply = Vec::new();
        write!(stream, "GET /{path}{file} HTTP/1.1\r\n\r\n")
            .and_then(|()| stream.read_to_end(&mut reply))
            .unwrap();
        reply
    };
    booth.until_true(|_| {
        std::thread::sleep(Duration::from_secs(1));
        visit.join("character.glb").exists()
    });
    assert!(String::from_utf8(get("")).unwrap().contains("Porträt speichern"));
    assert!(get("character.glb").windows(4).any(|bytes| bytes == b"glTF"));

    // Long presses alone only ask the question and answer it with no.
    for expected in ["Deinen Scan löschen?", "Dein Code", "Deinen Scan löschen?"] {
        booth.key(1.2);
        assert!(booth.shows(expected) && visit.exists(), "{expected}");
    }
    booth.key(0.1);
    assert!(booth.shows("Halten: Ja, löschen"));
    booth.key(1.2);
    booth.until("Gelöscht");
    assert!(booth.kept().is_empty());
    assert!(get("portrait.png").starts_with(b"HTTP/1.1 404"));
    booth.wait(4.1);
    assert!(booth.shows(ATTRACT), "the next visitor gets the booth's own language");
}

#[test]
fn deletion_stops_the_take_home_job_and_a_visit_overtakes_a_long_export() {
    let mut booth = Booth::open(None, with_take_home_page());
    booth.agree();
    booth.scan();
    booth.keep();
    booth.until("Your code");
    let visit = booth.kept().pop().unwrap();
    let files =
        ["avatar.json", "scan/face.obj", "scan/face.mtl", "scan/face.png", "scan/landmarks.json"];
    let contents = files.map(|file| std::fs::read(visit.join(file)).unwrap());

    booth.press("Delete");
    booth.until_true(|booth| booth.kept().iter().any(|draft| draft.join("clip.mp4").exists()));
    booth.press("Yes, delete");
    booth.until("Nothing of you is kept");
    assert_eq!(booth.kept(), Vec::<PathBuf>::new());
    booth.press("Done");

    for letter in "BCDFGHJKMNPRTVWX3467".chars() {
        let copy = booth.visits_folder().join(format!("BBBBB{letter}"));
        plant_record(&copy, 1);
        std::fs::create_dir(copy.join("scan")).unwrap();
        for (file, bytes) in files.iter().zip(&contents) {
            std::fs::write(copy.join(file), bytes).unwrap();
        }
    }
    let stick = booth.folder.path().join("stick");
    std::fs::create_dir(&stick).unwrap();
    booth.choose_pin();
    booth.type_export_place(&stick, &["GIF"]);
    booth.press("Export all (20)");
    booth.until_true(|_| !entries(&stick).is_empty());
    assert!(booth.shows("Exporting 1 of 20") && !booth.is_enabled("Export all (20)"));
    booth.press("Close");

    booth.agree();
    booth.scan();
    booth.press_each(&["Delete", "Yes, delete", "Done", "Operator"]);
    booth.press_each(&PIN);
    booth.press("Cancel export");
    booth.until("Cancelled, with");
    assert!(entries(&stick).len() < 20);
    for export in entries(&stick) {
        let name = export.file_name().unwrap().to_str().unwrap();
        assert!(name.starts_with("facebooth-") && export.join("clip.gif").exists(), "{name}");
    }
}

#[test]
fn leaving_at_any_step_resets_the_booth_and_keeps_nothing_unasked() {
    let mut booth = Booth::open(None, Settings::default());
    booth.press("Let’s go");
    let finger = booth.harness.get_by_label("I agree").rect().center();
    booth.wait(0.2);
    booth.tap(finger, 0.6);
    assert!(booth.shows("May we scan your face?"), "a double tap is no consent");
    booth.leave();
    booth.agree();
    booth.leave();
    booth.agree();
    booth.press("Start");
    booth.leave();
    booth.agree();
    booth.start_scan();
    booth.leave();

    booth.agree();
    booth.scan();
    let keep = booth.aim_at("Keep");
    booth.step_out_of_view("We cannot see you");
    // Taps from out of view neither bring the face back, nor keep it, nor put off the reset.
    for _ in 0..2 {
        booth.tap(keep, 0.3);
        assert!(booth.shows("We cannot see you") && !booth.is_enabled("Keep"));
        booth.wait(0.7);
    }
    booth.wait(8.0);
    assert!(booth.shows("Come back to stay"));
    booth.wait(9.1);
    assert!(booth.shows(ATTRACT));
    booth.leave();
    assert!(booth.kept().is_empty());

    booth.agree();
    booth.scan();
    booth.keep();
    booth.until("Your code");
    booth.step_out_of_view("Look at the screen to see your code");
    booth.tap(egui::pos2(100.0, 100.0), 0.05);
    assert!(!booth.shows("Your code") && !booth.is_enabled("Delete"));
    booth.leave();
    assert_eq!(booth.kept().len(), 1);
}

#[test]
fn refused_scan_is_retaken_and_a_lost_camera_is_waited_for() {
    let mut booth = Booth::open(None, Settings::default());
    booth.agree();
    booth.start_scan();
    booth.sees(CameraScene::Unplugged);
    booth.until("waiting for its camera");
    booth.sees(CameraScene::Still);
    booth.until(ATTRACT);

    booth.agree();
    booth.start_scan();
    booth.sees(CameraScene::Empty);
    booth.until("That scan did not work");
    booth.sees(CameraScene::Still);
    booth.press_each(&["Try again", "I agree"]);
    booth.scan();
    for (button, question) in [("Try again", "Scan again?"), ("Delete", "Delete your scan?")] {
        let finger = booth.double_tap(button);
        assert!(booth.shows(question));
        booth.wait(2.0);
        booth.tap(finger, 0.05);
        assert!(booth.shows("Here you are"), "a third tap in the same place answers no");
    }
    booth.press_each(&["Delete", "Yes, delete"]);
    booth.until("Nothing of you is kept");
    assert!(booth.kept().is_empty());
}

#[cfg(feature = "camera")]
#[test]
fn booth_on_librealsense_waits_for_its_camera_and_outlasts_its_unplugging() {
    let rig = crate::capture::camera::simulator::Rig::new();
    rig.set("still", Some(""));
    let mut booth = Booth::open(
        Some(Feed::Live(crate::capture::camera::Camera::start(rig.setup()))),
        Settings::default(),
    );
    booth.until("no RealSense camera was found");
    rig.set("plugged", Some("11 3.2"));
    booth.agree();
    booth.start_scan();
    rig.set("plugged", None);
    booth.until("waiting for its camera");
    rig.set("plugged", Some("11 3.2"));
    booth.agree();
}
