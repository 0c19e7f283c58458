//! The Report tab: the totals and the hours of an event, for its client.

use std::path::Path;

use egui::{Align, Grid, Rect, RichText, Sense, Ui, vec2};

use crate::kiosk::theme::Themed;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets::{self, within};
use crate::kiosk::workers::{OperatorRequest, Overview};
use crate::visits::{Measure, ReportRow};

/// The measure, its label, and whether it is indented under a total.
const TOTALS: [(Measure, &str, bool); 17] = [
    (Measure::Agreed, "Agreed to a scan", false),
    (Measure::Declined, "Said no", false),
    (Measure::LeftAtConsent, "Gave no answer", false),
    (Measure::Scanned, "Scans that worked", false),
    (Measure::Refused, "Scans that did not", false),
    (Measure::RefusedNoFace, "no face was seen", true),
    (Measure::RefusedLeftEarly, "the visitor left early", true),
    (Measure::RefusedTooLittleSeen, "too little was seen", true),
    (Measure::Left, "Gave up", false),
    (Measure::LeftPositioning, "while getting into place", true),
    (Measure::LeftScanning, "during the scan", true),
    (Measure::LeftAfterRefusal, "after a scan that did not work", true),
    (Measure::LeftChoosing, "with their character", true),
    (Measure::Kept, "Kept", false),
    (Measure::Deleted, "Deleted", false),
    (Measure::PagesOpened, "Pages opened", false),
    (Measure::Downloads, "Downloads", false),
];
const HOUR_HEIGHT: f32 = 28.0;
const LONGEST_BAR: f32 = 150.0;

/// `event` is the name of the one in use, and `place` is where files are saved.
pub fn show(
    ui: &mut Ui,
    [left, right]: [Rect; 2],
    overview: &Overview,
    event: &str,
    place: &Path,
) -> Option<UiCommand> {
    let total = overview.totals.iter().find(|row| row.event == event).cloned().unwrap_or_default();
    within(ui, left, Align::Min, |ui| {
        widgets::list().show(ui, |ui| show_totals(ui, &total, event))
    });
    within(ui, right, Align::Min, |ui| {
        let saves = widgets::primary_chip(ui, "Save as CSV");
        ui.weak(format!("It goes to {}, for every event, with no personal data.", place.display()));
        let hours = overview.hours.iter().rev().filter(|row| row.event == event);
        show_hours(ui, &Vec::from_iter(hours));
        saves.then(|| UiCommand::Operator(OperatorRequest::SaveReport(place.into())))
    })
}

fn show_totals(ui: &mut Ui, total: &ReportRow, event: &str) {
    ui.label(RichText::new(if event.is_empty() { "Without an event" } else { event }).size(28.0));
    if let Some(seconds) = total.mean_visit_s() {
        ui.label(format!("A visit takes {seconds} s on average, until it is kept"));
    }
    Grid::new("totals").spacing([32.0, 2.0]).show(ui, |ui| {
        for (measure, name, is_part) in TOTALS {
            let count = total.count(measure).to_string();
            for text in if is_part { [format!("    {name}"), count] } else { [name.into(), count] }
            {
                ui.label(if is_part { RichText::new(text).weak() } else { text.into() });
            }
            ui.end_row();
        }
    });
}

/// With a bar for those who agreed, and a brighter one for those who kept their character.
fn show_hours(ui: &mut Ui, hours: &[&ReportRow]) {
    let most = hours.iter().map(|row| row.count(Measure::Agreed)).max().unwrap_or(0).max(1);
    ui.spacing_mut().item_spacing.y = 2.0;
    widgets::list().show_rows(ui, HOUR_HEIGHT, hours.len(), |ui, shown| {
        for row in &hours[shown] {
            let [agreed, kept] = [Measure::Agreed, Measure::Kept].map(|measure| row.count(measure));
            ui.horizontal(|ui| {
                let (room, _) =
                    ui.allocate_exact_size(vec2(LONGEST_BAR, HOUR_HEIGHT), Sense::hover());
                for (count, colour) in [(agreed, ui.colours().raised), (kept, ui.colours().accent)]
                {
                    let length = LONGEST_BAR * (count as f32 / most as f32).min(1.0);
                    ui.painter().rect_filled(
                        room.shrink2(vec2(0.0, 4.0)).with_max_x(room.min.x + length),
                        3.0,
                        colour,
                    );
                }
                let hour = row.hour.map(|hour| format!(" {hour:02}:00")).unwrap_or_default();
                ui.label(format!(
                    "{}{hour}: {kept} of {agreed} kept",
                    row.date.strftime("%a %d %b")
                ));
            });
        }
    });
}
