//! Measures on a face the colours from which its [`colour_cast`](super::colour_cast) is estimated.

use glam::{Vec2, Vec3};

use super::albedo::Albedo;
use super::colour_cast::CastCues;
use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use crate::landmarks::index::{self, EYES};
use crate::mesh::colour::{luminance, median_colour};
use crate::mesh::{centroid, quantile};

/// The cheeks are sampled within this distance of their landmarks.
const CHEEK_RADIUS_M: f32 = 0.012;
/// An iris is nearly the same size in everyone. The white begins at this distance from its centre.
const IRIS_RADIUS_M: f32 = 0.006;
/// The whites are the brightest part of what lies between the lids, from this rank up.
const WHITE_RANK: f32 = 0.7;
/// Fewer samples of the scene say nothing of its light.
const MIN_SCENE_SAMPLES: usize = 100;

/// `irises` are those of the right eye and of the left, where they are open.
pub fn measure(
    height_field: &RadialHeightField,
    albedo: &Albedo,
    portrait: &ColourView,
    landmarks: &[Vec3],
    irises: [Option<Vec3>; 2],
) -> CastCues {
    let colours_where = |wanted: &dyn Fn(Vec3) -> bool| -> Vec<Vec3> {
        let nodes = height_field.points.iter().zip(albedo.mean.iter());
        nodes.filter(|(point, _)| wanted(**point)).map(|(_, colour)| *colour).collect()
    };
    let cheeks = colours_where(&|point| {
        index::CHEEKS.iter().any(|mark| point.distance(landmarks[*mark]) < CHEEK_RADIUS_M)
    });

    let mut whites = Vec::new();
    for (eye, iris) in EYES.iter().zip(irises).filter_map(|(eye, iris)| Some((eye, iris?))) {
        let [outer, inner, top, bottom] =
            [eye.outer, eye.inner, eye.upper_lid[3], eye.lower_lid[3]].map(|mark| landmarks[mark]);
        let radii_m = Vec2::new(0.42 * outer.distance(inner), 0.4 * top.distance(bottom));
        let middle = top.midpoint(bottom);
        whites.extend(colours_where(&|point| {
            point.distance(middle) < radii_m.x
                && ((point - middle).truncate() / radii_m).length() < 1.0
                && point.distance(iris) > IRIS_RADIUS_M
        }));
    }
    let least = quantile(whites.iter().copied().map(luminance), WHITE_RANK);
    whites.retain(|colour| Some(luminance(*colour)) >= least);

    let scene = Vec::from_iter(portrait.background.colours());
    CastCues {
        cheeks: median_colour(&cheeks).unwrap_or_default(),
        eye_white: least.map(|_| centroid(whites)),
        scene: (scene.len() >= MIN_SCENE_SAMPLES).then(|| centroid(scene)),
    }
}
