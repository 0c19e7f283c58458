//! Places the lids and the irises on the finished face.
//!
//! They are found in the portrait, which the eyes are textured from, so they lie exactly on their
//! own picture.

use glam::{Vec2, Vec3};

use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use crate::landmarks::Landmarker;
use crate::landmarks::index::EYES;

/// An eye whose corner is further than this from the face network's is a mistake, as behind thick
/// glasses. The face network's lids are then kept.
const MAX_DISAGREEMENT_M: f32 = 0.006;

/// Moves the `landmarks` of the lids to where the portrait shows them. Returns the centre of the
/// iris of the right eye and of the left, or `None` for an eye that is shut.
pub fn place(
    landmarker: &Landmarker,
    portrait: &ColourView,
    height_field: &RadialHeightField,
    landmarks: &mut [Vec3],
) -> [Option<Vec3>; 2] {
    let projection = portrait.projection();
    let head_from_colour = projection.colour_from_head.inverse();
    let mut irises = [None; 2];
    for (eye, iris) in EYES.iter().zip(&mut irises) {
        let corners = [eye.outer, eye.inner].map(|mark| landmarks[mark]);
        let [outer, inner] = corners.map(|corner| projection.pixel(&portrait.lens, corner));
        let found = landmarker.eye(&portrait.picture, outer, inner);
        let on_face = |pixel: Vec2| {
            let ray = head_from_colour.transform_vector3(portrait.lens.ray(pixel)).normalize();
            height_field.intersect(projection.camera(), ray, corners[0].midpoint(corners[1]))
        };
        let rim = found.rim.map(on_face);
        let gap_m = |corner: usize| (rim[corner] - corners[corner]).truncate().length();
        if gap_m(0).max(gap_m(1)) < MAX_DISAGREEMENT_M {
            for (mark, point) in eye.rim().zip(rim) {
                landmarks[mark] = point;
            }
            *iris = found.iris.map(on_face);
        }
    }
    irises
}
