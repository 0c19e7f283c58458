//! The pose that a visitor struck for their portrait, as `avatar.json` keeps it.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat};
use serde::{Deserialize, Serialize};

use super::Layer;
use crate::character::{Blendshape, Expression};
use crate::mesh::quat_from_degrees;

/// No neck turns further. A stored angle beyond it is taken as this.
const MAX_ANGLE_DEG: f32 = 70.0;

/// Angles are yaw, pitch and roll, with yaw toward the character's own left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PortraitPose {
    chest_deg: [f32; 3],
    head_deg: [f32; 3],
    /// By ARKit's names. Weights of zero are left out.
    expression: BTreeMap<String, f32>,
}

impl PortraitPose {
    pub fn of(layer: &Layer) -> Self {
        let degrees = |turn: Quat| {
            <[f32; 3]>::from(turn.to_euler(EulerRot::YXZ)).map(|angle| rounded(angle.to_degrees()))
        };
        let weights =
            Blendshape::ALL.iter().map(|&one| (one.name().into(), rounded(layer.expression[one])));
        Self {
            chest_deg: degrees(layer.chest),
            head_deg: degrees(layer.head),
            expression: weights.filter(|(_, weight)| *weight > 0.0).collect(),
        }
    }

    pub(super) fn layer(&self) -> Layer {
        let turn = |degrees: [f32; 3]| {
            quat_from_degrees(degrees.map(|angle| angle.clamp(-MAX_ANGLE_DEG, MAX_ANGLE_DEG)))
        };
        let weight =
            |one: &Blendshape| Some((*one, self.expression.get(one.name())?.clamp(0.0, 1.0)));
        Layer {
            chest: turn(self.chest_deg),
            head: turn(self.head_deg),
            expression: Expression::from_iter(Blendshape::ALL.iter().filter_map(weight)),
            turn_rad: 0.0,
        }
    }
}

/// Two decimals look the same, and say less about one person's face.
fn rounded(value: f32) -> f32 {
    (100.0 * value).round() / 100.0
}
