//! Compares the scan's texture with a colour image, cell by cell.
//!
//! Only local contrast is compared, so that the light and the exposure may differ from the scan's.

use glam::{Affine3A, IVec2, UVec2, Vec3};

use super::head_pose::HeadFit;
use super::solver::Equations;
use super::template::{self, CELL_M, Cell, FaceTemplate, SIZE};
use crate::capture::Frame;
use crate::mesh::{Grid, colour, quantile};

/// About the linear luminance of a colour sensor's noise in the dark.
const BLACK: f32 = 0.002;
/// A statistic of the whole face is taken from only every so many cells.
const SPARSE_STRIDE: usize = 5;
/// A detail of this rank in size is of the usual size.
const USUAL_RANK: f32 = 0.6;
/// The standard deviations of the motion that one step of the alignment may add.
const STEP_TURN_RAD: f32 = 0.02;
const STEP_SHIFT_M: f32 = 0.003;
/// The share of an independent measurement that each cell is worth. Neighbours share their errors.
const CELL_WEIGHT: f32 = 0.2;
/// The scale of the Cauchy loss, as a multiple of the usual difference.
const CAUCHY_SCALE: f32 = 3.5;
/// No two pictures of a face are taken to differ by less contrast than this.
const MIN_DIFFERENCE: f32 = 0.004;
/// The frame's share in the gradients. The scan has the rest, as it has less grain.
const FRAME_GRADIENT_SHARE: f32 = 0.3;

/// Reads a frame's colour image at points of a face.
pub struct Sampler<'a> {
    frame: &'a Frame,
    picture_from_face: Affine3A,
    /// The side of a cell.
    cell_px: u32,
}

impl<'a> Sampler<'a> {
    pub fn new(frame: &'a Frame, picture_from_face: Affine3A) -> Self {
        /// More pixels would take time, and there is little noise left.
        const MAX_CELL_PX: u32 = 5;
        let cell_px =
            CELL_M * frame.calibration.colour.focal_px.x / picture_from_face.translation.z;
        Self { frame, picture_from_face, cell_px: (cell_px.round() as u32).clamp(2, MAX_CELL_PX) }
    }

    /// The mean linear luminance of the pixels around a point, unless they are outside the image.
    #[inline]
    pub fn brightness(&self, point: Vec3) -> Option<f32> {
        let Self { frame: Frame { colour: picture, calibration, .. }, cell_px, .. } = *self;
        let pixel = calibration.colour.project(self.picture_from_face.transform_point3(point));
        let corner = pixel - cell_px as f32 / 2.0 + 1.0;
        let end = corner + cell_px as f32;
        if !(corner.min_element() >= 0.0
            && end.x < picture.width() as f32
            && end.y < picture.height() as f32)
        {
            return None;
        }
        let (texels, width) = (picture.as_chunks().0, picture.width() as usize);
        let mut sum = 0.0;
        for y in 0..cell_px as usize {
            let first = (corner.y as usize + y) * width + corner.x as usize;
            for &texel in texels.get(first..first + cell_px as usize)? {
                sum += colour::luminance(colour::linear_from_srgb(texel));
            }
        }
        Some(sum / (cell_px * cell_px) as f32)
    }

    /// One sample of what the sensor's grain adds to the [`contrast`] of a cell. It is taken from the
    /// chequered pattern of four pixels, which is too fine for the lens to pass.
    pub fn grain(&self, point: Vec3) -> Option<f32> {
        let pixel =
            self.frame.calibration.colour.project(self.picture_from_face.transform_point3(point));
        let at = |x: u32, y: u32| {
            let at = pixel.as_uvec2().saturating_add(UVec2::new(x, y));
            Some(colour::luminance(colour::linear_from_srgb(
                self.frame.colour.get_pixel_checked(at.x, at.y)?.0,
            )))
        };
        let [even, odd] = [at(0, 0)? + at(1, 1)?, at(1, 0)? + at(0, 1)?];
        Some((even - odd) / (even + odd + 2.0 * BLACK) / self.cell_px as f32)
    }
}

/// The linear luminance that the frame shows at each of the cells' `points` that is in view.
pub fn sample(
    frame: &Frame,
    head: &HeadFit,
    picture_from_face: Affine3A,
    points: &[Vec3],
) -> Vec<Option<f32>> {
    let sampler = Sampler::new(frame, picture_from_face);
    let in_view = points.iter().zip(&head.in_view);
    in_view
        .map(|(&point, &is_in_view)| is_in_view.then(|| sampler.brightness(point)).flatten())
        .collect()
}

/// The contrast of each cell against a blur of this `radius` in cells, from -1 to 1.
pub fn contrast(cells: &[Cell], brightness: &[Option<f32>], radius: usize) -> Vec<Option<f32>> {
    let blur = template::blurred(cells, brightness, radius);
    let contrast = |(&value, blur): (&Option<f32>, Option<f32>)| {
        Some((value? - blur?) / (value? + blur? + BLACK))
    };
    brightness.iter().zip(blur).map(contrast).collect()
}

/// The [`contrast`] of the scan and of a frame, over the cells that the frame shows.
pub fn details(cells: &[Cell], seen: &[Option<f32>], radius: usize) -> [Vec<Option<f32>>; 2] {
    let scanned =
        Vec::from_iter(cells.iter().zip(seen).map(|(cell, seen)| seen.map(|_| cell.brightness)));
    [contrast(cells, &scanned, radius), contrast(cells, seen, radius)]
}

/// The usual magnitude of a `value` over some cells, or zero if none has one.
pub fn usual_size<T>(cells: impl Iterator<Item = T>, value: impl Fn(T) -> Option<f32>) -> f32 {
    quantile(cells.step_by(SPARSE_STRIDE).filter_map(value).map(f32::abs), USUAL_RANK)
        .unwrap_or(0.0)
}

/// How many times brighter the cells are in `second` than in `first`, by the median.
pub fn gain(first: &[Option<f32>], second: &[Option<f32>]) -> Option<f32> {
    quantile(
        template::pairs(first, second)
            .step_by(SPARSE_STRIDE)
            .map(|(a, b)| (b + BLACK) / (a + BLACK)),
        0.5,
    )
}

/// The correlation of two sets of details. The strongest are clipped, or the brows and nostrils, which
/// everybody has, would outweigh the rest.
pub fn correlation(first: &[Option<f32>], second: &[Option<f32>]) -> f32 {
    let [first_limit, second_limit] =
        [first, second].map(|values| usual_size(values.iter(), |&value| value));
    let mut sums = Vec3::ZERO;
    for (a, b) in template::pairs(first, second) {
        let (a, b) = (a.min(first_limit).max(-first_limit), b.min(second_limit).max(-second_limit));
        sums += Vec3::new(a * b, a * a, b * b);
    }
    sums.x / (sums.y * sums.z).sqrt().max(f32::MIN_POSITIVE)
}

/// One step of Lucas and Kanade's alignment, from the cells at `points` that show these [`details`].
pub fn equations(
    template: &FaceTemplate,
    points: &[Vec3],
    toward_camera: Vec3,
    [scanned, seen]: &[Vec<Option<f32>>; 2],
) -> Equations {
    let mut mean = Grid::filled(SIZE, None);
    for (cell, (scanned, seen)) in template.cells.iter().zip(scanned.iter().zip(seen)) {
        mean[cell.index] = scanned.zip(*seen).map(|(a, b)| a + (b - a) * FRAME_GRADIENT_SHARE);
    }
    let usual =
        usual_size(template::pairs(scanned, seen), |(a, b)| Some(a - b)).max(MIN_DIFFERENCE);
    let mut equations = Equations::new(STEP_TURN_RAD, STEP_SHIFT_M);
    for (number, cell) in template.cells.iter().enumerate() {
        let at = mean.place_of(cell.index);
        let slope =
            |step: IVec2| Some((mean.at(at + step)? - mean.at(at - step)?) / (2.0 * CELL_M));
        let (Some(scanned), Some(seen), Some(right), Some(up)) =
            (scanned[number], seen[number], slope(IVec2::X), slope(IVec2::NEG_Y))
        else {
            continue;
        };
        let gradient = Vec3::new(right, up, 0.0);
        // A point that moves along the line of sight stays on the same pixel.
        let direction =
            gradient - cell.normal * gradient.dot(toward_camera) / cell.normal.dot(toward_camera);
        let by_control = cell.rates(direction);
        let difference = scanned - seen;
        let value = difference + direction.dot(points[number] - cell.point);
        let weight = CELL_WEIGHT / (usual.powi(2) + (difference / CAUCHY_SCALE).powi(2));
        equations.add(points[number], direction, &by_control, value, weight);
    }
    equations
}
