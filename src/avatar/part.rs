//! One mesh of an avatar, and what deforms it.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;

use crate::character::{Blendshape, Influence, PackedImage};
use crate::hair::StripLayout;
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Buckets, Levels, Mesh, MorphDelta, Surface, corners, topology};
use crate::motion::Skeleton;
use crate::render::Material;

/// A morph target leaves out the vertices that move and turn by less than these.
const LEAST_MOVE_M: f32 = 2e-5;
const LEAST_TURN_RAD: f32 = 0.01;

/// What a part is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The skin of the head, which carries the scan.
    Head,
    /// The lining of the mouth and the sockets, the teeth and the tongue.
    Interior,
    Eyes,
    /// The lashes, and the shade that the lids cast on the eyes.
    Lashes,
    /// Grown ones. A scan usually has its own on its skin.
    Brows,
    Body,
    /// The hair of the head, or a beard.
    Hair,
    /// A hat or a headscarf.
    Headwear,
    Glasses,
    Clothes,
    Accessory,
}

#[derive(Clone)]
pub struct Part {
    pub role: Role,
    /// At rest.
    pub surface: Surface,
    pub normals: Vec<Vec3>,
    pub material: Material,
    /// In tangent space, with the same layout as the surface's texture.
    pub normal_map: Option<NormalMap>,
    /// One a vertex.
    pub occlusion: Vec<Occlusion>,
    /// For each vertex, as in [`MeshDesc::finish`](crate::render::MeshDesc::finish).
    pub finish: Vec<Vec2>,
    /// One a vertex. The skeleton's joints are numbered first, and then the bones of each chain.
    pub influences: Vec<Influence>,
    /// One for each [`Blendshape`], or none if the part is not of the face.
    pub morph_targets: Vec<Vec<MorphDelta>>,
    /// Its levels of detail, if it brings its own.
    pub levels: Option<Levels>,
    /// Where it is made of strips of hair.
    pub strips: Option<StripLayout>,
}

#[derive(Clone)]
pub enum NormalMap {
    Plain(Arc<RgbaImage>),
    /// The cheap tier reads no normal map, so a garment's is unpacked only by whoever does.
    Packed(Arc<PackedImage>),
}

impl NormalMap {
    pub fn picture(&self) -> Arc<RgbaImage> {
        match self {
            Self::Plain(picture) => picture.clone(),
            Self::Packed(packed) => packed.unpacked(),
        }
    }
}

impl Role {
    /// Whether it is the head itself, and not something that the head wears.
    pub fn is_of_head(self) -> bool {
        matches!(self, Self::Head | Self::Interior | Self::Eyes | Self::Brows)
    }

    /// Multiplies the error of each of its levels of detail.
    pub fn lod_tolerance(self) -> f32 {
        match self {
            Self::Head => 0.5,
            Self::Interior => 2.0,
            _ => 0.7,
        }
    }

    /// Whether the colliders must enclose it.
    pub(super) fn is_solid(self) -> bool {
        matches!(self, Self::Head | Self::Interior | Self::Body | Self::Clothes | Self::Accessory)
    }
}

impl Part {
    pub fn new(
        role: Role,
        surface: Surface,
        material: Material,
        influences: Vec<Influence>,
    ) -> Self {
        let normals = surface.mesh.normals();
        Self::with_normals(role, surface, normals, material, influences)
    }

    /// For a surface that is not shaded by its own shape.
    pub fn with_normals(
        role: Role,
        surface: Surface,
        normals: Vec<Vec3>,
        material: Material,
        influences: Vec<Influence>,
    ) -> Self {
        Self {
            role,
            surface,
            material,
            normal_map: None,
            occlusion: vec![Occlusion::NONE; normals.len()],
            finish: vec![Vec2::ZERO; normals.len()],
            normals,
            influences,
            morph_targets: Vec::new(),
            levels: None,
            strips: None,
        }
    }

    /// With the same occlusion at every vertex.
    pub fn with_occlusion(mut self, occlusion: Occlusion) -> Self {
        self.occlusion.fill(occlusion);
        self
    }

    /// Whether a sway rig moves any of it.
    pub fn sways(&self, skeleton: &Skeleton) -> bool {
        let first_sway_bone = skeleton.joints.len();
        self.influences.iter().any(|influence| usize::from(influence.joints[0]) >= first_sway_bone)
    }

    /// `new_from_old` must not turn it.
    pub fn resize(&mut self, new_from_old: Affine3A) {
        self.surface.mesh.transform(new_from_old);
        for delta in self.morph_targets.iter_mut().flatten() {
            delta.position = new_from_old.transform_vector3(delta.position);
        }
    }
}

/// Gives parts their morph targets. `positions_with` returns the vertices of all the parts, in order,
/// with one blendshape at full weight. The parts are taken as one mesh, so that their normals agree
/// where two of them meet.
pub fn build_morph_targets(
    parts: &mut [Part],
    positions_with: impl Fn(&[Part], Blendshape) -> Vec<Vec3> + Sync,
) {
    let mut whole = Mesh::default();
    for part in &*parts {
        whole.append(&part.surface.mesh);
    }
    let welded = topology::weld(&whole.positions);
    let area = |positions: &[Vec3], triangle: [u32; 3]| {
        let [a, b, c] = corners(positions, triangle);
        (b - a).cross(c - a)
    };
    let triangles =
        Vec::from_iter(whole.triangles.iter().map(|triangle| corners(&welded, *triangle)));
    let areas = Vec::from_iter(triangles.iter().map(|triangle| area(&whole.positions, *triangle)));
    let mut sums = vec![Vec3::ZERO; welded.len()];
    for (triangle, area) in triangles.iter().zip(&areas) {
        for &vertex in triangle {
            sums[vertex as usize] += area;
        }
    }
    let normals =
        Vec::from_iter(welded.iter().map(|&vertex| sums[vertex as usize].normalize_or(Vec3::Z)));
    let corners_of =
        |(index, triangle): (usize, &[u32; 3])| triangle.map(|vertex| (vertex as usize, index));
    let around = Buckets::new(welded.len(), triangles.iter().enumerate().flat_map(corners_of));
    let morph_target = |blendshape: &Blendshape| -> Vec<MorphDelta> {
        let positions = positions_with(parts, *blendshape);
        // A blendshape moves few vertices, so only the normals around those are worked out again.
        let has_moved = Vec::from_iter(positions.iter().zip(&whole.positions).map(|(a, b)| a != b));
        let mut changes = vec![Vec3::ZERO; welded.len()];
        let (mut is_done, mut has_turned) =
            (vec![false; triangles.len()], vec![false; welded.len()]);
        for &index in (0..welded.len()).filter(|&v| has_moved[v]).flat_map(|v| around.of(v)) {
            if !std::mem::replace(&mut is_done[index], true) {
                let change = area(&positions, triangles[index]) - areas[index];
                for vertex in triangles[index] {
                    changes[vertex as usize] += change;
                    has_turned[vertex as usize] = true;
                }
            }
        }
        let changed = (0..welded.len()).filter(|&v| has_moved[v] | has_turned[welded[v] as usize]);
        let deltas = changed.map(|vertex| {
            let first = welded[vertex] as usize;
            MorphDelta {
                vertex,
                position: positions[vertex] - whole.positions[vertex],
                normal: (sums[first] + changes[first]).normalize_or(Vec3::Z) - normals[vertex],
            }
        });
        let shows = |delta: &MorphDelta| {
            delta.position.length() > LEAST_MOVE_M || delta.normal.length() > LEAST_TURN_RAD
        };
        deltas.filter(shows).collect()
    };
    let targets: Vec<Vec<MorphDelta>> = Blendshape::ALL.par_iter().map(morph_target).collect();

    let mut first = 0;
    for part in parts {
        let own = first..first + part.normals.len();
        let of_part = |target: &Vec<MorphDelta>| {
            let [from, to] =
                [own.start, own.end].map(|end| target.partition_point(|delta| delta.vertex < end));
            target[from..to]
                .iter()
                .map(|delta| MorphDelta { vertex: delta.vertex - first, ..*delta })
                .collect()
        };
        part.morph_targets = targets.iter().map(of_part).collect();
        part.normals = normals[own.clone()].to_vec();
        first = own.end;
    }
}
