//! Makes a visit's files: for the operator's folder or stick, and for the visitor's phone.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use zip::write::SimpleFileOptions;

use super::disk::{self, Draft};
use super::{RECORDING_FILE, VisitError, Visits};
use crate::avatar::{Avatar, AvatarBuilder, AvatarError, Blending, Look};
use crate::export::{self, Unit, VideoClip};
use crate::scene::{SceneRenderer, Shot};

pub const CLIP_FILE: &str = "clip.gif";
pub const ARCHIVE_FILE: &str = "files.zip";
const GIF_SIZE: UVec2 = UVec2::new(360, 480);
const MP4_SIZE: UVec2 = UVec2::new(720, 960);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ClipKind {
    Gif,
    Mp4,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub unit: Unit,
    pub clip: Option<ClipKind>,
}

pub struct Handout<'a> {
    pub visits: &'a Visits,
    pub builder: &'a AvatarBuilder,
    pub renderer: &'a mut SceneRenderer,
}

impl Handout<'_> {
    /// Makes a new folder in `parent`, which must exist, and returns it. The visit stays as it is.
    pub fn export(
        &mut self,
        code: &str,
        parent: &Path,
        options: Options,
    ) -> Result<PathBuf, VisitError> {
        if !parent.is_dir() {
            return Err(VisitError::NoFolder(parent.into()));
        }
        disk::sweep(parent)?;
        let draft = Draft::new(parent)?;
        self.write(code, draft.path(), options)?;
        let recording = self.visits.folder_of(code).join(RECORDING_FILE);
        if recording.exists() {
            io::copy(
                &mut fs_err::File::open(recording)?,
                &mut fs_err::File::create(draft.path().join(RECORDING_FILE))?,
            )?;
        }
        let name = |copy: u32| {
            if copy == 1 { format!("facebooth-{code}") } else { format!("facebooth-{code}-{copy}") }
        };
        Ok(draft.publish((1..).map(name))?)
    }

    /// Adds the archive and the clip that the take-home page offers. If the visit is deleted
    /// meanwhile, that fails and leaves nothing.
    pub fn prepare_page(&mut self, code: &str) -> Result<(), VisitError> {
        let draft = self.visits.draft()?;
        let files = draft.path().join("files");
        self.write(code, &files, Options { clip: Some(ClipKind::Gif), ..Options::default() })?;
        let mut archive = zip::ZipWriter::new(BufWriter::new(fs_err::File::create(
            draft.path().join(ARCHIVE_FILE),
        )?));
        add(&mut archive, &files, &format!("facebooth-{code}"))?;
        archive.finish().map_err(io::Error::from)?.flush()?;
        for (folder, file) in [(&*files, CLIP_FILE), (draft.path(), ARCHIVE_FILE)] {
            fs_err::File::open(folder.join(file))?.sync_all()?;
            fs_err::rename(folder.join(file), self.visits.folder_of(code).join(file))?;
        }
        Ok(())
    }

    fn write(&mut self, code: &str, folder: &Path, options: Options) -> Result<(), VisitError> {
        let (scan, look) = export::load(&self.visits.folder_of(code))?;
        let fit = self.builder.fit(&scan).map_err(AvatarError::from)?;
        let build =
            |look: &Look| self.builder.build(&fit, look, Blending::Baked).map(Arc::<Avatar>::new);
        export::save(folder, &scan, &build(&look)?, self.renderer, options.unit)?;
        let Some(kind) = options.clip else { return Ok(()) };
        self.renderer.clear();
        // Of a whole programme, a clip holds the first show.
        let avatar = &build(&Look {
            playlist: look.playlist.iter().take(1).cloned().collect(),
            ..look.clone()
        })?;
        let clip = |size| VideoClip { avatar, shot: Shot::BODY, size, from_s: 0.0 };
        Ok(match kind {
            ClipKind::Gif => clip(GIF_SIZE).save_gif(&folder.join(CLIP_FILE), self.renderer),
            ClipKind::Mp4 => clip(MP4_SIZE).save_mp4(&folder.join("clip.mp4"), self.renderer),
        }?)
    }
}

fn add(
    archive: &mut zip::ZipWriter<impl Write + io::Seek>,
    path: &Path,
    name: &str,
) -> io::Result<()> {
    if path.is_dir() {
        return fs_err::read_dir(path)?.try_for_each(|entry| {
            let entry = entry?;
            add(archive, &entry.path(), &format!("{name}/{}", entry.file_name().display()))
        });
    }
    archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
    io::copy(&mut fs_err::File::open(path)?, archive).map(drop)
}
