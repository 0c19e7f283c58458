//! Getting pictures onto the window: the 3D [`Viewport`], the round [`CameraView`], and on a software
//! device egui's own triangles.

mod arrow;
mod blit;
mod camera_view;
mod drawn_head;
mod drawn_people;
mod playback;
mod reveal;
mod rotation;
mod sign;
mod ui_renderer;
mod viewport;

pub use self::camera_view::{CameraView, arc};
pub use self::drawn_people::{CALL_STAFF_HEIGHT, paint_call_staff, paint_telling_code};
pub use self::playback::{Framing, Staging};
pub use self::rotation::ScreenRotation;
pub use self::sign::{Sign, paint_posing, paint_storage};
pub use self::ui_renderer::UiRenderer;
pub use self::viewport::{StageArea, Viewport};

/// Asks for one more frame. With no delay at all, egui would draw two.
pub fn request_frame(context: &egui::Context) {
    context.request_repaint_after(std::time::Duration::from_micros(1));
}
