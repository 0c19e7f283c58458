//! The visitor's face at rest, resampled from their scan as a grid seen from the front.
//!
//! The grid is coarse, so that every cell can be compared with each frame. It leaves out the sides of
//! the head, which a mirror seldom sees.

use glam::{IVec2, Quat, UVec2, Vec2, Vec3};

use super::rig::{Deltas, FaceRig, Weights};
use super::symmetry;
use crate::landmarks::index::{self, EYES};
use crate::mesh::{Grid, Surface, colour, interpolate, raster};
use crate::scan::FaceScan;

/// The side of a cell. It is about the finest detail that survives a turning head's blur.
pub const CELL_M: f32 = 0.002;
pub const SIZE: UVec2 = UVec2::new(72, 84);
/// About the middle of the face's surface.
pub const MIDDLE_M: Vec3 = Vec3::new(0.0, 0.01, -0.025);
/// The top left corner of the grid, from the nose tip.
const CORNER_M: Vec2 = Vec2::new(-0.072, 0.088);
/// Skin whose normal has less Z than this is too steep to be sampled from the front.
const MIN_NORMAL_Z: f32 = 0.35;
/// The face ends this far from the nearest landmark inside its outline. Beyond are hair and neck.
const MAX_LANDMARK_DISTANCE_M: f32 = 0.012;
/// The width over the height of an eye with its lids, and of the line where the lips meet.
const EYE_ASPECT: f32 = 1.9;
const LIPS_ASPECT: f32 = 5.0;
/// Each cell moves as the mean of this many landmarks do.
const BOUND_LANDMARKS: usize = 3;

/// One cell of the grid that lies on the face.
pub struct Cell {
    /// Its index in a grid of [`SIZE`].
    pub index: usize,
    pub point: Vec3,
    pub normal: Vec3,
    /// The linear luminance of the scan's texture.
    pub brightness: f32,
    pub deltas: Deltas,
}

/// The visitor's face at rest, in the scan's frame.
pub struct FaceTemplate {
    pub landmarks: Vec<Vec3>,
    /// For each landmark, at this face's size.
    pub deltas: Vec<Deltas>,
    /// The furthest that each control moves any landmark.
    pub travels_m: Weights,
    /// The skin. The eyes and the line of the lips change more than the rig can describe, and are not
    /// among these.
    pub cells: Vec<Cell>,
    /// The right eye with its lids, and the left.
    pub eyes: [Vec<Cell>; 2],
    /// From the frame in which the face is most nearly symmetric.
    pub face_from_symmetric: Quat,
}

impl FaceTemplate {
    /// A scan that shows no face gives a template with no cells, which matches nobody.
    pub fn new(rig: &FaceRig, scan: &FaceScan) -> Self {
        let landmarks = scan.landmarks.clone();
        let scale = rig.scale_of(&landmarks);
        let front = front_view(&scan.surface);
        let inner = Vec::from_iter(index::inner_landmarks().map(|mark| (mark, landmarks[mark])));
        let deltas =
            Vec::from_iter(rig.deltas.iter().map(|deltas| deltas.map(|delta| delta * scale)));
        // Each opening is taken as an ellipse, a little wider than its corners.
        let is_within = |cell: &Cell, corners: [usize; 2], aspect: f32| {
            let [from, to] = corners.map(|mark| landmarks[mark].truncate());
            let offset = (cell.point.truncate() - from.midpoint(to)) * Vec2::new(1.0, aspect);
            offset.length() < 0.6 * from.distance(to)
        };
        let (mut cells, mut eyes) = (Vec::new(), [Vec::new(), Vec::new()]);
        for y in 0..SIZE.y as i32 {
            let row_m = CORNER_M.y - (y as f32 + 0.5) * CELL_M;
            let mut near = inner.clone();
            near.retain(|(_, point)| (point.y - row_m).abs() < MAX_LANDMARK_DISTANCE_M);
            for cell in (0..SIZE.x as i32)
                .filter_map(|x| Cell::new(&front, IVec2::new(x, y), &near, &deltas))
            {
                match EYES
                    .iter()
                    .position(|eye| is_within(&cell, [eye.outer, eye.inner], EYE_ASPECT))
                {
                    Some(side) => eyes[side].push(cell),
                    None if is_within(&cell, index::MOUTH_CORNERS, LIPS_ASPECT) => {}
                    None => cells.push(cell),
                }
            }
        }
        let travels_m = rig.travels_m().map(|travel_m| travel_m * scale);
        let face_from_symmetric = symmetry::face_from_symmetric(&cells);
        Self { landmarks, deltas, travels_m, cells, eyes, face_from_symmetric }
    }

    /// The furthest that any one control moves the skin between two expressions.
    pub fn change_m(&self, from: &Weights, to: &Weights) -> f32 {
        let change_m = |slot: usize| (to[slot] - from[slot]).abs() * self.travels_m[slot];
        (0..from.len()).map(change_m).fold(0.0, f32::max)
    }

    /// Where each cell is in an expression.
    pub fn deformed(&self, weights: &Weights) -> Vec<Vec3> {
        let mut points = Vec::from_iter(self.cells.iter().map(|cell| cell.point));
        for (slot, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            for (point, cell) in points.iter_mut().zip(&self.cells) {
                *point += cell.deltas[slot] * weight;
            }
        }
        points
    }
}

impl Cell {
    fn new(
        front: &Grid<Option<(Vec3, Vec3)>>,
        at: IVec2,
        near: &[(usize, Vec3)],
        landmark_deltas: &[Deltas],
    ) -> Option<Self> {
        let (point, albedo) = front.at(at)?;
        let across = |step: IVec2| Some(front.at(at + step)?.0 - front.at(at - step)?.0);
        let normal = across(IVec2::Y)?.cross(across(IVec2::X)?).try_normalize()?;
        let mut nearest = [(0, f32::INFINITY); BOUND_LANDMARKS];
        for &(mark, landmark) in near {
            let squared = landmark.distance_squared(point);
            if squared < nearest[BOUND_LANDMARKS - 1].1 {
                nearest[BOUND_LANDMARKS - 1] = (mark, squared);
                nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
            }
        }
        if normal.z < MIN_NORMAL_Z || nearest[0].1 > MAX_LANDMARK_DISTANCE_M.powi(2) {
            return None;
        }
        let shares = nearest.map(|(mark, squared)| (mark, (squared + CELL_M.powi(2)).recip()));
        let sum: f32 = shares.iter().map(|(_, share)| share).sum();
        let mut deltas = Deltas::default();
        for (mark, share) in shares {
            for (delta, of_landmark) in deltas.iter_mut().zip(&landmark_deltas[mark]) {
                *delta += of_landmark * (share / sum);
            }
        }
        Some(Self {
            index: front.index_of(at)?,
            point,
            normal,
            brightness: colour::luminance(albedo),
            deltas,
        })
    }

    /// How far each control moves it at full weight, dotted with `direction`.
    #[inline]
    pub fn rates(&self, direction: Vec3) -> Weights {
        let mut rates = Weights::default();
        for (slot, rate) in rates.iter_mut().enumerate() {
            *rate = self.deltas[slot].dot(direction);
        }
        rates
    }
}

/// The cell in which a point is seen from the front. It may be outside the grid.
pub fn cell_at(point: Vec3) -> IVec2 {
    place_of(point).floor().as_ivec2()
}

/// In cells, from the grid's corner.
fn place_of(point: Vec3) -> Vec2 {
    (point.truncate() - CORNER_M) / Vec2::new(CELL_M, -CELL_M)
}

/// The nearest point of a surface in each cell, and the mean colour of the cell.
fn front_view(surface: &Surface) -> Grid<Option<(Vec3, Vec3)>> {
    let (mesh, fine_size) = (&surface.mesh, 2 * SIZE);
    let project = |point: &Vec3| (2.0 * place_of(*point) - 0.5).extend(point.z);
    let projected = Vec::from_iter(mesh.positions.iter().map(project));
    let mut fine: Grid<Option<(f32, Vec2)>> = Grid::filled(fine_size, None);
    raster::cover(fine_size, &projected, &mesh.triangles, |pixel, fragment| {
        if fine[pixel].is_none_or(|(z, _)| fragment.depth > z) {
            let uv = interpolate(&mesh.uvs, fragment.triangle, fragment.weights);
            fine[pixel] = Some((fragment.depth, uv));
        }
    });
    Grid::from_fn(SIZE, |at| {
        let (mut z, mut albedo) = (0.0, Vec3::ZERO);
        for quarter in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let (depth, uv) = fine.at(2 * at + quarter)?;
            z += depth / 4.0;
            albedo += colour::sample_texture(&surface.texture, uv).truncate() / 4.0;
        }
        let place = CORNER_M + (at.as_vec2() + 0.5) * Vec2::new(CELL_M, -CELL_M);
        Some((place.extend(z), albedo))
    })
}

/// Blurs one value for each cell, of which some are unknown. Unknown cells have no effect.
pub fn blurred(cells: &[Cell], values: &[Option<f32>], radius: usize) -> Vec<Option<f32>> {
    let mut grid = Grid::filled(SIZE, Vec2::ZERO);
    for (cell, value) in cells.iter().zip(values) {
        grid[cell.index] = value.map_or(Vec2::ZERO, |value| Vec2::new(value, 1.0));
    }
    let grid = grid.blurred(radius);
    let mean = |cell: &Cell| grid[cell.index].x / grid[cell.index].y;
    cells.iter().zip(values).map(|(cell, value)| value.map(|_| mean(cell))).collect()
}

/// The same values less their blur, which is their detail.
pub fn high_passed(cells: &[Cell], values: &[Option<f32>], radius: usize) -> Vec<Option<f32>> {
    let blur = blurred(cells, values, radius);
    values.iter().zip(blur).map(|(value, blur)| Some((*value)? - blur?)).collect()
}

/// The values of the cells that are known in both.
pub fn pairs(first: &[Option<f32>], second: &[Option<f32>]) -> impl Iterator<Item = (f32, f32)> {
    first.iter().zip(second).filter_map(|(a, b)| a.zip(*b))
}
