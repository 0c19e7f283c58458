//! How an event looks: its name, logo, colours and font, and the badge that puts them on a picture.

mod badge;
mod palette;
mod typeface;

use std::sync::Arc;

use image::RgbaImage;

pub use self::badge::{Badge, visible_on};
pub use self::palette::{Palette, Srgb, contrast};
pub use self::typeface::{Typeface, pack_fonts};

/// The default is the booth's own look, with no name or logo.
#[derive(Clone, Default, PartialEq)]
pub struct Branding {
    pub name: Option<String>,
    /// It can be seen on the palette's background.
    pub logo: Option<Arc<RgbaImage>>,
    pub palette: Palette,
    /// A TrueType or OpenType file. The pack's fonts have the letters that it lacks.
    pub font: Option<Arc<[u8]>>,
    /// Who is responsible for visitors' data.
    pub responsible: Option<String>,
    /// An `http` or `https` address.
    pub privacy_link: Option<String>,
}
