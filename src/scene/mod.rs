//! Turns an animated avatar and a camera shot into a draw list, and renders it for the screen or a file.

mod actor;
mod actor_builder;
#[cfg(test)]
mod golden_tests;
#[cfg(test)]
mod look_alike_tests;
#[cfg(test)]
mod look_tests;
#[cfg(test)]
mod reveal_tests;
mod shot;
#[cfg(test)]
mod skin_tests;
mod sway_overlay;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec3};
use image::RgbaImage;

pub use self::actor::Actor;
pub use self::actor_builder::ActorBuilder;
pub use self::shot::Shot;
use crate::avatar::{Animator, Avatar};
use crate::gpu::{Gpu, GpuError};
use crate::mesh::colour;
pub use crate::render::{AdaptiveQuality, FrameArea, Reveal};
use crate::render::{DrawList, LodCache, MeshUploader, RenderQuality, Renderer};

pub struct SceneRenderer {
    gpu: Gpu,
    renderer: Renderer,
    /// Kept while the avatar stays the same.
    actor: Option<Actor>,
    /// For the avatars that it uploads itself. Without them, each is simplified anew.
    lods: Option<LodCache>,
}

impl SceneRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), renderer: Renderer::new(gpu), actor: None, lods: None }
    }

    /// One for pictures of the avatars that `actors` makes for a screen. It may be on another device,
    /// so it must upload them itself.
    pub fn beside(actors: &ActorBuilder, gpu: &Gpu) -> Self {
        Self { lods: Some(actors.lods()), ..Self::new(gpu) }
    }

    /// Gives it an avatar that is on the GPU already, so that [`Self::draw`] need not upload it.
    pub fn set_actor(&mut self, actor: &Actor) {
        self.actor = Some(actor.clone());
    }

    /// Draws the animator's frame into a texture that stays the same for as long as `size` and
    /// `quality` do.
    pub fn draw(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
        quality: RenderQuality,
    ) -> &wgpu::Texture {
        let avatar = animator.avatar();
        let actor = self.actor_of(avatar);
        let camera = shot.camera(animator, size);
        let stage_from_model = shot.stage_from_model(animator);
        let overlay = shot.colliders.then(|| {
            sway_overlay::lines(
                &animator.sway,
                stage_from_model.inverse().transform_vector3(Vec3::NEG_Z),
            )
        });
        let list = DrawList {
            camera,
            stage: &actor.stage,
            stage_from_model,
            lighting: animator.lighting(),
            contact_spheres: animator.contact_spheres(),
            meshes: &actor.meshes,
            palette: animator.palette(),
            morph_weights: &animator.expression().0,
            reveal: shot.reveal,
            model_from_face: animator.model_from_face()
                * Affine3A::from_scale(Vec3::splat(avatar.scale)),
            lines: &overlay.unwrap_or_default(),
        };
        self.renderer.render(&list, size, quality)
    }

    /// Draws at the quality for files, and reads the picture back.
    pub fn render_image(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        // The uploads give their memory back before the best tier's targets take theirs.
        self.actor_of(animator.avatar());
        self.gpu.flush()?;
        let picture = self.draw(animator, shot, size, RenderQuality::GOOD).clone();
        Ok(colour::picture(&self.gpu.read_texels(&picture)?))
    }

    /// A small picture in the cheap tier, which is drawn larger and scaled down. It does not stall a
    /// software device that is showing a stage, as compiling the best tier's shaders would.
    pub fn render_quickly(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        let picture = self.draw(animator, shot, 2 * size, RenderQuality::CHEAP).clone();
        let large = colour::picture(&self.gpu.read_texels(&picture)?);
        Ok(image::imageops::thumbnail(&large, size.x, size.y))
    }

    /// The last picture.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.renderer.picture()
    }

    /// Frees the last avatar and its picture.
    pub fn clear(&mut self) {
        self.actor = None;
        self.renderer.free_targets();
    }

    /// Uploads the avatar, unless it is the last one.
    fn actor_of(&mut self, avatar: &Arc<Avatar>) -> Actor {
        self.actor.take_if(|actor| !Arc::ptr_eq(&actor.avatar, avatar));
        let upload = || {
            let uploader = MeshUploader::new(&self.gpu, self.lods.clone().unwrap_or_default());
            Actor::upload(&uploader, avatar.clone(), None)
        };
        self.actor.get_or_insert_with(upload).clone()
    }
}
