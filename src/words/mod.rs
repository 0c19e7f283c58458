//! What visitors read, from the translations in `assets/languages/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

const FILES: [(&str, &str); 5] = [
    ("en", include_str!("../../assets/languages/en.toml")),
    ("de", include_str!("../../assets/languages/de.toml")),
    ("es", include_str!("../../assets/languages/es.toml")),
    ("fr", include_str!("../../assets/languages/fr.toml")),
    ("it", include_str!("../../assets/languages/it.toml")),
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
