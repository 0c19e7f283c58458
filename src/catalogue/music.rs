//! The music of each show: the operator's sound file of the same name, or the tune that the show names.
//!
//! Music that cannot be had is a warning, and its show plays without it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{item_name, operator_files};
use super::{CatalogueError, Choices, each_file};
use crate::audio::{FILE_ENDINGS, Music, SoundFile, Soundtrack, Tune};
use crate::motion::Show;

pub struct ShowMusic {
    tunes: Choices<Arc<Tune>>,
    /// By the show's name. Every avatar shares these, so each is rendered once.
    by_show: HashMap<String, Piece>,
}

struct Piece {
    /// When it begins in its show.
    start_s: f32,
    music: Arc<Music>,
}

impl ShowMusic {
    pub(super) fn built_in(shows: &Choices<Show>) -> Result<Self, CatalogueError> {
        let tunes = each_file("music", "tune", |file| file.parse().map(Arc::new))?;
        let mut music = Self { tunes, by_show: HashMap::new() };
        music.choose(shows, &[]);
        Ok(music)
    }

    /// To be called once `shows` has the operator's shows from the same `folder`.
    pub(super) fn add_from(
        &mut self,
        folder: &Path,
        shows: &Choices<Show>,
    ) -> Result<(), CatalogueError> {
        let mut files = Vec::new();
        for ending in FILE_ENDINGS {
            files.extend(operator_files(folder, ending)?);
        }
        for file in files.iter().filter(|file| shows.get(&item_name(file)).is_err()) {
            tracing::warn!("{} is not played, as no show has its name", file.display());
        }
        self.choose(shows, &files);
        Ok(())
    }

    /// The music of a playlist that is `loop_s` long, whose shows begin at `starts_s`.
    pub fn soundtrack(&self, playlist: &[String], starts_s: &[f32], loop_s: f32) -> Soundtrack {
        let pieces = playlist.iter().zip(starts_s).filter_map(|(name, start_s)| {
            let piece = self.by_show.get(name)?;
            Some((f64::from(start_s + piece.start_s), piece.music.clone()))
        });
        Soundtrack::new(pieces, loop_s.into())
    }

    fn choose(&mut self, shows: &Choices<Show>, files: &[PathBuf]) {
        let with_music = shows.iter().filter_map(|(name, show)| {
            let file = files.iter().find(|file| item_name(file) == name);
            let warn = |reason: &_| tracing::warn!("`{name}` plays without music: {reason}");
            let music = self.music_of(show, file)?.inspect_err(warn).ok()?;
            Some((name.to_owned(), Piece { start_s: show.first_beat_s(), music: music.into() }))
        });
        self.by_show = with_music.collect();
    }

    /// None for a show that is meant to be silent.
    fn music_of(
        &self,
        show: &Show,
        file: Option<&PathBuf>,
    ) -> Option<Result<Music, CatalogueError>> {
        let duration_s = show.duration_s() - show.first_beat_s();
        Some(match file {
            Some(path) => SoundFile::open(path)
                .map(|file| Music::of_file(file, duration_s))
                .map_err(CatalogueError::from),
            None => (self.tunes.get(show.music()?))
                .map(|tune| Music::of_tune(tune.clone(), show.bpm(), duration_s)),
        })
    }
}
