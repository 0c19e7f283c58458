//! The demo visitor: a morphed copy of the character, filmed by a simulated depth camera.
//!
//! It lets the booth and its tests run with no camera and no recording of a real person, and its
//! true shape is known. It is cleaner than a real face, so it cannot replace trials with people.

#[cfg(test)]
mod anchors;
mod camera;
#[cfg(test)]
mod hall;
#[cfg(test)]
mod hall_tests;
mod occluders;
mod script;
mod spec;
#[cfg(test)]
pub mod tests;
#[cfg(test)]
pub mod truth;
mod visitor;

use self::camera::SimulatedCamera;
pub use self::script::{Moment, visit};
pub use self::spec::VisitorSpec;
pub use self::visitor::Visitor;
use crate::capture::Source;

/// The simulated camera's device name, which also appears in its recordings.
pub const DEVICE: &str = "Facebooth demo camera";
/// The simulated camera's frame rate.
pub const FRAMES_PER_SECOND: u32 = 30;

/// Renders one frame of the visitor for each of the `moments`. The same moments give the same
/// frames.
pub fn film<M>(visitor: Visitor, moments: M) -> impl Source
where
    M: IntoIterator<Item = Moment, IntoIter: Send>,
{
    let mut camera = SimulatedCamera::new();
    moments.into_iter().map(move |moment| Ok(camera.render(&visitor.pose(&moment), moment.light)))
}

/// Like [`film`], for a visitor that is built from the tests' pack.
#[cfg(test)]
pub fn for_tests<M>(spec: &VisitorSpec, moments: M) -> impl Source + use<M>
where
    M: IntoIterator<Item = Moment, IntoIter: Send>,
{
    film(Visitor::for_tests(spec), moments)
}
