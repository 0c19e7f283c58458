//! Shows: short key-framed sketches that mocap fills in, a little differently every time.
//!
//! Every show starts and ends at rest in the same stance, so it loops without a pop and its first
//! frame suits a portrait. The cost is a moment of stillness between two shows.

mod cues;
mod dance;
mod file;
mod footwork;
mod gait;
mod joint_keys;
mod performance;
mod spline;
mod stance;
mod take;
#[cfg(test)]
mod tests;
mod texture;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use self::cues::Cues;
pub use self::cues::{CameraCue, Lighting};
use self::dance::Dance;
use self::file::ShowFile;
use self::joint_keys::JointKeys;
pub use self::performance::Performance;
use self::take::Take;
pub use self::vocabulary::Vocabulary;
use super::library::Library;
use super::retarget::Retargeter;
use super::{Bvh, Clip, MotionError, Skeleton};

/// The limit on a show's length.
const MAX_DURATION_S: f32 = 600.0;

/// A show whose files have been parsed and checked.
pub struct Show {
    source: Source,
    title: Option<String>,
    music: Option<String>,
    bpm: Option<f32>,
    cues: Arc<Cues>,
}

/// Where a show's motion comes from.
enum Source {
    /// A file of version 1.
    JointKeys(Box<JointKeys>),
    Dance(Box<Dance>),
    Take(Take),
}

impl Show {
    /// Makes a show of its TOML `text`. A file of version 2 that has no dance performs the BVH file at
    /// `take`. `name` is used in messages.
    pub fn parse(
        name: &str,
        text: &str,
        take: Option<&Path>,
        vocabulary: &Vocabulary,
    ) -> Result<Self, MotionError> {
        let in_file = |reason| MotionError::In(name.into(), reason);
        match file::version(text).map_err(in_file)? {
            1 => {
                let keys = JointKeys::parse(text).map_err(in_file)?;
                Self::of(Source::JointKeys(keys.into()), ShowFile::default(), vocabulary)
                    .map_err(in_file)
            }
            2 => {
                let file = ShowFile::parse(text).map_err(in_file)?;
                let source = match take.filter(|_| file.dance.is_empty()) {
                    Some(path) => {
                        Source::Take(Take::new(&Bvh::read(path)?, file.texture.unwrap_or(0.0))?)
                    }
                    None => Source::Dance(Dance::new(&file, vocabulary).map_err(in_file)?.into()),
                };
                Self::of(source, file, vocabulary).map_err(in_file)
            }
            other => Err(in_file(format!("its version is {other}, and only 1 and 2 are known"))),
        }
    }

    fn of(mut source: Source, file: ShowFile, vocabulary: &Vocabulary) -> Result<Self, String> {
        let mut cues = Cues::new(&file, vocabulary, source.first_beat_s(), source.duration_s())?;
        if let Source::Dance(dance) = &mut source {
            cues.face = dance.face.take();
        }
        // A dance's music must keep to its beats, also where its file leaves them a second long.
        let bpm = file.bpm.or(matches!(source, Source::Dance(_)).then(|| 60.0 / file.beat_s()));
        Ok(Self { source, title: file.title, music: file.music, bpm, cues: cues.into() })
    }

    /// What its file says that visitors should see it called.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The name of the tune that its file asks for.
    pub fn music(&self) -> Option<&str> {
        self.music.as_deref()
    }

    /// Its tempo, in beats a minute.
    pub fn bpm(&self) -> Option<f32> {
        self.bpm
    }

    pub fn duration_s(&self) -> f32 {
        self.source.duration_s()
    }

    /// When its music begins. A take is led into, so that is later than the show's start.
    pub fn first_beat_s(&self) -> f32 {
        self.source.first_beat_s()
    }

    /// Textures the show from the `library`, and retargets it to the `skeleton`. The seed chooses
    /// among the nearly best matches.
    pub fn perform(
        &self,
        skeleton: &Skeleton,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let retargeter = &Retargeter::new(skeleton)?;
        match &self.source {
            Source::JointKeys(keys) => keys.perform(retargeter, library, seed),
            Source::Dance(dance) => dance.perform(retargeter, library, seed),
            Source::Take(take) => take.perform(retargeter, library, seed),
        }
    }
}

impl Source {
    fn duration_s(&self) -> f32 {
        match self {
            Self::JointKeys(keys) => keys.duration_s,
            Self::Dance(dance) => dance.duration_s,
            Self::Take(take) => take.duration_s(),
        }
    }

    fn first_beat_s(&self) -> f32 {
        match self {
            Self::Take(take) => take.start_s(),
            Self::JointKeys(_) | Self::Dance(_) => 0.0,
        }
    }
}
