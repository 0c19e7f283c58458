//! A card of 4×6 inches for a photo printer: the portrait, a few words, and a QR code.

use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::buffer::ConvertBuffer;
use image::{Rgba, RgbaImage, imageops};
use qrcode::{EcLevel, QrCode};

use super::picture::save_jpeg;
use super::{ExportError, stamp_for};
use crate::avatar::{Animator, Avatar, AvatarBuilder};
use crate::branding::{Palette, Srgb, Typeface};
use crate::language::Language;
use crate::scene::{FrameArea, SceneRenderer, Shot};

const PIXELS_PER_INCH: u16 = 300;
const SIZE: UVec2 = UVec2::new(1200, 1800);
const PORTRAIT_HEIGHT_PX: u32 = 1340;
const PORTRAIT_SIZE: UVec2 = UVec2::new(SIZE.x, PORTRAIT_HEIGHT_PX);
/// Printing without a border cuts off up to 3 mm, so nothing that matters is within twice that of an edge.
const MARGIN_PX: u32 = 72;
const QR_SIDE_PX: u32 = SIZE.y - PORTRAIT_HEIGHT_PX - 2 * MARGIN_PX;
const HEADLINE_PX: f32 = 104.0;
const LINE_PX: f32 = 52.0;
const LINE_SPACING: f32 = 1.22;
const PAPER: Rgba<u8> = Rgba([u8::MAX; 4]);

pub struct Card<'a> {
    pub language: &'a Language,
    /// Up to three fit under the headline.
    pub lines: &'a [String],
    /// What the QR code leads to. Without one, the words are in the middle.
    pub url: Option<&'a str>,
}

impl Card<'_> {
    /// Writes it as a JPEG, which states its size on paper. The `builder` has made the avatar.
    pub fn save(
        &self,
        path: &Path,
        avatar: &Arc<Avatar>,
        builder: &AvatarBuilder,
        renderer: &mut SceneRenderer,
    ) -> Result<(), ExportError> {
        let mut card = RgbaImage::from_pixel(SIZE.x, SIZE.y, PAPER);
        let mut words_px = SIZE.x - 2 * MARGIN_PX;
        if let Some(url) = self.url {
            draw_qr_code(&mut card, url)?;
            words_px -= QR_SIDE_PX + MARGIN_PX;
        }
        let branding = &builder.catalogue.branding;
        let letters = self.headline().to_owned() + &self.lines.concat();
        let typeface = Typeface::load(&builder.pack, branding, self.language, &letters)?;
        self.draw_words(&mut card, &typeface, branding.palette, words_px as f32);
        let portrait = stamp_for(avatar, PORTRAIT_SIZE)(draw_portrait(avatar, renderer)?);
        imageops::replace(&mut card, &portrait, 0, 0);
        save_jpeg(path, &card.convert(), Some(PIXELS_PER_INCH))
    }

    fn headline(&self) -> &str {
        self.language.text("card.headline")
    }

    fn draw_words(
        &self,
        card: &mut RgbaImage,
        typeface: &Typeface,
        palette: Palette,
        room_px: f32,
    ) {
        let ink = Srgb::WHITE.ink_among([palette.background, palette.accent, palette.text]);
        let light_ink = Srgb::WHITE.ink_among([ink.mixed(Srgb::WHITE, 0.25), ink]);
        let lines = self.lines.iter().map(|line| (&**line, LINE_PX, light_ink));
        let rows = Vec::from_iter([(self.headline(), HEADLINE_PX, ink)].into_iter().chain(lines));
        let height_px: f32 = rows.iter().map(|(_, size_px, _)| LINE_SPACING * size_px).sum();
        let mut top_px = (PORTRAIT_HEIGHT_PX + SIZE.y) as f32 / 2.0 - height_px / 2.0;
        for (text, size_px, ink) in rows {
            let width = typeface.width(text);
            // A long line is set smaller, so that it fits.
            let fitted_px = size_px.min(room_px / width);
            let indent_px =
                if self.url.is_some() { 0.0 } else { (room_px - width * fitted_px) / 2.0 };
            let corner =
                Vec2::new(MARGIN_PX as f32 + indent_px, top_px + (size_px - fitted_px) / 2.0);
            typeface.draw(card, text, corner, fitted_px, ink);
            top_px += LINE_SPACING * size_px;
        }
    }
}

/// In an upper and a lower half, which takes 100 MB less on a software device.
fn draw_portrait(
    avatar: &Arc<Avatar>,
    renderer: &mut SceneRenderer,
) -> Result<RgbaImage, ExportError> {
    let (posed, half_size) = (Animator::portrait(avatar.clone()), PORTRAIT_SIZE / UVec2::new(1, 2));
    let mut portrait = RgbaImage::new(PORTRAIT_SIZE.x, PORTRAIT_SIZE.y);
    for (top_px, middle_y) in [(0, 1.0), (half_size.y, 0.0)] {
        let area = FrameArea { middle: Vec2::new(0.5, middle_y), size: Vec2::new(1.0, 2.0) };
        let half = renderer.render_image(&posed, Shot { area, ..Shot::FACE }, half_size)?;
        imageops::replace(&mut portrait, &half, 0, top_px.into());
    }
    Ok(portrait)
}

/// In the bottom right corner. The card's margin is the white border that readers need.
fn draw_qr_code(card: &mut RgbaImage, url: &str) -> Result<(), ExportError> {
    let code =
        QrCode::with_error_correction_level(url, EcLevel::M).map_err(|_| ExportError::QrCode)?;
    let modules = code.width() as u32;
    let side_px = QR_SIDE_PX / modules * modules;
    let corner = SIZE - MARGIN_PX - UVec2::new(side_px, (QR_SIDE_PX + side_px) / 2);
    let picture = RgbaImage::from_fn(side_px, side_px, |x, y| {
        let [column, row] = [x, y].map(|at| (at * modules / side_px) as usize);
        code[(column, row)].select(Rgba([0, 0, 0, u8::MAX]), PAPER)
    });
    imageops::replace(card, &picture, corner.x.into(), corner.y.into());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::{Blending, Look, builder_for_tests};

    #[test]
    fn portrait_in_halves_is_the_whole_one_in_every_row() {
        let builder = builder_for_tests();
        let look = Look::for_host(&builder.catalogue);
        let avatar = builder.build(&builder.fit_host().unwrap(), &look, Blending::Baked);
        let avatar = Arc::new(avatar.unwrap());
        let renderer = &mut SceneRenderer::new(crate::gpu::for_tests());
        let halves = draw_portrait(&avatar, renderer).unwrap();
        let whole = renderer.render_image(&Animator::portrait(avatar), Shot::FACE, PORTRAIT_SIZE);
        let row_bytes = 4 * PORTRAIT_SIZE.x as usize;
        for (y, rows) in halves.chunks(row_bytes).zip(whole.unwrap().chunks(row_bytes)).enumerate()
        {
            let gaps = rows.0.iter().zip(rows.1).map(|(a, b)| f32::from(a.abs_diff(*b)));
            let mean = gaps.sum::<f32>() / row_bytes as f32;
            assert!(mean < 1.5, "row {y} differs by {mean}");
        }
    }
}
