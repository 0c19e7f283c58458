//! What visitors read, in each language. A language is one TOML file of `[section]`s of phrases.

use std::collections::BTreeMap;
use std::sync::Arc;

/// One translation. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Language(Arc<Phrases>);

#[derive(Debug, PartialEq, Eq)]
struct Phrases {
    code: String,
    /// By `section.name`.
    by_key: BTreeMap<String, String>,
}

impl Language {
    /// The keys of the words that an event may add to the consent screen.
    pub const EVENTS_CONSENT: &str = "event.consent";
    pub const FOR_CHILDREN: &str = "event.children";

    /// Reads the text of a language's file. `code` is its ISO 639-1 code.
    pub fn parse(code: &str, text: &str) -> Result<Self, toml::de::Error> {
        let sections: BTreeMap<String, BTreeMap<String, String>> = toml::from_str(text)?;
        let phrases = sections.into_iter().flat_map(|(section, phrases)| {
            phrases.into_iter().map(move |(name, text)| (format!("{section}.{name}"), text))
        });
        Ok(Self(Arc::new(Phrases { code: code.into(), by_key: phrases.collect() })))
    }

    /// A copy under this code, in which these phrases take the place of its own.
    pub fn with(&self, code: &str, phrases: impl IntoIterator<Item = (String, String)>) -> Self {
        let by_key = self.0.by_key.clone().into_iter().chain(phrases).collect();
        Self(Arc::new(Phrases { code: code.into(), by_key }))
    }

    /// A phrase that a language need not have, such as an event's own.
    pub fn find(&self, key: &str) -> Option<&str> {
        self.0.by_key.get(key).map(String::as_str)
    }

    /// Every key, with its phrase.
    pub fn phrases(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.by_key.iter().map(|(key, text)| (&**key, &**text))
    }

    pub fn code(&self) -> &str {
        &self.0.code
    }

    /// The phrase for a `section.name` key.
    ///
    /// A missing phrase is shown as its key, so that the booth goes on. In tests it is a panic.
    pub fn text<'a>(&'a self, key: &'a str) -> &'a str {
        let found = self.0.by_key.get(key);
        assert!(found.is_some() || !cfg!(test), "{} has no phrase for {key}", self.code());
        found.map_or(key, String::as_str)
    }

    /// The phrase with `value` in the place of its `{}`.
    pub fn format(&self, key: &str, value: impl ToString) -> String {
        self.text(key).replace("{}", &value.to_string())
    }

    /// What a built-in item of the catalogue is called.
    pub fn choice(&self, name: &str) -> Option<&str> {
        self.find(&format!("choice.{name}"))
    }

    /// Every key, with the number of `{}` in its phrase.
    #[cfg(test)]
    pub fn keys(&self) -> BTreeMap<&str, usize> {
        self.0.by_key.iter().map(|(key, text)| (&**key, text.matches("{}").count())).collect()
    }
}
