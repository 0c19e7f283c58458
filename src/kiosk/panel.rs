//! The panel in which visitors choose their look and adjust their face.

use egui::{ScrollArea, Ui};

use super::showcase::Showcase;
use super::theme;
use crate::avatar::{Blending, Look};
use crate::catalogue::Catalogue;
use crate::character::adjustments::{CONTROLS, Group};
use crate::words::Language;

const TABS: [(Tab, &str); 4] = [
    (Tab::Hair, "tab.hair"),
    (Tab::Outfit, "tab.outfit"),
    (Tab::Show, "tab.show"),
    (Tab::More, "tab.more"),
];
const GROUPS: [(Group, &str); 4] = [
    (Group::Body, "tab.body"),
    (Group::Face, "tab.face"),
    (Group::Colour, "tab.colour"),
    (Group::Fit, "tab.fit"),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Hair,
    Outfit,
    Show,
    More,
}

pub struct Panel {
    pub catalogue: std::sync::Arc<Catalogue>,
    pub look: Look,
    /// The names of the shows, and of the styles of mocap.
    pub repertoire: [Vec<String>; 2],
    tab: Tab,
    /// Which of [`GROUPS`] has its sliders shown.
    group: usize,
}

impl Panel {
    pub fn new(catalogue: std::sync::Arc<Catalogue>) -> Self {
        Self {
            look: Look::for_booth(&catalogue),
            catalogue,
            repertoire: Default::default(),
            tab: Tab::default(),
            group: 0,
        }
    }

    pub fn begin(&mut self, look: Look) {
        (self.look, self.tab, self.group) = (look, Tab::default(), 0);
    }

    /// The avatar that it asks for.
    pub fn wish(&self) -> (Look, Blending) {
        (self.look.clone(), if self.tab == Tab::More { Blending::Live } else { Blending::Baked })
    }

    /// The next hair and the next outfit. The racks differ in length, so every pair comes round.
    pub fn next_look(&mut self) {
        for (chosen, names) in [
            (&mut self.look.hair, self.catalogue.wardrobe.hair.names()),
            (&mut self.look.outfit, self.catalogue.wardrobe.outfits.names()),
        ] {
            let next = names.iter().position(|name| name == chosen).map_or(0, |index| index + 1);
            chosen.clone_from(&names[next % names.len()]);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, language: Language, showcase: &mut Showcase) {
        let before = (self.tab, self.group, self.look.hair.clone(), self.look.hair_colour.clone());
        ui.columns(TABS.len(), |columns| {
            for (ui, (tab, key)) in columns.iter_mut().zip(TABS) {
                if ui
                    .vertical_centered_justified(|ui| {
                        theme::tab(ui, language.say(key), tab == self.tab)
                    })
                    .inner
                {
                    self.tab = tab;
                }
            }
        });
        ScrollArea::vertical().id_salt((self.tab as u8, self.group)).auto_shrink(false).show(
            ui,
            |ui| {
                ui.vertical(|ui| self.choices(ui, language));
            },
        );
        if before != (self.tab, self.group, self.look.hair.clone(), self.look.hair_colour.clone()) {
            showcase.choose_view(matches!(
                (self.tab, self.group),
                (Tab::Outfit | Tab::Show, _) | (Tab::More, 0)
            ));
        }
    }

    fn choices(&mut self, ui: &mut Ui, language: Language) {
        let look = &mut self.look;
        let mut show = look.playlist.join(",");
        let racks = match self.tab {
            Tab::Hair => [
                (&mut look.hair, self.catalogue.wardrobe.hair.names()),
                (&mut look.hair_colour, self.catalogue.wardrobe.hair_colours.names()),
            ],
            Tab::Outfit => [
                (&mut look.outfit, self.catalogue.wardrobe.outfits.names()),
                (&mut look.accessory, self.catalogue.wardrobe.accessories.names()),
            ],
            Tab::Show => [
                (&mut show, self.repertoire[0].clone()),
                (&mut look.style, self.repertoire[1].clone()),
            ],
            Tab::More => return self.sliders(ui, language),
        };
        for (chosen, names) in racks.into_iter().filter(|(_, names)| names.len() > 1) {
            ui.separator();
            theme::choice(
                ui,
                chosen,
                names.into_iter().map(|name| {
                    let text = language.say(&format!("choice.{name}")).to_owned();
                    (name, text)
                }),
            );
        }
        look.playlist = show.split(',').map(String::from).collect();
    }

    fn sliders(&mut self, ui: &mut Ui, language: Language) {
        theme::choice(
            ui,
            &mut self.group,
            GROUPS.map(|(_, key)| language.say(key)).into_iter().enumerate(),
        );
        let (controls, adjustments) = (
            CONTROLS.iter().filter(|control| control.group == GROUPS[self.group].0),
            &mut self.look.adjustments,
        );
        for control in controls.clone() {
            let (mut value, [low, high]) = (adjustments.get(&control.name), control.range);
            if theme::slider(
                ui,
                language.say(&format!("slider.{}", control.name)),
                &mut value,
                low..=high,
                false,
            ) {
                adjustments.set(control, value);
            }
        }
        if theme::chip(ui, language.say("button.reset"), false) {
            controls.for_each(|control| adjustments.set(control, control.usual));
        }
    }
}
