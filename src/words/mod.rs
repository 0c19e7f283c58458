//! What visitors read, from the translations in `assets/words/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

const FILES: [(&str, &str); 5] = [
    ("en", include_str!("../../assets/words/en.toml")),
    ("de", include_str!("../../assets/words/de.toml")),
    ("es", include_str!("../../assets/words/es.toml")),
    ("fr", include_str!("../../assets/words/fr.toml")),
    ("it", include_str!("../../assets/words/it.toml")),
];

type Section = BTreeMap<String, String>;

static WORDS: LazyLock<[BTreeMap<String, Section>; FILES.len()]> = LazyLock::new(|| {
    FILES.map(|(_, text)| toml::from_str(text).expect("the tests check the translations"))
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Language(usize);

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        let refusal = || format!("expected one of: {}", FILES.map(|(code, _)| code).join(", "));
        Self::all().find(|language| language.code() == code).ok_or_else(refusal)
    }
}

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FILES.len()).map(Self)
    }

    pub fn code(self) -> &'static str {
        FILES[self.0].0
    }

    /// `key` is `section.name`. One with no translation, such as an operator's show, gives its name.
    pub fn say(self, key: &str) -> &str {
        let (section, name) = key.split_once('.').unwrap_or(("", key));
        let found = WORDS[self.0].get(section).and_then(|section| section.get(name));
        debug_assert!(found.is_some() || section == "choice", "nothing says {key}");
        found.map_or(name, String::as_str)
    }

    /// With `value` in the place of `{}`.
    pub fn fill(self, key: &str, value: impl ToString) -> String {
        self.say(key).replace("{}", &value.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::character::adjustments::CONTROLS;
    use crate::character::wardrobe::WARDROBE;

    #[test]
    fn every_language_says_everything_with_the_same_blanks() {
        let shape = |words: &BTreeMap<String, Section>| {
            let entries = words.iter().flat_map(|(section, all)| {
                all.iter().map(move |(name, text)| {
                    (format!("{section}.{name}"), text.matches("{}").count())
                })
            });
            Vec::from_iter(entries)
        };
        WORDS.iter().for_each(|words| assert_eq!(shape(words), shape(&WORDS[0])));
        let racks = [&WARDROBE.hair, &WARDROBE.hair_colour, &WARDROBE.outfit, &WARDROBE.accessory];
        assert!(
            racks
                .iter()
                .flat_map(|rack| rack.names())
                .all(|name| WORDS[0]["choice"].contains_key(&name))
        );
        assert!(CONTROLS.iter().all(|control| WORDS[0]["slider"].contains_key(&control.name)));
    }
}
