//! What the operator is told of one visit: when it expires, whether it was exported, and its QR code.

use egui::Ui;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::kiosk::ui::{qr_code, widgets};
use crate::kiosk::workers::Overview;
use crate::visits::Visit;

pub fn show(ui: &mut Ui, visit: &Visit) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.label(format!("{} was kept on {}", visit.code, local(visit.saved)));
    match visit.problem() {
        Some(problem) => widgets::warning(ui, format_args!("It is {problem}; see Health")),
        None => drop(ui.label(format!("It is erased on {}", local(visit.expires)))),
    }
    ui.label(visit.exported.map_or("It has not been exported".into(), |time| {
        format!("It was exported on {}", local(time))
    }));
}

/// It fills what is left of the `ui`.
pub fn show_qr_code(ui: &mut Ui, visit: &Visit, overview: &Overview) {
    let Some(link) = visit.link.as_ref().filter(|link| link.expires > Timestamp::now()) else {
        return drop(ui.label("It has no take-home page, or its link has closed"));
    };
    let address = overview.share_address.as_ref().map(|address| address.clone().ok());
    match address.and_then(|address| link.url(address)) {
        None => widgets::warning(ui, "Its take-home page is not served; see Health"),
        Some(url) => {
            ui.label(format!("Its page is open until {}", local(link.expires)));
            qr_code::show(ui, ui.available_rect_before_wrap().shrink(8.0), &url);
        }
    }
}

fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%a %d %b at %H:%M").to_string()
}
