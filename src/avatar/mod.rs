//! A character with a visitor's face: dressed, rigged, and ready to perform.
//!
//! Model space is metres at the visitor's true size, with +Y up, +Z forward and the soles at zero.

mod colliders;
mod dress;
mod flesh;
mod host;
mod look;
mod mien;
mod part;
mod performance;
mod rigs;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use self::dress::Dress;
use self::flesh::Flesh;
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
use crate::sway::Sway;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Files,
    /// It has only the expressions that it makes by itself, and no finer a face than can be shown.
    Screen,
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
    sway: Sway,
}

impl Avatar {
    /// The skeleton's joints and then the swaying bones, as in a performance's palette.
    pub fn bones(&self) -> Vec<Joint> {
        let mut bones = self.skeleton.joints.clone();
        for thing in &self.sway.things {
            for ((rest_m, carrier), number) in thing.pivots().zip(1..) {
                let parent = Some(carrier.unwrap_or(bones.len() - 1));
                bones.push(Joint { name: format!("{}{number}", thing.name), parent, rest_m });
            }
        }
        bones
    }

    /// Of one loop of its show.
    pub fn duration_s(&self) -> f64 {
        self.clip.duration_s().into()
    }
}

/// What every avatar is made from, loaded once.
pub struct Studio {
    character: Character,
    flesh: Flesh,
    mapper: FaceMapper,
    pub repertoire: Repertoire,
}

impl Studio {
    /// `data` is the operator's folder, which may hold `maps`, `shows` and `styles`.
    pub fn open(gpu: &Gpu, pack: &Pack, data: &Path) -> Result<Self, AvatarError> {
        let (character, repertoire) =
            rayon::join(|| Character::load(pack), || Repertoire::load(pack, data));
        let character = character?;
        let (mapper, flesh) = rayon::join(
            || FaceMapper::new(gpu, &character, &data.join("maps")),
            || Flesh::new(&character),
        );
        Ok(Self { mapper: mapper?, flesh: flesh?, character, repertoire: repertoire? })
    }

    /// The work on a scan that every look shares.
    pub fn fit(&self, scan: &FaceScan) -> Result<Fit, MappingError> {
        self.mapper.fit(&self.character, scan)
    }

    pub fn build(&self, fit: &Fit, look: &Look, blending: Blending) -> Result<Avatar, AvatarError> {
        self.make(fit, look, blending, Purpose::Files, None)
    }

    /// Sooner than [`Self::build`]. If it has the face of the `last` avatar of this fit, that is not baked again.
    pub fn build_for_screen(
        &self,
        fit: &Fit,
        look: &Look,
        blending: Blending,
        last: Option<&Avatar>,
    ) -> Result<Avatar, AvatarError> {
        let alike =
            last.filter(|last| last.live.is_none() && last.look.adjustments == look.adjustments);
        self.make(
            fit,
            look,
            blending,
            Purpose::Screen,
            alike.map(|last| last.parts[0].surface.texture.clone()),
        )
    }

    fn make(
        &self,
        fit: &Fit,
        look: &Look,
        blending: Blending,
        purpose: Purpose,
        baked: Option<Arc<RgbaImage>>,
    ) -> Result<Avatar, AvatarError> {
        let likeness = self.mapper.adjust(&self.character, fit, &look.adjustments)?;
        let bake = || match (blending, baked) {
            (Blending::Baked, Some(face)) => Ok(face),
            (Blending::Baked, None) => {
                self.mapper.bake(&likeness.mapping, purpose == Purpose::Screen).map(Arc::new)
            }
            (Blending::Live, _) => Ok(RgbaImage::new(1, 1).into()),
        };
        let embody = || -> Result<_, AvatarError> {
            let dress = Dress::on(&self.character, &likeness.shape, look, likeness.tones.hair)?;
            Ok((self.flesh.parts(&self.character, &likeness, &dress.hides, purpose), dress))
        };
        let (face, body) = rayon::join(bake, embody);
        let (mut flesh, dress) = body?;
        flesh[0].surface.texture = face.map_err(MappingError::from)?;
        let avatar =
            self.assemble(look, &likeness.shape, likeness.figure_from_scan, flesh, dress)?;
        Ok(Avatar { live: (blending == Blending::Live).then_some(likeness.mapping), ..avatar })
    }

    /// Stands the parts on the floor at the visitor's size, and rigs them.
    fn assemble(
        &self,
        look: &Look,
        shape: &[Vec3],
        figure_from_scan: Affine3A,
        mut parts: Vec<Part>,
        dress: Dress,
    ) -> Result<Avatar, MotionError> {
        let (character, Dress { parts: worn, mut rigs, .. }) = (&self.character, dress);
        parts.extend(worn);
        let scale = figure_from_scan.x_axis.length().recip();
        let vertices = parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let soles = vertices.map(|vertex| vertex.y).fold(f32::MAX, f32::min);
        let model_from_figure = Affine3A::from_scale(Vec3::splat(scale))
            * Affine3A::from_translation(Vec3::NEG_Y * soles);
        parts.iter_mut().for_each(|part| part.resize(model_from_figure));
        for rig in &mut rigs {
            rig.chains_m
                .iter_mut()
                .flatten()
                .for_each(|joint| *joint = model_from_figure.transform_point3(*joint));
            rig.radius_m *= scale;
        }

        let joints =
            character.figure.bones.iter().zip(character.pivots(shape)).map(|(bone, pivot)| Joint {
                name: bone.name.clone(),
                parent: bone.parent,
                rest_m: model_from_figure.transform_point3(pivot),
            });
        let skeleton = Skeleton { joints: joints.collect() };
        let solid = parts.iter().filter(|part| {
            matches!(part.material, Material::Skin | Material::Cloth) && !part.sways(&skeleton)
        });
        let dressed =
            Vec::from_iter(solid.flat_map(|part| part.surface.mesh.positions.iter().copied()));
        let (clip, colliders) = rayon::join(
            || self.repertoire.perform(&look.show, &look.style, &skeleton, look.seed),
            || colliders::fitted(character, shape, model_from_figure, &dressed),
        );
        Ok(Avatar {
            look: look.clone(),
            live: None,
            parts,
            model_from_face: model_from_figure * figure_from_scan,
            scale,
            head_joint: character.head_bone(),
            clip: clip?,
            sway: Sway::new(&rigs, colliders, skeleton.joints.len(), scale),
            skeleton,
        })
    }
}
