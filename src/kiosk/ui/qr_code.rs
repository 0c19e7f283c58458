//! Draws a QR code, with each module a whole number of pixels so that its edges are sharp.

use egui::emath::GuiRounding;
use egui::{Color32, Mesh, Rect, Sense, Ui, Vec2, vec2};
use qrcode::{EcLevel, QrCode};

/// The white border that readers need, in modules.
const QUIET_ZONE: usize = 4;

/// As large as there is room for. A screen reader gets the link.
pub fn show(ui: &Ui, place: Rect, link: &str) {
    let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::M) else { return };
    let width = code.width();
    let modules = (width + 2 * QUIET_ZONE) as f32;
    let room_px = place.size().min_elem() * ui.pixels_per_point();
    let module = (room_px / modules).floor().max(1.0) / ui.pixels_per_point();
    let side = Vec2::splat(module * modules);
    let square = Rect::from_min_size(
        (place.center() - side / 2.0).round_to_pixels(ui.pixels_per_point()),
        side,
    );
    let response = ui.interact(square, ui.scope_id().with(link), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, link));

    let mut mesh = Mesh::default();
    mesh.add_colored_rect(square, Color32::WHITE);
    for (index, colour) in code.to_colors().into_iter().enumerate() {
        if colour == qrcode::Color::Dark {
            let [column, row] = [index % width, index / width].map(|at| (at + QUIET_ZONE) as f32);
            let corner = square.min + vec2(column, row) * module;
            mesh.add_colored_rect(Rect::from_min_size(corner, Vec2::splat(module)), Color32::BLACK);
        }
    }
    ui.painter().add(mesh);
}
