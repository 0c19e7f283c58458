//! Stands a pose on the floor by moving the whole body, so that keys need only give angles.
//!
//! No leg is bent to reach the floor: this suits motion that keeps both feet down, and keys that
//! change the gap between the feet still slide them.

use glam::Vec3;

use super::body::{Casting, Part};
use super::{Pose, Skeleton};

const SOLE_PARTS: [Part; 4] =
    [Part::LeftFoot, Part::LeftToeBase, Part::RightFoot, Part::RightToeBase];

/// Puts the middle of the soles where it is at rest, and the lowest of them at y = 0.
pub fn stand(skeleton: &Skeleton, casting: &Casting, pose: &mut Pose) {
    let posed_from_rest = skeleton.posed_from_rest(pose);
    let moves_m = SOLE_PARTS.map(|part| {
        let sole_m = skeleton.joints[casting[part]].rest_m.with_y(0.0);
        posed_from_rest[casting[part]].transform_point3(sole_m) - sole_m
    });
    let mean_m = moves_m.iter().sum::<Vec3>() / moves_m.len() as f32;
    let lowest_m = moves_m.iter().map(|move_m| move_m.y).fold(f32::INFINITY, f32::min);
    pose.shifts_m[casting[Part::Hips]] -= mean_m.with_y(lowest_m);
}
