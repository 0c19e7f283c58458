//! Bones for the eyes, which the booth turns by blendshapes, and how far VRM's look-at may turn them.

use std::io;

use glam::Vec3;
use serde_json::{Value, json};

use super::humanoid::SIDES;
use crate::avatar::Role;
use crate::export::glb::model::Model;
use crate::mesh::{Aabb, centroid};
use crate::motion::Joint;

/// An eye follows its target up to these angles. The lids do not follow it, so further up or down the
/// iris would slide under them.
const INWARD_DEG: f32 = 20.0;
const OUTWARD_DEG: f32 = 24.0;
const DOWN_DEG: f32 = 12.0;
const UP_DEG: f32 = 10.0;

/// Puts a bone at the centre of each eyeball, and binds the ball to it.
pub fn add_bones(model: &mut Model) -> io::Result<()> {
    let parent = Some(model.bone("Head")?);
    let eyes = model.parts.iter().position(|part| part.role == Role::Eyes);
    let eyes = eyes.ok_or_else(|| io::Error::other("the character has no eyes"))?;
    let points = model.parts[eyes].surface.mesh.positions.clone();
    let between_m = centroid(points.iter().copied());
    for (side, sign) in SIDES {
        let ball = (0..points.len()).filter(|&v| (points[v].x - between_m.x) * sign > 0.0);
        let rest_m = centre_m(ball.clone().map(|vertex| points[vertex]));
        let bound =
            model.add_skinning_bone(Joint { name: format!("{side}Eye"), parent, rest_m })?;
        ball.for_each(|vertex| model.parts[eyes].influences[vertex] = bound);
    }
    Ok(())
}

pub fn look_at(model: &Model) -> io::Result<Value> {
    let rest_m = |name| model.bone(name).map(|bone| model.bones[bone].rest_m);
    let range = |most_deg: f32| json!({"inputMaxValue": most_deg, "outputScale": most_deg});
    Ok(json!({
        "type": "bone",
        "offsetFromHeadBone": rest_m("LeftEye")?.midpoint(rest_m("RightEye")?) - rest_m("Head")?,
        "rangeMapHorizontalInner": range(INWARD_DEG),
        "rangeMapHorizontalOuter": range(OUTWARD_DEG),
        "rangeMapVerticalDown": range(DOWN_DEG),
        "rangeMapVerticalUp": range(UP_DEG),
    }))
}

/// Of a ball that looks along +Z and is open at the back.
fn centre_m(points: impl Iterator<Item = Vec3>) -> Vec3 {
    let Aabb { low, high } = Aabb::around(points);
    low.midpoint(high).with_z(high.z - (high.x - low.x) / 2.0)
}
