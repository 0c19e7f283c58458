//! Facial expressions, as weights of ARKit's 52 blendshapes. Each blendshape is one morph target.

use std::ops::{AddAssign, Index, IndexMut};
use std::sync::LazyLock;

use strum::{EnumString, IntoStaticStr, VariantArray};

/// Left and right are the character's own. As text, each has Apple's name, such as `jawOpen`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
#[rustfmt::skip]
pub enum Blendshape {
    BrowDownLeft, BrowDownRight, BrowInnerUp, BrowOuterUpLeft, BrowOuterUpRight, CheekPuff,
    CheekSquintLeft, CheekSquintRight, EyeBlinkLeft, EyeBlinkRight, EyeLookDownLeft,
    EyeLookDownRight, EyeLookInLeft, EyeLookInRight, EyeLookOutLeft, EyeLookOutRight,
    EyeLookUpLeft, EyeLookUpRight, EyeSquintLeft, EyeSquintRight, EyeWideLeft, EyeWideRight,
    JawForward, JawLeft, JawOpen, JawRight, MouthClose, MouthDimpleLeft, MouthDimpleRight,
    MouthFrownLeft, MouthFrownRight, MouthFunnel, MouthLeft, MouthLowerDownLeft,
    MouthLowerDownRight, MouthPressLeft, MouthPressRight, MouthPucker, MouthRight, MouthRollLower,
    MouthRollUpper, MouthShrugLower, MouthShrugUpper, MouthSmileLeft, MouthSmileRight,
    MouthStretchLeft, MouthStretchRight, MouthUpperUpLeft, MouthUpperUpRight, NoseSneerLeft,
    NoseSneerRight, TongueOut,
}

impl Blendshape {
    pub const ALL: &[Self] = Self::VARIANTS;
    pub const COUNT: usize = Self::ALL.len();

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The same movement on the other side of the face. One that has no side is its own.
    fn mirrored(self) -> Self {
        let is_opposite = |left: Self, right: Self| {
            left.name()
                .strip_suffix("Left")
                .is_some_and(|stem| right.name().strip_suffix("Right") == Some(stem))
        };
        let mut all = Self::ALL.iter().copied();
        all.find(|&other| is_opposite(self, other) || is_opposite(other, self)).unwrap_or(self)
    }
}

/// The weight of each blendshape, from 0 to 1, in the order of [`Blendshape::ALL`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expression(pub [f32; Blendshape::COUNT]);

impl Expression {
    pub const NEUTRAL: Self = Self([0.0; Blendshape::COUNT]);

    /// Every weight multiplied by `factor`.
    pub fn scaled(self, factor: f32) -> Self {
        Self(self.0.map(|weight| weight * factor))
    }

    /// As a mirror shows it.
    pub fn mirrored(self) -> Self {
        static OPPOSITES: LazyLock<[Blendshape; Blendshape::COUNT]> =
            LazyLock::new(|| std::array::from_fn(|index| Blendshape::ALL[index].mirrored()));
        Self(OPPOSITES.map(|opposite| self[opposite]))
    }
}

impl Default for Expression {
    fn default() -> Self {
        Self::NEUTRAL
    }
}

/// No weight goes beyond 1, where a morph target was never modelled.
impl AddAssign for Expression {
    fn add_assign(&mut self, other: Self) {
        for (weight, added) in self.0.iter_mut().zip(other.0) {
            *weight = (*weight + added).clamp(0.0, 1.0);
        }
    }
}

/// Blendshapes that are not named have no weight. Of one that is named twice, the last counts.
impl FromIterator<(Blendshape, f32)> for Expression {
    fn from_iter<I: IntoIterator<Item = (Blendshape, f32)>>(weights: I) -> Self {
        let mut expression = Self::NEUTRAL;
        for (blendshape, weight) in weights {
            expression[blendshape] = weight;
        }
        expression
    }
}

impl Index<Blendshape> for Expression {
    type Output = f32;

    fn index(&self, blendshape: Blendshape) -> &f32 {
        &self.0[blendshape as usize]
    }
}

impl IndexMut<Blendshape> for Expression {
    fn index_mut(&mut self, blendshape: Blendshape) -> &mut f32 {
        &mut self.0[blendshape as usize]
    }
}
