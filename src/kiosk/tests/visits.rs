use std::io::{BufWriter, Read, Write};

use glam::Vec3;

use super::*;
use crate::capture::{Recording, bag};

const ATTRACT: &str = "Become a character";

impl Booth {
    fn agree(&mut self) {
        self.sees(Scene::Still);
        ["Let’s go", "I agree"].into_iter().for_each(|button| self.press(button));
        self.until("That is just right");
    }

    fn start(&mut self) {
        self.press("Start");
        self.wait(3.1);
        self.until("Scanned: ");
    }

    fn scan(&mut self) {
        self.start();
        self.sees(Scene::Turning(0));
        self.until("Here you are");
    }

    /// The booth must come round by itself, and keep nothing of the visitor on the screen.
    #[track_caller]
    fn leave(&mut self) {
        self.sees(Scene::Empty);
        self.until_true(|booth| {
            booth.wait(1.0);
            booth.shows(ATTRACT)
        });
        assert!(!self.kiosk().showcase.has_visitor());
    }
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
    demo::for_tests(&Default::default(), demo::visit())
        .for_each(|frame| writer.write(&frame.unwrap()).unwrap());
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
    booth.start();
    ["turn your head to the left", "turn your head to the right", "Here you are"]
        .into_iter()
        .for_each(|text| booth.until(text));

    ["Braid", "Blond", "💨 Wind", "🔄 Turn", "Outfit", "Overalls", "More"]
        .into_iter()
        .for_each(|button| booth.press(button));
    booth.harness.get_by_role_and_label(egui::Role::Slider, "Shoulders").focus();
    booth.step();
    booth.harness.key_press(egui::Key::ArrowRight);
    booth.step();

    // The visits' folder is gone, and then is back.
    let visits = booth.folder.path().join("data/visits");
    std::fs::remove_dir(&visits).unwrap();
    booth.press("Keep");
    booth.until("Not saved");
    std::fs::create_dir(&visits).unwrap();
    booth.press("Keep");
    booth.until("Your code");
    let [visit] = &booth.kept()[..] else { panic!() };
    let code = visit.file_name().unwrap().to_str().unwrap();
    assert!(booth.shows(code) && !visit.join("raw.bag").exists());
    booth.press("Done");

    booth.press("Operator");
    booth.until("Choose a PIN");
    for pin in ["2580", "2580"] {
        pin.chars().for_each(|digit| booth.press(&digit.to_string()));
        booth.press("OK");
    }
    ["Health", "Close", "Operator"].into_iter().for_each(|button| booth.press(button));
    ["1", "1", "1", "1", "OK"].into_iter().for_each(|key| booth.press(key));
    booth.until("That is not the PIN");
    assert!(!booth.shows("Visits"));
    ["2", "5", "8", "0", "OK", "Health"].into_iter().for_each(|key| booth.press(key));
    booth.until("Kept: 1");
    ["Sway", "Tubes", "Visits", code, "cm"].into_iter().for_each(|button| booth.press(button));

    let stick = booth.folder.path().join("stick");
    booth.harness.get_by_role(egui::Role::TextInput).focus();
    booth.step();
    booth.harness.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
    booth.harness.get_by_role(egui::Role::TextInput).type_text(stick.to_str().unwrap());
    booth.step();
    booth.press("Export 1 chosen");
    booth.until("is the stick plugged in?");
    std::fs::create_dir(&stick).unwrap();
    for ending in ["", "-2"] {
        booth.press("Export 1 chosen");
        booth.until(&format!("Exported to {}/facebooth-{code}{ending}", stick.display()));
    }

    let export = stick.join(format!("facebooth-{code}"));
    let (_, look) = crate::export::load(&export).unwrap();
    assert_eq!([&look.hair, &look.hair_colour, &look.outfit], ["braid", "blond", "overalls"]);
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

    ["Delete 1 chosen", "Yes, delete for good: 1 chosen"]
        .into_iter()
        .for_each(|button| booth.press(button));
    booth.until("No visit is kept");
    assert!(booth.kept().is_empty());
}

#[test]
fn one_key_declines_and_then_takes_a_character_home_and_deletes_it() {
    let mut settings = Settings::default();
    (settings.share.enabled, settings.share.address, settings.share.port) =
        (true, Some([127, 0, 0, 1].into()), 0);
    settings.keep_recordings = true;
    let mut booth = Booth::open(None, settings);
    booth.stroke(0.1);
    assert!(booth.shows("The video of the scan is stored") && booth.shows("Hold: No, thanks"));
    booth.stroke(1.2);
    assert!(booth.shows(ATTRACT));

    booth.press("Deutsch");
    (0..2).for_each(|_| booth.stroke(0.1));
    booth.until("Genau so");
    booth.wait(1.6);
    assert!(booth.shows("Gleich geht’s los"));
    booth.wait(3.1);
    booth.sees(Scene::Turning(0));
    booth.until("Das bist du");
    booth.stroke(0.1);
    booth.stroke(1.2);
    booth.until("http://127.0.0.1:");
    let (link, visit) =
        (booth.kiosk().link.clone().unwrap(), booth.kept().into_iter().max().unwrap());
    assert_eq!(crate::export::load(&visit).unwrap().1.hair, "braid");
    assert!(Recording::open(&visit.join("raw.bag")).unwrap().count() > 50);

    let get = |file: &str| {
        let (address, path) = link["http://".len()..].split_once('/').unwrap();
        let (mut stream, mut reply) = (std::net::TcpStream::connect(address).unwrap(), Vec::new());
        write!(stream, "GET /{path}{file} HTTP/1.1\r\n\r\n")
            .and_then(|()| stream.read_to_end(&mut reply))
            .unwrap();
        reply
    };
    booth.until_true(|_| {
        std::thread::sleep(Duration::from_secs(1));
        visit.join("files.zip").exists()
    });
    assert!(String::from_utf8(get("")).unwrap().contains("3D-Dateien speichern"));
    assert!(get("clip.gif").windows(6).any(|bytes| bytes == b"GIF89a"));
    let archive = zip::ZipArchive::new(std::io::Cursor::new(get("files.zip"))).unwrap();
    assert!(archive.file_names().flatten().any(|name| name.ends_with("/avatar.glb")));

    booth.stroke(1.2);
    booth.until("Gelöscht");
    booth.until_true(|booth| booth.kept().is_empty());
    assert!(get("portrait.png").starts_with(b"HTTP/1.1 404"));
    booth.wait(4.1);
    assert!(booth.shows(ATTRACT), "the next visitor gets the booth's own language");
}

#[test]
fn leaving_at_any_step_resets_the_booth_and_keeps_nothing_unasked() {
    let mut booth = Booth::open(None, Settings::default());
    booth.press("Let’s go");
    booth.leave();
    booth.agree();
    booth.leave();
    booth.agree();
    booth.press("Start");
    booth.leave();
    booth.agree();
    booth.start();
    booth.leave();

    booth.agree();
    booth.scan();
    booth.sees(Scene::Empty);
    booth.until_true(|booth| {
        booth.wait(0.3);
        booth.shows("Are you still there?")
    });
    booth.leave();
    assert!(booth.kept().is_empty());

    booth.agree();
    booth.scan();
    booth.press("Keep");
    booth.until("Your code");
    booth.leave();
    assert_eq!(booth.kept().len(), 1);
}

#[test]
fn refused_scan_is_retaken_and_a_lost_camera_is_waited_for() {
    let mut booth = Booth::open(None, Settings::default());
    booth.agree();
    booth.start();
    booth.sees(Scene::Unplugged);
    booth.until("waiting for its camera");
    booth.sees(Scene::Still);
    booth.until(ATTRACT);

    booth.agree();
    booth.start();
    booth.sees(Scene::Empty);
    booth.until("That scan did not work");
    booth.sees(Scene::Still);
    booth.press("Try again");
    booth.scan();
    booth.press("Delete");
    assert!(booth.shows("Nothing of you is kept") && booth.kept().is_empty());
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
    booth.start();
    rig.set("plugged", None);
    booth.until("waiting for its camera");
    rig.set("plugged", Some("11 3.2"));
    booth.agree();
}
