//! Measures the visitor's colouring from the scan.

use glam::{Vec3, Vec4};

use super::aligned_scan::AlignedScan;
use crate::landmarks::index::{self, EYES};
use crate::mesh::colour::luminance;
use crate::mesh::{centroid, quantile, smoothstep};

/// Skin is sampled within this of the nose tip: out to where the head's own skin takes over.
const FACE_M: f32 = 0.1;
/// Of those samples, the ones between these ranks of brightness are plain skin. Darker ones are
/// hair, paint or shadow, and brighter ones shine.
const PLAIN_SKIN: [f32; 2] = [0.35, 0.8];
/// A chin that is between these shares of the skin's brightness has the beginnings of a beard.
const BEARD: [f32; 2] = [0.5, 0.25];
/// Brows are sampled within this of their landmarks. Skin shows through them, so hair is darker.
const BROW_M: f32 = 0.012;
const BROWS_TO_HAIR: Vec3 = Vec3::new(0.5, 0.55, 0.55);
/// The ring of the iris that lids and pupil leave clear.
const IRIS_RING_M: std::ops::Range<f32> = 0.002..0.0048;
/// The commonest, for eyes that were shut.
const BROWN_IRIS: Vec3 = Vec3::new(0.07, 0.03, 0.012);
/// For a scan with no cheeks or forehead left.
const MIDDLE_SKIN: Vec3 = Vec3::new(0.35, 0.2, 0.13);

/// Linear RGB.
#[derive(Clone, Copy, Debug)]
pub struct Tones {
    /// The plainer and the ruddier skin.
    pub skin: [Vec3; 2],
    /// The colour of a beard, and from 0 to 1 how full it is.
    pub beard: Vec4,
    /// That of the brows, unless the border of the scan shows enough hair.
    pub hair: Vec3,
    pub iris: Vec3,
    pub eye_white: Vec3,
}

impl Tones {
    /// `irises` are the centres of those of the right eye and of the left, where they were open.
    pub fn measure(aligned: &AlignedScan, irises: [Option<Vec3>; 2]) -> Self {
        // Below the nose there may be a beard.
        let [nose_tip, under_nose] =
            [index::NOSE_TIP, index::UNDER_NOSE].map(|mark| aligned.landmarks[mark]);
        let on_face = |point: Vec3| point.distance(nose_tip) < FACE_M && point.y > under_nose.y;
        let mut skin = ranked(colours_where(aligned, on_face), PLAIN_SKIN);
        let redness = |colour: &Vec3| colour.x / colour.y.max(1e-4);
        skin.sort_by(|a, b| redness(a).total_cmp(&redness(b)));
        let skin =
            [&skin[..], &skin[skin.len() * 3 / 4..]].map(|half| mean(half).unwrap_or(MIDDLE_SKIN));

        let below_lips = |point: Vec3| {
            point.y < aligned.landmarks[index::UNDER_LIP].y && point.distance(nose_tip) < FACE_M
        };
        let chin = mean(&ranked(colours_where(aligned, below_lips), [0.2, 0.6])).unwrap_or(skin[0]);
        let beard = chin.extend(smoothstep(
            BEARD[0],
            BEARD[1],
            luminance(chin) / luminance(skin[0]).max(1e-4),
        ));

        let in_iris = |point: Vec3| {
            EYES.iter().zip(irises).any(|(eye, iris)| {
                let [top, bottom] =
                    [eye.upper_lid[3], eye.lower_lid[3]].map(|mark| aligned.landmarks[mark]);
                iris.is_some_and(|iris| IRIS_RING_M.contains(&(point - iris).truncate().length()))
                    && (bottom.y + 0.001..top.y - 0.002).contains(&point.y)
            })
        };
        let iris = mean(&ranked(colours_where(aligned, in_iris), [0.2, 0.7]))
            .map_or(BROWN_IRIS, |seen| without_bleed(seen, skin[0]));
        // Whites as bright as paper would glare from a face that was scanned in dim light.
        let eye_white = Vec3::new(1.0, 0.95, 0.9) * (0.3 + 0.8 * luminance(skin[0])).min(0.66);
        let in_brow = |point: Vec3| {
            index::BROWS.iter().any(|&mark| point.distance(aligned.landmarks[mark]) < BROW_M)
        };
        let brows = mean(&ranked(colours_where(aligned, in_brow), [0.0, 0.15]));
        let hair = brows.map_or(BROWN_IRIS, |brows| brows * BROWS_TO_HAIR);
        Self { skin, beard, hair, iris, eye_white }
    }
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

/// Hair is too dark for a camera to get its hue right, and none is naturally greener than this.
pub fn without_green_cast(hair: Vec3) -> Vec3 {
    hair.with_y(hair.y.min(hair.x.powf(0.55) * hair.z.powf(0.45)))
}

pub fn colours_where(aligned: &AlignedScan, wanted: impl Fn(Vec3) -> bool) -> Vec<Vec3> {
    let vertices =
        aligned.mesh.positions.iter().enumerate().filter(|(_, position)| wanted(**position));
    vertices.map(|(vertex, _)| aligned.colour(vertex)).collect()
}

/// The colours whose brightness lies between two ranks.
pub fn ranked(mut colours: Vec<Vec3>, ranks: [f32; 2]) -> Vec<Vec3> {
    let [low, high] =
        ranks.map(|rank| quantile(colours.iter().copied().map(luminance), rank).unwrap_or(0.0));
    colours.retain(|colour| (low..=high).contains(&luminance(*colour)));
    colours
}

pub fn mean(colours: &[Vec3]) -> Option<Vec3> {
    (!colours.is_empty()).then(|| centroid(colours.iter().copied()))
}
