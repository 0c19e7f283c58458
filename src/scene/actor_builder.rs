//! Makes the characters that the booth's screen shows, ready to be drawn.

use std::sync::Arc;

use super::Actor;
use crate::avatar::{AvatarBuilder, AvatarError, Blending, Look};
use crate::facemap::FaceFit;
use crate::gpu::Gpu;
use crate::render::MeshUploader;

pub struct ActorBuilder {
    pub avatars: Arc<AvatarBuilder>,
    uploader: MeshUploader,
    host: FaceFit,
}

impl ActorBuilder {
    pub fn new(gpu: &Gpu, avatars: Arc<AvatarBuilder>) -> Result<Self, AvatarError> {
        Ok(Self { host: avatars.fit_host()?, uploader: MeshUploader::new(gpu), avatars })
    }

    /// The character that greets visitors.
    pub fn host(&self, look: &Look) -> Result<Actor, AvatarError> {
        self.visitor(&self.host, look, Blending::Baked, None)
    }

    /// A visitor's character. `last` was made from the same fit, and what has not changed is reused.
    pub fn visitor(
        &self,
        fit: &FaceFit,
        look: &Look,
        blending: Blending,
        last: Option<&Actor>,
    ) -> Result<Actor, AvatarError> {
        let last = last.map(|last| &*last.avatar);
        let avatar = self.avatars.build_for_screen(fit, look, blending, last)?;
        Ok(Actor::upload(&self.uploader, avatar.into(), None))
    }

    /// A visitor's first character, whose reveal starts from the shape of `blank`.
    pub fn visitor_from_blank(
        &self,
        fit: &FaceFit,
        look: &Look,
        blank: &Actor,
    ) -> Result<Actor, AvatarError> {
        let avatar = self.avatars.build_for_screen(fit, look, Blending::Baked, None)?;
        Ok(Actor::upload(&self.uploader, avatar.into(), Some(&blank.avatar)))
    }

    /// The host in another look. What has not changed since `last` is reused.
    pub fn restyled_host(&self, look: &Look, last: &Actor) -> Result<Actor, AvatarError> {
        self.visitor(&self.host, look, Blending::Baked, Some(last))
    }

    /// Fills the caches, so that the first visitor waits no longer than the rest.
    pub fn warm_up(&self) -> Result<(), AvatarError> {
        let look = Look::default_in(&self.avatars.catalogue);
        self.visitor(&self.host, &look, Blending::Live, None).map(drop)
    }

    /// The looks that take long only the first time that anyone wears them: the host's in each outfit.
    pub fn slow_looks(&self) -> Vec<Look> {
        let catalogue = &self.avatars.catalogue;
        let outfits = catalogue.wardrobe.outfits.names().into_iter();
        outfits.map(|outfit| Look { outfit, ..Look::for_host(catalogue) }).collect()
    }
}
