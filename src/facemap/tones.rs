//! Measures the visitor's colouring from the scan.

use glam::{Vec3, Vec4};

use super::aligned_scan::AlignedScan;
use crate::appearance::iris_colour;
use crate::landmarks::index;
use crate::mesh::colour::{between_ranks, luminance, mean_between_ranks};
use crate::mesh::{centroid, quantile, smoothstep};

/// Skin is sampled within this of the nose tip: out to where the head's own skin takes over.
const FACE_M: f32 = 0.1;
/// Of those samples, the ones between these ranks of brightness are plain skin. Darker ones are
/// hair, paint or shadow, and brighter ones shine.
const PLAIN_SKIN: [f32; 2] = [0.35, 0.8];
/// The grain is measured within this of the middle of each cheek, and of each side of the chin.
const GRAIN_M: f32 = 0.018;
/// More would look like a rash.
const MOST_STUBBLE: f32 = 0.05;
/// A chin that is between these shares of the skin's brightness has the beginnings of a beard.
const BEARD: [f32; 2] = [0.5, 0.25];
/// Brows are sampled within this of their landmarks. Skin shows through them, so hair is darker.
const BROW_M: f32 = 0.012;
const BROWS_TO_HAIR: Vec3 = Vec3::new(0.5, 0.55, 0.55);
/// Added to colours before they are divided, so that two blacks are alike.
pub const BLACK: f32 = 0.003;
/// The commonest, for eyes that were shut.
const BROWN_IRIS: Vec3 = Vec3::new(0.07, 0.03, 0.012);
/// An iris that measures darker than this would be lost against its pupil, and is made this colour.
const DARKEST_IRIS: f32 = 0.042;
const DARK_BROWN_IRIS: Vec3 = Vec3::new(0.052, 0.022, 0.009);
/// For a scan with no cheeks or forehead left.
const MIDDLE_SKIN: Vec3 = Vec3::new(0.35, 0.2, 0.13);

/// Linear RGB.
#[derive(Clone, Copy, Debug)]
pub struct Tones {
    /// The plainer and the ruddier skin.
    pub skin: [Vec3; 2],
    /// The typical share by which plain skin differs from one millimetre to the next.
    pub grain: f32,
    /// How much more than that the skin of the chin differs.
    pub stubble: f32,
    /// The colour of a beard, and from 0 to 1 how full it is.
    pub beard: Vec4,
    /// The visitor's own. Where none was seen, it is a darker shade of the brows.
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
        let mut skin = between_ranks(&colours_where(aligned, on_face), PLAIN_SKIN);
        let redness = |colour: &Vec3| colour.x / colour.y.max(1e-4);
        skin.sort_by(|a, b| redness(a).total_cmp(&redness(b)));
        let skin = [&skin[..], &skin[skin.len() * 3 / 4..]]
            .map(|samples| mean(samples).unwrap_or(MIDDLE_SKIN));

        let below_lips = |point: Vec3| {
            point.y < aligned.landmarks[index::UNDER_LIP].y && point.distance(nose_tip) < FACE_M
        };
        let chin =
            mean_between_ranks(&colours_where(aligned, below_lips), [0.2, 0.6]).unwrap_or(skin[0]);
        let beard = chin.extend(smoothstep(
            BEARD[0],
            BEARD[1],
            luminance(chin) / luminance(skin[0]).max(1e-4),
        ));

        let colour = |vertex: usize| aligned.colour(vertex);
        let iris =
            iris_colour(&aligned.mesh.positions, colour, &aligned.landmarks, irises, skin[0])
                .unwrap_or(BROWN_IRIS);
        let iris = iris
            .lerp(DARK_BROWN_IRIS, smoothstep(DARKEST_IRIS, 0.5 * DARKEST_IRIS, luminance(iris)));
        // Whites as bright as paper would glare from a face that was scanned in dim light.
        let eye_white = Vec3::new(1.0, 0.95, 0.9) * (0.3 + 0.8 * luminance(skin[0])).min(0.66);
        let in_brow = |point: Vec3| {
            index::BROWS.iter().any(|&mark| point.distance(aligned.landmarks[mark]) < BROW_M)
        };
        let brows = mean_between_ranks(&colours_where(aligned, in_brow), [0.0, 0.15]);
        let hair = brows.map_or(BROWN_IRIS, |brows| brows * BROWS_TO_HAIR);
        let [grain, on_chin] =
            [index::CHEEKS, index::BESIDE_CHIN].map(|marks| grain(aligned, &marks));
        Self {
            skin,
            grain,
            stubble: (on_chin - grain).clamp(0.0, MOST_STUBBLE),
            beard,
            hair,
            iris,
            eye_white,
        }
    }

    /// A colour for brows that were not seen. They are darker than the hair, and than the skin.
    pub fn brows(&self) -> Vec3 {
        (0.7 * self.hair).min(0.3 * self.skin[0])
    }
}

/// Of the skin round some landmarks. The median leaves out the edges of moles and folds.
fn grain(aligned: &AlignedScan, marks: &[usize]) -> f32 {
    let is_near = |vertex: u32| {
        let point = aligned.mesh.positions[vertex as usize];
        marks.iter().any(|&mark| point.distance(aligned.landmarks[mark]) < GRAIN_M)
    };
    let brightness = |vertex: u32| (luminance(aligned.colour(vertex as usize)) + BLACK).ln();
    let near = aligned.mesh.triangles.iter().filter(|[a, ..]| is_near(*a));
    quantile(near.map(|&[a, b, _]| (brightness(a) - brightness(b)).abs()), 0.5).unwrap_or(0.0)
}

pub fn colours_where(aligned: &AlignedScan, wanted: impl Fn(Vec3) -> bool) -> Vec<Vec3> {
    let vertices =
        aligned.mesh.positions.iter().enumerate().filter(|(_, position)| wanted(**position));
    vertices.map(|(vertex, _)| aligned.colour(vertex)).collect()
}

pub fn mean(colours: &[Vec3]) -> Option<Vec3> {
    (!colours.is_empty()).then(|| centroid(colours.iter().copied()))
}
