//! The warning that counts down to a time-out, over whatever screen is shown.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::picture_widgets;
use crate::kiosk::flow::{TimeoutCause, TimeoutWarning, WARNING_S};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint;
use crate::kiosk::theme::{GAP, SIGN, SIGN_INK};
use crate::language::Language;

const SIZE: Vec2 = vec2(460.0, 76.0);

/// At the bottom of `area`. Its icon and words say what puts the time-out off. It is dark and square, so that
/// nobody takes it for a button.
pub fn show(ui: &mut Ui, warning: TimeoutWarning, area: Rect, language: &Language) {
    let band = Align2::CENTER_BOTTOM.align_size_within_rect(SIZE.min(area.size()), area);
    let (icon, phrase) = match warning.cause {
        TimeoutCause::Absence => (Icon::Walker, "visit.come_back"),
        TimeoutCause::Idleness => (Icon::Touch, "visit.touch"),
        TimeoutCause::End => (Icon::Wait, "visit.restarting"),
    };
    let (painter, radius) = (ui.painter(), SIZE.y / 2.0);
    painter.rect(band, 8.0, SIGN_INK, (3.0, SIGN), StrokeKind::Inside);
    icon.paint(painter, band.left_center() + vec2(radius + 6.0, 0.0), 44.0, SIGN);
    paint_clock(painter, band, warning, SIGN);
    picture_widgets::one_line(
        ui,
        band.shrink2(vec2(SIZE.y + GAP / 2.0, 0.0)),
        language.text(phrase),
        26.0,
        SIGN,
    );
}

/// The seconds that are left, in a ring at the right end of `place`.
pub fn paint_clock(painter: &Painter, place: Rect, warning: TimeoutWarning, ink: Color32) {
    let radius = place.height() / 2.0;
    let (middle, share) = (place.right_center() - vec2(radius, 0.0), warning.left_s / WARNING_S);
    painter.add(paint::arc(middle, radius - 10.0, share as f32, Stroke::new(6.0, ink)));
    let seconds = warning.left_s.ceil().max(0.0);
    painter.text(middle, Align2::CENTER_CENTER, seconds, FontId::proportional(30.0), ink);
}
