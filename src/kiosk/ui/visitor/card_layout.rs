//! Draws a [`Card`]. The picture is beside the text on a wide screen, and above it on a tall one.

use egui::{Align, Align2, FontId, Label, Layout, Rect, RichText, Ui, Vec2, vec2};

use super::card::{Card, CardButton, Line, Picture, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::paint::{Mirror, Viewport};
use crate::kiosk::theme::{self, BUTTON_HEIGHT, GAP, MARGIN, TOUCH_SIZE};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::single_key::{KeyBindings, SingleKey};
use crate::kiosk::ui::viewport_controls;
use crate::kiosk::ui::widgets::{self, Panes, within};
use crate::language::Language;

/// Around the mirror, for its ring and signs.
const MIRROR_MARGIN: f32 = 75.0;
const SYMBOL_RADIUS: f32 = 170.0;
const KEY_HELP_HEIGHT: f32 = 24.0;

/// What a card's picture is drawn with.
pub struct Pictures<'a> {
    pub viewport: &'a mut Viewport,
    pub mirror: &'a Mirror,
}

pub fn show(
    ui: &mut Ui,
    mut card: Card,
    view: &VisitorView,
    pictures: Pictures,
    single_key: &mut SingleKey,
) -> Vec<UiCommand> {
    let panes = Panes::of(ui.max_rect());
    show_picture(ui, &card.picture, panes.picture, pictures, view.language);
    if let Some(phrase) = view.source_phrase {
        let caption = RichText::new(view.text(phrase)).size(17.0).color(theme::NOTICE);
        within(ui, panes.picture.shrink2(vec2(12.0, 6.0)), Align::Min, |ui| {
            ui.label(caption.background_color(theme::BACKGROUND))
        });
    }

    // The help for the key and the buttons each take their room from the bottom of this.
    let mut free = panes.text.shrink(MARGIN);
    let keys = std::mem::take(&mut card.keys);
    if single_key.is_used {
        show_key_help(ui, &keys, view.language, &mut free);
    }
    let key_command = single_key.command(ui.ctx(), keys);
    let mut pressed = None;
    for row in card.buttons.iter().rev() {
        pressed = pressed.or(show_buttons(ui, row, view, &mut free));
    }
    let mut commands = show_text(ui, card, free);

    if view.flow.allows(Action::OpenPanel) {
        let corner = panes.picture.left_bottom() + vec2(GAP, -GAP - TOUCH_SIZE);
        let place = Rect::from_min_size(corner, Vec2::splat(TOUCH_SIZE));
        if within(ui, place, Align::Min, |ui| widgets::symbol_button(ui, "⚙", "Operator")) {
            pressed = Some(Action::OpenPanel);
        }
    }
    commands.extend(pressed.map(UiCommand::Act).or(key_command));
    commands
}

fn show_picture(
    ui: &mut Ui,
    picture: &Picture,
    area: Rect,
    pictures: Pictures,
    language: &Language,
) {
    let Pictures { viewport, mirror } = pictures;
    match *picture {
        Picture::Host(framing) => {
            viewport.set_framing(framing);
            viewport.show(ui, area);
        }
        Picture::HostStill => viewport.show_still(ui, area),
        Picture::Avatar => viewport_controls::show(ui, viewport, area, language),
        Picture::Mirror(sign, done) => {
            let side = area.size().min_elem() - 2.0 * MIRROR_MARGIN;
            mirror.show(ui, Rect::from_center_size(area.center(), Vec2::splat(side)), done, sign);
        }
        Picture::Symbol(symbol) => {
            let font = FontId::proportional(SYMBOL_RADIUS);
            ui.painter().circle_filled(area.center(), SYMBOL_RADIUS, theme::RAISED);
            ui.painter().text(area.center(), Align2::CENTER_CENTER, symbol, font, theme::TEXT);
        }
    }
}

fn show_key_help(ui: &mut Ui, keys: &KeyBindings, language: &Language, free: &mut Rect) {
    let gestures = [("visit.key", &keys.press), ("visit.held_key", &keys.hold)];
    let help = Vec::from_iter(gestures.into_iter().filter_map(|(gesture, binding)| {
        Some(language.format(gesture, language.text(binding.as_ref()?.phrase)))
    }));
    if help.is_empty() {
        return;
    }
    free.max.y -= KEY_HELP_HEIGHT;
    let top = free.max.y + 8.0;
    let line = free.with_min_y(top).with_max_y(top + KEY_HELP_HEIGHT);
    within(ui, line, Align::Center, |ui| ui.label(theme::remark(&help.join("  ·  ")).size(19.0)));
}

fn show_buttons(
    ui: &mut Ui,
    row: &[CardButton],
    view: &VisitorView,
    free: &mut Rect,
) -> Option<Action> {
    let size = vec2((free.width() + GAP) / row.len() as f32 - GAP, BUTTON_HEIGHT);
    let mut pressed = None;
    for (column, button) in row.iter().enumerate() {
        let corner = free.left_bottom() + vec2(column as f32 * (size.x + GAP), -size.y);
        let place = Rect::from_min_size(corner, size);
        let text = view.language.text(button.phrase);
        if widgets::button(ui, place, text, button.is_primary, view.flow.allows(button.action)) {
            pressed = Some(button.action);
        }
    }
    free.max.y -= size.y + GAP;
    pressed
}

fn show_text(ui: &mut Ui, card: Card, mut area: Rect) -> Vec<UiCommand> {
    if !card.is_full {
        area.min.y += 0.16 * area.height();
    }
    within(ui, area, Align::Center, |ui| {
        ui.label(theme::headline(&card.headline).size(if card.is_full { 40.0 } else { 52.0 }));
        ui.add_space(GAP);
        for line in &card.lines {
            show_line(ui, line);
        }
        if let Some(text) = &card.small_print {
            ui.label(theme::remark(text).size(16.0));
        }
        card.body.map(|body| body(ui)).unwrap_or_default()
    })
}

fn show_line(ui: &mut Ui, line: &Line) {
    let text = theme::remark(&line.text);
    let Some(symbol) = line.symbol else {
        ui.label(text);
        return;
    };
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        let symbol = RichText::new(symbol).size(34.0).color(theme::ACCENT);
        ui.add_sized([56.0, 40.0], Label::new(symbol));
        ui.add(Label::new(text).wrap());
    });
}
