//! The Sway tab: the host with its colliders drawn, and sliders for the forces on what swings.

use egui::{Align, Rect, Ui};

use crate::avatar::Look;
use crate::catalogue::Catalogue;
use crate::kiosk::paint::{Framing, StageArea, Staging, Viewport};
use crate::kiosk::theme;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::viewport_controls;
use crate::kiosk::ui::widgets::{self, within};
use crate::sway::{ColliderKind, Sway};

const LEGEND: &str = "For trying out; nothing here is saved. Joints are green, bones yellow, springs \
                      red, colliders blue and guards violet.";

#[derive(Default)]
pub struct SwayTab {
    /// What the host is trying on.
    look: Option<Look>,
    is_close: bool,
}

impl SwayTab {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        [picture, controls]: [Rect; 2],
        catalogue: &Catalogue,
        viewport: &mut Viewport,
    ) -> Option<UiCommand> {
        let framing = if self.is_close { Framing::Face } else { Framing::Body };
        viewport.show(
            ui,
            StageArea { screen: picture, subject: picture },
            Staging { framing, performs: true },
        );
        viewport_controls::show(ui, viewport, picture, catalogue.language(Some("en")));
        let look = self.look.get_or_insert_with(|| Look::for_host(catalogue));
        let before = look.clone();
        within(ui, controls, Align::Min, |ui| {
            widgets::list().show(ui, |ui| {
                ui.label(theme::remark(LEGEND).size(17.0));
                show_swaying_items(ui, look, catalogue);
                widgets::checkbox(ui, "Close up", &mut self.is_close);
                if let Some(playback) = viewport.playback() {
                    playback.shows_colliders = true;
                    show_collisions(ui, &mut playback.animator.sway);
                    show_forces(ui, &mut playback.animator.sway);
                }
            });
        });
        (*look != before).then(|| UiCommand::RestyleHost(look.clone()))
    }
}

fn show_swaying_items(ui: &mut Ui, look: &mut Look, catalogue: &Catalogue) {
    let wardrobe = &catalogue.wardrobe;
    let hair = wardrobe.hair.iter().map(|(name, hairdo)| (name, !hairdo.rigs().is_empty()));
    let outfits = wardrobe.outfits.iter();
    let outfits =
        outfits.map(|(name, outfit)| (name, outfit.pieces.iter().any(|piece| piece.rig.is_some())));
    for (chosen, items) in
        [(&mut look.hair, Vec::from_iter(hair)), (&mut look.outfit, Vec::from_iter(outfits))]
    {
        let swaying = items.into_iter().filter(|(name, sways)| name == chosen || *sways);
        let names = Vec::from_iter(swaying.map(|(name, _)| (name.to_owned(), name)));
        widgets::choice(ui, chosen, names);
    }
}

fn show_collisions(ui: &mut Ui, sway: &mut Sway) {
    ui.horizontal_wrapped(|ui| {
        for (kind, is_solid) in ColliderKind::ALL.iter().zip(&mut sway.collisions.colliders) {
            widgets::checkbox(ui, &format!("{kind:?}s"), is_solid);
        }
        widgets::checkbox(ui, "Tubes", &mut sway.collisions.tubes);
        widgets::checkbox(ui, "Rings", &mut sway.collisions.rings);
    });
}

fn show_forces(ui: &mut Ui, sway: &mut Sway) {
    for group in sway.groups.iter_mut().rev() {
        ui.label(theme::remark(&group.name));
        let forces = &mut group.forces;
        for (name, value, most) in [
            ("decay", &mut forces.decay, 20.0),
            ("gravity", &mut forces.gravity, 30.0),
            ("return_force", &mut forces.return_force, 600.0),
            ("springs", &mut forces.springs, 2000.0),
        ] {
            if let Some(moved) = widgets::slider(ui, name, *value, 0.0..=most) {
                *value = moved;
            }
        }
    }
}
