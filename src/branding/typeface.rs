//! Draws a line of text onto a picture, with each letter from the first font that has it.
//!
//! Letters are set one by one from left to right, so scripts that join them are not shaped.

use ab_glyph::{Font, FontVec, PxScale, ScaleFont};
use glam::Vec2;
use image::{Pixel, Rgba, RgbaImage};

use super::{Branding, Srgb};
use crate::language::Language;
use crate::pack::{Pack, PackError};

/// Of the height of a line, this share is above the baseline.
const ASCENT: f32 = 0.8;
/// The same for the font's em.
const EM: f32 = 0.83;

pub struct Typeface(Vec<FontVec>);

/// The names of the pack's fonts, in the order in which they are asked for a letter. Chinese and Japanese
/// draw some of the same letters differently, so each language names the one that it prefers.
pub fn pack_fonts(language: &Language) -> [&'static str; 3] {
    let mut others = Pack::OTHER_FONTS;
    others.sort_by_key(|name| *name != language.text("language.font"));
    [Pack::TEXT_FONT, others[0], others[1]]
}

impl Typeface {
    /// It loads no more fonts than the `letters` need.
    pub fn load(
        pack: &Pack,
        branding: &Branding,
        language: &Language,
        letters: &str,
    ) -> Result<Self, PackError> {
        let own = branding.font.iter().filter_map(|file| FontVec::try_from_vec(file.to_vec()).ok());
        let mut typeface = Self(own.collect());
        for name in pack_fonts(language) {
            if typeface.first_missing(letters).is_some() {
                typeface.0.extend(FontVec::try_from_vec(pack.font(name)?).ok());
            }
        }
        Ok(typeface)
    }

    /// A letter that none of its fonts has.
    pub fn first_missing(&self, text: &str) -> Option<char> {
        text.chars().find(|letter| !letter.is_control() && self.font_of(*letter).is_none())
    }

    /// As a multiple of the line's height.
    pub fn width(&self, text: &str) -> f32 {
        let advance = |letter| {
            let font = self.font_of(letter)?;
            Some(font.as_scaled(scale(font, 1.0)).h_advance(font.glyph_id(letter)))
        };
        text.chars().filter_map(advance).sum()
    }

    /// `corner` is the top left one of a line that is `height_px` high.
    pub fn draw(
        &self,
        picture: &mut RgbaImage,
        text: &str,
        corner: Vec2,
        height_px: f32,
        ink: Srgb,
    ) {
        let Srgb([r, g, b]) = ink;
        let mut pen = corner + Vec2::Y * ASCENT * height_px;
        for (letter, font) in
            text.chars().filter_map(|letter| Some((letter, self.font_of(letter)?)))
        {
            let (id, scale) = (font.glyph_id(letter), scale(font, height_px));
            let outline = font.outline_glyph(id.with_scale_and_position(scale, (pen.x, pen.y)));
            pen.x += font.as_scaled(scale).h_advance(id);
            let Some(outline) = outline else { continue };
            let first = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let [x, y] =
                    [x.wrapping_add_signed(first.x as i32), y.wrapping_add_signed(first.y as i32)];
                if let Some(pixel) = picture.get_pixel_mut_checked(x, y) {
                    pixel.blend(&Rgba([r, g, b, (255.0 * coverage) as u8]));
                }
            });
        }
    }

    fn font_of(&self, letter: char) -> Option<&FontVec> {
        self.0.iter().find(|font| font.glyph_id(letter).0 != 0)
    }
}

/// ab_glyph scales a font by its own height of a line, which would give each font another size.
fn scale(font: &FontVec, height_px: f32) -> PxScale {
    let line_in_ems = font.units_per_em().map_or(1.0, |units| font.height_unscaled() / units);
    (EM * height_px * line_in_ems).into()
}
