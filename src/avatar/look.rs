//! What a visitor chooses about their character.

use serde::{Deserialize, Serialize};

use crate::character::adjustments::Adjustments;
use crate::character::wardrobe::WARDROBE;
use crate::motion::{DEFAULT_SHOW, DEFAULT_STYLE};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub hair: String,
    pub hair_colour: String,
    pub outfit: String,
    pub accessory: String,
    /// One show, or several parted by commas.
    pub show: String,
    /// The mocap that textures it.
    pub style: String,
    /// Varies the show. The same seed gives the same motion.
    pub seed: u64,
    pub adjustments: Adjustments,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            hair: WARDROBE.hair.first(),
            hair_colour: WARDROBE.hair_colour.first(),
            outfit: WARDROBE.outfit.first(),
            accessory: WARDROBE.accessory.first(),
            show: DEFAULT_SHOW.into(),
            style: DEFAULT_STYLE.into(),
            seed: 1,
            adjustments: Adjustments::default(),
        }
    }
}
