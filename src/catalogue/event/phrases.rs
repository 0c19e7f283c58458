//! An event's languages, its changed phrases, and its own words of welcome and consent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::findings::{Finding, Place, Severity};
use super::folder::Folder;
use super::table::{Source, Table};
use super::{EVENT_FILE, checked_text};
use crate::branding::Typeface;
use crate::catalogue::files::{item_name, operator_files};
use crate::catalogue::{Catalogue, Choices};
use crate::language::Language;
use crate::pack::{Pack, PackError};

pub const FOLDER: &str = "languages";
/// These tell visitors what is stored or deleted, so an event can translate them but not change them.
const ABOUT_STORAGE: [&str; 15] = [
    "consent.keep",
    "consent.no_video",
    "consent.video",
    "consent.public",
    "visit.ask",
    "visit.not_saved",
    "visit.deleted",
    "visit.nothing_kept",
    "visit.rehearsal",
    "page.until",
    "page.gone",
    "page.ask_delete",
    "page.delete_at_booth",
    "page.deleted",
    "page.not_deleted",
];
const MAX_PHRASE_LETTERS: usize = 600;
const MAX_HEADLINE_LETTERS: usize = 80;
const MAX_LINE_LETTERS: usize = 200;
const MAX_CONSENT_LETTERS: usize = 4000;
/// A warning about missing phrases names this many of them.
const MISSING_NAMED: usize = 3;

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a text, or one for each language, as in { en = \"Hello\", de = \"Hallo\" }"
)]
enum Words {
    InEveryLanguage(String),
    ByLanguage(BTreeMap<String, String>),
}

/// What is shown in a language that an event has given no words for.
#[derive(Clone, Copy, PartialEq)]
enum Otherwise {
    BoothsPhrase,
    /// No visitor may miss them.
    AnotherLanguage,
}

pub fn add_languages(languages: &mut Choices<Language>, folder: &mut Folder) {
    let Some(path) = folder.subfolder(FOLDER) else { return };
    let Some((_, english)) = languages.iter().next() else { return };
    let english = english.clone();
    let files = operator_files(&path, "toml").map_err(|error| folder.place(FOLDER).error(error));
    for file in files.unwrap_or_default() {
        let code = item_name(&file).to_lowercase().replace('_', "-");
        let Some(source) = folder.text(file) else { continue };
        if let Some(language) = read_language(&source, &code, languages.get(&code).ok(), &english) {
            languages.insert(code, Ok(language));
        }
    }
}

/// `built_in` is the booth's own language of this code, if it has one.
fn read_language(
    source: &Source,
    code: &str,
    built_in: Option<&Language>,
    english: &Language,
) -> Option<Language> {
    let table = source.parse();
    let file = table.place;
    if !is_language_code(code) {
        file.error("its name must be a language's code, as in nl.toml or pt-br.toml");
        return None;
    }
    let model = built_in.unwrap_or(english);
    let mut phrases = BTreeMap::new();
    for (key, text, place) in table.into_texts() {
        let Some(text) = checked_text(&text, place, MAX_PHRASE_LETTERS) else { continue };
        if built_in.is_some() && ABOUT_STORAGE.contains(&&*key) {
            // It is no error, as the file may have the words of an earlier release.
            let own = model.text(&key).trim();
            if text != own {
                place.warn(format!("`{key}` tells visitors what is stored, so it stays {own:?}"));
            }
            continue;
        }
        match fault_in(&key, &text, model) {
            Some(fault) => place.error(fault),
            None => drop(phrases.insert(key, text)),
        }
    }
    if let Some(button) = phrases.get("button.keep") {
        // The consent screen names the button that stores a visit, whatever the event calls it.
        let original = model.text("consent.keep");
        let renamed = original.replacen(model.text("button.keep"), button, 1);
        if phrases.get("consent.keep").is_none_or(|own| own == original) {
            phrases.insert("consent.keep".into(), renamed);
        }
    }
    if built_in.is_none() {
        if phrases.get("language.name").is_none_or(|name| name == english.text("language.name")) {
            file.error("a new language needs its own `name` under [language]");
            return None;
        }
        let keys = english.phrases().map(|(key, _)| key);
        let missing = Vec::from_iter(
            keys.filter(|key| *key != "language.font" && !phrases.contains_key(*key)),
        );
        if !missing.is_empty() {
            let named = missing[..missing.len().min(MISSING_NAMED)].join(", ");
            file.warn(format!(
                "{} phrases are missing and are shown in English, such as {named}",
                missing.len()
            ));
        }
    }
    Some(model.with(code, phrases))
}

fn fault_in(key: &str, text: &str, model: &Language) -> Option<String> {
    let Some(original) = model.find(key).map(str::trim) else {
        // An event's own items may be given titles too.
        return (!key.starts_with("choice.")).then(|| format!("the booth has no phrase `{key}`"));
    };
    match [original, text].map(|phrase| phrase.matches("{}").count()) {
        [needed, found] if needed == found => None,
        [0, _] => Some(format!("`{key}` has nothing to put in the place of {{}}")),
        _ => Some(format!("`{key}` must have one {{}}, as in {original:?}")),
    }
}

fn is_language_code(code: &str) -> bool {
    let mut parts = code.split('-');
    let is_of = |part: &str, most| {
        (2..=most).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric())
    };
    parts.next().is_some_and(|first| is_of(first, 3)) && parts.all(|part| is_of(part, 8))
}

pub fn add_words(languages: &mut Choices<Language>, mut welcome: Table, consent: &mut Table) {
    for (words, key, max_letters, otherwise) in [
        (
            welcome.take("headline"),
            "attract.headline",
            MAX_HEADLINE_LETTERS,
            Otherwise::BoothsPhrase,
        ),
        (welcome.take("detail"), "attract.detail", MAX_LINE_LETTERS, Otherwise::BoothsPhrase),
        (
            consent.take("text"),
            Language::EVENTS_CONSENT,
            MAX_CONSENT_LETTERS,
            Otherwise::AnotherLanguage,
        ),
        (
            consent.take("children"),
            Language::FOR_CHILDREN,
            MAX_PHRASE_LETTERS,
            Otherwise::AnotherLanguage,
        ),
    ] {
        let Some((words, place)) = words else { continue };
        let mut texts = by_language(words, languages, place);
        texts = texts
            .into_iter()
            .filter_map(|(code, text)| Some((code, checked_text(&text, place, max_letters)?)))
            .collect();
        let stand_in = languages.iter().find_map(|(code, _)| texts.get_key_value(code));
        let stand_in = stand_in.filter(|_| otherwise == Otherwise::AnotherLanguage);
        let mut missing = languages.offered_names();
        missing.retain(|code| !texts.contains_key(code));
        if let Some((code, _)) = stand_in.filter(|_| !missing.is_empty()) {
            place.warn(format!(
                "there is no text for {}, so that for {code} is shown there",
                missing.join(", ")
            ));
        }
        for language in languages.items_mut() {
            let text = texts.get(language.code()).or(stand_in.map(|(_, text)| text));
            *language = language.with(language.code(), text.map(|text| (key.into(), text.clone())));
        }
    }
    welcome.finish();
}

fn by_language(
    words: Words,
    languages: &Choices<Language>,
    place: Place,
) -> BTreeMap<String, String> {
    let codes = languages.names();
    match words {
        Words::InEveryLanguage(text) => {
            codes.into_iter().map(|code| (code, text.clone())).collect()
        }
        Words::ByLanguage(texts) => {
            let known = |(code, text): (String, String)| {
                Some((super::offer::find(&code, &codes, place)?, text))
            };
            texts.into_iter().filter_map(known).collect()
        }
    }
}

/// Warns of the first letter of each language that neither the event's font nor the pack's can draw.
pub fn missing_letters(catalogue: &Catalogue, pack: &Pack) -> Result<Vec<Finding>, PackError> {
    let branding = &catalogue.branding;
    let mut letters = Vec::new();
    for (_, language) in catalogue.languages.offered() {
        let own = branding.name.iter().chain(&branding.responsible).map(String::as_str);
        let text = String::from_iter(own.chain(language.phrases().map(|(_, text)| text)));
        letters.extend(Typeface::load(pack, branding, language, &text)?.first_missing(&text));
    }
    letters.sort();
    letters.dedup();
    let warning = |letter| Finding {
        file: EVENT_FILE.into(),
        line: None,
        severity: Severity::Warning,
        message: format!("no font has the letter {letter:?}; name one that has it as `font`"),
    };
    Ok(letters.into_iter().map(warning).collect())
}
