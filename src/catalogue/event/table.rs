//! Reads a TOML file key by key, so that one mistake hides no other.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::findings::{Findings, Place};

/// The text of one of an event's TOML files.
pub struct Source<'a> {
    findings: &'a Findings,
    file: String,
    text: String,
    line_starts: Vec<usize>,
}

pub struct Table<'a> {
    source: &'a Source<'a>,
    /// Of its heading.
    pub place: Place<'a>,
    entries: DeTable<'a>,
    /// The keys that have been asked for.
    known: Vec<&'static str>,
}

impl<'a> Source<'a> {
    pub fn new(findings: &'a Findings, file: String, text: String) -> Self {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(after_breaks).collect();
        Self { findings, file, text, line_starts }
    }

    /// What a line with a syntax error holds is left out.
    pub fn parse(&self) -> Table<'_> {
        let (top, errors) = DeTable::parse_recoverable(&self.text);
        let mut broken_lines = BTreeSet::new();
        for error in errors {
            let place = self.place(error.span().unwrap_or_default());
            if broken_lines.insert(place.line) {
                let line = &self.text[self.line_starts[place.line.unwrap_or(1) - 1]..];
                place.error(
                    usual_mistake(line.lines().next().unwrap_or_default())
                        .unwrap_or(error.message()),
                );
            }
        }
        let mut entries = top.into_inner();
        self.drop_lines(&mut entries, &broken_lines);
        let place = Place { line: None, ..self.place(0..0) };
        Table { source: self, place, entries, known: Vec::new() }
    }

    pub fn place(&self, span: Range<usize>) -> Place<'_> {
        let line = self.line_starts.partition_point(|start| *start <= span.start);
        Place { findings: self.findings, file: &self.file, line: Some(line) }
    }

    fn drop_lines(&self, table: &mut DeTable, lines: &BTreeSet<Option<usize>>) {
        for (key, mut value) in std::mem::take(table) {
            if let DeValue::Table(inner) = value.get_mut() {
                self.drop_lines(inner, lines);
            }
            if !lines.contains(&self.place(key.span()).line) {
                table.insert(key, value);
            }
        }
    }
}

/// Advice for a common mistake that the parser's message does not explain.
fn usual_mistake(line: &str) -> Option<&'static str> {
    let Some((key, value)) = line.split_once('=') else {
        return line.contains(':').then_some("write = in the place of :, as in name = \"Fair\"");
    };
    let value = value.trim_start_matches([' ', '\t', '[']);
    let curly = ['“', '”', '„', '‘', '’', '«'];
    let has_curly_end = value.trim_end().ends_with(curly);
    Some(match value.chars().next()? {
        first if curly.contains(&first) || has_curly_end => {
            "it has curly quotation marks; type straight ones, as in \"this\""
        }
        first if first == '\u{a0}' || key.contains('\u{a0}') => {
            "it has a no-break space beside its =; type the line again"
        }
        '0'..='9' if value.contains(',') => "write a number with a point, as in 0.8",
        first if first.is_alphabetic() => "a text needs quotation marks, as in \"this\"",
        '#' => "a colour needs quotation marks, as in \"#1a73e8\"",
        '"' if value.contains('\\') => {
            "write / in the place of \\, or put the text in 'single' quotation marks"
        }
        '"' if value.matches('"').count() > 2 && !value.contains(',') => {
            "put a text that has \" in it between 'single' quotation marks"
        }
        _ => return None,
    })
}

impl<'a> Table<'a> {
    /// None if the key is not there, or its value is not a `T`.
    pub fn take<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<(T, Place<'a>)> {
        let (value, place) = self.remove(key)?;
        Some((read(value, place)?, place))
    }

    /// An empty one if it is not there.
    pub fn table(&mut self, key: &'static str) -> Self {
        let found = self.remove(key).and_then(|(value, place)| self.inner(key, value, place));
        found.unwrap_or_else(|| self.with(DeTable::new(), self.place))
    }

    /// Each of the tables that have the heading `[[key]]`.
    pub fn tables(&mut self, key: &'static str) -> Vec<Self> {
        let Some((value, place)) = self.remove(key) else { return Vec::new() };
        let values = value.get_ref().as_array().map_or(vec![value.clone()], |all| all.to_vec());
        values.into_iter().filter_map(|value| self.inner(key, value, place)).collect()
    }

    /// Every text of a file that has only sections of texts, with its key as `section.name`.
    pub fn into_texts(mut self) -> Vec<(String, String, Place<'a>)> {
        let mut texts = Vec::new();
        for (section, value) in std::mem::take(&mut self.entries) {
            let place = self.source.place(section.span());
            let DeValue::Table(entries) = value.into_inner() else {
                place.error(format!(
                    "`{section}` must stand under its section's heading, such as [button]"
                ));
                continue;
            };
            for (name, value) in entries {
                let place = self.source.place(name.span());
                texts.extend(
                    read(value, place).map(|text| (format!("{section}.{name}"), text, place)),
                );
            }
        }
        texts
    }

    /// Reports each key that nobody has asked for.
    pub fn finish(self) {
        let heading = self
            .place
            .line
            .map_or("at the top".into(), |line| format!("under the heading of line {line}"));
        for key in self.entries.keys() {
            let message =
                format!("`{key}` is not known {heading}; there may be: {}", self.known.join(", "));
            self.source.place(key.span()).error(message);
        }
    }

    fn remove(&mut self, key: &'static str) -> Option<(Spanned<DeValue<'a>>, Place<'a>)> {
        self.known.push(key);
        let (key, value) = self.entries.remove_entry(key)?;
        Some((value, self.source.place(key.span())))
    }

    fn inner(&self, key: &str, value: Spanned<DeValue<'a>>, place: Place<'a>) -> Option<Self> {
        let own_place = self.source.place(value.span());
        let DeValue::Table(entries) = value.into_inner() else {
            place.error(format!("`{key}` is a heading, and is written [{key}]"));
            return None;
        };
        Some(self.with(entries, own_place))
    }

    fn with(&self, entries: DeTable<'a>, place: Place<'a>) -> Self {
        Self { source: self.source, place, entries, known: Vec::new() }
    }
}

fn read<T: DeserializeOwned>(value: Spanned<DeValue>, place: Place) -> Option<T> {
    T::deserialize(ValueDeserializer::from(value))
        .map_err(|error| place.error(error.message()))
        .ok()
}
