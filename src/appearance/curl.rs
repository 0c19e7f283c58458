//! How tightly hair curls, from its bulk and from the directions in its picture.

use glam::{IVec2, Vec2, Vec3};

use super::head_view::HeadView;
use super::length::HairLength;
use super::{Curl, Head, outline};
use crate::mesh::Grid;
use crate::mesh::colour::luminance;
use crate::mesh::sphere_map::{RadialField, direction_at};

/// Only curled hair stands this far out from the sides of the head.
const BULK_M: f32 = 0.021;
/// Strands are not resolved below this contrast, and then nothing is known of their direction.
const LEAST_CONTRAST: f32 = 0.1;
/// Below the first coherence, strands run every way. Above the second, they are combed side by side.
const TANGLED: f32 = 0.3;
const SLEEK: f32 = 0.5;

/// Bulk alone decides only where the strands could not be seen.
pub fn judge(coherence: Option<f32>, surface: &RadialField, length: &HairLength) -> Curl {
    let sides = [-80.0, 80.0].map(|around_deg| direction_at(Vec2::new(around_deg, 20.0)));
    let is_bulky = sides.iter().all(|direction| outline::thickness_m(surface, *direction) > BULK_M);
    let is_tangled = coherence.map_or(is_bulky, |coherence| coherence < TANGLED);
    let is_tall = outline::thickness_m(surface, Vec3::Y) > 1.4 * BULK_M;
    match length.head {
        _ if length.is_tied || coherence.is_some_and(|coherence| coherence > SLEEK) => {
            Curl::Straight
        }
        Head::Short if is_tangled => Curl::Coiled,
        Head::Short => Curl::Straight,
        Head::Chin if is_tangled && is_bulky && is_tall => Curl::Coiled,
        _ if is_tangled && is_bulky => Curl::Curly,
        _ if is_tangled || is_bulky => Curl::Wavy,
        _ => Curl::Straight,
    }
}

/// Whether hair is combed smooth. Cropped hair is as thin, but skin shows through it, so its `unlikeness`
/// to the skin is less.
pub fn is_sleek(coherence: Option<f32>, unlikeness: f32) -> bool {
    const OPAQUE: f32 = 3.5;
    match coherence {
        Some(coherence) if unlikeness < OPAQUE => coherence > SLEEK,
        Some(coherence) => coherence > TANGLED,
        None => unlikeness > OPAQUE,
    }
}

/// From 0 to 1: how far the gradients in each patch of hair agree, by their structure tensor. `None` if
/// no strands show.
pub fn coherence(view: &HeadView, hair: &Grid<bool>) -> Option<f32> {
    const PATCH: usize = 3;
    let brightness = view.colours.map(|colour| (luminance(*colour) + 0.01).ln());
    let inner = hair.map(|is_hair| f32::from(*is_hair)).blurred(1);
    let tensors = Grid::from_fn(hair.size(), |at: IVec2| {
        let gradient = brightness.gradient(at) * f32::from(inner.at(at) > 0.95);
        gradient.rotate(gradient).extend(gradient.length_squared())
    });
    let patches = tensors.blurred(PATCH);
    let (aligned, all) = patches.iter().fold((0.0, 0.0), |(aligned, all), patch| {
        (aligned + patch.truncate().length(), all + patch.z)
    });
    let cells = inner.iter().filter(|share| **share > 0.95).count();
    (cells > 200 && all > LEAST_CONTRAST.powi(2) * cells as f32).then(|| aligned / all)
}
