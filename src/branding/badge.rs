//! The badge on portraits and clips: an event's logo and name on a plate of its background colour.

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage, imageops};

use super::{Branding, Srgb, Typeface, contrast};
use crate::language::Language;
use crate::mesh::colour;
use crate::pack::{Pack, PackError};

/// It is drawn once at this size, and scaled down for each picture.
const HEIGHT_PX: u32 = 240;
const PADDING_PX: u32 = 36;
const LOGO_ROOM_PX: UVec2 = UVec2::new(640, HEIGHT_PX - 2 * PADDING_PX);
const NAME_HEIGHT_PX: f32 = 104.0;
/// A longer name is set smaller.
const NAME_ROOM_PX: f32 = 1500.0;
/// These are shares of a picture's shorter side.
const HEIGHT_SHARE: f32 = 0.1;
const MARGIN_SHARE: f32 = 0.035;
/// With less contrast than this, a part of a logo is lost in its background.
const VISIBLE_CONTRAST: f32 = 1.8;

pub struct Badge(RgbaImage);

impl Badge {
    /// None if the event has neither a name nor a logo.
    pub fn new(
        pack: &Pack,
        branding: &Branding,
        language: &Language,
    ) -> Result<Option<Self>, PackError> {
        let name = branding.name.as_deref().unwrap_or_default();
        let logo = branding.logo.as_ref().map(|logo| colour::scaled_to_fit(logo, LOGO_ROOM_PX));
        if name.is_empty() && logo.is_none() {
            return Ok(None);
        }
        let typeface = Typeface::load(pack, branding, language, name)?;
        let name_height_px = NAME_HEIGHT_PX.min(NAME_ROOM_PX / typeface.width(name));
        let name_left_px =
            logo.as_ref().map_or(PADDING_PX, |logo| logo.width() + PADDING_PX) + PADDING_PX;
        let name_width_px = match name {
            "" => 0,
            _ => (typeface.width(name) * name_height_px) as u32 + 2 * PADDING_PX,
        };
        let size = UVec2::new(name_left_px + name_width_px, HEIGHT_PX);
        let mut badge = plate(size, branding.palette.background);
        if let Some(logo) = logo {
            let top_px = (HEIGHT_PX - logo.height()) / 2;
            imageops::overlay(&mut badge, &logo, PADDING_PX.into(), top_px.into());
        }
        let corner = Vec2::new(name_left_px as f32, (HEIGHT_PX as f32 - name_height_px) / 2.0);
        typeface.draw(&mut badge, name, corner, name_height_px, branding.palette.text);
        Ok(Some(Self(badge)))
    }

    /// Returns what puts it at the foot of each picture of this size.
    pub fn stamp_for(&self, size: UVec2) -> impl Fn(&mut RgbaImage) + use<> {
        let side_px = size.min_element() as f32;
        let margin_px = (MARGIN_SHARE * side_px) as u32;
        let room = UVec2::new(size.x - 2 * margin_px, (HEIGHT_SHARE * side_px) as u32);
        let badge = colour::scaled_to_fit(&self.0, room);
        let corner = [(size.x - badge.width()) / 2, size.y - margin_px - badge.height()];
        move |picture| imageops::overlay(picture, &badge, corner[0].into(), corner[1].into())
    }
}

/// The logo itself, or on a white or black plate if much of it would be lost in the `background`.
pub fn visible_on(logo: RgbaImage, background: Srgb) -> RgbaImage {
    let inks =
        logo.pixels().filter(|pixel| pixel[3] > 127).map(|&Rgba([r, g, b, _])| Srgb([r, g, b]));
    let lost_on =
        |paper| inks.clone().filter(|ink| contrast(*ink, paper) < VISIBLE_CONTRAST).count();
    let (inked, paper) = (inks.clone().count(), background.ink_among([]));
    // A logo that fills its picture has a background of its own.
    let is_cut_out = 10 * inked < 9 * logo.pixels().len();
    if !is_cut_out || 5 * lost_on(background) <= inked || lost_on(paper) >= lost_on(background) {
        return logo;
    }
    let size = UVec2::from(logo.dimensions());
    let padding_px = size.min_element() / 8 + 1;
    let mut on_plate = plate(size + 2 * padding_px, paper);
    imageops::overlay(&mut on_plate, &logo, padding_px.into(), padding_px.into());
    on_plate
}

/// A rectangle with round corners.
fn plate(size: UVec2, Srgb([r, g, b]): Srgb) -> RgbaImage {
    let (half, radius_px) = (size.as_vec2() / 2.0, 0.22 * size.min_element() as f32);
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let from_middle = (UVec2::new(x, y).as_vec2() + 0.5 - half).abs();
        let outside_px = (from_middle - half + radius_px).max(Vec2::ZERO).length() - radius_px;
        Rgba([r, g, b, (255.0 * (0.5 - outside_px)) as u8])
    })
}
