//! What a visitor chooses about their character.

use serde::{Deserialize, Serialize};

use crate::character::adjustments::Adjustments;
use crate::character::wardrobe::WARDROBE;
use crate::motion::{DEFAULT_SHOW, DEFAULT_STYLE};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub hair: String,
    pub outfit: String,
    /// One show, or several parted by commas.
    pub show: String,
    /// The mocap that textures it.
    pub style: String,
    /// Varies the show. The same seed gives the same motion.
    pub seed: u64,
    #[serde(default)]
    pub adjustments: Adjustments,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            hair: WARDROBE.hair[0].name.clone(),
            outfit: WARDROBE.outfit[0].name.clone(),
            show: DEFAULT_SHOW.into(),
            style: DEFAULT_STYLE.into(),
            seed: 1,
            adjustments: Adjustments::default(),
        }
    }
}
