//! The stance: the relaxed standing pose in which every show begins and ends.
//!
//! The weight is on the left leg, so the hips tilt one way and the chest the other, and the right foot
//! is a little forward. The shoulders are down, and the elbows are slightly bent.

use glam::{EulerRot, Quat, Vec3};

use crate::motion::Pose;
use crate::motion::body::BodyPart;

/// Converts a show's Euler angles. Y is applied first, so for a hanging limb it is always the
/// twist.
pub fn rotation(angles_deg: Vec3) -> Quat {
    let [x, y, z] = angles_deg.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZXY, z, x, y)
}

/// The stance, as a pose of the standard body.
pub fn pose() -> Pose {
    Pose::from_rotations(BodyPart::ALL.map(|part| rotation(stance_deg(part))).into())
}

/// The angles of the head, the arms and the feet are from the hips.
pub fn stance_deg(part: BodyPart) -> Vec3 {
    let mirrored = |part| stance_deg(part) * Vec3::new(1.0, -1.0, -1.0);
    match part {
        BodyPart::Hips => Vec3::new(0.0, 0.0, 3.0),
        BodyPart::Spine => Vec3::new(0.0, 0.0, -1.0),
        BodyPart::Spine1 | BodyPart::Spine2 => Vec3::new(0.0, 0.0, -1.5),
        BodyPart::Neck => Vec3::new(0.0, 0.0, 1.0),
        BodyPart::Head => Vec3::new(0.0, 0.0, -3.0),
        BodyPart::LeftShoulder => Vec3::new(0.0, 0.0, -10.0),
        BodyPart::LeftArm => Vec3::new(3.0, -10.0, 14.5),
        BodyPart::LeftForeArm => Vec3::new(-16.0, 0.0, 0.0),
        BodyPart::LeftUpLeg => Vec3::new(0.0, 0.0, -4.0),
        BodyPart::LeftLeg => Vec3::new(5.0, 0.0, 0.0),
        BodyPart::LeftFoot => Vec3::new(0.0, 6.0, -3.0),
        BodyPart::RightShoulder => mirrored(BodyPart::LeftShoulder),
        BodyPart::RightArm => Vec3::new(3.0, 10.0, -17.0),
        BodyPart::RightForeArm => Vec3::new(-20.0, 0.0, 0.0),
        BodyPart::RightUpLeg => Vec3::new(-8.0, 0.0, -7.0),
        BodyPart::RightLeg => Vec3::new(12.0, 0.0, 0.0),
        BodyPart::RightFoot => Vec3::new(0.0, -14.0, -3.0),
        _ => Vec3::ZERO,
    }
}
