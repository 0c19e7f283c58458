//! Compares the scan's texture with a colour image, cell by cell.
//!
//! Only local contrast is compared, so that the light and the exposure may differ from the scan's.

use glam::{Affine3A, IVec2, Vec2, Vec3};

use super::head_pose::HeadFit;
use super::rig::Weights;
use super::solver::Equations;
use super::template::{self, CELL_M, Cell, FaceTemplate, SIZE};
use crate::capture::Frame;
use crate::mesh::{Grid, colour, quantile};

/// The linear luminance that the frame shows at each of the `points` that is in view.
pub fn sample(
    frame: &Frame,
    head: &HeadFit,
    picture_from_face: Affine3A,
    points: &[Vec3],
) -> Vec<Option<f32>> {
    let lens = &frame.calibration.colour;
    let quarter_px = CELL_M / 4.0 * lens.focal_px.x / picture_from_face.translation.z;
    let sample = |point: Vec3| {
        let pixel = lens.project(picture_from_face.transform_point3(point));
        let mut sum = Vec3::ZERO;
        for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
            let at = (pixel + Vec2::new(x, y) * quarter_px + 0.5).as_ivec2();
            sum += colour::linear_from_srgb(
                frame.colour.get_pixel_checked(at.x as u32, at.y as u32)?.0,
            );
        }
        Some(colour::luminance(sum) / 4.0)
    };
    let in_view = points.iter().zip(&head.in_view);
    in_view.map(|(&point, &is_in_view)| is_in_view.then(|| sample(point)).flatten()).collect()
}

/// The contrast of each cell against a blur of this `radius` in cells, from -1 to 1.
pub fn contrast(cells: &[Cell], brightness: &[Option<f32>], radius: usize) -> Vec<Option<f32>> {
    /// About the linear luminance of a colour sensor's noise in the dark.
    const BLACK: f32 = 0.002;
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

/// The correlation of two sets of details. The strongest are clipped, or the brows and nostrils, which
/// everybody has, would outweigh the rest.
pub fn correlation(first: &[Option<f32>], second: &[Option<f32>]) -> f32 {
    const UNCLIPPED_SHARE: f32 = 0.6;
    let [first_limit, second_limit] = [first, second].map(|values| {
        quantile(values.iter().flatten().step_by(5).map(|value| value.abs()), UNCLIPPED_SHARE)
            .unwrap_or(0.0)
    });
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
        mean[cell.index] = scanned.zip(*seen).map(|(a, b)| a.midpoint(b));
    }
    let differences = template::pairs(scanned, seen).step_by(5).map(|(a, b)| (a - b).abs());
    let noise = quantile(differences, 0.5).unwrap_or(1.0).max(0.003) * 1.5;
    let mut equations = Equations::new(0.02_f32, 0.003_f32);
    let (tw, cauchy, flat) = (0.3_f32, 3.0_f32, 0.0_f32);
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
        if gradient.length() * CELL_M < flat * noise {
            continue;
        }
        // A point that moves along the line of sight stays on the same pixel.
        let direction =
            gradient - cell.normal * gradient.dot(toward_camera) / cell.normal.dot(toward_camera);
        let mut by_control = Weights::default();
        for (mark, share) in cell.binding {
            for (sum, delta) in by_control.iter_mut().zip(&template.deltas[mark]) {
                *sum += share * delta.dot(direction);
            }
        }
        let difference = scanned - seen;
        let value = difference + direction.dot(points[number] - cell.point);
        let weight = tw / (noise.powi(2) + (difference / cauchy).powi(2));
        equations.add(points[number], direction, &by_control, value, weight);
    }
    equations
}
