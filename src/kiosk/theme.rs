//! The booth's colours, type and buttons.

use egui::{
    Align, Button, Color32, Context, Layout, Rect, RichText, TextStyle, Ui, UiBuilder, vec2,
};

pub const BACKGROUND: Color32 = Color32::from_rgb(24, 30, 46);
pub const RAISED: Color32 = Color32::from_rgb(58, 70, 98);
pub const TEXT: Color32 = Color32::from_rgb(244, 246, 250);
pub const QUIET: Color32 = Color32::from_rgb(186, 196, 216);
pub const GO: Color32 = Color32::from_rgb(84, 224, 176);
pub const NOTICE: Color32 = Color32::from_rgb(255, 204, 92);

/// Screens are laid out for this many points along their shorter side, and scaled to the window.
const SHORT_SIDE: f32 = 720.0;
pub const MARGIN: f32 = 28.0;
pub const GAP: f32 = 12.0;
pub const BUTTON_HEIGHT: f32 = 76.0;
/// The least that a finger needs.
const TOUCH: f32 = 56.0;

pub fn apply(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.selection.bg_fill = GO.gamma_multiply(0.6);
        style.visuals.widgets.inactive.bg_fill = RAISED;
        style.spacing.item_spacing = vec2(8.0, 10.0);
        style.spacing.button_padding = vec2(16.0, 8.0);
        style.spacing.icon_width = 30.0;
        style.spacing.icon_width_inner = 20.0;
        style.spacing.icon_spacing = 10.0;
        style.visuals.widgets.inactive.fg_stroke = (3.0, TEXT).into();
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, egui::FontId::proportional(21.0));
        }
        style.interaction.selectable_labels = false;
        style.visuals.override_text_color = Some(TEXT);
    });
}

pub fn fit_to_window(context: &Context) {
    let wanted = context.zoom_factor() * context.content_rect().size().min_elem() / SHORT_SIDE;
    if (wanted / context.zoom_factor() - 1.0).abs() > 0.01 {
        context.set_zoom_factor(wanted.clamp(0.25, 8.0));
    }
}

pub fn headline(text: &str) -> RichText {
    RichText::new(text).size(40.0)
}

pub fn remark(text: &str) -> RichText {
    RichText::new(text).size(26.0).color(QUIET)
}

/// Lays widgets out from the top of `area`.
pub fn within<T>(ui: &mut Ui, area: Rect, align: Align, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.scope_builder(UiBuilder::new().max_rect(area).layout(Layout::top_down(align)), add).inner
}

/// A screen has at most one button that is the way onward. Each of these returns whether it was pressed.
pub fn button(ui: &mut Ui, place: Rect, text: &str, is_onward: bool, is_enabled: bool) -> bool {
    let (fill, ink) = if is_onward && is_enabled { (GO, BACKGROUND) } else { (RAISED, TEXT) };
    let button = Button::new(RichText::new(text).size(29.0).color(ink)).fill(fill);
    let builder = UiBuilder::new().max_rect(place);
    let builder = if is_enabled { builder } else { builder.disabled() };
    ui.scope_builder(builder, |ui| ui.put(place, button.corner_radius(place.height() / 2.0)))
        .inner
        .clicked()
}

/// One of several choices. The chosen one is dark on light, and the rest are light on dark.
pub fn chip(ui: &mut Ui, text: &str, is_chosen: bool) -> bool {
    pill(ui, text, if is_chosen { [TEXT, BACKGROUND] } else { [RAISED, TEXT] }, is_chosen)
}

/// The way onward, among chips.
pub fn onward_chip(ui: &mut Ui, text: &str) -> bool {
    pill(ui, text, [GO, BACKGROUND], false)
}

fn pill(ui: &mut Ui, text: &str, [fill, ink]: [Color32; 2], is_chosen: bool) -> bool {
    let button = Button::new(RichText::new(text).size(22.0).color(ink)).selected(is_chosen);
    let button = button.wrap_mode(egui::TextWrapMode::Extend).min_size(egui::Vec2::splat(TOUCH));
    ui.add(button.fill(fill).corner_radius(TOUCH / 2.0)).clicked()
}

/// The chosen one is underlined.
pub fn tab(ui: &mut Ui, text: &str, is_chosen: bool) -> bool {
    let button =
        Button::new(RichText::new(text).size(24.0).color(if is_chosen { TEXT } else { QUIET }))
            .selected(is_chosen);
    let response = ui.add(
        button
            .wrap_mode(egui::TextWrapMode::Extend)
            .fill(BACKGROUND)
            .min_size(egui::Vec2::splat(TOUCH)),
    );
    if is_chosen {
        ui.painter().hline(response.rect.x_range(), response.rect.max.y, (5.0, GO));
    }
    response.clicked()
}

/// `name` is what a screen reader calls it.
pub fn symbol_button(ui: &mut Ui, symbol: &str, name: &str) -> bool {
    let button = Button::new(RichText::new(symbol).size(24.0).color(QUIET)).fill(BACKGROUND);
    let response = ui.add(button.corner_radius(TOUCH / 2.0).min_size(egui::Vec2::splat(TOUCH)));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
    response.clicked()
}

/// A row of chips, of which one may be `chosen`.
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

pub fn slider(
    ui: &mut Ui,
    text: &str,
    value: &mut f32,
    range: std::ops::RangeInclusive<f32>,
    shows_value: bool,
) -> bool {
    (ui.spacing_mut().slider_width, ui.spacing_mut().interact_size.y) =
        (if shows_value { 200.0 } else { 270.0 }, 48.0);
    ui.add(egui::Slider::new(value, range).show_value(shows_value).trailing_fill(true).text(text))
        .changed()
}
