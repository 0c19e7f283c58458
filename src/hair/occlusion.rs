//! The shade that hair and hats cast on themselves, the face and the shoulders.
//!
//! They differ for every visitor, so they cannot be baked once as the clothes are. They are taken as a
//! cloud in a coarse grid instead, through which the sky's light is carried from 14 directions.

use glam::{IVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Surface, corners};

const CELL_M: f32 = 0.011;
/// The grid reaches this many cells beyond the hair.
const MARGIN: f32 = 5.0;
/// The optical depth of one layer of cards, and of cloth.
const CARD_DEPTH: f32 = 0.2;
const CLOTH_DEPTH: f32 = 1.3;
/// Hair passes light on, so nothing under it is darker than this.
const LEAST_LIGHT: f32 = 0.22;

pub struct HairShade {
    corner: Vec3,
    size: IVec3,
    /// For each cell: the mean of the direction times the light that comes from it, and the mean light.
    light: Vec<Vec4>,
}

impl HairShade {
    /// `None` if there is nothing to cast any.
    pub fn of<'a>(surfaces: impl Iterator<Item = &'a Surface> + Clone) -> Option<Self> {
        let points = || surfaces.clone().flat_map(|surface| &surface.mesh.positions).copied();
        let corner = points().reduce(Vec3::min)? - MARGIN * CELL_M;
        let size = ((points().reduce(Vec3::max)? - corner) / CELL_M + MARGIN + 1.0).as_ivec3();
        let mut shade = Self { corner, size, light: Vec::new() };
        let mut depths = vec![0.0_f32; size.element_product() as usize];
        for Surface { mesh, cut_out, .. } in surfaces {
            let per_m2 = if *cut_out { CARD_DEPTH } else { CLOTH_DEPTH } / (CELL_M * CELL_M);
            for triangle in &mesh.triangles {
                let [a, b, c] = corners(&mesh.positions, *triangle);
                let depth = (b - a).cross(c - a).length() / 6.0 * per_m2;
                for vertex in [a, b, c] {
                    let point = (a + b + c + 3.0 * vertex) / 6.0;
                    depths[shade.index(((point - corner) / CELL_M + 0.5).as_ivec3())] += depth;
                }
            }
        }
        let clear = Vec::from_iter(depths.iter().map(|depth| (-depth).exp()));
        let steps = (0..27).map(|i| IVec3::new(i % 3, i / 3 % 3, i / 9) - 1);
        let steps = Vec::from_iter(steps.filter(|step| step.length_squared() % 2 == 1));
        let arriving: Vec<_> = steps.par_iter().map(|step| shade.carried(&clear, *step)).collect();
        shade.light = vec![Vec4::ZERO; clear.len()];
        for (step, arriving) in steps.iter().zip(arriving) {
            let weight = step.as_vec3().normalize().extend(1.0) / steps.len() as f32;
            shade.light.iter_mut().zip(arriving).for_each(|(sum, light)| *sum += weight * light);
        }
        Some(shade)
    }

    /// The occlusion of a vertex, with this shade added to it.
    pub fn darkened(&self, occlusion: Occlusion, point: Vec3, normal: Vec3) -> Occlusion {
        let place = (point + normal * 0.6 * CELL_M - self.corner) / CELL_M;
        let inside = place.min((self.size - 1).as_vec3() - place).min_element();
        if inside <= 0.0 {
            return occlusion;
        }
        let (low, within) = (place.as_ivec3(), place.fract());
        let weighted = (0..8).map(|i| {
            let step = IVec3::new(i & 1, i >> 1 & 1, i >> 2);
            let weight = (1.0 - step.as_vec3() - within).abs().element_product();
            self.light[self.index(low + step)] * weight
        });
        // It fades out toward the grid's border.
        let light = Vec4::W.lerp(weighted.sum(), (inside / 3.0).min(1.0));
        let open = (light.w + 2.0 * light.truncate().dot(normal)).clamp(0.0, 1.0);
        let bend = 1.5 * light.truncate().reject_from_normalized(normal);
        occlusion.with_more(LEAST_LIGHT + (1.0 - LEAST_LIGHT) * open, bend)
    }

    /// The share of the light from one direction that reaches each cell.
    fn carried(&self, clear: &[f32], toward: IVec3) -> Vec<f32> {
        let mut arriving = vec![1.0; clear.len()];
        let offset = toward.dot(IVec3::new(1, self.size.x, self.size.x * self.size.y)) as isize;
        let reach = offset.unsigned_abs();
        for step in reach..clear.len() {
            // The cells nearest to the light come first.
            let cell = if offset < 0 { step } else { clear.len() - 1 - step };
            let from = cell.wrapping_add_signed(offset);
            arriving[cell] =
                if self.is_on_border(from) { 1.0 } else { arriving[from] * clear[from] };
        }
        arriving
    }

    fn is_on_border(&self, index: usize) -> bool {
        let (index, [width, height, _]) = (index as u32, self.size.as_uvec3().to_array());
        index.is_multiple_of(width) || (index / width).is_multiple_of(height)
    }

    fn index(&self, cell: IVec3) -> usize {
        (cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize
    }
}
