//! Finds and reads the files of an event, which may have been made on another system, and notes which
//! of them it is made of.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;

use super::EVENT_FILE;
use super::findings::{Findings, Place};
use super::table::Source;
use crate::catalogue::picture;
use crate::mesh::obj::in_any_case;

const MAX_TEXT_BYTES: u64 = 1 << 20;
const MAX_FONT_BYTES: u64 = 64 << 20;
/// A file of one of these kinds at the top of the folder was probably meant to be used.
const MEDIA_ENDINGS: [&str; 14] = [
    "png", "jpg", "jpeg", "webp", "heic", "svg", "ttf", "otf", "bvh", "mp3", "m4a", "wav", "ogg",
    "flac",
];

pub struct EventFile {
    /// From the top of the event's folder.
    pub name: PathBuf,
    /// For a picture, what has been made of it. That is smaller, and is read the same again.
    pub picture: Option<Arc<RgbaImage>>,
}

pub(super) struct Folder<'a> {
    path: &'a Path,
    findings: &'a Findings,
    used: BTreeMap<PathBuf, Option<Arc<RgbaImage>>>,
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path, findings: &'a Findings) -> Self {
        Self { path, findings, used: BTreeMap::new() }
    }

    pub fn place<'b>(&self, file: &'b str) -> Place<'b>
    where
        'a: 'b,
    {
        Place { findings: self.findings, file, line: None }
    }

    pub fn top_file(&mut self) -> Option<Source<'a>> {
        if let Some(path) = in_any_case(&self.path.join(EVENT_FILE)) {
            return self.text(path);
        }
        self.place(EVENT_FILE).error(
            match in_any_case(&self.path.join(format!("{EVENT_FILE}.txt"))) {
                Some(_) => "it has been saved as event.toml.txt; take the .txt off its name".into(),
                None => format!("there is no such file in {}", self.path.display()),
            },
        );
        None
    }

    pub fn subfolder(&self, name: &str) -> Option<PathBuf> {
        in_any_case(&self.path.join(name))
    }

    /// Editors on Windows may have written it as UTF-16.
    pub fn text(&mut self, path: PathBuf) -> Option<Source<'a>> {
        let name = self.name_of(&path).display().to_string();
        let bytes =
            read_up_to(&path, MAX_TEXT_BYTES).map_err(|why| self.place(&name).error(why)).ok()?;
        let (text, _, has_other_encoding) = encoding_rs::UTF_8.decode(&bytes);
        let first_wrong = text.find(char::REPLACEMENT_CHARACTER).filter(|_| has_other_encoding);
        let source = Source::new(self.findings, name, text.into());
        if let Some(at) = first_wrong {
            source
                .place(at..at)
                .error("its letters are not in UTF-8; save it with the encoding UTF-8");
        }
        self.take_as_it_is(path);
        Some(source)
    }

    /// The picture that `place` names, at no more than `side_px`.
    pub fn picture(
        &mut self,
        (name, place): (String, Place),
        side_px: u32,
    ) -> Option<Arc<RgbaImage>> {
        let path = self.find(&name, place)?;
        let read = picture::read(&path, side_px).map(Arc::new);
        let picture = read.map_err(|why| place.error(format!("{name} is left out, as {why}"))).ok();
        // One picture may serve as two things, and is then kept at the larger size.
        let kept = self.used.entry(self.name_of(&path)).or_default();
        *kept = kept.take().into_iter().chain(picture.clone()).max_by_key(|picture| picture.len());
        picture
    }

    pub fn font(&mut self, (name, place): (String, Place)) -> Option<Arc<[u8]>> {
        let path = self.find(&name, place)?;
        let font = read_up_to(&path, MAX_FONT_BYTES).and_then(|bytes| {
            let is_font = ab_glyph::FontRef::try_from_slice(&bytes).is_ok();
            if is_font {
                Ok(bytes.into())
            } else {
                Err("it is not a TrueType or OpenType font".into())
            }
        });
        self.take_as_it_is(path);
        font.map_err(|why| place.error(format!("{name} is left out, as {why}"))).ok()
    }

    pub fn take_as_it_is(&mut self, path: PathBuf) {
        self.used.insert(self.name_of(&path), None);
    }

    /// Reports another module's `fault`, which may name a file in `subfolder` and its line.
    pub fn report_in(&self, name: &str, subfolder: &Path, fault: &str) {
        let inside = format!("{}/", subfolder.display());
        let parts = fault.strip_prefix(&inside).and_then(|rest| rest.split_once(": "));
        let Some((file, rest)) = parts else {
            return self.place(name).error(fault.replace(&inside, ""));
        };
        let numbered = rest.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
        let (file, line, message) = match (file.rsplit_once(", line "), numbered) {
            (Some((file, line)), _) => (file, line, rest),
            (None, Some((line, message))) => (file, line, message),
            (None, None) => (file, "", rest),
        };
        let file = format!("{name}/{file}");
        Place { line: line.parse().ok(), ..self.place(&file) }.error(message);
    }

    pub fn warn_of_unused(&self) {
        let entries = self.path.read_dir().into_iter().flatten().flatten();
        for name in entries.map(|entry| PathBuf::from(entry.file_name())) {
            let ending = name.extension().unwrap_or_default();
            let text = name.display().to_string();
            if MEDIA_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
                && !text.starts_with('.')
                && !self.used.contains_key(&name)
            {
                self.place(&text).warn(
                    "it is not used. A picture or a font must be named in event.toml, on a line with \
                     no # before it. Dances and music go in the folder `shows`",
                );
            }
        }
    }

    pub fn into_files(self) -> Vec<EventFile> {
        self.used.into_iter().map(|(name, picture)| EventFile { name, picture }).collect()
    }

    /// Only files inside the folder are read. A path from another computer leads nowhere, so ever less
    /// of it is tried, down to its last part.
    fn find(&self, name: &str, place: Place) -> Option<PathBuf> {
        let written = name.trim().replace('\\', "/");
        let endings = written.match_indices('/').map(|(slash, _)| &written[slash + 1..]);
        let is_inside =
            |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
        let mut paths = std::iter::once(&*written).chain(endings).map(Path::new).filter(is_inside);
        let found =
            paths.find_map(|path| in_any_case(&self.path.join(path)).filter(|it| it.is_file()));
        if found.is_none() && !written.is_empty() {
            let advice =
                if name.contains(char::is_control) { "; write / in the place of \\" } else { "" };
            place.error(format!("there is no file {name:?} in the event's folder{advice}"));
        }
        found
    }

    fn name_of(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.path).unwrap_or(path).into()
    }
}

fn read_up_to(path: &Path, max_bytes: u64) -> Result<Vec<u8>, String> {
    let found = fs_err::metadata(path).map_err(|error| error.to_string())?;
    if !found.is_file() {
        return Err("it is not a file".into());
    }
    if found.len() > max_bytes {
        return Err(format!("it is larger than the limit of {} MiB", max_bytes >> 20));
    }
    fs_err::read(path).map_err(|error| error.to_string())
}
