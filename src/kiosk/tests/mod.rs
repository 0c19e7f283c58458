//! Whole visits, driven through the booth's own widgets by their labels.

mod layout;
mod visits;

use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::stand_in::{Film, Scene, StandIn};
use super::*;
use crate::demo::{self, Visitor};

static FILM: LazyLock<Film> =
    LazyLock::new(|| Film::of(Visitor::for_tests(&Default::default())).unwrap());

/// Its clock moves only when it is told to, so no time-out depends on how fast the machine is.
struct Booth {
    harness: Harness<'static, Option<Kiosk>>,
    now_s: f64,
    stand_in: StandIn,
    folder: tempfile::TempDir,
}

impl Booth {
    /// Without a feed, it has a scripted camera.
    fn open(feed: Option<Feed>, settings: Settings) -> Self {
        let (folder, stand_in) = (tempfile::tempdir().unwrap(), StandIn::default());
        let builder = Harness::builder().with_size([640.0, 360.0]);
        let mut harness = builder.build_ui_state(
            |ui, kiosk: &mut Option<Kiosk>| kiosk.iter_mut().for_each(|kiosk| kiosk.show(ui)),
            None,
        );
        let setup = Setup {
            caption: matches!(feed, Some(Feed::Played(_))).then_some("visit.recording"),
            feed: feed.unwrap_or_else(|| Feed::Live(stand_in.camera(FILM.clone()))),
            pack: crate::pack::for_tests(),
            data: folder.path().join("data"),
            settings,
        };
        *harness.state_mut() = Some(Kiosk::new(
            &harness.ctx,
            crate::gpu::for_tests(),
            wgpu::TextureFormat::Rgba8Unorm,
            setup,
        ));
        let mut booth = Self { harness, now_s: 0.0, stand_in, folder };
        (0..3).for_each(|_| booth.step());
        booth
    }

    fn kiosk(&mut self) -> &mut Kiosk {
        self.harness.state_mut().as_mut().unwrap()
    }

    fn sees(&mut self, scene: Scene) {
        self.stand_in.play(scene);
    }

    fn step(&mut self) {
        self.harness.input_mut().time = Some(self.now_s);
        self.harness.input_mut().predicted_dt = 0.0;
        self.harness.step();
        crate::gpu::for_tests().finish().unwrap();
    }

    fn wait(&mut self, seconds: f64) {
        self.now_s += seconds;
        (0..2).for_each(|_| self.step());
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Start must be enabled exactly when the visitor is in place.
    #[track_caller]
    fn until_true(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        // Only so that a broken booth fails instead of hanging.
        let give_up = Instant::now() + Duration::from_secs(240);
        while !is_done(self) {
            assert!(Instant::now() < give_up, "stuck at {:?}", self.kiosk().flow.step);
            std::thread::sleep(Duration::from_millis(250));
            self.step();
            let in_place = self.kiosk().language.say("hint.ready").to_owned();
            if let Some(start) = self.harness.query_by_label("Start") {
                assert_eq!(start.accesskit_node().is_disabled(), !self.shows(&in_place));
            }
        }
    }

    #[track_caller]
    fn until(&mut self, text: &str) {
        self.until_true(|booth| booth.shows(text));
    }

    #[track_caller]
    fn press(&mut self, button: &str) {
        self.until_true(|booth| {
            booth
                .harness
                .query_by_label(button)
                .is_some_and(|found| !found.accesskit_node().is_disabled())
        });
        self.harness.get_by_label(button).click_accesskit();
        (0..2).for_each(|_| self.step());
    }

    fn stroke(&mut self, held_s: f64) {
        self.harness.key_down(egui::Key::Space);
        self.step();
        self.wait(held_s);
        self.harness.key_up(egui::Key::Space);
        self.wait(0.0);
    }

    fn kept(&self) -> Vec<PathBuf> {
        entries(&self.folder.path().join("data/visits"))
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}
