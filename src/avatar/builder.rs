//! Makes avatars: maps the face on, dresses the figure, stands it on the floor and rigs it.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use super::body_parts::BodyParts;
use super::head_parts::{self, HeadDresser};
use super::look_alike::SeenHead;
use super::occlusion::OcclusionCache;
use super::worn_parts::WornParts;
use super::{Avatar, AvatarError, Look, Part, Role, colliders};
use crate::branding::Badge;
use crate::catalogue::{self, Catalogue, Choices};
use crate::character::Character;
use crate::facemap::{FaceFit, FaceMapper, Likeness, MappingError};
use crate::gpu::Gpu;
use crate::hair::{ScalpPainter, ScalpTint};
use crate::motion::{Joint, Library, Performance, Skeleton};
use crate::pack::Pack;
use crate::scan::FaceScan;
use crate::sway::Sway;

/// How far ears are pressed in under a hat or a scarf.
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
    pub(super) character: Character,
    pub(super) body_parts: BodyParts,
    pub(super) mapper: FaceMapper,
    scalp_painter: ScalpPainter,
    occlusion: OcclusionCache,
    badge: Option<Arc<Badge>>,
}

/// Where the head's texture comes from.
enum FaceTexture {
    Bake {
        is_for_screen: bool,
    },
    Reuse(Arc<RgbaImage>),
    /// There is none, as the shader blends the face.
    Live,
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
            body_parts: body_parts?,
            styles: styles?,
            scalp_painter,
            occlusion: OcclusionCache::default(),
            badge: badge_of(&catalogue, pack)?,
            character,
            catalogue,
            pack: pack.clone(),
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

    /// Does the work on a scan that every look shares.
    pub fn fit(&self, scan: &FaceScan) -> Result<FaceFit, MappingError> {
        self.mapper.fit(&self.character, scan)
    }

    /// An avatar at the best quality, for files.
    pub fn build(
        &self,
        fit: &FaceFit,
        look: &Look,
        blending: Blending,
    ) -> Result<Avatar, AvatarError> {
        let face = match blending {
            Blending::Baked => FaceTexture::Bake { is_for_screen: false },
            Blending::Live => FaceTexture::Live,
        };
        self.build_with(fit, look, face)
    }

    /// Quicker than [`Self::build`]: the face is no finer than the screen can show, and it is not baked
    /// again if the `last` avatar of this fit had the same one.
    pub fn build_for_screen(
        &self,
        fit: &FaceFit,
        look: &Look,
        blending: Blending,
        last: Option<&Avatar>,
    ) -> Result<Avatar, AvatarError> {
        let same_face = last
            .filter(|last| last.look.adjustments == look.adjustments)
            .and_then(|last| last.bare_face.clone());
        let face = match (blending, same_face) {
            (Blending::Baked, Some(texture)) => FaceTexture::Reuse(texture),
            (Blending::Baked, None) => FaceTexture::Bake { is_for_screen: true },
            (Blending::Live, _) => FaceTexture::Live,
        };
        self.build_with(fit, look, face)
    }

    fn build_with(
        &self,
        fit: &FaceFit,
        look: &Look,
        face: FaceTexture,
    ) -> Result<Avatar, AvatarError> {
        let likeness = self.likeness(fit, look)?;
        let bake = || match face {
            FaceTexture::Bake { is_for_screen } => {
                self.mapper.bake(&likeness.mapping, is_for_screen).map(|face| Some(Arc::new(face)))
            }
            FaceTexture::Reuse(texture) => Ok(Some(texture)),
            FaceTexture::Live => Ok(None),
        };
        let (bare_face, parts) = rayon::join(bake, || self.parts(fit, look, &likeness));
        let bare_face = bare_face.map_err(MappingError::from)?;
        let (mut body, worn, roots) = parts?;
        let (width, height) = LIVE_ROOTS_PX;
        let texture = match (&bare_face, roots) {
            (Some(face), Some(roots)) => self.scalp_painter.paint(face, &roots).into(),
            (Some(face), None) => face.clone(),
            (None, Some(roots)) => {
                self.scalp_painter.paint(&RgbaImage::new(width, height), &roots).into()
            }
            (None, None) => RgbaImage::new(1, 1).into(),
        };
        for head in body.iter_mut().filter(|part| part.role == Role::Head) {
            head.surface.texture = Arc::clone(&texture);
            head_parts::dull_under_hair(&self.character, head, roots.as_ref(), fit.beard.as_ref());
        }
        let avatar = self.assemble(look, &likeness.shape, likeness.figure_from_scan, body, worn)?;
        Ok(Avatar { live: bare_face.is_none().then_some(likeness.mapping), bare_face, ..avatar })
    }

    /// The person, what they wear, and what to paint on their scalp.
    fn parts(
        &self,
        fit: &FaceFit,
        look: &Look,
        likeness: &Likeness,
    ) -> Result<(Vec<Part>, WornParts, Option<ScalpTint>), AvatarError> {
        let (character, catalogue, shape) = (&self.character, &*self.catalogue, &likeness.shape);
        let mut worn = WornParts::new(character, catalogue, shape, look)?;
        let body = self.body_parts.of(character, likeness, &worn.bare);
        let roots = HeadDresser::new(self, fit, likeness, &body[0]).dress(look, &mut worn)?;
        Ok((body, worn, roots))
    }

    pub(super) fn likeness(&self, fit: &FaceFit, look: &Look) -> Result<Likeness, AvatarError> {
        let wardrobe = &self.catalogue.wardrobe;
        let build = wardrobe.bodies.get(&look.body)?;
        let mut likeness = self.mapper.adjust(&self.character, fit, build, &look.adjustments)?;
        if SeenHead::of(fit, &likeness).covers_ears(wardrobe, look)? {
            self.character.spread_ears(&mut likeness.shape, PRESSED_EARS_M);
        }
        Ok(likeness)
    }

    /// Stands the parts on the floor at the visitor's size, and rigs them.
    pub(super) fn assemble(
        &self,
        look: &Look,
        shape: &[Vec3],
        figure_from_scan: Affine3A,
        mut parts: Vec<Part>,
        worn: WornParts,
    ) -> Result<Avatar, AvatarError> {
        let character = &self.character;
        parts.extend(worn.parts);
        self.occlusion.of(character, &self.catalogue, look)?.apply(&mut parts);
        let scale = figure_from_scan.x_axis.length().recip();
        let vertices = parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let soles = vertices.map(|vertex| vertex.y).fold(f32::MAX, f32::min);
        let model_from_figure = Affine3A::from_scale(Vec3::splat(scale))
            * Affine3A::from_translation(Vec3::NEG_Y * soles);
        for part in &mut parts {
            part.resize(model_from_figure);
        }
        let mut rigs = worn.rigs;
        for rig in &mut rigs {
            for joint in rig.chains_m.iter_mut().flatten() {
                *joint = model_from_figure.transform_point3(*joint);
            }
            rig.radius_m *= scale;
            rig.max_swing_m *= scale;
        }

        let bones = character.figure.bones.iter().zip(character.pivots(shape));
        let joints = bones.map(|(bone, pivot)| Joint {
            name: bone.name.clone(),
            parent: bone.parent,
            rest_m: model_from_figure.transform_point3(pivot),
        });
        let skeleton = Skeleton { joints: joints.collect() };
        let solid = parts.iter().filter(|part| part.role.is_solid() && !part.sways(&skeleton));
        let mut solid =
            Vec::from_iter(solid.flat_map(|part| part.surface.mesh.positions.iter().copied()));
        // The thighs under a skirt are not drawn, but the skirt must clear them.
        let hips_m = skeleton.joints[character.bone("Hips")?].rest_m.y;
        let skin = character.skin_vertices().into_iter();
        let skin = skin.map(|vertex| model_from_figure.transform_point3(shape[vertex as usize]));
        solid.extend(skin.filter(|point| point.y < hips_m));
        let specs = &self.catalogue.colliders;
        let (performance, colliders) = rayon::join(
            || self.perform(look, &skeleton),
            || colliders::fitted(specs, character, shape, model_from_figure, &solid),
        );
        let crown = character
            .skin_vertices()
            .into_iter()
            .map(|vertex| shape[vertex as usize].y)
            .fold(f32::MIN, f32::max);
        let height_m = (crown - soles) * scale;
        let vertices = parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let hair_height_m = vertices.map(|vertex| vertex.y - height_m).fold(0.0, f32::max);
        let (mut performance, colliders) = (performance?, colliders?);
        let obstacles = colliders::obstacles(specs, &colliders, &solid, &rigs, hair_height_m);
        performance.keep_arms_clear(&skeleton, &obstacles)?;
        let [hips, left_foot, left_toes, right_foot, right_toes] =
            ["Hips", "LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"]
                .map(|name| character.bone(name));
        Ok(Avatar {
            look: look.clone(),
            live: None,
            badge: self.badge.clone(),
            bare_face: None,
            parts,
            model_from_face: model_from_figure * figure_from_scan,
            scale,
            height_m,
            hair_height_m,
            ground_joints: [hips?, left_foot?, left_toes?, right_foot?, right_toes?],
            twist_joints: character.twist_joints.clone(),
            stage: self.catalogue.stages.get(&look.stage)?.clone(),
            neck_joints: [character.bone("Neck")?, character.head_bone],
            spine_joints: [character.bone("Spine1")?, character.bone("Spine2")?],
            soundtrack: self.catalogue.music.soundtrack(&look.playlist, &performance).into(),
            performance,
            sway: Sway::new(&rigs, colliders, skeleton.joints.len(), scale),
            skeleton,
        })
    }

    fn perform(&self, look: &Look, skeleton: &Skeleton) -> Result<Performance, AvatarError> {
        let library = self.styles.get(&look.style)?;
        let shows = look.playlist.iter().map(|name| self.catalogue.shows.get(name));
        let shows = shows.collect::<Result<Vec<_>, _>>()?;
        Ok(Performance::of(&shows, skeleton, library, look.seed)?)
    }
}

fn badge_of(catalogue: &Catalogue, pack: &Pack) -> Result<Option<Arc<Badge>>, AvatarError> {
    Ok(Badge::new(pack, &catalogue.branding, catalogue.language(None))?.map(Arc::new))
}
