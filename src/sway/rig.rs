//! The description of something that sways, as the wardrobe gives it.
//!
//! It is plain data. [`ChainGroup`](super::ChainGroup) holds the state that is simulated from it.

use glam::Vec3;
use serde::Deserialize;

/// The forces on the joints of a rig.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forces {
    /// Damping: a joint's speed falls by a factor of e this many times a second.
    pub decay: f32,
    /// The downward acceleration, in metres a second squared.
    pub gravity: f32,
    /// Stiffness: the acceleration toward the styled shape, for each metre of distance from it.
    pub return_force: f32,
    /// The stiffness of the springs between neighbouring chains: the acceleration for each metre of
    /// stretch or compression.
    #[serde(default)]
    pub springs: f32,
}

/// Which chains are joined by springs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChainLayout {
    /// The chains are independent.
    Tails,
    /// Each chain is joined to the next.
    Sheet,
    /// Each chain is joined to the next, and the last to the first.
    Ring,
}

/// The description of one hairstyle, skirt or accessory that sways.
#[derive(Clone, Debug)]
pub struct SwayRig {
    pub name: String,
    /// The styled shape in the body's rest pose. All chains have the same number of joints, which
    /// is at least two.
    pub chains_m: Vec<Vec<Vec3>>,
    pub layout: ChainLayout,
    /// The two joints of the body that move the styled shape. The roots follow the first, and the
    /// tips follow the second.
    pub carriers: [usize; 2],
    pub forces: Forces,
    /// The collision radius of each joint.
    pub radius_m: f32,
    /// The furthest that a tip may leave the styled shape. Joints nearer the root may leave it less.
    pub max_swing_m: f32,
    /// The indices of the colliders that it collides with.
    pub collides_with: Vec<usize>,
}
