//! The live mirror, and whom it obeys.

use super::*;
use crate::avatar::Layer;
use crate::character::Blendshape::{EyeBlinkLeft, EyeBlinkRight, MouthSmileLeft};

impl Booth {
    fn layer(&mut self) -> Layer {
        self.kiosk().viewport.playback().unwrap().animator.layer
    }

    fn paints(&self, texture: egui::TextureId) -> bool {
        self.harness.output().shapes.iter().any(|clipped| clipped.shape.texture_id() == texture)
    }

    /// The visitor winks with their left eye and turns to their left, so their mirror image does both
    /// with its right.
    #[track_caller]
    fn until_wink_is_mirrored(&mut self) {
        self.sees(CameraScene::Winking);
        self.until_true(|booth| {
            booth.wait(0.1);
            let Layer { chest, head, expression, .. } = booth.layer();
            let yaw_deg = (chest * head).to_euler(glam::EulerRot::YXZ).0.to_degrees();
            let winks = expression[EyeBlinkRight] > 0.6 && expression[EyeBlinkLeft] < 0.3;
            winks && (-18.0..-12.0).contains(&yaw_deg)
        });
    }
}

#[test]
fn only_its_visitor_drives_sees_and_keeps_a_character() {
    let mut booth = Booth::open(None, Settings::default());
    booth.agree();
    booth.scan();
    booth.until_wink_is_mirrored();

    booth.press("Show");
    booth.until_true(|booth| {
        booth.wait(0.1);
        let Layer { head, expression, .. } = booth.layer();
        head == glam::Quat::IDENTITY && expression[MouthSmileLeft] > 0.4
    });

    let keep = booth.aim_at("Keep");
    booth.sees(CameraScene::Stranger);
    booth.until("We cannot see you");
    booth.tap(keep, 0.1);
    booth.wait(5.0);
    assert!(!booth.shows("Keep") && booth.is_enabled("Next visitor"));

    booth.sees(CameraScene::Still);
    booth.press("Keep");
    booth.until_true(|booth| booth.kiosk().camera_view.has_picture());
    booth.sees(CameraScene::Stranger);
    booth.until("We cannot see you");
    assert!(!booth.kiosk().camera_view.has_picture(), "a stranger does not see who was posing");
    booth.wait(3.1);
    assert!(booth.kept().is_empty(), "a stranger cannot finish the countdown");

    booth.sees(CameraScene::Still);
    booth.press("Keep");
    booth.until_wink_is_mirrored();
    booth.wait(3.1);
    booth.until("Your code");
    let print = booth.kiosk().viewport.portrait().unwrap().id();
    assert!(booth.paints(print));
    let manifest = std::fs::read(booth.kept()[0].join("avatar.json")).unwrap();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
    assert!(manifest["portrait_pose"]["expression"]["eyeBlinkRight"].as_f64().unwrap() > 0.6);

    booth.sees(CameraScene::Stranger);
    booth.until("Look at the screen to see your code");
    assert!(!booth.paints(print), "a stranger does not see the portrait");
    booth.press("Next visitor");
    assert!(booth.shows(ATTRACT) && !booth.kiosk().viewport.has_visitor());
    assert!(booth.harness.ctx.tex_manager().read().meta(print).is_none());
}
