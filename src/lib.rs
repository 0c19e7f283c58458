//! A face-scanning kiosk: it scans a visitor with a depth camera and turns them into an animated
//! character. `docs/architecture.md` shows the layers.
//!
//! The program's interface is its command line, so the library exports nothing else.

mod avatar;
mod capture;
mod character;
mod cli;
mod demo;
mod export;
mod facemap;
mod gpu;
mod guide;
mod kiosk;
mod landmarks;
mod mesh;
mod motion;
mod pack;
mod scan;
mod stage;
mod sway;

pub use self::cli::main;
