//! What a glTF file holds of an avatar: its bones and its parts, as nodes with one skin.

use std::io;

use glam::{Mat4, Vec3};
use gltf::json::{self, Index, Node};

use super::builder::{GlbBuilder, Storage};
use super::material::{self, HairEdges, Maps};
use super::mesh::{self, Precision};
use crate::avatar::{Avatar, Part};
use crate::character::{Blendshape, Influence};
use crate::motion::Joint;
use crate::render::MAX_JOINTS;

/// An avatar's own, to be changed for one kind of file.
#[derive(Clone)]
pub struct Model {
    /// Those of the avatar's palette come first. Each is the node of the same index.
    pub bones: Vec<Joint>,
    /// The bone above the hips, which stays at the origin.
    pub root: usize,
    pub parts: Vec<Part>,
    /// What the morph targets of each part are, if it has any.
    pub blendshapes: Vec<Blendshape>,
}

impl Model {
    pub fn of(avatar: &Avatar) -> io::Result<Self> {
        let mut model = Self {
            bones: avatar.bones(),
            root: 0,
            parts: avatar.parts.clone(),
            blendshapes: Blendshape::ALL.into(),
        };
        // glTF allows no empty mesh.
        model.parts.retain(|part| !part.surface.mesh.triangles.is_empty());
        let root = Joint { name: "Root".into(), parent: None, rest_m: Vec3::ZERO };
        model.root = model.add_skinning_bone(root)?.joints[0].into();
        model.bones[0].parent = Some(model.root);
        Ok(model)
    }

    /// The index of the bone with this name.
    pub fn bone(&self, name: &str) -> io::Result<usize> {
        let found = self.bones.iter().position(|bone| bone.name == name);
        found.ok_or_else(|| io::Error::other(format!("the character has no bone `{name}`")))
    }

    /// Adds a bone, and returns the skin weights of a vertex that follows it alone.
    pub fn add_skinning_bone(&mut self, bone: Joint) -> io::Result<Influence> {
        if self.bones.len() >= MAX_JOINTS {
            let name = bone.name;
            return Err(io::Error::other(format!(
                "the character has {MAX_JOINTS} joints, which leaves no room for `{name}`"
            )));
        }
        self.bones.push(bone);
        Ok(Influence::only(self.bones.len() - 1))
    }

    /// Makes the document's one scene. `maps` has an item for each part.
    pub fn add_to(
        &self,
        glb: &mut GlbBuilder,
        maps: &[Maps],
        precision: Precision,
        edges: HairEdges,
    ) -> io::Result<()> {
        let joints = Vec::from_iter((0..self.bones.len()).map(|i| glb.root.push(self.node(i))));
        let model_from_stored = Mat4::from(precision.stored_from_model().inverse());
        let inverse_bind = |bone: &Joint| {
            (Mat4::from_translation(-bone.rest_m) * model_from_stored).to_cols_array()
        };
        let inverse_binds = Vec::from_iter(self.bones.iter().map(inverse_bind));
        let skin = json::Skin {
            inverse_bind_matrices: Some(glb.accessor(&inverse_binds, Storage::Float)),
            skeleton: Some(joints[self.root]),
            joints,
            name: None,
            extensions: None,
            extras: None,
        };
        let mut nodes = Vec::from_iter(skin.skeleton);
        let skin = Some(glb.root.push(skin));
        for (part, maps) in self.parts.iter().zip(maps) {
            let materials = material::add(glb, part, maps, edges);
            let mesh = Some(mesh::add(glb, part, &self.blendshapes, &materials, precision)?);
            let name = Some(part.surface.name.clone());
            nodes.push(glb.root.push(Node { name, mesh, skin, ..Node::default() }));
        }
        let scene = json::Scene { nodes, name: None, extensions: None, extras: None };
        glb.root.scene = Some(glb.root.push(scene));
        Ok(())
    }

    /// The parts that have morph targets, each with the index of its node. Those follow the bones.
    pub fn morphed(&self) -> impl Iterator<Item = (usize, &Part)> {
        (self.bones.len()..).zip(&self.parts).filter(|(_, part)| mesh::has_morph_targets(part))
    }

    fn node(&self, bone: usize) -> Node {
        let Joint { name, parent, rest_m } = &self.bones[bone];
        let parent_m = parent.map_or(Vec3::ZERO, |parent| self.bones[parent].rest_m);
        let children = (0..).zip(&self.bones).filter(|(_, child)| child.parent == Some(bone));
        let children = Vec::from_iter(children.map(|(child, _)| Index::new(child)));
        Node {
            name: Some(name.clone()),
            translation: Some((rest_m - parent_m).into()),
            children: (!children.is_empty()).then_some(children),
            ..Node::default()
        }
    }
}
