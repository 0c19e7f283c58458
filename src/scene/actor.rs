//! An avatar with its meshes and textures on the GPU.

use std::sync::Arc;

use rayon::prelude::*;

use crate::avatar::{Avatar, NormalMap, Part, Role};
use crate::render::{GpuMesh, GpuStage, HairCard, LiveHead, MeshDesc, MeshUploader, RevealEffect};

/// It takes a while to make, can be made on any thread, and is cheap to clone.
#[derive(Clone)]
pub struct Actor {
    pub avatar: Arc<Avatar>,
    /// One for each of the avatar's parts, unless it is for one still picture.
    pub(super) meshes: Arc<[GpuMesh]>,
    pub(super) stage: Arc<GpuStage>,
}

impl Actor {
    /// A reveal starts from the shape of `blank`, or without one from its own.
    pub(super) fn upload(
        uploader: &MeshUploader,
        avatar: Arc<Avatar>,
        blank: Option<&Avatar>,
    ) -> Self {
        Self::upload_some(uploader, avatar, blank, &|_| true)
    }

    /// The same with only some of its parts.
    pub(super) fn upload_some(
        uploader: &MeshUploader,
        avatar: Arc<Avatar>,
        blank: Option<&Avatar>,
        is_wanted: &(dyn Fn(&&Part) -> bool + Sync),
    ) -> Self {
        let upload = |part: &Part| {
            let mapping = avatar.live.as_ref().filter(|_| part.role == Role::Head);
            let normal_map = part.normal_map.as_ref().filter(|_| uploader.is_for_best_tier);
            uploader.mesh(MeshDesc {
                surface: &part.surface,
                normal_map: normal_map.map(NormalMap::picture).as_ref(),
                occlusion: &part.occlusion,
                finish: &part.finish,
                normals: &part.normals,
                tangents: &part.surface.mesh.tangents(&part.normals),
                influences: &part.influences,
                morph_targets: &part.morph_targets,
                blank_target: &blank.map_or(Vec::new(), |blank| avatar.morph_toward(blank, part)),
                reveal_effect: match part.role {
                    Role::Head | Role::Interior | Role::Eyes | Role::Lashes | Role::Body => {
                        RevealEffect::Colour
                    }
                    Role::Hair | Role::Brows | Role::Glasses => RevealEffect::Hair,
                    Role::Headwear => RevealEffect::Covering,
                    Role::Clothes | Role::Accessory => RevealEffect::None,
                },
                material: &part.material,
                is_closed: part.role.is_of_head() || part.role == Role::Body,
                casts_shadow: !matches!(
                    part.role,
                    Role::Interior | Role::Eyes | Role::Lashes | Role::Brows
                ),
                lod_tolerance: part.role.lod_tolerance(),
                levels: part.levels.as_ref(),
                cards: &hair_cards(part),
                live: mapping.map(|mapping| LiveHead { mapping, scale: avatar.scale }),
            })
        };
        let (meshes, stage) = rayon::join(
            || avatar.parts.par_iter().filter(is_wanted).map(upload).collect::<Vec<GpuMesh>>(),
            || uploader.stage(&avatar.stage),
        );
        Self { avatar, meshes: meshes.into(), stage }
    }
}

fn hair_cards(part: &Part) -> Vec<HairCard> {
    let strips = part.strips.iter().flat_map(|layout| &layout.strips);
    strips
        .map(|strip| HairCard { vertices: strip.vertices.clone(), strands: strip.strands })
        .collect()
}
