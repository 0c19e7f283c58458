//! The growing of hair alone, for `facebooth bench`.

use super::head_parts::HeadDresser;
use super::worn_parts::WornParts;
use super::{AvatarBuilder, AvatarError, Look, Part};
use crate::facemap::{FaceFit, Likeness};

/// A dressed visitor with a bare head.
pub struct HairBenchmark<'a> {
    builder: &'a AvatarBuilder,
    fit: &'a FaceFit,
    likeness: Likeness,
    head: Part,
    worn: WornParts,
}

impl<'a> HairBenchmark<'a> {
    pub fn new(
        builder: &'a AvatarBuilder,
        fit: &'a FaceFit,
        look: &Look,
    ) -> Result<Self, AvatarError> {
        let likeness = builder.mapper.adjust(
            &builder.character,
            fit,
            builder.shape(fit, look)?,
            &look.adjustments,
        )?;
        let worn = WornParts::new(&builder.character, &builder.catalogue, &likeness.shape, look)?;
        let head =
            builder.body_parts.of(&builder.character, &likeness, &worn.bare, None).swap_remove(0);
        Ok(Self { builder, fit, likeness, head, worn })
    }

    /// Measures the scalp, grows, colours and rigs the look's hair, and takes it off again.
    pub fn run(&mut self, look: &Look) -> Result<(), AvatarError> {
        let (parts, rigs) = (self.worn.parts.len(), self.worn.rigs.len());
        HeadDresser::new(self.builder, self.fit, &self.likeness, &self.head)
            .dress(look, &mut self.worn)?;
        self.worn.parts.truncate(parts);
        self.worn.rigs.truncate(rigs);
        Ok(())
    }
}
