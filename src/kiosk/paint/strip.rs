//! The dark strips on which a few pictures say what a screen's words say.

use egui::{Align2, FontId, Painter, Pos2, Rect, StrokeKind, Vec2, vec2};

use super::arrow::paint_arrow;
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{SIGN, SIGN_INK, SIGN_WHITE};
use crate::visits::Settings;

pub(super) const ICON_SIZE: f32 = 92.0;

/// It is dark and square, so that nobody takes it for a button.
pub(super) fn paint_strip(painter: &Painter, middle: Pos2, size: Vec2) {
    let edge = (2.0, SIGN_INK.lerp_to_gamma(SIGN_WHITE, 0.25));
    painter.rect(Rect::from_center_size(middle, size), 8.0, SIGN_INK, edge, StrokeKind::Inside);
}

/// What a visitor agrees to: their scan is kept for so many hours and is then deleted. Beside that is whether
/// a video is kept, and whether their page is on the internet.
pub fn paint_terms(painter: &Painter, middle: Pos2, settings: &Settings, is_online: bool) {
    const HEIGHT: f32 = 120.0;
    let at = |x: f32, y: f32| middle + vec2(x, y);
    paint_strip(painter, at(-116.0, 0.0), vec2(380.0, HEIGHT));
    for (icon, x) in [(Icon::FaceScan, -250.0), (Icon::Bin, 18.0)] {
        icon.paint(painter, at(x, 0.0), ICON_SIZE, SIGN);
    }
    Icon::Clock.paint(painter, at(-164.0, -24.0), 46.0, SIGN_WHITE);
    let (hours, font) = (format!("{} h", settings.keep_hours.0), FontId::proportional(36.0));
    painter.text(at(-136.0, -24.0), Align2::LEFT_CENTER, hours, font, SIGN_WHITE);
    paint_arrow(painter, &[at(-180.0, 26.0), at(-72.0, 26.0)]);

    paint_strip(painter, at(196.0, 0.0), vec2(220.0, HEIGHT));
    let video = if settings.keep_recordings { Icon::Video } else { Icon::NoVideo };
    let internet = if is_online { Icon::Globe } else { Icon::NoGlobe };
    for (icon, x) in [(video, 146.0), (internet, 246.0)] {
        icon.paint(painter, at(x, 0.0), 0.85 * ICON_SIZE, SIGN_WHITE);
    }
}
