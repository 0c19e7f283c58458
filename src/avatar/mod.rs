//! A character with a visitor's face: dressed, rigged, and ready to perform.
//!
//! Model space is metres at the visitor's true size, with +Y up, +Z forward and the soles at zero.

mod dress;
mod hair;
mod look;
mod performance;

use glam::{Affine3A, Vec3};

pub use self::look::Look;
pub use self::performance::Performance;
use crate::character::wardrobe::NotInWardrobe;
use crate::character::{Character, Influence};
use crate::facemap::{FaceMapper, MappingError};
use crate::gpu::Gpu;
use crate::mesh::Surface;
use crate::motion::{Clip, Library, MotionError, Show, Skeleton};
use crate::pack::{Pack, PackError};
use crate::scan::FaceScan;
use crate::sway::Chain;

#[derive(Debug, thiserror::Error)]
pub enum AvatarError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Wardrobe(#[from] NotInWardrobe),
    #[error(transparent)]
    Mapping(#[from] MappingError),
    #[error(transparent)]
    Motion(#[from] MotionError),
}

/// How a part takes the light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    Skin,
    Eye,
    Hair,
    Cloth,
}

#[derive(Clone)]
pub struct Part {
    /// At rest.
    pub surface: Surface,
    pub material: Material,
    /// One a vertex. The skeleton's joints are numbered first, and then the bones of each chain.
    pub influences: Vec<Influence>,
    /// Whether it is the head itself, and not something that the head wears.
    pub of_head: bool,
}

pub struct Avatar {
    pub parts: Vec<Part>,
    /// Takes the scan to where the face rests. It is rigid.
    pub model_from_face: Affine3A,
    /// The visitor's size over the figure's.
    pub scale: f32,
    skeleton: Skeleton,
    head_joint: usize,
    clip: Clip,
    /// They hang from the head.
    chains: Vec<Chain>,
}

/// What every avatar is made from, loaded once.
pub struct Studio {
    character: Character,
    mapper: FaceMapper,
    library: Library,
}

impl Studio {
    pub fn open(gpu: &Gpu, pack: &Pack) -> Result<Self, AvatarError> {
        let (character, library) = rayon::join(|| Character::load(pack), || Library::load(pack));
        let character = character?;
        Ok(Self { mapper: FaceMapper::new(gpu, &character), character, library: library? })
    }

    pub fn build(&self, scan: &FaceScan, look: &Look) -> Result<Avatar, AvatarError> {
        let likeness = self.mapper.map(&self.character, scan)?;
        let figure_from_scan = likeness.figure_from_scan;
        let scale = figure_from_scan.x_axis.length().recip();
        let pivots = self.character.pivots(&likeness.shape);
        let head_joint = self.character.head_bone();
        let (mut parts, mut chains) = dress::parts(&self.character, likeness, look)?;

        let vertices = parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let soles = vertices.map(|vertex| vertex.y).fold(f32::MAX, f32::min);
        let model_from_figure = Affine3A::from_scale(Vec3::splat(scale))
            * Affine3A::from_translation(Vec3::NEG_Y * soles);
        parts.iter_mut().for_each(|part| part.surface.mesh.transform(model_from_figure));
        chains.iter_mut().for_each(|chain| chain.transform(model_from_figure));

        let joints = self.character.figure.bones.iter().zip(pivots).map(|(bone, pivot)| {
            crate::motion::Joint {
                name: bone.name.clone(),
                parent: bone.parent,
                rest_m: model_from_figure.transform_point3(pivot),
            }
        });
        let skeleton = Skeleton { joints: joints.collect() };
        let clip = Show::named(&look.show)?.perform(&skeleton, &self.library, look.seed)?;
        let model_from_face = model_from_figure * figure_from_scan;
        Ok(Avatar { parts, model_from_face, scale, skeleton, head_joint, clip, chains })
    }
}
