//! The music of each show: the operator's sound file of the same name, or the tune that the show names.
//!
//! Music that cannot be had is a warning, and its show plays without it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{is_same, item_name, operator_files};
use super::{CatalogueError, Choices, each_file};
use crate::audio::{FILE_ENDINGS, Music, MusicSource, SoundFile, Soundtrack, Tune};
use crate::motion::{Performance, Show};

pub struct ShowMusic {
    tunes: Choices<Arc<Tune>>,
    /// By the show's name. Every avatar shares these, so each is rendered once.
    by_show: HashMap<String, Arc<Music>>,
}

impl ShowMusic {
    pub(super) fn built_in(shows: &Choices<Show>) -> Result<Self, CatalogueError> {
        let tunes = each_file("music", "tune", |file| file.parse().map(Arc::new))?;
        let mut music = Self { tunes, by_show: HashMap::new() };
        music.choose(shows, &[], |_| true);
        Ok(music)
    }

    /// To be called once `shows` has the operator's shows from the same `folder`. Returns a sentence on
    /// each piece of music that is not played.
    pub(super) fn add_from(
        &mut self,
        folder: &Path,
        shows: &Choices<Show>,
    ) -> Result<Vec<String>, CatalogueError> {
        let mut files = Vec::new();
        for ending in FILE_ENDINGS {
            files.extend(operator_files(folder, ending)?);
        }
        let mut named = Vec::from_iter(files.iter().map(|file| item_name(file)));
        for ending in ["toml", "bvh"] {
            named.extend(operator_files(folder, ending)?.iter().map(|file| item_name(file)));
        }
        let mut faults =
            self.choose(shows, &files, |show| named.iter().any(|name| is_same(name, show)));
        let has_show =
            |file: &&PathBuf| shows.iter().any(|(show, _)| is_same(&item_name(file), show));
        faults.extend(files.iter().filter(|file| !has_show(file)).map(|file| {
            format!("{} is not played; give it the name of its dance's file", file.display())
        }));
        Ok(faults)
    }

    pub fn accompanies(&self, show: &str) -> bool {
        self.by_show.contains_key(show)
    }

    /// The music for a `performance` of the shows that `playlist` names.
    pub fn soundtrack(&self, playlist: &[String], performance: &Performance) -> Soundtrack {
        let pieces =
            playlist.iter().zip(performance.show_starts_s()).filter_map(|(name, start_s)| {
                Some((f64::from(start_s), self.by_show.get(name)?.clone()))
            });
        Soundtrack::new(pieces, performance.clip.duration_s().into())
    }

    /// Sets the music of each show whose name `is_new`, and returns why any has none.
    fn choose(
        &mut self,
        shows: &Choices<Show>,
        files: &[PathBuf],
        is_new: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let mut faults = Vec::new();
        for (name, show) in shows.iter().filter(|(name, _)| is_new(name)) {
            self.by_show.remove(name);
            match self.source_for(show, files.iter().find(|file| is_same(&item_name(file), name))) {
                Some(Ok(source)) => {
                    let music = Music::new(source, show.first_beat_s(), show.duration_s());
                    self.by_show.insert(name.into(), Arc::new(music));
                }
                Some(Err(reason)) => faults.push(format!("`{name}` plays without music: {reason}")),
                None => {}
            }
        }
        faults
    }

    /// None for a show that is meant to be silent.
    fn source_for(
        &self,
        show: &Show,
        file: Option<&PathBuf>,
    ) -> Option<Result<MusicSource, CatalogueError>> {
        let of_tune = |tune: &Arc<Tune>| MusicSource::Tune { tune: tune.clone(), bpm: show.bpm() };
        Some(match file {
            Some(path) => SoundFile::open(path).map(MusicSource::File).map_err(Into::into),
            None => self.tunes.get(show.music()?).map(of_tune),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn built_in_show_has_the_tempo_and_length_of_its_tune() {
        let catalogue = crate::catalogue::for_tests();
        let with_music = catalogue.shows.iter().filter_map(|(_, show)| Some((show, show.music()?)));
        let mut played = Vec::new();
        for (show, name) in with_music {
            let (bpm, beats, _) = catalogue.music.tunes.get(name).unwrap().timing();
            assert_eq!(show.bpm(), Some(bpm), "{name}");
            assert!((show.duration_s() - beats as f32 * 60.0 / bpm).abs() < 0.02, "{name}");
            played.push(name);
        }
        played.sort();
        assert_eq!(played, catalogue.music.tunes.names());
    }
}
