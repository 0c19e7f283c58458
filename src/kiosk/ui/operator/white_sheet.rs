//! The white sheet, which fixes the camera's exposure and white balance for the hall.

use egui::{Align, Rect, Ui, Vec2};

use crate::kiosk::icon::Icon;
use crate::kiosk::paint::{CameraView, Sign};
use crate::kiosk::theme;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets::{self, within};
use crate::kiosk::workers::OperatorRequest;
use crate::visits::Settings;

/// The camera's picture's share of its pane, which leaves room for its ring and its sign.
const VIEW_SHARE: f32 = 0.75;

/// Says what the camera does now, and offers to change it.
pub fn show_controls(ui: &mut Ui, settings: &Settings) -> Option<UiCommand> {
    let fixed = settings.camera.fixed_exposure();
    ui.label(match fixed {
        Some(fixed) => format!(
            "Exposure and balance: fixed at {:.1} ms, gain {}, {} K",
            f64::from(fixed.exposure_us) / 1000.0,
            fixed.gain,
            fixed.white_balance_k
        ),
        None => "Exposure and balance: automatic".into(),
    });
    let mut command = None;
    ui.horizontal_wrapped(|ui| {
        if widgets::chip(ui, "Measure a white sheet", false) {
            command = Some(UiCommand::MeasureSheet);
        }
        if fixed.is_some() && widgets::chip(ui, "Back to automatic", false) {
            let mut settings = settings.clone();
            settings.camera.set_fixed_exposure(None);
            command = Some(UiCommand::Operator(OperatorRequest::SaveSettings(settings)));
        }
    });
    command
}

/// Takes the place of the tab while the sheet is measured.
pub fn show_measuring(
    ui: &mut Ui,
    [picture, text]: [Rect; 2],
    view: &CameraView,
) -> Option<UiCommand> {
    let side = VIEW_SHARE * picture.size().min_elem().max(0.0);
    view.show(
        ui,
        Rect::from_center_size(picture.center(), Vec2::splat(side)),
        0.0,
        Sign::Icon(Icon::Bulb),
    );
    within(ui, text, Align::Min, |ui| {
        ui.label(theme::headline("Show a white sheet"));
        ui.label(theme::remark(
            "Hold it where a visitor’s face will be, facing the camera, so that it covers the \
             middle of the picture. Keep it there until this page closes.",
        ));
        widgets::chip(ui, "Cancel", false).then_some(UiCommand::CancelSheet)
    })
}
