//! A face-scanning kiosk: it scans a visitor with a depth camera and turns them into an animated
//! character. `docs/architecture.md` shows the layers.
//!
//! The program's interface is its command line, so the library exports nothing else.

mod appearance;
mod audio;
mod avatar;
mod branding;
mod capture;
mod catalogue;
mod character;
mod cli;
mod demo;
mod export;
mod facemap;
#[cfg(test)]
mod fuzz;
mod gpu;
mod guide;
mod hair;
mod headwear;
mod kiosk;
mod landmarks;
mod language;
mod mesh;
mod mirror;
mod motion;
mod orientation;
mod pack;
mod render;
mod scan;
mod scene;
mod support;
mod sway;
mod visits;

#[cfg(feature = "camera")]
#[doc(hidden)]
pub use self::capture::camera::driver::main as camera_main;
pub use self::cli::main;
