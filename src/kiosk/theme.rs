//! The booth's colours, type and spacing. Sizes are in egui's points.

use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, RichText, TextStyle, vec2};

use super::icon::Icon;
use crate::pack::{Pack, PackError};

pub const BACKGROUND: Color32 = Color32::from_rgb(24, 21, 52);
pub const RAISED: Color32 = Color32::from_rgb(64, 59, 116);
pub const TEXT: Color32 = Color32::from_rgb(250, 248, 255);
pub const MUTED: Color32 = Color32::from_rgb(203, 199, 232);
pub const ACCENT: Color32 = Color32::from_rgb(84, 232, 182);
pub const NOTICE: Color32 = Color32::from_rgb(255, 206, 84);
pub const DANGER: Color32 = Color32::from_rgb(255, 128, 128);

/// Screens are laid out for this many points along their shorter side, and scaled to the window.
const SHORT_SIDE: f32 = 720.0;
/// Text is unreadable below this range, and its glyphs outgrow the font atlas above it.
const ZOOM_RANGE: [f32; 2] = [0.25, 8.0];
pub const MARGIN: f32 = 28.0;
pub const GAP: f32 = 12.0;
/// Between the edge of the screen and what lies over the stage.
pub const INSET: f32 = 18.0;
pub const SHEET_RADIUS: f32 = 32.0;
pub const BUTTON_HEIGHT: f32 = 84.0;
/// The least that a finger needs.
pub const TOUCH_SIZE: f32 = 56.0;

pub fn apply(context: &Context) {
    context.set_fonts(built_in_fonts());
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.selection.bg_fill = ACCENT.gamma_multiply(0.6);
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

/// Takes the typeface and the icons from the pack, from the next frame on.
pub fn load_fonts(context: &Context, pack: &Pack) -> Result<(), PackError> {
    let mut fonts = built_in_fonts();
    for (family, name) in
        [(FontFamily::Proportional, Pack::TEXT_FONT), (Icon::family(), "Phosphor-Bold")]
    {
        fonts.font_data.insert(name.into(), FontData::from_owned(pack.font(name)?).into());
        fonts.families.entry(family).or_default().insert(0, name.into());
    }
    context.set_fonts(fonts);
    Ok(())
}

/// They serve until the pack is installed, and for any letter that its typeface lacks.
fn built_in_fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    fonts.families.insert(Icon::family(), fonts.families[&FontFamily::Proportional].clone());
    fonts
}

/// Scales the screens to the window, from the next frame on. Returns whether they fit in this one.
pub fn fit_to_window(context: &Context) -> bool {
    let fill = context.content_rect().size().min_elem() / SHORT_SIDE;
    if (fill - 1.0).abs() > 0.01 {
        context.set_zoom_factor((context.zoom_factor() * fill).clamp(ZOOM_RANGE[0], ZOOM_RANGE[1]));
    }
    fill > 0.8
}

pub fn headline(text: &str) -> RichText {
    RichText::new(text).size(40.0)
}

pub fn remark(text: &str) -> RichText {
    RichText::new(text).size(26.0).color(MUTED)
}
