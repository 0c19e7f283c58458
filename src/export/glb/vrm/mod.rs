//! An avatar as VRM 1.0: a GLB in a T-pose, with no animation, that says which bone and which morph
//! target is what, and how its hair sways. The program that opens it does the animating.

mod expressions;
mod eyes;
mod humanoid;
mod springs;
mod t_pose;

use std::io;

use serde_json::{Value, json};

use self::springs::Springs;
use super::builder::GlbBuilder;
use super::images::Encoding;
use super::material::{HairEdges, MapKind, Maps};
use super::mesh::Precision;
use super::model::Model;
use crate::avatar::{Avatar, Part};

const SPEC_VERSION: &str = "1.0";
/// No loss shows at this quality, and the file is a fraction of the size.
const JPEG: Encoding = Encoding::Jpeg { quality: 92, most_px: 4096 };

/// The bytes of the file.
pub fn file(avatar: &Avatar) -> io::Result<Vec<u8>> {
    let mut model = Model::of(avatar)?;
    eyes::add_bones(&mut model)?;
    let springs = Springs::add_tips(&mut model, avatar.sway());
    let posed_from_rest = t_pose::apply(&mut model)?;

    let encoding = |part: &Part, kind| match kind {
        MapKind::Albedo if part.surface.cut_out => Encoding::Png,
        _ => JPEG,
    };
    let maps = Maps::of(&model.parts, encoding)?;
    let mut glb = GlbBuilder::default();
    model.add_to(&mut glb, &maps, Precision::Float, HairEdges::Hard)?;
    let vrm = json!({
        "specVersion": SPEC_VERSION,
        "meta": meta(),
        "humanoid": humanoid::json(&model)?,
        "expressions": expressions::json(&model),
        "lookAt": eyes::look_at(&model)?,
    });
    glb.extend("VRMC_vrm", vrm);
    if let Some(springs) = springs.json(&model, &posed_from_rest) {
        glb.extend("VRMC_springBone", springs);
    }
    glb.finish()
}

/// It is a real person's face, so the licence allows others nothing. It does not say who the person is.
fn meta() -> Value {
    json!({
        "name": "Facebooth avatar",
        "authors": ["The person whom it shows"],
        "thirdPartyLicenses": "The figure and its clothes are made from MakeHuman's assets (CC0).",
        "licenseUrl": "https://vrm.dev/licenses/1.0/",
        "avatarPermission": "onlyAuthor",
        "commercialUsage": "personalNonProfit",
        "creditNotation": "required",
        "modification": "prohibited",
        "allowRedistribution": false,
        "allowExcessivelyViolentUsage": false,
        "allowExcessivelySexualUsage": false,
        "allowPoliticalOrReligiousUsage": false,
        "allowAntisocialOrHateUsage": false,
    })
}
