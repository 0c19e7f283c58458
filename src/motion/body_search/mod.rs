//! Finds a person in a skeleton, from its proportions and its motion.
//!
//! Every chain of three joints is a possible limb. Limbs are paired, and every pair of legs is
//! tried with every pair of arms. Each choice has a cost, which is roughly its negative log
//! likelihood for a human body, and the cheapest body wins. A familiar name lowers a cost, but none
//! is needed. So twist joints, IK targets, props, tails and hair are passed over whatever they are
//! called. The price is that a creature with nearly human proportions is taken for a person.

mod head;
mod limbs;
mod names;
mod samples;

use glam::Vec3;

use self::limbs::{LimbKind, LimbPair};
use self::samples::PoseSamples;
use super::body::BodyPart;
use super::{MotionError, Pose, Skeleton};

/// Two joints that are nearer than this share of their bone's length are at the same place.
pub const SAME_PLACE_SHARE: f32 = 0.02;
/// From shoulder to wrist, in leg lengths.
const ARM_LENGTH: Proportion = Proportion { usual: 0.63, spread: 0.2 };
/// From between the hips to between the shoulders, in leg lengths.
const TRUNK_LENGTH: Proportion = Proportion { usual: 0.6, spread: 0.25 };
/// The cost of legs that are at right angles to the trunk throughout, as a seated person's are.
const FOLDED_LEGS_COST: f32 = 4.0;
/// The least cosine between the trunk and the legs, at rest or on average. A four-legged animal's is
/// about zero.
const MIN_UPRIGHT_COSINE: f32 = 0.4;
/// A body that costs more is not a person's. Real performers cost under 10 with no names.
const MAX_BODY_COST: f32 = 25.0;
/// A head is looked for on this many of the cheapest bodies.
const MAX_BODIES: usize = 32;
/// In choosing which side is the left, names count as much as knees or toes that point forward by
/// this many leg lengths. Toes alone give about 0.15, so a mirrored file still faces forward.
const SIDE_NAME_WEIGHT: f32 = 0.05;
/// With no other evidence, the left is toward +X, as in most files.
const SIDE_AXIS_WEIGHT: f32 = 0.002;

/// A ratio of two lengths of the human body.
struct Proportion {
    usual: f32,
    /// The standard deviation of its logarithm. It is wide enough for children and cartoons.
    spread: f32,
}

impl Proportion {
    fn cost(&self, ratio: f32) -> f32 {
        0.5 * ((ratio / self.usual).ln() / self.spread).powi(2)
    }
}

/// A pair of legs and a pair of arms that could belong together.
#[derive(Clone, Copy)]
struct Body<'a> {
    legs: &'a LimbPair,
    arms: &'a LimbPair,
    /// The lowest joint that carries all four limbs. Some rigs hang the legs from a pelvis, and the
    /// spine from the joint above it.
    hips: usize,
    cost: f32,
}

/// The joint of each [`BodyPart`], in order. With no `poses`, only the rest pose is looked at.
pub fn find(
    skeleton: &Skeleton,
    poses: &[Pose],
) -> Result<[usize; BodyPart::ALL.len()], MotionError> {
    let missing = |what: &str| MotionError::NotHumanoid(what.into());
    let samples = PoseSamples::new(skeleton, poses);
    let [legs, arms] = [LimbKind::Leg, LimbKind::Arm].map(|kind| limbs::pairs(&samples, kind));
    if legs.is_empty() {
        return Err(missing(
            "pair of legs: two chains of hip, knee and ankle joints, alike in length, that branch \
             from one joint",
        ));
    }
    let combinations = legs.iter().flat_map(|legs| arms.iter().map(move |arms| (legs, arms)));
    let mut bodies =
        Vec::from_iter(combinations.filter_map(|(legs, arms)| Body::new(&samples, legs, arms)));
    bodies.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let Some(cheapest) = bodies.first() else {
        return Err(missing(&format!(
            "arms to go with the limbs that end at {}: two chains of shoulder, elbow and wrist \
             joints, about two thirds as long as the legs, at the top of an upright trunk",
            legs[0].end_names(skeleton)
        )));
    };
    let with_heads = bodies.iter().take(MAX_BODIES).filter_map(|body| {
        head::find(&samples, body).map(|(head, cost)| (body, head, body.cost + cost))
    });
    let (body, head, _) = with_heads.min_by(|a, b| a.2.total_cmp(&b.2)).ok_or_else(|| {
        missing(&format!(
            "head: a joint above the shoulders of the arms that end at {}",
            cheapest.arms.end_names(skeleton)
        ))
    })?;
    Ok(body.joints(&samples, head))
}

impl<'a> Body<'a> {
    fn new(samples: &PoseSamples, legs: &'a LimbPair, arms: &'a LimbPair) -> Option<Self> {
        let mut body = Self { legs, arms, hips: 0, cost: legs.cost + arms.cost };
        body.cost += ARM_LENGTH.cost(arms.length_m / legs.length_m);
        let carries = |one: &LimbPair, other: &LimbPair| {
            let mut starts = one.starts().into_iter();
            starts.any(|start| other.starts().iter().any(|&j| samples.is_above(start, j)))
        };
        if body.cost > MAX_BODY_COST || carries(legs, arms) || carries(arms, legs) {
            return None;
        }
        body.hips = samples.common_ancestor(legs.fork, arms.fork)?;
        body.cost +=
            TRUNK_LENGTH.cost(samples.mean(|at| body.trunk_m(at).length()) / legs.length_m);
        let upright = |at: &[Vec3]| {
            let legs_m: Vec3 = legs.limbs.iter().map(|&[hip, _, ankle]| at[hip] - at[ankle]).sum();
            legs_m.normalize_or_zero().dot(body.up(at))
        };
        let (usually, at_rest) = (samples.mean(upright), upright(&samples.rest_m));
        body.cost += FOLDED_LEGS_COST * (1.0 - usually);
        (body.cost <= MAX_BODY_COST && usually.max(at_rest) >= MIN_UPRIGHT_COSINE).then_some(body)
    }

    fn trunk_m(&self, at: &[Vec3]) -> Vec3 {
        self.arms.centre_m(at) - self.legs.centre_m(at)
    }

    fn up(&self, at: &[Vec3]) -> Vec3 {
        self.trunk_m(at).normalize_or_zero()
    }

    /// Whether the first of the two legs is the left. Knees bend forward, and toes point forward.
    fn is_first_leg_left(&self, samples: &PoseSamples) -> bool {
        let legs = self.legs;
        let by_leg = legs.limbs.into_iter().zip([1.0, -1.0]).map(|(leg, sign)| {
            let [hip, knee, ankle] = leg;
            let toes = toes(samples, ankle);
            let forward_m = samples.mean(|at| {
                let up = (at[hip] - at[ankle]).normalize_or_zero();
                let bulge_m = at[knee] - at[hip] + at[toes] - at[ankle];
                bulge_m.dot(legs.across(at).cross(up))
            });
            let named: f32 = leg.map(|j| names::leftness(samples.name(j))).iter().sum();
            forward_m / legs.length_m + sign * SIDE_NAME_WEIGHT * named / leg.len() as f32
        });
        by_leg.sum::<f32>() / 2.0 + SIDE_AXIS_WEIGHT * legs.across(&samples.rest_m).x >= 0.0
    }

    fn joints(&self, samples: &PoseSamples, head: usize) -> [usize; BodyPart::ALL.len()] {
        let skeleton = samples.skeleton;
        let (mut legs, mut arms) = (self.legs.limbs, self.arms.limbs);
        if samples.mean(|at| self.legs.across(at).dot(self.arms.across(at))) < 0.0 {
            arms.reverse();
        }
        if !self.is_first_leg_left(samples) {
            legs.reverse();
            arms.reverse();
        }
        let (hips, chest) = (self.hips, self.arms.fork);
        let parent = |joint: usize| skeleton.joints[joint].parent.unwrap_or(joint);
        let spine = Vec::from_iter(skeleton.ancestry(chest).take_while(|&joint| joint != hips));
        let spine_at = |index: usize| spine.get(index).copied().unwrap_or(hips);
        let (low, middle) = (spine_at(2 * spine.len() / 3), spine_at(spine.len() / 3));

        let trunk = [hips, low, middle, chest, parent(head), head];
        let arms = arms.map(|[shoulder, elbow, wrist]| [parent(shoulder), shoulder, elbow, wrist]);
        let legs = legs.map(|[hip, knee, ankle]| [hip, knee, ankle, toes(samples, ankle)]);
        let joints = [&trunk, arms.as_flattened(), legs.as_flattened()].concat();
        std::array::from_fn(|part| joints[part])
    }
}

/// A foot's toe joint, which is its furthest child, or the foot itself if it has none.
fn toes(samples: &PoseSamples, ankle: usize) -> usize {
    /// Some rigs have a helper at the same place. The real joint is the one that carries others.
    const PARENT_ADVANTAGE: f32 = 1.1;
    let reach_m = |&child: &usize| {
        let advantage = if samples.child_counts[child] > 0 { PARENT_ADVANTAGE } else { 1.0 };
        advantage * samples.distance_m(ankle, child)
    };
    let children = samples.skeleton.children(ankle);
    children.max_by(|a, b| reach_m(a).total_cmp(&reach_m(b))).unwrap_or(ankle)
}

#[cfg(test)]
mod tests;
