//! Prepares the border of a scan to meet the character's own skin.
//!
//! Hair and cloth that reach in from there are not skin, and are left out. The skin that remains is
//! brought gradually to the measured tone, so that no edge shows however the room lit it. Its marks
//! and stubble stay.

use glam::{Vec2, Vec3, Vec4};

use super::aligned_scan::AlignedScan;
use super::tones::BLACK;
use super::unrolled::{CELLS, place};
use crate::landmarks::index;
use crate::mesh::colour::{luminance, mean_between_ranks};
use crate::mesh::{Grid, curve, smoothstep};

/// The brows, eyes, nose and mouth reach this far to each side of the nose tip, and below it,
const FEATURES_M: Vec2 = Vec2::new(0.066, 0.05);
/// and this far above the landmarks of the brows.
const OVER_BROWS_M: f32 = 0.005;
/// A brow is kept within the first distance of its middle line, however dark it is and whatever
/// touches it, and not beyond the second.
const BROW_M: [f32; 2] = [0.005, 0.008];
/// A fringe may hang this far below the features' top.
const FRINGE_M: f32 = 0.011;
/// Below the nose tip, what is dark is a beard and not the hair of the head.
const BEARD_LINE_M: f32 = 0.0;
/// Less than this share of a scan is a shadow, and not a head of hair.
const LEAST_HAIR: f32 = 0.01;
/// The side of a cheek keeps a grey sheen from the hall's lamps, which would look like a bruise. It begins
/// between these distances from the middle, ends between these heights, and is evened out by this share.
const SIDE_M: [f32; 2] = [0.035, 0.055];
const UNDER_EYES_M: [f32; 2] = [0.012, 0.025];
const SIDE_EVENING: f32 = 0.9;
/// Skin there that is redder than the tone by this share is flushed, and stays so.
const FLUSH: f32 = 0.12;
/// The stage shades the hollow under each eye again, so what the scan has of that shade would look like a bruise.
/// It is an ellipse with these radii, at this offset from the eye toward the nose and down.
const UNDER_EYE_RADII_M: Vec2 = Vec2::new(0.026, 0.016);
const UNDER_EYE_M: Vec2 = Vec2::new(0.004, 0.01);
const UNDER_EYE_EVENING: f32 = 0.65;
/// The eye and its rim keep their own colour.
const EYE_RADII_M: Vec2 = Vec2::new(0.014, 0.005);
/// The radii of the blurs, in cells, that part tone from marks, and over which tone is evened out.
const TONE_BLUR: usize = 1;
const EVENING_BLUR: usize = 8;

/// Lowers the scan's trust on hair and cloth, and sets its gains. Returns the colour of the hair, if
/// enough was seen.
pub fn prepare(aligned: &mut AlignedScan, nose_tip: Vec3, tone: Vec3) -> Option<Vec3> {
    let offsets: Vec<Vec3> = aligned.mesh.positions.iter().map(|point| point - nose_tip).collect();
    let [right, left] = index::BROWS.map(|mark| aligned.landmarks[mark].y);
    let top_m = right.max(left) - nose_tip.y + OVER_BROWS_M;
    // One on a rounded square about the features.
    let from_features = |offset: Vec3| {
        let flat = offset.truncate()
            / FEATURES_M.with_y(if offset.y > 0.0 { top_m } else { FEATURES_M.y });
        (flat * flat).length().sqrt().max(-offset.z / FEATURES_M.x)
    };

    let (mut skin, mut not_skin_sums) =
        (Grid::filled(CELLS, Vec4::ZERO), Grid::filled(CELLS, Vec2::ZERO));
    let mut cloth = Grid::filled(CELLS, 0.0_f32);
    let mut on_brows = on_brows(aligned);
    let (mut outside, mut hair) = (Vec::new(), Vec::new());
    for (vertex, &offset) in offsets.iter().enumerate() {
        let at = place(offset).round().as_ivec2();
        let Some(cell) = skin.index_of(at) else { continue };
        let ratio = (aligned.colour(vertex) + BLACK) / (tone + BLACK);
        // A cheek in shade keeps a third of its brightness, and a forehead half. Hair does not.
        let shade = if offset.y > top_m { 0.6 } else { 1.0 };
        let dark = smoothstep(shade, shade + 0.4, luminance(ratio).ln().abs());
        let dyed = smoothstep(0.5, 0.9, (ratio.z.max(ratio.y) / ratio.x).ln())
            * smoothstep(0.1, 0.3, ratio.max_element());
        on_brows[vertex] *= 1.0 - dyed;
        let is_outside = from_features(offset) > 1.0;
        let may_be_hair = on_brows[vertex] < 0.5
            && offset.y > if is_outside { BEARD_LINE_M } else { top_m - FRINGE_M };
        skin[cell] += ratio.extend(1.0) * (1.0 - dark.max(dyed)) * aligned.trust[vertex];
        not_skin_sums[cell] += Vec2::new(dyed.max(dark * f32::from(may_be_hair)), 1.0);
        cloth[cell] = cloth[cell].max(dyed);
        hair.extend(
            (is_outside && may_be_hair && dark > 0.9 && dyed < 0.1).then(|| aligned.colour(vertex)),
        );
        outside.extend(is_outside.then_some(at));
    }

    let not_skin =
        not_skin_sums.flood(outside, |sum| sum.x > 0.3 * sum.y).map(|cell| f32::from(*cell));
    let [just_clear, clear] =
        [1, 4].map(|blur| not_skin.blurred(blur).map(|share| smoothstep(0.2, 0.0, *share)));
    let from_edge =
        clear.zip(&not_skin_sums, |clear, sum| clear * sum.y.min(1.0)).blurred(EVENING_BLUR);
    let eyes = index::EYES.map(|eye| {
        (aligned.landmarks[eye.outer].midpoint(aligned.landmarks[eye.inner]) - nose_tip).truncate()
    });
    // With X toward the ear.
    let from_eye = |offset: Vec3| {
        (offset.truncate() - eyes[usize::from(offset.x > 0.0)]) * Vec2::new(offset.x.signum(), 1.0)
    };
    let under_eye = |offset: Vec3| {
        let from_hollow = (from_eye(offset) + UNDER_EYE_M) / UNDER_EYE_RADII_M;
        smoothstep(1.0, 0.55, from_hollow.length())
            * smoothstep(0.9, 1.3, (from_eye(offset) / EYE_RADII_M).length())
    };
    let near_cloth = cloth.blurred(1);
    let skin = skin.zip(&just_clear, |sum, clear| sum * clear).blurred(TONE_BLUR);
    for (vertex, offset) in offsets.into_iter().enumerate() {
        let (place, outward) = (place(offset), from_features(offset));
        let (skin, from_edge) = (skin.sample(place) + 0.005, from_edge.sample(place));
        let near_edge = smoothstep(1.0, 0.65, from_edge).max(smoothstep(0.8, 1.2, outward));
        let gain = skin.w / skin.truncate();
        let is_flushed = smoothstep(0.0, FLUSH, (gain.y / gain.x).ln());
        let on_side = smoothstep(SIDE_M[0], SIDE_M[1], offset.x.abs())
            * smoothstep(UNDER_EYES_M[1], UNDER_EYES_M[0], offset.y);
        let at_border = near_edge * smoothstep(0.55, 0.95, outward);
        let evening = at_border
            .max(SIDE_EVENING * on_side * (1.0 - is_flushed))
            .max(UNDER_EYE_EVENING * under_eye(offset));
        aligned.gains[vertex] = gain.powf(evening);
        let kept = just_clear.sample(place)
            * (1.0 - smoothstep(0.92, 1.05, outward) * (1.0 - clear.sample(place)));
        // The shadow under the edge of a hat is no brow.
        let on_brow = on_brows[vertex] * smoothstep(0.3, 0.1, near_cloth.sample(place));
        aligned.trust[vertex] *= kept.max(on_brow);
    }
    let is_enough = hair.len() as f32 > LEAST_HAIR * aligned.trust.len() as f32;
    mean_between_ranks(&hair, [0.2, 0.7]).filter(|_| is_enough)
}

/// How surely each vertex lies on a brow, from 0 to 1. The outer ends do not count, because a hat or
/// a scarf often covers them.
fn on_brows(aligned: &AlignedScan) -> Vec<f32> {
    let middles: [[Vec3; 4]; 2] = [0, 1].map(|side| {
        std::array::from_fn(|i| {
            aligned.landmarks[index::UPPER_BROWS[side][i + 1]]
                .midpoint(aligned.landmarks[index::LOWER_BROWS[side][i + 1]])
        })
    });
    let on_brow = |point: &Vec3| {
        let segments = middles.iter().flat_map(|line| line.array_windows());
        let gaps_m = segments.map(|segment| curve::distance_to_segment_m(*point, *segment));
        smoothstep(BROW_M[1], BROW_M[0], gaps_m.fold(f32::MAX, f32::min))
    };
    aligned.mesh.positions.iter().map(on_brow).collect()
}
