//! Getting pictures onto the window: the 3D [`Viewport`], the round [`CameraView`], and on a software
//! device egui's own triangles.

mod arrow;
mod blit;
mod camera_view;
mod demonstration;
mod drawn_people;
mod outline;
mod playback;
mod reveal;
mod rotation;
mod sign;
mod strip;
mod ui_renderer;
mod viewport;

pub use self::arrow::paint_arrow;
pub use self::camera_view::{CameraView, arc};
pub use self::demonstration::{Demonstrator, Example};
pub use self::drawn_people::{CALL_STAFF_HEIGHT, paint_call_staff, paint_telling_code};
pub use self::playback::{Framing, Staging};
pub use self::rotation::ScreenRotation;
pub use self::sign::{STRIP_SIZE, Sign};
pub use self::strip::paint_terms;
pub use self::ui_renderer::UiRenderer;
pub use self::viewport::{StageArea, Viewport};

/// Asks for one more frame. With no delay at all, egui would draw two.
pub fn request_frame(context: &egui::Context) {
    context.request_repaint_after(std::time::Duration::from_micros(1));
}

/// Of a picture whose alpha is not premultiplied.
pub fn texture(
    context: &egui::Context,
    name: &str,
    picture: &image::RgbaImage,
) -> egui::TextureHandle {
    let size = [picture.width(), picture.height()].map(|side| side as usize);
    context.load_texture(
        name,
        egui::ColorImage::from_rgba_unmultiplied(size, picture),
        Default::default(),
    )
}
