//! Makes hats, headscarves and glasses to fit one head. `assets/hair.toml` and `assets/glasses.toml`
//! explain their fields.
//!
//! Cloth is not simulated. It is laid over the head and the shoulders, and its folds are drawn in.
//! Lengths are those of the figure, from the tip of its nose.

mod cloth;
mod glasses;
mod hat;
mod scarf;

pub use self::glasses::Glasses;
pub use self::hat::Hat;
pub use self::scarf::Scarf;
