//! Whole visits, driven through the booth's own widgets by their labels.

mod camera;
mod editor;
mod event;
mod layout;
mod mirror;
mod operator;
mod sound;
mod take_home;
mod visits;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::app::{Kiosk, KioskConfig};
use super::fake_camera::{CameraScene, FakeCamera, Footage};
use super::flow::State;
use crate::capture::Feed;
use crate::demo::{self, Visitor};
use crate::pack::Pack;
use crate::visits::{PinLock, Settings, VisitStore};
use crate::{catalogue, gpu};

const ATTRACT: &str = "Become a character";
const PIN: [&str; 5] = ["2", "5", "8", "0", "OK"];
/// What it takes a person to find a button.
const REACTION_S: f64 = 0.6;

static FOOTAGE: LazyLock<Footage> = LazyLock::new(|| {
    let stranger = Visitor::for_tests(demo::VisitorSpec::named("pale").unwrap());
    Footage::of(Visitor::for_tests(&Default::default()), stranger).unwrap()
});

/// Its clock moves only when it is told to, so no timeout depends on how fast the machine is.
struct Booth {
    harness: Harness<'static, Option<Kiosk>>,
    now_s: f64,
    camera: FakeCamera,
    folder: tempfile::TempDir,
}

impl Booth {
    /// Without a feed, it has a scripted camera.
    fn open(feed: Option<Feed>, settings: Settings) -> Self {
        let camera = FakeCamera::default();
        let feed = feed.unwrap_or_else(|| Feed::Live(camera.start(FOOTAGE.clone())));
        let catalogue = catalogue::for_tests().clone();
        Self::start(tempfile::tempdir().unwrap(), camera, feed, pack_folder(), catalogue, settings)
    }

    /// A booth whose asset pack cannot be installed, on the `data` in `folder`. It draws no avatar.
    fn open_without_pack(folder: tempfile::TempDir) -> Self {
        std::fs::write(folder.path().join("file"), "").unwrap();
        let pack_folder = folder.path().join("file/pack");
        assert!(Pack::open(&pack_folder).is_err());
        let feed = Feed::Played(Box::new(|| Ok(Box::new(std::iter::empty()))));
        let (camera, catalogue) = (FakeCamera::default(), catalogue::for_tests().clone());
        let mut booth =
            Self::start(folder, camera, feed, pack_folder, catalogue, Settings::default());
        booth.until("the asset pack cannot be installed");
        booth.steps(2);
        booth
    }

    /// A booth that stays in whatever state it is put, and draws only its words and controls.
    fn open_without_workers() -> Self {
        let mut booth = Self::open_without_pack(tempfile::tempdir().unwrap());
        booth.kiosk().workers.disconnect();
        booth
    }

    fn start(
        folder: tempfile::TempDir,
        camera: FakeCamera,
        feed: Feed,
        pack_folder: PathBuf,
        catalogue: Arc<catalogue::Catalogue>,
        settings: Settings,
    ) -> Self {
        let show = |ui: &mut egui::Ui, kiosk: &mut Option<Kiosk>| {
            if let Some(kiosk) = kiosk {
                kiosk.frame(ui);
            }
        };
        let mut harness = Harness::builder().with_size([640.0, 360.0]).build_ui_state(show, None);
        let has_pack = Pack::installed(&pack_folder).is_some();
        let config = KioskConfig {
            source_phrase: matches!(feed, Feed::Played(_)).then_some("visit.recording"),
            feed,
            catalogue,
            pack_folder,
            store: VisitStore::new(&folder.path().join("data")),
            // No test plays on the loudspeaker of the machine that runs it.
            sound_device: Some(settings.sound_device.clone()).filter(|name| name != "default"),
            settings,
        };
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let mut kiosk = Kiosk::new(&harness.ctx, gpu::for_tests(), format, config).unwrap();
        // The harness panics at a letter that no font has, and the first frame may be the welcome screen.
        if !has_pack {
            kiosk.fonts.add_pack(&crate::pack::for_tests()).unwrap();
            kiosk.fonts.apply(&harness.ctx, &kiosk.language);
        }
        *harness.state_mut() = Some(kiosk);
        let mut booth = Self { harness, now_s: 0.0, camera, folder };
        booth.steps(3);
        booth
    }

    fn kiosk(&mut self) -> &mut Kiosk {
        self.harness.state_mut().as_mut().unwrap()
    }

    fn sees(&mut self, scene: CameraScene) {
        self.camera.play(scene);
    }

    fn steps(&mut self, count: usize) {
        for _ in 0..count {
            self.harness.input_mut().time = Some(self.now_s);
            self.harness.step();
            gpu::for_tests().finish().unwrap();
        }
    }

    fn wait(&mut self, seconds: f64) {
        self.now_s += seconds;
        self.steps(2);
    }

    /// Lets what is on the screen settle, so that a press on it counts.
    fn settle(&mut self) {
        self.steps(1);
        self.now_s += REACTION_S;
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn is_enabled(&self, button: &str) -> bool {
        let found = self.harness.query_by_label(button);
        found.is_some_and(|found| !found.accesskit_node().is_disabled())
    }

    /// Start must be enabled exactly when the visitor is in place.
    #[track_caller]
    fn until_true(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        // Only so that a broken booth fails instead of hanging.
        let give_up = Instant::now() + Duration::from_secs(240);
        while !is_done(self) {
            assert!(Instant::now() < give_up, "stuck at {:?}", self.kiosk().flow.state());
            std::thread::sleep(Duration::from_millis(250));
            self.steps(1);
            let in_place = self.kiosk().language.text("hint.ready").to_owned();
            if self.harness.query_by_label("Start").is_some() {
                assert_eq!(self.is_enabled("Start"), self.shows(&in_place));
            }
        }
    }

    #[track_caller]
    fn until(&mut self, text: &str) {
        self.until_true(|booth| booth.shows(text));
    }

    #[track_caller]
    fn press(&mut self, button: &str) {
        self.until_true(|booth| booth.is_enabled(button));
        self.settle();
        self.harness.get_by_label(button).click_accesskit();
        self.steps(2);
    }

    #[track_caller]
    fn press_each(&mut self, buttons: &[&str]) {
        for button in buttons {
            self.press(button);
        }
    }

    /// The middle of a button, once it can be pressed.
    #[track_caller]
    fn aim_at(&mut self, button: &str) -> egui::Pos2 {
        self.until_true(|booth| booth.is_enabled(button));
        self.settle();
        self.harness.get_by_label(button).rect().center()
    }

    /// With a finger, on whatever is there.
    fn tap(&mut self, place: egui::Pos2, held_s: f64) {
        self.harness.hover_at(place);
        self.harness.drag_at(place);
        self.steps(1);
        self.now_s += held_s;
        self.harness.drop_at(place);
        self.steps(2);
    }

    #[track_caller]
    fn double_tap(&mut self, button: &str) -> egui::Pos2 {
        let place = self.aim_at(button);
        self.tap(place, 0.05);
        self.wait(0.2);
        self.tap(place, 0.05);
        place
    }

    /// The single key, without a moment's thought.
    fn key_at_once(&mut self, held_s: f64) {
        self.harness.key_down(egui::Key::Space);
        self.steps(1);
        self.wait(held_s);
        self.harness.key_up(egui::Key::Space);
        self.steps(2);
    }

    fn key(&mut self, held_s: f64) {
        self.settle();
        self.key_at_once(held_s);
    }

    fn choose_pin(&mut self) {
        self.press("Operator");
        self.until("Enter the set-up code");
        self.type_keys(&PinLock::load(&self.data()).unwrap().setup_code().unwrap());
        self.press("OK");
        self.until("Choose a PIN");
        self.press_each(&PIN);
        self.press_each(&PIN);
    }

    /// On a keyboard.
    fn type_keys(&mut self, text: &str) {
        text.chars().for_each(|key| self.harness.event(egui::Event::Text(key.into())));
        self.steps(1);
    }

    /// And presses the chips of these `formats`.
    fn type_export_place(&mut self, place: &Path, formats: &[&str]) {
        self.press("Formats and folder");
        self.until("Export to");
        self.harness.get_by_role(egui::Role::TextInput).focus();
        self.steps(1);
        self.harness.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
        self.harness.get_by_role(egui::Role::TextInput).type_text(place.to_str().unwrap());
        self.steps(1);
        self.press_each(formats);
        self.press("Back to the visits");
    }

    fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    fn visits_folder(&self) -> PathBuf {
        self.data().join("visits")
    }

    /// Drafts too.
    fn kept(&self) -> Vec<PathBuf> {
        entries(&self.visits_folder())
    }
}

fn pack_folder() -> PathBuf {
    crate::pack::for_tests().path().parent().unwrap().into()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

/// Writes the record of a visit that was saved so many hours ago, for a day.
fn plant_record(visit: &Path, age_hours: i64) {
    let saved = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(age_hours);
    let expires = saved + jiff::SignedDuration::from_hours(24);
    let code = visit.file_name().unwrap().to_str();
    let record = serde_json::json!({"version": 1, "code": code, "saved": saved, "expires": expires, "link": null});
    std::fs::create_dir_all(visit).unwrap();
    std::fs::write(visit.join("visit.json"), record.to_string()).unwrap();
}
