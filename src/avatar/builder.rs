//! Makes avatars: maps the face on, dresses the figure and gives it its shows.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;

use super::assembly::Placement;
use super::body_parts::BodyParts;
use super::head_parts::{self, HeadDresser};
use super::look_alike::SeenHead;
use super::occlusion::OcclusionCache;
use super::reuse::{Intermediates, LastBuild};
use super::worn_parts::WornParts;
use super::{Avatar, AvatarError, Look};
use crate::branding::Badge;
use crate::catalogue::{self, Catalogue, Choices};
use crate::character::Character;
use crate::facemap::{FaceFit, FaceMapper, MappingError};
use crate::gpu::Gpu;
use crate::hair::{ScalpPainter, ScalpTint};
use crate::motion::{Library, Performance, Skeleton};
use crate::pack::Pack;
use crate::scan::FaceScan;

/// How far ears are pressed in under a hat, a scarf or short hair that covers them.
const PRESSED_EARS_M: f32 = -0.012;
/// Of the texture that holds the roots of the hair on a live head.
const LIVE_ROOTS_PX: (u32, u32) = (1024, 512);

/// When the scan is blended onto the head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blending {
    /// Once, into a mesh and a texture, which can be exported and are quicker to draw.
    Baked,
    /// In the shader, on every frame, which is quicker to change.
    Live,
}

/// What every avatar is made from, loaded once.
pub struct AvatarBuilder {
    pub catalogue: Arc<Catalogue>,
    pub pack: Pack,
    /// The styles of motion capture.
    pub styles: Choices<Library>,
    pub(super) character: Arc<Character>,
    pub(super) body_parts: Arc<BodyParts>,
    pub(super) mapper: FaceMapper,
    scalp_painter: Arc<ScalpPainter>,
    pub(super) occlusion: Arc<OcclusionCache>,
    pub(super) badge: Option<Arc<Badge>>,
}

impl AvatarBuilder {
    /// `data` is the operator's folder, which may hold `maps` and `styles`.
    pub fn open(
        gpu: &Gpu,
        pack: &Pack,
        catalogue: Arc<Catalogue>,
        data: &Path,
    ) -> Result<Self, AvatarError> {
        let (character, styles) =
            rayon::join(|| Character::load(pack), || catalogue::load_styles(pack, data));
        let character = character?;
        let (mapper, (body_parts, scalp_painter)) = rayon::join(
            || FaceMapper::new(gpu, &character, &data.join("maps")),
            || (BodyParts::new(&character, &catalogue), ScalpPainter::new(&character)),
        );
        Ok(Self {
            mapper: mapper?,
            body_parts: body_parts?.into(),
            styles: styles?,
            scalp_painter: scalp_painter.into(),
            occlusion: Arc::default(),
            badge: badge_of(&catalogue, pack)?,
            character: character.into(),
            catalogue,
            pack: pack.clone(),
        })
    }

    /// As [`Self::open`], but it shares this one's character, and every outfit that either of them makes.
    pub fn open_another(
        &self,
        gpu: &Gpu,
        catalogue: Arc<Catalogue>,
        data: &Path,
    ) -> Result<Self, AvatarError> {
        let (mapper, styles) = rayon::join(
            || FaceMapper::new(gpu, &self.character, &data.join("maps")),
            || catalogue::load_styles(&self.pack, data),
        );
        Ok(Self {
            mapper: mapper?,
            body_parts: self.body_parts.clone(),
            styles: styles?,
            scalp_painter: self.scalp_painter.clone(),
            occlusion: self.occlusion.clone(),
            badge: badge_of(&catalogue, &self.pack)?,
            character: self.character.clone(),
            catalogue,
            pack: self.pack.clone(),
        })
    }

    /// Builds from another event's catalogue from now on.
    pub fn use_catalogue(&mut self, catalogue: &Arc<Catalogue>) -> Result<(), AvatarError> {
        if !Arc::ptr_eq(&self.catalogue, catalogue) {
            self.badge = badge_of(catalogue, &self.pack)?;
            self.catalogue = catalogue.clone();
        }
        Ok(())
    }

    /// Frees the memory of the outfits that have been worn, by moving them to the disk of `folder`.
    pub fn store_outfits(&self, folder: &Path) -> std::io::Result<()> {
        self.character.store_outfits(folder)
    }

    /// Does the work on a scan that every look shares.
    pub fn fit(&self, scan: &FaceScan) -> Result<FaceFit, MappingError> {
        self.mapper.fit(&self.character, scan, false)
    }

    /// The same for [`Self::build_for_screen`] alone, in less memory.
    pub fn fit_for_screen(&self, scan: &FaceScan) -> Result<FaceFit, MappingError> {
        self.mapper.fit(&self.character, scan, true)
    }

    /// An avatar at the best quality, for files.
    pub fn build(
        &self,
        fit: &FaceFit,
        look: &Look,
        blending: Blending,
    ) -> Result<Avatar, AvatarError> {
        let avatar = self.build_with(fit, look, blending, false, LastBuild(None))?;
        Ok(Avatar { intermediates: None, ..avatar })
    }

    /// Quicker than [`Self::build`]: the face is no finer than the screen can show, and whatever the
    /// `last` avatar of this fit has in common with it is not made again.
    pub fn build_for_screen(
        &self,
        fit: &FaceFit,
        look: &Look,
        blending: Blending,
        last: Option<&Avatar>,
    ) -> Result<Avatar, AvatarError> {
        self.build_with(fit, look, blending, true, LastBuild(last))
    }

    fn build_with(
        &self,
        fit: &FaceFit,
        look: &Look,
        blending: Blending,
        is_for_screen: bool,
        last: LastBuild,
    ) -> Result<Avatar, AvatarError> {
        let (character, catalogue) = (&self.character, &*self.catalogue);
        let same_face = last.with_same_face(look);
        let same_person = last.with_same_person(look);
        let shape = match same_person {
            Some(last) => last.likeness.shape.clone(),
            None => self.shape(fit, look)?,
        };
        let map = || match same_person {
            Some(last) => Ok(last.likeness.clone()),
            None => {
                self.mapper.adjust(character, fit, shape.clone(), &look.adjustments).map(Arc::new)
            }
        };
        // The shows are made while the graphics device still draws the fit's maps.
        let (with_ears, standing) = rayon::join(map, || self.stand(fit, look, &shape, last));
        let (with_ears, (mut worn, placement, performance)) = (with_ears?, standing?);
        let covers_ears = SeenHead::of(fit, &with_ears).covers_ears(&catalogue.wardrobe, look)?;
        let mut likeness = with_ears.clone();
        if covers_ears {
            character.spread_ears(&mut Arc::make_mut(&mut likeness).shape, PRESSED_EARS_M);
            worn = WornParts::new(character, catalogue, &likeness.shape, look)?;
        }

        let bake = || match (blending, same_face.and_then(|last| last.bare_face.clone())) {
            (Blending::Live, _) => Ok(None),
            (_, Some(texture)) => Ok(Some(texture)),
            (_, None) => {
                self.mapper.bake(&likeness.mapping, is_for_screen).map(|face| Some(face.into()))
            }
        };
        let dress = || {
            let last_body =
                same_person.filter(|last| last.covers_ears == covers_ears).map(|last| &last.body);
            let body = match last_body {
                Some(body) if last.with_same_outfit(look).is_some() => body.clone(),
                others => self
                    .body_parts
                    .of(character, &likeness, &worn.bare, others.map(|parts| &parts[..]))
                    .into(),
            };
            let roots = HeadDresser::new(self, fit, &likeness, &body[0]).dress(look, &mut worn);
            roots.map(|roots| (body, roots))
        };
        let (bare_face, dressed) = rayon::join(bake, dress);
        let (bare_face, (body, roots)) = (bare_face.map_err(MappingError::from)?, dressed?);

        let is_painted = |last: &&Intermediates| {
            last.roots == roots && last.bare_face.is_some() == bare_face.is_some()
        };
        let paint = || match same_face.filter(is_painted) {
            Some(last) => last.head_texture.clone(),
            None => self.head_texture(bare_face.as_ref(), roots.as_ref()),
        };
        let outfit = worn.outfit.clone();
        let assemble = || {
            let mut body = body.to_vec();
            head_parts::dull_under_hair(
                character,
                &mut body[0],
                roots.as_ref(),
                fit.beard.as_ref(),
            );
            self.assemble(look, &likeness.shape, placement, (*performance).clone(), body, worn)
        };
        let (avatar, head_texture) = rayon::join(assemble, paint);
        let mut avatar = avatar?;
        avatar.parts[0].surface.texture = head_texture.clone();
        avatar.live = bare_face.is_none().then(|| likeness.mapping.clone());
        avatar.intermediates = Some(Intermediates {
            likeness: with_ears,
            covers_ears,
            body,
            bare_face,
            roots,
            head_texture,
            performance,
            _outfit: outfit,
        });
        Ok(avatar)
    }

    pub(super) fn shape(&self, fit: &FaceFit, look: &Look) -> Result<Vec<Vec3>, AvatarError> {
        let build = self.catalogue.wardrobe.bodies.get(&look.body)?;
        Ok(fit.shape(&self.character, build, &look.adjustments)?)
    }

    /// Dresses a shape below the head, stands it on the floor, and makes its shows.
    fn stand(
        &self,
        fit: &FaceFit,
        look: &Look,
        shape: &[Vec3],
        last: LastBuild,
    ) -> Result<(WornParts, Placement, Arc<Performance>), AvatarError> {
        let worn = WornParts::new(&self.character, &self.catalogue, shape, look)?;
        let placement = Placement::new(&self.character, shape, fit.figure_from_scan(shape), &worn);
        let performance = match last.with_same_motion(look, &placement.skeleton) {
            Some(last) => last.performance.clone(),
            None => self.perform(look, &placement.skeleton)?.into(),
        };
        Ok((worn, placement, performance))
    }

    /// Without a face, it holds only the roots of the hair, and the shader blends the face.
    fn head_texture(
        &self,
        face: Option<&Arc<RgbaImage>>,
        roots: Option<&ScalpTint>,
    ) -> Arc<RgbaImage> {
        let (width, height) = LIVE_ROOTS_PX;
        match (face, roots) {
            (Some(face), Some(roots)) => self.scalp_painter.paint(face, roots).into(),
            (Some(face), None) => face.clone(),
            (None, Some(roots)) => {
                self.scalp_painter.paint(&RgbaImage::new(width, height), roots).into()
            }
            (None, None) => RgbaImage::new(1, 1).into(),
        }
    }

    pub(super) fn perform(
        &self,
        look: &Look,
        skeleton: &Skeleton,
    ) -> Result<Performance, AvatarError> {
        let library = self.styles.get(&look.style)?;
        let shows = look.playlist.iter().map(|name| self.catalogue.shows.get(name));
        let shows = shows.collect::<Result<Vec<_>, _>>()?;
        Ok(Performance::of(&shows, skeleton, library, look.seed)?)
    }
}

fn badge_of(catalogue: &Catalogue, pack: &Pack) -> Result<Option<Arc<Badge>>, AvatarError> {
    Ok(Badge::new(pack, &catalogue.branding, catalogue.language(None))?.map(Arc::new))
}
