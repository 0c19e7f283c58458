//! Getting pictures onto the window: the 3D [`Viewport`], the camera's [`Mirror`], and on a software
//! device egui's own triangles.

mod blit;
mod mirror;
mod ui_renderer;
mod viewport;

pub use self::mirror::{Mirror, Sign};
pub use self::ui_renderer::UiRenderer;
pub use self::viewport::{Framing, Viewport};

/// Asks for one more frame. With no delay at all, egui would draw two.
pub fn request_frame(context: &egui::Context) {
    context.request_repaint_after(std::time::Duration::from_micros(1));
}
