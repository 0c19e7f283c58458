//! Finds a pair of glasses, by trying rims of many shapes on the picture.
//!
//! A rim is a thin line that is darker or lighter than the skin on both sides of it, all the way round
//! under both eyes. The bag under an eye is fainter, and has no bridge. Rimless glasses are not found.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::head_view::FaceImage;
use super::{Frames, Srgb};
use crate::landmarks::index::EYES;
use crate::mesh::colour::{self, luminance};
use crate::mesh::{Grid, centroid, curve, quantile};

/// A line is compared with what lies this far to each side.
const BESIDE_MM: f32 = 4.0;
/// The contrasts of a rim and of a bridge, as differences of the logarithm of luminance.
const LEAST_RIM_CONTRAST: f32 = 0.15;
const LEAST_BRIDGE_CONTRAST: f32 = 0.1;
const SKIN_IN_RIM: f32 = 0.25;
const POINTS: usize = 15;

/// The lower half of both rims, or the upper half if its height is positive. All in millimetres.
#[derive(Clone, Copy)]
struct Arc {
    /// The middle of the rim on the face's left. The other is its mirror image about `middle_mm`.
    centre: Vec2,
    middle_mm: f32,
    radii: Vec2,
    squareness: f32,
    /// 1 for a dark rim, and -1 for a light one.
    darkness: f32,
}

pub fn find(image: &FaceImage, marks: &[Vec3]) -> Option<Frames> {
    let brightness = image.0.map(|colour| (luminance(*colour) + 0.008).ln());
    let [right, left] =
        EYES.map(|eye| centroid(eye.rim().map(|mark| marks[mark])).truncate() * 1000.0);
    let eye = Vec2::new((left.x - right.x) / 2.0, left.y.midpoint(right.y));
    let best = |arcs: Vec<Arc>| {
        arcs.into_iter()
            .map(|arc| (arc, arc.contrast(&brightness)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let first = Arc {
        centre: eye - Vec2::Y * 2.0,
        middle_mm: left.x.midpoint(right.x),
        radii: Vec2::new(24.0, -16.0),
        squareness: 3.0,
        darkness: 1.0,
    };
    let (rough, _) = best(first.coarse_variants())?;
    let (lower, contrast) = best(rough.fine_variants())?;
    if contrast < LEAST_RIM_CONTRAST || lower.bridge_contrast(&brightness) < LEAST_BRIDGE_CONTRAST {
        return None;
    }
    // The brows may be darker than the top of a rim, so it is looked for only at a likely height.
    let heights = (0..15).map(|step| (-lower.radii.y - 6.0 + step as f32).max(11.0));
    let (upper, _) =
        best(heights.map(|height| Arc { radii: lower.radii.with_y(height), ..lower }).collect())?;
    let colours =
        |offset_mm: f32| {
            Vec::from_iter(lower.points().map(|(point, normal)| {
                image.0.sample(FaceImage::place(point + normal * offset_mm))
            }))
        };
    let rim = colour::mean_between_ranks(
        &colours(0.0),
        if lower.darkness > 0.0 { [0.0, 0.35] } else { [0.5, 0.9] },
    )?;
    // The blur of the lens mixes some skin into so thin a line. The hue of a dark rim is mostly the skin's.
    let skin = SKIN_IN_RIM * luminance(colour::median_colour(&colours(BESIDE_MM))?);
    let own = (1.0 - skin / luminance(rim).max(1e-4)).max(0.12);
    let rim = Vec3::splat(luminance(rim)).lerp(rim, own) * own / (1.0 - SKIN_IN_RIM);
    Some(Frames {
        lens_mm: Vec2::new(2.0 * lower.radii.x, upper.radii.y - lower.radii.y),
        squareness: lower.squareness,
        drop_mm: eye.y - lower.centre.y - upper.radii.y.midpoint(lower.radii.y),
        rim_mm: lower.thickness_mm(&brightness),
        colour: Srgb::of(rim),
    })
}

impl Arc {
    fn coarse_variants(self) -> Vec<Self> {
        let mut arcs = Vec::new();
        for darkness in [1.0, -1.0] {
            for squareness in [2.1, 3.0, 4.5] {
                for (width, aside) in
                    [(21.0, 0.0), (24.0, 0.0), (24.0, 3.0), (27.0, 3.0), (28.0, 6.0)]
                {
                    arcs.extend((0..12).map(|step| Self {
                        centre: self.centre + Vec2::X * aside,
                        radii: Vec2::new(width, -11.0 - 1.5 * step as f32),
                        squareness,
                        darkness,
                        ..self
                    }));
                }
            }
        }
        arcs
    }

    fn fine_variants(self) -> Vec<Self> {
        let variant = |number: usize| {
            let [aside, middle, width, height, square] =
                [1, 3, 9, 27, 81].map(|unit| (number / unit % 3) as f32 - 1.0);
            Self {
                centre: self.centre + Vec2::X * 1.5 * aside,
                middle_mm: self.middle_mm + 1.5 * middle,
                radii: self.radii + Vec2::new(1.5 * width, 0.75 * height),
                squareness: (self.squareness + 0.5 * square).max(2.0),
                ..self
            }
        };
        (0..243).map(variant).collect()
    }

    /// Points of both rims, each with its unit normal.
    fn points(self) -> impl Iterator<Item = (Vec2, Vec2)> {
        curve::shares(POINTS).flat_map(move |share| {
            let round = Vec2::from_angle(PI * (0.07 + 0.86 * share));
            let power = |exponent: f32| round.signum() * round.abs().powf(exponent);
            let point = self.centre + power(2.0 / self.squareness) * self.radii;
            let normal = (power(2.0 - 2.0 / self.squareness) / self.radii).normalize();
            [Vec2::ONE, Vec2::new(-1.0, 1.0)]
                .map(|side| (point * side + Vec2::X * self.middle_mm, normal * side))
        })
    }

    /// How far a line at a point stands out from both of its sides.
    fn ridge(self, brightness: &Grid<f32>, point: Vec2, normal: Vec2) -> f32 {
        let at = |offset_mm: f32| {
            self.darkness * brightness.sample(FaceImage::place(point + normal * offset_mm))
        };
        at(-BESIDE_MM).min(at(BESIDE_MM)) - at(-0.6).min(at(0.6))
    }

    /// A few strong marks count for little, because a rim is unbroken.
    fn contrast(self, brightness: &Grid<f32>) -> f32 {
        const MOST: f32 = 0.7;
        /// What lies above that still counts this much, or every arc that touches a bold rim would tie.
        const EXCESS_SHARE: f32 = 0.05;
        let ridges = self.points().map(|(point, normal)| {
            let ridge = self.ridge(brightness, point, normal);
            ridge.clamp(-0.1, MOST) + EXCESS_SHARE * (ridge - MOST).max(0.0)
        });
        let ridges = Vec::from_iter(ridges);
        let mean = ridges.iter().sum::<f32>() / ridges.len() as f32;
        mean.midpoint(quantile(ridges, 0.4).unwrap_or(0.0))
    }

    /// The best of the level lines across the nose, dark or light.
    fn bridge_contrast(self, brightness: &Grid<f32>) -> f32 {
        let line = |height_mm: i32, darkness: f32| {
            let point =
                |x: i32| Vec2::new(self.middle_mm + x as f32, self.centre.y + height_mm as f32);
            let ridges =
                (-4..=4).map(|x| Self { darkness, ..self }.ridge(brightness, point(x), Vec2::Y));
            quantile(ridges, 0.3).unwrap_or(0.0)
        };
        (-3..16)
            .flat_map(|height_mm| [line(height_mm, 1.0), line(height_mm, -1.0)])
            .fold(0.0, f32::max)
    }

    /// The width of the rim at half its depth, less the blur of the picture.
    fn thickness_mm(self, brightness: &Grid<f32>) -> f32 {
        const STEP_MM: f32 = 0.25;
        const BLUR_MM: f32 = 0.6;
        let width_mm = |(point, normal): (Vec2, Vec2)| {
            let at = |step: i32| {
                brightness.sample(FaceImage::place(point + normal * STEP_MM * step as f32))
            };
            let profile = Vec::from_iter((-20..=20).map(|step| self.darkness * at(step)));
            let deepest = profile.iter().copied().fold(f32::MAX, f32::min);
            let half = deepest.midpoint(profile[0].min(profile[40]));
            STEP_MM * profile.iter().filter(|value| **value < half).count() as f32
        };
        (quantile(self.points().map(width_mm), 0.5).unwrap_or(0.0) - BLUR_MM).clamp(1.2, 5.0)
    }
}
