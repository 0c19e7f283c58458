//! The Health tab: the camera, the disk and the clock, each problem with its remedy, and the support bundle.

use std::path::Path;

use egui::Ui;

use super::confirmation;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;
use crate::kiosk::workers::{OperatorRequest, Overview};
use crate::visits::{LOW_BYTES, Problem, Settings};

/// `doctor` lists them all.
const MAX_PROBLEMS_SHOWN: usize = 30;

/// What the booth knows of its health, apart from the data folder.
pub struct LiveHealth<'a> {
    /// Why the camera gives no frames.
    pub camera_fault: Option<&'a str>,
    /// What the pictures are, unless they are a camera's.
    pub source: Option<&'a str>,
    /// Why no avatar can be made.
    pub outage: Option<&'a str>,
    /// What the last scan showed to be wrong with the light or the camera.
    pub scan_advice: &'a [&'a str],
    pub has_loudspeaker: bool,
    /// Whether the event says who is responsible for the data.
    pub names_responsible: bool,
}

#[derive(Default)]
pub struct HealthTab {
    is_confirming_clock: bool,
}

impl HealthTab {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        live: &LiveHealth,
        overview: &Overview,
        settings: &Settings,
        place: &Path,
    ) -> Option<UiCommand> {
        if self.is_confirming_clock {
            let consequence = format!(
                "The clock says {}. Visits that have expired by that time are erased for good.",
                overview.clock
            );
            let is_right = confirmation::show(ui, "Yes, it is right", "No, go back", &consequence)?;
            self.is_confirming_clock = false;
            return is_right.then_some(UiCommand::Operator(OperatorRequest::ConfirmClock));
        }

        // These do not scroll, so the button never comes to lie where "yes" will be.
        for line in status_lines(live, overview, settings) {
            ui.label(line);
        }
        if overview.inventory.awaits_clock() && widgets::chip(ui, "Confirm the clock", false) {
            self.is_confirming_clock = true;
        }
        let saves = widgets::chip(ui, "Save a support bundle", false);
        ui.weak(format!(
            "It goes to {}, with the log and the settings, and no faces.",
            place.display()
        ));
        widgets::list().show(ui, |ui| show_problems(ui, live, overview));
        let stream = match live.camera_fault {
            Some(fault) => Err(Problem::new(fault, "check its cable")),
            None => Ok(live.source.unwrap_or("the booth's camera sends pictures").into()),
        };
        saves.then(|| UiCommand::Operator(OperatorRequest::SaveSupportBundle(place.into(), stream)))
    }
}

fn status_lines(live: &LiveHealth, overview: &Overview, settings: &Settings) -> [String; 7] {
    let camera = match (live.camera_fault, live.source) {
        (Some(fault), _) => format!("⚠ {fault}"),
        (None, Some(source)) => source.into(),
        (None, None) if live.outage.is_some() => "not in use".into(),
        (None, None) => "✔ sending pictures".into(),
    };
    let disk = match overview.free_bytes {
        Some(bytes) => {
            let sign = if bytes < LOW_BYTES { "⚠ only" } else { "✔" };
            format!("{sign} {:.1} GB free", bytes as f64 / 1e9)
        }
        None => "⚠ its free space cannot be read".into(),
    };
    let page = match &overview.share_address {
        Some(Ok(address)) => match (&settings.share.public, &settings.share.wifi) {
            (Some(site), _) => format!("at {} and {address}", site.url.0),
            (None, Some(wifi)) => format!("at {address}, on the Wi-Fi {}", wifi.name.0),
            (None, None) => format!("at {address}. ⚠ Set share.wifi, so that visitors can join"),
        },
        Some(Err(reason)) => format!("⚠ {reason}"),
        None => "off".into(),
    };
    let clock_sign = if overview.inventory.clock_jump_s.is_some() { "⚠" } else { "✔" };
    let sound = match (settings.volume.0, live.has_loudspeaker) {
        (0, _) => "off",
        (_, true) => "✔ a sound device is open",
        (_, false) => "⚠ there is no sound device",
    };
    let responsible =
        if live.names_responsible { "✔ named" } else { "⚠ no event names anyone" };
    [
        format!("Camera: {camera}"),
        format!("Sound: {sound}"),
        format!("Responsible for the data: {responsible}"),
        format!("Disk: {disk}"),
        format!("Take-home page: {page}"),
        format!("Data folder: {}", overview.data.display()),
        format!("Clock: {clock_sign} {}", overview.clock),
    ]
}

fn show_problems(ui: &mut Ui, live: &LiveHealth, overview: &Overview) {
    let mut warn = |text: String| widgets::warning(ui, text);
    if let Some(outage) = live.outage {
        warn(format!("no visit can begin, as {outage}"));
    }
    for advice in live.scan_advice {
        warn(format!("Last scan: {advice}"));
    }
    for problem in overview.problems.iter().take(MAX_PROBLEMS_SHOWN) {
        warn(problem.to_string());
    }
    if let Some(more @ 1..) = overview.problems.len().checked_sub(MAX_PROBLEMS_SHOWN) {
        warn(format!("{more} more, which “facebooth doctor” lists"));
    }
}
