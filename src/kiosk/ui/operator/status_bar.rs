//! The panel's bottom line: an export's progress with its Cancel, or how the last thing went.

use egui::{Label, ProgressBar, RichText, Ui};

use crate::kiosk::theme::Themed;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;
use crate::kiosk::workers::ExportStatus;

const PROGRESS_WIDTH: f32 = 140.0;

/// `outcome` is that of the last request to storage.
pub fn show(
    ui: &mut Ui,
    export: Option<&ExportStatus>,
    is_deleting: bool,
    outcome: Option<&Result<String, String>>,
) -> Option<UiCommand> {
    let mut command = None;
    ui.horizontal_centered(|ui| {
        let mut outcome = outcome;
        match export {
            Some(ExportStatus::Running { number, total, percent }) => {
                if widgets::chip(ui, "Cancel export", false) {
                    command = Some(UiCommand::CancelExport);
                }
                let bar = ProgressBar::new(*percent as f32 / 100.0).fill(ui.colours().accent);
                ui.add(bar.desired_width(PROGRESS_WIDTH));
                ui.label(RichText::new(format!("Exporting {number} of {total}")).size(18.0));
            }
            Some(ExportStatus::Finished(summary)) => outcome = outcome.or(Some(summary)),
            None => {}
        }
        let (text, ink) = match outcome {
            _ if is_deleting => ("Deleting".into(), ui.colours().muted),
            Some(Ok(summary)) => (format!("✔ {summary}"), ui.colours().muted),
            Some(Err(reason)) => (format!("⚠ {reason}"), ui.colours().notice),
            None => return,
        };
        ui.add(Label::new(RichText::new(text).size(18.0).color(ink)).wrap());
    });
    command
}
