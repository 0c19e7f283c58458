//! What the scan's own texture shows: the colours of the skin and the irises, and any beard.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::landmarks::index::{self, EYES};
use crate::mesh::colour::{self, luminance};
use crate::mesh::{Surface, nearest, smoothstep};

/// Added to colours before they are divided, so that two blacks are alike.
const BLACK: f32 = 0.004;
/// Light and shade can change the logarithms of a skin's luminance, of its red over its green, and of its
/// green over its blue by about this much.
const SKIN_SPREAD: Vec3 = Vec3::new(1.0, 0.27, 0.45);
/// The ring of the iris that lids and pupil leave clear.
const IRIS_RING_M: std::ops::Range<f32> = 0.002..0.0048;
/// Every so many vertices are enough for skin.
const STRIDE: usize = 7;
/// Facial hair covers this share of its place, where stubble or a shadow does not.
const BEARD_SHARE: f32 = 0.5;

/// In linear RGB.
pub struct Colouring {
    pub skin: Vec3,
    pub iris: Option<Vec3>,
    pub at_landmarks: Vec<Vec3>,
    pub has_beard: bool,
    pub has_moustache: bool,
}

pub fn measure(face: &Surface, landmarks: &[Vec3], irises: [Option<Vec3>; 2]) -> Colouring {
    let colour =
        |vertex: usize| colour::sample_texture(&face.texture, face.mesh.uvs[vertex]).truncate();
    let points = Vec::from_iter(face.mesh.positions.iter().copied().step_by(STRIDE));
    let within = |middle: Vec3, radii_m: Vec2| {
        let is_within = |index: &usize| {
            let offset =
                points[*index].with_x(points[*index].x.abs()) - middle.with_x(middle.x.abs());
            (offset.truncate() / radii_m).length() < 1.0 && offset.z > -0.03
        };
        Vec::from_iter((0..points.len()).filter(is_within).map(|index| colour(index * STRIDE)))
    };
    let cheeks = within(landmarks[index::CHEEKS[1]], Vec2::new(0.018, 0.012));
    let nose = within(landmarks[index::NOSE_TIP] + Vec3::Y * 0.012, Vec2::new(0.012, 0.012));
    let skin = colour::mean_between_ranks(&[cheeks, nose].concat(), [0.3, 0.8])
        .unwrap_or(Vec3::splat(0.25));
    let is_hairy = |middle: Vec3, radii_m: Vec2| {
        let colours = within(middle, radii_m);
        let hairs = colours.iter().filter(|colour| unlikeness(**colour, skin) > 1.25).count();
        hairs as f32 > BEARD_SHARE * colours.len().max(10) as f32
    };
    let [under_lip, chin] = [index::UNDER_LIP, index::CHIN].map(|mark| landmarks[mark]);
    let over_lip = landmarks[index::UNDER_NOSE].lerp(landmarks[index::INNER_UPPER_LIP[5]], 0.42);
    let at_landmark =
        |mark: &Vec3| nearest(&points, *mark).map_or(skin, |index| colour(index * STRIDE));
    Colouring {
        skin,
        iris: iris_colour(&face.mesh.positions, colour, landmarks, irises, skin),
        at_landmarks: landmarks.par_iter().map(at_landmark).collect(),
        has_beard: is_hairy(under_lip.lerp(chin, 0.4), Vec2::new(0.022, 0.011)),
        has_moustache: is_hairy(over_lip + Vec3::X * 0.012, Vec2::new(0.01, 0.0045)),
    }
}

/// How unlike a skin a linear colour is. Above 1, no light or shade is likely to explain it.
#[inline]
pub fn unlikeness(colour: Vec3, skin: Vec3) -> f32 {
    let ratio = (colour + BLACK) / (skin + BLACK);
    let ratios = Vec3::new(luminance(ratio), ratio.x / ratio.y, ratio.y / ratio.z);
    (ratios.ln() / SKIN_SPREAD).length()
}

/// The colour of the open `irises`, from the `colour` of each of a scan's vertices.
pub fn iris_colour(
    positions: &[Vec3],
    colour: impl Fn(usize) -> Vec3,
    landmarks: &[Vec3],
    irises: [Option<Vec3>; 2],
    skin: Vec3,
) -> Option<Vec3> {
    let in_iris = |vertex: &usize| {
        let point = positions[*vertex];
        EYES.iter().zip(irises).any(|(eye, iris)| {
            let [top, bottom] = [eye.upper_lid[3], eye.lower_lid[3]].map(|mark| landmarks[mark]);
            iris.is_some_and(|iris| IRIS_RING_M.contains(&(point - iris).truncate().length()))
                && (bottom.y + 0.001..top.y - 0.002).contains(&point.y)
        })
    };
    let colours = Vec::from_iter((0..positions.len()).filter(in_iris).map(colour));
    Some(without_bleed(colour::mean_between_ranks(&colours, [0.2, 0.7])?, skin))
}

/// An iris is a few pixels wide, and a camera keeps colour at half that resolution or less. So it
/// takes on some of the hue of the skin around it, which turns blue to grey.
fn without_bleed(iris: Vec3, skin: Vec3) -> Vec3 {
    const SHARE: f32 = 0.35;
    /// An iris has lost more and more as it has these many times the skin's share of blue. A brown one
    /// has lost nothing.
    const BLUER: [f32; 2] = [1.3, 2.0];
    let skin = skin + f32::EPSILON;
    let blueness = iris.z * skin.x / (iris.x * skin.z).max(f32::MIN_POSITIVE);
    iris * (luminance(skin) / skin).powf(SHARE * smoothstep(BLUER[0], BLUER[1], blueness))
}

/// Hair is too dark for a camera to get its hue right. None is naturally greener or bluer than this, or
/// blacker.
pub fn natural_hair(seen: Vec3) -> Vec3 {
    const BLACKEST: Vec3 = Vec3::new(0.011, 0.01, 0.01);
    /// Anything lighter is a highlight.
    const LIGHTEST: f32 = 0.6;
    let hair = seen.max(BLACKEST) * (LIGHTEST / seen.max_element()).min(1.0);
    let hair = hair.with_z(hair.z.min(1.05 * hair.x));
    hair.with_y(hair.y.min(hair.x.powf(0.55) * hair.z.powf(0.45)))
}

/// A lamp's reflection, or a bright wall behind it, makes black hair a dark grey to the camera. Hair that has
/// truly greyed is lighter than that, and nobody should be given grey hair by mistake.
pub fn without_glare(hair: Vec3) -> Vec3 {
    /// Grey is darkened by this share up to the first luminance, and not at all from the second.
    const GLARE: f32 = 0.65;
    const LUMINANCES: [f32; 2] = [0.06, 0.11];
    let greyness = smoothstep(0.7, 0.9, hair.min_element() / hair.max_element().max(1e-4));
    hair * (1.0 - GLARE * greyness * smoothstep(LUMINANCES[1], LUMINANCES[0], luminance(hair)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dark_grey_hair_is_black_but_brown_and_silver_stay() {
        let [dark_grey, brown, silver] =
            [[64, 65, 66], [84, 54, 36], [130, 130, 132]].map(colour::linear_from_srgb);
        assert!(luminance(without_glare(dark_grey)) < 0.02);
        assert_eq!([brown, silver].map(without_glare), [brown, silver]);
    }
}
