//! How the character moves: a few keys on a few joints, filled in from motion capture.
//!
//! Mocap and shows are both put on one standard [`body`], textured there, and only then retargeted
//! to a character. So a [`Library`] is loaded once and serves every visitor, at the cost of
//! ignoring their build: clearance between arm and trunk is the show's business.

mod blend;
mod body;
mod bvh;
mod cleaning;
mod clip;
mod footing;
mod hands;
mod library;
mod retarget;
mod show;
mod skeleton;
mod texturing;

pub use self::clip::Clip;
pub use self::library::Library;
pub use self::show::Show;
pub use self::skeleton::{Joint, Pose, Skeleton};
use crate::pack::PackError;

#[derive(Debug, thiserror::Error)]
pub enum MotionError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error("mocap {name}, line {line}: {reason}")]
    Bvh { name: String, line: usize, reason: String },
    #[error("the skeleton is not a person's: it has no {0}")]
    NotHumanoid(String),
    #[error("there is no show `{name}`; the choices are: {}", choices.join(", "))]
    UnknownShow { name: String, choices: Vec<&'static str> },
    #[error("show {name}: {reason}")]
    Show { name: String, reason: String },
    #[error("no mocap clip is long enough to match the sketch")]
    TooLittleMocap,
}
