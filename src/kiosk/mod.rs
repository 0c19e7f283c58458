//! The booth, as a loop: the [`workers`] and the screens of [`ui`] send events and actions to the state
//! machine in [`flow`], and the commands that it returns go back to the workers. [`paint`] gets the 3D
//! view and the camera's picture onto the window, and [`sound`] decides what is heard.
//!
//! [`window::open`] runs it for visitors, and [`Soak`] with no window.

mod app;
mod choices;
mod fake_camera;
mod flow;
mod icon;
mod paint;
mod phrases;
mod soak;
mod sound;
#[cfg(test)]
mod tests;
mod theme;
mod ui;
mod visit_timing;
pub mod window;
mod workers;

pub use self::app::KioskConfig;
pub use self::soak::{Scenario, Soak};
