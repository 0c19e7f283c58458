//! The panel in which visitors choose their look by pictures and swatches, and then keep it.

use egui::{Align, Color32, Rect, Ui, Vec2, vec2};

use super::key_focus::KeyFocus;
use super::screen_desc::{ButtonDesc, VisitorView};
use super::sliders;
use crate::avatar::{Blending, Look};
use crate::character::adjustments::Group;
use crate::kiosk::choices::Choice;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Staging;
use crate::kiosk::theme::{BUTTON_HEIGHT, GAP, SHEET_RADIUS, TOUCH_SIZE, Themed};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::picture_widgets::{self, CORNER_RADIUS, SMALL_BUTTON, TileFace, Tone};
use crate::kiosk::ui::widgets;

const PADDING: f32 = 14.0;
/// Tiles are as large as lets them all be seen, within these widths. Beyond that they scroll.
const TILE_WIDTHS: [f32; 2] = [104.0, 170.0];
/// The height of a whole figure's tile, over its width.
const TALL_TILE: f32 = 1.45;
const SURPRISE_WIDTH: f32 = 124.0;

struct Tab {
    icon: Icon,
    phrase: &'static str,
    /// Without any, it has the sliders.
    pictures: &'static [Choice],
    swatches: Option<Choice>,
    staging: Staging,
}

#[rustfmt::skip]
const TABS: [Tab; 7] = [
    Tab { icon: Icon::Hair, phrase: "tab.hair", pictures: &[Choice::Hair], swatches: Some(Choice::HairColour), staging: Staging::FACE },
    Tab { icon: Icon::Glasses, phrase: "tab.glasses", pictures: &[Choice::Glasses, Choice::Accessory], swatches: None, staging: Staging::FACE },
    Tab { icon: Icon::Outfit, phrase: "tab.outfit", pictures: &[Choice::Outfit], swatches: Some(Choice::OutfitColour), staging: Staging::BODY },
    Tab { icon: Icon::Body, phrase: "tab.build", pictures: &[Choice::Build], swatches: None, staging: Staging::BODY },
    Tab { icon: Icon::Dancer, phrase: "tab.show", pictures: &[Choice::Show, Choice::Style], swatches: None, staging: Staging::SHOW },
    Tab { icon: Icon::Landscape, phrase: "tab.stage", pictures: &[Choice::Stage], swatches: None, staging: Staging::BODY },
    Tab { icon: Icon::Sliders, phrase: "tab.more", pictures: &[], swatches: None, staging: Staging::FACE },
];
const SLIDERS_TAB: usize = TABS.len() - 1;

pub struct LookEditor {
    pub key_focus: KeyFocus,
    tab: usize,
    slider_group: Group,
    /// As the avatar was last asked for.
    asked_blending: Blending,
}

impl Default for LookEditor {
    fn default() -> Self {
        Self {
            key_focus: KeyFocus::default(),
            tab: 0,
            slider_group: Group::Body,
            asked_blending: Blending::Baked,
        }
    }
}

impl LookEditor {
    /// Sliders need an avatar that is quick to change.
    pub fn blending(&self) -> Blending {
        if self.tab == SLIDERS_TAB { Blending::Live } else { Blending::Baked }
    }

    /// What shows the open tab's changes best.
    pub fn staging(&self) -> Staging {
        if (self.tab, self.slider_group) == (SLIDERS_TAB, Group::Body) {
            Staging::BODY
        } else {
            TABS[self.tab].staging
        }
    }

    /// It opens the page that has the mark.
    pub fn move_key_focus(&mut self, focus: KeyFocus) {
        self.key_focus = focus;
        match focus {
            KeyFocus::List { choice, .. } => {
                let has_it =
                    |tab: &Tab| tab.pictures.contains(&choice) || tab.swatches == Some(choice);
                self.tab = TABS.iter().position(has_it).unwrap_or(self.tab);
            }
            KeyFocus::Sliders => self.tab = SLIDERS_TAB,
            KeyFocus::Slider { index, .. } => {
                self.slider_group = sliders::offered()
                    .nth(index)
                    .map_or(self.slider_group, |control| control.group);
            }
            KeyFocus::Keep | KeyFocus::Surprise | KeyFocus::Retake | KeyFocus::Delete => {
                self.tab = 0
            }
        }
    }

    /// The key's mark is shown to a visitor who `has_key`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        panel: Rect,
        view: &VisitorView,
        has_key: bool,
    ) -> Vec<UiCommand> {
        ui.painter().rect_filled(panel, SHEET_RADIUS, ui.colours().background);
        let (focus, mut look) = (Some(self.key_focus).filter(|_| has_key), view.look.clone());
        let free = panel.shrink(PADDING);
        let (tabs, free) = free.split_top_bottom_at_y(free.min.y + SMALL_BUTTON.y);
        let (free, buttons) = free.split_top_bottom_at_y(free.max.y - BUTTON_HEIGHT);
        self.show_tabs(ui, tabs, view, focus);
        self.show_page(ui, free.shrink2(vec2(0.0, GAP)), view, &mut look, focus);

        let mut commands = self.show_buttons(ui, buttons, view, focus);
        if look != *view.look || self.blending() != self.asked_blending {
            self.asked_blending = self.blending();
            commands.push(UiCommand::Restyle(look, self.asked_blending));
        }
        commands
    }

    fn show_tabs(&mut self, ui: &mut Ui, row: Rect, view: &VisitorView, focus: Option<KeyFocus>) {
        let size = vec2(row.width() / TABS.len() as f32, row.height());
        for (index, tab) in TABS.iter().enumerate() {
            let place = Rect::from_min_size(row.min + vec2(index as f32 * size.x, 0.0), size);
            let tone = if index == self.tab { Tone::Open } else { Tone::Closed };
            if picture_widgets::small_button(
                ui,
                place,
                tab.icon,
                view.language.text(tab.phrase),
                tone,
                true,
            ) {
                self.tab = index;
            }
            if index == SLIDERS_TAB && focus == Some(KeyFocus::Sliders) {
                picture_widgets::key_mark(ui, place, CORNER_RADIUS);
            }
        }
    }

    fn show_page(
        &mut self,
        ui: &mut Ui,
        mut page: Rect,
        view: &VisitorView,
        look: &mut Look,
        focus: Option<KeyFocus>,
    ) {
        let tab = &TABS[self.tab];
        if let Some(choice) = tab.swatches {
            let count = choice.names(view.catalogue, view.styles).len() as f32;
            let size = Vec2::splat(
                (page.width() / count).floor().clamp(0.85 * TOUCH_SIZE, 1.2 * TOUCH_SIZE),
            );
            let rows = (count / (page.width() / size.x).floor()).ceil();
            let row = page.with_min_y(page.max.y - rows * size.y);
            page.max.y = row.min.y - GAP;
            widgets::within(ui, row, Align::Min, |ui| {
                tiles(ui, choice, tab.icon, size, view, look, focus)
            });
        }
        widgets::within(ui, page, Align::Min, |ui| {
            widgets::list().id_salt((self.tab, self.slider_group as u8)).show(ui, |ui| {
                let counts = Vec::from_iter(
                    tab.pictures
                        .iter()
                        .map(|&choice| (choice, choice.names(view.catalogue, view.styles).len())),
                );
                // The scroll bar slides in, and tiles that moved with it could not be pressed.
                let width = tile_width(
                    &counts,
                    page.size() - vec2(ui.spacing().scroll.allocated_width(), 0.0),
                );
                for &choice in tab.pictures {
                    tiles(ui, choice, tab.icon, width * tile_shape(choice), view, look, focus);
                }
                if self.tab == SLIDERS_TAB {
                    let marked = match focus {
                        Some(KeyFocus::Slider { index, is_open }) => Some((index, is_open)),
                        _ => None,
                    };
                    sliders::show(
                        ui,
                        &mut self.slider_group,
                        &mut look.adjustments,
                        marked,
                        view.language,
                    );
                }
            });
        });
    }

    fn show_buttons(
        &self,
        ui: &mut Ui,
        row: Rect,
        view: &VisitorView,
        focus: Option<KeyFocus>,
    ) -> Vec<UiCommand> {
        let surprise = row.with_max_x(row.min.x + SURPRISE_WIDTH);
        let keep = row.with_min_x(surprise.max.x + GAP);
        match focus {
            Some(KeyFocus::Surprise) => picture_widgets::key_mark(ui, surprise, CORNER_RADIUS),
            Some(KeyFocus::Keep) => picture_widgets::key_mark(ui, keep, keep.height() / 2.0),
            _ => {}
        }
        let ButtonDesc { action, icon, phrase, tone } = ButtonDesc::KEEP;
        let text = |phrase| view.language.text(phrase);
        let surprises = picture_widgets::small_button(
            ui,
            surprise,
            Icon::Dice,
            text("button.surprise"),
            Tone::Plain,
            true,
        );
        let keeps = picture_widgets::large_button(
            ui,
            keep,
            icon,
            text(phrase),
            tone,
            view.flow.allows(action),
        );
        let commands = [
            surprises.then_some(UiCommand::Surprise(self.blending())),
            keeps.then_some(UiCommand::Act(action)),
        ];
        commands.into_iter().flatten().collect()
    }
}

fn tile_shape(choice: Choice) -> Vec2 {
    let is_tall = matches!(choice, Choice::Outfit | Choice::Build | Choice::Show | Choice::Stage);
    vec2(1.0, if is_tall { TALL_TILE } else { 1.0 })
}

/// For so many items of each kind. Each kind begins a new row.
fn tile_width(counts: &[(Choice, usize)], page: Vec2) -> f32 {
    let [most, fewest] = [(page.x / TILE_WIDTHS[0]).floor(), (page.x / TILE_WIDTHS[1]).ceil()]
        .map(|columns| columns.max(1.0) as usize);
    let fits = |&columns: &usize| {
        let shown = counts.iter().filter(|(_, count)| *count > 1);
        let heights = shown.map(|(choice, count)| {
            count.div_ceil(columns) as f32 * tile_shape(*choice).y * page.x / columns as f32 + GAP
        });
        heights.sum::<f32>() <= page.y + GAP
    };
    (page.x / (fewest..most).find(fits).unwrap_or(most) as f32).floor()
}

/// Every item of one kind. With only one there is nothing to show.
fn tiles(
    ui: &mut Ui,
    choice: Choice,
    icon: Icon,
    size: Vec2,
    view: &VisitorView,
    look: &mut Look,
    focus: Option<KeyFocus>,
) {
    let names = choice.names(view.catalogue, view.styles);
    if names.len() < 2 {
        return;
    }
    let is_open = match focus {
        Some(KeyFocus::List { choice: marked, is_open }) if marked == choice => Some(is_open),
        _ => None,
    };
    let rows = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        for name in &names {
            let (face, is_chosen) =
                (face_of(choice, name, icon, view), name == choice.chosen(view.look));
            let title = choice.title(view.catalogue, view.language, name);
            let (tile, is_pressed) = picture_widgets::tile(ui, size, face, &title, is_chosen);
            if is_pressed {
                choice.choose(look, name);
            }
            if is_chosen && is_open.is_some() {
                tile.scroll_to_me(None);
            }
        }
    });
    if let Some(is_open) = is_open {
        picture_widgets::key_mark_within(ui, rows.response.rect, is_open);
    }
}

/// What is the visitor's own is shown by their picture. What has no picture has the tab's `icon`.
fn face_of(choice: Choice, name: &str, icon: Icon, view: &VisitorView) -> TileFace {
    let wardrobe = &view.catalogue.wardrobe;
    let own = view.own_picture.map(|(texture, part)| TileFace::Picture(texture.id, part));
    let swatch =
        |srgb: Option<[u8; 3]>| srgb.map(|[r, g, b]| TileFace::Colour(Color32::from_rgb(r, g, b)));
    match choice {
        Choice::HairColour => swatch(wardrobe.hair_colours.get(name).ok().and_then(|dye| dye.srgb))
            .unwrap_or(TileFace::Icon(Icon::Person)),
        Choice::OutfitColour => {
            swatch(wardrobe.outfit_colours.get(name).ok().and_then(|dye| dye.srgb))
                .unwrap_or(TileFace::Icon(icon))
        }
        _ if choice.is_visitors_own(view.catalogue, name) => {
            own.unwrap_or(TileFace::NamedIcon(Icon::Person))
        }
        _ => match view.choice_pictures.get(&(choice, name.into())) {
            Some(texture) if choice == Choice::Show => TileFace::Clip(texture.id()),
            Some(texture) => TileFace::Picture(texture.id(), picture_widgets::WHOLE),
            None => TileFace::NamedIcon(icon),
        },
    }
}
