//! The unknowns of bundle adjustment, and the linearised equations that depth and colour give for
//! them. Every unknown is a step, in metres.

use glam::{Mat3, UVec2, Vec2, Vec3};

use super::colour_calibration::ColourCalibration;
use super::colour_view::{ColourView, ViewProjection};
use super::depth_patch::TrackedDepth;
use super::fusion::{Fusion, SURFEL_SPACING};
use super::height_field::RadialHeightField;
use super::icp::{self, Surfel};
use super::least_squares::{Equation, POSE_UNKNOWNS, Prior};
use super::optical_flow::FlowCell;
use super::projection;

/// The bias is stored in a grid over the sensor's rays. This is a cell's size as a tangent, which
/// is about 22 mm on a face.
const BIAS_CELL: f32 = 0.05;
/// The cells along each side of that grid, which are enough for a field of view of 90°.
pub const BIAS_CELLS: u32 = 42;
/// The weight, in measurements, of the prior that a cell has no bias.
const BIAS_PRIOR: f32 = 2.0;
/// The weights of the priors that no pose, radius or mark moves. They stop the face and the poses
/// from drifting together. The marks are nearly free, because they all move with the calibration.
const POSE_DAMPING: f32 = 0.02;
const RADIUS_DAMPING: f32 = 0.15;
const MARK_DAMPING: f32 = 1e-4;
/// The error of an equation whose weight is one. Neighbouring equations share their errors, so it is
/// counted generously.
const EQUATION_ERROR_M: f32 = 0.003;
/// The scale of the Cauchy loss: a measurement this far from the face has half the weight.
const TOLERANCE_M: f32 = 0.003;
/// Rotations are scaled to lengths, as the movement of a point this far from the centre of the
/// head.
pub const LEVER_M: f32 = 0.05;
/// The weight of a colour observation of clear skin marks, relative to a depth pixel, which is less
/// exact.
const COLOUR_WEIGHT: f32 = 40.0;
/// Where the cosine of the viewing angle is below this, marks on the skin cannot be located.
const MIN_FACING_COSINE: f32 = 0.45;
/// There is one radius for each cell of this grid.
pub const SURFEL_GRID_SIZE: UVec2 = UVec2::splat(projection::SIZE.x / SURFEL_SPACING as u32);

/// Besides a pose, an equation of depth has one radius and four biases.
pub type DepthEquation = Equation<5>;
/// One of colour has two unknowns for the marks, two radii and the calibration.
pub type ColourEquation = Equation<{ 4 + ColourCalibration::UNKNOWNS }>;

/// The index at which each kind of unknown begins. The poses come first, with six unknowns each.
pub struct Unknowns {
    pub radii: usize,
    /// Two unknowns for each surfel: the true offset of its skin marks, across and down the grid.
    pub marks: usize,
    pub calibration: usize,
    pub biases: usize,
}

impl Unknowns {
    /// The unknowns for this many poses.
    pub fn new(poses: usize) -> Self {
        let surfels = SURFEL_GRID_SIZE.element_product() as usize;
        let radii = POSE_UNKNOWNS * poses;
        let calibration = radii + 3 * surfels;
        Self {
            radii,
            marks: radii + surfels,
            calibration,
            biases: calibration + ColourCalibration::UNKNOWNS,
        }
    }

    /// Every step is damped, and the calibration and the biases so far are pulled back toward zero.
    /// The shape is damped by the views' [`coarseness`](ColourView::coarseness) too.
    pub fn priors(
        &self,
        calibration: impl Iterator<Item = Prior>,
        biases_m: &[f32],
        coarseness: f32,
    ) -> Vec<Prior> {
        let damping = |weight: f32| Prior { value: 0.0, weight };
        let mut priors = vec![damping(POSE_DAMPING); self.radii];
        priors.resize(self.marks, damping(RADIUS_DAMPING * coarseness));
        priors.resize(self.calibration, damping(MARK_DAMPING));
        priors.extend(
            calibration
                .map(|prior| Prior { weight: prior.weight * EQUATION_ERROR_M.powi(2), ..prior }),
        );
        priors.extend(biases_m.iter().map(|bias_m| Prior { value: -bias_m, weight: BIAS_PRIOR }));
        priors
    }

    /// One point-to-plane equation for each surfel that a keyframe measured. It says that the
    /// measurement, less the bias, lies on the face.
    pub fn depth_equations<'a>(
        &'a self,
        fusion: &'a Fusion,
        biases_m: &'a [f32],
        surfels: &'a [Surfel],
        weight: f32,
        tracked: &'a TrackedDepth,
    ) -> impl Iterator<Item = DepthEquation> {
        let camera = Vec3::from(tracked.depth_from_head.inverse().translation);
        icp::correspondences(surfels, &tracked.patch, tracked.depth_from_head)
            .into_iter()
            .filter_map(move |found| {
                let point = found.surfel.point;
                let normal = found.surfel.normal;
                let in_depth = tracked.depth_from_head.transform_point3(point);
                let cell = in_depth.truncate() / in_depth.z / BIAS_CELL + BIAS_CELLS as f32 / 2.0;
                let inside =
                    cell.min_element() > 0.0 && cell.max_element() < (BIAS_CELLS - 1) as f32;
                if !inside || found.gap_m.abs() > 3.0 * TOLERANCE_M {
                    return None;
                }
                let facing = normal.dot((camera - point).normalize());
                let outward = point - fusion.projection.centre;
                let radius = (
                    self.radii + surfel_at(fusion.projection.locate(point).0),
                    -normal.dot(outward.normalize()),
                );
                let biases = bilinear(BIAS_CELLS, cell);
                let error_m = found.error_m()
                    + biases.iter().map(|(cell, share)| biases_m[*cell] * share).sum::<f32>();
                let [a, b, c, d] = biases.map(|(cell, share)| (self.biases + cell, share));
                let weight = weight * facing * fusion.anatomy.rigid_weight(point, tracked.moved)
                    / (1.0 + (error_m / TOLERANCE_M).powi(2));
                Some(Equation::new(
                    pose_factors(outward, normal),
                    [radius, a, b, c, d],
                    -error_m,
                    weight,
                ))
            })
    }

    /// The two reprojection equations for one cell of a view's optical flow. They say that the ray
    /// on which the view saw some skin marks passes through their true position.
    pub fn colour_equations(
        &self,
        fusion: &Fusion,
        height_field: &RadialHeightField,
        (view, projection): (&ColourView, &ViewProjection),
        shift: &FlowCell,
    ) -> Option<[ColourEquation; 2]> {
        /// The surface's tangents are measured over this many nodes each way.
        const TANGENT_RADIUS: f32 = 6.0;
        let point = height_field.points.sample(shift.place);
        let outward = point - fusion.projection.centre;
        let ray = (point - projection.camera()).normalize();
        let [right, down] = Vec2::AXES.map(|axis| {
            let [after, before] = [TANGENT_RADIUS, -TANGENT_RADIUS]
                .map(|step| height_field.points.sample(shift.place + axis * step));
            (after - before) / (2.0 * TANGENT_RADIUS)
        });
        let facing = right.cross(down).normalize().dot(ray);
        let node_m = right.cross(down).length().sqrt();
        // This converts a movement in space to a movement across the grid, as the view sees it.
        let slide = Mat3::from_cols(right, down, ray).inverse().transpose() * node_m;
        let usable = facing > MIN_FACING_COSINE && height_field.measured.at(shift.place.as_ivec2());
        let surfel = surfel_at(shift.place);
        usable.then(|| {
            shift.confidences.map(|direction| {
                let along = slide * direction.extend(0.0);
                let rise = -along.dot(outward.normalize()) / 2.0;
                let others = [
                    (self.marks + 2 * surfel, direction.x),
                    (self.marks + 2 * surfel + 1, direction.y),
                    (self.radii + surfel, rise),
                    (self.radii + surfel_at(shift.place + SURFEL_SPACING as f32), rise),
                ];
                let calibration = ColourCalibration::jacobian(
                    projection.exposed(point),
                    view.velocity.transform_point3(point),
                    -projection.colour_from_head.transform_vector3(along),
                );
                let terms = std::array::from_fn(|term| match term.checked_sub(others.len()) {
                    None => others[term],
                    Some(index) => (self.calibration + index, calibration[index]),
                });
                Equation::new(
                    pose_factors(outward, along),
                    terms,
                    -direction.dot(shift.by) * node_m,
                    COLOUR_WEIGHT * facing * facing,
                )
            })
        })
    }
}

/// The Jacobian of a point's movement along `direction`, with respect to a pose's six unknowns.
/// `outward` leads from the projection's centre to the point.
fn pose_factors(outward: Vec3, direction: Vec3) -> [Vec3; 2] {
    [outward.cross(direction) / LEVER_M, direction]
}

/// The index of the surfel that is nearest to a position on the grid.
pub fn surfel_at(place: Vec2) -> usize {
    let surfel = (place / SURFEL_SPACING as f32 + 0.5).as_uvec2().min(SURFEL_GRID_SIZE - 1);
    (surfel.y * SURFEL_GRID_SIZE.x + surfel.x) as usize
}

/// The four unknowns around a position in a grid of unknowns, with their bilinear weights.
fn bilinear(width: u32, place: Vec2) -> [(usize, f32); 4] {
    let (corner, t) = (place.as_uvec2(), place.fract());
    let above = (corner.y * width + corner.x) as usize;
    let below = above + width as usize;
    [
        (above, (1.0 - t.x) * (1.0 - t.y)),
        (above + 1, t.x * (1.0 - t.y)),
        (below, (1.0 - t.x) * t.y),
        (below + 1, t.x * t.y),
    ]
}
