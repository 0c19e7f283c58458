//! Grows eyebrows, for a face that has none of its own: the host's, or one on which glasses or a fringe hid them.

use glam::Vec3;

use super::atlas::{HairColour, Tile};
use super::strips::{Row, Strip, Strips};
use super::{Binding, Headpiece, Scalp, Strands, signed_random};
use crate::mesh::{curve, nearest, smoothstep};

const CARDS: usize = 96;
/// The landmarks lie high on a brow, by this share of its half height.
const LOWERED: f32 = 0.75;
const LENGTH_M: f32 = 0.0075;
const WIDTH_M: f32 = 0.0034;
/// The height of a brow from its outer end to its inner end, as a share of that between its landmarks.
const FULLNESS: [f32; 5] = [0.2, 0.75, 1.0, 1.1, 0.9];

/// `edges` holds the upper and the lower edge of each brow, from its outer end to its inner end.
pub fn grow_brows(scalp: &Scalp, edges: [[[Vec3; 5]; 2]; 2], colour: Vec3) -> Headpiece {
    let mut random = fastrand::Rng::with_seed(1);
    let mut strips = Strips::new(Strands::Straight);
    for [upper, lower] in edges {
        let middle =
            |share: f32| curve::spline(&upper, share).midpoint(curve::spline(&lower, share));
        for inward in curve::shares(CARDS).map(|share| 0.03 + 0.97 * share) {
            let height = signed_random(&mut random);
            let upward = curve::spline(&upper, inward) - middle(inward);
            let root = middle(inward)
                + upward * (0.8 * height * curve::linear(&FULLNESS, inward) - LOWERED);
            // The innermost hairs stand up. The others lie outward, and lean toward the middle line.
            let lean = 0.5 * smoothstep(0.7, 1.0, inward) - 0.15 * height
                + 0.1 * signed_random(&mut random);
            let along = ((middle(inward - 0.1) - middle(inward + 0.05)).normalize_or_zero()
                + Vec3::Y * lean)
                .normalize();
            let vertex = nearest(scalp.vertices, root);
            // The skull's field is too coarse to hold the ridge of the brow.
            let ridge_m =
                vertex.map_or(0.0, |vertex| scalp.skull.height_m(scalp.vertices[vertex]).max(0.0));
            let skin = vertex.map(|vertex| (vertex, 1.0));
            let row = |share: f32| {
                let direction = scalp.skull.direction(root + along * LENGTH_M * share);
                Row {
                    point: scalp.skull.point(direction, ridge_m + 0.0014 + 0.0006 * share),
                    across: direction.cross(along) * WIDTH_M / 2.0,
                    normal: direction,
                    openness: 1.0,
                    binding: Binding { skin, ..Binding::default() },
                }
            };
            let tile = if height.abs() < 0.4 { Tile::Sparse(false) } else { Tile::Wisps };
            strips.add(Strip {
                rows: curve::shares(3).map(row).collect(),
                is_tube: false,
                tile,
                last_level: 3,
            });
        }
    }
    Headpiece { material: "brows", ..strips.finish("brows", HairColour::plain(colour)) }
}
