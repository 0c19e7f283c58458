//! Foot locking: removes the foot sliding and floor penetration that texturing would cause.
//!
//! A foot on the floor follows its keys, and a planted foot is held still by inverse kinematics.
//! The floor is taken to be where the sketch's feet are lowest, so feet on stairs are not locked
//! above the first step. Lengths are in leg lengths, because a file's unit is not known.

use glam::Vec3;
use rayon::prelude::*;

use super::Clip;
use super::blend::smootherstep;
use super::body::BodyPart;
use super::leg_ik::{self, FootTarget};
use super::retarget::Retargeter;
use crate::mesh::quantile;

/// Between these heights a foot changes from grounded to airborne. Sparse keys do not place it more
/// exactly than this.
const LIFT_OFF_HEIGHTS: [f32; 2] = [0.02, 0.07];
/// A grounded foot that is slower than this, in leg lengths a second, is planted. A faster one is
/// meant to glide.
const PLANTED_SPEED: f32 = 0.3;
/// A foot is never locked further than this from where it was keyed.
const MAX_LOCK_OFFSET: f32 = 0.08;
/// The time that a foot takes to blend between its locked position and its keyed one.
const RELEASE_S: f32 = 0.15;

/// Corrects the legs of `textured`, which was made from `sketch`. With `remove_sliding`, it also
/// removes the sliding that planted feet have in the sketch itself.
pub fn apply(retargeter: &Retargeter, sketch: &Clip, textured: &mut Clip, remove_sliding: bool) {
    let contacts = [0, 1].map(|side| FootContact::of(retargeter, sketch, side, remove_sliding));
    textured.poses.par_iter_mut().zip(&sketch.poses).enumerate().for_each(
        |(frame, (pose, keyed))| {
            for (contact, toes) in contacts.iter().zip(BodyPart::TOES) {
                for joint in BodyPart::LEGS[contact.side]
                    .into_iter()
                    .chain([toes])
                    .map(|part| retargeter.joint_map[part])
                {
                    pose.rotations[joint] =
                        keyed.rotations[joint].lerp(pose.rotations[joint], contact.airborne[frame]);
                }
            }
            let (wanted, free) =
                (FootTarget::both(retargeter, keyed), FootTarget::both(retargeter, pose));
            let feet = contacts.each_ref().map(|contact| {
                let wanted = wanted[contact.side];
                let free = free[contact.side];
                let airborne = contact.airborne[frame];
                let deviation_m = (free.position_m - wanted.position_m) * airborne;
                // Texture may use only half of a foot's clearance.
                let too_low_m = -deviation_m.dot(retargeter.up)
                    - 0.5 * contact.heights[frame] * retargeter.leg_length_m;
                FootTarget {
                    position_m: wanted.position_m
                        + contact.lock_offsets_m[frame]
                        + deviation_m
                        + retargeter.up * too_low_m.max(0.0),
                    orientation: wanted.orientation.lerp(free.orientation, airborne),
                }
            });
            leg_ik::solve(retargeter, pose, feet);
        },
    );
}

/// The floor contact of one foot of the sketch, frame by frame.
struct FootContact {
    /// 0 for the left foot, and 1 for the right.
    side: usize,
    heights: Vec<f32>,
    /// The weight of the textured leg: 0 on the floor, and 1 when well clear of it.
    airborne: Vec<f32>,
    /// The offset that cancels the foot's sliding.
    lock_offsets_m: Vec<Vec3>,
}

impl FootContact {
    fn of(retargeter: &Retargeter, sketch: &Clip, side: usize, remove_sliding: bool) -> Self {
        let ends = [BodyPart::LEGS[side][2], BodyPart::TOES[side]];
        let positions_m = |pose| {
            ends.map(|part| retargeter.skeleton.model_transform(pose, retargeter.joint_map[part]).0)
        };
        let ends_m: Vec<[Vec3; 2]> = sketch.poses.par_iter().map(positions_m).collect();
        let floors_m = [0, 1].map(|end| {
            quantile(ends_m.iter().map(|both| both[end].dot(retargeter.up)), 0.05).unwrap_or(0.0)
        });
        let height = |both: &[Vec3; 2], end: usize| {
            (both[end].dot(retargeter.up) - floors_m[end]).max(0.0) / retargeter.leg_length_m
        };
        let heights: Vec<f32> =
            ends_m.iter().map(|both| height(both, 0).min(height(both, 1))).collect();

        // A foot rolls from heel to toes, so its slide is the smaller movement of the two.
        let slide = |frame: usize| {
            let [heel, toes] = [0, 1].map(|end| {
                (ends_m[frame][end] - ends_m[frame.saturating_sub(1)][end])
                    .reject_from_normalized(retargeter.up)
            });
            let slide_m = if heel.length() < toes.length() { heel } else { toes };
            let is_slow =
                slide_m.length() < PLANTED_SPEED * retargeter.leg_length_m * sketch.frame_s;
            (remove_sliding
                && is_slow
                && heights[frame] < LIFT_OFF_HEIGHTS[0].midpoint(LIFT_OFF_HEIGHTS[1]))
            .then_some(slide_m)
        };
        let slides_m: Vec<Option<Vec3>> = (0..heights.len()).map(slide).collect();
        let airborne = heights.iter().map(|height| {
            smootherstep(
                (height - LIFT_OFF_HEIGHTS[0]) / (LIFT_OFF_HEIGHTS[1] - LIFT_OFF_HEIGHTS[0]),
            )
        });
        Self {
            side,
            airborne: rate_limited(
                &Vec::from_iter(airborne),
                (RELEASE_S / sketch.frame_s) as usize,
            ),
            heights,
            lock_offsets_m: lock_offsets(
                &slides_m,
                MAX_LOCK_OFFSET * retargeter.leg_length_m,
                RELEASE_S / sketch.frame_s,
            ),
        }
    }
}

/// Lowers the weights where necessary, so that a rise from 0 to 1, or a fall, takes at least
/// `frames`.
fn rate_limited(shares: &[f32], frames: usize) -> Vec<f32> {
    let limited = |frame: usize| {
        let near = frame.saturating_sub(frames)..(frame + frames + 1).min(shares.len());
        near.map(|other| shares[other] + frame.abs_diff(other) as f32 / frames.max(1) as f32)
            .fold(1.0, f32::min)
    };
    (0..shares.len()).map(|frame| limited(frame).min(smootherstep(limited(frame)))).collect()
}

/// The offsets that lock a foot at its mean position while it is planted. They fade out between two
/// contacts. `slides_m` is the foot's movement in each frame in which it is planted.
fn lock_offsets(slides_m: &[Option<Vec3>], max_offset_m: f32, release_frames: f32) -> Vec<Vec3> {
    let mut held_m: Vec<Option<Vec3>> = Vec::with_capacity(slides_m.len());
    for run in slides_m.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let slid = run.iter().scan(Vec3::ZERO, |sum, slide| {
            *sum += slide.unwrap_or_default();
            Some(*sum)
        });
        let mean_m = slid.clone().sum::<Vec3>() / run.len() as f32;
        held_m.extend(
            slid.map(|slid_m| run[0].map(|_| (mean_m - slid_m).clamp_length_max(max_offset_m))),
        );
    }
    let mut lock_offsets_m: Vec<Vec3> = Vec::with_capacity(held_m.len());
    for run in held_m.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let before_m = lock_offsets_m.last().copied().unwrap_or_default();
        let after_m =
            held_m.get(lock_offsets_m.len() + run.len()).copied().flatten().unwrap_or_default();
        let kept = |frames: usize| {
            1.0 - smootherstep(frames as f32 / release_frames.min(run.len() as f32 + 1.0))
        };
        let loose = |i: usize| before_m * kept(i + 1) + after_m * kept(run.len() - i);
        lock_offsets_m
            .extend(run.iter().enumerate().map(|(i, held)| held.unwrap_or_else(|| loose(i))));
    }
    lock_offsets_m
}
