//! The icons of the visitor's screens, which are glyphs of the pack's Phosphor font.

use egui::{Align2, Color32, FontFamily, FontId, Painter, Pos2, Vec2};

use super::theme::SIGN_RED;

/// An icon with this bit, which no code point has, is struck through.
const STRUCK: u32 = 1 << 24;

/// Each is its glyph's code point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[repr(u32)]
pub enum Icon {
    Again = 0xe038,
    Back = 0xe058,
    Bin = 0xe4a6,
    Body = 0xe3a8,
    Bulb = 0xe2dc,
    Camera = 0xe10e,
    Check = 0xe182,
    Clock = 0xe19a,
    Cross = 0xe4f6,
    Dancer = 0xed5c,
    Dice = 0xe1ee,
    Face = 0xe436,
    FaceScan = 0xe6fc,
    Forward = 0xe06c,
    Glasses = 0xe7ba,
    Globe = 0xe288,
    Hair = 0xeae0,
    Home = 0xe2c2,
    Information = 0xe2ce,
    Landscape = 0xe7ae,
    Outfit = 0xe670,
    Palette = 0xe6c8,
    Person = 0xe4c2,
    Phone = 0xe1e0,
    Photo = 0xe2ca,
    Play = 0xe3d0,
    Rescan = 0xe756,
    Screen = 0xe32e,
    Sliders = 0xe434,
    Sun = 0xe472,
    Touch = 0xec90,
    Turn = 0xec92,
    Video = 0xe4da,
    Wait = 0xe2b8,
    Walker = 0xe73a,
    Warning = 0xe4e0,
    Wifi = 0xe4ea,
    Wind = 0xe5d2,
    Wink = 0xe666,
    NoCamera = 0xe9b2 | STRUCK,
    NoGlasses = 0xe7ba | STRUCK,
    NoGlobe = 0xe288 | STRUCK,
    NoLight = 0xe2dc | STRUCK,
    NoVideo = 0xe4da | STRUCK,
    /// This is an emoji, so that it shows also while there is no pack.
    Repair = '🔧' as u32,
}

impl Icon {
    pub fn family() -> FontFamily {
        FontFamily::Name("icons".into())
    }

    pub fn glyph(self) -> char {
        char::from_u32(self as u32 & !STRUCK).unwrap_or_default()
    }

    /// Without the pack's font it paints nothing.
    pub fn paint(self, painter: &Painter, middle: Pos2, size: f32, colour: Color32) {
        let font = FontId::new(size, Self::family());
        if painter.fonts_mut(|fonts| fonts.has_glyph(&font, self.glyph())) {
            painter.text(middle, Align2::CENTER_CENTER, self.glyph(), font, colour);
        }
        if self as u32 & STRUCK != 0 {
            let half = Vec2::splat(0.45 * size);
            painter.line_segment([middle - half, middle + half], (0.12 * size, SIGN_RED));
        }
    }
}
