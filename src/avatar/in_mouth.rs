//! The pack's teeth and tongue, moved and shaded so that they suit a smile on any face.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use super::{Part, Role};
use crate::character::{Character, Garment, Influence, Worn};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Grid, Mesh, Surface, centroid, colour, smoothstep, topology};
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
const WIDENING: f32 = 0.08;
/// The share of the sky that the front of the mouth sees.
const OPENNESS: f32 = 0.85;
/// The pack's tongue lies against the lip, where it would look like a second one.
const TONGUE_SET_BACK_M: Vec3 = Vec3::new(0.0, -0.002, -0.006);
/// The pack's upper teeth are pointed from between these distances to the side. They lose this much of their
/// tips, or the canines would look like fangs.
const POINTED_FROM_M: Range<f32> = 0.011..0.016;
const TIP_M: f32 = 0.0017;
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
        let blunting_m = blunting_m(&mesh, bite_m);
        Ok([
            Self::new(character, teeth, bite_m, |vertex| Vec3::Y * blunting_m[vertex]),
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
        let texture = colour::encode(&self.colours.map(|colour| colour * tint)).into();
        let surface = Surface {
            name: name.into(),
            mesh: self.worn.piece.at(positions),
            texture,
            cut_out: false,
        };
        // The reflection fades with depth too. The sky's would make the back teeth look like fillings.
        let finish = self.light.iter().map(|light| Vec2::X * (light * light - 1.0)).collect();
        Part { finish, ..Part::new(Role::Interior, surface, material, self.influences.clone()) }
            .with_occlusion(Occlusion::even(OPENNESS))
    }
}

/// How far each vertex of the teeth is raised. Each tooth is an island of the mesh, and so are the gums.
fn blunting_m(teeth: &Mesh, bite_m: f32) -> Vec<f32> {
    /// The tip of an upper tooth is less than this below the bite. A lower one reaches further down.
    const UPPER_M: f32 = 0.006;
    let welded = topology::weld(&teeth.positions);
    let triangles = teeth.triangles.iter().map(|triangle| crate::mesh::corners(&welded, *triangle));
    let islands = topology::islands(welded.len(), triangles);
    let island_of = |vertex: usize| islands[welded[vertex] as usize] as usize;
    let mut tips = vec![Vec3::MAX; welded.len()];
    for (vertex, point) in teeth.positions.iter().enumerate() {
        let tip = &mut tips[island_of(vertex)];
        *tip = if point.y < tip.y { *point } else { *tip };
    }
    let rise_m = |(vertex, point): (usize, &Vec3)| {
        let tip = tips[island_of(vertex)];
        let lost_m = TIP_M
            * smoothstep(POINTED_FROM_M.start, POINTED_FROM_M.end, tip.x.abs())
            * f32::from(tip.y > bite_m - UPPER_M);
        lost_m * smoothstep(2.0 * TIP_M, 0.0, point.y - tip.y)
    };
    teeth.positions.iter().enumerate().map(rise_m).collect()
}
