//! Says what the single key does, and shows a long press filling.

use egui::{Align2, Rect, Ui, vec2};

use crate::kiosk::theme::{GAP, Themed};
use crate::kiosk::ui::picture_widgets;
use crate::kiosk::ui::single_key::KeyBindings;
use crate::language::Language;

pub const PILL_HEIGHT: f32 = 48.0;
const PILL_WIDTH: f32 = 250.0;
/// Before its words, a press is drawn as a dot and a long press as a dash.
const MARK_WIDTHS: [f32; 2] = [12.0, 34.0];

/// It takes its room from the bottom of `free`. The key is `held` for a share of a long press.
pub fn show(ui: &mut Ui, keys: &KeyBindings, held: f32, language: &Language, free: &mut Rect) {
    let gestures = [
        ("visit.key", &keys.press, MARK_WIDTHS[0], 0.0),
        ("visit.held_key", &keys.hold, MARK_WIDTHS[1], held),
    ];
    let count = gestures.iter().filter(|gesture| gesture.1.is_some()).count() as f32;
    let width = PILL_WIDTH.min((free.width() - GAP) / count);
    let row = Align2::CENTER_BOTTOM
        .align_size_within_rect(vec2(count * (width + GAP) - GAP, PILL_HEIGHT), *free);
    let mut pill = Rect::from_min_size(row.min, vec2(width, PILL_HEIGHT));
    for (gesture, binding, mark_width, filled) in gestures {
        let Some(binding) = binding else { continue };
        let radius = PILL_HEIGHT / 2.0;
        ui.painter().rect_filled(pill, radius, ui.colours().raised);
        let fill = pill.with_max_x(pill.min.x + filled * width);
        ui.painter_at(fill).rect_filled(
            pill,
            radius,
            ui.colours().notice.lerp_to_gamma(ui.colours().background, 0.35),
        );
        let mark =
            Rect::from_min_size(pill.left_center() + vec2(16.0, -6.0), vec2(mark_width, 12.0));
        ui.painter().rect_filled(mark, 6.0, ui.colours().notice);
        let text = language.format(gesture, language.text(binding.phrase));
        picture_widgets::one_line(
            ui,
            pill.with_min_x(mark.max.x).shrink2(vec2(8.0, 0.0)),
            &text,
            21.0,
            ui.colours().text,
        );
        pill = pill.translate(vec2(width + GAP, 0.0));
        free.max.y = row.min.y - GAP;
    }
}
