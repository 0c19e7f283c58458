//! Estimates the colour cast that the hall's light and the camera's white balance leave on a face.
//!
//! No one cue is sure, so the likeliest cast is found from four: cameras are usually nearly right,
//! the whites of the eyes are nearly white, a scene is grey on average, and all human skin lies in a
//! narrow range of hue and chroma. Skin inside that range is not pulled toward its middle, and its
//! lightness is never changed.

use std::ops::RangeInclusive;

use glam::{Mat3, Vec2, Vec3};

use crate::mesh::colour::luminance;

/// A cast is the logarithms of red over green and of blue over green. The search covers this much
/// each way, which is from candlelight to open shade.
const MAX_CAST: f32 = 0.8;
/// The search takes this many steps each way, and is then repeated within one of those steps.
const SEARCH_STEPS: i32 = 24;
/// A camera's own balance is never better than this.
const LEAST_CAST: f32 = 0.02;
/// How large a cast usually is,
const USUAL_CAST: f32 = 0.08;
/// how far the whites of the eyes usually are from [`EYE_WHITE`],
const EYE_WHITE_SPREAD: f32 = 0.18;
/// and how far a scene is from grey.
const SCENE_SPREAD: f32 = 0.3;
/// The whites are a little pink and yellow, and the lids' colour bleeds into them.
const EYE_WHITE: Vec3 = Vec3::new(1.3, 1.0, 0.85);
/// The CIELAB hue of cheeks of every complexion, from ruddy to olive.
const SKIN_HUE_DEG: RangeInclusive<f32> = 41.0..=63.0;
/// Their chroma.
const SKIN_CHROMA: RangeInclusive<f32> = 14.0..=29.0;
/// Chroma falls with lightness. For very dark skin, and in a dim picture, the least is this share of
/// the lightness.
const MIN_CHROMA_SHARE: f32 = 0.25;
/// Skin that is this far outside the range, in CIELAB units, is as unlikely as a usual cast.
const SKIN_SPREAD: f32 = 0.4;

/// What a face and its scene look like to the camera, in linear RGB.
pub struct CastCues {
    pub cheeks: Vec3,
    /// `None` if the eyes are shut.
    pub eye_white: Option<Vec3>,
    /// The mean colour of the scene, if enough of it is neither black nor clipped.
    pub scene: Option<Vec3>,
}

impl CastCues {
    /// The gain for each channel that takes out the likeliest cast.
    pub fn correction(&self) -> Vec3 {
        let eye_white = self.eye_white.map(|white| cast_of(white / EYE_WHITE));
        let scene = self.scene.map(cast_of);
        let cost = |cast: Vec2| {
            // Each cue is sometimes far out, so it has the heavy tails of Student's distribution.
            let cue = |seen: Option<Vec2>, spread: f32| {
                let squared = seen.map_or(0.0, |seen| seen.distance_squared(cast) / spread.powi(2));
                4.0 * (squared / 4.0).ln_1p()
            };
            // A camera's own balance is either good or quite wrong. This term is steep near zero, so
            // weak cues change next to nothing.
            2.0 * ((cast.length().hypot(LEAST_CAST) - LEAST_CAST) / USUAL_CAST).ln_1p()
                + cue(eye_white, EYE_WHITE_SPREAD)
                + cue(scene, SCENE_SPREAD)
                + (outside_skin_range(self.cheeks * self.gain(cast)) / SKIN_SPREAD).powi(2)
        };
        let likeliest = |around: Vec2, step: f32| {
            let steps = || (-SEARCH_STEPS..=SEARCH_STEPS).map(|steps| steps as f32 * step);
            let casts =
                steps().flat_map(|red| steps().map(move |blue| around + Vec2::new(red, blue)));
            let least = casts.map(|cast| (cost(cast), cast)).min_by(|a, b| a.0.total_cmp(&b.0));
            least.map_or(around, |(_, cast)| cast)
        };
        let step = MAX_CAST / SEARCH_STEPS as f32;
        self.gain(likeliest(likeliest(Vec2::ZERO, step), step / SEARCH_STEPS as f32))
    }

    /// The gain that undoes a cast, and keeps the luminance of the cheeks.
    fn gain(&self, cast: Vec2) -> Vec3 {
        let gain = Vec3::new(-cast.x, 0.0, -cast.y).exp();
        let cheeks = self.cheeks + f32::EPSILON;
        gain * luminance(cheeks) / luminance(cheeks * gain)
    }
}

fn cast_of(colour: Vec3) -> Vec2 {
    let colour = colour + f32::EPSILON;
    (Vec2::new(colour.x, colour.z) / colour.y).map(f32::ln)
}

/// How far a colour is from every colour of skin, in CIELAB units.
fn outside_skin_range(colour: Vec3) -> f32 {
    let (lightness, tint) = cielab(colour);
    let hue_deg = tint.to_angle().to_degrees().clamp(*SKIN_HUE_DEG.start(), *SKIN_HUE_DEG.end());
    let least = SKIN_CHROMA.start().min(MIN_CHROMA_SHARE * lightness);
    let chroma = tint.length().clamp(least, *SKIN_CHROMA.end());
    tint.distance(Vec2::from_angle(hue_deg.to_radians()) * chroma)
}

/// L*, and a* and b*, of a linear sRGB colour.
fn cielab(colour: Vec3) -> (f32, Vec2) {
    /// To CIE XYZ, over the white of D65.
    const XYZ_FROM_RGB: Mat3 = Mat3::from_cols_array_2d(&[
        [0.4339, 0.2126, 0.0177],
        [0.3762, 0.7152, 0.1095],
        [0.1899, 0.0722, 0.8728],
    ]);
    let Vec3 { x, y, z } = (XYZ_FROM_RGB * colour).map(f32::cbrt);
    (116.0 * y - 16.0, Vec2::new(500.0 * (x - y), 200.0 * (y - z)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::colour::linear_from_srgb;

    /// From very pale to very dark.
    const SKINS: [[u8; 3]; 5] =
        [[236, 200, 180], [205, 158, 132], [172, 126, 96], [124, 84, 62], [66, 46, 38]];

    fn corrected(skin: Vec3, cast: Vec3, has_eyes: bool) -> Vec3 {
        let eye_white = has_eyes.then_some(0.5 * EYE_WHITE * cast);
        let cues = CastCues { cheeks: skin * cast, eye_white, scene: Some(0.2 * cast) };
        skin * cast * cues.correction()
    }

    #[test]
    fn skin_in_white_light_is_left_alone() {
        for skin in SKINS.map(linear_from_srgb) {
            assert!(corrected(skin, Vec3::ONE, true).abs_diff_eq(skin, 1e-5), "{skin}");
        }
    }

    #[test]
    fn blue_wall_and_very_white_eyes_are_no_cast() {
        let cheeks = linear_from_srgb(SKINS[2]);
        let scene = Some(Vec3::new(0.3, 0.34, 0.38));
        let cues = CastCues { cheeks, eye_white: Some(Vec3::splat(0.6)), scene };
        assert!(cues.correction().abs_diff_eq(Vec3::ONE, 0.03), "{}", cues.correction());
    }

    #[test]
    fn any_cast_leaves_natural_skin_that_is_nearer_the_truth_and_as_light_as_it_was_seen() {
        let casts =
            [[1.5, 1.0, 0.9], [1.1, 1.0, 0.4], [1.1, 1.0, 1.6], [0.7, 1.0, 0.8]].map(Vec3::from);
        for (skin, cast) in
            SKINS.map(linear_from_srgb).into_iter().flat_map(|skin| casts.map(|cast| (skin, cast)))
        {
            for has_eyes in [true, false] {
                let (seen, found) = (skin * cast, corrected(skin, cast, has_eyes));
                let error = |colour: Vec3| cast_of(colour / skin).length();
                assert!(
                    outside_skin_range(found) < 1.0 && error(found) < error(seen),
                    "{skin} {cast}"
                );
                assert!((luminance(found) / luminance(seen) - 1.0).abs() < 1e-4);
            }
        }
    }
}
