//! The warning that counts down to a time-out, over whatever screen is shown.

use egui::{Align2, FontId, Rect, Stroke, Ui, Vec2, vec2};

use super::picture_widgets;
use crate::kiosk::flow::{TimeoutCause, TimeoutWarning, WARNING_S};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint;
use crate::kiosk::theme::{GAP, SIGN, SIGN_INK};
use crate::language::Language;

const SIZE: Vec2 = vec2(460.0, 76.0);

/// At the bottom of `area`. Its icon and words say what puts the time-out off.
pub fn show(ui: &mut Ui, warning: TimeoutWarning, area: Rect, language: &Language) {
    let pill = Align2::CENTER_BOTTOM.align_size_within_rect(SIZE.min(area.size()), area);
    let (icon, phrase) = match warning.cause {
        TimeoutCause::Absence => (Icon::Walker, "visit.come_back"),
        TimeoutCause::Idleness => (Icon::Touch, "visit.touch"),
        TimeoutCause::End => (Icon::Wait, "visit.restarting"),
    };
    let (painter, radius) = (ui.painter(), SIZE.y / 2.0);
    painter.rect_filled(pill, radius, SIGN);
    icon.paint(painter, pill.left_center() + vec2(radius + 6.0, 0.0), 44.0, SIGN_INK);
    let clock = pill.right_center() - vec2(radius, 0.0);
    painter.add(paint::arc(
        clock,
        radius - 10.0,
        (warning.left_s / WARNING_S) as f32,
        Stroke::new(6.0, SIGN_INK),
    ));
    painter.text(
        clock,
        Align2::CENTER_CENTER,
        warning.left_s.ceil().max(0.0),
        FontId::proportional(30.0),
        SIGN_INK,
    );
    picture_widgets::one_line(
        ui,
        pill.shrink2(vec2(SIZE.y + GAP / 2.0, 0.0)),
        language.text(phrase),
        26.0,
        SIGN_INK,
    );
}
