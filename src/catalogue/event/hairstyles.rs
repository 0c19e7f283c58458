//! An event's hairstyles. Each is one of the booth's own with some changes, which are kept within what
//! is known to grow and to sway.

use std::ops::RangeInclusive;

use super::table::Table;
use super::{checked_text, offer};
use crate::branding::Srgb;
use crate::catalogue::files::is_same;
use crate::catalogue::{Choices, Hairdo};
use crate::hair::{Hairstyle, Wave};
use crate::headwear::{Hat, Scarf};

const MAX_STYLES: usize = 50;
const MAX_NAME_LETTERS: usize = 40;
const LENGTHS: RangeInclusive<f32> = 0.6..=1.3;
const VOLUMES: RangeInclusive<f32> = 0.5..=2.0;
/// Hair that hangs is made longer or shorter from this height above the nose tip, which is that of the ears.
const HANGS_FROM_MM: f32 = 20.0;
const FRINGE_MM: f32 = 64.0;
const WAVE: Wave = Wave { depth_mm: 8.0, period_mm: 105.0 };

pub fn add(tables: Vec<Table>, hair: &mut Choices<Hairdo>) {
    if let Some(table) = tables.get(MAX_STYLES) {
        table.place.error(format!("an event can add no more than {MAX_STYLES} hairstyles"));
    }
    let models = hair.iter().filter(|(_, hairdo)| !matches!(hairdo, Hairdo::Own | Hairdo::Bare));
    let models = Vec::from_iter(models.map(|(name, _)| name.to_owned()));
    for mut table in tables.into_iter().take(MAX_STYLES) {
        let (Some((name, name_place)), Some((like, like_place))) =
            (table.take::<String>("name"), table.take::<String>("like"))
        else {
            table
                .place
                .error("a hairstyle needs a `name`, and in `like` the one that it is made from");
            continue;
        };
        let model = offer::find(&like, &models, like_place).and_then(|like| hair.get(&like).ok());
        let Some(mut hairdo) = model.cloned() else { continue };
        match &mut hairdo {
            Hairdo::Grown(style) => restyle(style, &mut table),
            Hairdo::Hat(Hat { srgb, .. }) | Hairdo::Scarf(Scarf { srgb, .. }) => {
                *srgb = table.take("colour").map_or(*srgb, |(Srgb(colour), _)| colour);
            }
            Hairdo::Own | Hairdo::Bare => {}
        }
        table.finish();
        if hair.iter().any(|(known, _)| is_same(known, &name)) {
            name_place.error(format!("there is a hairstyle `{name}` already; choose another name"));
        } else if let Some(name) = checked_text(&name, name_place, MAX_NAME_LETTERS) {
            hair.insert(name, Ok(hairdo));
        }
    }
}

fn restyle(style: &mut Hairstyle, table: &mut Table) {
    if let Some(length) = number(table, "length", LENGTHS) {
        style.length_mm = style.length_mm.map(|mm| mm * length);
        if let Some(hang) = &mut style.hangs {
            hang.ends_mm = HANGS_FROM_MM + (hang.ends_mm - HANGS_FROM_MM) * length;
            hang.layered_mm *= length;
        }
        for tie in &mut style.ties {
            tie.length_mm *= length;
        }
    }
    if let Some(volume) = number(table, "volume", VOLUMES) {
        style.volume_mm = style.volume_mm.map(|mm| mm * volume);
    }
    style.untidiness = number(table, "untidiness", 0.0..=1.0).unwrap_or(style.untidiness);
    if let Some((has_fringe, _)) = table.take::<bool>("fringe") {
        style.fringe_mm = has_fringe.then_some(FRINGE_MM);
    }
    if let Some((has_waves, _)) = table.take::<bool>("waves") {
        style.wave = has_waves.then_some(WAVE);
    }
}

fn number(table: &mut Table, key: &'static str, range: RangeInclusive<f32>) -> Option<f32> {
    let (number, place) = table.take(key)?;
    if !range.contains(&number) {
        place.error(format!("expected a number from {} to {}", range.start(), range.end()));
    }
    range.contains(&number).then_some(number)
}
