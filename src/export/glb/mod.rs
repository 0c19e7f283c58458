//! An avatar as binary glTF: skinned, with its blendshapes as morph targets, and with its show and its
//! swaying bones as one animation.
//!
//! Each kind of file changes a [`Model`] of the avatar to suit it, and the same code writes them all.

mod animation;
mod bounds;
mod builder;
mod images;
mod keyframes;
mod material;
mod mesh;
mod model;
pub mod vrm;
pub mod web;

use std::io;
use std::sync::Arc;

use self::builder::GlbBuilder;
use self::images::Encoding;
use self::material::{HairEdges, MapKind, Maps};
use self::mesh::Precision;
use self::model::Model;
use crate::avatar::{Avatar, Part};

/// The file for editing, which loses nothing.
pub fn full(avatar: &Arc<Avatar>) -> io::Result<Vec<u8>> {
    let mut model = Model::of(avatar)?;
    let encoding = |part: &Part, kind| match kind {
        MapKind::Albedo if part.surface.cut_out => Encoding::Png,
        _ => Encoding::OpaquePng,
    };
    let (maps, keys) = rayon::join(
        || Maps::of(&model.parts, encoding),
        || keyframes::of_loop(avatar, avatar.duration_s()),
    );
    bounds::add_to(&mut model, &keys);
    let mut glb = GlbBuilder::default();
    model.add_to(&mut glb, &maps?, Precision::Float, HairEdges::Hard)?;
    animation::add(&mut glb, avatar.look.playlist.join(","), &model, &keys, None);
    glb.finish()
}
