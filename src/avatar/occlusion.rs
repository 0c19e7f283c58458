//! The baked ambient occlusion of a look's skin and clothes.
//!
//! It is measured on the unmorphed figure, so it serves every visitor, and is kept for the next.
//! The shade of each visitor's own hair is added to it.

use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::worn_parts::WornParts;
use super::{AvatarError, Look, Part, Role};
use crate::catalogue::Catalogue;
use crate::character::{Character, Eyeball};
use crate::hair::HairShade;
use crate::mesh::occlusion::{self, Bounds, Occlusion};
use crate::mesh::{Mesh, Surface};

/// From the nose tip: a sphere round the whole figure, and one round the head and the collar.
const FIGURE: (Vec3, f32) = (Vec3::new(0.0, -0.68, -0.12), 0.92);
const HEAD: (Vec3, f32) = (Vec3::new(0.0, -0.04, -0.11), 0.28);

/// By the name of a part.
type ByPart = FxHashMap<String, Vec<Occlusion>>;

#[derive(Default)]
pub struct OcclusionCache {
    /// By the names of the outfit and the accessory.
    baked: Mutex<FxHashMap<[String; 2], Arc<ByPart>>>,
}

pub struct LookOcclusion(Arc<ByPart>);

impl OcclusionCache {
    pub fn of(
        &self,
        character: &Character,
        catalogue: &Catalogue,
        look: &Look,
    ) -> Result<LookOcclusion, AvatarError> {
        let key = [&look.outfit, &look.accessory].map(String::clone);
        if let Some(baked) = self.baked.lock().get(&key) {
            return Ok(LookOcclusion(baked.clone()));
        }
        let baked = Arc::new(bake(character, catalogue, look)?);
        self.baked.lock().insert(key, baked.clone());
        Ok(LookOcclusion(baked))
    }
}

impl LookOcclusion {
    /// Parts that were not baked start from the occlusion that they have. `parts` are in the figure's space.
    pub fn apply(&self, parts: &mut [Part]) {
        let on_head = parts.iter().filter(|part| matches!(part.role, Role::Hair | Role::Headwear));
        let shade = HairShade::of(on_head.map(|part| &part.surface));
        parts.par_iter_mut().for_each(|part| {
            if let Some(baked) = self.0.get(&part.surface.name) {
                part.occlusion.clone_from(baked);
            }
            let Some(shade) = shade.as_ref().filter(|_| part.role != Role::Interior) else {
                return;
            };
            let vertices = part.surface.mesh.positions.iter().zip(&part.normals);
            for (occlusion, (point, normal)) in part.occlusion.iter_mut().zip(vertices) {
                *occlusion = shade.darkened(*occlusion, *point, *normal);
            }
        });
    }
}

fn bake(character: &Character, catalogue: &Catalogue, look: &Look) -> Result<ByPart, AvatarError> {
    let rest = character.rest();
    let worn = WornParts::new(character, catalogue, rest, look)?;
    let plain = |name: &str, mesh: Mesh| Surface {
        name: name.into(),
        mesh,
        texture: Arc::default(),
        cut_out: false,
    };
    let mut surfaces = vec![
        plain("head", character.skin.head.on(rest)),
        plain("body", worn.bare.piece.at(worn.bare.positions)),
        // They only close the sockets.
        plain("", Eyeball::mesh(&character.eyeballs(rest))),
    ];
    surfaces.extend(worn.parts.into_iter().map(|part| part.surface));
    let [figure, head] = [FIGURE, HEAD].map(|(from_nose_m, radius_m)| Bounds {
        centre: character.nose_tip() + from_nose_m,
        radius_m,
    });
    let baked = occlusion::bake(&surfaces, figure, head);
    Ok(surfaces.into_iter().map(|surface| surface.name).zip(baked).collect())
}
