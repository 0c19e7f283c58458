//! A face-scanning kiosk: it scans a visitor with a depth camera and turns them into an animated
//! character. `docs/architecture.md` shows the layers.
//!
//! The program's interface is its command line, so the library exports nothing else.

mod capture;
mod cli;
mod guide;
mod landmarks;
mod mesh;
mod pack;
mod scan;

pub use self::cli::main;
