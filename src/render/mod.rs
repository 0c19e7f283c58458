//! The renderer. It knows meshes, materials, lights and a camera, and nothing of visitors or hairstyles.
//!
//! A frame is a shadow pass, a forward pass into a linear HDR target, and a post pass that tone-maps.
//! Morph targets and skinning run in the vertex shader, within wgpu's downlevel limits.

mod backdrop;
mod camera;
mod detail;
mod environment;
mod frame_uniform;
mod gpu_stage;
mod lines;
mod lod;
mod lod_cache;
mod material;
mod mesh;
mod pipelines;
mod probes;
mod quality;
mod renderer;
mod reveal;
mod stage;
mod strands;
mod targets;
mod uploader;
mod vertices;

use glam::{Affine3A, Vec3};

pub use self::camera::{Camera, FrameArea};
pub use self::gpu_stage::GpuStage;
pub use self::lines::Line;
pub use self::lod::LodSource;
pub use self::material::{Material, ShadingModel};
pub use self::mesh::{GpuMesh, LiveHead, MeshDesc};
pub use self::probes::Probes;
pub use self::quality::{AdaptiveQuality, RenderQuality};
pub use self::renderer::Renderer;
pub use self::reveal::{Reveal, RevealEffect};
pub use self::stage::Stage;
pub use self::strands::HairCard;
pub use self::uploader::MeshUploader;

/// A vertex names its joints by bytes.
pub const MAX_JOINTS: usize = 256;

pub const CONTACT_SPHERES: usize = 5;

/// The index of the morph target for the blank figure. It follows the blendshapes.
const BLANK_TARGET: usize = crate::character::Blendshape::COUNT;

/// Everything that one frame shows. The camera is in the stage's space, and all else in model space.
#[derive(Clone, Copy)]
pub struct DrawList<'a> {
    pub camera: Camera,
    pub stage: &'a GpuStage,
    /// What changes the stage's lights in this frame.
    pub lighting: crate::motion::Lighting,
    pub stage_from_model: Affine3A,
    /// The centre and the radius of each thing that darkens the floor near it. The first is the body's.
    pub contact_spheres: [(Vec3, f32); CONTACT_SPHERES],
    pub meshes: &'a [GpuMesh],
    /// The skinning matrices that the meshes share, at most [`MAX_JOINTS`].
    pub palette: &'a [Affine3A],
    /// The weights of the morph targets that they share.
    pub morph_weights: &'a [f32],
    pub reveal: Reveal,
    /// Where the reveal starts: its origin is the nose tip, and it scales a head of the usual size.
    pub model_from_face: Affine3A,
    /// Drawn over the picture.
    pub lines: &'a [Line],
}
