//! Tells a hat or a scarf from hair.
//!
//! A doubtful head is called covered. Cloth on someone who has none is put right with one tap, but hair
//! on someone who covers theirs may offend.

use glam::{Vec2, Vec3};

use super::hairline::{ScalpMap, flat_mm, is_hair};
use super::head_view::{Depth, FaceImage, HeadView};
use super::length::HairLength;
use super::{Covering, CoveringKind, Srgb, outline, unlikeness};
use crate::landmarks::index;
use crate::mesh::colour::luminance;
use crate::mesh::sphere_map::{RadialField, direction_at};
use crate::mesh::{centroid, quantile};

/// It is cloth if this share of it has a colour that hair does not.
const DYED_SHARE: f32 = 0.4;
/// A hat's edge is within this distance of the brows, where a hairline at the temples is not.
const LOW_EDGE_M: f32 = 0.028;
/// The edge of cloth strays from a smooth line by less than this, and hair's by more. More is allowed
/// if the ears are hidden, and more again if it is grey too.
const CLEAN_EDGE_MM: [f32; 3] = [0.3, 0.45, 0.7];
/// A peak stands this far out from the brow, over at least this area.
const PEAK_M: f32 = 0.032;
const PEAK_CELLS: usize = 100;
/// A wrap is at least this thick where it is widest.
const WRAP_M: f32 = 0.026;

pub struct Evidence<'a> {
    pub views: &'a [HeadView],
    pub image: &'a FaceImage,
    pub scalp: &'a ScalpMap,
    pub length: &'a HairLength,
}

impl Evidence<'_> {
    pub fn judge(&self, surface: &RadialField, marks: &[Vec3], skin: Vec3) -> Option<Covering> {
        let (scalp, colour) = (self.scalp, self.scalp.colour?);
        let dyed = scalp.colours.iter().filter(|colour| !could_be_hair(**colour)).count();
        // In black hair, noise has every hue.
        let is_patterned =
            dyed as f32 > DYED_SHARE * scalp.colours.len() as f32 && luminance(colour) > 0.08;
        let is_dyed = is_patterned || !could_be_hair(colour);
        let is_low = scalp.hairline_m().is_some_and(|[_, temples_m]| {
            temples_m < centroid(index::BROWS.map(|mark| marks[mark])).y + LOW_EDGE_M
        });
        // Hair that is grey or white has seldom so low an edge.
        let is_grey = luminance(colour) > 0.1 && colour.min_element() > 0.7 * colour.max_element();
        let most_ragged_mm = match outline::ear_span_m(&self.views[0], skin) {
            Some(_) => CLEAN_EDGE_MM[0],
            None => CLEAN_EDGE_MM[1 + usize::from(is_grey)],
        };
        let has_hem =
            is_low && self.raggedness_mm(colour, skin).is_some_and(|mm| mm < most_ragged_mm);
        let hangs = self.length.is_beside_jaw;
        let sides = [-70.0, 70.0].map(|around_deg| direction_at(Vec2::new(around_deg, 35.0)));
        let is_wide =
            sides.iter().all(|direction| outline::thickness_m(surface, *direction) > WRAP_M);

        let kind = if self.frames_face(colour, skin)
            && (is_dyed || self.hides_throat(marks, colour, skin))
        {
            CoveringKind::Scarf
        } else if self.has_peak(marks) {
            CoveringKind::Cap
        } else if is_dyed && hangs {
            CoveringKind::Scarf
        } else if !is_dyed && (hangs || !has_hem) {
            return None;
        } else if is_wide || scalp.parting_m(false).is_some() {
            CoveringKind::Wrap
        } else {
            CoveringKind::Hat
        };
        Some(Covering { kind, colour: Srgb::of(colour) })
    }

    /// Whether the crown's colour goes on down past both ears.
    fn frames_face(&self, colour: Vec3, skin: Vec3) -> bool {
        let front = &self.views[0];
        let under_ear = |side: f32| {
            let inside_edge = (-16..0).filter_map(|row| {
                let edge = front
                    .edge(front.cell(Vec3::new(0.0, 0.002 * row as f32, -0.11)), Vec2::X * side)?;
                front.colour((edge - Vec2::X * 2.0 * side).round().as_ivec2())
            });
            inside_edge.filter(|seen| is_like(*seen, colour, skin)).count() > 11
        };
        under_ear(-1.0) && under_ear(1.0)
    }

    /// Whether the throat has the crown's colour. A beard would hide the chin as well.
    fn hides_throat(&self, marks: &[Vec3], colour: Vec3, skin: Vec3) -> bool {
        let throat = marks[index::CHIN] + Vec3::new(0.0, -0.02, -0.02);
        let chin = marks[index::UNDER_LIP].midpoint(marks[index::CHIN]);
        self.share(throat, Vec2::new(0.03, 0.012), colour, skin) > 0.85
            && self.share(chin, Vec2::new(0.012, 0.004), colour, skin) < 0.6
    }

    /// How much of a rectangle has a colour, as seen from the front.
    fn share(&self, middle: Vec3, half_m: Vec2, colour: Vec3, skin: Vec3) -> f32 {
        let front = &self.views[0];
        let offsets =
            (0..49).map(|i| Vec2::new((i % 7 - 3) as f32, (i / 7 - 3) as f32) / 3.0 * half_m);
        let seen =
            offsets.filter_map(|offset| front.colour(front.cell(middle + offset.extend(0.0))));
        seen.filter(|seen| is_like(*seen, colour, skin)).count() as f32 / 49.0
    }

    fn has_peak(&self, marks: &[Vec3]) -> bool {
        let brow = marks[index::BETWEEN_BROWS];
        let is_peak = |depth: &&Depth| {
            matches!(depth, Depth::Near(point) if point.x.abs() < 0.06
                && (-0.01..0.07).contains(&(point.y - brow.y))
                && (PEAK_M..0.12).contains(&(point.z - brow.z)))
        };
        // A mass of hair stands as far out, but is much taller.
        self.views.iter().all(|view| {
            (PEAK_CELLS..8 * PEAK_CELLS).contains(&view.depths.iter().filter(is_peak).count())
        })
    }

    /// How far the edge over the forehead strays from its own smooth line, as a root mean square.
    fn raggedness_mm(&self, colour: Vec3, skin: Vec3) -> Option<f32> {
        const REACH_MM: i32 = 9;
        const SMOOTH_MM: usize = 5;
        let rough = Vec::from_iter(
            (-34..=34).step_by(2).filter_map(|deg| self.scalp.edge(deg)).map(flat_mm),
        );
        let (from, span) = (colour.map(f32::sqrt), skin.map(f32::sqrt) - colour.map(f32::sqrt));
        let height_mm = |x: i32| {
            let nearest = rough.iter().min_by_key(|point| (point.x as i32 - x).abs())?;
            // Each cell that is skin raises the edge by a millimetre.
            let column = (-REACH_MM..=REACH_MM).map(|up| {
                let seen = self
                    .image
                    .0
                    .sample(FaceImage::place(Vec2::new(x as f32, nearest.y.round() + up as f32)));
                crate::mesh::smoothstep(
                    0.3,
                    0.6,
                    (seen.map(f32::sqrt) - from).dot(span) / span.length_squared(),
                )
            });
            Some(nearest.y.round() + column.sum::<f32>())
        };
        let heights_mm = (-40..=40).map(height_mm).collect::<Option<Vec<f32>>>()?;
        let strays_mm = heights_mm
            .windows(2 * SMOOTH_MM + 1)
            .map(|near| (near[SMOOTH_MM] - near.iter().sum::<f32>() / near.len() as f32).abs());
        quantile(strays_mm, 0.68)
    }
}

/// Whether `seen` has a colour, allowing for shade.
fn is_like(seen: Vec3, colour: Vec3, skin: Vec3) -> bool {
    is_hair(seen, colour, skin) && unlikeness(seen, colour) < 2.0
}

/// Natural hair lies between neutral and orange, and is never as vivid as a dye or as white as linen.
pub fn could_be_hair(colour: Vec3) -> bool {
    /// A camera cannot tell the hue of what is much darker than this.
    const DARK: f32 = 0.02;
    let [red, green, blue] = (colour + DARK).ln().to_array();
    let (redness, yellowness) = (red - green, green - blue);
    (-0.17..1.45).contains(&redness)
        && (-0.34..1.15).contains(&yellowness)
        && redness < 0.5 + 1.3 * yellowness.max(0.0) - 1.2 * (-yellowness).max(0.0)
        && yellowness < 0.75 + 1.2 * redness
        && colour.min_element() < 0.72
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::colour::linear_from_srgb;

    #[test]
    fn every_natural_colour_could_be_hair_and_dyed_cloth_could_not() {
        let hair = [
            [14, 14, 18],
            [60, 40, 28],
            [140, 66, 32],
            [184, 100, 48],
            [206, 174, 120],
            [190, 190, 194],
        ];
        let cloth = [
            [30, 50, 110],
            [40, 96, 110],
            [170, 30, 40],
            [200, 120, 160],
            [60, 100, 50],
            [240, 200, 30],
            [240; 3],
        ];
        for srgb in hair {
            assert!(could_be_hair(linear_from_srgb(srgb)), "{srgb:?}");
        }
        for srgb in cloth {
            assert!(!could_be_hair(linear_from_srgb(srgb)), "{srgb:?}");
        }
    }
}
