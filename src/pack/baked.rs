//! The character's data and the spoken prompts, as the pack stores it.
//!
//! Lengths are in metres, +Y is up, +Z is forward, and V runs down the texture. The types are
//! stored with postcard, which is compact but has no field names, so any change to their layout
//! needs a new `FORMAT_VERSION`.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The base mesh that every morph and proxy refers to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// The skin's vertices, followed by invisible helper vertices that position the joints, eyes,
    /// hair and clothes.
    pub positions: Vec<Vec3>,
    pub skin: Polygons,
    /// Parents come before their children.
    pub bones: Vec<Bone>,
    /// The helper vertices that lie on each eyeball: the right, then the left.
    pub eyes: [Vec<u32>; 2],
    /// Skinning weights: for each vertex, the bones that move it and by how much.
    pub weights: Vec<Vec<(u8, f32)>>,
}

/// The faces and texture coordinates of a quad mesh, without its positions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Polygons {
    pub uvs: Vec<Vec2>,
    pub quads: Vec<Quad>,
}

/// One face. Positions and texture coordinates have separate indices, as in an OBJ file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Quad {
    pub vertices: [u32; 4],
    pub uvs: [u32; 4],
}

/// One bone of the figure's skeleton.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// The joint is at the mean of these vertices, so it follows any morph.
    pub pivot: Vec<u32>,
}

/// A sparse morph target (blendshape): how far each listed vertex of the figure moves at full
/// weight.
pub type Morph = Vec<(u32, Vec3)>;

/// A mesh that is bound to the figure's vertices, such as a garment or the teeth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proxy {
    pub polygons: Polygons,
    /// One binding for each vertex of the proxy.
    pub fittings: Vec<VertexBinding>,
    /// The figure's vertices that it covers.
    pub hides: Vec<u32>,
}

/// Binds a proxy's vertex to the figure, as a weighted sum of three of its vertices plus an offset.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct VertexBinding {
    pub on: [(u32, f32); 3],
    pub offset: Vec3,
}

/// One spoken prompt, in mono.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Speech {
    pub rate_hz: u32,
    pub samples: Vec<i16>,
}
