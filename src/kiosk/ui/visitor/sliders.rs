//! The page on which a visitor adjusts their body, face and colour.

use egui::{Rect, RichText, Sense, Ui, Vec2, vec2};

use super::slider_pictures::SliderPicture;
use crate::character::adjustments::{Adjustments, CONTROLS, Control, Group};
use crate::kiosk::icon::Icon;
use crate::kiosk::ui::picture_widgets::{self, SMALL_BUTTON, Tone};
use crate::kiosk::ui::press_guard;
use crate::language::Language;

const GROUPS: [(Group, Icon, &str); 3] = [
    (Group::Body, Icon::Body, "tab.body"),
    (Group::Face, Icon::Face, "tab.face"),
    (Group::Colour, Icon::Palette, "tab.colour"),
];
const ROW_HEIGHT: f32 = 50.0;
/// The share of a row that the slider itself takes.
const SLIDER_SHARE: f32 = 0.42;

/// The controls that visitors get, group by group.
pub fn offered() -> impl Iterator<Item = &'static Control> + Clone {
    let in_group = |(group, _, _)| {
        CONTROLS.iter().filter(move |control| control.group == group && control.in_booth)
    };
    GROUPS.into_iter().flat_map(in_group)
}

/// The single key has `marked` the slider of that index, and may have opened it.
pub fn show(
    ui: &mut Ui,
    group: &mut Group,
    adjustments: &mut Adjustments,
    marked: Option<(usize, bool)>,
    language: &Language,
) {
    let is_reset = show_buttons(ui, group, language);
    for (index, control) in offered().enumerate().filter(|(_, control)| control.group == *group) {
        let row =
            ui.horizontal(|ui| show_slider(ui, control, adjustments.get(&control.name), language));
        if let Some(value) = row.inner.or(is_reset.then_some(control.usual)) {
            adjustments.set(control, value);
        }
        if let Some((_, is_open)) = marked.filter(|(marked, _)| *marked == index) {
            picture_widgets::key_mark_within(ui, row.response.rect, is_open);
            row.response.scroll_to_me(None);
        }
    }
}

/// One for each group, and then the one that resets the open group. Returns whether that was pressed.
fn show_buttons(ui: &mut Ui, open: &mut Group, language: &Language) -> bool {
    let (row, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), SMALL_BUTTON.y), Sense::hover());
    let mut place = Rect::from_min_size(row.min, SMALL_BUTTON);
    for (group, icon, phrase) in GROUPS {
        let tone = if group == *open { Tone::Open } else { Tone::Closed };
        if picture_widgets::small_button(ui, place, icon, language.text(phrase), tone, true) {
            *open = group;
        }
        place = place.translate(vec2(SMALL_BUTTON.x, 0.0));
    }
    let reset = row.with_min_x(place.min.x + ui.spacing().item_spacing.x);
    picture_widgets::small_button(
        ui,
        reset,
        Icon::Again,
        language.text("button.reset"),
        Tone::Plain,
        true,
    )
}

/// Returns the new value, if it was moved.
fn show_slider(ui: &mut Ui, control: &Control, mut value: f32, language: &Language) -> Option<f32> {
    let (name, [low, high]) =
        (language.text(&format!("slider.{}", control.name)).to_owned(), control.range);
    ui.spacing_mut().slider_width = SLIDER_SHARE * ui.available_width();
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    ui.spacing_mut().item_spacing.x = 4.0;
    show_picture(ui, control, -1.0);
    let slider =
        ui.add(egui::Slider::new(&mut value, low..=high).show_value(false).trailing_fill(true));
    show_picture(ui, control, 1.0);
    let label = ui.add(egui::Label::new(RichText::new(&name).size(19.0)).truncate());
    let slider = slider.labelled_by(label.id);
    (press_guard::accepts_press(&slider, &name) && slider.changed()).then_some(value)
}

fn show_picture(ui: &mut Ui, control: &Control, end: f32) {
    let (square, _) = ui.allocate_exact_size(Vec2::splat(ROW_HEIGHT), Sense::hover());
    let picture = SliderPicture {
        painter: ui.painter(),
        square: square.shrink(1.0),
        control: &control.name,
        end,
    };
    match control.group {
        Group::Body => picture.paint_body(),
        Group::Face | Group::Fit => picture.paint_face(),
        Group::Colour => picture.paint_colour(),
    }
}
