//! An event's name, logo, colours and font, who is responsible for it, and its T-shirt and backdrop.

use std::sync::Arc;

use image::{Rgba, RgbaImage, imageops};

use super::checked_text;
use super::folder::Folder;
use super::table::Table;
use crate::branding::{Branding, Palette, Srgb, contrast, visible_on};
use crate::catalogue::Catalogue;
use crate::catalogue::wardrobe::PRINT_PX;

/// What the stage with an event's backdrop is called.
const STAGE: &str = "event";
const LOGO_PX: u32 = 800;
const BACKDROP_PX: u32 = 1600;
const MAX_NAME_LETTERS: usize = 120;
const MAX_RESPONSIBLE_LETTERS: usize = 300;
/// A QR code of this many can still be read from the screen.
const MAX_LINK_LETTERS: usize = 300;

/// The items that show an event's own pictures, and so are the defaults unless it names others.
pub struct OwnItems {
    pub outfit: Option<String>,
    pub stage: Option<String>,
}

pub fn read(top: &mut Table, consent: &mut Table, folder: &mut Folder) -> Branding {
    let name = top.take::<String>("name");
    let name = name.and_then(|(name, place)| checked_text(&name, place, MAX_NAME_LETTERS));
    let palette = palette(top.table("colours"));
    let logo = top.take("logo").and_then(|named| folder.picture(named, LOGO_PX));
    let responsible = consent.take::<String>("responsible");
    if responsible.is_none() {
        consent.place.warn("visitors are not told who is responsible for their data; set `responsible` under [consent]");
    }
    Branding {
        name: name.map(|name| name.replace('\n', " ")),
        logo: logo.map(|logo| Arc::new(visible_on(without_margins(&logo), palette.background))),
        palette,
        font: top.take("font").and_then(|named| folder.font(named)),
        responsible: responsible
            .and_then(|(text, place)| checked_text(&text, place, MAX_RESPONSIBLE_LETTERS)),
        privacy_link: privacy_link(consent),
    }
}

pub fn add_pictures(catalogue: &mut Catalogue, top: &mut Table, folder: &mut Folder) -> OwnItems {
    let mut own = OwnItems { outfit: None, stage: None };
    if let Some(print) = top.take("t_shirt").and_then(|named| folder.picture(named, 2 * PRINT_PX)) {
        catalogue.wardrobe.add_print(&without_margins(&print));
        let mut outfits = catalogue.wardrobe.outfits.iter();
        let printed =
            outfits.find(|(_, outfit)| outfit.pieces.iter().any(|piece| piece.print.is_some()));
        own.outfit = printed.map(|(name, _)| name.into());
    }
    if let Some(picture) = top.take("backdrop").and_then(|named| folder.picture(named, BACKDROP_PX))
    {
        let Srgb([r, g, b]) = catalogue.branding.palette.background;
        let mut opaque =
            RgbaImage::from_pixel(picture.width(), picture.height(), Rgba([r, g, b, u8::MAX]));
        imageops::overlay(&mut opaque, &*picture, 0, 0);
        let stage = catalogue
            .stages
            .get(catalogue.stages.default_name())
            .map(|lit| lit.before(opaque.into()));
        catalogue.stages.insert(STAGE.into(), stage.map_err(|error| error.to_string()));
        own.stage = Some(STAGE.into());
    }
    own
}

fn palette(mut colours: Table) -> Palette {
    let [background, accent, text] =
        ["background", "accent", "text"].map(|key| colours.take::<Srgb>(key));
    colours.finish();
    let paper = background.map_or(Palette::BUILT_IN.background, |(colour, _)| colour);
    let palette = Palette::of(
        paper,
        accent.map_or(Palette::BUILT_IN.accent, |(colour, _)| colour),
        text.map(|(colour, _)| colour),
    );
    if let Some((ink, place)) =
        text.filter(|(ink, _)| contrast(*ink, paper) < Palette::TEXT_CONTRAST)
    {
        let outcome = if ink == palette.text {
            "it is hard to read".into()
        } else {
            format!("{} is used instead", palette.text)
        };
        let [found, needed] = [contrast(ink, paper), Palette::TEXT_CONTRAST];
        place.warn(format!("the text has a poor contrast with the background, {found:.1} where {needed} is needed, so {outcome}"));
    }
    let [found, needed] = [contrast(palette.accent, paper), Palette::LEAST_CONTRAST];
    if let Some((_, place)) = accent.or(background).filter(|_| found < needed) {
        place.warn(format!("the accent has a poor contrast with the background, {found:.1} where {needed} is needed, so buttons and icons are hard to see"));
    }
    palette
}

fn privacy_link(consent: &mut Table) -> Option<String> {
    let (link, place) = consent.take::<String>("privacy_link")?;
    let link = checked_text(&link, place, MAX_LINK_LETTERS)?;
    let is_web =
        ["https://", "http://"].iter().any(|scheme| link.to_lowercase().starts_with(scheme));
    if !is_web || link.contains(char::is_whitespace) {
        place.error("a link must begin with https:// or http://, and have no spaces");
        return None;
    }
    Some(link)
}

/// A logo is often saved in the middle of a large, transparent page.
fn without_margins(picture: &RgbaImage) -> RgbaImage {
    let inked = picture
        .enumerate_pixels()
        .filter(|(_, _, pixel)| pixel[3] > 0)
        .map(|(x, y, _)| [x, y, x, y]);
    let bounds =
        inked.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    let [left, top, right, bottom] = bounds.unwrap_or_default();
    imageops::crop_imm(picture, left, top, right - left + 1, bottom - top + 1).to_image()
}
