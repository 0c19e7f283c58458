//! Tells the head from the neck below it, and from the jaw, eyes, hair and hat that it carries.

use super::samples::PoseSamples;
use super::{Body, names};

/// How far the head's joint is from between the shoulders, in leg lengths, and the standard
/// deviation of that.
const DISTANCE: f32 = 0.17;
const DISTANCE_SPREAD: f32 = 0.08;
/// A joint that is further below the shoulders than this many leg lengths is no head.
const MAX_DROP: f32 = 0.05;
/// The cost of a bone at right angles to the trunk. The bone to the head runs along it.
const SIDEWAYS_COST: f32 = 3.0;
/// The cost of a joint with exactly one child, as a neck has. A head mostly has none or several.
const ONE_CHILD_COST: f32 = 0.7;
/// The cost of each fork between the chest and the joint, which is likely the head itself.
const FORK_COST: f32 = 1.5;
/// The cost of a joint that hangs from the trunk below the chest.
const LOW_BRANCH_COST: f32 = 3.0;
/// What a familiar name takes off the cost. It is large, since heads differ more than limbs do.
const NAME_BONUS: f32 = 8.0;
/// A joint that costs more is no head.
const MAX_COST: f32 = 20.0;

/// The likeliest head of a body, and its cost.
pub fn find(samples: &PoseSamples, body: &Body) -> Option<(usize, f32)> {
    let costs = (0..samples.rest_m.len()).filter_map(|j| Some((j, cost(samples, body, j)?)));
    costs.filter(|&(_, cost)| cost <= MAX_COST).min_by(|a, b| a.1.total_cmp(&b.1))
}

fn cost(samples: &PoseSamples, body: &Body, joint: usize) -> Option<f32> {
    let Body { legs, arms, hips, .. } = *body;
    let parent = samples.skeleton.joints[joint].parent?;
    let is_of_limb = |start| samples.is_above(start, joint) || samples.is_above(joint, start);
    let branch = samples.common_ancestor(joint, arms.fork)?;
    let height = samples.mean(|at| (at[joint] - arms.centre_m(at)).dot(body.up(at)));
    if !samples.is_above(hips, joint)
        || legs.starts().into_iter().chain(arms.starts()).any(is_of_limb)
        || height < -MAX_DROP * legs.length_m
    {
        return None;
    }
    let distance = samples.mean(|at| at[joint].distance(arms.centre_m(at))) / legs.length_m;
    let along = samples.mean(|at| (at[joint] - at[parent]).normalize_or_zero().dot(body.up(at)));
    let between = samples.skeleton.ancestry(parent).take_while(|&above| above != branch);
    let forks = between.filter(|&above| samples.child_counts[above] > 1).count();
    Some(
        0.5 * ((distance - DISTANCE) / DISTANCE_SPREAD).powi(2)
            + SIDEWAYS_COST * (1.0 - along)
            + ONE_CHILD_COST * f32::from(samples.child_counts[joint] == 1)
            + FORK_COST * forks as f32
            + LOW_BRANCH_COST * f32::from(branch != arms.fork)
            - NAME_BONUS * f32::from(names::is(samples.name(joint), names::HEAD)),
    )
}
