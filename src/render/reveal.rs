//! How a character appears out of a blank figure. `shaders/reveal.wgsl` draws it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};

/// What grows starts within this distance of the middle of the head, where the skull hides it.
const HIDDEN_RADIUS_M: f32 = 0.055;
/// Colour spreads ever faster, so that most of its time goes to the head. Halfway it has come this far
/// from the nose.
const HALF_SPREAD_M: f32 = 0.13;
/// Its radius begins this far below zero, so that its glowing front does not show yet.
const START_INSET_M: f32 = 0.02;

/// How a mesh takes part in a reveal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RevealEffect {
    None,
    /// It is blank until colour has spread over it.
    Colour,
    /// It grows out of the head with [`Reveal::hair`].
    Hair,
    /// It grows out of the head with [`Reveal::covering`].
    Covering,
}

/// How far each step has come, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reveal {
    /// From the blank figure's shape to the character's own.
    pub shape: f32,
    /// Outward from the nose.
    pub colour: f32,
    pub hair: f32,
    pub covering: f32,
}

/// `Reveal` in `shaders/frame.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RevealUniform {
    nose_and_colour_radius_m: Vec4,
    head_middle_m: Vec4,
    curvatures_per_m: Vec4,
}

impl Reveal {
    pub const DONE: Self = Self { shape: 1.0, colour: 1.0, hair: 1.0, covering: 1.0 };
}

impl RevealUniform {
    /// `stage_from_face` has the nose tip as its origin, and scales a head of the usual size to this one.
    pub fn new(reveal: Reveal, stage_from_face: Affine3A) -> Self {
        const HEAD_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.035, -0.105);
        let scale = stage_from_face.x_axis.length();
        let spread = reveal.colour / (1.0 - reveal.colour).max(1e-4);
        let colour_radius_m = scale * (HALF_SPREAD_M + START_INSET_M) * spread - START_INSET_M;
        let curvature = |grown: f32| (1.0 - grown).powf(1.3) / (scale * HIDDEN_RADIUS_M);
        Self {
            nose_and_colour_radius_m: stage_from_face.translation.extend(colour_radius_m),
            head_middle_m: stage_from_face.transform_point3(HEAD_MIDDLE_M).extend(0.0),
            curvatures_per_m: Vec4::new(
                0.0,
                0.0,
                curvature(reveal.hair),
                curvature(reveal.covering),
            ),
        }
    }
}
