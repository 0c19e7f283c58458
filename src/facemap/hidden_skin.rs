//! Takes glasses, a fringe that reaches the brows, and hair that hangs beside the cheeks out of a scan.
//!
//! They stand off the face, so each view has painted them in a different place, and lenses have tinted
//! and bent what is behind them. All of that skin is left to the character's own, with the brows.

use glam::{Vec2, Vec3};

use super::aligned_scan::AlignedScan;
use crate::appearance::{Appearance, Frames, Head};
use crate::landmarks::index::{BROWS, EYES, NOSE_TIP};
use crate::mesh::{centroid, smoothstep};

/// A fringe that ends lower than this over the brows is mixed with them, and is faded out between these
/// heights over the eyes. It misleads the landmarks of the brows.
const OVER_BROWS_M: f32 = 0.007;
const OVER_EYES_M: [f32; 2] = [0.004, 0.008];
/// For frames that were not measured.
const USUAL_LENS_MM: Vec2 = Vec2::new(52.0, 40.0);
/// Beyond a rim, its pictures and its shadow fade out between these distances.
const MARGIN_M: [f32; 2] = [0.008, 0.016];
/// The arms and the brows lie in a band, which has its middle this far above the eyes and fades out between
/// these distances from it.
const BAND_MIDDLE_M: f32 = 0.011;
const BAND_M: [f32; 2] = [0.021, 0.031];
/// Hanging hair is mixed with the cheeks from between these distances behind the nose tip, and to each side.
const BESIDE_CHEEKS_M: [[f32; 2]; 2] = [[0.048, 0.064], [0.04, 0.05]];

/// Returns whether the brows were taken out.
pub fn remove(aligned: &mut AlignedScan, seen: &Appearance) -> bool {
    if matches!(seen.head, Head::Chin | Head::Shoulder | Head::Long) && !seen.tied && !seen.beard {
        let (nose_tip, [behind_m, aside_m]) = (aligned.landmarks[NOSE_TIP], BESIDE_CHEEKS_M);
        hide(aligned, |point| {
            smoothstep(behind_m[0], behind_m[1], nose_tip.z - point.z)
                * smoothstep(aside_m[0], aside_m[1], (point.x - nose_tip.x).abs())
        });
    }
    if seen.glasses {
        let scale = aligned.figure_from_scan.x_axis.length();
        remove_glasses(aligned, seen.frames.map(|frames| frames.scaled(scale)));
        return true;
    }
    let brows_m = centroid(BROWS.map(|mark| aligned.landmarks[mark])).y;
    let reaches_brows = |[edge_mm, _]: [f32; 2]| {
        let edge =
            aligned.figure_from_scan.transform_point3(Vec3::new(0.0, edge_mm / 1000.0, -0.02));
        edge.y < brows_m + OVER_BROWS_M
    };
    if !seen.fringe || !seen.hairline_mm.is_some_and(reaches_brows) {
        return false;
    }
    let eyes_m = centroid(EYES.map(|eye| aligned.landmarks[eye.outer])).y;
    hide(aligned, |point| smoothstep(OVER_EYES_M[0], OVER_EYES_M[1], point.y - eyes_m));
    true
}

/// `hidden` says from 0 to 1 how surely a point is not skin.
fn hide(aligned: &mut AlignedScan, hidden: impl Fn(&Vec3) -> f32) {
    for (trust, point) in aligned.trust.iter_mut().zip(&aligned.mesh.positions) {
        *trust *= 1.0 - hidden(point);
    }
    for (is_hidden, point) in aligned.hidden_landmarks.iter_mut().zip(&aligned.landmarks) {
        *is_hidden |= hidden(point) > 0.5;
    }
}

/// A rim or a reflection can pass for a lid, so both eyes are opened as far as the wider.
fn open_eyes_alike(landmarks: &mut [Vec3]) {
    for along in 0..EYES[0].upper_lid.len() {
        let lids = EYES.map(|eye| [eye.upper_lid[along], eye.lower_lid[along]]);
        let [right_m, left_m] = lids.map(|[upper, lower]| landmarks[upper].y - landmarks[lower].y);
        for [upper, lower] in lids {
            landmarks[upper].y = landmarks[lower].y + right_m.max(left_m);
        }
    }
}

/// `frames` are at the figure's size.
fn remove_glasses(aligned: &mut AlignedScan, frames: Option<Frames>) {
    let [right, left] = EYES.map(|eye| centroid(eye.rim().map(|mark| aligned.landmarks[mark])));
    let radii_m = frames.map_or(USUAL_LENS_MM, |frames| frames.lens_mm.max(Vec2::ONE)) / 2000.0;
    let middle = right.midpoint(left).truncate();
    let centre =
        Vec2::new((left.x - right.x) / 2.0, -frames.map_or(0.0, |frames| frames.drop_mm / 1000.0));
    let hidden = |point: &Vec3| {
        let offset = point.truncate() - middle;
        let from_lens = (offset.with_x(offset.x.abs()) - centre).abs() - radii_m + 0.006;
        let beyond_m = from_lens.max(Vec2::ZERO).length() - 0.006;
        let band = smoothstep(BAND_M[1], BAND_M[0], (offset.y - BAND_MIDDLE_M).abs());
        smoothstep(MARGIN_M[1], MARGIN_M[0], beyond_m).max(band)
    };
    hide(aligned, hidden);
    open_eyes_alike(&mut aligned.landmarks);
}
