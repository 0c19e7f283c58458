//! BlazeFace, the face detector, which finds roughly where the faces are.
//!
//! This is its short-range model, which is fast but misses faces that are small in its input.

use glam::{UVec2, Vec2};
use image::RgbImage;

use super::network::{Crop, Network};
use crate::pack::{Pack, PackError};

const INPUT_PX: usize = 128;
/// The network's anchors: cells along the side of each grid, and anchors in each cell.
const GRIDS: [(usize, usize); 2] = [(16, 2), (8, 6)];
/// For each anchor: a box's centre and size, then six key points, of which the eyes come first.
const VALUES_PER_ANCHOR: usize = 16;

/// One of the three largest squares in which an image is searched, along its longer side.
#[derive(Clone, Copy, Debug)]
pub enum SearchArea {
    Start,
    Middle,
    End,
}

/// The loaded detector network.
pub struct Detector(Network);

impl Detector {
    /// Loads the network from the pack.
    pub fn load(pack: &Pack) -> Result<Self, PackError> {
        Network::load(pack, "face_detection_short_range", INPUT_PX, -1.0).map(Self)
    }

    /// The square around the nearest, most central face.
    ///
    /// Shrinking a wide image to the network's input would lose distant faces. So it is searched in
    /// squares: first the middle one, and then the two ends if the middle has no face.
    pub fn most_prominent(&self, picture: &RgbImage) -> Option<Crop> {
        let mut faces = self.faces_in(picture, SearchArea::Middle);
        if faces.is_empty() {
            for end in [SearchArea::Start, SearchArea::End] {
                faces.extend(self.faces_in(picture, end));
            }
        }
        faces.into_iter().max_by(|a, b| a.prominence(picture).total_cmp(&b.prominence(picture)))
    }

    /// The faces in one square of the image, after non-maximum suppression.
    pub fn faces_in(&self, picture: &RgbImage, area: SearchArea) -> Vec<Crop> {
        let size = UVec2::from(picture.dimensions()).as_vec2();
        let side = size.min_element();
        let centre = match area {
            SearchArea::Middle => size / 2.0,
            SearchArea::Start => Vec2::splat(side / 2.0),
            SearchArea::End => size - side / 2.0,
        };
        let square = Crop { centre, across: Vec2::X * side, is_mirrored: false };
        let [boxes, logits] = self.0.run(picture, square);
        let mut hits: Vec<(f32, Crop)> = (anchors().zip(boxes.chunks_exact(VALUES_PER_ANCHOR)))
            .zip(logits)
            .filter(|(_, logit)| *logit > 0.0)
            .map(|((anchor, values), logit)| {
                let [offset, size, right_eye, left_eye] =
                    [0, 2, 4, 6].map(|at| Vec2::from_slice(&values[at..]) / INPUT_PX as f32);
                let level = (left_eye - right_eye).normalize_or(Vec2::X);
                let across = square.across.rotate(level * size.max_element());
                (logit, Crop { centre: square.pixel(anchor + offset), across, is_mirrored: false })
            })
            .collect();
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut faces: Vec<Crop> = Vec::new();
        for (_, hit) in hits {
            if faces
                .iter()
                .all(|face| face.centre.distance(hit.centre) > face.across.length() / 2.0)
            {
                faces.push(hit);
            }
        }
        faces
    }
}

fn anchors() -> impl Iterator<Item = Vec2> {
    GRIDS.into_iter().flat_map(|(side, per_cell)| {
        let cells = (0..side * side * per_cell).map(move |anchor| anchor / per_cell);
        cells.map(move |c| (Vec2::new((c % side) as f32, (c / side) as f32) + 0.5) / side as f32)
    })
}
