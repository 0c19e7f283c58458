//! A part's vertices, triangles and morph targets, as floats or as small integers.

use std::collections::BTreeMap;
use std::io;

use glam::{Affine3A, Vec2, Vec3};
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Accessor, Index};

use super::builder::{GlbBuilder, Storage};
use super::material;
use crate::avatar::Part;
use crate::character::{Blendshape, Influence};
use crate::mesh::{Aabb, MorphDelta};

const QUANTIZATION: &str = "KHR_mesh_quantization";

#[derive(Clone, Copy)]
pub enum Precision {
    Float,
    /// All parts share one grid, so that no crack opens where two meet. The skin's inverse bind
    /// matrices undo the transform.
    Quantized {
        stored_from_model: Affine3A,
    },
}

impl Precision {
    /// The finest grid that holds all the parts. It has about 30 steps to a millimetre.
    pub fn quantized(parts: &[Part]) -> Self {
        let points = parts.iter().flat_map(|part| part.surface.mesh.positions.iter().copied());
        let Aabb { low, high } = Aabb::around(points);
        let scale = Affine3A::from_scale(Vec3::splat(2.0 / (high - low).max_element()));
        let stored_from_model = scale * Affine3A::from_translation(-low.midpoint(high));
        Self::Quantized { stored_from_model }
    }

    pub fn stored_from_model(self) -> Affine3A {
        match self {
            Self::Float => Affine3A::IDENTITY,
            Self::Quantized { stored_from_model } => stored_from_model,
        }
    }

    fn or_float(self, quantized: Storage) -> Storage {
        if matches!(self, Self::Float) { Storage::Float } else { quantized }
    }
}

pub fn has_morph_targets(part: &Part) -> bool {
    part.morph_targets.iter().any(|target| !target.is_empty())
}

/// The part is drawn once with each of the `materials`, from the same data.
pub fn add(
    glb: &mut GlbBuilder,
    part: &Part,
    blendshapes: &[Blendshape],
    materials: &[Index<json::Material>],
    precision: Precision,
) -> io::Result<Index<json::Mesh>> {
    if matches!(precision, Precision::Quantized { .. }) {
        glb.uses(QUANTIZATION);
        glb.root.extensions_required = vec![QUANTIZATION.into()];
    }
    let vertices = part.normals.len();
    let targets = has_morph_targets(part).then(|| {
        let add = |deltas: &Vec<MorphDelta>| add_morph_target(glb, deltas, vertices, precision);
        part.morph_targets.iter().map(add).collect()
    });
    let names = Vec::from_iter(blendshapes.iter().map(|blendshape| blendshape.name()));
    let names = serde_json::value::to_raw_value(&serde_json::json!({"targetNames": names}))?;
    let extras = targets.is_some().then_some(names);
    let primitive = Primitive {
        attributes: add_attributes(glb, part, precision),
        indices: Some(glb.triangles(&part.surface.mesh.triangles, vertices)),
        material: None,
        mode: Valid(Mode::Triangles),
        targets,
        extensions: None,
        extras: None,
    };
    let with = |material: &Index<_>| Primitive { material: Some(*material), ..primitive.clone() };
    Ok(glb.root.push(json::Mesh {
        name: Some(part.surface.name.clone()),
        primitives: materials.iter().map(with).collect(),
        weights: None,
        extensions: None,
        extras,
    }))
}

fn add_attributes(
    glb: &mut GlbBuilder,
    part: &Part,
    precision: Precision,
) -> BTreeMap<Checked<Semantic>, Index<Accessor>> {
    let mesh = &part.surface.mesh;
    let stored_from_model = precision.stored_from_model();
    let positions = mesh.positions.iter().map(|point| stored_from_model.transform_point3(*point));
    let positions = Vec::from_iter(positions.map(Into::into));
    let direction = precision.or_float(Storage::Snorm8);
    let repeats = mesh.uvs.iter().any(|uv| uv.clamp(Vec2::ZERO, Vec2::ONE) != *uv);
    let uv = if repeats { Storage::Float } else { precision.or_float(Storage::Unorm16) };
    let weight = precision.or_float(Storage::Unorm8);
    let influences = part
        .influences
        .iter()
        .map(|own| if weight == Storage::Float { *own } else { in_bytes(own) });
    let joints = influences.clone().map(|influence| influence.joints.map(f32::from));
    let mut attributes = vec![
        (Semantic::Positions, glb.positions(&positions, precision.or_float(Storage::Snorm16))),
        (Semantic::Normals, glb.attribute(part.normals.iter().map(Vec3::to_array), direction)),
        (Semantic::TexCoords(0), glb.attribute(mesh.uvs.iter().map(Vec2::to_array), uv)),
        (Semantic::Joints(0), glb.attribute(joints, Storage::Uint8)),
        (Semantic::Weights(0), glb.attribute(influences.map(|own| own.weights), weight)),
    ];
    if part.normal_map.is_some() || part.material.detail.is_some() {
        let tangents = mesh.tangents(&part.normals).into_iter().map(|tangent| tangent.to_array());
        attributes.push((Semantic::Tangents, glb.attribute(tangents, direction)));
    }
    if let Some(shades) = material::vertex_shades(part) {
        let colours = shades.into_iter().map(|shade| [shade; 3]);
        attributes.push((Semantic::Colors(0), glb.attribute(colours, Storage::Unorm8)));
    }
    attributes.into_iter().map(|(semantic, accessor)| (Valid(semantic), accessor)).collect()
}

/// The same with weights that are whole bytes, which glTF demands to add up exactly.
fn in_bytes(influence: &Influence) -> Influence {
    let mut bytes = influence.weights.map(|weight| (weight * 255.0).round());
    // The first is the strongest.
    bytes[0] += 255.0 - bytes.iter().sum::<f32>();
    Influence {
        joints: std::array::from_fn(|i| if bytes[i] > 0.0 { influence.joints[i] } else { 0 }),
        weights: bytes.map(|byte| byte / 255.0),
    }
}

/// Only the vertices that move are stored, and at least one, which glTF demands.
fn add_morph_target(
    glb: &mut GlbBuilder,
    deltas: &[MorphDelta],
    vertices: usize,
    precision: Precision,
) -> MorphTarget {
    let still = [MorphDelta { vertex: 0, position: Vec3::ZERO, normal: Vec3::ZERO }];
    let deltas = if deltas.is_empty() { &still } else { deltas };
    let indices = Vec::from_iter(deltas.iter().map(|delta| delta.vertex as u32));
    let indices = glb.sparse_indices(&indices, vertices);
    let stored_from_model = precision.stored_from_model();
    let stored = |delta: &MorphDelta| {
        (stored_from_model.transform_vector3(delta.position).to_array(), delta.normal.to_array())
    };
    let (positions, normals): (Vec<_>, Vec<_>) = deltas.iter().map(stored).unzip();
    let [position, normal] = [Storage::Snorm16, Storage::Snorm8].map(|s| precision.or_float(s));
    MorphTarget {
        positions: Some(glb.sparse(vertices, indices.clone(), &positions, position)),
        normals: Some(glb.sparse(vertices, indices, &normals, normal)),
        tangents: None,
    }
}
