//! Character animation: a few keyframes on a few joints, filled in from motion capture.
//!
//! An animator's sketch is textured on its own skeleton. The booth's shows and their mocap are put
//! on one standard [`body`], and only then retargeted to a character. So a style is loaded once and
//! serves every visitor. Their build is allowed for last, when the arms are moved out of it.

mod animate;
mod benchmark;
mod blend;
mod body;
mod body_search;
mod bvh;
mod calibration;
mod cleaning;
mod clearance;
mod clip;
mod cycle;
mod foot_lock;
mod hands;
mod leg_ik;
mod library;
mod retarget;
mod show;
mod skeleton;
#[cfg(test)]
mod test_takes;
mod texturing;

pub use self::animate::{Animation, DEFAULT_BANDS};
pub use self::benchmark::TexturingBenchmark;
pub use self::bvh::Bvh;
pub use self::clip::Clip;
pub use self::library::Library;
pub use self::show::{CameraCue, Lighting, Performance, Show, Vocabulary};
#[cfg(test)]
pub use self::skeleton::for_tests as skeleton_for_tests;
pub use self::skeleton::{Joint, Pose, Skeleton};
pub use self::texturing::TexturingTrace;
use crate::pack::PackError;

/// Why an animation could not be read or made.
#[derive(Debug, thiserror::Error)]
pub enum MotionError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0} is larger than the limit of {1}")]
    TooLarge(String, &'static str),
    #[error("{name}, line {line}: {reason}")]
    Bvh { name: String, line: usize, reason: String },
    #[error("the skeleton is not a person's: it has no {0}")]
    NotHumanoid(String),
    #[error("there is no {kind} `{name}`; the choices are: {}", choices.join(", "))]
    Unknown { kind: &'static str, name: String, choices: Vec<String> },
    /// The name of a file, and what is wrong with it.
    #[error("{0}: {1}")]
    In(String, String),
    #[error("`{0}` is not keyed: its rotation never changes")]
    NotKeyed(String),
    #[error("no joint of the sketch but its root is keyed, so there is nothing to match")]
    NothingToMatch,
    #[error("the mocap offers only {0} different paths for this sketch")]
    TooFewPaths(usize),
    #[error("a playlist must have from 1 to {0} shows")]
    PlaylistLength(usize),
    #[error("no mocap clip is long enough to match the sketch")]
    TooLittleMocap,
    #[error(
        "the mocap is too short: its longest stretch of unbroken motion, in {name}, lasts \
         {length_s:.2} s. It must last {least_s} s, or be a cycle that ends as it begins"
    )]
    TakeTooShort { name: String, length_s: f32, least_s: f32 },
}
