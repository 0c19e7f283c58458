//! The kinds of item that a visitor chooses among, and where each goes in a [`Look`].

use crate::avatar::Look;
use crate::catalogue::{Catalogue, Eyewear, Hairdo};
use crate::language::Language;
use crate::motion::Show;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Choice {
    Hair,
    HairColour,
    Glasses,
    Accessory,
    Outfit,
    OutfitColour,
    Build,
    Show,
    /// Of motion capture.
    Style,
    Stage,
}

impl Choice {
    /// The names of the items that are offered. `styles` are those of motion capture, which the catalogue does not hold.
    pub fn names(self, catalogue: &Catalogue, styles: &[String]) -> Vec<String> {
        let wardrobe = &catalogue.wardrobe;
        match self {
            Self::Hair => wardrobe.hair.offered_names(),
            Self::HairColour => wardrobe.hair_colours.names(),
            Self::Glasses => wardrobe.glasses.names(),
            Self::Accessory => wardrobe.accessories.names(),
            Self::Outfit => wardrobe.outfits.offered_names(),
            Self::OutfitColour => wardrobe.outfit_colours.names(),
            Self::Build => wardrobe.bodies.names(),
            Self::Show => catalogue.shows.offered_names(),
            Self::Style => styles.into(),
            Self::Stage => catalogue.stages.offered_names(),
        }
    }

    /// What visitors see an item called. An operator's item that has no title goes by the words of its
    /// file's name.
    pub fn title(self, catalogue: &Catalogue, language: &Language, name: &str) -> String {
        let show = catalogue.shows.get(name).ok().filter(|_| self == Self::Show);
        if let Some(title) = show.and_then(Show::title).or(language.choice(name)) {
            return title.into();
        }
        let words = Vec::from_iter(name.split(['_', '-', ' ']).filter(|word| !word.is_empty()));
        let sentence = words.join(" ");
        let mut letters = sentence.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    /// Of a playlist, the first show counts, as it does in a clip.
    pub fn chosen(self, look: &Look) -> &str {
        match self {
            Self::Hair => &look.hair,
            Self::HairColour => &look.hair_colour,
            Self::Glasses => &look.glasses,
            Self::Accessory => &look.accessory,
            Self::Outfit => &look.outfit,
            Self::OutfitColour => &look.outfit_colour,
            Self::Build => &look.body,
            Self::Show => look.playlist.first().map_or("", String::as_str),
            Self::Style => &look.style,
            Self::Stage => &look.stage,
        }
    }

    pub fn choose(self, look: &mut Look, name: &str) {
        let name = name.to_owned();
        match self {
            Self::Hair => look.hair = name,
            Self::HairColour => look.hair_colour = name,
            Self::Glasses => look.glasses = name,
            Self::Accessory => look.accessory = name,
            Self::Outfit => look.outfit = name,
            Self::OutfitColour => look.outfit_colour = name,
            Self::Build => look.body = name,
            Self::Show => look.playlist = vec![name],
            Self::Style => look.style = name,
            Self::Stage => look.stage = name,
        }
    }

    /// Whether an item is whatever the scan saw, and so has no picture of its own.
    pub fn is_visitors_own(self, catalogue: &Catalogue, name: &str) -> bool {
        let wardrobe = &catalogue.wardrobe;
        match self {
            Self::Hair => matches!(wardrobe.hair.get(name), Ok(Hairdo::Own)),
            Self::Glasses => matches!(wardrobe.glasses.get(name), Ok(Eyewear::Own)),
            _ => false,
        }
    }
}

/// Another look, by chance. It never changes the body or the glasses, and puts no covering on. A visitor
/// whose head `is_covered` keeps that and the cut of their clothes.
pub fn surprise(
    look: &Look,
    catalogue: &Catalogue,
    is_covered: bool,
    random: &mut fastrand::Rng,
) -> Look {
    let mut surprise = look.clone();
    let uncovering =
        [Choice::Hair, Choice::HairColour, Choice::Outfit].into_iter().filter(|_| !is_covered);
    for choice in uncovering.chain([Choice::OutfitColour, Choice::Stage]) {
        let mut names = choice.names(catalogue, &[]);
        names.retain(|name| {
            let is_grown = matches!(catalogue.wardrobe.hair.get(name), Ok(Hairdo::Grown(_)));
            name != choice.chosen(look) && (choice != Choice::Hair || is_grown)
        });
        if let Some(name) = random.choice(&names) {
            choice.choose(&mut surprise, name);
        }
    }
    surprise
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue;

    #[test]
    fn show_goes_by_its_title_or_its_translation_or_the_words_of_its_name() {
        let data = tempfile::tempdir().unwrap();
        let folder = data.path().join("shows");
        std::fs::create_dir(&folder).unwrap();
        let dance = "version = 2\ndance = ['a']\nmoves.a.beats = 2\n";
        std::fs::write(folder.join("take_07.toml"), format!("title = 'Tango!'\n{dance}")).unwrap();
        std::fs::write(folder.join("élan__vital-2.toml"), dance).unwrap();
        let catalogue = Catalogue::load(data.path()).unwrap();
        let title = |name| Choice::Show.title(&catalogue, catalogue.language(Some("de")), name);
        assert_eq!(
            ["take_07", "élan__vital-2", "greeting"].map(title),
            ["Tango!", "Élan vital 2", "Gruß"]
        );
    }

    #[test]
    fn surprise_neither_takes_a_covering_off_nor_puts_one_on() {
        let catalogue = catalogue::for_tests();
        let (look, mut random) = (Look::for_booth(catalogue), fastrand::Rng::with_seed(1));
        for _ in 0..200 {
            let bare = surprise(&look, catalogue, false, &mut random);
            assert!(matches!(catalogue.wardrobe.hair.get(&bare.hair), Ok(Hairdo::Grown(_))));
            assert!(bare.outfit != look.outfit && bare.body == look.body);
            let covered = surprise(&look, catalogue, true, &mut random);
            assert_eq!([&covered.hair, &covered.outfit], [&look.hair, &look.outfit]);
            assert_ne!(covered.outfit_colour, look.outfit_colour);
        }
    }
}
