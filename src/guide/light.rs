//! Judges the light on a face for the operator, from one frame.
//!
//! It compares parts of one face, or looks at highlights, so a dark complexion is never taken for a dark hall.

use glam::UVec2;

use super::observation::{luminance_at, sparse_luminances};
use super::{CLIPPED_LIMIT, MIN_HIGHLIGHT, Observation};
use crate::capture::Frame;
use crate::landmarks::{Face, index};

/// The most light on one cheek over that on the other. A scan complains at 4, over all sides of the face.
const SIDE_RATIO_LIMIT: f32 = 2.5;
/// A window or a lamp is behind the face if this share of the picture is white.
const WHITE_SHARE_LIMIT: f32 = 0.15;
const WHITE_LUMINANCE: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightVerdict {
    NoFace,
    TooDark,
    TooBright,
    FromBehind,
    FromOneSide,
    Good,
}

impl LightVerdict {
    pub fn of(frame: &Frame, face: Option<&Face>) -> Self {
        let seen = Observation::of(frame, face);
        if seen.highlight < MIN_HIGHLIGHT {
            return Self::TooDark;
        }
        let Some((head, face)) = seen.head.zip(face) else { return Self::NoFace };
        let luminances = sparse_luminances(frame);
        let most_white = WHITE_SHARE_LIMIT * luminances.len() as f32;
        let white = luminances.filter(|luminance| *luminance > WHITE_LUMINANCE).count();
        let [right, left] = index::CHEEKS.map(|cheek| {
            let (middle, step) = (
                face.pixels[cheek],
                0.08 * face.pixels[cheek].distance(face.pixels[index::NOSE_TIP]),
            );
            (0..25)
                .map(|i| {
                    luminance_at(frame, middle + step * (UVec2::new(i % 5, i / 5).as_vec2() - 2.0))
                })
                .sum::<f32>()
        });
        if head.clipped > CLIPPED_LIMIT {
            Self::TooBright
        } else if white as f32 > most_white {
            Self::FromBehind
        } else if right.max(left) > SIDE_RATIO_LIMIT * right.min(left) {
            Self::FromOneSide
        } else {
            Self::Good
        }
    }

    /// In words for the operator.
    pub fn advice(self) -> &'static str {
        match self {
            Self::NoFace => "Sit where a visitor will, and the light on your face is judged.",
            Self::TooDark => "The light is too weak. Add a soft lamp beside the screen.",
            Self::TooBright => "The face is overexposed. Dim the lamp, or move it away.",
            Self::FromBehind => {
                "There is bright light behind the face. Cover it, or turn the booth."
            }
            Self::FromOneSide => {
                "One cheek is much darker than the other. Light the face from the front."
            }
            Self::Good => "The light is good.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::demo::{self, Moment, VisitorSpec};
    use crate::landmarks::{FaceTracker, Landmarker};
    use crate::mesh::colour;

    #[test]
    fn verdict_follows_the_light_and_not_the_complexion() {
        let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
        for name in ["dark", "pale"] {
            let frame = demo::for_tests(VisitorSpec::named(name).unwrap(), [Moment::IN_PLACE])
                .next()
                .unwrap()
                .unwrap();
            let face = FaceTracker::default().follow(&landmarker, &frame).unwrap();
            let nose_x = face.pixels[index::NOSE_TIP].x;
            let under = |gain: &dyn Fn(f32) -> f32| {
                let mut frame = frame.clone();
                for (x, _, pixel) in frame.colour.enumerate_pixels_mut() {
                    pixel.0 = colour::srgb_from_linear(
                        colour::linear_from_srgb(pixel.0) * gain(x as f32 - nose_x),
                    );
                }
                LightVerdict::of(&frame, Some(&face))
            };
            assert_eq!(under(&|_| 1.0), LightVerdict::Good, "{name}");
            assert_eq!(under(&|_| 0.04), LightVerdict::TooDark, "{name}");
            assert_eq!(under(&|_| 50.0), LightVerdict::TooBright, "{name}");
            assert_eq!(
                under(&|x| if x < 0.0 { 0.15 } else { 1.0 }),
                LightVerdict::FromOneSide,
                "{name}"
            );
            assert_eq!(
                under(&|x| if x < -150.0 { 50.0 } else { 1.0 }),
                LightVerdict::FromBehind,
                "{name}"
            );
        }
    }
}
