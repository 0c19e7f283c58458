//! What a visitor chooses about their character.

use super::PortraitPose;
use crate::appearance::{Appearance, CoveringKind, Head};
use crate::catalogue::{Catalogue, DEFAULT_STYLE};
use crate::character::adjustments::Adjustments;

/// Each name is that of an item of the [`Catalogue`].
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub body: String,
    pub hair: String,
    pub hair_colour: String,
    pub glasses: String,
    pub outfit: String,
    pub outfit_colour: String,
    pub accessory: String,
    pub stage: String,
    /// The shows that are played one after another, and then again.
    pub playlist: Vec<String>,
    /// The motion capture that textures them.
    pub style: String,
    /// Varies the shows. The same seed gives the same motion.
    pub seed: u64,
    pub adjustments: Adjustments,
    pub portrait_pose: Option<PortraitPose>,
}

impl Look {
    /// The default of each kind.
    pub fn default_in(catalogue: &Catalogue) -> Self {
        let wardrobe = &catalogue.wardrobe;
        Self {
            body: wardrobe.bodies.default_name().into(),
            hair: wardrobe.hair.default_name().into(),
            hair_colour: wardrobe.hair_colours.default_name().into(),
            glasses: wardrobe.glasses.default_name().into(),
            outfit: wardrobe.outfits.default_name().into(),
            outfit_colour: wardrobe.outfit_colours.default_name().into(),
            accessory: wardrobe.accessories.default_name().into(),
            stage: catalogue.stages.default_name().into(),
            playlist: vec![catalogue.shows.default_name().into()],
            style: DEFAULT_STYLE.into(),
            seed: 1,
            adjustments: Adjustments::default(),
            portrait_pose: None,
        }
    }

    /// Whether the same skeleton would move in the same way with both.
    pub fn moves_as(&self, other: &Self) -> bool {
        self.playlist == other.playlist && self.style == other.style && self.seed == other.seed
    }

    /// A visitor's look on the booth's screen, until they choose.
    pub fn for_booth(catalogue: &Catalogue) -> Self {
        Self { playlist: catalogue.booth.playlist.clone(), ..Self::default_in(catalogue) }
    }

    /// The same for a visitor who was `seen` so. No event's default takes their covering off, and with a
    /// headscarf their arms and legs are covered too.
    pub fn for_visitor(catalogue: &Catalogue, seen: Option<&Appearance>) -> Self {
        let (wardrobe, look) = (&catalogue.wardrobe, Self::for_booth(catalogue));
        let Some(seen) = seen.filter(|seen| seen.head == Head::Covered) else { return look };
        let is_scarf = seen.covering.is_some_and(|covering| covering.kind == CoveringKind::Scarf);
        Self {
            hair: wardrobe.own_hair().map_or(look.hair, Into::into),
            outfit: wardrobe.outfit_that_covers_limbs().filter(|_| is_scarf).unwrap_or(look.outfit),
            ..look
        }
    }

    /// The look of the character that greets visitors. It wears what they will, as each of them is
    /// revealed out of it.
    pub fn for_host(catalogue: &Catalogue) -> Self {
        let host = &catalogue.booth.host;
        Self {
            hair: host.hair.clone(),
            hair_colour: host.hair_colour.clone(),
            ..Self::for_booth(catalogue)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::appearance::{Covering, Srgb};

    #[test]
    fn headscarf_comes_with_long_sleeves_and_a_cap_does_not() {
        let outfit = |kind| {
            let covering = Some(Covering { kind, colour: Srgb([0; 3]) });
            let seen = Appearance { head: Head::Covered, covering, ..Default::default() };
            Look::for_visitor(crate::catalogue::for_tests(), Some(&seen)).outfit
        };
        assert_eq!([CoveringKind::Scarf, CoveringKind::Cap].map(outfit), ["jacket", "t-shirt"]);
    }
}
