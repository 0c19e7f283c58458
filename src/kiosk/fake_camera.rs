//! A scripted camera with the demo visitor in front of it, for the soak and the tests.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::capture::camera::{Camera, CameraFault};
use crate::capture::{CaptureError, Frame};
use crate::character::Blendshape::{EyeBlinkLeft, MouthSmileLeft, MouthSmileRight};
use crate::demo::{self, Moment, Visitor};

/// Where the turns begin: in the demo's visit, and in a [`Footage`].
const FIRST_TURN_IN_DEMO: usize = 110;
const FIRST_TURN: usize = 4;

/// Frames of an empty booth, of a visitor in place, of them winking with their head turned, of a stranger,
/// and then of the visitor's turns.
#[derive(Clone)]
pub struct Footage(Arc<[Frame]>);

#[derive(Clone, Copy)]
pub enum CameraScene {
    Unplugged,
    Empty,
    Still,
    Winking,
    Stranger,
    /// From this frame of the turns on, as fast as they are taken, and then still.
    Turning(usize),
}

#[derive(Clone)]
pub struct FakeCamera(Arc<Mutex<CameraScene>>);

impl Footage {
    pub fn of(visitor: Visitor, stranger: Visitor) -> Result<Self, CaptureError> {
        let winking = Moment::turned(15.0, 0.0).showing(&[
            (EyeBlinkLeft, 1.0),
            (MouthSmileLeft, 0.8),
            (MouthSmileRight, 0.8),
        ]);
        let stills = [Moment::at(glam::Vec3::new(2.0, 0.0, 0.6)), Moment::IN_PLACE, winking];
        let stills =
            demo::film(visitor.clone(), stills).chain(demo::film(stranger, [Moment::IN_PLACE]));
        let turns = demo::film(visitor, demo::visit().split_off(FIRST_TURN_IN_DEMO));
        stills.chain(turns).collect::<Result<_, _>>().map(Self)
    }
}

impl Default for FakeCamera {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(CameraScene::Still)))
    }
}

impl FakeCamera {
    /// What the camera sees from its next frame on.
    pub fn play(&self, scene: CameraScene) {
        *self.0.lock() = scene;
    }

    pub fn start(&self, Footage(frames): Footage) -> Camera {
        let frame_time = Duration::from_secs(1) / demo::FRAMES_PER_SECOND;
        let own = self.clone();
        let mut time_s = 0.0;
        Camera::scripted(move || {
            if !matches!(*own.0.lock(), CameraScene::Turning(_)) {
                std::thread::sleep(frame_time);
            }
            let number = match &mut *own.0.lock() {
                CameraScene::Unplugged => return Err(CameraFault::Absent),
                CameraScene::Empty => 0,
                CameraScene::Winking => 2,
                CameraScene::Stranger => 3,
                CameraScene::Turning(next) if FIRST_TURN + *next < frames.len() => {
                    FIRST_TURN + std::mem::replace(next, *next + 1)
                }
                scene => {
                    *scene = CameraScene::Still;
                    1
                }
            };
            time_s += frame_time.as_secs_f64();
            Ok(Frame { time_s, ..frames[number].clone() })
        })
    }
}
