//! An arm's pose: written as directions, as in dance notation, and interpolated as joint angles.
//!
//! Directions suit any build. Angles make the hand travel on an arc. Everything here is of the left
//! arm, in the axes that the body faces: +X is outward, +Y up and +Z forward.

use glam::{Mat3, Quat, Vec3};
use serde::Deserialize;

use crate::mesh::shortest_arc;
use crate::motion::body::{BodyPart, mirrored};
use crate::motion::show::file::within;
use crate::motion::show::stance::{rotation, stance_deg};

/// The middle of the upper arm's range. No pose is half a turn away from it, so rotation vectors from
/// it can be interpolated, and an arm rises by way of the front and the side.
const MID_RANGE: Vec3 = Vec3::new(0.8, 0.0, 0.6);
/// An elbow that is bent by less than about this sine points where it would on a swing from mid-range.
const STRAIGHT: f32 = 0.06;
/// How far a forearm can turn the palm either way.
const MAX_TWIST_DEG: f32 = 105.0;

/// As a file gives it. The length of a direction does not matter.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmDirections {
    upper: Vec3,
    forearm: Vec3,
    palm: Option<Vec3>,
    /// Degrees by which the hand bends toward its palm.
    #[serde(default)]
    wrist: f32,
}

#[derive(Clone, Copy)]
pub struct ArmAngles {
    /// The upper arm's rotation vector, from mid-range.
    pub shoulder_rad: Vec3,
    pub elbow_rad: f32,
    /// Turns a hanging arm's palm to the front.
    pub twist_rad: f32,
    pub wrist_rad: f32,
}

impl ArmDirections {
    pub fn angles(&self) -> Result<ArmAngles, String> {
        let unit = |name: &str, direction: Vec3| {
            direction.try_normalize().ok_or(format!("the arm's `{name}` is no direction"))
        };
        let (upper, forearm) = (unit("upper", self.upper)?, unit("forearm", self.forearm)?);
        let usual_bend = shortest_arc(MID_RANGE, upper) * mid_range() * Vec3::Z;
        let bend = forearm.reject_from_normalized(upper) + STRAIGHT * usual_bend;
        let bend = bend.normalize_or(usual_bend);
        let shoulder = Quat::from_mat3(&Mat3::from_cols(bend.cross(upper), -upper, bend));
        let elbow_rad = upper.angle_between(forearm);
        let forearm_from_body = (shoulder * Quat::from_rotation_x(-elbow_rad)).inverse();
        let palm = self.palm.map(|palm| unit("palm", palm)).transpose()?;
        let palm = palm.map_or(Vec3::NEG_X, |palm| forearm_from_body * palm);
        let most_rad = MAX_TWIST_DEG.to_radians();
        Ok(ArmAngles {
            shoulder_rad: from_mid_range(shoulder),
            elbow_rad,
            twist_rad: palm.z.atan2(-palm.x).clamp(-most_rad, most_rad),
            wrist_rad: within("the arm's `wrist`", self.wrist, -90.0..=90.0)?.to_radians(),
        })
    }
}

impl ArmAngles {
    /// In the stance. The right arm's are those of its mirror image.
    pub fn standing(side: usize) -> Self {
        let [upper, forearm, _] = BodyPart::ARMS[side].map(stance_deg);
        let shoulder = rotation(stance_deg(BodyPart::Hips)) * rotation(upper);
        Self {
            shoulder_rad: from_mid_range(on_side(side, shoulder)),
            elbow_rad: -forearm.x.to_radians(),
            twist_rad: 0.0,
            wrist_rad: 0.0,
        }
    }

    /// The rotations of the upper arm, the forearm and the hand, each from the one before.
    pub fn rotations(&self) -> [Quat; 3] {
        [
            Quat::from_scaled_axis(self.shoulder_rad) * mid_range(),
            Quat::from_rotation_x(-self.elbow_rad) * Quat::from_rotation_y(self.twist_rad),
            Quat::from_rotation_z(-self.wrist_rad),
        ]
    }

    pub fn to_array(self) -> [f32; 6] {
        let [x, y, z] = self.shoulder_rad.to_array();
        [x, y, z, self.elbow_rad, self.twist_rad, self.wrist_rad]
    }

    pub fn from_array([x, y, z, elbow_rad, twist_rad, wrist_rad]: [f32; 6]) -> Self {
        Self { shoulder_rad: Vec3::new(x, y, z), elbow_rad, twist_rad, wrist_rad }
    }
}

/// A rotation of the left side as it is, or mirrored for the right.
pub fn on_side(side: usize, left: Quat) -> Quat {
    if side == 0 { left } else { mirrored(left) }
}

fn mid_range() -> Quat {
    shortest_arc(Vec3::NEG_Y, MID_RANGE)
}

fn from_mid_range(shoulder: Quat) -> Vec3 {
    let turn = shoulder * mid_range().inverse();
    (turn * turn.w.signum()).to_scaled_axis()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arm_points_where_its_directions_say() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut direction = || (Vec3::from([(); 3].map(|()| random.f32())) - 0.5).normalize();
        for _ in 0..200 {
            let (upper, forearm) = (direction(), direction());
            let arm = ArmDirections { upper, forearm, palm: None, wrist: 0.0 };
            let [shoulder, elbow, _] = arm.angles().unwrap().rotations();
            assert!((shoulder * Vec3::NEG_Y).distance(upper) < 1e-3);
            assert!((shoulder * elbow * Vec3::NEG_Y).distance(forearm) < 0.13);
        }
    }

    #[test]
    fn palm_of_a_waving_arm_faces_the_audience() {
        let arm =
            ArmDirections { upper: Vec3::X, forearm: Vec3::Y, palm: Some(Vec3::Z), wrist: 0.0 };
        let [shoulder, elbow, wrist] = arm.angles().unwrap().rotations();
        assert!((shoulder * elbow * wrist * Vec3::NEG_X).distance(Vec3::Z) < 0.05);
    }
}
