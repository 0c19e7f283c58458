//! Makes one file of a visit's page.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use zip::write::SimpleFileOptions;

use super::{OpenPages, ShareFile};
use crate::avatar::AvatarBuilder;
use crate::catalogue::Catalogue;
use crate::export::{self, BustHeight, ClipTier, ExportError, PORTRAIT_FILE, Unit};
use crate::scene::SceneRenderer;
use crate::visits::record::Link;
use crate::visits::task::Task;
use crate::visits::{ClipKind, JobControl, VisitError, disk};

pub struct ShareJob {
    pub file: ShareFile,
    pub code: String,
    /// Of the visit's event, which whoever runs the job must build with.
    pub catalogue: Arc<Catalogue>,
    pub(super) link: Link,
    /// What the card's QR code leads to.
    pub(super) url: Option<String>,
}

impl ShareJob {
    /// Adds the file to the visit's folder, and tells `pages` how that went. A job that is cancelled
    /// stays due.
    pub fn run(
        &self,
        pages: &OpenPages,
        builder: &AvatarBuilder,
        renderer: &mut SceneRenderer,
        control: &dyn Fn(f32) -> JobControl,
    ) {
        let began = Instant::now();
        let outcome = Task::run(&pages.store, &self.code, builder, renderer, control, |task| {
            let draft = pages.store.draft()?;
            let path = draft.path().join(self.file.name());
            self.write(task, &path)?;
            disk::sync(&path)?;
            let bytes = fs_err::metadata(&path)?.len();
            fs_err::rename(path, task.folder().join(self.file.name()))?;
            Ok(bytes)
        });
        match outcome {
            Ok(bytes) => {
                tracing::debug!("{} took {:.1?}", self.file.name(), began.elapsed());
                pages.finish(self, Ok(bytes), Instant::now());
            }
            Err(VisitError::Deleted(_)) => pages.close(&self.link),
            Err(VisitError::Export(ExportError::Cancelled)) => {}
            Err(error) => self.fail(pages, error.to_string()),
        }
    }

    /// Logs the reason, and has the job tried again later.
    pub fn fail(&self, pages: &OpenPages, reason: String) {
        tracing::warn!("{} of the visit {} is not made: {reason}", self.file.name(), self.code);
        pages.finish(self, Err(reason), Instant::now());
    }

    fn write(&self, task: &mut Task, path: &Path) -> Result<(), VisitError> {
        let clip = task.folder().join(ShareFile::Clip.name());
        match self.file {
            ShareFile::Photo => export::save_as_jpeg(path, &task.folder().join(PORTRAIT_FILE))?,
            ShareFile::Model => export::save_web_glb(path, &task.avatar_in_first_show()?)?,
            ShareFile::Clip => task.save_clip(path, ClipKind::Mp4, ClipTier::Quick, 0.0)?,
            ShareFile::Card => {
                let link = self.url.as_deref().map(|url| (&self.link, url));
                task.save_card(path, Some(&self.link.language), link)?;
            }
            ShareFile::Vrm => export::save_vrm(path, &task.avatar_in_first_show()?)?,
            ShareFile::ColouredBust => task.bust(BustHeight::default())?.save_3mf(path)?,
            ShareFile::Bust => task.bust(BustHeight::default())?.save_stl(path)?,
            // That saves drawing the dance a second time.
            ShareFile::Gif if clip.exists() => export::save_gif_of_mp4(path, &clip)?,
            ShareFile::Gif => task.save_clip(path, ClipKind::Gif, ClipTier::Quick, 0.0)?,
            ShareFile::Archive => self.write_archive(task, path)?,
        }
        Ok(())
    }

    fn write_archive(&self, task: &mut Task, path: &Path) -> Result<(), VisitError> {
        let files = path.with_file_name("files");
        task.save_folder(&files, Unit::default())?;
        let language = task.builder.catalogue.language(Some(&self.link.language));
        fs_err::write(files.join("README.txt"), language.text("page.readme"))?;
        let gif = task.folder().join(ShareFile::Gif.name());
        if gif.exists() {
            fs_err::copy(gif, files.join(ShareFile::Gif.name()))?;
        }
        let mut archive = zip::ZipWriter::new(BufWriter::new(fs_err::File::create(path)?));
        add_to_archive(&mut archive, &files, &format!("facebooth-{}", self.code))?;
        Ok(archive.finish().map_err(io::Error::from)?.flush()?)
    }
}

fn add_to_archive(
    archive: &mut zip::ZipWriter<impl Write + io::Seek>,
    path: &Path,
    name: &str,
) -> io::Result<()> {
    if path.is_dir() {
        return disk::entries(path)?.iter().try_for_each(|entry| {
            let inner = entry.file_name().unwrap_or_default().display();
            add_to_archive(archive, entry, &format!("{name}/{inner}"))
        });
    }
    archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
    io::copy(&mut fs_err::File::open(path)?, archive).map(drop)
}
