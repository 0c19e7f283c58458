//! Beside the consent sheet: the event's own text, its words for children, who is responsible, and its link.

use std::sync::Arc;

use egui::{Align, Align2, FontId, Galley, Rect, Ui, Vec2};

use super::screen_desc::VisitorView;
use crate::kiosk::theme::{GAP, INSET, MARGIN, SHEET_RADIUS, Themed};
use crate::kiosk::ui::{picture_widgets, qr_code, widgets};
use crate::visits::ConsentText;

/// The words are set at the largest of these sizes that fits. At the last they scroll.
const TEXT_SIZES: [f32; 3] = [25.0, 22.0, 19.0];
const QR_SIDE: f32 = 140.0;
const SCROLL_BAR_WIDTH: f32 = 20.0;

/// On a sheet at the bottom of `room`, so that the host's face is seen above it.
pub fn show(ui: &mut Ui, room: Rect, words: &ConsentText, view: &VisitorView) {
    let colours = ui.colours();
    let link_height = if words.privacy_link.is_some() { QR_SIDE + INSET } else { 0.0 };
    let free = (room.size() - Vec2::new(2.0 * MARGIN, 2.0 * MARGIN + link_height))
        .max(Vec2::splat(MARGIN));
    let laid_out = TEXT_SIZES.into_iter().map(|size| {
        let parts = [
            (&words.children, colours.notice),
            (&words.text, colours.text),
            (&words.responsible, colours.muted),
        ];
        let width = free.x - SCROLL_BAR_WIDTH;
        Vec::from_iter(parts.into_iter().filter_map(|(text, ink)| {
            Some(ui.painter().layout(text.clone()?, FontId::proportional(size), ink, width))
        }))
    });
    let height_of =
        |parts: &[Arc<Galley>]| parts.iter().map(|part| part.size().y + INSET).sum::<f32>() - INSET;
    let paragraphs = laid_out
        .reduce(|larger, smaller| if height_of(&larger) <= free.y { larger } else { smaller });
    let paragraphs = paragraphs.unwrap_or_default();
    let height = height_of(&paragraphs).min(free.y);

    let sheet = room.with_min_y(room.max.y - height - link_height - 2.0 * MARGIN);
    ui.painter().rect_filled(sheet, SHEET_RADIUS, colours.background);
    let inner = sheet.shrink(MARGIN);
    if !paragraphs.is_empty() {
        widgets::within(ui, inner.with_max_y(inner.min.y + height + 1.0), Align::Min, |ui| {
            ui.spacing_mut().item_spacing.y = INSET;
            widgets::list()
                .show(ui, |ui| paragraphs.into_iter().for_each(|part| drop(ui.label(part))));
        });
    }
    if let Some(link) = &words.privacy_link {
        let row = inner.with_min_y(inner.max.y - QR_SIDE);
        let (code, beside) = row.split_left_right_at_x(row.min.x + QR_SIDE);
        qr_code::show(ui, code, link);
        let (above, below) =
            beside.with_min_x(beside.min.x + INSET).split_top_bottom_at_y(row.center().y - GAP);
        let title = picture_widgets::fitted(
            ui,
            view.language.text("consent.privacy"),
            25.0,
            above.width(),
            colours.text,
        );
        picture_widgets::label(
            ui,
            Align2::LEFT_BOTTOM.align_size_within_rect(title.size(), above),
            title,
        );
        let mut address = egui::text::LayoutJob::simple(
            link.clone(),
            FontId::proportional(18.0),
            colours.muted,
            below.width(),
        );
        address.wrap.max_rows = 3;
        ui.painter().galley(below.min, ui.painter().layout_job(address), colours.muted);
    }
}
