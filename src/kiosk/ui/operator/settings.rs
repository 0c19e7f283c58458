//! The Settings tab: the part of `settings.toml` that an operator changes at an event.

use egui::Ui;

use crate::catalogue::{self, Catalogue};
use crate::kiosk::theme::TOUCH_SIZE;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;
use crate::kiosk::workers::OperatorRequest;
use crate::visits::Settings;

const KEEP_HOURS: [(u32, &str); 5] =
    [(1, "1 hour"), (6, "6 hours"), (24, "1 day"), (72, "3 days"), (168, "1 week")];
const VOLUMES: [(u32, &str); 5] =
    [(0, "Off"), (25, "25%"), (50, "50%"), (75, "75%"), (100, "100%")];

pub fn show(ui: &mut Ui, saved: &Settings, catalogue: &Catalogue) -> Option<UiCommand> {
    let mut settings = saved.clone();
    let first = catalogue.first_language(saved.language.as_deref());
    if catalogue.booth.language.is_some() {
        ui.label(format!("The event has visits begin in {}", first.text("language.name")));
    } else {
        ui.label("The language that a visit begins in");
        let mut code = first.code();
        // An event's own language would be gone with it.
        let languages =
            catalogue.languages.offered().filter(|(code, _)| catalogue::has_language(code));
        widgets::choice(
            ui,
            &mut code,
            languages.map(|(code, it)| (code, it.text("language.name"))),
        );
        if code != first.code() {
            settings.language = Some(code.into());
        }
    }

    ui.label(format!("New visits are deleted after {} h", settings.keep_hours.0));
    widgets::choice(ui, &mut settings.keep_hours.0, KEEP_HOURS);

    ui.label(format!("The volume is {}%", settings.volume.0));
    widgets::choice(ui, &mut settings.volume.0, VOLUMES);

    ui.spacing_mut().interact_size.y = TOUCH_SIZE;
    for (text, is_on) in [
        ("Start the scan for someone who holds still", &mut settings.start_by_itself),
        ("Offer a take-home page on this network", &mut settings.share.enabled),
        ("Keep the video of each scan, and say so when asking", &mut settings.keep_recordings),
    ] {
        widgets::checkbox(ui, text, is_on);
    }
    (settings != *saved).then_some(UiCommand::Operator(OperatorRequest::SaveSettings(settings)))
}
