//! Makes the swaying chains from the guides.
//!
//! A skeleton has room for few chains, so each is the mean of a group of neighbouring guides.

use glam::Vec3;

use super::guides::{Guide, GuideKind};
use super::scalp::MIDDLE_M;
use super::strips::Strips;
use super::{Hairstyle, Scalp};
use crate::mesh::curve;

const CHAINS_BEHIND: usize = 9;
const CHAINS_ON_EACH_SHOULDER: usize = 2;
/// A bone is about this long, and a chain has from three joints to seven.
const BONE_M: f32 = 0.05;
const JOINTS: [usize; 2] = [3, 7];
/// Short hair has a bone every so often.
const SHORT_SPACING_M: f32 = 0.06;
/// Those bones turn about a point this far under their tips. So their hair slides over the scalp, and
/// does not sink into it.
const SHORT_BONE_M: f32 = 0.07;

/// The index of the rig for each way in which hair lies.
pub struct RigIndices {
    behind: Option<usize>,
    in_front: Option<usize>,
    short: Option<usize>,
}

impl RigIndices {
    pub fn of(&self, guide: &Guide) -> Option<usize> {
        match guide.kind {
            GuideKind::Behind => self.behind,
            GuideKind::InFront => self.in_front,
            GuideKind::Short => self.short,
            GuideKind::Held => None,
        }
    }
}

pub fn add_rigs(
    style: &Hairstyle,
    scalp: &Scalp,
    guides: &[Guide],
    strips: &mut Strips,
) -> RigIndices {
    let lying = |kind: GuideKind| guides.iter().filter(move |guide| guide.kind == kind);
    let hanging = |kind: GuideKind| lying(kind).filter(|guide| guide.release < 0.9);
    let hang = style.hangs.as_ref();
    let joints = |kind: GuideKind| {
        let longest_m = hanging(kind).map(free_length_m).fold(0.0, f32::max);
        ((longest_m / BONE_M) as usize + 1).clamp(JOINTS[0], JOINTS[1])
    };
    let behind =
        means(hanging(GuideKind::Behind).collect(), CHAINS_BEHIND, joints(GuideKind::Behind));
    let in_front = [-1.0, 1.0].map(|side| {
        let on_side = hanging(GuideKind::InFront).filter(|guide| middle(guide).x * side > 0.0);
        means(on_side.collect(), CHAINS_ON_EACH_SHOULDER, joints(GuideKind::InFront))
    });
    let tips = lying(GuideKind::Short).map(|guide| guide.points[guide.points.len() - 1]);
    RigIndices {
        behind: strips.add_rig(hang.and_then(|hang| hang.rig.as_ref()), behind),
        in_front: strips.add_rig(hang.and_then(|hang| hang.front_rig.as_ref()), in_front.concat()),
        short: strips.add_rig(style.rig.as_ref(), under(scalp, tips)),
    }
}

/// Chains of one bone each, which end at a few well-spread `tips`.
pub fn under(scalp: &Scalp, tips: impl Iterator<Item = Vec3>) -> Vec<Vec<Vec3>> {
    const MOST: usize = 20;
    let mut chosen: Vec<Vec3> = Vec::new();
    for tip in tips {
        if chosen.len() < MOST && chosen.iter().all(|other| other.distance(tip) > SHORT_SPACING_M) {
            chosen.push(tip);
        }
    }
    let chain = |tip: Vec3| vec![tip - scalp.skull.direction(tip) * SHORT_BONE_M, tip];
    chosen.into_iter().map(chain).collect()
}

/// In order from the right cheek, round the back, to the left cheek.
fn means(mut guides: Vec<&Guide>, count: usize, joints: usize) -> Vec<Vec<Vec3>> {
    let round_back = |guide: &Guide| {
        let offset = curve::linear(&guide.points, guide.release).midpoint(middle(guide)) - MIDDLE_M;
        offset.x.atan2(-offset.z)
    };
    guides.sort_by(|a, b| round_back(a).total_cmp(&round_back(b)));
    let mean = |group: &[&Guide]| {
        // The longest guides count most, so that the chain reaches to the ends.
        let weight = |guide: &Guide| free_length_m(guide).powi(3);
        let total: f32 = group.iter().map(|guide| weight(guide)).sum();
        let joint = |share: f32| {
            let point = |guide: &&Guide| {
                let share = guide.release + (1.0 - guide.release) * share;
                curve::linear(&guide.points, share) * weight(guide) / total
            };
            group.iter().map(point).sum()
        };
        curve::shares(joints).map(joint).collect()
    };
    let count = count.min(guides.len());
    let group =
        |index: usize| &guides[index * guides.len() / count..(index + 1) * guides.len() / count];
    (0..count).map(group).map(mean).collect()
}

fn free_length_m(guide: &Guide) -> f32 {
    guide.length_m * (1.0 - guide.release)
}

/// The middle of the part that hangs.
fn middle(guide: &Guide) -> Vec3 {
    curve::linear(&guide.points, guide.release.midpoint(1.0))
}
