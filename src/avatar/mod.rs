//! A character with a visitor's face: dressed, rigged, and ready to perform.
//!
//! Model space is metres at the visitor's true size, with +Y up, +Z forward and the soles at zero.

mod dress;
mod flesh;
mod hair;
mod look;
mod mien;
mod part;
mod performance;

use std::path::Path;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use self::dress::Dress;
pub use self::look::Look;
pub use self::part::{Material, Moved, Part};
pub use self::performance::Performance;
use crate::character::Character;
use crate::character::wardrobe::NotInWardrobe;
use crate::facemap::{FaceMapper, Fit, Mapping, MappingError};
use crate::gpu::Gpu;
use crate::motion::{Clip, Joint, MotionError, Repertoire, Skeleton};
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

/// When the scan is blended onto the head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blending {
    /// Once, into a mesh and a texture, which can be exported and are quicker to draw.
    Baked,
    /// In the shader, on every frame, which is quicker to change.
    Live,
}

pub struct Avatar {
    pub look: Look,
    /// The head is the first.
    pub parts: Vec<Part>,
    /// With [`Blending::Live`], what colours the head instead of its texture.
    pub live: Option<Mapping>,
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

impl Avatar {
    /// Of one loop of its show.
    pub fn duration_s(&self) -> f64 {
        self.clip.duration_s().into()
    }
}

/// What every avatar is made from, loaded once.
pub struct Studio {
    character: Character,
    mapper: FaceMapper,
    pub repertoire: Repertoire,
}

impl Studio {
    /// `data` is the operator's folder, which may hold `maps`, `shows` and `styles`.
    pub fn open(gpu: &Gpu, pack: &Pack, data: &Path) -> Result<Self, AvatarError> {
        let (character, repertoire) =
            rayon::join(|| Character::load(pack), || Repertoire::load(pack, data));
        let character = character?;
        let mapper = FaceMapper::new(gpu, &character, &data.join("maps"))?;
        Ok(Self { mapper, character, repertoire: repertoire? })
    }

    /// The work on a scan that every look shares.
    pub fn fit(&self, scan: &FaceScan) -> Result<Fit, MappingError> {
        self.mapper.fit(&self.character, scan)
    }

    pub fn build(&self, fit: &Fit, look: &Look, blending: Blending) -> Result<Avatar, AvatarError> {
        let likeness = self.mapper.adjust(&self.character, fit, &look.adjustments)?;
        let figure_from_scan = likeness.figure_from_scan;
        let scale = figure_from_scan.x_axis.length().recip();
        let pivots = self.character.pivots(&likeness.shape);
        let head_joint = self.character.head_bone();
        let face = match blending {
            Blending::Baked => self.mapper.bake(&likeness.mapping).map_err(MappingError::from)?,
            Blending::Live => RgbaImage::new(1, 1),
        };
        let Dress { parts: worn, mut chains, hides } =
            Dress::on(&self.character, &likeness.shape, look)?;
        let mut parts = flesh::parts(&self.character, &likeness, face, &hides)?;
        parts.extend(worn);

        let vertices = parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let soles = vertices.map(|vertex| vertex.y).fold(f32::MAX, f32::min);
        let model_from_figure = Affine3A::from_scale(Vec3::splat(scale))
            * Affine3A::from_translation(Vec3::NEG_Y * soles);
        parts.iter_mut().for_each(|part| part.resize(model_from_figure));
        chains.iter_mut().for_each(|chain| chain.transform(model_from_figure));

        let joints = self.character.figure.bones.iter().zip(pivots).map(|(bone, pivot)| Joint {
            name: bone.name.clone(),
            parent: bone.parent,
            rest_m: model_from_figure.transform_point3(pivot),
        });
        let skeleton = Skeleton { joints: joints.collect() };
        let clip = self.repertoire.perform(&look.show, &look.style, &skeleton, look.seed)?;
        let model_from_face = model_from_figure * figure_from_scan;
        let live = (blending == Blending::Live).then_some(likeness.mapping);
        Ok(Avatar {
            look: look.clone(),
            live,
            parts,
            model_from_face,
            scale,
            skeleton,
            head_joint,
            clip,
            chains,
        })
    }
}
