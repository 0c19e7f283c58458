//! Makes the characters that the booth's screen shows, ready to be drawn.

use std::sync::Arc;

use super::Actor;
use crate::avatar::{Avatar, AvatarBuilder, AvatarError, Blending, Look};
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
        Ok(Self { host: avatars.fit_host()?, uploader: MeshUploader::for_screen(gpu), avatars })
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
    pub fn restyled_host(
        &self,
        look: &Look,
        blending: Blending,
        last: &Actor,
    ) -> Result<Actor, AvatarError> {
        self.visitor(&self.host, look, blending, Some(last))
    }

    /// The same with a baked face, when it is not for the screen's device.
    pub fn restyled_host_avatar(&self, look: &Look, last: &Actor) -> Result<Avatar, AvatarError> {
        self.avatars.build_for_screen(&self.host, look, Blending::Baked, Some(&last.avatar))
    }

    /// Looks that between them have every outfit, hairstyle, accessory and pair of glasses, and each
    /// way of blending. Each takes long only the first time that it is made and drawn.
    pub fn warm_up_looks(&self) -> Vec<(Look, Blending)> {
        let (wardrobe, host) =
            (&self.avatars.catalogue.wardrobe, Look::for_host(&self.avatars.catalogue));
        let outfits =
            wardrobe.outfits.names().into_iter().map(|outfit| Look { outfit, ..host.clone() });
        let accessories = wardrobe.accessories.names().into_iter().skip(1);
        let clothes =
            outfits.chain(accessories.map(|accessory| Look { accessory, ..host.clone() }));
        let mut looks = Vec::from_iter(clothes);
        let (hair, glasses) = (wardrobe.hair.names(), wardrobe.glasses.names());
        looks.resize(looks.len().max(hair.len()).max(glasses.len()), host.clone());
        looks.iter_mut().zip(hair).for_each(|(look, hair)| look.hair = hair);
        looks.iter_mut().zip(glasses).for_each(|(look, glasses)| look.glasses = glasses);
        let baked = looks.into_iter().map(|look| (look, Blending::Baked));
        std::iter::once((host, Blending::Live)).chain(baked).collect()
    }
}
