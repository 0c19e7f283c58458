//! One mesh of an avatar, and what moves it.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use crate::character::{Influence, expression};
use crate::mesh::{Mesh, Surface, topology};
use crate::motion::Skeleton;

/// Less than these does not show.
const LEAST_MOVE_M: f32 = 2e-5;
const LEAST_TURN_RAD: f32 = 0.01;

/// How a part takes the light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    Skin,
    Eye,
    Hair,
    Cloth,
}

#[derive(Clone)]
pub struct Part {
    /// At rest.
    pub surface: Surface,
    pub normals: Vec<Vec3>,
    pub material: Material,
    /// One a vertex. The skeleton's joints are numbered first, and then the bones of each chain.
    pub influences: Vec<Influence>,
    /// For each expression, the vertices that it moves. None if the part is no part of the face.
    pub expressions: Vec<Vec<Moved>>,
    /// Whether it is the head itself, and not something that the head wears.
    pub of_head: bool,
}

/// What an expression adds to a vertex at full strength.
#[derive(Clone, Copy)]
pub struct Moved {
    pub vertex: usize,
    pub position: Vec3,
    pub normal: Vec3,
}

impl Part {
    pub fn new(surface: Surface, material: Material, influences: Vec<Influence>) -> Self {
        let normals = surface.mesh.normals();
        Self { surface, normals, material, influences, expressions: Vec::new(), of_head: false }
    }

    pub fn sways(&self, skeleton: &Skeleton) -> bool {
        self.influences
            .iter()
            .any(|influence| usize::from(influence.joints[0]) >= skeleton.joints.len())
    }

    /// `new_from_old` must not turn it.
    pub fn resize(&mut self, new_from_old: Affine3A) {
        self.surface.mesh.transform(new_from_old);
        for moved in self.expressions.iter_mut().flatten() {
            moved.position = new_from_old.transform_vector3(moved.position);
        }
    }
}

/// Gives parts their expressions, from the positions of all their vertices in each that is wanted.
/// They are taken as one mesh, so that no line shows where two of them meet.
pub fn enliven(parts: &mut [Part], expressing: impl Fn(usize) -> Option<Vec<Vec3>> + Sync) {
    let mut whole = Mesh::default();
    parts.iter().for_each(|part| whole.append(&part.surface.mesh));
    let welded = topology::weld(&whole.positions);
    let normals = whole.normals_at(&whole.positions, &welded);
    let changes = |number: usize| -> Vec<Moved> {
        let Some(positions) = expressing(number) else { return Vec::new() };
        let turned = whole.normals_at(&positions, &welded);
        let all = (0..positions.len()).map(|vertex| Moved {
            vertex,
            position: positions[vertex] - whole.positions[vertex],
            normal: turned[vertex] - normals[vertex],
        });
        all.filter(|moved| {
            moved.position.length() > LEAST_MOVE_M || moved.normal.length() > LEAST_TURN_RAD
        })
        .collect()
    };
    let expressions: Vec<Vec<Moved>> =
        (0..expression::COUNT).into_par_iter().map(changes).collect();

    let mut first = 0;
    for part in parts {
        let own = first..first + part.normals.len();
        let of_part = |all: &Vec<Moved>| {
            let within = all.iter().filter(|moved| own.contains(&moved.vertex));
            within.map(|moved| Moved { vertex: moved.vertex - first, ..*moved }).collect()
        };
        part.expressions = expressions.iter().map(of_part).collect();
        part.normals = normals[own.clone()].to_vec();
        first = own.end;
    }
}
