//! Whole visits, driven through the booth's own widgets.

use std::io::BufWriter;
use std::path::Path;
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::Vec3;

use super::*;
use crate::capture::bag;
use crate::demo::{self, Moment};

struct Booth {
    harness: Harness<'static, Option<Kiosk>>,
    folder: tempfile::TempDir,
}

impl Booth {
    /// A booth that plays a .bag of the demo visitor.
    fn playing(moments: Vec<Moment>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let recording = folder.path().join("visit.bag");
        let mut writer =
            bag::Writer::new(BufWriter::new(std::fs::File::create(&recording).unwrap())).unwrap();
        demo::for_tests(&Default::default(), moments)
            .for_each(|frame| writer.write(&frame.unwrap()).unwrap());
        writer.finish().unwrap();

        let builder = Harness::builder().with_size([960.0, 720.0]);
        let mut harness = builder.build_ui_state(
            |ui, kiosk: &mut Option<Kiosk>| kiosk.iter_mut().for_each(|k| k.show(ui)),
            None,
        );
        let gpu = crate::gpu::for_tests().clone();
        let renderer =
            Renderer::new(&gpu.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
        let setup = Setup {
            open: Box::new(move || Ok(Box::new(bag::Reader::open(&recording)?))),
            pack: crate::pack::for_tests(),
            data: folder.path().into(),
        };
        *harness.state_mut() =
            Some(Kiosk::new(&harness.ctx, gpu, Arc::new(RwLock::new(renderer)), setup));
        Self { harness, folder }
    }

    /// Runs until a label holds `text`. Start must be enabled exactly when the visitor is in place.
    fn until(&mut self, text: &str) {
        // Only so that a broken booth fails instead of hanging.
        let give_up = Instant::now() + Duration::from_secs(300);
        while self.harness.query_by_label_contains(text).is_none() {
            assert!(
                Instant::now() < give_up,
                "no `{text}` at {:?}",
                self.harness.state().as_ref().unwrap().step
            );
            std::thread::sleep(Duration::from_millis(10));
            self.harness.step();
            if let Some(start) = self.harness.query_by_label("Start") {
                let in_place = self.harness.query_by_label("That is just right").is_some();
                assert_eq!(start.accesskit_node().is_disabled(), !in_place);
            }
        }
    }

    fn press(&mut self, button: &str) {
        self.harness.get_by_label(button).click();
        self.harness.run_steps(2);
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
fn visitor_is_guided_scanned_shown_and_exported() {
    let mut booth = Booth::playing(demo::visit());
    booth.until("Come closer");
    booth.until("Demo visitor");
    booth.until("That is just right");
    booth.press("Start");
    booth.until("turn your head to the left");
    booth.until("turn your head to the right");
    booth.until("Here you are");

    booth.press("Adjust");
    booth.press("overalls");
    booth.press("Body");
    let slider = booth.harness.get_by_role_and_label(egui::accesskit::Role::Slider, "Shoulders");
    slider.focus();
    booth.harness.step();
    booth.harness.key_press(egui::Key::ArrowRight);
    booth.harness.step();
    booth.press("Done");

    // A file is in the way of the exports' folder, and then is not.
    let exports = booth.folder.path().join("exports");
    std::fs::write(&exports, "").unwrap();
    booth.press("Export OBJ");
    booth.until("Not saved");
    std::fs::remove_file(&exports).unwrap();
    booth.press("Export OBJ");
    booth.until("Saved in");

    let export = exports.read_dir().unwrap().next().unwrap().unwrap().path();
    let (_, look) = crate::export::load(&export).unwrap();
    assert!(look.outfit == "overalls" && look.adjustments.get("shoulders") > 0.0, "{look:?}");
    let avatar = load(&export.join("avatar.obj"));
    let names: Vec<&str> = avatar.iter().map(|model| model.name.as_str()).collect();
    assert!(
        ["head", "eyes", "body", "clothes1", "hair1"].iter().all(|part| names.contains(part)),
        "{names:?}"
    );
    let heights_m =
        || avatar.iter().flat_map(|model| model.mesh.positions.iter().skip(1).step_by(3).copied());
    assert!(heights_m().fold(f32::MAX, f32::min).abs() < 0.01);
    assert!((1.5..1.9).contains(&heights_m().fold(0.0, f32::max)));
    let head = &load(&export.join("head.obj"))[0].mesh.positions;
    assert!(
        head.chunks(3).any(|vertex| Vec3::from_slice(vertex).length() < 0.002),
        "the nose is at the origin"
    );

    booth.press("Next visitor");
    booth.until("Come closer");
}

#[test]
fn visitor_who_walks_off_is_told_and_can_try_again() {
    let gone = Moment::at(Vec3::new(2.0, 0.0, 0.6));
    let mut booth =
        Booth::playing(Moment::through(&[(1.0, Moment::IN_PLACE), (0.2, gone), (1.0, gone)]));
    booth.until("That is just right");
    booth.press("Start");
    booth.until("Stay until the scan is done");
    booth.press("Try again");
    booth.until("That is just right");
}
