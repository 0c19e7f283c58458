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
#[cfg(test)]
mod mirror_tests;
mod occluders;
mod script;
mod spec;
#[cfg(test)]
pub mod tests;
#[cfg(test)]
pub mod truth;
mod visitor;

use std::time::Instant;

use self::camera::SimulatedCamera;
pub use self::script::{Moment, faces, visit};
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

/// Like [`film`], but it skips moments where rendering is slow, as a live camera drops frames. Each
/// frame has the time of its own moment, so the film can be played at its true speed.
///
/// Only the time that rendering takes is counted, so a reader may pause, or read ahead.
pub fn film_in_real_time<M>(visitor: Visitor, moments: M) -> impl Source
where
    M: IntoIterator<Item = Moment, IntoIter: Send>,
{
    /// Rendering may take this share of the film's time. The booth needs the rest.
    const MAX_BUSY_SHARE: f32 = 0.6;
    /// With more, there would be fewer than ten frames a second.
    const MAX_SKIPPED: u32 = 2;
    let (mut camera, mut moments) = (SimulatedCamera::new(), moments.into_iter());
    let mut skipped = 0;
    std::iter::from_fn(move || {
        let moment = moments.nth(skipped as usize)?;
        camera.drop_frames(skipped);
        let began = Instant::now();
        let frame = camera.render(&visitor.pose(&moment), moment.light);
        let frames = began.elapsed().as_secs_f32() * FRAMES_PER_SECOND as f32 / MAX_BUSY_SHARE;
        skipped = (frames as u32).min(MAX_SKIPPED);
        Some(Ok(frame))
    })
}

/// Like [`film`], for a visitor that is built from the tests' pack.
#[cfg(test)]
pub fn for_tests<M>(spec: &VisitorSpec, moments: M) -> impl Source + use<M>
where
    M: IntoIterator<Item = Moment, IntoIter: Send>,
{
    film(Visitor::for_tests(spec), moments)
}
