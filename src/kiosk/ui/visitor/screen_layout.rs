//! Draws a [`ScreenDesc`]: its picture, and over that its words and buttons.

use egui::emath::TSTransform;
use egui::{Align, Align2, Rect, Sense, Ui, Vec2, vec2};

use super::regions::Regions;
use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, ScreenLayout, VisitorView};
use super::screen_picture::{self, Pictures};
use super::{key_help, sheet};
use crate::kiosk::flow::Action;
use crate::kiosk::paint;
use crate::kiosk::theme::{GAP, INSET, TOUCH_SIZE, Themed};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::picture_widgets::{self, SMALL_BUTTON, Tone};
use crate::kiosk::ui::single_key::SingleKey;
use crate::kiosk::ui::{press_guard, timeout_warning, widgets};
use crate::mesh::smoothstep;

/// A new screen's words and buttons fade in, and slide up by this far. They can be pressed only later.
const ENTRANCE_S: f32 = 0.3;
const ENTRANCE_SLIDE: f32 = 40.0;
const LOGO_ROOM: Vec2 = vec2(SMALL_BUTTON.x + INSET, SMALL_BUTTON.y);

/// The screen has been shown for `age_s`.
pub fn show(
    ui: &mut Ui,
    mut desc: ScreenDesc,
    view: &VisitorView,
    pictures: Pictures,
    single_key: &mut SingleKey,
    age_s: f32,
) -> Vec<UiCommand> {
    let regions = Regions::of(ui.max_rect());
    screen_picture::show(ui, &desc.picture, regions, pictures, view, age_s);
    if let Some(phrase) = view.caption {
        show_caption(ui, view.language.text(phrase), regions.screen);
    }
    let is_beside_panel =
        desc.layout != ScreenLayout::Banner && !matches!(desc.picture, Picture::None);
    let mut around = if is_beside_panel { regions.subject } else { regions.screen };
    if is_beside_panel && desc.layout == ScreenLayout::Sheet && !regions.is_wide() {
        around.max.y = around.max.y.min(sheet::place(ui, &desc, regions).min.y);
    }
    let screen_layout = desc.layout;
    let warning = view.flow.timeout_warning().filter(|_| !desc.shows_time_left());
    let aside = desc.aside.take();
    let is_welcome = matches!(desc.picture, Picture::Welcome);
    if !is_welcome && aside.is_none() {
        show_logo(ui, &desc, view, regions);
    }
    let keys = std::mem::take(&mut desc.keys);
    let mut pressed = show_corner_buttons(ui, &desc, view, around);
    if let Some(action) = desc.tap_beside {
        let beside = ui.interact(regions.subject, ui.scope_id().with("beside"), Sense::CLICK);
        pressed = pressed.or(press_guard::clicked(&beside, "beside").then_some(action));
    }

    let entered = smoothstep(0.0, ENTRANCE_S, age_s);
    if entered < 1.0 {
        paint::request_frame(ui.ctx());
    }
    // A banner stays where the last one was, as one hint gives way to the next.
    let entered = if desc.layout == ScreenLayout::Banner { 1.0 } else { entered };
    let slide = TSTransform::from_translation(Vec2::DOWN * ENTRANCE_SLIDE * (1.0 - entered));
    let mut words = ui.new_child(widgets::placed_at(regions.screen));
    words.multiply_opacity(entered);
    let mut commands =
        words.with_visual_transform(slide, |ui| show_words(ui, desc, view, regions)).inner;

    // The help for the key and the warning each take their room from the bottom of this.
    let mut free = around.shrink2(vec2(SMALL_BUTTON.x + 2.0 * INSET, INSET));
    match (screen_layout, regions.is_wide()) {
        (ScreenLayout::Banner, true) => {
            free = free.shrink2(vec2(free.max.x + GAP - regions.banner_button().min.x, 0.0))
        }
        (ScreenLayout::Banner, false) => free.max.y = regions.banner_button().min.y - GAP,
        _ => {}
    }
    if is_welcome {
        let mut wide = around.shrink(INSET);
        view.badge.show(ui, &mut wide);
        free.max.y = wide.max.y;
    }
    if let Some(show_aside) = aside {
        // The time-out's warning may come to lie over its foot, but the help for the key may not.
        let foot = if single_key.is_used { key_help::PILL_HEIGHT + GAP } else { 0.0 };
        let place = around.shrink(INSET);
        commands.extend(show_aside(
            ui,
            place.with_min_y(place.min.y + GAP).with_max_y(place.max.y - foot),
        ));
    }
    if single_key.is_used {
        key_help::show(ui, &keys, single_key.held, view.language, &mut free);
    }
    if let Some(warning) = warning {
        timeout_warning::show(ui, warning, free, view.language);
    }
    commands.extend(pressed.map(UiCommand::Act).or(single_key.command(ui.ctx(), keys)));
    commands
}

fn show_words(
    ui: &mut Ui,
    desc: ScreenDesc,
    view: &VisitorView,
    regions: Regions,
) -> Vec<UiCommand> {
    match desc.layout {
        ScreenLayout::Sheet => sheet::show(ui, desc, view, regions),
        ScreenLayout::Banner => {
            show_banner(ui, &desc, regions.screen);
            let button = desc.buttons.first();
            Vec::from_iter(button.and_then(|button| {
                sheet::show_button(ui, regions.banner_button(), button, &desc, view)
            }))
        }
        ScreenLayout::Panel => {
            show_banner(ui, &desc, regions.subject);
            desc.body.map(|body| (body.show)(ui, regions.panel)).unwrap_or_default()
        }
    }
}

/// The headline and its lines, at the top of `area`. Over the stage each has a dark pill behind it.
fn show_banner(ui: &mut Ui, desc: &ScreenDesc, area: Rect) {
    let is_over_stage = !matches!(desc.picture, Picture::Camera(..));
    let width =
        area.width() - 2.0 * if is_over_stage { SMALL_BUTTON.x + 3.0 * INSET } else { INSET };
    let colours = ui.colours();
    let headline = (
        None,
        &desc.headline,
        if desc.layout == ScreenLayout::Banner { 46.0 } else { 34.0 },
        colours.text,
    );
    let lines = desc.lines.iter().map(|line| (line.icon, &line.text, 25.0, colours.muted));
    let small_print = desc.small_print.iter().map(|text| (None, text, 16.0, colours.muted));
    let mut top = area.min.y + 1.5 * INSET;
    for (icon, text, size, colour) in
        [headline].into_iter().chain(lines).chain(small_print).filter(|row| !row.1.is_empty())
    {
        let indent = if icon.is_some() { 1.7 * size } else { 0.0 };
        let galley = picture_widgets::fitted(ui, text, size, width - indent, colour);
        let row = Align2::CENTER_TOP
            .align_size_within_rect(galley.size() + vec2(indent, 0.0), area.with_min_y(top));
        let pill = row.expand2(vec2(0.6 * size, 0.16 * size));
        if is_over_stage {
            ui.painter().rect_filled(pill, pill.height() / 2.0, colours.background);
        }
        if let Some(icon) = icon {
            icon.paint(
                ui.painter(),
                row.left_center() + vec2(0.65 * size, 0.0),
                1.3 * size,
                colours.notice,
            );
        }
        picture_widgets::label(ui, row.with_min_x(row.min.x + indent), galley);
        top = if is_over_stage { pill.max.y + GAP } else { row.max.y + 4.0 };
    }
}

/// It keeps clear of a banner's words, and of the buttons.
fn show_logo(ui: &Ui, desc: &ScreenDesc, view: &VisitorView, regions: Regions) {
    let buttons_height = desc.corner_buttons.len() as f32 * (SMALL_BUTTON.y + GAP);
    let above_buttons = regions.screen.with_max_y(regions.screen.max.y - buttons_height);
    let (corner, area) = match (&desc.picture, desc.layout) {
        (Picture::Camera(..), _) => (Align2::LEFT_BOTTOM, above_buttons),
        (_, ScreenLayout::Panel) => (Align2::RIGHT_TOP, regions.subject),
        _ => (Align2::LEFT_TOP, regions.screen),
    };
    let room = corner.align_size_within_rect(LOGO_ROOM, area.shrink2(vec2(INSET, 1.5 * INSET)));
    view.badge.show_logo(ui, room, corner);
}

fn show_caption(ui: &mut Ui, text: &str, screen: Rect) {
    let galley = picture_widgets::fitted(ui, text, 15.0, screen.width(), ui.colours().notice);
    let place = Rect::from_min_size(screen.min + vec2(8.0, 3.0), galley.size());
    ui.painter().rect_filled(place.expand2(vec2(8.0, 3.0)), 6.0, ui.colours().background);
    picture_widgets::label(ui, place, galley);
}

fn show_corner_buttons(
    ui: &mut Ui,
    desc: &ScreenDesc,
    view: &VisitorView,
    area: Rect,
) -> Option<Action> {
    let corner = area.left_bottom() + vec2(INSET, -INSET);
    if view.flow.allows(Action::OpenPanel) {
        let place = Align2::RIGHT_TOP
            .align_size_within_rect(Vec2::splat(TOUCH_SIZE), ui.max_rect().shrink(INSET));
        let is_pressed = widgets::within(ui, place, Align::Min, |ui| {
            widgets::symbol_button(ui, "⚙", "Operator")
        });
        return is_pressed.then_some(Action::OpenPanel);
    }
    let tone = if matches!(desc.picture, Picture::None | Picture::Camera(..)) {
        Tone::Plain
    } else {
        Tone::OverStage
    };
    let mut pressed = None;
    for (row, &ButtonDesc { action, icon, phrase, .. }) in desc.corner_buttons.iter().enumerate() {
        let top_left = corner - Vec2::DOWN * (SMALL_BUTTON.y + row as f32 * (SMALL_BUTTON.y + GAP));
        let place = Rect::from_min_size(top_left, SMALL_BUTTON);
        if picture_widgets::small_button(
            ui,
            place,
            icon,
            view.language.text(phrase),
            tone,
            view.flow.allows(action),
        ) {
            pressed = Some(action);
        }
        if desc.marked == Some(action) {
            picture_widgets::key_mark(ui, place, picture_widgets::CORNER_RADIUS);
        }
    }
    pressed
}
