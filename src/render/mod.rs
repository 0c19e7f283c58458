//! The renderer. It knows meshes, materials, lights and a camera, and nothing of visitors or hairstyles.
//!
//! A frame is a shadow pass, a forward pass into a linear HDR target, and a post pass that tone-maps.
//! Morph targets and skinning run in the vertex shader, within wgpu's downlevel limits.

mod camera;
mod frame_uniform;
mod lines;
mod lod;
mod material;
mod mesh;
mod pipelines;
mod quality;
mod renderer;
mod stage;
mod targets;
mod vertices;

use glam::{Affine3A, Quat, Vec3};

pub use self::camera::Camera;
pub use self::lines::Line;
pub use self::material::Material;
pub use self::mesh::{GpuMesh, LiveHead, MeshDesc, MeshUploader};
pub use self::quality::{AdaptiveQuality, RenderQuality};
pub use self::renderer::Renderer;
pub use self::stage::Stage;

/// A vertex names its joints by bytes.
pub const MAX_JOINTS: usize = 256;

/// Everything that one frame shows. Lengths are metres in model space, with the floor at y = 0.
#[derive(Clone, Copy)]
pub struct DrawList<'a> {
    pub camera: Camera,
    pub stage: &'a Stage,
    /// Turns the stage, with its lights, about the vertical.
    pub model_from_stage: Quat,
    /// The point on the floor that the light and the contact shadow are centred on.
    pub footing_m: Vec3,
    pub meshes: &'a [GpuMesh],
    /// The skinning matrices that the meshes share, at most [`MAX_JOINTS`].
    pub palette: &'a [Affine3A],
    /// The weights of the morph targets that they share.
    pub morph_weights: &'a [f32],
    /// Drawn over the picture.
    pub lines: &'a [Line],
}
