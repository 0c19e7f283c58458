//! The operator's settings, the booth's health, and the sliders for what sways.

use egui::{ScrollArea, Ui};

use crate::kiosk::desk::Overview;
use crate::kiosk::{Kiosk, theme};
use crate::sway::ColliderKind;
use crate::visits::{LOW_BYTES, Settings, Tally};
use crate::words::Language;

/// Returns them if they were changed.
pub fn settings(ui: &mut Ui, before: &Settings) -> Option<Settings> {
    let mut settings = before.clone();
    ui.label("The language that a visit begins in");
    theme::choice(
        ui,
        &mut settings.language,
        Language::all().map(|language| (language, language.say("language.name"))),
    );
    ui.label(format!("New visits are deleted after {} h", settings.keep_hours.0));
    theme::choice(
        ui,
        &mut settings.keep_hours.0,
        [(1, "1 hour"), (6, "6 hours"), (24, "1 day"), (72, "3 days"), (168, "1 week")],
    );
    ui.spacing_mut().interact_size.y = 56.0;
    ui.checkbox(&mut settings.start_by_itself, "Start the scan for someone who holds still");
    ui.checkbox(&mut settings.share.enabled, "Offer a take-home page on this network");
    ui.checkbox(
        &mut settings.keep_recordings,
        "Keep the video of each scan, and say so when asking",
    );
    (settings != *before).then_some(settings)
}

pub fn health(ui: &mut Ui, kiosk: &Kiosk, overview: &Overview) {
    let camera = match (&kiosk.trouble, kiosk.caption) {
        (Some(trouble), _) => format!("⚠ {trouble}"),
        (None, Some(key)) => Language::default().say(key).into(),
        (None, None) => "✔ sending pictures".into(),
    };
    let sign = if overview.free_bytes < LOW_BYTES { "⚠ only" } else { "✔" };
    for line in [
        format!("Camera: {camera}"),
        format!("Disk: {sign} {:.1} GB free", overview.free_bytes as f64 / 1e9),
        format!("Take-home page: {}", overview.page),
        format!("Data folder: {}", kiosk.data.display()),
    ] {
        ui.label(line);
    }
    ui.add_space(theme::MARGIN);
    ui.label(theme::headline("Today"));
    for (tally, count) in &overview.counts {
        let what = match tally {
            Tally::Agreed => "Agreed to a scan",
            Tally::Declined => "Said no",
            Tally::Scanned => "Scans that worked",
            Tally::Refused => "Scans that did not",
            Tally::Kept => "Kept",
            Tally::Deleted => "Deleted",
            Tally::Left => "Walked away",
        };
        ui.label(format!("{what}: {count}"));
    }
}

pub fn sway(ui: &mut Ui, kiosk: &mut Kiosk) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let key = "For trying out; nothing here is saved. Joints are green, bones yellow, springs red, \
                   colliders blue and guards violet.";
ui.label(theme::remark(key).size(17.0));
let look = &mut kiosk.panel.look;
        for (chosen, rack) in
            [(&mut look.hair, &kiosk.panel.catalogue.wardrobe.hair), (&mut look.outfit, &kiosk.panel.catalogue.wardrobe.outfits)]
        {
            let swaying = rack.iter().filter(|(name, style)| {
                name == chosen || style.pieces.iter().any(|piece| piece.rig.is_some())
            });
            let names = Vec::from_iter(swaying.map(|(name, _)| (name.to_owned(), name)));
            theme::choice(ui, chosen, names);
        }
        let Some(sway) = kiosk.showcase.expose_sway() else { return };
        ui.horizontal_wrapped(|ui| {
            for (kind, is_solid) in ColliderKind::ALL.iter().zip(&mut sway.collisions.colliders) {
                ui.checkbox(is_solid, format!("{kind:?}s"));
            }
            ui.checkbox(&mut sway.collisions.tubes, "Tubes");
            ui.checkbox(&mut sway.collisions.rings, "Rings");
        });
        for group in sway.groups.iter_mut().rev() {
            ui.label(theme::remark(&group.name));
            let forces = &mut group.forces;
            for (name, value, most) in [
                ("decay", &mut forces.decay, 20.0),
                ("gravity", &mut forces.gravity, 30.0),
                ("return_force", &mut forces.return_force, 200.0),
                ("springs", &mut forces.springs, 2000.0),
            ] {
                theme::slider(ui, name, value, 0.0..=most, true);
            }
        }
    });
}
