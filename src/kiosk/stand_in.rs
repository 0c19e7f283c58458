//! A camera, and the demo visitor in front of it, who do as they are told.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::capture::camera::{Camera, CameraFault};
use crate::capture::{CaptureError, Frame};
use crate::demo::{self, Moment, Visitor};

/// Where the turns begin: in the demo's visit, and in a [`Film`].
const TURNS_IN_VISIT: usize = 110;
const TURNS: usize = 2;

/// An empty booth, a visitor in place, and then their turns.
#[derive(Clone)]
pub struct Film(Arc<[Frame]>);

#[derive(Clone, Copy)]
pub enum Scene {
    Unplugged,
    Empty,
    Still,
    /// From this frame of the turns on, as fast as they are taken, and then still.
    Turning(usize),
}

#[derive(Clone)]
pub struct StandIn(Arc<Mutex<Scene>>);

impl Film {
    pub fn of(visitor: Visitor) -> Result<Self, CaptureError> {
        let stills = [Moment::at(glam::Vec3::new(2.0, 0.0, 0.6)), Moment::IN_PLACE];
        let moments = stills.into_iter().chain(demo::visit().split_off(TURNS_IN_VISIT));
        demo::film(visitor, moments).collect::<Result<_, _>>().map(Self)
    }
}

impl Default for StandIn {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Scene::Still)))
    }
}

impl StandIn {
    pub fn play(&self, scene: Scene) {
        *self.0.lock() = scene;
    }

    pub fn camera(&self, Film(frames): Film) -> Camera {
        let frame = Duration::from_secs(1) / demo::FRAMES_PER_SECOND;
        let (own, mut time_s) = (self.clone(), 0.0);
        Camera::scripted(move || {
            if !matches!(*own.0.lock(), Scene::Turning(_)) {
                std::thread::sleep(frame);
            }
            let number = match &mut *own.0.lock() {
                Scene::Unplugged => return Err(CameraFault::Absent),
                Scene::Empty => 0,
                Scene::Turning(next) if TURNS + *next < frames.len() => {
                    TURNS + std::mem::replace(next, *next + 1)
                }
                scene => {
                    *scene = Scene::Still;
                    1
                }
            };
            time_s += frame.as_secs_f64();
            Ok(Frame { time_s, ..frames[number].clone() })
        })
    }
}
