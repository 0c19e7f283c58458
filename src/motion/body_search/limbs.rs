//! Finds the chains of joints that could be legs or arms, and pairs them left with right.

use glam::Vec3;

use super::samples::PoseSamples;
use super::{MAX_BODY_COST, Proportion, SAME_PLACE_SHARE, names};
use crate::motion::Skeleton;

/// The most twist, roll or helper joints that may lie along one bone.
const MAX_INNER_JOINTS: usize = 4;
/// The cost of each. Of two joints at a wrist, it chooses the first.
const INNER_JOINT_COST: f32 = 0.4;
/// The further cost of one that has several children, as a wrist has.
const INNER_FORK_COST: f32 = 2.0;
/// A bone is straight. It costs 1 if the way through its inner joints is longer by this share.
const DETOUR_SHARE: f32 = 0.01;
/// A bone keeps its length, unlike the line to an IK target. It costs 1 if it varies by this share.
const STRETCH_SHARE: f32 = 0.05;
/// A knee or an elbow is bent by at least this on average, and a twist joint is not.
const BENT_RAD: f32 = 0.2;
/// The cost of one that never bends. It is small, because a sketch may leave a limb straight.
const STRAIGHT_COST: f32 = 1.0;
/// What a familiar name of the middle or the end joint takes off the cost.
const NAME_BONUS: f32 = 2.0;
/// The cost of a middle joint that is named as an end, or the reverse. Kinect's files do that.
const MISNAMED_COST: f32 = 6.0;
/// The cost of a lower bone beside which a longer chain hangs, as the real one does beside a roll bone.
const SIDE_BRANCH_COST: f32 = 1.5;
/// The cost of a leg with no toe joint, which is how a chain in a skirt looks.
const NO_TOES_COST: f32 = 0.5;
/// The length of a left bone over that of the right.
const SYMMETRY: Proportion = Proportion { usual: 1.0, spread: 0.07 };
/// How many limbs, and then pairs, are kept. They bound the time for a rig with hundreds of joints.
const MAX_LIMBS: usize = 384;
const MAX_PAIRS: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum LimbKind {
    Leg,
    Arm,
}

impl LimbKind {
    /// The upper bone's length over the lower's.
    fn bone_ratio(self) -> Proportion {
        match self {
            Self::Leg => Proportion { usual: 1.0, spread: 0.2 },
            Self::Arm => Proportion { usual: 1.2, spread: 0.25 },
        }
    }

    /// The distance between the two hips or shoulders, over the length of one limb.
    fn width(self) -> Proportion {
        match self {
            Self::Leg => Proportion { usual: 0.22, spread: 0.4 },
            Self::Arm => Proportion { usual: 0.66, spread: 0.3 },
        }
    }

    /// The names of the middle joint and of the end.
    fn names(self) -> [&'static [&'static str]; 2] {
        match self {
            Self::Leg => [names::KNEE, names::ANKLE],
            Self::Arm => [names::ELBOW, names::WRIST],
        }
    }
}

/// Two limbs that mirror each other. Which is the left is not yet known.
pub struct LimbPair {
    /// The start, middle and end joints of each.
    pub limbs: [[usize; 3]; 2],
    /// The joint at which the two part.
    pub fork: usize,
    pub length_m: f32,
    pub cost: f32,
}

struct Limb {
    joints: [usize; 3],
    bones_m: [f32; 2],
    is_misnamed: bool,
    cost: f32,
}

/// A thigh, shin, upper arm or forearm, which may pass through inner joints.
struct Bone {
    start: usize,
    length_m: f32,
    cost: f32,
}

/// The likeliest pairs of limbs of one kind, with the best first.
pub fn pairs(samples: &PoseSamples, kind: LimbKind) -> Vec<LimbPair> {
    let mut limbs = limbs(samples, kind);
    keep_best(&mut limbs, MAX_LIMBS, |limb| (limb.cost, limb.length_m()));
    let mut pairs = Vec::new();
    for (index, one) in limbs.iter().enumerate() {
        let others = limbs[index + 1..].iter();
        pairs.extend(others.filter_map(|other| LimbPair::new(samples, kind, [one, other])));
    }
    keep_best(&mut pairs, MAX_PAIRS, |pair| (pair.cost / 2.0, pair.length_m));
    pairs
}

/// Keeps the items with the lowest cost and the greatest length, so that fingers and hair go first.
fn keep_best<T>(items: &mut Vec<T>, count: usize, cost_and_length: impl Fn(&T) -> (f32, f32)) {
    let rank = |item: &T| {
        let (cost, length_m) = cost_and_length(item);
        cost - 2.0 * length_m.ln()
    };
    items.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    items.truncate(count);
}

fn limbs(samples: &PoseSamples, kind: LimbKind) -> Vec<Limb> {
    let joints = 0..samples.rest_m.len();
    let [is_middle, is_end] = kind.names().map(|endings| {
        Vec::from_iter(joints.clone().map(|joint| names::is(samples.name(joint), endings)))
    });
    let bones = Vec::from_iter(joints.clone().map(|end| bones_to(samples, end, &is_end)));
    let mut limbs = Vec::new();
    for end in joints {
        let lacks_toes = kind == LimbKind::Leg && samples.child_counts[end] == 0;
        for lower in &bones[end] {
            let middle = lower.start;
            let named = f32::from(is_middle[middle]) + f32::from(is_end[end]);
            let is_misnamed = is_end[middle] || is_middle[end];
            let reach_m = (1.0 + SAME_PLACE_SHARE) * lower.length_m + samples.reaches_m[end];
            let is_side_branch = reach_m < samples.reaches_m[middle];
            for upper in &bones[middle] {
                let bend_rad = samples
                    .mean(|at| (at[middle] - at[upper.start]).angle_between(at[end] - at[middle]));
                let cost = upper.cost
                    + lower.cost
                    + kind.bone_ratio().cost(upper.length_m / lower.length_m)
                    + STRAIGHT_COST * (1.0 - bend_rad / BENT_RAD).max(0.0)
                    + NO_TOES_COST * f32::from(lacks_toes)
                    + MISNAMED_COST * f32::from(is_misnamed)
                    + SIDE_BRANCH_COST * f32::from(is_side_branch)
                    - NAME_BONUS * named;
                if cost < MAX_BODY_COST / 2.0 {
                    let bones_m = [upper.length_m, lower.length_m];
                    let joints = [upper.start, middle, end];
                    limbs.push(Limb { joints, bones_m, is_misnamed, cost });
                }
            }
        }
    }
    limbs
}

/// The bones that could end at a joint. None passes through a joint that is named as a limb's end.
fn bones_to(samples: &PoseSamples, end: usize, is_limb_end: &[bool]) -> Vec<Bone> {
    let mut bones = Vec::new();
    let (mut below, mut way_m, mut inner_cost) = (end, 0.0, 0.0);
    for start in samples.skeleton.ancestry(end).skip(1).take(MAX_INNER_JOINTS + 1) {
        way_m += samples.distance_m(start, below);
        let length_m = samples.distance_m(start, end);
        if length_m > 0.0 {
            let stretch_m = samples.mean(|at| (at[start].distance(at[end]) - length_m).abs());
            let misfit_m = (way_m - length_m) / DETOUR_SHARE + stretch_m / STRETCH_SHARE;
            bones.push(Bone { start, length_m, cost: inner_cost + misfit_m / length_m });
        }
        if is_limb_end[start] {
            break;
        }
        inner_cost +=
            INNER_JOINT_COST + INNER_FORK_COST * f32::from(samples.child_counts[start] > 1);
        below = start;
    }
    bones
}

impl Limb {
    fn length_m(&self) -> f32 {
        self.bones_m.iter().sum()
    }

    /// The three joints. Of several at the limb's start the highest is taken, which turns them all.
    fn joints_from_top(&self, samples: &PoseSamples) -> [usize; 3] {
        let [start, middle, end] = self.joints;
        let is_at_start =
            |&joint: &usize| samples.distance_m(joint, start) < SAME_PLACE_SHARE * self.bones_m[0];
        let top = samples.skeleton.ancestry(start).take_while(is_at_start).last();
        [top.unwrap_or(start), middle, end]
    }
}

impl LimbPair {
    fn new(samples: &PoseSamples, kind: LimbKind, [one, other]: [&Limb; 2]) -> Option<Self> {
        let asymmetry = [0, 1].map(|bone| SYMMETRY.cost(one.bones_m[bone] / other.bones_m[bone]));
        let mut cost = one.cost + other.cost + asymmetry.iter().sum::<f32>();
        if cost > MAX_BODY_COST || one.is_misnamed != other.is_misnamed {
            return None;
        }
        let limbs = [one, other].map(|limb| limb.joints_from_top(samples));
        let starts = limbs.map(|[start, ..]| start);
        let fork = samples.common_ancestor(starts[0], starts[1])?;
        let length_m = one.length_m().midpoint(other.length_m());
        let [near_m, far_m] = starts.map(|start| samples.distance_m(fork, start));
        cost += kind.width().cost(samples.distance_m(starts[0], starts[1]) / length_m)
            + SYMMETRY.cost((length_m + near_m) / (length_m + far_m));
        let pair = Self { limbs, fork, length_m, cost };
        (cost <= MAX_BODY_COST && !starts.contains(&fork)).then_some(pair)
    }

    /// The two hips or shoulders.
    pub fn starts(&self) -> [usize; 2] {
        self.limbs.map(|[start, ..]| start)
    }

    /// The point between the two starts, given every joint's position.
    pub fn centre_m(&self, at: &[Vec3]) -> Vec3 {
        let [one, other] = self.starts();
        at[one].midpoint(at[other])
    }

    /// The direction from the second limb's start to the first's.
    pub fn across(&self, at: &[Vec3]) -> Vec3 {
        let [one, other] = self.starts();
        (at[one] - at[other]).normalize_or_zero()
    }

    /// The names of the two end joints, for a message.
    pub fn end_names(&self, skeleton: &Skeleton) -> String {
        self.limbs.map(|[.., end]| format!("`{}`", skeleton.joints[end].name)).join(" and ")
    }
}
