//! The demo visitor: a changed copy of the character, filmed by a modelled depth camera.
//!
//! It lets the booth and its tests run with no camera and no recording of a real person.

#[cfg(test)]
mod anchors;
mod camera;
mod script;
mod spec;
#[cfg(test)]
pub mod tests;
#[cfg(test)]
pub mod truth;
mod visitor;
mod wear;

use self::camera::Camera;
pub use self::script::{Moment, visit};
pub use self::spec::VisitorSpec;
pub use self::visitor::Visitor;
use crate::capture::Source;

/// What the modelled camera calls itself, also in recordings of it.
pub const DEVICE: &str = "Facebooth demo camera";
pub const FRAMES_PER_SECOND: u32 = 30;

/// Films the visitor living through `moments`, one a frame. The same moments give the same frames.
pub fn film<M>(visitor: Visitor, moments: M) -> impl Source
where
    M: IntoIterator<Item = Moment, IntoIter: Send>,
{
    let mut camera = Camera::new();
    moments.into_iter().map(move |moment| Ok(camera.shoot(&visitor.pose(&moment), moment.light)))
}

#[cfg(test)]
pub fn for_tests<M>(spec: &VisitorSpec, moments: M) -> impl Source + use<M>
where
    M: IntoIterator<Item = Moment, IntoIter: Send>,
{
    film(Visitor::for_tests(spec), moments)
}
