//! Prepares the outskirts of a scan to meet the character's own skin.
//!
//! Hair and cloth there are not skin, and are left out. The skin that remains is brought gradually to
//! the measured tone, so that no edge shows however the room lit it. Its marks and stubble stay.

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::target::Target;
use crate::landmarks::index;
use crate::mesh::colour::luminance;
use crate::mesh::{Grid, smoothstep};

/// Cells around the head and up it, each about 4 mm wide.
const CELLS: UVec2 = UVec2::new(80, 64);
const REACH: Vec2 = Vec2::new(1.9, 0.13);
/// The head's upright axis is this far behind the nose tip.
const AXIS_M: f32 = 0.1;
/// The brows, eyes, nose and mouth are never changed. They reach this far to each side of the nose
/// tip, and below it,
const FEATURES_M: Vec2 = Vec2::new(0.066, 0.05);
/// and this far above the landmarks of the brows.
const OVER_BROWS_M: f32 = 0.005;
/// Below this height, what is dark is a beard and not the hair of the head.
const BEARD_LINE_M: f32 = 0.005;
/// Added to colours before they are divided, so that two blacks are alike.
const BLACK: f32 = 0.003;
/// The radii of the blurs, in cells, that part tone from marks, and over which tone is evened out.
const TONE_BLUR: usize = 2;
const EVENING_BLUR: usize = 4;

/// Lowers the scan's trust on hair and cloth, and sets its gains.
pub fn prepare(target: &mut Target, nose_tip: Vec3, tone: Vec3) {
    let offsets: Vec<Vec3> = target.mesh.positions.iter().map(|point| point - nose_tip).collect();
    let [right, left] = index::BROWS.map(|mark| target.landmarks[mark].y);
    let top_m = right.max(left) - nose_tip.y + OVER_BROWS_M;
    // One on a rounded square about the features.
    let from_features = |offset: Vec3| {
        let height_m = if offset.y > 0.0 { top_m } else { FEATURES_M.y };
        let flat = offset.truncate() / Vec2::new(FEATURES_M.x, height_m);
        (flat * flat).length().sqrt().max(-offset.z / FEATURES_M.x)
    };
    let (mut skin, mut kept) = (Grid::filled(CELLS, Vec4::ZERO), Grid::filled(CELLS, Vec2::ZERO));
    for (vertex, offset) in offsets.iter().enumerate() {
        let Some(cell) = skin.index_of(place(*offset).round().as_ivec2()) else { continue };
        let ratio = (target.colour(vertex) + BLACK) / (tone + BLACK);
        // A cheek in shade keeps a third of its brightness, and a forehead half. Hair does not.
        let shade = if offset.y > top_m { 0.6 } else { 1.0 };
        let unlike = smoothstep(shade, shade + 0.4, luminance(ratio).ln().abs());
        let dyed = smoothstep(0.8, 1.2, (ratio.max_element() / ratio.min_element()).ln());
        let above_beard = smoothstep(BEARD_LINE_M - 0.02, BEARD_LINE_M, offset.y);
        let foreign =
            dyed.max(unlike * above_beard) * smoothstep(0.95, 1.05, from_features(*offset));
        skin[cell] += ratio.extend(1.0) * (1.0 - unlike.max(dyed)) * target.trust[vertex];
        kept[cell] += Vec2::new(1.0 - foreign, 1.0);
    }
    let share = |sum: &Vec2| sum.x / sum.y.max(1e-3);
    let clear = kept.blurred(2).map(|sum| smoothstep(0.78, 1.0, share(sum)));
    let inland = clear.zip(&kept, |clear, sum| clear * sum.y.min(1.0)).blurred(EVENING_BLUR);
    let skin = skin.zip(&clear, |sum, clear| sum * clear).blurred(TONE_BLUR);
    for (vertex, offset) in offsets.into_iter().enumerate() {
        let (place, outward) = (place(offset), from_features(offset));
        let (skin, inland) = (skin.sample(place) + 0.02, inland.sample(place));
        let near_edge = smoothstep(1.0, 0.65, inland).max(smoothstep(1.0, 1.4, outward));
        let evened = near_edge * smoothstep(0.55, 0.95, outward);
        target.gains[vertex] = (skin.w / skin.truncate()).powf(evened);
        target.trust[vertex] *= 1.0 - smoothstep(0.92, 1.05, outward) * (1.0 - clear.sample(place));
    }
}

fn place(offset: Vec3) -> Vec2 {
    let unrolled = Vec2::new(offset.x.atan2(offset.z + AXIS_M), offset.y);
    (0.5 + 0.5 * unrolled / REACH) * CELLS.as_vec2()
}
