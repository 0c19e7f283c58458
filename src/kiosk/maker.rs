//! Makes the characters that the screen shows, ready to be drawn.

use std::path::Path;
use std::sync::Arc;

use crate::avatar::{AvatarError, Blending, Look, Studio};
use crate::facemap::Fit;
use crate::gpu::Gpu;
use crate::pack::Pack;
use crate::stage::{Actor, Greenroom};

/// What a visitor sees until they choose a show.
const PROGRAMME: &str = "greeting,entrance,finale,idle";

pub struct Maker {
    pub studio: Arc<Studio>,
    greenroom: Greenroom,
    host: Fit,
}

pub fn host_look() -> Look {
    let [hair, hair_colour, outfit] = ["bob", "brown", "shirt"].map(String::from);
    Look { hair, hair_colour, outfit, ..first_look() }
}

/// A visitor's, until they choose.
pub fn first_look() -> Look {
    Look { show: PROGRAMME.into(), ..Look::default() }
}

impl Maker {
    pub fn open(gpu: &Gpu, pack: &Pack, data: &Path) -> Result<Self, AvatarError> {
        let studio = Arc::new(Studio::open(gpu, pack, data)?);
        Ok(Self { host: studio.fit_host()?, greenroom: Greenroom::new(gpu), studio })
    }

    pub fn host(&self, look: &Look) -> Result<Actor, AvatarError> {
        Ok(self.greenroom.actor(self.studio.build_host(&self.host, look)?.into()))
    }

    /// `last` was made from the same fit.
    pub fn visitor(
        &self,
        fit: &Fit,
        look: &Look,
        blending: Blending,
        last: Option<&Actor>,
    ) -> Result<Actor, AvatarError> {
        let avatar =
            self.studio.build_for_screen(fit, look, blending, last.map(|last| &*last.avatar))?;
        Ok(self.greenroom.actor(avatar.into()))
    }

    /// Does now what would keep the first visitor waiting longer than the rest.
    pub fn warm_up(&self) -> Result<(), AvatarError> {
        self.visitor(&self.host, &Look::default(), Blending::Live, None).map(drop)
    }
}
