//! An avatar with its meshes and textures on the GPU.

use std::sync::Arc;

use rayon::prelude::*;

use crate::avatar::{Avatar, Part, Role};
use crate::render::{GpuMesh, LiveHead, MeshDesc, MeshUploader};

/// It takes a while to make, can be made on any thread, and is cheap to clone.
#[derive(Clone)]
pub struct Actor {
    pub avatar: Arc<Avatar>,
    /// One for each of the avatar's parts.
    pub(super) meshes: Arc<[GpuMesh]>,
}

impl Actor {
    pub(super) fn upload(uploader: &MeshUploader, avatar: Arc<Avatar>) -> Self {
        let upload = |part: &Part| {
            let mapping = avatar.live.as_ref().filter(|_| part.role == Role::Head);
            uploader.upload(MeshDesc {
                surface: &part.surface,
                normals: &part.normals,
                tangents: &part.surface.mesh.tangents(&part.normals),
                influences: &part.influences,
                morph_targets: &part.morph_targets,
                material: &part.material,
                is_closed: part.role.is_of_head(),
                live: mapping.map(|mapping| LiveHead { mapping, scale: avatar.scale }),
            })
        };
        let meshes: Vec<GpuMesh> = avatar.parts.par_iter().map(upload).collect();
        Self { avatar, meshes: meshes.into() }
    }
}
