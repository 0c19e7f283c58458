//! The small GLB, for a phone's browser. It needs no decoder beyond the browser's own.
//!
//! It is written at ever lower quality until it fits, so a short haircut in a short show keeps more
//! than braids in a long one.

use std::io;
use std::sync::Arc;

use rayon::prelude::*;

use super::builder::GlbBuilder;
use super::images::Encoding;
use super::keyframes::{self, Keyframe};
use super::material::{HairEdges, MapKind, Maps};
use super::mesh::Precision;
use super::model::Model;
use super::{animation, bounds};
use crate::avatar::{Avatar, Part, Role};
use crate::character::Blendshape;
use crate::mesh::{Levels, MorphDelta};
use crate::render::{LodSource, ShadingModel};

const MOST_BYTES: usize = 4_000_000;
/// A playlist is cut off here. More of it would leave no room for the heaviest hair.
const LONGEST_LOOP_S: f64 = 60.0;
/// A blendshape that the show never takes above this weight is left out.
const LEAST_WEIGHT: f32 = 0.02;
/// So is a vertex that a blendshape, at its strongest in the show, moves and turns by less than these.
const LEAST_MOVE_M: f32 = 1e-4;
const LEAST_TURN_RAD: f32 = 0.03;

/// The levels of detail of the face, the hair and the rest, and the tolerance of the animation.
#[derive(Debug)]
struct Quality {
    face: usize,
    hair: usize,
    rest: usize,
    tolerance_m: f32,
}

/// From the best. A visitor looks at their face first, so that gives way last.
const QUALITIES: [Quality; 7] = [
    Quality { face: 1, hair: 0, rest: 1, tolerance_m: 0.001 },
    Quality { face: 1, hair: 1, rest: 1, tolerance_m: 0.001 },
    Quality { face: 1, hair: 1, rest: 2, tolerance_m: 0.002 },
    Quality { face: 1, hair: 2, rest: 2, tolerance_m: 0.002 },
    Quality { face: 1, hair: 2, rest: 3, tolerance_m: 0.004 },
    Quality { face: 2, hair: 3, rest: 3, tolerance_m: 0.006 },
    Quality { face: 2, hair: 3, rest: 3, tolerance_m: 0.015 },
];

/// The file at the best quality that fits.
pub fn small(avatar: &Arc<Avatar>) -> io::Result<Vec<u8>> {
    let mut model = Model::of(avatar)?;
    model.parts.iter_mut().for_each(drop_fine_normal_maps);
    let length_s = avatar.duration_s().min(LONGEST_LOOP_S);
    let (maps, keys) =
        rayon::join(|| Maps::of(&model.parts, encoding), || keyframes::of_loop(avatar, length_s));
    let maps = maps?;
    keep_used_blendshapes(&mut model, &keys);
    let levels: Vec<Levels> = model.parts.par_iter().map(levels_of_detail).collect();
    for quality in &QUALITIES {
        let mut model = model.clone();
        for (part, levels) in model.parts.iter_mut().zip(&levels) {
            // A small part may have nothing left at a coarse level.
            let mut levels = levels[..=quality.level_of(part.role)].iter();
            keep_triangles(part, levels.rfind(|level| !level.is_empty()).map_or(&[], |own| own));
        }
        bounds::add_to(&mut model, &keys);
        let mut glb = GlbBuilder::default();
        model.add_to(&mut glb, &maps, Precision::quantized(&model.parts), HairEdges::Soft)?;
        let name = avatar.look.playlist.join(",");
        animation::add(&mut glb, name, &model, &keys, Some(quality.tolerance_m));
        let file = glb.finish()?;
        if file.len() < MOST_BYTES {
            return Ok(file);
        }
    }
    Err(io::Error::other("this look does not fit in a GLB of 4 MB, even at the lowest quality"))
}

impl Quality {
    fn level_of(&self, role: Role) -> usize {
        match role {
            Role::Lashes | Role::Brows => 0,
            Role::Head | Role::Eyes | Role::Glasses => self.face,
            // Teeth are small, and a smile shows every flaw in them.
            Role::Interior => self.face - 1,
            Role::Hair => self.hair,
            _ => self.rest,
        }
    }
}

/// Pores, weaves and the slopes of single strands are smaller than a phone's pixel.
fn drop_fine_normal_maps(part: &mut Part) {
    part.material.detail = None;
    if part.material.model == ShadingModel::Hair {
        part.normal_map = None;
    }
}

fn encoding(part: &Part, kind: MapKind) -> Encoding {
    match kind {
        MapKind::Albedo if part.material.blended => Encoding::Png,
        MapKind::Albedo if part.surface.cut_out => Encoding::PalettePng,
        MapKind::Albedo if part.role == Role::Head => Encoding::Jpeg { quality: 85, most_px: 2048 },
        MapKind::Albedo => Encoding::Jpeg { quality: 82, most_px: 1024 },
        MapKind::Normal | MapKind::Packed => Encoding::Jpeg { quality: 80, most_px: 512 },
    }
}

fn keep_used_blendshapes(model: &mut Model, keys: &[Keyframe]) {
    let strongest =
        |one: Blendshape| keys.iter().map(|key| key.expression[one]).fold(0.0, f32::max);
    model.blendshapes.retain(|one| strongest(*one) > LEAST_WEIGHT);
    for part in model.parts.iter_mut().filter(|part| !part.morph_targets.is_empty()) {
        let visible = |one: &Blendshape| {
            let weight = strongest(*one);
            let shows = |delta: &MorphDelta| {
                delta.position.length() * weight > LEAST_MOVE_M
                    || delta.normal.length() * weight > LEAST_TURN_RAD
            };
            part.morph_targets[*one as usize].iter().copied().filter(shows).collect()
        };
        part.morph_targets = model.blendshapes.iter().map(visible).collect();
    }
}

fn levels_of_detail(part: &Part) -> Levels {
    let Some(mut own) = part.levels.clone() else {
        let source = LodSource {
            mesh: &part.surface.mesh,
            normals: &part.normals,
            occlusion: &part.occlusion,
            influences: &part.influences,
            morph_targets: &part.morph_targets,
            tolerance: part.role.lod_tolerance(),
        };
        return source.levels();
    };
    // Cards are blended here at every level, so at each the innermost must come first. Their vertices
    // are in order from the outermost.
    for triangles in &mut own {
        triangles.sort_by_key(|triangle| std::cmp::Reverse(triangle[0]));
    }
    own
}

/// Gives a part these triangles, and drops the vertices that they do not use.
fn keep_triangles(part: &mut Part, triangles: &[[u32; 3]]) {
    fn pick<T: Copy>(values: &mut Vec<T>, kept: &[u32]) {
        *values = kept.iter().map(|&vertex| values[vertex as usize]).collect();
    }
    let mut kept = triangles.as_flattened().to_vec();
    kept.sort_unstable();
    kept.dedup();
    let mut new_of_old = vec![None; part.normals.len()];
    for (new, &old) in kept.iter().enumerate() {
        new_of_old[old as usize] = Some(new);
    }
    let mesh = &mut part.surface.mesh;
    let renumbered = |vertex: u32| new_of_old[vertex as usize].unwrap_or_default() as u32;
    mesh.triangles = triangles.iter().map(|triangle| triangle.map(renumbered)).collect();
    pick(&mut mesh.positions, &kept);
    pick(&mut mesh.uvs, &kept);
    pick(&mut part.normals, &kept);
    pick(&mut part.occlusion, &kept);
    pick(&mut part.finish, &kept);
    pick(&mut part.influences, &kept);
    for target in &mut part.morph_targets {
        let renumbered =
            |delta: &MorphDelta| Some(MorphDelta { vertex: new_of_old[delta.vertex]?, ..*delta });
        *target = target.iter().filter_map(renumbered).collect();
    }
    part.levels = None;
}
