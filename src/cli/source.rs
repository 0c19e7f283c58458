//! Chooses where frames come from.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::bail;

use crate::capture::camera::{Camera, CameraConfig, usb};
use crate::capture::{Feed, Frame, Recording, Source};
use crate::catalogue::Catalogue;
use crate::character::Character;
use crate::demo::{self, Visitor, VisitorSpec};
use crate::landmarks::Landmarker;
use crate::orientation;
use crate::visits::Settings;

pub const SOURCES: &str = "camera[:SERIAL]|demo[:NAME]|FILE";

#[derive(Clone)]
pub enum SourceName {
    Camera(Option<String>),
    Demo(Option<String>),
    Recording(PathBuf),
}

impl From<OsString> for SourceName {
    fn from(name: OsString) -> Self {
        let text = name.to_str().unwrap_or_default();
        match text.split_once(':').map_or((text, None), |(kind, which)| (kind, Some(which.into())))
        {
            ("camera", serial) => Self::Camera(serial),
            ("demo", visitor) => Self::Demo(visitor),
            _ => Self::Recording(name.into()),
        }
    }
}

impl SourceName {
    /// A camera if one is plugged in or the settings name one, and else the demo visitor.
    pub fn default_for(settings: &Settings) -> Self {
        match settings.camera.serial.is_some() || !usb::plugged(Path::new("/")).is_empty() {
            true => Self::Camera(None),
            false => Self::Demo(None),
        }
    }

    /// A recording fails here, and not later, if it has no first frame.
    pub fn open(self, settings: &Settings, catalogue: &Arc<Catalogue>) -> anyhow::Result<Feed> {
        match self {
            Self::Camera(serial) => {
                let configured = settings.camera.config();
                Ok(Feed::Live(Camera::start(CameraConfig {
                    serial: serial.or(configured.serial.clone()),
                    ..configured
                })))
            }
            Self::Demo(name) => {
                demo_feed(name.as_deref(), catalogue, |visitor| demo::film(visitor, demo::visit()))
            }
            Self::Recording(path) => {
                Recording::open(&path)?.quiet().next().transpose()?;
                // It takes the pack, which the booth may still have to install.
                let searched = path.clone();
                let quarter_turns = LazyLock::new(move || {
                    let search = || {
                        let landmarker = Landmarker::load(&super::open_pack()?)?;
                        find_quarter_turns(&searched, &landmarker, first_look(&searched)?)
                    };
                    search().unwrap_or_else(|error| {
                        let path = searched.display();
                        tracing::warn!("{path}: the camera is assumed to be upright: {error:#}");
                        0
                    })
                });
                Ok(Feed::Played(Box::new(move || {
                    Ok(Box::new(turned(Recording::open(&path)?, *quarter_turns)))
                })))
            }
        }
    }
}

/// The demo visitor of this name, or the default one, as `film` films them.
pub fn demo_feed<S: Source + 'static>(
    name: Option<&str>,
    catalogue: &Arc<Catalogue>,
    film: fn(Visitor) -> S,
) -> anyhow::Result<Feed> {
    let all = VisitorSpec::all();
    let Some(appearance) = name.map_or(all.first(), VisitorSpec::named) else {
        let names: Vec<&str> = all.iter().map(|visitor| visitor.name.as_str()).collect();
        bail!("there is no such demo visitor; the choices are: {}", names.join(", "))
    };
    // It takes a while to make, and the booth should open first.
    let catalogue = catalogue.clone();
    let visitor = LazyLock::new(move || {
        let character = Character::load(&super::open_pack()?)?;
        anyhow::Ok(Visitor::new(&character, &catalogue.wardrobe, appearance)?)
    });
    Ok(Feed::Played(Box::new(move || {
        let visitor = visitor.as_ref().map_err(|error| io::Error::other(format!("{error:#}")))?;
        Ok(Box::new(film(visitor.clone())))
    })))
}

/// The frames of the recording that was opened from `path`, turned so that its face is upright.
pub fn upright<S: Source>(
    recording: S,
    path: &Path,
    landmarker: &Landmarker,
) -> anyhow::Result<impl Source + use<S>> {
    let mut frames = recording.peekable();
    let quarter_turns = if path.is_file() {
        find_quarter_turns(path, landmarker, first_look(path)?)?
    } else {
        // A pipe can be read only once.
        let first = frames.peek().and_then(|frame| frame.as_ref().ok()).cloned();
        find_quarter_turns(path, landmarker, first)?
    };
    Ok(turned(frames, quarter_turns))
}

/// A file's frames. Whatever is wrong with it is left for its next reader to report.
fn first_look(path: &Path) -> anyhow::Result<impl Iterator<Item = Frame> + use<>> {
    Ok(Recording::open(path)?.quiet().map_while(Result::ok))
}

fn find_quarter_turns(
    path: &Path,
    landmarker: &Landmarker,
    frames: impl IntoIterator<Item = Frame>,
) -> anyhow::Result<u32> {
    let quarter_turns = orientation::quarter_turns(landmarker, frames);
    if quarter_turns != 0 {
        let (path, mounting) = (path.display(), orientation::mounting(quarter_turns));
        let degrees = 90 * quarter_turns;
        tracing::warn!(
            "{path}: the camera was {mounting}; its pictures are turned {degrees}° clockwise"
        );
    }
    Ok(quarter_turns)
}

fn turned(frames: impl Source, quarter_turns: u32) -> impl Source {
    frames.map(move |frame| Ok(frame?.turned(quarter_turns)))
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;
    use crate::capture::bag;
    use crate::demo::Moment;

    fn write(path: &Path, frames: impl Iterator<Item = Frame>) {
        let mut writer = bag::Writer::new(File::create(path).unwrap()).unwrap();
        for frame in frames {
            writer.write(&frame).unwrap();
        }
        writer.finish().unwrap();
    }

    #[track_caller]
    fn assert_same(frames: impl Source, control: &[Frame]) {
        let frames = Vec::from_iter(frames.map(Result::unwrap));
        assert_eq!(frames.len(), control.len());
        for (frame, control) in frames.iter().zip(control) {
            assert!(frame.depth == control.depth && frame.colour == control.colour);
            assert_eq!(frame.calibration, control.calibration);
        }
    }

    #[test]
    fn recording_gives_the_same_frames_however_its_camera_was_mounted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("visit.bag");
        let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
        let nobody = Moment::at(glam::Vec3::new(2.0, 0.0, 0.6));
        let film =
            demo::for_tests(&Default::default(), [nobody, Moment::IN_PLACE, Moment::IN_PLACE]);
        let timed =
            film.zip([0.0, 1.0, 1.1]).map(|(frame, time_s)| Frame { time_s, ..frame.unwrap() });
        let control = Vec::from_iter(timed);
        for mounted in 0..4 {
            write(&path, control.iter().map(|frame| frame.clone().turned(mounted)));
            assert_same(
                upright(Recording::open(&path).unwrap(), &path, &landmarker).unwrap(),
                &control,
            );
        }
        let source = SourceName::Recording(path.clone());
        let feed = source.open(&Settings::default(), crate::catalogue::for_tests()).unwrap();
        assert_same(feed.frames().unwrap(), &control);

        // Like a pipe, this path cannot be opened a second time.
        write(&path, control[1..].iter().map(|frame| frame.clone().turned(2)));
        let recording = Recording::open(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        assert_same(upright(recording, &path, &landmarker).unwrap(), &control[1..]);
    }
}
