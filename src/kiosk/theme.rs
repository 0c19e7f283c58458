//! The booth's colours, type and spacing. Sizes are in egui's points.

use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, Id, Painter, RichText, TextStyle, Ui,
    vec2,
};

use super::icon::Icon;
use crate::branding::{self, Branding, Palette, Srgb};
use crate::language::Language;
use crate::pack::{Pack, PackError};

/// Signs and warnings are in these colours at every event, so that they are always clear.
pub const SIGN: Color32 = colour_of(Palette::BUILT_IN.notice);
pub const SIGN_RED: Color32 = colour_of(Palette::BUILT_IN.danger);
pub const SIGN_WHITE: Color32 = colour_of(Palette::BUILT_IN.text);
pub const SIGN_INK: Color32 = colour_of(Palette::BUILT_IN.background);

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

const ICON_FONT: &str = "Phosphor-Bold";
const EVENTS_FONT: &str = "event";

/// The event's [`Palette`], as egui takes it.
#[derive(Clone, Copy)]
pub struct Colours {
    pub background: Color32,
    pub raised: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub notice: Color32,
    pub danger: Color32,
}

/// Whatever draws can ask for the colours that were last [applied](apply).
pub trait Themed {
    fn colours(&self) -> Colours;
}

impl Themed for Context {
    fn colours(&self) -> Colours {
        let palette: Palette = self.data(|data| data.get_temp(Id::NULL)).unwrap_or_default();
        Colours {
            background: colour_of(palette.background),
            raised: colour_of(palette.raised),
            text: colour_of(palette.text),
            muted: colour_of(palette.muted),
            accent: colour_of(palette.accent),
            on_accent: colour_of(palette.on_accent),
            notice: colour_of(palette.notice),
            danger: colour_of(palette.danger),
        }
    }
}

impl Themed for Ui {
    fn colours(&self) -> Colours {
        self.ctx().colours()
    }
}

impl Themed for Painter {
    fn colours(&self) -> Colours {
        self.ctx().colours()
    }
}

const fn colour_of(Srgb([r, g, b]): Srgb) -> Color32 {
    Color32::from_rgb(r, g, b)
}

pub fn apply(context: &Context, palette: Palette) {
    context.data_mut(|data| data.insert_temp(Id::NULL, palette));
    let colours = context.colours();
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.selection.bg_fill = colours.accent.gamma_multiply(0.6);
        style.visuals.widgets.inactive.bg_fill = colours.raised;
        style.visuals.text_edit_bg_color = Some(colours.raised);
        style.visuals.extreme_bg_color = colours.background;
        style.visuals.weak_text_color = Some(colours.muted);
        style.spacing.item_spacing = vec2(8.0, 10.0);
        style.spacing.button_padding = vec2(16.0, 8.0);
        style.spacing.icon_width = 30.0;
        style.spacing.icon_width_inner = 20.0;
        style.spacing.icon_spacing = 10.0;
        style.visuals.widgets.inactive.fg_stroke = (3.0, colours.text).into();
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, egui::FontId::proportional(21.0));
        }
        style.interaction.selectable_labels = false;
        style.visuals.widgets.noninteractive.fg_stroke.color = colours.text;
        for touched in [&mut style.visuals.widgets.hovered, &mut style.visuals.widgets.active] {
            touched.fg_stroke.color = colours.text;
            touched.bg_fill = colours.raised;
        }
    });
}

/// The fonts that have been read, from which each language takes its own order.
pub struct Fonts {
    definitions: FontDefinitions,
    /// The names of those that egui was last given, before its own.
    applied: Option<Vec<&'static str>>,
}

impl Default for Fonts {
    fn default() -> Self {
        Self { definitions: built_in_fonts(), applied: None }
    }
}

impl Fonts {
    pub fn add_pack(&mut self, pack: &Pack) -> Result<(), PackError> {
        self.applied = None;
        for name in [ICON_FONT, Pack::TEXT_FONT].into_iter().chain(Pack::OTHER_FONTS) {
            self.definitions
                .font_data
                .insert(name.into(), FontData::from_owned(pack.font(name)?).into());
        }
        Ok(())
    }

    pub fn set_event(&mut self, branding: &Branding) {
        self.applied = None;
        self.definitions.font_data.remove(EVENTS_FONT);
        let font = branding.font.iter().map(|file| FontData::from_owned(file.to_vec()).into());
        self.definitions.font_data.extend(font.map(|font| (EVENTS_FONT.into(), font)));
    }

    /// It takes effect from the next frame on, and costs nothing if nothing has changed.
    pub fn apply(&mut self, context: &Context, language: &Language) {
        let is_read = |name: &&str| self.definitions.font_data.contains_key(*name);
        let order = [EVENTS_FONT].into_iter().chain(branding::pack_fonts(language));
        let order = Vec::from_iter(order.filter(is_read));
        if self.applied.as_ref() == Some(&order) {
            return;
        }
        let icons = Vec::from_iter([ICON_FONT].into_iter().filter(is_read));
        let mut fonts = self.definitions.clone();
        for (family, names) in [(FontFamily::Proportional, &order), (Icon::family(), &icons)] {
            fonts
                .families
                .entry(family)
                .or_default()
                .splice(..0, names.iter().map(|name| name.to_string()));
        }
        context.set_fonts(fonts);
        self.applied = Some(order);
    }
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
    RichText::new(text).size(26.0).weak()
}
