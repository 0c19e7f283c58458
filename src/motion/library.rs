//! The motion capture that shows draw on, ready to be matched.

use rayon::prelude::*;

use super::body::Part;
use super::bvh::Bvh;
use super::{Clip, MotionError, cleaning, retarget};
use crate::pack::Pack;

/// Shows and mocap share this rate: a display's, and far above what a limb can do.
pub const FRAME_S: f32 = 1.0 / 60.0;
const PACK_CLIPS: [&str; 2] = ["01_01", "01_03"];

/// Mocap on the standard body, so of use to any character.
#[derive(Debug)]
pub struct Library {
    pub(super) clips: Vec<Clip>,
}

impl Library {
    pub fn load(pack: &Pack) -> Result<Self, MotionError> {
        // Shows take no detail for the legs, so a jump there is no reason to lose the rest.
        let upper_body = Part::ALL.into_iter().filter(|part| !part.is_of_a_leg());
        let watched = Vec::from_iter(upper_body.map(|part| part as usize));
        let takes = PACK_CLIPS.par_iter().map(|name| {
            let Bvh { skeleton, clip } = Bvh::parse(name, &pack.mocap(name)?)?;
            Ok(cleaning::clean(&retarget::to_body(&skeleton, clip, FRAME_S)?, &watched))
        });
        let takes = takes.collect::<Result<Vec<_>, MotionError>>()?;
        Ok(Self { clips: takes.into_iter().flatten().collect() })
    }
}
