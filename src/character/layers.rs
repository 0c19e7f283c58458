//! Layers an outfit over the skin, so that nothing shows through what is worn over it.
//!
//! What is deep under an outer layer is removed. A margin stays at each opening, as it can be seen from
//! the side. That margin is held under the outer layer on every shape, and moves with its skin weights.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Character, Garment, Influence, Piece, Worn};
use crate::mesh::rays::{Hit, RayCaster};
use crate::mesh::{Mesh, interpolate, nearest, smoothstep, topology};
use crate::pack::PackError;

/// A vertex is under a layer if a ray along its normal leaves that layer within this range. The ray
/// begins a little inside, as a vertex may show through already,
const NEAR_M: Range<f32> = -0.012..0.05;
/// and further inside for a loose garment that is to be tucked in, except at its collar, which is above this place.
const TUCKED_IN_M: Range<f32> = -0.07..0.05;
const UNDER_COLLAR_MM: Vec3 = Vec3::new(0.0, -200.0, 0.0);
/// Skin is also under a distant layer that is the first thing that it sees.
const FAR_M: Range<f32> = -0.012..0.45;
/// A bare patch with fewer vertices is one that its rays missed, as in an armpit or under a pocket.
const SMALLEST_BARE_PATCH: usize = 120;
/// The margin that stays at an opening, unless the garment gives its own.
const MARGIN_M: f32 = 0.035;
/// The margin is held this far under the outer layer, from this far beyond the opening on.
const CLEARANCE_M: f32 = 0.007;
const HELD_FROM_M: f32 = 0.008;
/// Cloth is gathered in between these distances before an opening, and further before a waistband.
const GATHERED_M: [f32; 2] = [0.045, 0.0];
const GATHERED_AT_WAIST_M: [f32; 2] = [0.1, 0.015];
/// A waistband is less than this above the cut edge of what is tucked into it.
pub const WAIST_M: f32 = 0.16;
/// What is further than this under the outer layer moves by itself.
const LOOSE_M: f32 = 0.025;

/// An outfit and the skin that it leaves bare.
pub struct Layers {
    /// From the outermost, as the outfit lists them.
    pub garments: Vec<(Worn, Underlay)>,
    pub skin: (Arc<Piece>, Underlay),
}

/// How a layer lies under those before it.
#[derive(Serialize, Deserialize)]
pub struct Underlay {
    pub influences: Vec<Influence>,
    tucks: Vec<Tuck>,
}

/// Which kind of layer is put under the others.
#[derive(Clone, Copy)]
enum Inner<'a> {
    /// Cloth is gathered in before it reaches the opening. If it is tucked in, it is cut off at a height.
    Cloth { cut_m: Option<f32> },
    /// Skin would show the dent, so it is held only beyond the opening. The head is not moved, so the
    /// skin at these points of the seam with it may not be either.
    Skin { neck_seam: &'a [Vec3] },
}

/// A vertex that is held under a point of the outer layers.
#[derive(Serialize, Deserialize)]
struct Tuck {
    vertex: usize,
    /// The vertex whose gap is measured: itself, or if it is gathered, the nearest that is covered.
    measured: usize,
    normal: Vec3,
    /// Vertices of all the outer layers together, and their weights.
    corners: [u32; 3],
    weights: Vec3,
    /// From 0 at an opening to 1.
    strength: f32,
}

/// The layers so far, on the unmorphed figure.
#[derive(Default)]
struct Outer {
    mesh: Mesh,
    influences: Vec<Influence>,
    /// For each triangle.
    margins_m: Vec<f32>,
    /// The height of [`UNDER_COLLAR_MM`].
    collar_m: f32,
}

/// For each vertex of a mesh: where it is covered, and how far it is from any vertex that is not.
struct Cover {
    hits: Vec<Option<Hit>>,
    depths_m: Vec<f32>,
}

impl Character {
    /// Each outfit is layered once.
    pub fn layer(&self, garments: &[Garment]) -> Result<Arc<Layers>, PackError> {
        if let Some(layers) = self.outfits.get(garments) {
            return Ok(layers);
        }
        let worn = garments.par_iter().map(|garment| self.wear(garment));
        let mut outer = Outer { collar_m: self.place(UNDER_COLLAR_MM).y, ..Outer::default() };
        let mut layered = Vec::new();
        for (worn, garment) in worn.collect::<Result<Vec<_>, _>>()?.into_iter().zip(garments) {
            let cut_m = garment.above_mm.map(|mm| self.place(Vec3::Y * mm).y);
            let range_m = if cut_m.is_some() { TUCKED_IN_M } else { NEAR_M };
            let is_deep = outer.deep_under(&outer.cover(&worn.piece.on(self.rest()), &range_m));
            let piece = worn.piece.without(|triangle| {
                !garment.kept_whole && triangle.iter().all(|&v| is_deep[v as usize])
            });
            let underlay = outer.underlay(self, &piece, &range_m, Inner::Cloth { cut_m });
            let margin_m = garment.margin_mm.map_or(MARGIN_M, |mm| mm / 1000.0);
            outer.mesh.append(&piece.on(self.rest()));
            outer.influences.extend(&underlay.influences);
            outer.margins_m.resize(outer.mesh.triangles.len(), margin_m);
            layered.push((worn.with_piece(piece), underlay));
        }
        let layers = Arc::new(Layers { garments: layered, skin: self.skin_under(&outer) });
        self.outfits.insert(garments, layers.clone());
        Ok(layers)
    }

    fn skin_under(&self, outer: &Outer) -> (Arc<Piece>, Underlay) {
        let is_deep = outer.deep_under(&outer.cover(&self.whole_skin(), &FAR_M));
        let hidden = HashSet::from_iter(
            (0..).zip(is_deep).filter(|(_, is_deep)| *is_deep).map(|(vertex, _)| vertex),
        );
        let piece = self.skin.body(&self.figure, &hidden);
        let inner = Inner::Skin { neck_seam: &self.skin.neck_seam(self.rest()) };
        let underlay = outer.underlay(self, &piece, &NEAR_M, inner);
        (piece.into(), underlay)
    }
}

impl Outer {
    fn cover(&self, mesh: &Mesh, range_m: &Range<f32>) -> Cover {
        let caster = RayCaster::new(&self.mesh);
        let covering = |(point, normal): (&Vec3, Vec3)| {
            let mut from_m = if point.y > self.collar_m { NEAR_M.start } else { range_m.start };
            let mut reach_m = range_m.end;
            // A lining, or the inside of a collar, is entered before the layer is left.
            while let Some(hit) = caster.cast(point + normal * from_m, normal, reach_m - from_m) {
                from_m += hit.distance_m;
                if hit.is_exit {
                    return Some(Hit { distance_m: from_m, ..hit });
                }
                from_m += 1e-4;
                reach_m = NEAR_M.end;
            }
            None
        };
        let hits: Vec<_> = mesh.positions.par_iter().zip(mesh.normals()).map(covering).collect();
        let mut is_bare = Vec::from_iter(hits.iter().map(Option::is_none));
        drop_small_patches(&mut is_bare, &mesh.triangles);
        let depths_m =
            topology::distances_from(mesh, &topology::weld(&mesh.positions), &is_bare, 1.0);
        Cover { hits, depths_m }
    }

    fn deep_under(&self, Cover { hits, depths_m }: &Cover) -> Vec<bool> {
        let margin_m = |hit: &Option<Hit>| hit.map_or(MARGIN_M, |hit| self.margins_m[hit.triangle]);
        hits.iter().zip(depths_m).map(|(hit, depth_m)| *depth_m > margin_m(hit)).collect()
    }

    fn underlay(
        &self,
        character: &Character,
        piece: &Piece,
        range_m: &Range<f32>,
        inner: Inner,
    ) -> Underlay {
        let mesh = piece.on(character.rest());
        let Cover { hits, depths_m } = self.cover(&mesh, range_m);
        let normals = mesh.normals();
        let covered = Vec::from_iter((0..hits.len()).filter(|&vertex| hits[vertex].is_some()));
        let covered_at = Vec::from_iter(covered.iter().map(|&vertex| mesh.positions[vertex]));
        // The vertex that each one is held by, and how strongly.
        let held = |(vertex, &point): (usize, &Vec3)| match inner {
            Inner::Cloth { .. } if hits[vertex].is_some() => Some((vertex, 1.0)),
            Inner::Cloth { cut_m } => {
                let measured = covered[nearest(&covered_at, point)?];
                let is_at_waist =
                    cut_m.is_some_and(|cut_m| mesh.positions[measured].y < cut_m + WAIST_M);
                let [far_m, near_m] = if is_at_waist { GATHERED_AT_WAIST_M } else { GATHERED_M };
                let share = smoothstep(far_m, near_m, point.distance(mesh.positions[measured]));
                Some((measured, share * normals[vertex].dot(normals[measured]).max(0.0)))
            }
            Inner::Skin { neck_seam } => {
                hits[vertex]?;
                let from_seam_m = point.distance(neck_seam[nearest(neck_seam, point)?]);
                Some((
                    vertex,
                    smoothstep(0.0, HELD_FROM_M, depths_m[vertex])
                        * smoothstep(0.006, 0.014, from_seam_m),
                ))
            }
        };
        let held: Vec<_> = mesh.positions.par_iter().enumerate().map(held).collect();

        let mut underlay = Underlay::free(character, piece);
        for (vertex, held) in held.into_iter().enumerate() {
            let Some((measured, strength)) = held.filter(|(_, strength)| *strength > 0.0) else {
                continue;
            };
            let Some(Hit { distance_m, triangle, weights, .. }) = hits[measured] else { continue };
            let corners = self.mesh.triangles[triangle];
            underlay.tucks.push(Tuck {
                vertex,
                measured,
                normal: normals[measured],
                corners,
                weights,
                strength,
            });

            let bound = strength * smoothstep(LOOSE_M, 0.5 * LOOSE_M, distance_m);
            let outer = corners
                .into_iter()
                .zip(weights.to_array())
                .flat_map(|(corner, share)| self.influences[corner as usize].scaled(share * bound));
            let own = &mut underlay.influences[vertex];
            *own = Influence::strongest(own.scaled(1.0 - bound).chain(outer));
        }
        underlay
    }
}

impl Underlay {
    /// Nothing holds it.
    fn free(character: &Character, piece: &Piece) -> Self {
        Self { influences: piece.points.influences(&character.figure), tucks: Vec::new() }
    }

    /// Moves a layer's vertices under `outer`, which holds those of all the layers before it.
    pub fn tuck(&self, positions: &mut [Vec3], outer: &[Vec3]) {
        let untucked = positions.to_vec();
        for &Tuck { vertex, measured, normal, corners, weights, strength } in &self.tucks {
            let gap_m = (interpolate(outer, corners, weights) - untucked[measured]).dot(normal);
            positions[vertex] -= normal * (CLEARANCE_M - gap_m).max(0.0) * strength;
        }
    }
}

/// A patch that is a fair share of its panel, as on a collar, stays.
fn drop_small_patches(is_bare: &mut [bool], triangles: &[[u32; 3]]) {
    let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let patches = topology::islands(
        is_bare.len(),
        edges.filter(|edge| edge.iter().all(|&v| is_bare[v as usize])),
    );
    let mut sizes = vec![0; patches.len()];
    for &patch in &patches {
        sizes[patch as usize] += 1;
    }
    let panels = topology::islands(is_bare.len(), triangles.iter().copied());
    let mut panel_sizes = vec![0; panels.len()];
    for &panel in &panels {
        panel_sizes[panel as usize] += 1;
    }
    for ((is_bare, patch), panel) in is_bare.iter_mut().zip(patches).zip(panels) {
        *is_bare &=
            sizes[patch as usize] >= SMALLEST_BARE_PATCH.min(panel_sizes[panel as usize] / 10);
    }
}
