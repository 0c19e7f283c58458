//! The event's logo and name on the screens.

use egui::{Align2, Context, Image, Rect, TextureHandle, Ui, Vec2, vec2};

use super::picture_widgets::{self, CORNER_RADIUS};
use crate::branding::Branding;
use crate::kiosk::paint;
use crate::kiosk::theme::{GAP, Themed};
use crate::mesh::colour;

/// Textures have no mipmaps, so the logo is kept at about twice the size at which it is shown.
const LOGO_PX: glam::UVec2 = glam::UVec2::new(512, 160);
const HEIGHT: f32 = 96.0;
const MAX_LOGO_WIDTH: f32 = 240.0;
const NAME_SIZE: f32 = 34.0;

#[derive(Default)]
pub struct ScreenBadge {
    name: Option<String>,
    logo: Option<TextureHandle>,
}

impl ScreenBadge {
    pub fn new(context: &Context, branding: &Branding) -> Self {
        let logo = branding
            .logo
            .as_ref()
            .map(|logo| paint::texture(context, "logo", &colour::scaled_to_fit(logo, LOGO_PX)));
        Self { name: branding.name.clone(), logo }
    }

    /// The logo and the name. They take their room from the bottom of `free`.
    pub fn show(&self, ui: &mut Ui, free: &mut Rect) {
        let logo_room = vec2(MAX_LOGO_WIDTH.min(0.4 * free.width()), HEIGHT - 2.0 * GAP);
        let logo_size = self.logo_size(logo_room);
        let indent = logo_size.map_or(GAP, |size| size.x + 2.0 * GAP) + GAP;
        let name = self.name.as_ref().map(|name| {
            let room = free.width() - indent - 2.0 * GAP;
            let size = if name.chars().count() > 24 { 0.6 * NAME_SIZE } else { NAME_SIZE };
            let mut job = egui::text::LayoutJob::simple(
                name.clone(),
                egui::FontId::proportional(size),
                ui.colours().text,
                room,
            );
            job.wrap.max_rows = (HEIGHT / (1.3 * size)) as usize;
            ui.painter().layout_job(job)
        });
        if name.is_none() && logo_size.is_none() {
            return;
        }
        let width = name.as_ref().map_or(indent, |name| indent + name.size().x + 2.0 * GAP);
        let plate = Align2::CENTER_BOTTOM.align_size_within_rect(vec2(width, HEIGHT), *free);
        ui.painter().rect_filled(plate, CORNER_RADIUS, ui.colours().background);
        let left_of = |size: Vec2, indent: f32| {
            Align2::LEFT_CENTER.align_size_within_rect(size, plate.translate(vec2(indent, 0.0)))
        };
        if let Some((logo, size)) = self.logo.as_ref().zip(logo_size) {
            Image::new(logo).paint_at(ui, left_of(size, 1.5 * GAP));
        }
        if let Some(name) = name {
            picture_widgets::label(ui, left_of(name.size(), indent), name);
        }
        free.max.y = plate.min.y - GAP;
    }

    /// Only the logo, in the `corner` of `room`.
    pub fn show_logo(&self, ui: &Ui, room: Rect, corner: Align2) {
        if let Some((logo, size)) =
            self.logo.as_ref().zip(self.logo_size(room.size() - Vec2::splat(2.0 * GAP)))
        {
            let plate = corner.align_size_within_rect(size + Vec2::splat(2.0 * GAP), room);
            ui.painter().rect_filled(plate, GAP, ui.colours().background);
            Image::new(logo).paint_at(ui, plate.shrink(GAP));
        }
    }

    fn logo_size(&self, room: Vec2) -> Option<Vec2> {
        self.logo.as_ref().map(|logo| {
            logo.resolution_vec2() * (room / logo.resolution_vec2()).min_elem().max(0.0)
        })
    }
}
