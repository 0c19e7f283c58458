//! Measures what people know themselves by, besides the face: hair, a covering, glasses and a beard.
//!
//! It looks at the whole head in up to four frames of the scan, from the front, the sides and above, with
//! rules about colour and depth. It uses no trained model, so it is quick and can be explained, but it is
//! only a first guess. `docs/look-alike.md` has the rules.
//!
//! It works in the face's frame, scaled to a face of the usual size, so that one rule serves a child too.

mod colouring;
mod covering;
mod curl;
mod description;
mod glasses;
mod hairline;
mod head_view;
mod length;
mod outline;
mod segmentation;
mod snapshots;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

pub use self::colouring::{iris_colour, natural_hair, unlikeness};
pub use self::description::{
    Appearance, AppearanceError, Covering, CoveringKind, Curl, Frames, Head, Srgb,
};
use self::hairline::ScalpMap;
use self::head_view::{FaceImage, HeadView};
pub use self::snapshots::Snapshots;
use crate::landmarks::index;
use crate::mesh::{Surface, centroid};

/// The middle of the skull.
const MIDDLE_M: Vec3 = Vec3::new(0.0, 0.05, -0.11);
/// The [`spread_m`] of a face of the usual size.
const USUAL_SPREAD_M: f32 = 0.0394;
/// Hair that ends nearer than this above the brows is a fringe.
const FRINGE_M: f32 = 0.022;

/// A finished scan, and the frames that were kept beside it.
pub struct AppearanceMeasurement<'a> {
    /// The scan and its landmarks, in the face's frame.
    pub face: &'a Surface,
    pub landmarks: &'a [Vec3],
    pub irises: [Option<Vec3>; 2],
    pub snapshots: &'a Snapshots,
    /// Takes the face's frame to that in which the snapshots were posed.
    pub head_from_face: Affine3A,
}

impl AppearanceMeasurement<'_> {
    /// `None` if no frame was kept.
    pub fn run(&self) -> Option<Appearance> {
        let scale = spread_m(self.landmarks) / USUAL_SPREAD_M;
        let marks = Vec::from_iter(self.landmarks.iter().map(|point| point / scale));
        let head_from_usual = self.head_from_face * Affine3A::from_scale(Vec3::splat(scale));
        let colouring = colouring::measure(self.face, self.landmarks, self.irises);
        let snapshots = self.snapshots.posed(head_from_usual)?;
        let views: Vec<HeadView> = snapshots
            .par_iter()
            .map(|snapshot| HeadView::new(snapshot, &marks, &colouring))
            .collect();
        let image = FaceImage::new(&snapshots[0], &marks, &views[0]);
        let (surface, frames) =
            rayon::join(|| outline::fit(&views, colouring.skin), || glasses::find(&image, &marks));

        let scalp = ScalpMap::new(&views, &surface, &marks, colouring.skin);
        let brows_m = centroid(index::BROWS.map(|mark| marks[mark])).y;
        let length = scalp.colour.map(|hair| length::measure(&views, &marks, colouring.skin, hair));
        let covering = length.as_ref().and_then(|length| {
            let evidence =
                covering::Evidence { views: &views, image: &image, scalp: &scalp, length };
            evidence.judge(&surface, &marks, colouring.skin)
        });
        let length = length.filter(|_| covering.is_none());
        let coherence =
            length.as_ref().and_then(|length| curl::coherence(&views[0], &length.cells));
        let hairline_m = scalp.hairline_m();
        let in_mm = |usual_m: f32| (1000.0 * usual_m * scale).round();
        Some(Appearance {
            skin: Some(Srgb::of(colouring.skin)),
            iris: colouring.iris.map(Srgb::of),
            hair: length
                .as_ref()
                .and(scalp.colour)
                .map(colouring::natural_hair)
                .map(colouring::without_glare)
                .map(Srgb::of),
            head: match &length {
                Some(length) => length.head,
                None if covering.is_some() => Head::Covered,
                None => Head::Bald,
            },
            fringe: length.is_some()
                && hairline_m.is_some_and(|[middle_m, _]| middle_m < brows_m + FRINGE_M),
            beard: colouring.has_beard,
            glasses: frames.is_some(),
            moustache: colouring.has_moustache,
            curl: length
                .as_ref()
                .map(|length| curl::judge(coherence, &surface, length))
                .unwrap_or_default(),
            sleek: length.is_some()
                && scalp.colour.is_some_and(|hair| {
                    curl::is_sleek(coherence, unlikeness(hair, colouring.skin))
                }),
            tied: length.as_ref().is_some_and(|length| length.is_tied),
            bald_crown: length.is_some() && scalp.is_bald_on_top,
            hairline_mm: hairline_m.map(|heights_m| heights_m.map(in_mm)),
            parting_mm: length
                .as_ref()
                .and_then(|length| scalp.parting_m(length.head == Head::Short))
                .map(in_mm),
            ends_mm: length.as_ref().and_then(|length| length.ends_m).map(in_mm),
            covering,
            frames: frames.map(|frames| frames.scaled(scale)),
            ears_mm: outline::ear_span_m(&views[0], colouring.skin).map(in_mm),
            neck_mm: outline::neck_width_m(&views[0], &marks, colouring.skin).map(in_mm),
            outline_mm: outline::seen_points(&surface, &views)
                .map(|point| point.map(in_mm))
                .collect(),
        })
    }
}

/// The mean distance of the features' landmarks from their middle, as seen from the front.
fn spread_m(landmarks: &[Vec3]) -> f32 {
    let inner = Vec::from_iter(index::inner_landmarks().map(|mark| landmarks[mark].with_z(0.0)));
    let middle = centroid(inner.iter().copied());
    inner.iter().map(|point| point.distance(middle)).sum::<f32>() / inner.len() as f32
}
