//! Draws a screen's words and buttons on a sheet, which is as high as they need.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Align2, Color32, FontId, Galley, Rect, Ui, vec2};

use super::regions::Regions;
use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{BUTTON_HEIGHT, GAP, INSET, MARGIN, SHEET_RADIUS, Themed};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::{picture_widgets, timeout_warning};

/// Of a sheet that has the screen to itself.
const LONE_WIDTH: f32 = 640.0;
/// The room for a line's icon.
const INDENT: f32 = 62.0;
/// An event's words may be longer than the booth's own.
const TEXT_SCALES: [f32; 4] = [1.0, 0.9, 0.8, 0.65];
const SMALLEST_TEXT_SCALE: f32 = 0.5;

/// Words that have been laid out.
struct Paragraph {
    icon: Option<Icon>,
    galley: Arc<Galley>,
}

/// On a tall screen, a sheet with many words reaches above the panel.
pub fn place(ui: &Ui, desc: &ScreenDesc, regions: Regions) -> Rect {
    lay_out(ui, desc, regions).0
}

/// The sheet's place, and its words at the largest size at which it fits on the screen.
fn lay_out(ui: &Ui, desc: &ScreenDesc, regions: Regions) -> (Rect, Vec<Paragraph>) {
    let is_alone = matches!(desc.picture, Picture::None);
    let width = if is_alone {
        LONE_WIDTH.min(regions.screen.width() - 2.0 * INSET)
    } else {
        regions.panel.width()
    };
    let at_scale = |scale: f32| {
        let paragraphs = paragraphs(ui, desc, width - 2.0 * MARGIN, scale);
        let heights = (desc.emblem.iter().map(|emblem| emblem.height()))
            .chain(paragraphs.iter().map(|paragraph| paragraph.galley.size().y))
            .chain(desc.body.iter().map(|body| body.height))
            .chain(desc.buttons.iter().map(|_| BUTTON_HEIGHT));
        (
            vec2(width, heights.map(|height| height + INSET).sum::<f32>() - INSET + 2.0 * MARGIN),
            paragraphs,
        )
    };
    let most = regions.screen.size().min_elem() - INSET;
    let fitting = TEXT_SCALES.into_iter().map(at_scale).find(|(size, _)| size.y <= most);
    let (size, paragraphs) = fitting.unwrap_or_else(|| at_scale(SMALLEST_TEXT_SCALE));
    let sheet = match (is_alone, regions.is_wide()) {
        (true, _) => {
            Rect::from_center_size(regions.screen.center() - vec2(0.0, BUTTON_HEIGHT / 2.0), size)
        }
        (false, true) => Rect::from_center_size(regions.panel.center(), size),
        (false, false) => Align2::CENTER_BOTTOM.align_size_within_rect(size, regions.panel),
    };
    (sheet, paragraphs)
}

pub fn show(
    ui: &mut Ui,
    mut desc: ScreenDesc,
    view: &VisitorView,
    regions: Regions,
) -> Vec<UiCommand> {
    let (sheet, paragraphs) = lay_out(ui, &desc, regions);
    if !matches!(desc.picture, Picture::None) {
        ui.painter().rect_filled(sheet, SHEET_RADIUS, ui.colours().background);
    }

    let mut free = sheet.shrink(MARGIN);
    let mut next_row = |height: f32| {
        let row = free.with_max_y(free.min.y + height);
        free.min.y = row.max.y + INSET;
        row
    };
    if let Some(emblem) = desc.emblem {
        emblem.paint(ui, next_row(emblem.height()).center(), view);
    }
    for Paragraph { icon, galley } in paragraphs {
        let row = next_row(galley.size().y);
        let place = match icon {
            Some(icon) => {
                icon.paint(
                    ui.painter(),
                    row.left_center() + vec2((INDENT - GAP) / 2.0, 0.0),
                    INDENT - INSET,
                    ui.colours().accent,
                );
                Rect::from_min_size(row.min + vec2(INDENT, 0.0), galley.size())
            }
            None => Rect::from_center_size(row.center(), galley.size()),
        };
        picture_widgets::label(ui, place, galley);
    }
    let mut commands =
        desc.body.take().map(|body| (body.show)(ui, next_row(body.height))).unwrap_or_default();
    for button in &desc.buttons {
        commands.extend(show_button(ui, next_row(BUTTON_HEIGHT), button, &desc, view));
    }
    commands
}

pub fn show_button(
    ui: &mut Ui,
    place: Rect,
    button: &ButtonDesc,
    desc: &ScreenDesc,
    view: &VisitorView,
) -> Option<UiCommand> {
    let &ButtonDesc { action, icon, phrase, tone } = button;
    if desc.marked == Some(action) {
        picture_widgets::key_mark(ui, place, place.height() / 2.0);
    }
    let is_pressed = picture_widgets::large_button(
        ui,
        place,
        icon,
        view.language.text(phrase),
        tone,
        view.flow.allows(action),
    );
    if let Some(warning) = view.flow.timeout_warning().filter(|_| desc.timed == Some(action)) {
        timeout_warning::paint_clock(ui.painter(), place, warning, ui.colours().on_accent);
    }
    is_pressed.then_some(UiCommand::Act(action))
}

fn paragraphs(ui: &Ui, desc: &ScreenDesc, width: f32, scale: f32) -> Vec<Paragraph> {
    let paragraph = |icon: Option<Icon>, text: &str, size: f32, colour: Color32| {
        let (room, halign) =
            if icon.is_some() { (width - INDENT, Align::Min) } else { (width, Align::Center) };
        let job = LayoutJob {
            halign,
            ..LayoutJob::simple(text.into(), FontId::proportional(scale * size), colour, room)
        };
        Paragraph { icon, galley: ui.painter().layout_job(job) }
    };
    let headline_size = if matches!(desc.picture, Picture::Welcome) { 58.0 } else { 42.0 };
    let lines =
        desc.lines.iter().map(|line| paragraph(line.icon, &line.text, 25.0, ui.colours().muted));
    let small_print =
        desc.small_print.iter().map(|text| paragraph(None, text, 16.0, ui.colours().muted));
    [paragraph(None, &desc.headline, headline_size, ui.colours().text)]
        .into_iter()
        .chain(lines)
        .chain(small_print)
        .collect()
}
