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
use crate::avatar::{Animator, Avatar, Part};
use crate::gpu::{self, Encoding, Gpu, GpuError};
pub use crate::render::{AdaptiveQuality, FrameArea, Reveal};
use crate::render::{DrawList, MeshUploader, Probes, RenderQuality, Renderer};

pub struct SceneRenderer {
    gpu: Gpu,
    renderer: Renderer,
    /// Kept while the avatar stays the same.
    actor: Option<Actor>,
}

impl SceneRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), renderer: Renderer::new(gpu), actor: None }
    }

    /// For one that is idle most of the time, and is then [released](Self::release).
    pub fn for_files(gpu: &Gpu) -> Self {
        Self::new(&if gpu.is_software() { gpu.with_own_pipelines() } else { gpu.clone() })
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
        let actor = self.actor_of(animator.avatar(), MeshUploader::new);
        self.draw_actor(&actor, animator, shot, size, quality)
    }

    fn draw_actor(
        &mut self,
        actor: &Actor,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
        quality: RenderQuality,
    ) -> &wgpu::Texture {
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
                * Affine3A::from_scale(Vec3::splat(actor.avatar.scale)),
            lines: &overlay.unwrap_or_default(),
        };
        self.renderer.render(&list, size, quality)
    }

    /// Draws a still picture with every triangle, and reads it back. That is quicker than simplifying
    /// the meshes for one picture.
    pub fn render_image(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        self.actor = None;
        let uploader = MeshUploader::without_lods(&self.gpu);
        let (palette, clip_from_model) = (animator.palette(), shot.clip_from_model(animator, size));
        let is_seen = |part: &&Part| {
            !Probes::of(&part.surface.mesh.positions, &part.influences)
                .are_below_picture(palette, clip_from_model)
        };
        let actor = Actor::upload_some(&uploader, animator.avatar().clone(), None, &is_seen);
        self.renderer.prepare_best(&actor.meshes);
        self.read_back(&actor, animator, shot, size, RenderQuality::BEST)
    }

    /// Draws one frame of a clip, and reads it back.
    pub fn render_frame(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        let actor = self.actor_of(animator.avatar(), MeshUploader::new);
        self.read_back(&actor, animator, shot, size, RenderQuality::GOOD)
    }

    /// A picture in the cheap tier, which is drawn larger and scaled down. It does not stall a
    /// software device that is showing a stage, as compiling the best tier's shaders would.
    pub fn render_quickly(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        let actor = self.actor_of(animator.avatar(), MeshUploader::for_screen);
        let large = self.read_back(&actor, animator, shot, 2 * size, RenderQuality::CHEAP)?;
        Ok(gpu::halved(&large, Encoding::Linear))
    }

    pub fn is_software(&self) -> bool {
        self.gpu.is_software()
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

    /// The same, and on a software device its pipelines too. They hold 50 MB, and take about a quarter of
    /// a second to make again.
    pub fn release(&mut self) {
        *self = Self::for_files(&self.gpu);
        // The device holds what was last submitted, which may show a visitor, until it is polled.
        if let Err(error) = self.gpu.flush() {
            tracing::warn!("{error}");
        }
    }

    fn read_back(
        &mut self,
        actor: &Actor,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
        quality: RenderQuality,
    ) -> Result<RgbaImage, GpuError> {
        // The uploads give their memory back before the targets take theirs.
        self.gpu.flush()?;
        let picture = self.draw_actor(actor, animator, shot, size, quality).clone();
        self.gpu.read_picture(&picture)
    }

    /// Uploads the avatar, unless it is the last one. So one avatar must keep to one tier.
    fn actor_of(&mut self, avatar: &Arc<Avatar>, uploader: fn(&Gpu) -> MeshUploader) -> Actor {
        self.actor.take_if(|actor| !Arc::ptr_eq(&actor.avatar, avatar));
        let upload = || Actor::upload(&uploader(&self.gpu), avatar.clone(), None);
        self.actor.get_or_insert_with(upload).clone()
    }
}
