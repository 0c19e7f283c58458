//! Puts a scanned face on the character's head. `docs/face-mapping.md` has the method.
//!
//! The head is not cut and stitched. It is warped until its features line up with the scan's, then
//! displaced and coloured from orthographic maps of the scan, so it keeps its own topology and rig.
//! The work is done in the figure's space, with the scan scaled to fit it.

mod aligned_scan;
mod bake;
mod beard;
mod blend;
mod border_blend;
mod chin;
mod decimate;
mod fit;
mod folds;
mod hidden_skin;
mod lids;
mod likeness;
mod lips;
mod maps;
mod project;
mod sides;
mod skull;
mod tones;
mod unrolled;
mod warp;

use std::path::{Path, PathBuf};

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use self::aligned_scan::AlignedScan;
use self::bake::Baker;
pub use self::beard::Beard;
pub use self::blend::Blend;
use self::chin::Chin;
use self::fit::Fitter;
pub use self::likeness::{Likeness, MorphedLikeness, ScanMapping};
use self::maps::ArtistMaps;
pub use self::maps::{built_in as built_in_maps, skin_finish};
use self::project::{Projector, ScanMaps};
pub use self::tones::Tones;
use self::warp::Warp;
use crate::appearance::{Appearance, Srgb, natural_hair};
use crate::character::adjustments::{Adjustments, MorphMix};
use crate::character::{Blendshape, Character, NOSE_TIP_VERTEX, morphed};
use crate::gpu::{Gpu, GpuError};
use crate::landmarks::index::EYES;
use crate::mesh::{Mesh, smoothstep, topology};
use crate::pack::{Morph, PackError};
use crate::scan::FaceScan;

/// Displacement fades out over this distance from where the head meets the rest of the skin.
const SEAM_M: f32 = 0.006;

#[derive(Debug, thiserror::Error)]
pub enum MappingError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error("cannot read the map {}: {}", .0.display(), .1)]
    Map(PathBuf, image::ImageError),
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
    fitter: Fitter,
    projector: Projector,
    baker: Baker,
    chin: Chin,
    /// For each vertex of the head: the most that it may take of its displacement.
    displacement_limits: Vec<f32>,
}

/// What depends on the scan alone, and not on any adjustment.
pub struct FaceFit {
    pub appearance: Option<Appearance>,
    pub beard: Option<Beard>,
    /// The colour in which to grow brows, if the skin has none.
    pub missing_brows: Option<Vec3>,
    figure_from_scan: Affine3A,
    maps: ScanMaps,
    tones: Tones,
    shape: Vec<Vec3>,
    head: Mesh,
    blendshapes: Vec<Morph>,
}

impl FaceFit {
    /// The figure with this face, a build of body and the sliders.
    pub fn shape(
        &self,
        character: &Character,
        build: &MorphMix,
        adjustments: &Adjustments,
    ) -> Result<Vec<Vec3>, PackError> {
        let strength = adjustments.get("blend");
        let pairs = character.rest().iter().zip(&self.shape);
        let blended = Vec::from_iter(pairs.map(|(plain, fitted)| plain.lerp(*fitted, strength)));
        Ok(morphed(&blended, &character.sculpting(build, adjustments)?))
    }

    /// Takes the scan to the face of such a shape.
    pub fn figure_from_scan(&self, shape: &[Vec3]) -> Affine3A {
        let nose_moved = shape[NOSE_TIP_VERTEX] - self.shape[NOSE_TIP_VERTEX];
        Affine3A::from_translation(nose_moved) * self.figure_from_scan
    }
}

impl FaceMapper {
    /// `artists_maps` is a folder of replacements for the built-in maps. It need not exist.
    pub fn new(
        gpu: &Gpu,
        character: &Character,
        artists_maps: &Path,
    ) -> Result<Self, MappingError> {
        let (maps, (fitter, projector, baker)) = rayon::join(
            || ArtistMaps::load(gpu, character, artists_maps),
            || (Fitter::new(character), Projector::new(gpu), Baker::new(gpu)),
        );
        let seams_m = topology::distances_to_border(
            &character.skin.head.on(character.rest()),
            f32::max(SEAM_M, chin::SEAM_M),
        );
        let displacement_limits =
            seams_m.iter().map(|seam_m| smoothstep(0.001, SEAM_M, *seam_m)).collect();
        Ok(Self {
            gpu: gpu.clone(),
            maps: maps?,
            fitter: fitter?,
            projector,
            baker,
            chin: Chin::new(character, &seams_m),
            displacement_limits,
        })
    }

    /// Aligns a scan with the figure, measures its colours, and fits the figure's shape to it. A fit
    /// that `is_for_screen` is no finer than the screen can show, and must not be exported.
    pub fn fit(
        &self,
        character: &Character,
        scan: &FaceScan,
        is_for_screen: bool,
    ) -> Result<FaceFit, MappingError> {
        let anchors = character.anchors.on(character.rest());
        let mut aligned = AlignedScan::new(scan, &anchors)?;
        let irises = aligned
            .irises
            .unwrap_or_else(|| EYES.map(|eye| lids::guess_iris(&eye, &aligned, &anchors)));
        let mut tones = Tones::measure(&aligned, irises);
        for (eye, _) in EYES.iter().zip(irises).filter(|(_, iris)| iris.is_none()) {
            lids::open(&mut aligned.landmarks, &anchors, eye);
        }
        let hair = border_blend::prepare(&mut aligned, character.nose_tip(), tones.skin[0]);
        // What lies at the border may be a hat, so it counts only in a scan that knows no better.
        let seen = scan.appearance.as_ref();
        let hair = seen.map_or(hair, |seen| seen.hair.map(Srgb::linear));
        tones.hair = natural_hair(hair.unwrap_or(tones.hair));
        let lacks_brows = seen.is_some_and(|seen| hidden_skin::remove(&mut aligned, seen));
        lids::darken_scanned_eyes(&mut aligned, tones.skin[0]);
        lips::shut(&mut aligned, tones.skin[0]);
        sides::smooth(&mut aligned, character.nose_tip());
        let size = if self.is_coarse(is_for_screen) { project::COARSE } else { project::FINE };
        let (maps, (unwarped, warp)) = rayon::join(
            || self.projector.project(&self.gpu, &aligned, character.nose_tip(), size),
            || self.fitter.fit(character, &aligned),
        );
        let mut shape = warp.apply(&unwarped);
        let blendshapes = fitted_blendshapes(character, [&unwarped, &shape], &warp);
        character.round_ear_lobes(&mut shape);
        if let Some(seen) = seen {
            skull::fit(character, &mut shape, seen, aligned.figure_from_scan);
        }
        let head = &character.skin.head;
        let eyeballs = lids::seat_eyeballs(character, &shape);
        let place = lids::conform_to_eyeballs(
            character,
            &head.points,
            [&shape, character.rest()],
            &eyeballs,
        );
        let positions = Vec::from_iter((0..head.uvs.len()).map(place));
        Ok(FaceFit {
            appearance: scan.appearance.clone(),
            missing_brows: lacks_brows.then(|| tones.brows()),
            beard: seen.and_then(|seen| beard::find(character, &aligned, &positions, seen, &tones)),
            figure_from_scan: aligned.figure_from_scan,
            maps,
            tones,
            head: head.at(positions),
            blendshapes,
            shape,
        })
    }

    /// Displaces the head onto the scan. `shape` is the fit's, with the same sliders.
    pub fn adjust(
        &self,
        character: &Character,
        fit: &FaceFit,
        shape: Vec<Vec3>,
        adjustments: &Adjustments,
    ) -> Result<Likeness, MappingError> {
        let tones = blend::adjusted(fit.tones, adjustments);
        let strength = adjustments.get("blend");
        let eyeballs = character.eyeballs(&fit.shape);
        let blend = Blend::new(&self.gpu, &fit.maps, &self.maps, &fit.tones, eyeballs, adjustments);
        let offsets = self.baker.offsets(&self.gpu, &blend, &fit.head)?;
        let shares = self.displacement_limits.iter().map(|limit| limit * strength).collect();

        let mix = |plain: &Vec3, fitted: &Vec3| plain.lerp(*fitted, strength);
        let blendshapes =
            character.blendshapes.iter().zip(&fit.blendshapes).map(|(plain, fitted)| {
                plain.iter().zip(fitted).map(|((vertex, a), (_, b))| (*vertex, mix(a, b))).collect()
            });
        let mut likeness = Likeness {
            figure_from_scan: fit.figure_from_scan(&shape),
            eyeballs: lids::seat_eyeballs(character, &shape),
            shape,
            tones,
            mapping: ScanMapping { blend, fitted: fit.head.clone(), offsets, shares },
            blendshapes: blendshapes.collect(),
            corrections: Vec::new(),
        };
        likeness.smooth(character, &self.chin);
        Ok(likeness)
    }

    /// The head's colour as one texture.
    pub fn bake(&self, mapping: &ScanMapping, is_for_screen: bool) -> Result<RgbaImage, GpuError> {
        let size = if self.is_coarse(is_for_screen) { bake::COARSE } else { bake::FINE };
        self.baker.paint(&self.gpu, &mapping.blend, &mapping.on_scan(), size)
    }

    /// A software device draws the screen too small for the finest textures to show.
    fn is_coarse(&self, is_for_screen: bool) -> bool {
        is_for_screen && self.gpu.is_software()
    }
}

/// The lids' expressions go through the warp, so that an eye of any shape shuts exactly.
fn fitted_blendshapes(
    character: &Character,
    [unwarped, shape]: [&[Vec3]; 2],
    warp: &Warp,
) -> Vec<Morph> {
    let fitted = |(morph, blendshape): (&Morph, &Blendshape)| {
        if !["eyeBlink", "eyeSquint", "cheekSquint"]
            .iter()
            .any(|lids| blendshape.name().starts_with(lids))
        {
            return morph.clone();
        }
        let moved: Vec<Vec3> =
            morph.iter().map(|&(v, offset)| unwarped[v as usize] + offset).collect();
        morph
            .iter()
            .zip(warp.apply(&moved))
            .map(|(&(v, _), to)| (v, to - shape[v as usize]))
            .collect()
    };
    character.blendshapes.iter().zip(Blendshape::ALL).map(fitted).collect()
}

/// The texture of some of the character's `body` in a visitor's tone, matching the head where the two meet.
pub fn body_texture(character: &Character, body: &Mesh, tones: &Tones) -> RgbaImage {
    let neutral = maps::neutral_skin(character);
    body.used_part_of(&character.atlas, |skin| tones.skin[0] * maps::feature(skin, neutral))
}
