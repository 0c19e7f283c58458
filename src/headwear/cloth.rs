//! What hats and scarves share: their textures, and a loose end that sways.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2, Vec3};
use serde::Deserialize;

use crate::hair::{Binding, GrownRig, Headpiece, Scalp};
use crate::mesh::rays::RayCaster;
use crate::mesh::{Grid, Mesh, Surface, colour, curve, smoothstep};

const TEXTURE_SIZE: UVec2 = UVec2::new(512, 256);
const END_SIZE: UVec2 = UVec2::new(25, 28);
const END_JOINTS: usize = 6;

/// The surface of cloth at one place.
#[derive(Clone, Copy, Default)]
pub struct Relief {
    /// Of what is too fine for the mesh.
    pub height_m: f32,
    /// Multiplies the colour, to darken a seam or the bottom of a fold.
    pub shade: f32,
}

/// The end of a scarf or a wrap, which hangs free.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LooseEnd {
    path_mm: Vec<Vec3>,
    width_mm: f32,
    rig: String,
}

/// A piece of cloth of one linear colour. `relief` takes a texture coordinate.
pub fn piece(
    name: &str,
    mesh: Mesh,
    material: &'static str,
    dye: Vec3,
    relief: impl Fn(Vec2) -> Relief + Sync,
) -> Headpiece {
    let reliefs =
        Grid::par_from_fn(TEXTURE_SIZE, |at| relief((at.as_vec2() + 0.5) / TEXTURE_SIZE.as_vec2()));
    // Every piece closes on itself across its texture, so the slope at one side comes from the other.
    let width = TEXTURE_SIZE.x as i32;
    let heights = Grid::from_fn(TEXTURE_SIZE + 2 * UVec2::X, |at| {
        reliefs.at(at.with_x((at.x - 1).rem_euclid(width))).height_m
    });
    let texel_m = mesh.texture_span_m() / TEXTURE_SIZE.as_vec2();
    let normal = |at: IVec2| {
        colour::normal_texel(heights.gradient(at + IVec2::X) / texel_m * Vec2::new(-1.0, 1.0))
    };
    let normal_map = colour::picture(&Grid::par_from_fn(TEXTURE_SIZE, normal));
    let texture = Arc::new(colour::encode(&reliefs.map(|relief| dye * relief.shade)));
    let surface = Surface { name: name.into(), mesh, texture, cut_out: false };
    Headpiece { normal_map: Some(Arc::new(normal_map)), ..Headpiece::rigid(surface, material) }
}

impl LooseEnd {
    pub fn rig(&self) -> &str {
        &self.rig
    }

    /// It is gathered at the top, and opens into soft pleats. Its section is a flat loop, so that both of
    /// its sides are lit. All but its top lies over the cloth `under` it, which may be empty.
    pub fn make(
        &self,
        scalp: &Scalp,
        under: &Mesh,
        material: &'static str,
        dye: Vec3,
    ) -> Headpiece {
        let point = |share: f32| {
            let point = curve::spline(&self.path_mm, share) / 1000.0;
            let clearance_m = 0.028 * smoothstep(0.0, 0.3, share);
            scalp.off_trunk(scalp.head.cleared(point, 0.002 + 0.6 * clearance_m), clearance_m)
        };
        let mut path = Vec::from_iter(curve::shares(END_SIZE.y as usize).map(point));
        for _ in 0..6 {
            curve::smooth(&mut path);
        }
        let pleat = |uv: Vec2| (1.25 * TAU * (TAU * uv.x).cos() + 2.0 * uv.y).sin();
        let opened = |down: f32| smoothstep(-0.12, 0.6, down) * smoothstep(-0.01, 0.1, down);
        // The middle of its thickness, and the way out from there, at a place across and down it.
        let flat = |place: Vec2| {
            let side = 2.0 * place.x - 1.0;
            // The hem is cut on a slant.
            let share = place.y * (0.91 + 0.09 * side);
            let middle = curve::linear(&path, share);
            let along = curve::tangent(&path, (share * (path.len() - 1) as f32) as usize);
            let across = scalp.outward(middle).cross(along).normalize_or(Vec3::X);
            (middle + across * side * opened(place.y) * self.width_mm / 2000.0, along.cross(across))
        };
        let lift_m = lift_over(under, flat);
        let mesh = curve::sheet(END_SIZE, |uv| {
            let round = Vec2::from_angle(-TAU * uv.x.fract());
            let place = uv.with_x(0.5 + 0.5 * round.x);
            let (point, outward) = flat(place);
            let depth_m =
                0.0025 * round.y * smoothstep(1.0, 0.9, uv.y) + 0.0055 * pleat(*uv) * opened(uv.y);
            point + outward * (lift_m(place) + depth_m)
        });
        let binding = |uv: &Vec2| Binding {
            rig: Some((0, smoothstep(0.05, 0.25, uv.y))),
            ..Binding::default()
        };
        let bindings = mesh.uvs.iter().map(binding).collect();
        let chain = curve::resampled(&path[path.len() / 10..], END_JOINTS);
        let relief = |uv: Vec2| Relief { height_m: 0.0, shade: 0.94 + 0.08 * pleat(uv) };
        Headpiece {
            bindings,
            rigs: vec![GrownRig { name: self.rig.clone(), chains_m: vec![chain] }],
            ..piece("headwear2", mesh, material, dye, relief)
        }
    }
}

/// How far each place of a loose end must move outward to lie smoothly over `under`. `flat` gives the point
/// and the outward direction at a place.
fn lift_over(under: &Mesh, flat: impl Fn(Vec2) -> (Vec3, Vec3)) -> impl Fn(Vec2) -> f32 {
    const SIZE: UVec2 = UVec2::new(9, 28);
    const GAP_M: f32 = 0.011;
    /// The cloth is looked for within this distance.
    const REACH_M: f32 = 0.045;
    let (under, last) = (RayCaster::new(under), (SIZE - 1).as_vec2());
    let needed_m = Grid::from_fn(SIZE, |at| {
        let place = at.as_vec2() / last;
        let (point, outward) = flat(place);
        let hit = under.cast(point + outward * REACH_M, -outward, 2.0 * REACH_M);
        let gap_m = GAP_M * smoothstep(0.0, 0.25, place.y);
        hit.map_or(0.0, |hit| (REACH_M - hit.distance_m + gap_m).max(0.0))
    });
    let bridged = |lifts_m: Grid<f32>, _| lifts_m.blurred(1).zip(&needed_m, |a, b| a.max(*b));
    let lifts_m = (0..3).fold(needed_m.clone(), bridged).blurred(1);
    // Its top stays tucked in.
    move |place| lifts_m.sample(place * last) * smoothstep(0.0, 0.2, place.y)
}

/// From 0 to 1 and back, as `turns` goes from one whole number to the next: the section of a fold, with a
/// round crest and a sharp valley.
pub fn fold(turns: f32) -> f32 {
    let share = turns - turns.floor();
    (4.0 * share * (1.0 - share)).powf(0.7)
}
