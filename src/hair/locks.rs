//! Gathers neighbouring guides into locks, so that hair is no even shell.
//!
//! Smooth noise over the head says where the locks are. A guide is drawn toward the nearest crest, and
//! lies higher on it.

use std::f32::consts::TAU;

use glam::Vec3;

use super::Scalp;
use super::clumps::clumps;
use super::scalp::MIDDLE_M;
use crate::mesh::{curve, smoothstep};

/// The tips of the untidiest short cut stand out by about this much, and come together by this much.
const SHORT_RISE_M: f32 = 0.011;
const SHORT_GATHERING_M: f32 = 0.012;
/// Hanging locks are found on a ring of this radius. It is about half the head's, so that they are twice
/// as wide as short ones.
const RING_M: f32 = 0.05;
const HANGING_RISE_M: f32 = 0.007;
/// On the head, and at the tips.
const HANGING_GATHERING_M: [f32; 2] = [0.004, 0.02];
/// Each hanging lock wanders sideways by this much, in waves of this length.
const WANDER_M: f32 = 0.0035;
const WANDER_PERIOD_M: f32 = 0.23;
/// The slope by which the highlights of two locks differ.
const HIGHLIGHT_TILT: f32 = 0.2;

/// How the cards of a guide are shaded and lifted, from where it is in its lock.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlaceInLock {
    /// How far its tip stands out of a short cut, or lies below its neighbours.
    pub tip_rise_m: f32,
    /// Of its normals, toward the tip. That moves its highlight.
    pub tilt: f32,
    /// The share of the light that the locks beside it take.
    pub shadow: f32,
}

pub fn gather_short(points: &mut [Vec3], scalp: &Scalp, untidiness: f32) -> PlaceInLock {
    let (root, (crest, toward_crest)) = (points[0], clumps(points[0]));
    let strength = untidiness.sqrt() * smoothstep(0.012, 0.04, curve::length_m(points));
    for (along, point) in curve::shares(points.len()).zip(points) {
        let toward = toward_crest.reject_from_normalized(scalp.outward(*point));
        *point += toward * SHORT_GATHERING_M * strength * along * along;
    }
    let tip_rise_m = SHORT_RISE_M * strength * crest * smoothstep(0.03, 0.11, root.y);
    let tilt = HIGHLIGHT_TILT * clumps(root + Vec3::Y).0;
    PlaceInLock { tip_rise_m, tilt, shadow: -25.0 * tip_rise_m.min(0.0) }
}

/// `release` is the index of the point at which it begins to hang, and `rise` is from 0 to 1.
pub fn gather_hanging(
    points: &mut [Vec3],
    scalp: &Scalp,
    release: usize,
    rise: f32,
) -> PlaceInLock {
    let on_ring = (points[release] - MIDDLE_M).with_y(0.0).normalize_or(Vec3::NEG_Z) * RING_M;
    let ((crest, toward_crest), (other, _)) = (clumps(on_ring), clumps(on_ring + Vec3::Y));
    let round = Vec3::Y.cross(on_ring) / RING_M;
    let (root, last) = (points[0], points.len() - 1);
    for (index, point) in points.iter_mut().enumerate() {
        let free = smoothstep(0.145, 0.03, point.y) * smoothstep(0.0, 0.04, point.distance(root));
        let hanging = index.saturating_sub(release) as f32 / (last - release).max(1) as f32;
        let [on_head_m, at_tips_m] = HANGING_GATHERING_M;
        let aside_m = toward_crest.dot(round) * (on_head_m + at_tips_m * hanging * hanging)
            + WANDER_M * (TAU * point.y / WANDER_PERIOD_M + 2.0 * other).sin();
        let rise_m = HANGING_RISE_M * (crest + 0.3).max(0.0) * rise;
        *point += (round * aside_m + scalp.outward(*point) * rise_m) * free;
    }
    let shadow = 0.22 * smoothstep(0.1, -0.7, crest);
    PlaceInLock { tip_rise_m: 0.0, tilt: HIGHLIGHT_TILT * other, shadow }
}
