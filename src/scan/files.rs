//! A finished scan, and how it is saved in a folder.
//!
//! The formats are OBJ, PNG and JSON. They are not compact, but any other program can open them.

use std::io;
use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{ScanReport, realignment};
use crate::appearance::{Appearance, AppearanceError};
use crate::landmarks::index;
use crate::mesh::json::{self, JsonError};
use crate::mesh::{Surface, obj};

/// The name of the mesh, its material and its texture.
pub const NAME: &str = "face";
const MESH_FILE: &str = "face.obj";
const LANDMARKS_FILE: &str = "landmarks.json";
const REPORT_FILE: &str = "report.json";
const FORMAT_VERSION: u32 = 1;

/// A face at its true size, with the nose tip at the origin.
#[derive(Clone, Debug)]
pub struct FaceScan {
    /// The mesh and its texture.
    pub surface: Surface,
    /// MediaPipe's 468 points, on the surface.
    pub landmarks: Vec<Vec3>,
    /// The centre of the iris of the right eye and of the left, or `None` for an eye that is shut.
    /// It is `None` as a whole if they were not looked for.
    pub irises: Option<[Option<Vec3>; 2]>,
    /// What was seen around the face. A folder may lack it.
    pub appearance: Option<Appearance>,
}

/// Why a scan could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
pub enum ScanFileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Mesh(#[from] obj::ObjError),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    Appearance(#[from] AppearanceError),
    #[error("{} must hold {} points, each of three finite numbers", .0.display(), index::COUNT)]
    Landmarks(PathBuf),
}

#[derive(Serialize, Deserialize)]
struct LandmarksFile {
    version: u32,
    points: Vec<Vec3>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    irises: Option<[Option<Vec3>; 2]>,
}

impl FaceScan {
    /// Writes the mesh, its texture, the landmarks and the appearance into a folder, which is created if necessary.
    pub fn save(&self, folder: &Path) -> Result<(), ScanFileError> {
        fs_err::create_dir_all(folder)?;
        obj::write(&folder.join(MESH_FILE), std::slice::from_ref(&self.surface))?;
        Appearance::save(self.appearance.as_ref(), folder)?;
        let landmarks = LandmarksFile {
            version: FORMAT_VERSION,
            points: self.landmarks.clone(),
            irises: self.irises,
        };
        Ok(json::write(&folder.join(LANDMARKS_FILE), &landmarks)?)
    }

    /// Reads a folder that [`Self::save`] wrote. If another program has since moved the mesh, it is put
    /// back on its landmarks, with a warning.
    pub fn load(folder: &Path) -> Result<Self, ScanFileError> {
        let mesh_path = folder.join(MESH_FILE);
        let mut surface = obj::read(&mesh_path, NAME)?;
        let path = folder.join(LANDMARKS_FILE);
        let LandmarksFile { points, irises, .. } = json::read(&path, FORMAT_VERSION)?;
        if points.len() != index::COUNT || !points.iter().all(|point| point.is_finite()) {
            return Err(ScanFileError::Landmarks(path));
        }
        for finding in realignment::realign(&mut surface.mesh, &points) {
            tracing::warn!("{} {finding}", mesh_path.display());
        }
        Ok(Self { surface, landmarks: points, irises, appearance: Appearance::load(folder)? })
    }
}

impl ScanReport {
    /// Writes `report.json` into a folder, which is created if necessary.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        fs_err::create_dir_all(folder)?;
        json::write(&folder.join(REPORT_FILE), self)
    }
}
