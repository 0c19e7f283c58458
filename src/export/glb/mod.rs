//! An avatar as binary glTF: skinned, with its 52 blendshapes as morph targets, and with its show and
//! its swaying bones as one animation.
//!
//! The nodes are the bones, in the order of the palette, and then the parts.

mod animation;
mod builder;
mod material;

use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Node};
use rayon::prelude::*;

use self::builder::GlbBuilder;
use crate::avatar::{Avatar, Part};
use crate::character::Blendshape;
use crate::mesh::MorphDelta;
use crate::motion::Joint;

/// Each part's texture must be beside `path` already, as a PNG of its name.
pub fn write(path: &Path, avatar: &Arc<Avatar>) -> io::Result<()> {
    let mut glb = GlbBuilder::default();
    glb.root.asset.generator = Some("Facebooth".into());
    glb.root.extensions_used = material::EXTENSIONS.map(String::from).into();
    let bones = avatar.bones();
    let joints =
        Vec::from_iter((0..bones.len()).map(|bone| glb.root.push(bone_node(&bones, bone))));
    let inverse_binds =
        Vec::from_iter(bones.iter().map(|bone| Mat4::from_translation(-bone.rest_m)));
    let skin = json::Skin {
        inverse_bind_matrices: Some(glb.accessor(&inverse_binds, None)),
        joints: joints.clone(),
        skeleton: None,
        name: None,
        extensions: None,
        extras: None,
    };
    let skin = Some(glb.root.push(skin));

    let roots = joints.iter().zip(&bones).filter(|(_, bone)| bone.parent.is_none());
    let mut nodes = Vec::from_iter(roots.map(|(node, _)| *node));
    let mut morphed = Vec::new();
    let maps = avatar.parts.par_iter().map(|part| {
        let albedo = path.with_file_name(format!("{}.png", part.surface.name));
        material::Maps::new(part, fs_err::read(albedo)?)
    });
    for (part, maps) in avatar.parts.iter().zip(maps.collect::<io::Result<Vec<_>>>()?) {
        let name = &part.surface.name;
        let material = material::add(&mut glb, part, &maps);
        let mesh = Some(add_mesh(&mut glb, part, material)?);
        let node = glb.root.push(Node { name: Some(name.clone()), mesh, skin, ..Node::default() });
        nodes.push(node);
        morphed.extend(has_morph_targets(part).then_some(node));
    }
    animation::add(&mut glb, avatar, &bones, &morphed);
    let scene = glb.root.push(json::Scene { nodes, name: None, extensions: None, extras: None });
    glb.root.scene = Some(scene);
    fs_err::write(path, glb.finish()?)
}

fn bone_node(bones: &[Joint], index: usize) -> Node {
    let Joint { name, parent, rest_m } = &bones[index];
    let parent_m = parent.map_or(Vec3::ZERO, |parent| bones[parent].rest_m);
    let children = (0..).zip(bones).filter(|(_, child)| child.parent == Some(index));
    let children = Vec::from_iter(children.map(|(child, _)| Index::new(child)));
    Node {
        name: Some(name.clone()),
        translation: Some((rest_m - parent_m).into()),
        children: (!children.is_empty()).then_some(children),
        ..Node::default()
    }
}

fn has_morph_targets(part: &Part) -> bool {
    part.morph_targets.iter().any(|target| !target.is_empty())
}

fn add_mesh(
    glb: &mut GlbBuilder,
    part: &Part,
    material: Index<json::Material>,
) -> io::Result<Index<json::Mesh>> {
    let mesh = &part.surface.mesh;
    let (joints, weights): (Vec<_>, Vec<_>) =
        part.influences.iter().map(|influence| (influence.joints, influence.weights)).unzip();
    let attributes = [
        (Semantic::Positions, glb.positions(&mesh.positions)),
        (Semantic::Normals, glb.attribute(&part.normals)),
        (Semantic::Tangents, glb.attribute(&mesh.tangents(&part.normals))),
        (Semantic::TexCoords(0), glb.attribute(&mesh.uvs)),
        (Semantic::Joints(0), glb.attribute(&joints)),
        (Semantic::Weights(0), glb.attribute(&weights)),
    ];
    let targets = has_morph_targets(part).then(|| {
        let add = |deltas: &Vec<MorphDelta>| add_morph_target(glb, deltas, mesh.positions.len());
        part.morph_targets.iter().map(add).collect()
    });
    let names = Vec::from_iter(Blendshape::ALL.iter().map(|blendshape| blendshape.name()));
    let names = serde_json::value::to_raw_value(&serde_json::json!({"targetNames": names}))?;
    let extras = targets.is_some().then_some(names);
    let primitive = Primitive {
        attributes: attributes.map(|(semantic, accessor)| (Valid(semantic), accessor)).into(),
        indices: Some(
            glb.accessor(mesh.triangles.as_flattened(), Some(Target::ElementArrayBuffer)),
        ),
        material: Some(material),
        mode: Valid(Mode::Triangles),
        targets,
        extensions: None,
        extras: None,
    };
    Ok(glb.root.push(json::Mesh {
        name: Some(part.surface.name.clone()),
        primitives: vec![primitive],
        weights: None,
        extensions: None,
        extras,
    }))
}

/// Only the vertices that move are stored, and at least one, which glTF demands.
fn add_morph_target(glb: &mut GlbBuilder, deltas: &[MorphDelta], vertices: usize) -> MorphTarget {
    let still = [MorphDelta { vertex: 0, position: Vec3::ZERO, normal: Vec3::ZERO }];
    let deltas = if deltas.is_empty() { &still } else { deltas };
    let indices = glb.view(&Vec::from_iter(deltas.iter().map(|delta| delta.vertex as u32)), None);
    let (positions, normals): (Vec<_>, Vec<_>) =
        deltas.iter().map(|delta| (delta.position, delta.normal)).unzip();
    MorphTarget {
        positions: Some(glb.sparse(vertices, indices, &positions)),
        normals: Some(glb.sparse(vertices, indices, &normals)),
        tangents: None,
    }
}
