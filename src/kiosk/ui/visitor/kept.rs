//! Gives the visitor their code, and the QR codes that lead to their take-home page if there is one.

use egui::{Align2, Color32, Rect, Ui, vec2};

use super::away;
use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::KeptVisit;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint;
use crate::kiosk::theme::{GAP, INSET, Themed};
use crate::kiosk::ui::picture_widgets::{self, Tone};
use crate::kiosk::ui::qr_code;
use crate::visits::Wifi;

const QR_CODE_HEIGHT: f32 = 290.0;
/// Of joining the Wi-Fi, and of opening the page.
const STEP_HEIGHT: f32 = 205.0;

pub fn describe<'a>(view: &VisitorView, visit: &'a KeptVisit) -> ScreenDesc<'a> {
    if view.flow.is_code_hidden() {
        return away::describe(view, "visit.code_hidden");
    }
    let picture = if view.flow.is_face_hidden() { Picture::None } else { Picture::KeptAvatar };
    let mut desc = ScreenDesc::sheet(picture, view.language.format("visit.kept", &visit.code))
        .button(ButtonDesc::DONE)
        .corner_button(ButtonDesc::DELETE);
    // Green has meant "go on" so far, and a visitor would press it before they have taken their code.
    desc.buttons[0].tone = Tone::Plain;
    let Some(link) = &visit.link else {
        let ask = view.language.format("visit.ask", view.settings.keep_hours.0);
        return desc.icon_line(Icon::Clock, ask).body(paint::CALL_STAFF_HEIGHT, |ui, place| {
            paint::paint_telling_code(
                ui.painter(),
                place.center(),
                &visit.code,
                ui.input(|input| input.time),
            );
            Vec::new()
        });
    };
    let share = &view.settings.share;
    let phrase = match (&share.public, share.wifi.clone()) {
        (Some(_), _) => "visit.scan_code",
        (None, None) => "visit.phone",
        (None, Some(wifi)) => {
            let [join, open] = ["visit.join", "visit.open_page"].map(|phrase| view.text(phrase));
            return desc.body(2.0 * STEP_HEIGHT + INSET, move |ui, place| {
                show_steps(ui, place, [&join, &open], &wifi, link);
                Vec::new()
            });
        }
    };
    desc.icon_line(Icon::Phone, view.text(phrase)).body(QR_CODE_HEIGHT, |ui, place| {
        qr_code::show(ui, place, link);
        Vec::new()
    })
}

/// The two QR codes are in opposite corners, so that a phone sees one at a time.
fn show_steps(ui: &mut Ui, place: Rect, [join, open]: [&str; 2], wifi: &Wifi, link: &str) {
    let [top, bottom] = [Align2::CENTER_TOP, Align2::CENTER_BOTTOM]
        .map(|side| side.align_size_within_rect(vec2(place.width(), STEP_HEIGHT), place));
    let (code, words) = top.split_left_right_at_x(top.min.x + STEP_HEIGHT);
    qr_code::show(ui, code, &wifi.qr_text());
    let lines = [
        (join, ui.colours().muted),
        (&wifi.name.0, ui.colours().text),
        (&wifi.password.0, ui.colours().muted),
    ];
    show_words(ui, words.with_min_x(words.min.x + GAP), Icon::Wifi, &lines);
    let (words, code) = bottom.split_left_right_at_x(bottom.max.x - STEP_HEIGHT);
    show_words(ui, words.with_max_x(words.max.x - GAP), Icon::Phone, &[(open, ui.colours().muted)]);
    qr_code::show(ui, code, link);
}

fn show_words(ui: &mut Ui, place: Rect, icon: Icon, lines: &[(&str, Color32)]) {
    const ICON_SIZE: f32 = 48.0;
    const LINE_HEIGHT: f32 = 33.0;
    let lines = Vec::from_iter(lines.iter().filter(|(text, _)| !text.is_empty()));
    let size = vec2(place.width(), ICON_SIZE + lines.len() as f32 * LINE_HEIGHT);
    let block = Rect::from_center_size(place.center(), size);
    icon.paint(
        ui.painter(),
        block.center_top() + vec2(0.0, ICON_SIZE / 2.0),
        ICON_SIZE,
        ui.colours().accent,
    );
    for (row, (text, colour)) in lines.into_iter().enumerate() {
        let corner = block.min + vec2(0.0, ICON_SIZE + row as f32 * LINE_HEIGHT);
        let line = Rect::from_min_size(corner, vec2(size.x, LINE_HEIGHT));
        picture_widgets::one_line(ui, line, text, 25.0, *colour);
    }
}
