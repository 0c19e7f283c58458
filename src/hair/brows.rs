//! Grows eyebrows, for a face that has none of its own: the host's, or one on which glasses or a fringe hid them.
//!
//! Each is one card, whose picture is drawn hair by hair. Many small cards would each show as a dash.

use std::sync::{Arc, LazyLock};

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::{Binding, Headpiece, Scalp, signed_random};
use crate::mesh::{Grid, Mesh, Surface, colour, curve, nearest, smoothstep};

const CARD_SIZE: UVec2 = UVec2::new(15, 5);
const CARD_HEIGHT_M: f32 = 0.017;
/// The card goes on beyond each end of the landmarks, by this share of their length.
const MARGIN: f32 = 0.1;
/// The landmarks lie high on a brow, by this share of its half height.
const LOWERED: f32 = 0.75;
const OVER_SKIN_M: f32 = 0.0013;

/// The picture runs from the outer end to the inner end, and its texels are about square.
const PICTURE_SIZE: UVec2 = UVec2::new(320, 96);
const HAIRS: usize = 620;
const HAIR_PX: f32 = 30.0;
/// The half height of a brow from its outer end to its inner end, as a share of the picture's height.
const FULLNESS: [f32; 6] = [0.02, 0.12, 0.18, 0.21, 0.22, 0.17];
/// The opacity of one hair, and of the shade between the hairs.
const HAIR_ALPHA: f32 = 0.75;
const SHADE_ALPHA: f32 = 0.55;

/// `edges` holds the upper and the lower edge of each brow, from its outer end to its inner end.
pub fn grow_brows(scalp: &Scalp, edges: [[[Vec3; 5]; 2]; 2], linear: Vec3) -> Headpiece {
    static ALPHAS: LazyLock<Grid<f32>> = LazyLock::new(draw);
    let mut mesh = Mesh::default();
    for [upper, lower] in edges {
        mesh.append(&card(scalp, upper, lower));
    }
    let binding = |point: &Vec3| Binding {
        skin: nearest(scalp.vertices, *point).map(|vertex| (vertex, 1.0)),
        ..Binding::default()
    };
    let bindings = mesh.positions.iter().map(binding).collect();
    let normals = mesh.positions.iter().map(|point| scalp.skull.direction(*point)).collect();
    let [red, green, blue] = colour::srgb_from_linear(linear);
    let texture = colour::picture(&ALPHAS.map(|alpha| [red, green, blue, (255.0 * alpha) as u8]));
    let surface = Surface { name: "brows".into(), mesh, texture: Arc::new(texture), cut_out: true };
    Headpiece { bindings, normals, ..Headpiece::rigid(surface, "brows") }
}

fn card(scalp: &Scalp, upper: [Vec3; 5], lower: [Vec3; 5]) -> Mesh {
    let middles: [Vec3; 5] =
        std::array::from_fn(|mark| lower[mark].lerp(upper[mark], 0.5 * (1.0 - LOWERED)));
    let middle = |share: f32| {
        let within = share.clamp(0.0, 1.0);
        let [before, after] =
            [-0.1, 0.1].map(|step| curve::spline(&middles, (within + step).clamp(0.0, 1.0)));
        curve::spline(&middles, within) + (after - before) * (share - within) / 0.1
    };
    let mut card = curve::sheet(CARD_SIZE, |uv| {
        let point =
            middle(uv.x * (1.0 + 2.0 * MARGIN) - MARGIN) + Vec3::Y * CARD_HEIGHT_M * (0.5 - uv.y);
        // The skull's field is too coarse to hold the ridge of the brow.
        let ridge_m = nearest(scalp.vertices, point)
            .map_or(0.0, |vertex| scalp.skull.height_m(scalp.vertices[vertex]).max(0.0));
        scalp.skull.point(scalp.skull.direction(point), ridge_m + OVER_SKIN_M)
    });
    if middles[0].x > middles[4].x {
        card.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    card
}

/// The opacity of each texel.
fn draw() -> Grid<f32> {
    let size = PICTURE_SIZE.as_vec2();
    let margin_px = size.x * MARGIN / (1.0 + 2.0 * MARGIN);
    let length_px = size.x - 2.0 * margin_px;
    let half_height_px = |inward: f32| size.y * curve::spline(&FULLNESS, inward.clamp(0.0, 1.0));
    let mut alphas = Grid::from_fn(PICTURE_SIZE, |at| {
        let inward = (at.x as f32 - margin_px) / length_px;
        let from_middle = (at.y as f32 - size.y / 2.0).abs() / half_height_px(inward);
        SHADE_ALPHA
            * smoothstep(1.4, 0.4, from_middle)
            * smoothstep(-0.05, 0.2, inward)
            * smoothstep(1.05, 0.8, inward)
    });
    let mut random = fastrand::Rng::with_seed(1);
    for share in curve::shares(HAIRS) {
        // The outer end is narrow, so it needs fewer.
        let inward = 0.04 + 0.98 * share.powf(0.8);
        let down = signed_random(&mut random);
        // The innermost hairs stand up. The others lie outward, and lean toward the middle line.
        let standing = smoothstep(0.65, 1.05, inward);
        let rise_rad = 0.1 + standing + 0.35 * down + 0.12 * signed_random(&mut random);
        let root = Vec2::new(
            margin_px + inward * length_px,
            size.y / 2.0 + half_height_px(inward) * (down + 0.2 + 0.3 * standing),
        );
        let hair_px = HAIR_PX * (0.6 + 0.4 * random.f32()) * (1.0 - 0.4 * standing);
        draw_hair(&mut alphas, root, rise_rad, hair_px, HAIR_ALPHA * (1.0 - 0.5 * standing));
    }
    alphas
}

/// A hair that thins toward its tip, and bends to lie flatter.
fn draw_hair(alphas: &mut Grid<f32>, root: Vec2, rise_rad: f32, length_px: f32, alpha: f32) {
    let mut at = root;
    for grown in curve::shares(length_px as usize) {
        at -= Vec2::from_angle(rise_rad * (1.0 - 0.5 * grown));
        let strength = alpha * smoothstep(0.0, 0.15, grown) * (1.0 - grown * grown);
        for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let texel = at.floor().as_ivec2() + corner;
            let cover = (1.0 - (texel.as_vec2() - at).abs()).element_product();
            if let Some(index) = alphas.index_of(texel) {
                alphas[index] += (1.0 - alphas[index]) * strength * cover;
            }
        }
    }
}
