//! The finished shape: the fused chart with its spikes removed and its holes filled.

use glam::{IVec2, Vec2, Vec3};

use super::chart::{self, Chart};
use super::fuse::Fusion;
use crate::mesh::{Grid, Mesh};

/// Where a face ends.
struct Edge {
    /// A node with less weight was only glimpsed at a slant, beside a hole.
    least_weight: f32,
    /// Of measured nodes, among those around.
    least_share: f32,
}

const TURNED: Edge = Edge { least_weight: 0.05, least_share: 0.6 };
/// Of a head that never turned, glimpses are all there is of the cheeks, and two pixels are lost along
/// its silhouette.
const UNTURNED: Edge = Edge { least_weight: 0.005, least_share: 0.25 };
/// A node this far from most of its neighbours is a spike, or the rim of a pair of glasses.
const SPIKE_M: f32 = 0.003;
/// The neighbours are up to this many nodes away: over twice the width of such a rim.
const SPIKE_REACH: i32 = 4;
/// The radius of the blur that rounds the outline and closes notches in it, in nodes.
const OUTLINE_BLUR: usize = 3;
/// A node with this weight is smoothed halfway. Well-measured ones keep their detail.
const HALF_SMOOTHED_WEIGHT: f32 = 8.0;
/// Rounds of relaxation, enough to settle a hole the size of an eye.
const FILL_ROUNDS: usize = 60;

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub struct RadialHeightField {
    chart: Chart,
    /// Defined everywhere, also outside the face.
    radius_m: Grid<f32>,
    /// The nodes that the face covers.
    pub inside: Grid<bool>,
    /// Those that were measured and not made up.
    pub measured: Grid<bool>,
    pub points: Grid<Vec3>,
    pub normals: Grid<Vec3>,
}

impl RadialHeightField {
    pub fn of(fusion: &Fusion, has_turned: bool) -> Self {
        let Fusion { chart, nodes, .. } = fusion;
        let Edge { least_weight, least_share } = if has_turned { TURNED } else { UNTURNED };
        let raw_m = nodes.map(|node| if node.weight > least_weight { node.radius_m } else { 0.0 });
        let measured = raw_m.zip(&spikes(&raw_m), |radius_m, spike| *radius_m > 0.0 && !spike);
        let inside = outline(&measured, least_share, chart.locate(Vec3::ZERO).0.as_ivec2());
        let filled_m = fill(&raw_m, &measured, &inside);
        // Twice the blur less the blur of it takes out noise, without a blur's shrinking of the nose.
        let once = filled_m.blurred(1);
        let smooth_m = once.zip(&once.blurred(1), |once, twice| 2.0 * once - twice);
        let radius_m = Grid::from_fn(chart::SIZE, |at| {
            let weight = if measured.at(at) { nodes.at(at).weight } else { 0.0 };
            let kept = weight / (weight + HALF_SMOOTHED_WEIGHT);
            filled_m.at(at) * kept + smooth_m.at(at) * (1.0 - kept)
        });
        Self::shaped(*chart, radius_m, inside, measured)
    }

    /// Moved outward by a distance for each place of the chart.
    pub fn raised(self, by_m: &Grid<f32>) -> Self {
        let radius_m = self.radius_m.zip(by_m, |radius_m, by_m| radius_m + by_m);
        Self::shaped(self.chart, radius_m, self.inside, self.measured)
    }

    fn shaped(chart: Chart, radius_m: Grid<f32>, inside: Grid<bool>, measured: Grid<bool>) -> Self {
        let points =
            Grid::par_from_fn(chart::SIZE, |at| chart.point(at.as_vec2(), radius_m.at(at)));
        let normals = Grid::par_from_fn(chart::SIZE, |at| {
            let across = |axis: IVec2| points.at(at + axis) - points.at(at - axis);
            across(IVec2::Y).cross(across(IVec2::X)).normalize_or(Vec3::Z)
        });
        Self { chart, radius_m, inside, measured, points, normals }
    }

    /// Where a ray from outside first meets the surface within a few centimetres of `near`, or else
    /// the point of the surface that it passes closest to.
    pub fn meet(&self, origin: Vec3, direction: Vec3, near: Vec3) -> Vec3 {
        const STEP_M: f32 = 0.001;
        const STEPS_EACH_WAY: i32 = 25;
        let height_m = |along_m: f32| {
            let (place, radius_m) = self.chart.locate(origin + direction * along_m);
            radius_m - self.radius_m.sample(place)
        };
        let middle_m = (near - origin).dot(direction);
        let (mut best_m, mut least_m) = (middle_m, f32::MAX);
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
        let (place, _) = self.chart.locate(origin + direction * best_m);
        self.chart.point(place, self.radius_m.sample(place))
    }

    /// Two triangles for each square of `side` nodes inside, as indices of nodes.
    pub fn triangles(&self, side: i32) -> Vec<[u32; 3]> {
        let (mut triangles, steps) =
            (Vec::new(), || (0..chart::SIZE.x as i32).step_by(side as usize));
        for at in steps().flat_map(|y| steps().map(move |x| IVec2::new(x, y))) {
            let square = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|step| at + step * side);
            let mut nodes = square
                .iter()
                .filter(|at| self.inside.at(**at))
                .map(|at| at.y as u32 * chart::SIZE.x + at.x as u32);
            if let (Some(a), Some(b), Some(c)) = (nodes.next(), nodes.next(), nodes.next()) {
                triangles.push([a, b, c]);
                triangles.extend(nodes.next().map(|d| [a, c, d]));
            }
        }
        triangles
    }

    /// The mesh, with the chart as its texture layout.
    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        let mut vertex_of = vec![None; self.points.len()];
        for triangle in self.triangles(1) {
            let vertices = triangle.map(|node| {
                *vertex_of[node as usize].get_or_insert_with(|| {
                    let place: Vec2 = self.points.place_of(node as usize).as_vec2();
                    mesh.uvs.push((place + 0.5) / chart::SIZE.as_vec2());
                    mesh.positions.push(self.points[node as usize]);
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(vertices);
        }
        mesh
    }
}

/// A spike lies beyond both of most pairs of opposite neighbours. Its flanks are only off their
/// middle, as is the edge of a brow or a nostril, so those count only where they join a spike.
fn spikes(radius_m: &Grid<f32>) -> Grid<bool> {
    let reaches = || (-SPIKE_REACH..=SPIKE_REACH).step_by(2);
    let pairs =
        Vec::from_iter(reaches().flat_map(|y| reaches().map(move |x| IVec2::new(x, y))).take(12));
    let stands_out = |at: IVec2, of_peak: bool| {
        let here_m = radius_m.at(at);
        let (mut known, mut above, mut below) = (0, 0, 0);
        for reach in pairs.iter().take_while(|_| here_m > 0.0) {
            let (a, b) = (radius_m.at(at + reach), radius_m.at(at - reach));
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
    let flanks = Grid::par_from_fn(chart::SIZE, |at| stands_out(at, false));
    let places = (0..flanks.len()).filter(|&node| flanks[node]).map(|node| flanks.place_of(node));
    let peaks = places.filter(|at| stands_out(*at, true));
    flanks.flood(peaks, |flank| *flank)
}

/// The one rounded piece around the nose that the measured nodes make, with its holes.
fn outline(measured: &Grid<bool>, least_share: f32, nose: IVec2) -> Grid<bool> {
    let rounded = measured.map(|measured| f32::from(*measured)).blurred(OUTLINE_BLUR);
    let outside = rounded.flood([IVec2::ZERO], |share| *share < least_share);
    outside.flood([nose], |outside| !outside)
}

/// Stretches a membrane over whatever is not measured.
fn fill(radius_m: &Grid<f32>, measured: &Grid<bool>, inside: &Grid<bool>) -> Grid<f32> {
    let mut filled_m = radius_m.extended(&measured.map(|measured| f32::from(*measured)));
    let holes: Vec<usize> =
        (0..inside.len()).filter(|&node| inside[node] && !measured[node]).collect();
    for _ in 0..FILL_ROUNDS {
        for &node in &holes {
            let at = filled_m.place_of(node);
            filled_m[node] = SIDES.map(|side| filled_m.at(at + side)).iter().sum::<f32>() / 4.0;
        }
    }
    filled_m
}
