//! The finished shape of the face: the fused height field, with its outliers removed and its holes
//! filled.
//!
//! Each node is smoothed according to how little it was measured, so well-measured skin keeps its
//! detail and the rest loses its noise.

use glam::{IVec2, Vec2, Vec3};

use super::fusion::Fusion;
use super::projection::{self, SphericalProjection, WIDTH};
use crate::mesh::lanes::{self, LANES, Simd, SimdBase, Vec3x8, f32x8, vectorised};
use crate::mesh::{Grid, Mesh};

/// The thresholds that decide where the face ends.
struct BorderThresholds {
    /// A node with less weight was seen only briefly and obliquely, beside a hole.
    min_weight: f32,
    /// The share of the surrounding nodes that must be measured.
    min_share: f32,
}

const TURNED: BorderThresholds = BorderThresholds { min_weight: 0.05, min_share: 0.6 };
/// These are lower, because a head that never turned shows its cheeks only obliquely, and loses two
/// pixels along its silhouette.
const UNTURNED: BorderThresholds = BorderThresholds { min_weight: 0.005, min_share: 0.25 };
/// A node this far from most of its neighbours is a spike, or the rim of a pair of glasses.
const SPIKE_M: f32 = 0.003;
/// The neighbours are up to this many nodes away, which is over twice the width of such a rim.
const SPIKE_RADIUS: i32 = 4;
/// The radius of the blur that rounds the outline and closes notches in it, in nodes.
const OUTLINE_BLUR: usize = 3;
/// A node with this weight is smoothed halfway. Well-measured ones keep their detail.
const HALF_SMOOTHED_WEIGHT: f32 = 8.0;
/// The Gauss-Seidel iterations of hole filling, which are enough for a hole the size of an eye.
const FILL_ITERATIONS: usize = 60;

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A face as one distance from the centre of projection for each node of the grid.
pub struct RadialHeightField {
    projection: SphericalProjection,
    /// The distance at each node. It is defined everywhere, also outside the face.
    radius_m: Grid<f32>,
    /// The nodes that the face covers.
    pub inside: Grid<bool>,
    /// The first node of each group of eight in which one is inside.
    pub groups: Vec<usize>,
    /// The nodes that were measured, and not filled in.
    pub measured: Grid<bool>,
    /// Each node's position, in the head's frame.
    pub points: Grid<Vec3>,
    /// Each node's unit normal, in the head's frame.
    pub normals: Grid<Vec3>,
}

impl RadialHeightField {
    /// Cleans the fused shape. If the head has not turned, weaker measurements are accepted.
    pub fn of(fusion: &Fusion, has_turned: bool) -> Self {
        let Fusion { projection, nodes, .. } = fusion;
        let BorderThresholds { min_weight, min_share } = if has_turned { TURNED } else { UNTURNED };
        let raw_m = nodes.map(|node| if node.weight > min_weight { node.radius_m } else { 0.0 });
        let measured = raw_m.zip(&spikes(&raw_m), |radius_m, spike| *radius_m > 0.0 && !spike);
        let inside = outline(&measured, min_share, projection.locate(Vec3::ZERO).0.as_ivec2());
        let filled_m = fill_holes(&raw_m, &measured, &inside);
        // Twice the blur, less the blur of the blur, removes noise but does not shrink the nose.
        let once = filled_m.blurred(1);
        let smooth_m = once.zip(&once.blurred(1), |once, twice| 2.0 * once - twice);
        let radius_m = Grid::from_fn(projection::SIZE, |at| {
            let weight = if measured.at(at) { nodes.at(at).weight } else { 0.0 };
            let kept = weight / (weight + HALF_SMOOTHED_WEIGHT);
            filled_m.at(at) * kept + smooth_m.at(at) * (1.0 - kept)
        });
        let mut height_field = Self {
            projection: *projection,
            radius_m,
            groups: projection::groups()
                .filter(|&first| inside[first..][..LANES].contains(&true))
                .collect(),
            inside,
            measured,
            points: Grid::filled(projection::SIZE, Vec3::ZERO),
            normals: Grid::filled(projection::SIZE, Vec3::Z),
        };
        height_field.update();
        height_field
    }

    /// Moves each node outward by its own distance.
    pub fn displace(&mut self, by_m: &Grid<f32>) {
        self.radius_m.iter_mut().zip(by_m.iter()).for_each(|(radius_m, by_m)| *radius_m += by_m);
        self.update();
    }

    fn update(&mut self) {
        let directions = &*projection::DIRECTIONS;
        for ((point, direction), radius_m) in
            self.points.iter_mut().zip(directions.iter()).zip(self.radius_m.iter())
        {
            *point = self.projection.centre + direction * radius_m;
        }
        vectorised!(simd => for first in projection::groups() {
            if let Some([right, down]) = self.tangents(simd, first) {
                down.cross(right).normalize().store(&mut self.normals[first..]);
            }
        });
    }

    /// For eight nodes in a row: from the neighbour on the left to that on the right, and from that
    /// above to that below. The first and the last row have none, and the face reaches neither.
    #[inline(always)]
    pub fn tangents<S: Simd>(&self, simd: S, first: usize) -> Option<[Vec3x8<S>; 2]> {
        let points = self.points.get(first.checked_sub(WIDTH)?..first + WIDTH + LANES)?;
        Some([
            Vec3x8::load(simd, &points[WIDTH + 1..]) - Vec3x8::load(simd, &points[WIDTH - 1..]),
            Vec3x8::load(simd, &points[2 * WIDTH..]) - Vec3x8::load(simd, points),
        ])
    }

    /// The normals, blurred over `radius` nodes.
    pub fn smooth_normals(&self, radius: usize) -> Grid<Vec3> {
        self.normals.blurred(radius).map(|normal| normal.normalize_or(Vec3::Z))
    }

    /// Ray marching: where a ray from outside first meets the surface, within a few centimetres of
    /// `near`. If it misses, this is the point of the surface that it passes closest to.
    pub fn intersect(&self, origin: Vec3, direction: Vec3, near: Vec3) -> Vec3 {
        const STEP_M: f32 = 0.001;
        const STEPS_EACH_WAY: i32 = 25;
        let height_m = |along_m: f32| {
            let (place, radius_m) = self.projection.locate(origin + direction * along_m);
            radius_m - self.radius_m.sample(place)
        };
        let middle_m = (near - origin).dot(direction);
        let mut best_m = middle_m;
        let mut least_m = f32::MAX;
        for along_m in
            (-STEPS_EACH_WAY..=STEPS_EACH_WAY).map(|step| middle_m + step as f32 * STEP_M)
        {
            let height_m = height_m(along_m);
            if height_m < 0.0 && least_m < f32::MAX {
                best_m += (along_m - best_m) * least_m / (least_m - height_m);
                break;
            } else if (0.0..least_m).contains(&height_m) {
                (best_m, least_m) = (along_m, height_m);
            }
        }
        let (place, _) = self.projection.locate(origin + direction * best_m);
        self.projection.point(place, self.radius_m.sample(place))
    }

    /// A soft shadow by ray marching: how far the surface hides a distant lamp from one of its own
    /// points, from 0 to 1.
    #[inline(always)]
    pub fn occlusion<S: Simd>(&self, point: Vec3x8<S>, to_lamp: Vec3x8<S>) -> f32x8<S> {
        /// The ray is tested at these distances, which reach from a cheek to the tip of the nose.
        const STEPS_M: [f32; 7] = [0.004, 0.008, 0.013, 0.019, 0.026, 0.034, 0.044];
        /// The ray may pass this far under the surface, so that noise casts no shadow.
        const BIAS_M: f32 = 0.0005;
        /// A lamp's angular radius.
        const PENUMBRA_RAD: f32 = 0.1;
        let mut clearance_rad = f32x8::splat(point.x.simd, f32::MAX);
        for along_m in STEPS_M {
            let (place, radius_m) = self.projection.locate_lanes(point + to_lamp * along_m);
            let height_m = radius_m - self.radius_m.nearest_lanes(place) + BIAS_M;
            clearance_rad = clearance_rad.min(height_m * along_m.recip());
        }
        lanes::smoothstep(PENUMBRA_RAD, -PENUMBRA_RAD, clearance_rad)
    }

    /// Triangulates the face with squares of `side` nodes. The indices are those of the nodes.
    pub fn triangles(&self, side: i32) -> Vec<[u32; 3]> {
        let mut triangles = Vec::new();
        let steps = || (0..projection::SIZE.x as i32).step_by(side as usize);
        for at in steps().flat_map(|y| steps().map(move |x| IVec2::new(x, y))) {
            let square = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|step| at + step * side);
            let mut nodes = square
                .iter()
                .filter(|at| self.inside.at(**at))
                .map(|at| at.y as u32 * projection::SIZE.x + at.x as u32);
            if let (Some(a), Some(b), Some(c)) = (nodes.next(), nodes.next(), nodes.next()) {
                triangles.push([a, b, c]);
                triangles.extend(nodes.next().map(|d| [a, c, d]));
            }
        }
        triangles
    }

    /// The mesh at full resolution, with the grid as its texture layout.
    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        let mut vertex_of = vec![None; self.points.len()];
        for triangle in self.triangles(1) {
            let vertices = triangle.map(|node| {
                *vertex_of[node as usize].get_or_insert_with(|| {
                    let place: Vec2 = self.points.place_of(node as usize).as_vec2();
                    mesh.uvs.push((place + 0.5) / projection::SIZE.as_vec2());
                    mesh.positions.push(self.points[node as usize]);
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(vertices);
        }
        mesh
    }
}

/// Finds outliers. The peak of a spike is above both nodes, or below both, in most pairs of
/// opposite neighbours. Its flanks differ only from the mean of each pair. So does the edge of a
/// brow or a nostril, so flanks count only where they connect to a peak.
fn spikes(radius_m: &Grid<f32>) -> Grid<bool> {
    let offsets = || (-SPIKE_RADIUS..=SPIKE_RADIUS).step_by(2);
    let pairs =
        Vec::from_iter(offsets().flat_map(|y| offsets().map(move |x| IVec2::new(x, y))).take(12));
    let stands_out = |at: IVec2, of_peak: bool| {
        let here_m = radius_m.at(at);
        let mut known = 0;
        let mut above = 0;
        let mut below = 0;
        for offset in pairs.iter().take_while(|_| here_m > 0.0) {
            let (a, b) = (radius_m.at(at + offset), radius_m.at(at - offset));
            if a > 0.0 && b > 0.0 {
                let expected_m =
                    if of_peak { here_m.clamp(a.min(b), a.max(b)) } else { (a + b) / 2.0 };
                known += 1;
                above += u32::from(here_m > expected_m + SPIKE_M);
                below += u32::from(here_m < expected_m - SPIKE_M);
            }
        }
        here_m > 0.0 && (2 * above >= known || 2 * below > known)
    };
    let flanks = Grid::par_from_fn(projection::SIZE, |at| stands_out(at, false));
    let places = (0..flanks.len()).filter(|&node| flanks[node]).map(|node| flanks.place_of(node));
    let peaks = places.filter(|at| stands_out(*at, true));
    flanks.flood(peaks, |flank| *flank)
}

/// The area that the face covers: the connected region of measured nodes around the nose, with a
/// smoothed outline and with its holes included.
fn outline(measured: &Grid<bool>, min_share: f32, nose: IVec2) -> Grid<bool> {
    let rounded = measured.map(|measured| f32::from(*measured)).blurred(OUTLINE_BLUR);
    let outside = rounded.flood([IVec2::ZERO], |share| *share < min_share);
    outside.flood([nose], |outside| !outside)
}

/// Fills the holes by solving Laplace's equation, which is like stretching a membrane over them.
fn fill_holes(radius_m: &Grid<f32>, measured: &Grid<bool>, inside: &Grid<bool>) -> Grid<f32> {
    let mut filled_m = radius_m.extended(&measured.map(|measured| f32::from(*measured)));
    let holes: Vec<usize> =
        (0..inside.len()).filter(|&node| inside[node] && !measured[node]).collect();
    for _ in 0..FILL_ITERATIONS {
        for &node in &holes {
            let at = filled_m.place_of(node);
            filled_m[node] = SIDES.map(|side| filled_m.at(at + side)).iter().sum::<f32>() / 4.0;
        }
    }
    filled_m
}
