//! An avatar as binary glTF: skinned, with its 52 expressions, and with its show and hair as an animation.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::avatar::{Animator, Avatar, Part};
use crate::character::Blendshape;
use crate::mesh::MorphDelta;
use crate::motion::Joint;

const RATE_HZ: f64 = 30.0;
/// glTF's codes for the types of numbers, and for what a buffer view is used for.
const U8: u32 = 5121;
const U32: u32 = 5125;
const F32: u32 = 5126;
const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

#[derive(Default)]
struct Binary {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

/// Each part's texture must be beside `path` already, as a PNG of its name. The nodes are the bones,
/// and then the parts.
pub fn write(path: &Path, avatar: &Arc<Avatar>) -> io::Result<()> {
    let (bones, mut binary) = (avatar.bones(), Binary::default());
    let mut nodes = Vec::from_iter((0..bones.len()).map(|bone| node(&bones, bone)));
    let (mut meshes, mut materials, mut images, mut textures) = (vec![], vec![], vec![], vec![]);
    for (index, part) in avatar.parts.iter().enumerate() {
        let name = &part.surface.name;
        let png = fs_err::read(path.with_file_name(format!("{name}.png")))?;
        nodes.push(json!({"name": name, "mesh": index, "skin": 0}));
        meshes.push(binary.mesh(part, index));
        materials.push(material(part, index));
        images.push(
            json!({"name": name, "mimeType": "image/png", "bufferView": binary.view(&png, None)}),
        );
        textures.push(json!({"source": index}));
    }
    let unbind = Vec::from_iter(bones.iter().map(|bone| Mat4::from_translation(-bone.rest_m)));
    let skin = json!({"joints": Vec::from_iter(0..bones.len()), "inverseBindMatrices": binary.accessor(&unbind, "MAT4", F32, None)});
    let animation = binary.animation(avatar, &bones);

    let roots =
        (0..nodes.len()).filter(|&node| bones.get(node).is_none_or(|bone| bone.parent.is_none()));
    let mut document = serde_json::to_vec(&json!({
        "asset": {"version": "2.0", "generator": "Facebooth"},
        "scene": 0, "scenes": [{"nodes": Vec::from_iter(roots)}], "nodes": nodes,
        "meshes": meshes, "materials": materials, "textures": textures, "images": images,
        "skins": [skin], "animations": [animation],
        "accessors": binary.accessors, "bufferViews": binary.views, "buffers": [{"byteLength": binary.bytes.len()}],
    }))?;
    document.resize(document.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let [text, data] = [document.len(), binary.bytes.len()];
    let header = [*b"glTF", word(2), word(28 + text + data), word(text), *b"JSON"];
    fs_err::write(
        path,
        [header.as_flattened(), &document, &word(data), b"BIN\0", &binary.bytes].concat(),
    )
}

fn node(bones: &[Joint], index: usize) -> Value {
    let Joint { name, parent, rest_m } = &bones[index];
    let mut node = json!({"name": name, "translation": rest_m - parent.map_or(Vec3::ZERO, |parent| bones[parent].rest_m)});
    let children =
        Vec::from_iter((0..bones.len()).filter(|&child| bones[child].parent == Some(index)));
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}

fn material(part: &Part, texture: usize) -> Value {
    let roughness = part.material.roughness;
    json!({
        "name": part.surface.name,
        "doubleSided": true,
        "alphaMode": if part.surface.cut_out { "MASK" } else { "OPAQUE" },
        "pbrMetallicRoughness": {"baseColorTexture": {"index": texture}, "metallicFactor": 0, "roughnessFactor": roughness},
    })
}

fn has_expressions(part: &Part) -> bool {
    part.morph_targets.iter().any(|moves| !moves.is_empty())
}

impl Binary {
    fn view<T: Pod>(&mut self, values: &[T], target: Option<u32>) -> usize {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(values)});
        target.into_iter().for_each(|target| view["target"] = json!(target));
        self.views.push(view);
        self.bytes.extend(bytemuck::cast_slice::<T, u8>(values));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: Pod>(
        &mut self,
        values: &[T],
        shape: &str,
        number: u32,
        target: Option<u32>,
    ) -> usize {
        let view = self.view(values, target);
        self.accessors.push(json!({"bufferView": view, "count": values.len(), "type": shape, "componentType": number}));
        self.accessors.len() - 1
    }

    fn bound(&mut self, accessor: usize, points: impl Iterator<Item = Vec3>) -> usize {
        let (low, high) = points
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) =
            (json!(low), json!(high));
        accessor
    }

    fn mesh(&mut self, part: &Part, material: usize) -> Value {
        let mesh = &part.surface.mesh;
        let (joints, weights): (Vec<_>, Vec<_>) =
            part.influences.iter().map(|own| (own.joints, own.weights)).unzip();
        let positions = self.accessor(&mesh.positions, "VEC3", F32, VERTICES);
        let mut all = json!({"name": part.surface.name, "primitives": [{
            "material": material,
            "indices": self.accessor(mesh.triangles.as_flattened(), "SCALAR", U32, INDICES),
            "attributes": {
                "POSITION": self.bound(positions, mesh.positions.iter().copied()),
                "NORMAL": self.accessor(&part.normals, "VEC3", F32, VERTICES),
                "TEXCOORD_0": self.accessor(&mesh.uvs, "VEC2", F32, VERTICES),
                "JOINTS_0": self.accessor(&joints, "VEC4", U8, VERTICES),
                "WEIGHTS_0": self.accessor(&weights, "VEC4", F32, VERTICES),
            },
        }]});
        if has_expressions(part) {
            all["primitives"][0]["targets"] =
                part.morph_targets.iter().map(|moves| self.target(moves, joints.len())).collect();
            all["extras"] =
                json!({"targetNames": Vec::from_iter(Blendshape::ALL.iter().map(|b| b.name()))});
        }
        all
    }

    /// Only the vertices that move are stored, and at least one, which glTF demands.
    fn target(&mut self, moves: &[MorphDelta], vertices: usize) -> Value {
        let still = [MorphDelta { vertex: 0, position: Vec3::ZERO, normal: Vec3::ZERO }];
        let moves = if moves.is_empty() { &still } else { moves };
        let indices =
            self.view(&Vec::from_iter(moves.iter().map(|moved| moved.vertex as u32)), None);
        let mut sparse = |change: fn(&MorphDelta) -> Vec3| {
            let values = self.view(&Vec::from_iter(moves.iter().map(change)), None);
            let sparse = json!({"count": moves.len(), "indices": {"bufferView": indices, "componentType": U32}, "values": {"bufferView": values}});
            self.accessors.push(
                json!({"count": vertices, "type": "VEC3", "componentType": F32, "sparse": sparse}),
            );
            self.bound(
                self.accessors.len() - 1,
                moves.iter().map(change).chain((moves.len() < vertices).then_some(Vec3::ZERO)),
            )
        };
        json!({"POSITION": sparse(|moved| moved.position), "NORMAL": sparse(|moved| moved.normal)})
    }

    fn animation(&mut self, avatar: &Arc<Avatar>, bones: &[Joint]) -> Value {
        let (mut animator, frames) =
            (Animator::at(avatar.clone(), 0.0), (avatar.duration_s() * RATE_HZ).round() as u32);
        let times_s = Vec::from_iter((0..=frames).map(|frame| (f64::from(frame) / RATE_HZ) as f32));
        let (mut rotations, mut travel_m, mut faces) =
            (vec![Vec::<Quat>::new(); bones.len()], vec![], vec![]);
        for &time_s in &times_s {
            animator.seek(time_s.into());
            let palette = animator.palette();
            for ((bone, own), track) in bones.iter().zip(palette).zip(&mut rotations) {
                let local =
                    bone.parent.map_or(Affine3A::IDENTITY, |parent| palette[parent].inverse())
                        * own;
                // Of a rotation's two quaternions, the one near the last, for programs that do not check.
                let rotation = Quat::from_mat3a(&local.matrix3).normalize();
                track.push(if track.last().is_some_and(|last| last.dot(rotation) < 0.0) {
                    -rotation
                } else {
                    rotation
                });
            }
            travel_m.push(palette[0].transform_point3(bones[0].rest_m));
            faces.extend(animator.expression().0);
        }

        let input = self.accessor(&times_s, "SCALAR", F32, None);
        (self.accessors[input]["min"], self.accessors[input]["max"]) =
            (json!([0]), json!([times_s.last()]));
        let (travel, faces) = (
            self.accessor(&travel_m, "VEC3", F32, None),
            self.accessor(&faces, "SCALAR", F32, None),
        );
        let mut tracks = vec![(0, "translation", travel)];
        tracks.extend(
            rotations
                .iter()
                .enumerate()
                .map(|(bone, track)| (bone, "rotation", self.accessor(track, "VEC4", F32, None))),
        );
        let expressive = avatar.parts.iter().enumerate().filter(|(_, part)| has_expressions(part));
        tracks.extend(expressive.map(|(part, _)| (bones.len() + part, "weights", faces)));
        let channel = |(sampler, (node, path, _)): (usize, &(usize, &str, usize))| json!({"sampler": sampler, "target": {"node": node, "path": path}});
        json!({
            "name": avatar.look.playlist.join(","),
            "samplers": Vec::from_iter(tracks.iter().map(|(.., output)| json!({"input": input, "output": output}))),
            "channels": Vec::from_iter(tracks.iter().enumerate().map(channel)),
        })
    }
}
