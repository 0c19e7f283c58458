//! Skin weights.

use glam::{Affine3A, Vec3};

/// The joints that move a vertex. The weights sum to one.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Influence {
    pub joints: [u8; 4],
    pub weights: [f32; 4],
}

impl Influence {
    pub fn only(joint: usize) -> Self {
        Self { joints: [joint as u8, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// Where linear blend skinning takes a point.
    pub fn skin(&self, point: Vec3, palette: &[Affine3A]) -> Vec3 {
        let moved = self.joints.map(|joint| palette[usize::from(joint)].transform_point3(point));
        moved.iter().zip(self.weights).map(|(moved, weight)| moved * weight).sum()
    }

    /// Each joint, with its weight times `factor`.
    pub fn scaled(self, factor: f32) -> impl Iterator<Item = (u8, f32)> {
        self.joints.into_iter().zip(self.weights.map(|weight| weight * factor))
    }

    /// The weight of one joint.
    pub fn of(&self, joint: usize) -> f32 {
        let slots = self.joints.iter().zip(self.weights);
        slots.filter(|(other, _)| usize::from(**other) == joint).map(|(_, weight)| weight).sum()
    }

    /// The four joints with the most weight in all, or the root if there are none.
    pub fn strongest(weights: impl IntoIterator<Item = (u8, f32)>) -> Self {
        let mut totals = merged(weights);
        totals.retain(|(_, weight)| *weight > 0.0);
        totals.sort_by(|a, b| b.1.total_cmp(&a.1));
        totals.truncate(4);
        let sum: f32 = totals.iter().map(|(_, weight)| weight).sum();
        let mut influence = Self::only(0);
        for (slot, (joint, weight)) in totals.into_iter().enumerate() {
            (influence.joints[slot], influence.weights[slot]) = (joint, weight / sum);
        }
        influence
    }
}

/// The sum of the weights of each key, in order of key.
pub fn merged<Key: Ord + Copy>(weights: impl IntoIterator<Item = (Key, f32)>) -> Vec<(Key, f32)> {
    let mut weights: Vec<(Key, f32)> = weights.into_iter().collect();
    weights.sort_by_key(|(key, _)| *key);
    let runs = weights.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| (run[0].0, run.iter().map(|(_, weight)| weight).sum())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn influence_keeps_the_four_strongest_and_sums_to_one() {
        let weights = [(1, 0.1), (2, 0.2), (3, 0.05), (4, 0.15), (1, 0.3), (5, 0.25), (6, -0.05)];
        let influence = Influence::strongest(weights);
        assert_eq!(influence.joints, [1, 5, 2, 4]);
        assert!((influence.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6);
        assert_eq!(Influence::strongest([]), Influence::only(0));
    }
}
