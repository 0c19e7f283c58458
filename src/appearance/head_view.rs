//! Resamples a snapshot onto upright planes through the head, so that a cell is the same size in every
//! camera.

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::colouring::Colouring;
use super::snapshots::Snapshot;
use super::{MIDDLE_M, segmentation};
use crate::landmarks::index::EYES;
use crate::mesh::{Grid, centroid, colour};

pub const CELL_M: f32 = 0.002;
const SIZE: UVec2 = UVec2::new(171, 250);
/// The cell of the middle of the skull.
const MIDDLE: Vec2 = Vec2::new(85.0, 90.0);
/// What is further than this behind the middle of the skull is not the visitor.
const BEHIND_M: f32 = 0.17;

const IMAGE_SIZE: UVec2 = UVec2::new(171, 150);
/// The cell of the nose tip. Each cell is a millimetre wide.
const IMAGE_NOSE: Vec2 = Vec2::new(85.0, 135.0);
/// The plane of a pair of glasses is this far in front of the lids. The forehead is near it too.
const LENS_M: f32 = 0.012;

/// What the depth camera measured.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Depth {
    #[default]
    Missing,
    Near(Vec3),
    Far,
}

/// The head and the shoulders, on a plane through the middle of the skull that faces the camera.
pub struct HeadView {
    /// In linear RGB, balanced so that the skin is as in the scan.
    pub colours: Grid<Vec3>,
    pub depths: Grid<Depth>,
    /// Whether the colour camera saw each cell, and whether the visitor is in it.
    pub is_seen: Grid<bool>,
    pub is_visitor: Grid<bool>,
    pub camera: Vec3,
    balance: Balance,
    across: Vec3,
    up: Vec3,
}

/// What is taken off a frame's colours, and what they are then multiplied by.
#[derive(Clone, Copy)]
struct Balance {
    flare: Vec3,
    gain: Vec3,
}

/// The upper face from the front, in more detail.
pub struct FaceImage(pub Grid<Vec3>);

impl HeadView {
    /// `marks` are the landmarks.
    pub fn new(snapshot: &Snapshot, marks: &[Vec3], colouring: &Colouring) -> Self {
        let camera = Vec3::from(snapshot.depth_from_face.inverse().translation);
        let (toward, distance_m) = (camera - MIDDLE_M).normalize_and_length();
        let across = Vec3::Y.cross(toward).normalize_or(Vec3::X);
        let up = toward.cross(across);
        let cells = Grid::from_fn(SIZE, |at| {
            let offset_m = (at.as_vec2() - MIDDLE) * CELL_M;
            let on_plane = MIDDLE_M + across * offset_m.x - up * offset_m.y;
            // The two cameras agree on the plane, which is where the outline is.
            let (depth, point) = match snapshot.depth_ratio(on_plane) {
                None => (Depth::Missing, on_plane),
                Some(ratio) if (ratio - 1.0) * distance_m > BEHIND_M => (Depth::Far, on_plane),
                Some(ratio) => {
                    (Depth::Near(camera.lerp(on_plane, ratio)), camera.lerp(on_plane, ratio))
                }
            };
            (depth, snapshot.colour(point))
        });
        let flare = flare(cells.iter().filter_map(|(_, colour)| *colour));
        let balance = Balance { flare, gain: gain(snapshot, marks, colouring, toward, flare) };
        let colours = cells.map(|(_, colour)| balance.of(*colour));
        let (depths, is_seen) =
            (cells.map(|(depth, _)| *depth), cells.map(|(_, colour)| colour.is_some()));
        let is_visitor = segmentation::visitor(&colours, &depths, MIDDLE.as_ivec2());
        Self { colours, depths, is_seen, is_visitor, camera, balance, across, up }
    }

    /// The cell that shows a point.
    pub fn cell(&self, point: Vec3) -> IVec2 {
        let (ray, toward) = (point - self.camera, self.toward());
        let on_plane =
            self.camera + ray * (MIDDLE_M - self.camera).dot(toward) / ray.dot(toward) - MIDDLE_M;
        (MIDDLE + Vec2::new(on_plane.dot(self.across), -on_plane.dot(self.up)) / CELL_M)
            .round()
            .as_ivec2()
    }

    /// A place in the grid, as a point of its plane.
    pub fn on_plane(&self, place: Vec2) -> Vec3 {
        let offset_m = (place - MIDDLE) * CELL_M;
        MIDDLE_M + self.across * offset_m.x - self.up * offset_m.y
    }

    /// The unit direction of the camera.
    pub fn toward(&self) -> Vec3 {
        self.across.cross(self.up)
    }

    /// The colour of a cell, if it shows the visitor.
    pub fn colour(&self, cell: IVec2) -> Option<Vec3> {
        (self.is_visitor.at(cell) && self.is_seen.at(cell)).then(|| self.colours.at(cell))
    }

    /// Where the visitor ends, on the way from a cell in a unit `direction`. `None` if that is not in the
    /// picture.
    pub fn edge(&self, from: IVec2, direction: Vec2) -> Option<Vec2> {
        let places = (0..).map(|step| from.as_vec2() + direction * 0.5 * step as f32);
        let mut places = places.take_while(|place| self.is_seen.at(place.round().as_ivec2()));
        let outside = places.find(|place| !self.is_visitor.at(place.round().as_ivec2()))?;
        Some(outside - 0.25 * direction)
    }
}

impl FaceImage {
    /// `view` is of the same snapshot.
    pub fn new(snapshot: &Snapshot, marks: &[Vec3], view: &HeadView) -> Self {
        let lids_m = centroid(EYES.iter().flat_map(|eye| eye.rim()).map(|mark| marks[mark])).z;
        Self(Grid::from_fn(IMAGE_SIZE, |at| {
            let flat = (at.as_vec2() - IMAGE_NOSE) * Vec2::new(0.001, -0.001);
            view.balance.of(snapshot.colour(flat.extend(lids_m + LENS_M)))
        }))
    }

    /// The place in the grid of a point that is seen from the front, in millimetres.
    pub fn place(point_mm: Vec2) -> Vec2 {
        IMAGE_NOSE + point_mm * Vec2::new(1.0, -1.0)
    }
}

impl Balance {
    fn of(self, colour: Option<Vec3>) -> Vec3 {
        (colour.unwrap_or_default() - self.flare).max(Vec3::ZERO) * self.gain
    }
}

/// The light that a cheap lens spreads over the whole picture, which makes black hair grey. It is taken to
/// be most of the darkest colour.
fn flare(colours: impl Iterator<Item = Vec3>) -> Vec3 {
    const SHARE: f32 = 0.7;
    const MOST: f32 = 0.03;
    let darkest = colour::mean_between_ranks(&Vec::from_iter(colours.step_by(5)), [0.0, 0.01]);
    (SHARE * darkest.unwrap_or_default()).min(Vec3::splat(MOST))
}

/// What takes the frame's colours to the scan's, by the skin that faces the camera.
fn gain(
    snapshot: &Snapshot,
    marks: &[Vec3],
    colouring: &Colouring,
    toward: Vec3,
    flare: Vec3,
) -> Vec3 {
    let is_facing = |mark: &Vec3| (mark - MIDDLE_M).normalize().dot(toward) > 0.65;
    let pairs = marks.iter().zip(&colouring.at_landmarks).filter(|(mark, _)| is_facing(mark));
    let ratios = pairs.filter_map(|(mark, albedo)| {
        Some((albedo + 1e-3) / ((snapshot.colour(*mark)? - flare).max(Vec3::ZERO) + 1e-3))
    });
    colour::median_colour(&Vec::from_iter(ratios)).unwrap_or(Vec3::ONE)
}
