//! Puts a scanned face on the character's head. `docs/face-mapping.md` has the method.
//!
//! The head is not cut and stitched. It is warped until its features line up with the scan's, then
//! displaced and coloured from orthographic maps of the scan, so it keeps its own topology and rig.
//! The work is done in the figure's space, with the scan scaled to fit it.

mod bake;
mod blend;
mod fit;
mod lids;
mod maps;
mod project;
mod target;
mod tones;
mod warp;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use self::bake::Baker;
use self::blend::Blend;
use self::maps::ArtistMaps;
use self::project::Projector;
use self::target::Target;
pub use self::tones::Tones;
use crate::character::{Character, Eyeball};
use crate::gpu::{Gpu, GpuError};
use crate::mesh::Mesh;
use crate::scan::FaceScan;

#[derive(Debug, thiserror::Error)]
pub enum MappingError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("the scan's landmarks are {0:.2} times the size of a face; they must be in metres")]
    Size(f32),
    #[error("the scan's landmarks do not have the shape of a face")]
    Shape,
    #[error("the scan's mesh does not lie on its landmarks; was it moved, scaled or cut away?")]
    Apart,
}

/// What does not depend on the visitor, made once.
pub struct FaceMapper {
    gpu: Gpu,
    maps: ArtistMaps,
    projector: Projector,
    baker: Baker,
}

/// The character with a visitor's face, in the figure's space.
pub struct Likeness {
    /// It scales as well: the figure is not the visitor's true size.
    pub figure_from_scan: Affine3A,
    /// What the body, hair and clothes are fitted to.
    pub shape: Vec<Vec3>,
    pub head: Mesh,
    pub texture: RgbaImage,
    pub inside: Mesh,
    pub eyeballs: [Eyeball; 2],
    pub tones: Tones,
}

impl FaceMapper {
    pub fn new(gpu: &Gpu, character: &Character) -> Self {
        let (maps, (projector, baker)) = rayon::join(
            || ArtistMaps::new(gpu, character),
            || (Projector::new(gpu), Baker::new(gpu)),
        );
        Self { gpu: gpu.clone(), maps, projector, baker }
    }

    pub fn map(&self, character: &Character, scan: &FaceScan) -> Result<Likeness, MappingError> {
        let gpu = &self.gpu;
        let target = Target::new(scan, &character.anchors.on(character.rest()))?;
        let scan_maps = self.projector.project(gpu, &target, character.nose_tip());
        let (shape, tones) = (fit::warped(character, &target), Tones::measure(&target));

        let eyeballs = lids::seat_eyeballs(character, &shape);
        let [mut head, inside] = [&character.skin.head, &character.skin.inside]
            .map(|piece| lids::laid_on(character, piece, &shape, &eyeballs));
        let blend = Blend::new(gpu, &scan_maps, &self.maps, &tones);
        head.positions = self.baker.displace(gpu, &blend, &head)?;
        let texture = self.baker.paint(gpu, &blend, &head)?;
        Ok(Likeness {
            figure_from_scan: target.figure_from_scan,
            shape,
            head,
            texture,
            inside,
            eyeballs,
            tones,
        })
    }
}

/// The character's body skin in a visitor's tone, matching the head where the two meet.
pub fn body_texture(character: &Character, tones: &Tones) -> RgbaImage {
    let neutral = maps::neutral_skin(character);
    crate::mesh::colour::recoloured(&character.atlas, |skin| {
        tones.skin[0] * maps::feature(skin, neutral)
    })
}
