//! An avatar's folder: its meshes and portrait for other programs, and what it takes to make it again.

mod clip;
mod plot;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use image::buffer::ConvertBuffer;
use image::{RgbImage, RgbaImage};
use serde::{Deserialize, Serialize};

pub use self::clip::Clip;
pub use self::plot::plot;
use crate::avatar::{Avatar, Look, Performance};
use crate::gpu::GpuError;
use crate::mesh::json::{self, JsonError};
use crate::mesh::{Surface, obj};
use crate::scan::{FaceScan, ScanFileError};
use crate::stage::{Shot, Stage};

const MANIFEST_FILE: &str = "avatar.json";
/// The avatar is made again from this, so that a later release can make it better.
const SCAN_FOLDER: &str = "scan";
const FORMAT_VERSION: u32 = 1;
const PORTRAIT_SIZE: UVec2 = UVec2::new(768, 960);

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Mesh(#[from] obj::ObjError),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    Scan(#[from] ScanFileError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Picture(PathBuf, image::ImageError),
    #[error("cannot write the GIF")]
    Gif(#[from] gif::EncodingError),
    #[error("cannot run ffmpeg, which an MP4 needs; install it, or ask for a GIF")]
    NoFfmpeg(#[source] io::Error),
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    #[serde(flatten)]
    look: Look,
}

/// Writes a baked avatar's folder. `avatar.json` comes last, so a folder that has one is whole.
pub fn save(
    folder: &Path,
    scan: &FaceScan,
    avatar: &Arc<Avatar>,
    stage: &mut Stage,
) -> Result<(), ExportError> {
    fs_err::create_dir_all(folder)?;
    let standing = Performance::at(avatar.clone(), 0.0);
    let (portrait, (meshes, scan)) = rayon::join(
        || {
            save_picture(
                &folder.join("portrait.png"),
                &stage.photograph(&standing, Shot::FACE, PORTRAIT_SIZE)?,
            )
        },
        || rayon::join(|| save_meshes(folder, &standing), || scan.save(&folder.join(SCAN_FOLDER))),
    );
    portrait?;
    meshes?;
    scan?;
    Ok(json::write(
        &folder.join(MANIFEST_FILE),
        &Manifest { version: FORMAT_VERSION, look: avatar.look.clone() },
    )?)
}

/// What the avatar in a folder was made from.
pub fn load(folder: &Path) -> Result<(FaceScan, Look), ExportError> {
    let Manifest { look, .. } = json::read(&folder.join(MANIFEST_FILE), FORMAT_VERSION)?;
    Ok((FaceScan::load(&folder.join(SCAN_FOLDER))?, look))
}

pub fn save_picture(path: &Path, picture: &RgbaImage) -> Result<(), ExportError> {
    ConvertBuffer::<RgbImage>::convert(picture)
        .save(path)
        .map_err(|error| ExportError::Picture(path.into(), error))
}

/// The head's textures are among the whole avatar's, so the two files share them.
fn save_meshes(folder: &Path, standing: &Performance) -> Result<(), obj::ObjError> {
    let avatar = standing.avatar();
    let in_scans_frame = |mut surface: Surface| {
        surface.mesh.transform(avatar.model_from_face.inverse());
        surface
    };
    let head = avatar
        .parts
        .iter()
        .filter(|part| part.of_head)
        .map(|part| in_scans_frame(part.surface.clone()));
    obj::write_without_textures(&folder.join("head.obj"), &head.collect::<Vec<_>>())?;
    obj::write(&folder.join("avatar.obj"), &standing.surfaces())
}
