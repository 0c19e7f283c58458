//! Which items an event offers, and which of them a visit begins with.

use serde::Deserialize;

use super::brand::OwnItems;
use super::findings::Place;
use super::table::Table;
use crate::catalogue::files::is_same;
use crate::catalogue::{Catalogue, Choices};

/// The welcome screen has room for this many.
const MAX_LANGUAGES: usize = 12;
const MAX_PLAYLIST: usize = 8;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name, or a list such as [\"one\", \"two\"]")]
enum Names {
    /// It may have several, with commas between them.
    Text(String),
    List(Vec<String>),
}

pub fn apply(catalogue: &mut Catalogue, mut offer: Table, mut defaults: Table, own: OwnItems) {
    let Catalogue { wardrobe, stages, shows, languages, booth, .. } = catalogue;
    wardrobe.outfits.put_first(own.outfit.as_slice());
    stages.put_first(own.stage.as_slice());

    // A visitor whose head is covered keeps it so with their own, which is therefore always offered.
    let own_hair = wardrobe.own_hair().map(String::from);
    restrict(&mut wardrobe.hair, offer.take("hair"), own_hair);
    restrict(&mut wardrobe.outfits, offer.take("outfits"), None);
    restrict(shows, offer.take("shows"), None);
    restrict(stages, offer.take("stages"), None);
    restrict(languages, offer.take("languages"), None);
    if languages.offered().count() > MAX_LANGUAGES {
        offer.place.error(format!(
            "no more than {MAX_LANGUAGES} languages can be offered; list them under [offer]"
        ));
        languages.offer_only(&languages.offered_names()[..MAX_LANGUAGES]);
    }
    offer.finish();

    choose(&mut wardrobe.hair, defaults.take("hair"), 1);
    choose(&mut wardrobe.outfits, defaults.take("outfit"), 1);
    choose(&mut wardrobe.outfit_colours, defaults.take("outfit_colour"), 1);
    choose(stages, defaults.take("stage"), 1);
    booth.language = choose(languages, defaults.take("language"), 1).pop();
    let chosen = choose(shows, defaults.take("shows"), MAX_PLAYLIST);
    let offered = shows.offered_names();
    booth.playlist.retain(|name| offered.contains(name));
    if !chosen.is_empty() {
        booth.playlist = chosen;
    } else if booth.playlist.is_empty() {
        booth.playlist.push(shows.default_name().into());
    }
    defaults.finish();
}

fn restrict<T>(choices: &mut Choices<T>, named: Option<(Names, Place)>, always: Option<String>) {
    let Some((names, place)) = named else { return };
    let names = known(names, &choices.names(), place);
    if !names.is_empty() {
        choices.offer_only(&Vec::from_iter(names.into_iter().chain(always)));
    }
}

/// Makes them the first, and returns them.
fn choose<T>(choices: &mut Choices<T>, named: Option<(Names, Place)>, most: usize) -> Vec<String> {
    let Some((names, place)) = named else { return Vec::new() };
    let mut names = known(names, &choices.offered_names(), place);
    if names.len() > most {
        place.error(format!("it names {}, and the limit is {most}", names.len()));
        names.truncate(most);
    }
    choices.put_first(&names);
    names
}

/// Those of the `names` that are among the `choices`, as the catalogue spells them.
fn known(names: Names, choices: &[String], place: Place) -> Vec<String> {
    let names = match &names {
        Names::Text(text) => Vec::from_iter(text.split(',')),
        Names::List(list) => list.iter().map(String::as_str).collect(),
    };
    if names.is_empty() {
        place.error("the list is empty; name at least one, or put a # before the line");
    }
    names.into_iter().filter_map(|name| find(name, choices, place)).collect()
}

pub fn find(name: &str, choices: &[String], place: Place) -> Option<String> {
    let found = choices
        .iter()
        .find(|choice| *choice == name)
        .or(choices.iter().find(|choice| is_same(choice, name)));
    if found.is_none() {
        place.error(format!(
            "`{}` cannot be chosen; the choices are: {}",
            name.trim(),
            choices.join(", ")
        ));
    }
    found.cloned()
}
