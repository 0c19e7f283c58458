//! A loft: a surface through a stack of level rings. It models what the pack lacks, such as a skirt.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use serde::Deserialize;

use crate::mesh::{Grid, Mesh, colour};

/// Enough for a round outline, and for each pleat to have a crest and a trough.
const SIDES: u32 = 16;
const SIDES_A_PLEAT: u32 = 4;
/// How far a pleat stands out at the hem, as a share of the radius, and how dark its trough is.
const PLEAT_DEPTH: f32 = 0.03;
const PLEAT_SHADE: f32 = 0.3;
const TEXTURE_SIZE: UVec2 = UVec2::splat(256);

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loft {
    /// From the top: the centre's X, Y and Z, then the radii along X and Z.
    rings_mm: Vec<[f32; 5]>,
    #[serde(default)]
    pleats: u32,
    /// From the top: where each band of colour begins, from 0 to 1, and its sRGB.
    bands: Vec<(f32, [u8; 3])>,
}

impl Loft {
    /// In metres from the origin of `rings_mm`.
    pub fn mesh(&self) -> Mesh {
        let (sides, rows) = (SIDES.max(SIDES_A_PLEAT * self.pleats), self.rings_mm.len() as u32);
        let mut mesh = Mesh::default();
        for (&[x, y, z, wide, deep], row) in self.rings_mm.iter().zip(0..) {
            for side in 0..=sides {
                let down = row as f32 / (rows - 1) as f32;
                // The last side is the first again to the bit, so that their normals are welded.
                let turns = (side % sides) as f32 / sides as f32;
                let out =
                    Vec2::from_angle(TAU * turns) * (1.0 + PLEAT_DEPTH * self.pleat(turns, down));
                mesh.positions.push(Vec3::new(x + wide * out.y, y, z + deep * out.x) / 1000.0);
                mesh.uvs.push(Vec2::new(side as f32 / sides as f32, down));
                if row > 0 && side > 0 {
                    let [above, here] = [row - 1, row].map(|row| row * (sides + 1) + side);
                    mesh.triangles.extend([[above - 1, here - 1, here], [above - 1, here, above]]);
                }
            }
        }
        mesh
    }

    pub fn texture(&self) -> RgbaImage {
        colour::encode(&Grid::from_fn(TEXTURE_SIZE, |at| {
            let uv = (at.as_vec2() + 0.5) / TEXTURE_SIZE.as_vec2();
            let band = self.bands.iter().rfind(|(top, _)| *top <= uv.y);
            colour::linear_from_srgb(band.map_or([0; 3], |(_, srgb)| *srgb))
                * (1.0 + PLEAT_SHADE * self.pleat(uv.x, uv.y))
        }))
    }

    /// From -1 in a trough to 1 on a crest. Pleats open toward the hem.
    fn pleat(&self, turns: f32, down: f32) -> f32 {
        (TAU * turns * self.pleats as f32).sin() * down.sqrt()
    }
}
