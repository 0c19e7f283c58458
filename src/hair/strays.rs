//! Thin locks that have come loose from hanging hair. They soften its edge beside the face, and its outline.

use std::f32::consts::TAU;

use glam::Vec3;

use super::guides::{Guide, GuideKind};
use super::{Scalp, signed_random};
use crate::mesh::{curve, smoothstep};

const BESIDE_EACH_CHEEK: usize = 6;
/// The furthest that one of those comes forward.
const FORWARD_M: f32 = 0.036;
const SKIN_CLEARANCE_M: f32 = 0.004;
/// The share of the outermost guides that each have a stray over them, and the most that it rises.
const FLYING_SHARE: f32 = 0.3;
const FLYING_M: f32 = 0.009;

pub fn of(guides: &[Guide], scalp: &Scalp, random: &mut fastrand::Rng) -> Vec<Guide> {
    let hanging = || {
        guides.iter().filter(|guide| matches!(guide.kind, GuideKind::Behind | GuideKind::InFront))
    };
    let mut strays = Vec::new();
    for side in [-1.0, 1.0] {
        let at_cheek = |guide: &Guide| guide.points.iter().copied().find(|point| point.y < 0.0);
        let from_above = hanging().filter(|guide| guide.points[0].y > 0.06);
        let mut passing = Vec::from_iter(
            from_above
                .filter_map(|guide| Some((guide, at_cheek(guide)?)))
                .filter(|(_, point)| point.x * side > 0.0),
        );
        passing.sort_by(|(_, a), (_, b)| b.z.total_cmp(&a.z));
        for (share, (guide, _)) in curve::shares(BESIDE_EACH_CHEEK).zip(passing) {
            strays.push(toward_cheek(guide, scalp, side, 0.4 + 0.6 * share, random));
        }
    }
    for guide in hanging().filter(|guide| guide.layer > 0.7) {
        if random.f32() < FLYING_SHARE {
            strays.push(flying(guide, scalp, random));
        }
    }
    strays
}

/// `reach` is a share of [`FORWARD_M`]. One that reaches further is shorter.
fn toward_cheek(
    guide: &Guide,
    scalp: &Scalp,
    side: f32,
    reach: f32,
    random: &mut fastrand::Rng,
) -> Guide {
    let (phase, end_m) = (random.f32(), -0.3 + 0.2 * reach + 0.03 * signed_random(random));
    let loosened = |point: &Vec3| {
        let wave = 0.75 + 0.25 * (TAU * (point.y / 0.17 + phase)).sin();
        let forward_m = FORWARD_M * reach * wave * smoothstep(0.105, -0.01, point.y);
        let moved = point + Vec3::new(-0.4 * side, 0.0, 1.0) * forward_m;
        moved.lerp(scalp.head.cleared(moved, SKIN_CLEARANCE_M), smoothstep(0.11, 0.08, point.y))
    };
    stray(guide, guide.points.iter().take_while(|point| point.y > end_m).map(loosened).collect())
}

fn flying(guide: &Guide, scalp: &Scalp, random: &mut fastrand::Rng) -> Guide {
    let (phase, rise_m) = (random.f32(), FLYING_M * (0.3 + 0.7 * random.f32()));
    let (kept, drift_m) = (0.6 + 0.4 * random.f32(), 0.02 * signed_random(random));
    let count = ((kept * guide.points.len() as f32) as usize).max(2);
    let loosened = |(along, point): (f32, &Vec3)| {
        let outward = scalp.outward(*point);
        let wave = 0.6 + 0.4 * (TAU * (1.3 * along + phase)).sin();
        let aside = Vec3::Y.cross(outward) * drift_m * along * smoothstep(0.0, -0.6, outward.z);
        point + outward * rise_m * wave * smoothstep(0.0, 0.3, along) + aside
    };
    stray(guide, curve::shares(count).zip(&guide.points).map(loosened).collect())
}

fn stray(guide: &Guide, mut points: Vec<Vec3>) -> Guide {
    for _ in 0..8 {
        curve::smooth(&mut points);
    }
    let length_m = curve::length_m(&points);
    Guide {
        points: curve::resampled(&points, points.len()),
        length_m,
        release: (guide.release * guide.length_m / length_m).min(1.0),
        layer: 1.0,
        is_stray: true,
        ..*guide
    }
}
