//! The controls of the visitor's screens. Each has an icon, a picture or a colour, so that none needs
//! reading, and each returns whether it was pressed, as far as the press guard lets that count.

use std::sync::Arc;

use egui::epaint::RectShape;
use egui::{
    Align2, Color32, FontId, Galley, Id, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind,
    TextureId, Ui, Vec2, WidgetInfo, vec2,
};

use super::{press_guard, widgets};
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{Colours, GAP, Themed};

pub const SMALL_BUTTON: Vec2 = vec2(92.0, 80.0);
pub const CORNER_RADIUS: f32 = 20.0;
/// All of a texture.
pub const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
/// A control shrinks by this much under a finger.
const PRESSED: f32 = 3.0;

/// How much a button stands out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    /// The way on. A screen has at most one.
    Primary,
    Plain,
    /// What it does cannot be undone.
    Danger,
    OverStage,
    /// Of a tab: the open one, and the others.
    Open,
    Closed,
}

/// What a tile shows.
#[derive(Clone, Copy)]
pub enum TileFace {
    /// A texture, and the part of it to show.
    Picture(TextureId, Rect),
    /// A whole texture of something that plays, with the name along its foot.
    Clip(TextureId),
    Colour(Color32),
    Icon(Icon),
    /// With the item's name under it.
    NamedIcon(Icon),
}

impl Tone {
    fn fill_and_ink(self, colours: Colours, is_enabled: bool) -> [Color32; 2] {
        match self {
            _ if !is_enabled => [colours.raised, colours.muted],
            Self::Primary => [colours.accent, colours.on_accent],
            Self::Plain => [colours.raised, colours.text],
            Self::Danger => [colours.danger, colours.background],
            Self::OverStage => [colours.background, colours.text],
            Self::Open => [colours.text, colours.background],
            Self::Closed => [Color32::TRANSPARENT, colours.muted],
        }
    }
}

/// A button that fills `place`, with its icon before its text.
pub fn large_button(
    ui: &mut Ui,
    place: Rect,
    icon: Icon,
    text: &str,
    tone: Tone,
    is_enabled: bool,
) -> bool {
    const ICON_SIZE: f32 = 40.0;
    control_at(ui, place, text, tone, is_enabled, |ui, shape, [fill, ink]| {
        ui.painter().rect_filled(shape, shape.height() / 2.0, fill);
        let galley =
            fitted(ui, text, 32.0, place.width() - ICON_SIZE - GAP - 0.5 * place.height(), ink);
        let content =
            Rect::from_center_size(place.center(), galley.size() + vec2(ICON_SIZE + GAP, 0.0));
        icon.paint(
            ui.painter(),
            content.left_center() + vec2(ICON_SIZE / 2.0, 0.0),
            ICON_SIZE,
            ink,
        );
        ui.painter().galley(content.min + vec2(ICON_SIZE + GAP, 0.0), galley, ink);
    })
}

/// A button or a tab that fills `place`, with its icon above its text.
pub fn small_button(
    ui: &mut Ui,
    place: Rect,
    icon: Icon,
    text: &str,
    tone: Tone,
    is_enabled: bool,
) -> bool {
    control_at(ui, place, text, tone, is_enabled, |ui, shape, [fill, ink]| {
        ui.painter().rect_filled(shape, CORNER_RADIUS, fill);
        paint_named_icon(ui, place, icon, text, ink);
    })
}

/// One of several items, as the next widget of a row. `name` is what a screen reader calls it.
pub fn tile(
    ui: &mut Ui,
    size: Vec2,
    face: TileFace,
    name: &str,
    is_chosen: bool,
) -> (Response, bool) {
    let (place, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_chosen, name));
    let is_swatch = matches!(face, TileFace::Colour(_) | TileFace::Icon(_));
    let radius = if is_swatch { size.x / 2.0 } else { CORNER_RADIUS };
    let shape =
        place.shrink(if is_chosen || response.is_pointer_button_down_on() { 7.0 } else { 4.0 });
    if ui.is_rect_visible(place) {
        let (painter, plain) = (ui.painter(), |fill| RectShape::filled(shape, radius - 5.0, fill));
        painter.add(match face {
            TileFace::Picture(texture, part) => plain(Color32::WHITE).with_texture(texture, part),
            TileFace::Clip(texture) => plain(Color32::WHITE).with_texture(texture, WHOLE),
            TileFace::Colour(colour) => RectShape {
                stroke: Stroke::new(1.5, ui.colours().muted),
                stroke_kind: StrokeKind::Inside,
                ..plain(colour)
            },
            TileFace::Icon(_) | TileFace::NamedIcon(_) => plain(ui.colours().raised),
        });
        match face {
            TileFace::Icon(icon) => {
                icon.paint(painter, place.center(), 0.5 * size.x, ui.colours().text)
            }
            TileFace::NamedIcon(icon) => paint_named_icon(ui, shape, icon, name, ui.colours().text),
            TileFace::Clip(_) => {
                paint_play_mark(ui, shape);
                paint_caption(ui, shape, name);
            }
            TileFace::Picture(..) | TileFace::Colour(_) => {}
        }
        if is_chosen {
            painter.rect_stroke(
                place,
                radius,
                Stroke::new(5.0, ui.colours().accent),
                StrokeKind::Inside,
            );
        }
    }
    let is_pressed = press_guard::clicked(&response, name);
    (response, is_pressed)
}

/// Shows what a long press of the single key would choose.
pub fn key_mark(ui: &Ui, around: Rect, radius: f32) {
    ui.painter().rect_stroke(
        around.expand(3.0),
        radius + 3.0,
        Stroke::new(4.0, ui.colours().notice),
        StrokeKind::Outside,
    );
}

/// The same for a list or a slider, which may lie against the edge of what scrolls. An open one is tinted.
pub fn key_mark_within(ui: &Ui, place: Rect, is_open: bool) {
    let fill =
        if is_open { ui.colours().notice.gamma_multiply(0.16) } else { Color32::TRANSPARENT };
    ui.painter().rect(
        place.intersect(ui.clip_rect()),
        CORNER_RADIUS,
        fill,
        Stroke::new(4.0, ui.colours().notice),
        StrokeKind::Inside,
    );
}

/// A label in the middle of `place`, made smaller if it would not fit.
pub fn one_line(ui: &mut Ui, place: Rect, text: &str, size: f32, colour: Color32) {
    let galley = fitted(ui, text, size, place.width(), colour);
    label(ui, Align2::CENTER_CENTER.align_size_within_rect(galley.size(), place), galley);
}

/// Text that has been laid out to fill `place`.
pub fn label(ui: &mut Ui, place: Rect, galley: Arc<Galley>) {
    let response = ui.interact(place, Id::unique(("label", galley.text())), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, galley.text()));
    ui.painter().galley(place.min - galley.rect.min.to_vec2(), galley, ui.colours().text);
}

pub fn fitted(ui: &Ui, text: &str, size: f32, width: f32, colour: Color32) -> Arc<Galley> {
    let at_size =
        |size: f32| ui.painter().layout_no_wrap(text.into(), FontId::proportional(size), colour);
    let whole = at_size(size);
    if whole.size().x <= width {
        whole
    } else {
        at_size((size * width / whole.size().x).floor().max(1.0))
    }
}

fn control_at(
    ui: &mut Ui,
    place: Rect,
    name: &str,
    tone: Tone,
    is_enabled: bool,
    paint: impl FnOnce(&Ui, Rect, [Color32; 2]),
) -> bool {
    let builder = widgets::placed_at(place);
    let ui = ui.new_child(if is_enabled { builder } else { builder.disabled() });
    let response = ui.interact(place, ui.scope_id().with(name), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, is_enabled, name));
    let shape = place.shrink(if response.is_pointer_button_down_on() { PRESSED } else { 0.0 });
    paint(&ui, shape, tone.fill_and_ink(ui.colours(), is_enabled));
    press_guard::clicked(&response, name)
}

fn paint_play_mark(ui: &Ui, picture: Rect) {
    const RADIUS: f32 = 16.0;
    let middle = picture.left_top() + Vec2::splat(RADIUS + 4.0);
    ui.painter().circle_filled(middle, RADIUS, ui.colours().background);
    Icon::Play.paint(ui.painter(), middle, 1.2 * RADIUS, ui.colours().text);
}

fn paint_caption(ui: &Ui, picture: Rect, name: &str) {
    let galley = fitted(ui, name, 17.0, picture.width() - 20.0, ui.colours().text);
    let middle = picture.center_bottom() - vec2(0.0, 8.0 + galley.size().y / 2.0);
    let place = Rect::from_center_size(middle, galley.size());
    ui.painter().rect_filled(place.expand2(vec2(7.0, 2.0)), CORNER_RADIUS, ui.colours().background);
    ui.painter().galley(place.min, galley, ui.colours().text);
}

fn paint_named_icon(ui: &Ui, place: Rect, icon: Icon, name: &str, ink: Color32) {
    icon.paint(ui.painter(), place.center() - vec2(0.0, 11.0), 38.0, ink);
    let galley = fitted(ui, name, 17.0, place.width() - 8.0, ink);
    ui.painter().galley(place.center() + vec2(0.0, 22.0) - galley.size() / 2.0, galley, ink);
}
