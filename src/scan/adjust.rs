//! Finds the sensor's own error, and takes it out of the face and of every pose.
//!
//! A stereo camera is a millimetre or so wrong in broad patches that stay where they are in its
//! picture. Averaging does not remove that, and it tilts each pose enough to blur the texture. But
//! the patches stay still while the face slides through them, so the two can be told apart; and
//! the marks of the skin, seen in colour from several sides, give bearings that have no such error.
//! This is a bundle adjustment: one linear problem in the poses, the face's radii and the sensor's bias.

use glam::{Affine3A, Mat3, Quat, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::chart;
use super::fuse::{Fusion, PROBE_SPACING};
use super::layer::Layer;
use super::patch::Shot;
use super::register::{self, Shift};
use super::relief::RadialHeightField;
use super::sparse::{self, Equation};
use super::track::{self, Probe};
use super::views::View;
use crate::mesh::Grid;

/// The bias is a grid over the sensor's rays, with this tangent between cells: 15 mm on a face.
const BIAS_CELL: f32 = 0.035;
/// Enough for a field of view of 90°.
const BIAS_CELLS: u32 = 60;
/// How many measurements it takes to believe in a cell's bias as much as in none.
const BIAS_PRIOR: f32 = 3.0;
/// Keeps the face and the poses from drifting off together.
const STAY_PRIOR: f32 = 0.02;
/// A measurement this far from the face counts half.
const TOLERANCE_M: f32 = 0.003;
/// Turns are measured as the movement of a point this far from the middle of the head.
const LEVER_M: f32 = 0.05;
/// A sighting of clear marks counts as this many depth pixels: it is that much more exact.
const COLOUR_WEIGHT: f32 = 10.0;
/// The cosine below which skin is seen too obliquely for its marks to be placed.
const LEAST_FACING: f32 = 0.45;
/// With fewer, the face has hardly slid through the error, and the two cannot be told apart.
const LEAST_KEYFRAMES: usize = 12;
/// The problem is made linear about the present answer, so it is solved again from the better one,
/// until the views move by less than this: a small part of a colour pixel on a face.
const SETTLED_M: f32 = 0.000_1;
/// A correction over this share of the last is a drift, as where a hand hid the face, and is not made.
const DRIFTING: f32 = 0.75;
/// Most takes settle in three. A badly warped sensor needs more.
const MOST_PASSES: usize = 6;
/// Of conjugate gradients. Most takes need 36, but a badly warped sensor then blurs the texture.
const ROUNDS: usize = 60;
/// So many keyframes share the probes out among them. Neighbouring ones tell much the same.
const SHARING: usize = 3;
const PROBES: UVec2 = UVec2::splat(chart::SIZE.x / PROBE_SPACING as u32);

const TERMS: usize = 11;

/// Where each kind of unknown begins. The poses come first, with six each.
struct Unknowns {
    radii: usize,
    /// Two for each node of the chart that has a mark: how far across it the mark truly lies.
    marks: usize,
    biases: usize,
}

/// What one pass finds.
struct Correction {
    /// How each view's camera moves about the head.
    views: Vec<Affine3A>,
    /// How far outward each node of the face belongs.
    raised_m: Grid<f32>,
}

pub fn has_turned(keyframes: &[Shot]) -> bool {
    keyframes.len() >= LEAST_KEYFRAMES
}

/// Corrects the face and the poses of the views, and lays the views on the face again.
pub fn adjust(
    fusion: &mut Fusion,
    mut relief: RadialHeightField,
    keyframes: &[Shot],
    views: &mut [View],
    layers: &mut [Layer],
) -> RadialHeightField {
    let mut last_m = f32::INFINITY;
    for _ in (0..MOST_PASSES).filter(|_| has_turned(keyframes)) {
        let correction = solve(fusion, &relief, keyframes, views, layers);
        let movement_m = correction.movement_m(&fusion.probes);
        if movement_m > DRIFTING * last_m {
            break;
        }
        for (view, moved) in views.iter_mut().zip(&correction.views) {
            view.shot.depth_from_head *= moved.inverse();
        }
        fusion.raise(&correction.raised_m);
        relief = relief.raised(&correction.raised_m);
        Layer::lay_again(layers, &relief, views);
        if movement_m < SETTLED_M {
            break;
        }
        last_m = movement_m;
    }
    relief
}

fn solve(
    fusion: &Fusion,
    relief: &RadialHeightField,
    keyframes: &[Shot],
    views: &[View],
    layers: &[Layer],
) -> Correction {
    let probes = fusion.thin_out(PROBE_SPACING / 2);
    let flows = register::flows(layers);
    let shots: Vec<&Shot> = views.iter().map(|view| &view.shot).chain(keyframes).collect();
    let radii = 6 * shots.len();
    let marks = radii + PROBES.element_product() as usize;
    let unknowns = Unknowns { radii, marks, biases: marks + 2 * PROBES.element_product() as usize };

    let shares = Vec::from_iter(
        (0..SHARING)
            .map(|first| Vec::from_iter(probes.iter().copied().skip(first).step_by(SHARING))),
    );
    let by_depth = shots.par_iter().enumerate().flat_map_iter(|(pose, shot)| {
        let (probes, weight) =
            if pose < views.len() { (&probes, 1) } else { (&shares[pose % SHARING], SHARING) };
        unknowns.depth_equations(fusion, probes, weight as f32, shot, pose)
    });
    let by_colour =
        (views.par_iter().zip(&flows).enumerate()).flat_map_iter(|(pose, (view, flow))| {
            let unknowns = &unknowns;
            let camera = Vec3::from(view.colour_from_head().inverse().translation);
            flow.shifts()
                .filter_map(move |shift| {
                    unknowns.colour_equations(fusion, relief, camera, &shift, pose)
                })
                .flatten()
        });
    let equations: Vec<Equation<TERMS>> = by_depth.chain(by_colour).collect();
    let mut priors = vec![STAY_PRIOR; unknowns.biases];
    priors.resize(unknowns.biases + BIAS_CELLS.pow(2) as usize, BIAS_PRIOR);
    let solution = sparse::solve(&equations, &priors, ROUNDS);

    let about = Affine3A::from_translation(fusion.chart.centre);
    let moves = solution.chunks(6).take(views.len()).map(|step| {
        let [turn, shift] = [0, 3].map(|at| Vec3::from_slice(&step[at..]));
        let moved =
            Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn / LEVER_M), shift);
        about * moved * about.inverse()
    });
    let raised_m = broad_part(fusion, &probes, &Grid::new(PROBES, solution[radii..marks].to_vec()));
    Correction { views: moves.collect(), raised_m }
}

impl Correction {
    /// How far the views slide over the face, as a root mean square.
    fn movement_m(&self, probes: &[Probe]) -> f32 {
        let squares = self.views.iter().flat_map(|moved| {
            probes
                .iter()
                .map(|Probe { point, .. }| moved.transform_point3(*point).distance_squared(*point))
        });
        (squares.sum::<f32>() / (self.views.len() * probes.len()).max(1) as f32).sqrt()
    }
}

impl Unknowns {
    /// For each probe that a shot measured: the measurement, less the bias, lies on the face.
    fn depth_equations<'a>(
        &'a self,
        fusion: &'a Fusion,
        probes: &'a [Probe],
        weight: f32,
        shot: &'a Shot,
        pose: usize,
    ) -> impl Iterator<Item = Equation<TERMS>> {
        let camera = Vec3::from(shot.depth_from_head.inverse().translation);
        track::matches(probes, &shot.patch, shot.depth_from_head).filter_map(move |found| {
            let (point, normal, error_m) = (found.probe.point, found.probe.normal, found.error_m());
            let in_depth = shot.depth_from_head.transform_point3(point);
            let cell = in_depth.truncate() / in_depth.z / BIAS_CELL + BIAS_CELLS as f32 / 2.0;
            let inside = cell.min_element() > 0.0 && cell.max_element() < (BIAS_CELLS - 1) as f32;
            if !inside || found.gap_m.abs() > 3.0 * TOLERANCE_M {
                return None;
            }
            let facing = normal.dot((camera - point).normalize());
            let outward = point - fusion.chart.centre;
            let radius = (
                self.radii + probe_at(fusion.chart.locate(point).0),
                -normal.dot(outward.normalize()),
            );
            let biases = bilinear(self.biases, BIAS_CELLS, cell);
            let weight = weight * facing * fusion.anatomy.trust(point, shot.moved)
                / (1.0 + (error_m / TOLERANCE_M).powi(2));
            let terms = pose_terms(pose, outward, normal).chain([radius]).chain(biases);
            Some(Equation::new(terms, -error_m, weight))
        })
    }

    /// The ray on which a view saw some marks of the skin passes through where they truly are.
    fn colour_equations(
        &self,
        fusion: &Fusion,
        relief: &RadialHeightField,
        camera: Vec3,
        shift: &Shift,
        pose: usize,
    ) -> Option<[Equation<TERMS>; 2]> {
        /// Half the span over which the lie of the skin is taken, in nodes.
        const REACH: f32 = 4.0;
        let point = relief.points.sample(shift.place);
        let (outward, ray) = (point - fusion.chart.centre, (point - camera).normalize());
        let [right, down] = Vec2::AXES.map(|axis| {
            let [after, before] =
                [REACH, -REACH].map(|step| relief.points.sample(shift.place + axis * step));
            (after - before) / (2.0 * REACH)
        });
        let facing = right.cross(down).normalize().dot(ray);
        let node_m = right.cross(down).length().sqrt();
        // How far a movement in space slides the point across the chart, as the view sees it.
        let slide = Mat3::from_cols(right, down, ray).inverse().transpose() * node_m;
        let usable = facing > LEAST_FACING && relief.measured.at(shift.place.as_ivec2());
        let probe = probe_at(shift.place);
        usable.then(|| {
            shift.certainties.map(|way| {
                let along = slide * way.extend(0.0);
                let rise = -along.dot(outward.normalize()) / 2.0;
                let others = [
                    (self.marks + 2 * probe, way.x),
                    (self.marks + 2 * probe + 1, way.y),
                    (self.radii + probe, rise),
                    (self.radii + probe_at(shift.place + PROBE_SPACING as f32), rise),
                ];
                let terms = pose_terms(pose, outward, along).chain(others);
                Equation::new(terms, -way.dot(shift.by) * node_m, COLOUR_WEIGHT * facing * facing)
            })
        })
    }
}

/// How far a change of pose moves a point, which is `outward` of the chart's centre, along a way.
fn pose_terms(pose: usize, outward: Vec3, way: Vec3) -> impl Iterator<Item = (usize, f32)> {
    (6 * pose..)
        .zip([outward.cross(way) / LEVER_M, way].map(<[f32; 3]>::from).into_iter().flatten())
}

fn probe_at(place: Vec2) -> usize {
    let probe = (place / PROBE_SPACING as f32 + 0.5).as_uvec2().min(PROBES - 1);
    (probe.y * PROBES.x + probe.x) as usize
}

/// The four unknowns around a place in a grid of them, and the share of each.
fn bilinear(first: usize, width: u32, place: Vec2) -> [(usize, f32); 4] {
    let (corner, t) = (place.as_uvec2(), place.fract());
    let above = first + (corner.y * width + corner.x) as usize;
    let below = above + width as usize;
    [
        (above, (1.0 - t.x) * (1.0 - t.y)),
        (above + 1, t.x * (1.0 - t.y)),
        (below, (1.0 - t.x) * t.y),
        (below + 1, t.x * t.y),
    ]
}

/// Of the probes' corrections, for each node. The fine part is only noise, as far fewer frames were
/// kept than fused.
fn broad_part(fusion: &Fusion, probes: &[Probe], corrections_m: &Grid<f32>) -> Grid<f32> {
    let mut sums = Grid::filled(PROBES, Vec2::ZERO);
    for probe in probes {
        let cell = probe_at(fusion.chart.locate(probe.point).0);
        sums[cell] = Vec2::new(corrections_m[cell], 1.0) * probe.weight;
    }
    let sums = sums.blurred(1);
    let broad_m =
        sums.map(|sum| sum.x / sum.y.max(1e-6)).extended(&sums.map(|sum| sum.y.clamp(0.0, 1.0)));
    Grid::from_fn(chart::SIZE, |at| broad_m.sample(at.as_vec2() / PROBE_SPACING as f32))
}
