//! The Set-up tab: what the camera sees, where each kind of visitor's face comes to be, and the tests of
//! the light, the sound, the screen and a whole visit.

use egui::{
    Align, Align2, Color32, FontId, Image, Rect, Stroke, StrokeKind, TextureHandle, Ui, Vec2, pos2,
    vec2,
};

use super::{OperatorView, white_sheet};
use crate::branding::Srgb;
use crate::guide::{LightVerdict, WIDEST_OFFSET};
use crate::kiosk::flow::Action;
use crate::kiosk::paint;
use crate::kiosk::phrases;
use crate::kiosk::theme::{GAP, SIGN, SIGN_INK, SIGN_WHITE};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets::{self, within};
use crate::kiosk::workers::{DEPTH_COLOURS, OperatorRequest, SetUpView};

/// With a usual height of their eyes above the floor. The child is about eight.
const VISITORS: [(&str, f32); 3] =
    [("Standing adult", 1.58), ("Seated adult", 1.2), ("Child", 1.16)];
const HEIGHT_STEP_CM: u32 = 5;
const HEIGHTS_CM: [u32; 2] = [60, 200];
/// Under the pictures.
const WORDS_HEIGHT: f32 = 250.0;

pub struct SetUpTab {
    seen: Option<(SetUpView, [TextureHandle; 2])>,
    /// As the operator has measured it. The booth needs it for nothing else.
    camera_height_cm: u32,
}

impl Default for SetUpTab {
    fn default() -> Self {
        Self { seen: None, camera_height_cm: 120 }
    }
}

impl SetUpTab {
    pub fn set_view(&mut self, context: &egui::Context, view: SetUpView) {
        let textures =
            [&view.colour, &view.depth].map(|picture| paint::texture(context, "set-up", picture));
        self.seen = Some((view, textures));
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        [camera, controls]: [Rect; 2],
        view: &OperatorView,
    ) -> Option<UiCommand> {
        let (pictures, words) = camera.split_top_bottom_at_y(camera.max.y - WORDS_HEIGHT);
        let seen = self.seen.as_ref().filter(|_| view.health.camera_fault.is_none());
        match seen {
            Some((seen, textures)) => {
                show_pictures(ui, pictures, seen, textures, self.camera_height_cm);
                let height_cm = &mut self.camera_height_cm;
                within(ui, words, Align::Min, |ui| show_heights(ui, seen, height_cm));
            }
            None => {
                let reason = view
                    .health
                    .camera_fault
                    .or(view.health.outage)
                    .unwrap_or("waiting for the camera");
                within(ui, pictures, Align::Min, |ui| widgets::warning(ui, reason));
            }
        }
        let seen = seen.map(|(seen, _)| seen);
        within(ui, controls, Align::Min, |ui| {
            widgets::list().show(ui, |ui| show_tests(ui, seen, view)).inner
        })
    }
}

/// How far a head may be to the side of the camera's axis, and above or below it.
fn reach_m(seen: &SetUpView) -> Vec2 {
    Vec2::from(WIDEST_OFFSET) * seen.best_distance_m
}

/// How far a face is above the camera, and by how much of that it is out of reach.
fn above_camera_m(seen: &SetUpView, eyes_m: f32, camera_height_cm: u32) -> [f32; 2] {
    let above_m = eyes_m - camera_height_cm as f32 / 100.0;
    [above_m, above_m - above_m.clamp(-reach_m(seen).y, reach_m(seen).y)]
}

/// The colour picture has the frame that the middle of any face must be in, and a line at each visitor's eyes.
fn show_pictures(
    ui: &Ui,
    room: Rect,
    seen: &SetUpView,
    textures: &[TextureHandle; 2],
    camera_height_cm: u32,
) {
    let field_m = vec2(seen.field_m.x, seen.field_m.y);
    let points_per_m =
        (vec2((room.width() - GAP) / 2.0, room.height() - GAP) / field_m).min_elem().max(0.0);
    let [colour, depth] = [Align2::LEFT_TOP, Align2::RIGHT_TOP]
        .map(|side| side.align_size_within_rect(field_m * points_per_m, room));
    for (texture, place) in textures.iter().zip([colour, depth]) {
        Image::new(texture).paint_at(ui, place);
    }
    let painter = ui.painter_at(colour.union(depth));
    let caption = |at, anchor: Align2, text: &str, ink: Color32| {
        let galley = painter.layout_no_wrap(text.into(), FontId::proportional(14.0), ink);
        let place = anchor.anchor_size(at, galley.size());
        painter.rect_filled(place.expand(2.0), 4.0, SIGN_INK);
        painter.galley(place.min, galley, ink);
    };
    let reach = Rect::from_center_size(colour.center(), 2.0 * reach_m(seen) * points_per_m);
    painter.rect_stroke(reach, 6.0, Stroke::new(3.0, Color32::GREEN), StrokeKind::Middle);
    for ((name, eyes_m), side) in VISITORS.into_iter().zip([Align::Center, Align::Min, Align::Max])
    {
        let [above_m, beyond_m] = above_camera_m(seen, eyes_m, camera_height_cm);
        let ink = if beyond_m == 0.0 { SIGN_WHITE } else { SIGN };
        let level = colour.center().y - above_m * points_per_m;
        painter.hline(colour.x_range(), level, Stroke::new(2.0, ink));
        let inner = colour.shrink2(vec2(4.0, GAP));
        let anchor = Align2([side, Align::Center]);
        caption(inner.clamp(pos2(anchor.pos_in_rect(&inner).x, level)), anchor, name, ink);
    }
    let sides = [Align2::LEFT_BOTTOM, Align2::CENTER_BOTTOM, Align2::RIGHT_BOTTOM];
    for ((Srgb([r, g, b]), name), side) in
        DEPTH_COLOURS.into_iter().zip(["too near", "right", "too far"]).zip(sides)
    {
        let ink = Color32::from_rgb(r, g, b).lerp_to_gamma(Color32::WHITE, 0.3);
        caption(side.pos_in_rect(&depth.shrink(6.0)), side, name, ink);
    }
}

fn show_heights(ui: &mut Ui, seen: &SetUpView, camera_height_cm: &mut u32) {
    ui.weak(format!(
        "Each line is a visitor’s eye level. Eyes must be in the green frame, {:.0} cm from the camera.",
        100.0 * seen.best_distance_m
    ));
    ui.horizontal(|ui| {
        let [lower, higher] = ["Lower", "Higher"]
            .map(|text| u32::from(widgets::chip(ui, text, false)) * HEIGHT_STEP_CM);
        *camera_height_cm =
            (*camera_height_cm + higher - lower).clamp(HEIGHTS_CM[0], HEIGHTS_CM[1]);
        ui.label(format!("If it is level, and {camera_height_cm} cm above the floor:"));
    });
    for (name, eyes_m) in VISITORS {
        let beyond_cm = (100.0 * above_camera_m(seen, eyes_m, *camera_height_cm)[1]).round();
        match beyond_cm {
            1.0.. => widgets::warning(
                ui,
                format_args!("{name}: must be {beyond_cm} cm lower, so give them a seat"),
            ),
            ..=-1.0 => widgets::warning(
                ui,
                format_args!("{name}: must be {} cm higher, on a step or a cushion", -beyond_cm),
            ),
            _ => drop(ui.label(format!("✔ {name}: in reach"))),
        }
    }
}

fn show_tests(ui: &mut Ui, seen: Option<&SetUpView>, view: &OperatorView) -> Option<UiCommand> {
    // The buttons come before the verdicts, which change and would move them.
    let mut command = None;
    ui.horizontal_wrapped(|ui| {
        if ui
            .add_enabled_ui(view.health.outage.is_none(), |ui| {
                widgets::primary_chip(ui, "Rehearse a visit")
            })
            .inner
        {
            command = Some(UiCommand::Act(Action::Rehearse));
        }
        if widgets::chip(ui, "Test the sound", false) {
            command = Some(UiCommand::TestSound);
        }
        if widgets::chip(ui, "Turn the screen", false) {
            let mut settings = view.settings.clone();
            settings.screen.quarter_turns.0 = (settings.screen.quarter_turns.0 + 1) % 4;
            command = Some(UiCommand::Operator(OperatorRequest::SaveSettings(settings)));
        }
    });
    ui.weak("A rehearsal is neither kept nor counted.");
    ui.separator();
    command = command.or(white_sheet::show_controls(ui, view.settings));
    ui.separator();
    let Some(seen) = seen else { return command };
    if let Some(distance_m) = seen.distance_m {
        let hint = view.catalogue.language(Some("en")).text(phrases::of_hint(seen.hint));
        ui.label(format!("A face at {:.0} cm is told: {hint}", 100.0 * distance_m));
    }
    match seen.light {
        LightVerdict::Good => drop(ui.label(format!("✔ {}", seen.light.advice()))),
        LightVerdict::NoFace => drop(ui.weak(seen.light.advice())),
        _ => widgets::warning(ui, seen.light.advice()),
    }
    command
}
