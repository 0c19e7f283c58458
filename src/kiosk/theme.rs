//! The booth's colours, type and buttons.

use egui::{Button, Color32, Context, FontId, Response, RichText, Ui, vec2};

pub const BACKGROUND: Color32 = Color32::from_rgb(24, 30, 46);
pub const RAISED: Color32 = Color32::from_rgb(58, 70, 98);
pub const TEXT: Color32 = Color32::from_rgb(244, 246, 250);
pub const QUIET: Color32 = Color32::from_rgb(186, 196, 216);
pub const GO: Color32 = Color32::from_rgb(84, 224, 176);
pub const NOTICE: Color32 = Color32::from_rgb(255, 204, 92);

/// Screens are laid out for this many points along their shorter side, and scaled to the window.
const SHORT_SIDE: f32 = 720.0;
pub const BUTTON_SIZE: egui::Vec2 = vec2(168.0, 64.0);

pub fn apply(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.selection.bg_fill = GO;
        style.visuals.widgets.inactive.bg_fill = RAISED;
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
    RichText::new(text).font(FontId::proportional(38.0))
}

pub fn remark(text: &str) -> RichText {
    RichText::new(text).font(FontId::proportional(20.0)).color(QUIET)
}

/// A screen has at most one `primary` button: the way onward.
pub fn button(ui: &mut Ui, text: &str, primary: bool, enabled: bool) -> Response {
    let (fill, ink) = if primary && enabled { (GO, BACKGROUND) } else { (RAISED, TEXT) };
    let button = Button::new(RichText::new(text).font(FontId::proportional(24.0)).color(ink));
    let button = button.fill(fill).corner_radius(BUTTON_SIZE.y / 2.0).min_size(BUTTON_SIZE);
    ui.add_enabled(enabled, button)
}
