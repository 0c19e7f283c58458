//! The baked ambient occlusion of a look's skin, clothes and hair.
//!
//! It is measured on the unmorphed figure, so it serves every visitor, and is kept for the next.

use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::worn_parts::WornParts;
use super::{AvatarError, Look, Part};
use crate::catalogue::Catalogue;
use crate::character::{Character, Eyeball};
use crate::mesh::occlusion::{self, Bounds, Occlusion};
use crate::mesh::{Mesh, Surface};

/// From the nose tip: a sphere round the whole figure, and one round the head and the collar.
const FIGURE: (Vec3, f32) = (Vec3::new(0.0, -0.68, -0.12), 0.92);
const HEAD: (Vec3, f32) = (Vec3::new(0.0, -0.04, -0.11), 0.28);

/// By the name of a part.
type ByPart = FxHashMap<String, Vec<Occlusion>>;

#[derive(Default)]
pub struct OcclusionCache {
    /// By the names of the hair, the outfit and the accessory.
    baked: Mutex<FxHashMap<[String; 3], Arc<ByPart>>>,
}

pub struct LookOcclusion(Arc<ByPart>);

impl OcclusionCache {
    pub fn of(
        &self,
        character: &Character,
        catalogue: &Catalogue,
        look: &Look,
    ) -> Result<LookOcclusion, AvatarError> {
        let key = [&look.hair, &look.outfit, &look.accessory].map(String::clone);
        if let Some(baked) = self.baked.lock().get(&key) {
            return Ok(LookOcclusion(baked.clone()));
        }
        let baked = Arc::new(bake(character, catalogue, look)?);
        self.baked.lock().insert(key, baked.clone());
        Ok(LookOcclusion(baked))
    }
}

impl LookOcclusion {
    /// Parts that were not baked keep the occlusion that they have.
    pub fn apply(&self, parts: &mut [Part]) {
        for part in parts {
            if let Some(baked) = self.0.get(&part.surface.name) {
                part.occlusion.clone_from(baked);
            }
        }
    }
}

fn bake(character: &Character, catalogue: &Catalogue, look: &Look) -> Result<ByPart, AvatarError> {
    let rest = character.rest();
    let worn = WornParts::new(character, catalogue, rest, look, Vec3::ONE)?;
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
