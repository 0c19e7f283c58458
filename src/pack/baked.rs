//! The character's data as the pack stores it: metres, +Y up, +Z forward, V down.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The base mesh that every morph and proxy refers to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// The skin's vertices, then unseen helpers that carry joints, eyes, hair and clothes.
    pub positions: Vec<Vec3>,
    pub skin: Polygons,
    /// Parents come before their children.
    pub bones: Vec<Bone>,
    /// The helper vertices that lie on each eyeball: the right, then the left.
    pub eyes: [Vec<u32>; 2],
    /// For each vertex, the bones that move it and by how much.
    pub weights: Vec<Vec<(u8, f32)>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Polygons {
    pub uvs: Vec<Vec2>,
    pub quads: Vec<Quad>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Quad {
    pub vertices: [u32; 4],
    pub uvs: [u32; 4],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// The joint is at the mean of these vertices, so it follows any morph.
    pub pivot: Vec<u32>,
}

/// How far each listed vertex of the figure moves at full strength.
pub type Morph = Vec<(u32, Vec3)>;

/// Eyes, hair or a garment: a mesh that hangs on the figure's vertices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proxy {
    pub polygons: Polygons,
    pub fittings: Vec<Fitting>,
    /// The figure's vertices that it covers.
    pub hides: Vec<u32>,
}

/// A proxy's vertex: a weighted sum of the figure's vertices, and an offset.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fitting {
    pub on: [(u32, f32); 3],
    pub offset: Vec3,
}
