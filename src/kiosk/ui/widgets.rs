//! The booth's plain controls. Each returns whether it was pressed or changed, as far as the press guard
//! lets that count.

use std::fmt::Display;
use std::ops::RangeInclusive;

use egui::scroll_area::ScrollSource;
use egui::{
    Align, Button, Color32, Id, Layout, Rect, RichText, ScrollArea, TextWrapMode, Ui, UiBuilder,
    Vec2,
};

use super::press_guard;
use crate::kiosk::theme::{TOUCH_SIZE, Themed};

/// The room for the text, across a wide screen. A tall one gives it a little more.
const TEXT_PANE: f32 = 560.0;

/// The two parts of an operator's screen: side by side if it is wide, and else one above the other.
#[derive(Clone, Copy)]
pub struct Panes {
    pub picture: Rect,
    pub text: Rect,
}

impl Panes {
    pub fn of(screen: Rect) -> Self {
        let (picture, text) = if screen.aspect_ratio() > 1.0 {
            screen.split_left_right_at_x(screen.max.x - TEXT_PANE)
        } else {
            screen.split_top_bottom_at_y(screen.max.y - TEXT_PANE - 80.0)
        };
        Self { picture, text }
    }
}

/// Lays widgets out from the top of `area`.
pub fn within<T>(ui: &mut Ui, area: Rect, align: Align, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.scope_builder(placed_at(area).layout(Layout::top_down(align)), add).inner
}

/// egui numbers widgets in the order in which they are added, and drops a press on one whose number
/// changes. Naming an area by its place keeps a press when another area appears in the middle of it.
pub fn placed_at(area: Rect) -> UiBuilder {
    let corners = [area.min, area.max].map(|corner| [corner.x as i32, corner.y as i32]);
    UiBuilder::new().max_rect(area).scope_id(Id::unique(("area", corners)))
}

/// A large button that fills `place`. A screen has at most one that is primary.
pub fn button(ui: &mut Ui, place: Rect, text: &str, is_primary: bool, is_enabled: bool) -> bool {
    let colours = ui.colours();
    let (fill, ink) = match is_primary && is_enabled {
        true => (colours.accent, colours.on_accent),
        false => (colours.raised, colours.text),
    };
    let button = Button::new(RichText::new(text).size(29.0).color(ink));
    let button = button.fill(fill).corner_radius(place.height() / 2.0);
    let builder = placed_at(place);
    let builder = if is_enabled { builder } else { builder.disabled() };
    press_guard::clicked(&ui.scope_builder(builder, |ui| ui.put(place, button)).inner, text)
}

/// A small button, or one of several choices. The chosen one is dark on light.
pub fn chip(ui: &mut Ui, text: &str, is_chosen: bool) -> bool {
    let colours = ui.colours();
    let fill_and_ink =
        if is_chosen { [colours.text, colours.background] } else { [colours.raised, colours.text] };
    coloured_chip(ui, text, fill_and_ink, is_chosen)
}

pub fn primary_chip(ui: &mut Ui, text: &str) -> bool {
    coloured_chip(ui, text, [ui.colours().accent, ui.colours().on_accent], false)
}

fn coloured_chip(ui: &mut Ui, text: &str, [fill, ink]: [Color32; 2], is_chosen: bool) -> bool {
    let button = touch_button(RichText::new(text).size(22.0).color(ink), fill);
    press_guard::clicked(&ui.add(button.selected(is_chosen)), text)
}

/// A line that the operator should heed.
pub fn warning(ui: &mut Ui, text: impl Display) {
    // Messages are also for a terminal, where backticks quote a name.
    let text = text.to_string().replace('`', "\"");
    ui.label(RichText::new(format!("⚠ {text}")).color(ui.colours().notice));
}

/// A list that scrolls by dragging, also where a touch screen acts as a mouse.
pub fn list() -> ScrollArea {
    ScrollArea::vertical().auto_shrink(false).scroll_source(ScrollSource::ALL)
}

/// The chosen one is underlined.
pub fn tab(ui: &mut Ui, text: &str, is_chosen: bool) -> bool {
    let label = RichText::new(text).size(24.0).color(if is_chosen {
        ui.colours().text
    } else {
        ui.colours().muted
    });
    let response =
        ui.add(touch_button(label, ui.colours().background).corner_radius(2.0).selected(is_chosen));
    if is_chosen {
        ui.painter().hline(
            response.rect.x_range(),
            response.rect.max.y,
            (5.0, ui.colours().accent),
        );
    }
    press_guard::clicked(&response, text)
}

/// `name` is what a screen reader calls it.
pub fn symbol_button(ui: &mut Ui, symbol: &str, name: &str) -> bool {
    let response = ui.add(touch_button(
        RichText::new(symbol).size(24.0).color(ui.colours().muted),
        ui.colours().background,
    ));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
    press_guard::clicked(&response, name)
}

fn touch_button(label: RichText, fill: Color32) -> Button<'static> {
    let button = Button::new(label).wrap_mode(TextWrapMode::Extend).fill(fill);
    button.min_size(Vec2::splat(TOUCH_SIZE)).corner_radius(TOUCH_SIZE / 2.0)
}

/// A row of chips that sets `chosen`.
pub fn choice<T: PartialEq, Text: AsRef<str>>(
    ui: &mut Ui,
    chosen: &mut T,
    options: impl IntoIterator<Item = (T, Text)>,
) {
    ui.horizontal_wrapped(|ui| {
        for (option, text) in options {
            if chip(ui, text.as_ref(), option == *chosen) {
                *chosen = option;
            }
        }
    });
}

pub fn checkbox(ui: &mut Ui, text: &str, is_on: &mut bool) {
    let mut shown = *is_on;
    if press_guard::clicked(&ui.checkbox(&mut shown, text), text) {
        *is_on = !*is_on;
    }
}

/// Returns the new value, if it was moved.
pub fn slider(ui: &mut Ui, text: &str, mut value: f32, range: RangeInclusive<f32>) -> Option<f32> {
    ui.spacing_mut().slider_width = 200.0;
    ui.spacing_mut().interact_size.y = 48.0;
    let slider = egui::Slider::new(&mut value, range).trailing_fill(true);
    let response = ui.add(slider.text(text));
    (press_guard::accepts_press(&response, text) && response.changed()).then_some(value)
}

#[cfg(test)]
mod tests {
    use egui::{pos2, vec2};
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;

    #[derive(Default)]
    struct Screen {
        has_page: bool,
        presses: usize,
    }

    #[test]
    fn press_counts_when_another_area_appears_in_the_middle_of_it() {
        let row = |y: f32| Rect::from_min_size(pos2(0.0, y), vec2(300.0, 90.0));
        let show = |ui: &mut Ui, screen: &mut Screen| {
            press_guard::begin_frame(ui.ctx());
            if screen.has_page {
                within(ui, row(0.0), Align::Min, |ui| ui.label("Page"));
            }
            let chip = within(ui, row(100.0), Align::Min, |ui| chip(ui, "Chip", false));
            screen.presses += usize::from(chip | button(ui, row(200.0), "Button", false, true));
        };
        for label in ["Chip", "Button"] {
            let mut harness = Harness::new_ui_state(show, Screen::default());
            harness.run_steps(8);
            harness.get_by_label(label).click_accesskit();
            harness.state_mut().has_page = true;
            harness.step();
            assert_eq!(harness.state().presses, 1, "{label}");
        }
    }
}
