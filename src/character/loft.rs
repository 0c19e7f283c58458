//! A loft: a surface through a stack of level rings. It models what the pack lacks, such as a skirt.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;
use serde::Deserialize;

use super::{Character, Piece, Points};
use crate::mesh::rays::RayCaster;
use crate::mesh::{Grid, Mesh, colour, curve};

/// Enough for a round outline, and for each pleat to have a round crest and trough.
const SIDES: u32 = 16;
const SIDES_A_PLEAT: u32 = 8;
/// How dark the trough of a pleat is in a texture of bands.
const PLEAT_SHADE: f32 = 0.3;
const TEXTURE_SIZE: UVec2 = UVec2::splat(256);
/// A draped loft has this many rows from each ring to the next.
const DRAPED_ROWS: u32 = 3;
/// How far it keeps outside the skin.
const DRAPE_CLEARANCE_M: f32 = 0.009;

/// `assets/wardrobe.toml` explains each field.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loft {
    rings_mm: Vec<[f32; 5]>,
    #[serde(default)]
    pleats: u32,
    #[serde(default)]
    pleat_depth: f32,
    #[serde(default)]
    open_deg: [f32; 2],
    #[serde(default)]
    bands: Vec<(f32, [u8; 3])>,
    #[serde(default)]
    draped: bool,
}

impl Character {
    /// A draped loft follows the skin under it. Any other stays where it is, until it is attached.
    pub(super) fn lofted(&self, loft: &Loft) -> Piece {
        let Mesh { mut positions, uvs, triangles } = loft.mesh();
        for point in &mut positions {
            *point += self.nose_tip();
        }
        if !loft.draped {
            return Piece { points: Points::fixed(positions), uvs, triangles };
        }
        let (trunk, vertices) = self.trunk_and_legs();
        let skin = RayCaster::new(&trunk);
        positions.par_iter_mut().zip(&uvs).for_each(|(point, uv)| {
            let axis = loft.ring(uv.y).0 / 1000.0 + self.nose_tip();
            let outward = (*point - axis).normalize_or(Vec3::Z);
            // From well outside, toward the axis.
            let from = *point + 0.1 * outward;
            if let Some(hit) = skin.cast(from, -outward, 0.1 + DRAPE_CLEARANCE_M) {
                *point = from - outward * (hit.distance_m - DRAPE_CLEARANCE_M);
            }
        });
        Piece { points: Points::following(self.rest(), &vertices, &positions), uvs, triangles }
    }

    /// The unmorphed skin without the arms and the head, and its vertices.
    fn trunk_and_legs(&self) -> (Mesh, Vec<u32>) {
        let is_wanted = |vertex: &u32| {
            let mut bones = self.figure.weights[*vertex as usize]
                .iter()
                .map(|(bone, _)| &self.figure.bones[usize::from(*bone)].name);
            bones.all(|name| ["Hips", "Spine", "Leg"].iter().any(|word| name.contains(word)))
        };
        let mesh = self.skin_where(|quad| quad.iter().all(is_wanted));
        (mesh, self.skin_vertices().into_iter().filter(is_wanted).collect())
    }
}

impl Loft {
    /// In metres from the origin of `rings_mm`. A closed one has its seam at the back.
    fn mesh(&self) -> Mesh {
        let sides = SIDES.max(SIDES_A_PLEAT * self.pleats);
        let last_row = (self.rings_mm.len() as u32 - 1) * if self.draped { DRAPED_ROWS } else { 1 };
        let mut mesh = Mesh::default();
        for row in 0..=last_row {
            let down = row as f32 / last_row as f32;
            let (centre_mm, radii_mm) = self.ring(down);
            let open = (self.open_deg[0] + (self.open_deg[1] - self.open_deg[0]) * down) / 360.0;
            for side in 0..=sides {
                // The last side of a closed ring is its first again to the bit, so that they are welded.
                let around = if open == 0.0 { side % sides } else { side } as f32 / sides as f32;
                let turns =
                    if open == 0.0 { around - 0.5 } else { open / 2.0 + around * (1.0 - open) };
                let out = Vec2::from_angle(TAU * turns)
                    * (1.0 + self.pleat_depth * self.pleat(around, down));
                mesh.positions.push(
                    (centre_mm + Vec3::new(radii_mm.x * out.y, 0.0, radii_mm.y * out.x)) / 1000.0,
                );
                mesh.uvs.push(Vec2::new(side as f32 / sides as f32, down));
            }
        }
        mesh.triangles = curve::grid_triangles(UVec2::new(sides, last_row) + 1).collect();
        mesh
    }

    /// The centre and the radii at a place from 0 at the top to 1, on a Catmull-Rom spline.
    fn ring(&self, down: f32) -> (Vec3, Vec2) {
        let rings = self
            .rings_mm
            .iter()
            .map(|&[x, y, z, wide, deep]| (Vec3::new(x, y, z), Vec2::new(wide, deep)));
        let (centres, radii): (Vec<Vec3>, Vec<Vec2>) = rings.unzip();
        (curve::spline(&centres, down), curve::spline(&radii, down))
    }

    /// Its bands of colour.
    pub(super) fn texture(&self) -> RgbaImage {
        colour::encode(&Grid::from_fn(TEXTURE_SIZE, |at| {
            let uv = (at.as_vec2() + 0.5) / TEXTURE_SIZE.as_vec2();
            let band = self.bands.iter().rfind(|(top, _)| *top <= uv.y);
            colour::linear_from_srgb(band.map_or([0; 3], |(_, srgb)| *srgb))
                * (1.0 + PLEAT_SHADE * self.pleat(uv.x, uv.y))
        }))
    }

    /// From -1 in a trough to 1 on a crest. Pleats open toward the hem, and are a little uneven.
    fn pleat(&self, around: f32, down: f32) -> f32 {
        let uneven = 0.5 * (3.0 * TAU * around).sin();
        (TAU * around * self.pleats as f32 + uneven).sin()
            * (down - 0.1).max(0.0)
            * f32::from(self.pleats > 0)
    }
}
