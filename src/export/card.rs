//! A card of 4×6 inches for a photo printer: the portrait, a few words, and a QR code.

use std::path::Path;
use std::sync::Arc;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{FloatExt, UVec2, Vec2};
use image::buffer::ConvertBuffer;
use image::{Pixel, Rgb, RgbImage, imageops};
use qrcode::{EcLevel, QrCode};

use super::ExportError;
use super::picture::save_jpeg;
use crate::avatar::{Animator, Avatar};
use crate::pack::Pack;
use crate::scene::{SceneRenderer, Shot};

const PIXELS_PER_INCH: u16 = 300;
const SIZE: UVec2 = UVec2::new(1200, 1800);
const PORTRAIT_HEIGHT_PX: u32 = 1340;
/// Printing without a border cuts off up to 3 mm, so nothing that matters is within twice that of an edge.
const MARGIN_PX: u32 = 72;
const QR_SIDE_PX: u32 = SIZE.y - PORTRAIT_HEIGHT_PX - 2 * MARGIN_PX;
const HEADLINE_PX: f32 = 104.0;
const LINE_PX: f32 = 52.0;
const LINE_SPACING: f32 = 1.22;
const INK: Rgb<u8> = Rgb([24, 21, 52]);
const LIGHT_INK: Rgb<u8> = Rgb([84, 79, 132]);

pub struct Card<'a> {
    pub headline: &'a str,
    /// Up to three fit under the headline.
    pub lines: &'a [String],
    /// What the QR code leads to. Without one, the words are in the middle.
    pub url: Option<&'a str>,
}

impl Card<'_> {
    /// Writes it as a JPEG, which states its size on paper.
    pub fn save(
        &self,
        path: &Path,
        avatar: &Arc<Avatar>,
        pack: &Pack,
        renderer: &mut SceneRenderer,
    ) -> Result<(), ExportError> {
        let mut card = RgbImage::from_pixel(SIZE.x, SIZE.y, Rgb([255; 3]));
        let mut words_px = SIZE.x - 2 * MARGIN_PX;
        if let Some(url) = self.url {
            draw_qr_code(&mut card, url)?;
            words_px -= QR_SIDE_PX + MARGIN_PX;
        }
        let font = pack.font(Pack::TEXT_FONT)?;
        let font = FontRef::try_from_slice(&font).map_err(std::io::Error::other)?;
        self.draw_words(&mut card, &font, words_px as f32);
        let portrait = Animator::portrait(avatar.clone());
        let portrait =
            renderer.render_image(&portrait, Shot::FACE, SIZE.with_y(PORTRAIT_HEIGHT_PX))?;
        imageops::replace(&mut card, &ConvertBuffer::<RgbImage>::convert(&portrait), 0, 0);
        save_jpeg(path, &card, Some(PIXELS_PER_INCH))
    }

    fn draw_words(&self, card: &mut RgbImage, font: &FontRef, room_px: f32) {
        let lines = self.lines.iter().map(|line| (&**line, LINE_PX, LIGHT_INK));
        let rows = Vec::from_iter([(self.headline, HEADLINE_PX, INK)].into_iter().chain(lines));
        let height_px: f32 = rows.iter().map(|(_, size_px, _)| LINE_SPACING * size_px).sum();
        let mut top_px = (PORTRAIT_HEIGHT_PX + SIZE.y) as f32 / 2.0 - height_px / 2.0;
        for (text, size_px, colour) in rows {
            let em_width: f32 = text
                .chars()
                .map(|letter| font.as_scaled(1.0).h_advance(font.glyph_id(letter)))
                .sum();
            // A long line is set smaller, so that it fits.
            let fitted_px = size_px.min(room_px / em_width);
            let indent_px =
                if self.url.is_some() { 0.0 } else { (room_px - em_width * fitted_px) / 2.0 };
            let baseline_px = top_px + font.as_scaled(size_px).ascent();
            draw_text(
                card,
                font,
                text,
                fitted_px,
                Vec2::new(MARGIN_PX as f32 + indent_px, baseline_px),
                colour,
            );
            top_px += LINE_SPACING * size_px;
        }
    }
}

fn draw_text(
    card: &mut RgbImage,
    font: &FontRef,
    text: &str,
    size_px: f32,
    mut pen: Vec2,
    colour: Rgb<u8>,
) {
    for letter in text.chars().map(|letter| font.glyph_id(letter)) {
        let outline = font.outline_glyph(letter.with_scale_and_position(size_px, (pen.x, pen.y)));
        pen.x += font.as_scaled(size_px).h_advance(letter);
        let Some(outline) = outline else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            if let Some(pixel) =
                card.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y)
            {
                pixel.apply2(&colour, |paper, ink| {
                    f32::from(paper).lerp(ink.into(), coverage.min(1.0)) as u8
                });
            }
        });
    }
}

/// In the bottom right corner. The card's margin is the white border that readers need.
fn draw_qr_code(card: &mut RgbImage, url: &str) -> Result<(), ExportError> {
    let code =
        QrCode::with_error_correction_level(url, EcLevel::M).map_err(|_| ExportError::QrCode)?;
    let modules = code.width() as u32;
    let side_px = QR_SIDE_PX / modules * modules;
    let corner = SIZE - MARGIN_PX - UVec2::new(side_px, (QR_SIDE_PX + side_px) / 2);
    let picture = RgbImage::from_fn(side_px, side_px, |x, y| {
        let [column, row] = [x, y].map(|at| (at * modules / side_px) as usize);
        code[(column, row)].select(INK, Rgb([255; 3]))
    });
    imageops::replace(card, &picture, corner.x.into(), corner.y.into());
    Ok(())
}
