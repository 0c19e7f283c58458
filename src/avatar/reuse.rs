//! Which steps of a visitor's last avatar hold for their next look, so that a change of look is quick.

use std::sync::Arc;

use image::RgbaImage;

use super::{Avatar, Look, Part};
use crate::character::Layers;
use crate::facemap::Likeness;
use crate::hair::ScalpTint;
use crate::motion::{Performance, Skeleton};

/// The steps of a build that a later look of the same visitor can often use again.
pub struct Intermediates {
    pub likeness: Arc<Likeness>,
    pub covers_ears: bool,
    /// The person's own parts, in the figure's space.
    pub body: Arc<[Part]>,
    /// The head's baked texture, without the roots of the hair.
    pub bare_face: Option<Arc<RgbaImage>>,
    /// Those roots, and the texture with them.
    pub roots: Option<ScalpTint>,
    pub head_texture: Arc<RgbaImage>,
    /// Before the arms were kept clear.
    pub performance: Arc<Performance>,
    /// While it is held, it need not be read from the disk again.
    pub _outfit: Arc<Layers>,
}

/// The last avatar of the same fit. Each method returns its steps if they hold for the new `look`.
#[derive(Clone, Copy)]
pub struct LastBuild<'a>(pub Option<&'a Avatar>);

impl<'a> LastBuild<'a> {
    pub fn with_same_face(self, look: &Look) -> Option<&'a Intermediates> {
        self.steps_if(|last| last.look.adjustments == look.adjustments)
    }

    /// The same face on the same body.
    pub fn with_same_person(self, look: &Look) -> Option<&'a Intermediates> {
        self.with_same_face(look).and(self.steps_if(|last| last.look.body == look.body))
    }

    pub fn with_same_outfit(self, look: &Look) -> Option<&'a Intermediates> {
        self.steps_if(|last| last.look.outfit == look.outfit)
    }

    pub fn with_same_motion(self, look: &Look, skeleton: &Skeleton) -> Option<&'a Intermediates> {
        self.steps_if(|last| last.look.moves_as(look) && last.skeleton == *skeleton)
    }

    fn steps_if(self, is_same: impl FnOnce(&Avatar) -> bool) -> Option<&'a Intermediates> {
        self.0.filter(|last| is_same(last))?.intermediates.as_ref()
    }
}
