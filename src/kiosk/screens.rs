//! Draws a step's card. The picture is beside the words on a wide screen, and above them on a tall one.

use egui::{Align, Align2, Color32, FontId, Layout, Rect, RichText, Ui, Vec2, vec2};
use qrcode::{EcLevel, QrCode};

use super::Kiosk;
use super::cards::{self, Card, Picture};
use super::flow::{Action, Step};
use super::switch::Stroke;
use super::theme::{self, BUTTON_HEIGHT, GAP, MARGIN, within};
use crate::words::Language;

/// The least room for the words, across a wide screen or down a tall one.
const WORDS: f32 = 560.0;

/// Returns what was pressed.
pub fn show(ui: &mut Ui, kiosk: &mut Kiosk) -> Option<Action> {
    theme::fit_to_window(ui.ctx());
    let screen = ui.max_rect();
    let (picture, words) = match screen.aspect_ratio() > 1.0 {
        true => screen.split_left_right_at_x(screen.max.x - WORDS),
        false => screen.split_top_bottom_at_y(screen.max.y - WORDS - 80.0),
    };
    if let Some(mut operator) = kiosk.operator.take() {
        let is_closed = operator.show(ui, kiosk, [picture, words]);
        kiosk.operator = Some(operator);
        return is_closed.then_some(Action::Done);
    }

    let card = cards::of(kiosk);
    draw_picture(ui, kiosk, &card.picture, picture);
    if let Some(key) = kiosk.caption {
        let caption = RichText::new(kiosk.language.say(key)).size(17.0).color(theme::NOTICE);
        within(ui, picture.shrink2(vec2(12.0, 6.0)), Align::Min, |ui| {
            ui.label(caption.background_color(theme::BACKGROUND))
        });
    }
    let mut free = words.shrink(MARGIN);
    let stroked = switch(ui, kiosk, &card, &mut free);
    let pressed = buttons(ui, kiosk, &card, &mut free);
    draw_words(ui, kiosk, &card, free);

    let corner =
        Rect::from_min_size(picture.left_bottom() + vec2(GAP, -GAP - 56.0), Vec2::splat(56.0));
    let operates = kiosk.flow.allows(Action::Operate)
        && within(ui, corner, Align::Min, |ui| theme::symbol_button(ui, "⚙", "Operator"));
    pressed.or(stroked).or(operates.then_some(Action::Operate))
}

fn draw_picture(ui: &mut Ui, kiosk: &mut Kiosk, picture: &Picture, area: Rect) {
    match *picture {
        Picture::Host { is_close } => {
            kiosk.showcase.choose_view(!is_close);
            kiosk.showcase.show(ui, area);
        }
        Picture::HostStill => kiosk.showcase.hold(ui, area),
        Picture::Avatar => {
            kiosk.showcase.show(ui, area);
            kiosk.showcase.controls(ui, area, kiosk.language);
        }
        Picture::Mirror(sign, done) => {
            let square =
                Rect::from_center_size(area.center(), Vec2::splat(area.size().min_elem() - 150.0));
            kiosk.mirror.show(ui, square, done, sign);
        }
        Picture::Symbol(symbol) => {
            ui.painter().circle_filled(area.center(), 170.0, theme::RAISED);
            ui.painter().text(
                area.center(),
                Align2::CENTER_CENTER,
                symbol,
                FontId::proportional(170.0),
                theme::TEXT,
            );
        }
    }
}

fn draw_words(ui: &mut Ui, kiosk: &mut Kiosk, card: &Card, mut area: Rect) {
    let step = &kiosk.flow.step;
    let is_full = matches!(step, Step::Consent | Step::Showing(_)) || kiosk.link.is_some();
    if !is_full {
        area.min.y += 0.16 * area.height();
    }
    within(ui, area, Align::Center, |ui| {
        ui.label(theme::headline(&card.headline).size(if is_full { 40.0 } else { 52.0 }));
        ui.add_space(GAP);
        for (symbol, text) in &card.lines {
            if symbol.is_empty() {
                ui.label(theme::remark(text));
                continue;
            }
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                ui.add_sized(
                    [56.0, 40.0],
                    egui::Label::new(RichText::new(*symbol).size(34.0).color(theme::GO)),
                );
                ui.add(egui::Label::new(theme::remark(text)).wrap());
            });
        }
        if let Some(text) = &card.small_print {
            ui.label(theme::remark(text).size(16.0));
        }
        match (step, &kiosk.link) {
            (Step::Attract, _) => languages(ui, &mut kiosk.language),
            (Step::Showing(_), _) => kiosk.panel.show(ui, kiosk.language, &mut kiosk.showcase),
            (Step::Saving, _) => drop(ui.add(egui::Spinner::new().size(90.0).color(theme::GO))),
            (Step::Kept(_), Some(link)) => qr_code(ui, link),
            _ => {}
        }
    });
}

fn languages(ui: &mut Ui, chosen: &mut Language) {
    ui.add_space(MARGIN);
    let all = Vec::from_iter(Language::all());
    for row in all.chunks(3) {
        ui.columns(row.len(), |columns| {
            for (ui, &language) in columns.iter_mut().zip(row) {
                if ui
                    .vertical_centered_justified(|ui| {
                        theme::chip(ui, language.say("language.name"), language == *chosen)
                    })
                    .inner
                {
                    *chosen = language;
                }
            }
        });
    }
}

/// Takes its room from the bottom of `free`. The way onward has a row to itself, over the others.
fn buttons(ui: &mut Ui, kiosk: &Kiosk, card: &Card, free: &mut Rect) -> Option<Action> {
    let onward =
        card.buttons.iter().take(1).filter(|(action, _)| *action != Action::Cancel).count();
    let rows = match card.buttons.split_at(onward) {
        ([_], [_]) => vec![card.buttons],
        (onward, others) => vec![others, onward],
    };
    let mut pressed = None;
    for row in rows.into_iter().filter(|row| !row.is_empty()) {
        let size = vec2((free.width() + GAP) / row.len() as f32 - GAP, BUTTON_HEIGHT);
        for (column, (action, key)) in row.iter().rev().enumerate() {
            let place = Rect::from_min_size(
                free.left_bottom() + vec2(column as f32 * (size.x + GAP), -size.y),
                size,
            );
            let is_onward = onward == 1 && *action == card.buttons[0].0;
            if theme::button(
                ui,
                place,
                kiosk.language.say(key),
                is_onward,
                kiosk.flow.allows(*action),
            ) {
                pressed = Some(*action);
            }
        }
        free.max.y -= size.y + GAP;
    }
    pressed
}

/// A press does what the first button does, and a long press what the last does. With an avatar on
/// show, a press changes its look instead, and a long press keeps it.
fn switch(ui: &mut Ui, kiosk: &mut Kiosk, card: &Card, free: &mut Rect) -> Option<Action> {
    let (stroke, language) = (kiosk.switch.read(ui.ctx()), kiosk.language);
    let (first, last) = (card.buttons.first()?, card.buttons.last()?);
    let (press, hold) = match first.0 {
        Action::Keep => (Some((None, "button.next_look")), Some(first)),
        Action::Cancel => (None, Some(first)),
        action => (Some((Some(action), first.1)), (last != first).then_some(last)),
    };
    if kiosk.switch.is_used {
        let uses = [
            press.map(|(_, key)| ("visit.key", key)),
            hold.map(|(_, key)| ("visit.held_key", *key)),
        ];
        let uses = Vec::from_iter(
            uses.into_iter().flatten().map(|(how, what)| language.fill(how, language.say(what))),
        );
        free.max.y -= 24.0;
        let line = free.with_min_y(free.max.y + 8.0).with_max_y(free.max.y + 32.0);
        within(ui, line, Align::Center, |ui| {
            ui.label(theme::remark(&uses.join("  ·  ")).size(19.0))
        });
    }
    match (stroke?, press) {
        (Stroke::Press, Some((None, _))) => {
            kiosk.panel.next_look();
            None
        }
        (Stroke::Press, _) => press?.0,
        (Stroke::Hold, _) => hold.map(|(action, _)| *action),
    }
}

fn qr_code(ui: &mut Ui, link: &str) {
    /// The white border that readers need, in modules.
    const QUIET: usize = 4;
    let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::M) else { return };
    let (width, room) = (code.width(), ui.available_size().min_elem() - GAP);
    let module =
        (room * ui.pixels_per_point() / (width + 2 * QUIET) as f32).floor() / ui.pixels_per_point();
    let (square, response) = ui.allocate_exact_size(
        Vec2::splat(module * (width + 2 * QUIET) as f32),
        egui::Sense::hover(),
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, link));
    let mut mesh = egui::Mesh::default();
    mesh.add_colored_rect(square, Color32::WHITE);
    for (index, _) in code
        .to_colors()
        .into_iter()
        .enumerate()
        .filter(|(_, colour)| *colour == qrcode::Color::Dark)
    {
        let corner = square.min
            + vec2((index % width + QUIET) as f32, (index / width + QUIET) as f32) * module;
        mesh.add_colored_rect(Rect::from_min_size(corner, Vec2::splat(module)), Color32::BLACK);
    }
    ui.painter().add(mesh);
}
