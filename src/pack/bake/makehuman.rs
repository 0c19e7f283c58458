//! Readers for MakeHuman's base mesh, rig, morph targets and proxies.
//!
//! MakeHuman calls a mesh that is fitted to the body, such as hair or a garment, a proxy.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::Result;
use crate::pack::baked::{Bone, Figure, Morph, Polygons, Proxy, Quad, VertexBinding};

/// MakeHuman measures in decimetres.
const METRES_PER_UNIT: f32 = 0.1;
const BONE_PREFIX: &str = "mixamorig:";

type Groups<'a> = BTreeMap<&'a str, Vec<Quad>>;

#[derive(Deserialize)]
struct RigFile {
    bones: BTreeMap<String, RigBone>,
}

#[derive(Deserialize)]
struct RigBone {
    parent: String,
    head: JointPosition,
}

/// How the rig file gives a joint's position: as the mean of a named cube or of listed vertices.
#[derive(Deserialize)]
#[serde(tag = "strategy", rename_all = "UPPERCASE")]
enum JointPosition {
    Cube { cube_name: String },
    Mean { vertex_indices: Vec<u32> },
}

#[derive(Deserialize)]
struct WeightsFile {
    weights: BTreeMap<String, Vec<(usize, f32)>>,
}

/// Reads the base mesh, its skeleton and its skinning weights. The OBJ is parsed here because
/// morphs and proxies need the file's own vertex order, which `tobj` discards.
pub fn figure(obj: &[u8], rig: &[u8], weights: &[u8]) -> Result<Figure> {
    let mut positions = vec![];
    let mut uvs = vec![];
    let mut groups = Groups::new();
    let mut group = "";
    for line in str::from_utf8(obj)?.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["v", x, y, z] => positions.push(metres([x.parse()?, y.parse()?, z.parse()?])),
            ["vt", u, v] => uvs.push(flip_v([u.parse()?, v.parse()?])),
            ["g", name] => group = name,
            ["f", a, b, c, d] => groups.entry(group).or_default().push(quad([a, b, c, d])?),
            _ => {}
        }
    }
    let mut bones = Vec::new();
    add_children(&mut bones, None, &serde_json::from_slice(rig)?, &groups)?;

    let by_bone = serde_json::from_slice::<WeightsFile>(weights)?.weights;
    let mut weights = vec![Vec::new(); positions.len()];
    for (bone, index) in bones.iter().zip(0..) {
        let moved = by_bone.get(&format!("{BONE_PREFIX}{}", bone.name));
        for &(vertex, weight) in moved.into_iter().flatten() {
            weights.get_mut(vertex).ok_or("a weight names no vertex")?.push((index, weight));
        }
    }
    let eyes = [vertices_of(&groups, "helper-r-eye")?, vertices_of(&groups, "helper-l-eye")?];
    let quads = groups.remove("body").ok_or("there is no body group")?;
    Ok(Figure { positions, skin: Polygons { uvs, quads }, bones, eyes, weights })
}

fn vertices_of(groups: &Groups, name: &str) -> Result<Vec<u32>> {
    let quads = groups.get(name).ok_or_else(|| format!("there is no group {name}"))?;
    Ok(Vec::from_iter(quads.iter().flat_map(|quad| quad.vertices).collect::<BTreeSet<_>>()))
}

fn quad(corners: [&str; 4]) -> Result<Quad> {
    let mut quad = Quad { vertices: [0; 4], uvs: [0; 4] };
    for (i, corner) in corners.into_iter().enumerate() {
        let (vertex, uv) = corner.split_once('/').ok_or("a corner has no texture coordinate")?;
        (quad.vertices[i], quad.uvs[i]) = (vertex.parse::<u32>()? - 1, uv.parse::<u32>()? - 1);
    }
    Ok(quad)
}

/// Appends the descendants of `parent` depth first, so that parents come before their children.
fn add_children(
    bones: &mut Vec<Bone>,
    parent: Option<usize>,
    rig: &RigFile,
    groups: &Groups,
) -> Result<()> {
    let parent_name = parent.map_or(String::new(), |parent| bones[parent].name.clone());
    for (name, bone) in &rig.bones {
        if bone.parent.trim_start_matches(BONE_PREFIX) != parent_name {
            continue;
        }
        let pivot = match &bone.head {
            JointPosition::Mean { vertex_indices } => vertex_indices.clone(),
            JointPosition::Cube { cube_name } => vertices_of(groups, cube_name)?,
        };
        bones.push(Bone { name: name.trim_start_matches(BONE_PREFIX).into(), parent, pivot });
        add_children(bones, Some(bones.len() - 1), rig, groups)?;
    }
    Ok(())
}

/// Reads a `.target` file, in which each line is a vertex index and its displacement.
pub fn morph(target: impl std::io::Read) -> Result<Morph> {
    let mut morph = Morph::new();
    for line in std::io::read_to_string(target)?.lines() {
        if let [vertex, x, y, z] = line.split_whitespace().collect::<Vec<_>>()[..] {
            morph.push((vertex.parse()?, metres([x.parse()?, y.parse()?, z.parse()?])));
        }
    }
    Ok(morph)
}

/// Reads a proxy in version 3 of three.js's JSON format.
pub fn proxy(json: &[u8]) -> Result<Proxy> {
    /// The face type's bits for a quad, a material index and texture coordinates.
    const TEXTURED_QUAD: u32 = 0b1011;

    #[derive(Deserialize)]
    struct Metadata {
        #[serde(rename = "deleteVerts")]
        hidden: Vec<u8>,
    }
    #[derive(Deserialize)]
    struct ProxyFile {
        metadata: Metadata,
        #[serde(rename = "ref_vIdxs")]
        references: Vec<[u32; 3]>,
        weights: Vec<[f32; 3]>,
        offsets: Vec<[f32; 3]>,
        uvs: [Vec<f32>; 1],
        faces: Vec<u32>,
    }

    let model: ProxyFile = serde_json::from_slice(json)?;
    let quads = model.faces.chunks(10).map(|face| match *face {
        [TEXTURED_QUAD, a, b, c, d, _material, p, q, r, s] => {
            Ok(Quad { vertices: [a, b, c, d], uvs: [p, q, r, s] })
        }
        _ => Err("a face is not a textured quad"),
    });
    let fittings = (model.references.iter().zip(&model.weights).zip(&model.offsets)).map(
        |((vertices, weights), offset)| VertexBinding {
            on: std::array::from_fn(|i| (vertices[i], weights[i])),
            offset: metres(*offset),
        },
    );
    let uvs = model.uvs[0].as_chunks().0.iter().copied().map(flip_v).collect();
    Ok(Proxy {
        polygons: Polygons { uvs, quads: quads.collect::<Result<_, _>>()? },
        fittings: fittings.collect(),
        hides: (0..).zip(model.metadata.hidden).filter(|(_, h)| *h != 0).map(|(v, _)| v).collect(),
    })
}

fn metres(units: [f32; 3]) -> Vec3 {
    Vec3::from(units) * METRES_PER_UNIT
}

fn flip_v([u, v]: [f32; 2]) -> Vec2 {
    Vec2::new(u, 1.0 - v)
}
