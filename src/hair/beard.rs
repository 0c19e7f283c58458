//! Grows a beard and a moustache over those that the scan painted.

use glam::{Vec2, Vec3};

use super::atlas::{HairColour, Tile};
use super::strips::{Row, Strip, Strips};
use super::{Binding, Headpiece, Strands, any_way, signed_random};
use crate::mesh::{Mesh, corners, curve, interpolate, smoothstep};

/// The skin has a card for each so much of its area.
const AREA_M2: f32 = 6e-6;
/// The line between the lips, and its half width, on the unmorphed head.
const MOUTH_M: f32 = -0.03;
const MOUTH_HALF_WIDTH_M: f32 = 0.028;

/// A vertex of the head.
#[derive(Clone, Copy)]
pub struct BeardRoot {
    pub unmorphed: Vec3,
    pub normal: Vec3,
    /// From 0 to 1: how thickly hair grows on it.
    pub density: f32,
}

/// `roots` has one item for each vertex of `head`. Each card follows the skin at its root.
pub fn grow_beard(head: &Mesh, roots: &[BeardRoot], colour: HairColour) -> Option<Headpiece> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut strips = Strips::new(Strands::Straight);
    let (mut owed, mut cards) = (0.0, 0);
    for &triangle in &head.triangles {
        let [a, b, c] = corners(&head.positions, triangle);
        let root = roots[triangle[0] as usize];
        // Where it thins, each card has few hairs. There are more of them, or they would show as tufts.
        let share = smoothstep(0.1, 0.5, root.density) * (1.0 + smoothstep(1.0, 0.8, root.density));
        owed += (b - a).cross(c - a).length() / 2.0 / AREA_M2 * share;
        while owed >= 1.0 {
            let weights = any_way(&mut random).abs() + 0.01;
            let point = interpolate(&head.positions, triangle, weights / weights.element_sum());
            strips.add(card(point, root, triangle[0] as usize, &mut random));
            (owed, cards) = (owed - 1.0, cards + 1);
        }
    }
    (cards > 0).then(|| strips.finish("beard", "coiled-hair", colour))
}

fn card(point: Vec3, root: BeardRoot, vertex: usize, random: &mut fastrand::Rng) -> Strip {
    let BeardRoot { unmorphed, normal, density } = root;
    // A moustache is trimmed to the lip, and the cheeks are kept shorter than the chin.
    let over_mouth = unmorphed.y > MOUTH_M && unmorphed.x.abs() < MOUTH_HALF_WIDTH_M;
    let full_m = match over_mouth {
        true => (unmorphed.y - MOUTH_M - 0.003).clamp(0.003, 0.009),
        false => 0.008 + 0.009 * smoothstep(-0.02, -0.065, unmorphed.y),
    };
    let length_m = full_m * (0.8 + 0.2 * density) * (1.0 + 0.25 * signed_random(random));
    let aside = unmorphed.x * if over_mouth { 24.0 } else { -4.0 };
    // Under the jaw, down is out of the skin, so it lies toward the throat.
    let combed = Vec3::new(aside, -1.0, 0.25 + normal.y.min(0.0)) + 0.3 * any_way(random);
    let along = combed.reject_from_normalized(normal).normalize_or(Vec3::NEG_Y);
    let from_lips = smoothstep(0.015, 0.04, unmorphed.truncate().distance(Vec2::Y * MOUTH_M));
    let lift = (0.3 + 0.4 * random.f32()) * (0.5 + 0.5 * from_lips);
    let across = (normal.cross(along) + normal * 0.5 * signed_random(random)) * 0.003;
    // On a cheek it begins above its place, so that single hairs lie over the upper edge of the paint.
    let on_cheek = smoothstep(-0.045, -0.025, unmorphed.y) * f32::from(!over_mouth);
    let point = point + (normal * 0.001 - along * 0.8 * length_m) * on_cheek;
    let row = |share: f32| Row {
        point: point + (along * share + normal * lift * share * (1.0 - 0.35 * share)) * length_m,
        across,
        normal,
        openness: 0.7 + 0.3 * share,
        binding: Binding { skin: Some((vertex, 1.0)), ..Binding::default() },
    };
    let rows = curve::shares(3).map(row).collect();
    // It thins out to single hairs at its edges.
    let tile = match density + 0.2 * signed_random(random) {
        ..0.85 => Tile::Strays,
        ..1.0 => Tile::Wisps,
        _ => Tile::Sparse(random.bool()),
    };
    Strip { rows, is_tube: false, tile, last_level: 1 + random.usize(..2) }
}
