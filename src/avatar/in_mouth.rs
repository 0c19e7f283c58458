//! The pack's teeth and tongue, moved and shaded so that they suit a smile on any face.

use std::ops::Range;
use std::sync::Arc;

use glam::{FloatExt, UVec2, Vec2, Vec3};

use super::body_parts::opaque;
use super::{Part, Role};
use crate::character::{Character, Garment, Influence, Worn};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Aabb, Buckets, Grid, Mesh, centroid, colour, smoothstep, topology};
use crate::pack::PackError;
use crate::render::Material;

/// The pack's teeth touch the inside of the lips. They are set back to clear thinner lips, and a smile.
pub const SET_BACK_M: Vec3 = Vec3::new(0.0, 0.0, -0.006);
/// What lies below the bite is set back further, as a grin draws the fold under the lip tight against it.
const OVERJET_M: Vec3 = Vec3::new(0.0, 0.0, -0.0045);
/// Over this distance from the bite the gums are set back further still, to clear the fold under a full lip.
const GUMS_M: Range<f32> = 0.009..0.022;
const GUMS_SET_BACK_M: Vec3 = Vec3::new(0.0, 0.0, -0.011);
/// The light in the mouth falls by a factor of e over this depth.
const DARKENING_M: f32 = 0.02;
/// Red falls more slowly, as the light there has been reflected by the lining.
const DARKENING_POWERS: Vec3 = Vec3::new(0.75, 1.0, 1.15);
/// The gums and the tongue lie in the shade of the lips, which takes this share of their light.
const FLESH_SHADE: f32 = 0.6;
/// The arch is widened by this share, so that teeth fill a smile to its corners.
const WIDENING: f32 = 0.04;
/// The share of the sky that the front of the mouth sees.
const OPENNESS: f32 = 0.85;
/// The pack's tongue lies against the lip, where it would look like a second one.
const TONGUE_SET_BACK_M: Vec3 = Vec3::new(0.0, -0.002, -0.006);
/// The pack's upper teeth are round, and pointed from between these distances to the side. Round ones lose the
/// first length of their tips and pointed ones the second, or they would look like pebbles and fangs.
const POINTED_FROM_M: Range<f32> = 0.011..0.016;
const TIPS_M: [f32; 2] = [0.0011, 0.0018];
/// Each is then made this much longer, and wider by this share, which closes the gaps.
const LENGTHENING_M: f32 = 0.0012;
const CROWDING: f32 = 0.1;
/// How far the normals of the teeth are turned toward that of their arch.
const FLATTENING: f32 = 0.65;
const TEXTURE_SIZE: UVec2 = UVec2::splat(256);

pub struct InMouth {
    pub worn: Arc<Worn>,
    influences: Vec<Influence>,
    /// For each vertex: how it is moved, and the share of the light that gets as deep as it is.
    offsets_m: Vec<Vec3>,
    light: Vec<f32>,
    /// Darkened by that share.
    colours: Grid<Vec3>,
}

impl InMouth {
    pub fn teeth_and_tongue(
        character: &Character,
        teeth: &Garment,
        tongue: &Garment,
    ) -> Result<[Self; 2], PackError> {
        let [teeth, tongue] = [character.wear(teeth)?, character.wear(tongue)?];
        let mesh = teeth.piece.on(character.rest());
        let bite_m = centroid(mesh.positions.iter().copied()).y;
        let moves_m = moves_to_even_row_m(&mesh, bite_m);
        Ok([
            Self::new(character, teeth, bite_m, |vertex| moves_m[vertex]),
            Self::new(character, tongue, bite_m, |_| TONGUE_SET_BACK_M),
        ])
    }

    /// `bite_m` is the height at which the teeth meet. `further_m` moves a vertex more than all of them are moved.
    fn new(
        character: &Character,
        worn: Arc<Worn>,
        bite_m: f32,
        further_m: impl Fn(usize) -> Vec3,
    ) -> Self {
        let mesh = worn.piece.on(character.rest());
        let front_m = mesh.positions.iter().map(|point| point.z).fold(f32::MIN, f32::max);
        let light = Vec::from_iter(
            mesh.positions.iter().map(|point| ((point.z - front_m) / DARKENING_M).exp()),
        );
        let (light_map, texture) = (mesh.paint(TEXTURE_SIZE, &light), worn.texture());
        let colours = Grid::from_fn(TEXTURE_SIZE, |at| {
            let uv = (at.as_vec2() + 0.5) / TEXTURE_SIZE.as_vec2();
            let colour = colour::sample_texture(&texture, uv).truncate();
            let is_flesh = smoothstep(0.75, 0.5, colour.y / colour.x.max(1e-4));
            colour
                * (1.0 - FLESH_SHADE * is_flesh)
                * DARKENING_POWERS.map(|power| light_map.at(at).powf(power))
        });
        let offset_m = |(vertex, point): (usize, &Vec3)| {
            SET_BACK_M
                + OVERJET_M * smoothstep(-0.002, -0.006, point.y - bite_m)
                + GUMS_SET_BACK_M * smoothstep(GUMS_M.start, GUMS_M.end, (point.y - bite_m).abs())
                + Vec3::X * WIDENING * point.x
                + further_m(vertex)
        };
        Self {
            influences: worn.piece.points.influences(&character.figure),
            offsets_m: mesh.positions.iter().enumerate().map(offset_m).collect(),
            worn,
            light,
            colours,
        }
    }

    pub fn vertex_on(&self, vertex: usize, shape: &[Vec3]) -> Vec3 {
        self.worn.piece.points.one_on(vertex, shape) + self.offsets_m[vertex]
    }

    pub fn part(&self, name: &str, shape: &[Vec3], tint: Vec3, material: Material) -> Part {
        let positions =
            (0..self.offsets_m.len()).map(|vertex| self.vertex_on(vertex, shape)).collect();
        let texture = colour::encode(&self.colours.map(|colour| colour * tint));
        let surface = opaque(name, self.worn.piece.at(positions), texture);
        // The reflection fades with depth too. The sky's would make the back teeth look like fillings.
        let finish = self.light.iter().map(|light| Vec2::X * (light * light - 1.0)).collect();
        Part { finish, ..Part::new(Role::Interior, surface, material, self.influences.clone()) }
            .with_occlusion(Occlusion::even(OPENNESS))
    }
}

/// Shades the teeth more as one arch, so that no dark line lies round each.
pub fn flatten_normals(teeth: &mut Part) {
    let middle = centroid(teeth.surface.mesh.positions.iter().copied());
    for (normal, point) in teeth.normals.iter_mut().zip(&teeth.surface.mesh.positions) {
        let outward =
            ((point - middle).with_y(0.0).normalize_or_zero() + Vec3::Z).normalize_or(Vec3::Z);
        *normal = normal.lerp(outward, FLATTENING).normalize_or(outward);
    }
}

/// How far each vertex of the teeth is moved, so that the upper ones make an even row. Each tooth is an island of
/// the mesh, and so are the gums.
fn moves_to_even_row_m(teeth: &Mesh, bite_m: f32) -> Vec<Vec3> {
    /// The tip of an upper tooth is less than this below the bite. A lower one reaches further down.
    const UPPER_M: f32 = 0.006;
    let welded = topology::weld(&teeth.positions);
    let triangles = teeth.triangles.iter().map(|triangle| crate::mesh::corners(&welded, *triangle));
    let islands = topology::islands(welded.len(), triangles);
    let island_of = |vertex: usize| islands[welded[vertex] as usize] as usize;
    let by_island =
        Buckets::new(welded.len(), (0..welded.len()).map(|vertex| (island_of(vertex), vertex)));
    let mut moves_m = vec![Vec3::ZERO; welded.len()];
    for tooth in (0..welded.len()).map(|island| by_island.of(island)) {
        let Aabb { low, high } = Aabb::around(tooth.iter().map(|&vertex| teeth.positions[vertex]));
        let middle = low.midpoint(high);
        let pointed = smoothstep(POINTED_FROM_M.start, POINTED_FROM_M.end, middle.x.abs());
        let lost_m = TIPS_M[0].lerp(TIPS_M[1], pointed);
        for &vertex in tooth.iter().filter(|_| low.y > bite_m - UPPER_M) {
            let point = teeth.positions[vertex];
            moves_m[vertex] = (point - middle).with_y(0.0) * CROWDING
                + Vec3::Y
                    * (lost_m * smoothstep(2.0 * lost_m, 0.0, point.y - low.y)
                        - LENGTHENING_M * smoothstep(high.y, low.y, point.y));
        }
    }
    moves_m
}
