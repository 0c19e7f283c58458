//! An avatar's folder: its meshes and portrait for other programs, and what it takes to make it again.

mod bust;
mod card;
mod glb;
mod manifest;
mod picture;
mod plot;
mod video;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec3};
use image::RgbaImage;

pub use self::bust::{Bust, BustHeight};
pub use self::card::Card;
pub use self::picture::{save_as_jpeg, save_picture, stamp_for};
pub use self::plot::plot;
pub use self::video::{ClipMotion, ClipTier, SMALL_GIF_SIZE, VideoClip, save_gif_of_mp4};
use crate::avatar::{Animator, Avatar, Look, PortraitPose};
use crate::gpu::GpuError;
use crate::mesh::json::JsonError;
use crate::mesh::{Surface, obj};
use crate::scan::{FaceScan, ScanFileError};
use crate::scene::{SceneRenderer, Shot};

/// The avatar is made again from this, so that a later release can make it better.
const SCAN_FOLDER: &str = "scan";
pub const PORTRAIT_FILE: &str = "portrait.png";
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
    #[error(transparent)]
    Pack(#[from] crate::pack::PackError),
    #[error("the link does not fit in a QR code")]
    QrCode,
    #[error("cannot write {}: {}", .0.display(), .1)]
    Picture(PathBuf, image::ImageError),
    #[error("cannot read {}: {}", .0.display(), .1)]
    ReadPicture(PathBuf, image::ImageError),
    #[error("cannot draw the plot: {0}")]
    Plot(String),
    #[error("cannot write the GIF")]
    Gif(#[from] gif::EncodingError),
    #[error("cannot run ffmpeg, which an MP4 needs; install it, or ask for a GIF")]
    NoFfmpeg(#[source] io::Error),
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
    #[error("it was cancelled")]
    Cancelled,
}

/// The unit of length in an OBJ file, which has no way to state it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Unit {
    #[default]
    M,
    Cm,
    Mm,
    In,
}

impl Unit {
    fn per_metre(self) -> f32 {
        match self {
            Self::M => 1.0,
            Self::Cm => 100.0,
            Self::Mm => 1000.0,
            Self::In => 1000.0 / 25.4,
        }
    }
}

/// When an avatar's meshes are written.
#[derive(Clone, Copy)]
pub enum MeshOrder {
    /// While its portrait is drawn, which is quicker.
    WithPortrait,
    /// When the renderer has been released, which takes less memory.
    AfterPortrait,
}

/// Writes all of a baked avatar's folder. `avatar.json` comes last, so a folder that has it is whole.
pub fn save(
    folder: &Path,
    scan: &FaceScan,
    avatar: &Arc<Avatar>,
    renderer: &mut SceneRenderer,
    unit: Unit,
    order: MeshOrder,
) -> Result<(), ExportError> {
    fs_err::create_dir_all(folder)?;
    let posed = Animator::portrait(avatar.clone());
    let mut portrait = || save_scan_and_portrait(folder, scan, &posed, renderer).map(drop);
    let meshes = || save_meshes(folder, scan, avatar, unit);
    match order {
        MeshOrder::WithPortrait => {
            let (portrait, meshes) = rayon::join(portrait, meshes);
            portrait.and(meshes)?;
        }
        MeshOrder::AfterPortrait => {
            portrait()?;
            renderer.release();
            meshes()?;
        }
    }
    Ok(manifest::write(folder, &avatar.look)?)
}

/// Writes only the portrait, in this pose, and what [`load`] needs. Returns the portrait.
pub fn save_essentials(
    folder: &Path,
    scan: &FaceScan,
    avatar: &Arc<Avatar>,
    portrait_pose: Option<PortraitPose>,
    renderer: &mut SceneRenderer,
) -> Result<RgbaImage, ExportError> {
    let posed = Animator::posing(avatar.clone(), portrait_pose.as_ref());
    let portrait = save_scan_and_portrait(folder, scan, &posed, renderer)?;
    manifest::write(folder, &Look { portrait_pose, ..avatar.look.clone() })?;
    Ok(portrait)
}

fn save_scan_and_portrait(
    folder: &Path,
    scan: &FaceScan,
    posed: &Animator,
    renderer: &mut SceneRenderer,
) -> Result<RgbaImage, ExportError> {
    let stamp = stamp_for(posed.avatar(), PORTRAIT_SIZE);
    let portrait = stamp(renderer.render_image(posed, Shot::FACE, PORTRAIT_SIZE)?);
    save_picture(&folder.join(PORTRAIT_FILE), &portrait)?;
    scan.save(&folder.join(SCAN_FOLDER))?;
    Ok(portrait)
}

/// What the avatar in a folder was made from.
pub fn load(folder: &Path) -> Result<(FaceScan, Look), ExportError> {
    let look = manifest::read(folder)?;
    Ok((FaceScan::load(&folder.join(SCAN_FOLDER))?, look))
}

/// Writes a baked avatar as a GLB, with its show and all its blendshapes.
pub fn save_glb(path: &Path, avatar: &Arc<Avatar>) -> Result<(), ExportError> {
    Ok(fs_err::write(path, glb::full(avatar)?)?)
}

/// Writes a baked avatar and its show as a GLB of under 4 MB, for a phone's browser.
pub fn save_web_glb(path: &Path, avatar: &Arc<Avatar>) -> Result<(), ExportError> {
    Ok(fs_err::write(path, glb::web::small(avatar)?)?)
}

/// Writes a baked avatar as VRM 1.0.
pub fn save_vrm(path: &Path, avatar: &Arc<Avatar>) -> Result<(), ExportError> {
    Ok(fs_err::write(path, glb::vrm::file(avatar)?)?)
}

/// The head's textures are among the whole avatar's, so the two files share them.
fn save_meshes(
    folder: &Path,
    scan: &FaceScan,
    avatar: &Arc<Avatar>,
    unit: Unit,
) -> Result<(), ExportError> {
    let placed = |mut surface: Surface, new_from_old: Affine3A| {
        surface.mesh.transform(Affine3A::from_scale(Vec3::splat(unit.per_metre())) * new_from_old);
        surface
    };
    let head = avatar.parts.iter().filter(|part| part.role.is_of_head());
    let head = Vec::from_iter(
        head.map(|part| placed(part.surface.clone(), avatar.model_from_face.inverse())),
    );
    let whole = Animator::at(avatar.clone(), 0.0).surfaces().into_iter();
    let whole = Vec::from_iter(whole.map(|surface| placed(surface, Affine3A::IDENTITY)));
    let (head, whole) = rayon::join(
        || obj::write_without_textures(&folder.join("head.obj"), &head),
        || obj::write(&folder.join("avatar.obj"), &whole),
    );
    head?;
    whole?;
    // The scan in its own folder stays in metres, to be read again.
    if unit != Unit::M {
        obj::write(&folder.join("face.obj"), &[placed(scan.surface.clone(), Affine3A::IDENTITY)])?;
    }
    save_glb(&folder.join("avatar.glb"), avatar)
}
