//! Tracks the head's pose in a depth image, by point-to-plane ICP against the fused face.
//!
//! Correspondences are projective: each surfel is compared with the depth along its own ray. That
//! needs no search, but it needs a good first guess. Only the face is matched, so the shoulders,
//! which do not turn, have no effect. The jaw is left out too, and is measured afterwards against
//! the rest.

use glam::{Affine3A, Quat, Vec2, Vec3};
use nalgebra::{Matrix6, Vector6};

use super::depth_patch::DepthPatch;
use super::jaw;
use crate::capture::Calibration;
use crate::mesh::lanes::{self, *};

/// The scale of the Cauchy loss in each iteration. It shrinks from the error of a poor guess to the
/// sensor's noise.
const TOLERANCES_M: [f32; 10] =
    [0.01, 0.006, 0.004, 0.003, 0.002, 0.002, 0.002, 0.002, 0.002, 0.002];
/// ICP has converged when an iteration moves the face by less than this.
const CONVERGED_M: f32 = 5e-5;
/// A surfel that is this far from the measured depth is occluded, or is not there at all.
const MAX_GAP_M: f32 = 0.025;
/// Where the cosine of the viewing angle is below this, a surfel is too oblique to measure.
const MIN_FACING_COSINE: f32 = 0.35;
/// At the camera's best distance, a surfel that is this near to the measured surface is an inlier.
/// That grows with the square of the distance, as a stereo camera's noise does.
const INLIER_DISTANCE_M: f32 = 0.003;
/// A pose is accepted only if this share of the unoccluded surfels are inliers.
const MIN_INLIER_SHARE: f32 = 0.7;
/// The inliers must also be this share of all the surfels that face the camera, occluded or not.
const MIN_VISIBLE_SHARE: f32 = 0.3;

/// A surface element: a point of the fused face and its normal, in the head's frame.
#[derive(Clone, Copy, Debug)]
pub struct Surfel {
    pub point: Vec3,
    pub normal: Vec3,
    pub on_jaw: bool,
    /// The total weight that has been fused here.
    pub weight: f32,
}

/// Up to eight surfels. The lanes beyond them have no normal.
struct SurfelLanes<S: Simd> {
    point: Vec3x8<S>,
    normal: Vec3x8<S>,
}

impl<S: Simd> SurfelLanes<S> {
    #[inline(always)]
    fn of(simd: S, surfels: &[&Surfel]) -> Self {
        Self {
            point: Vec3x8::from_fn(simd, |lane| surfels[lane.min(surfels.len() - 1)].point),
            normal: Vec3x8::from_fn(simd, |lane| {
                surfels.get(lane).map_or(Vec3::ZERO, |s| s.normal)
            }),
        }
    }
}

/// The pose that ICP found, and how well it fits.
pub struct IcpAlignment {
    pub depth_from_head: Affine3A,
    /// The pixels of the patch that are inliers, and so are surely on the face.
    pub inlier_pixels: Vec<Vec2>,
    /// The share of the face that something hides.
    pub hidden: f32,
    /// The root mean square distance of the inliers from the face.
    pub noise_m: f32,
    /// See [`jaw::movement`].
    pub jaw_movement: f32,
}

/// A surfel, and the point that the camera measured along its ray.
pub struct Correspondence<'a> {
    pub surfel: &'a Surfel,
    measured: Vec3,
    /// The difference in depth. It is negative if the measurement is nearer.
    pub gap_m: f32,
}

impl Correspondence<'_> {
    /// The point-to-plane distance.
    pub fn error_m(&self) -> f32 {
        self.surfel.normal.dot(self.measured - self.surfel.point)
    }
}

/// Finds the pose near `guess` that aligns the surfels with the patch. Returns `None` if there are
/// too few inliers. `best_distance_m` is the camera's.
pub fn align(
    surfels: &[Surfel],
    patch: &DepthPatch,
    guess: Affine3A,
    best_distance_m: f32,
) -> Option<IcpAlignment> {
    let distance_ratio =
        (guess.translation.z / best_distance_m).clamp(1.0, Calibration::FURTHEST_RATIO);
    evaluate(
        surfels,
        patch,
        refine(surfels, patch, guess)?,
        INLIER_DISTANCE_M * distance_ratio.powi(2),
    )
}

/// The pose near `guess` that fits best, however badly. Returns `None` if the patch does not
/// determine one.
pub fn refine(surfels: &[Surfel], patch: &DepthPatch, guess: Affine3A) -> Option<Affine3A> {
    vectorised!(simd => refine_with(simd, surfels, patch, guess))
}

#[inline(always)]
fn refine_with<S: Simd>(
    simd: S,
    surfels: &[Surfel],
    patch: &DepthPatch,
    guess: Affine3A,
) -> Option<Affine3A> {
    let rigid = Vec::from_iter(facing(surfels, guess).filter(|surfel| !surfel.on_jaw));
    let mut groups = Vec::with_capacity(rigid.len().div_ceil(LANES));
    for surfels in rigid.chunks(LANES) {
        groups.push(SurfelLanes::of(simd, surfels));
    }
    let mut depth_from_head = guess;
    for tolerance_m in TOLERANCES_M {
        let (normal_matrix, gradient) =
            normal_equations(simd, &groups, patch, depth_from_head, tolerance_m);
        let step = normal_matrix.cholesky()?.solve(&gradient);
        let [turn, shift] = [0, 3].map(|at| Vec3::from_slice(&step.as_slice()[at..]));
        depth_from_head *=
            Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), shift).inverse();
        if shift.length() + 0.1 * turn.length() < CONVERGED_M {
            break;
        }
    }
    Some(orthonormalised(depth_from_head))
}

/// The matrix and the right side for a step of rotation and translation.
#[inline(always)]
fn normal_equations<S: Simd>(
    simd: S,
    groups: &[SurfelLanes<S>],
    patch: &DepthPatch,
    depth_from_head: Affine3A,
    tolerance_m: f32,
) -> (Matrix6<f32>, Vector6<f32>) {
    let camera = Vec3::from(depth_from_head.inverse().translation);
    let mut sums = [[f32x8::splat(simd, 0.0); 7]; 6];
    for &SurfelLanes { point, normal } in groups {
        let expected = point.transformed(&depth_from_head);
        let depth_m = patch.depth_toward_lanes(expected);
        let is_matched = depth_m.simd_gt(0.0) & (depth_m - expected.z).abs().simd_le(MAX_GAP_M);
        let offset = (point - camera) * lanes::only(is_matched, depth_m / expected.z - 1.0);
        let (error_m, turn) = (normal.dot(offset), (point + offset).cross(normal));
        let loss = 1.0 + lanes::square(error_m * tolerance_m.recip());
        let weight = lanes::only(is_matched, 1.0 / loss);
        let row = [turn.x, turn.y, turn.z, normal.x, normal.y, normal.z, -error_m];
        for (index, sums) in sums.iter_mut().enumerate() {
            let weighted = row[index] * weight;
            for other in index..row.len() {
                sums[other] += weighted * row[other];
            }
        }
    }
    let mut totals = [[0.0; 7]; 6];
    for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *total = sum.reduce_sum();
    }
    (Matrix6::from_fn(|a, b| totals[a.min(b)][a.max(b)]), Vector6::from_fn(|a, _| totals[a][6]))
}

/// Makes the pose rigid again. Rounding errors would otherwise grow, frame by frame, into a scale
/// and a shear.
fn orthonormalised(pose: Affine3A) -> Affine3A {
    let rotation = Quat::from_mat3a(&pose.matrix3).normalize();
    Affine3A::from_rotation_translation(rotation, pose.translation.into())
}

/// The surfels that face the camera squarely enough to be measured.
pub fn facing(surfels: &[Surfel], depth_from_head: Affine3A) -> impl Iterator<Item = &Surfel> {
    let camera = Vec3::from(depth_from_head.inverse().translation);
    let toward_camera = camera.normalize_or_zero();
    surfels.iter().filter(move |surfel| surfel.normal.dot(toward_camera) > MIN_FACING_COSINE)
}

/// Projective data association: pairs each surfel that faces the camera with the depth along its
/// ray.
pub fn correspondences<'a>(
    surfels: &'a [Surfel],
    patch: &DepthPatch,
    depth_from_head: Affine3A,
) -> Vec<Correspondence<'a>> {
    let camera = Vec3::from(depth_from_head.inverse().translation);
    let facing = Vec::from_iter(facing(surfels, depth_from_head));
    let mut found = Vec::with_capacity(facing.len());
    vectorised!(simd => for surfels in facing.chunks(LANES) {
        let point = SurfelLanes::of(simd, surfels).point;
        let expected = point.transformed(&depth_from_head);
        let depth_m = patch.depth_toward_lanes(expected);
        let measured = (point - camera) * (depth_m / expected.z) + camera;
        for (lane, surfel) in surfels.iter().enumerate().filter(|(lane, _)| depth_m[*lane] > 0.0) {
            let gap_m = depth_m[lane] - expected.z[lane];
            found.push(Correspondence { surfel, measured: measured.lane(lane), gap_m });
        }
    });
    found
}

/// Counts the inliers of a pose, and accepts or rejects it.
fn evaluate(
    surfels: &[Surfel],
    patch: &DepthPatch,
    depth_from_head: Affine3A,
    inlier_distance_m: f32,
) -> Option<IcpAlignment> {
    let found = correspondences(surfels, patch, depth_from_head);
    let in_view = || found.iter().filter(|found| found.gap_m >= -MAX_GAP_M / 2.0);
    let (mut rigid, mut inliers, mut squares_m2) = (0.0, 0.0, 0.0);
    let mut inlier_pixels = Vec::with_capacity(found.len());
    for found in in_view() {
        let (error_m, is_rigid) = (found.error_m(), f32::from(!found.surfel.on_jaw));
        rigid += is_rigid;
        if error_m.abs() < inlier_distance_m && found.gap_m < MAX_GAP_M {
            inliers += is_rigid;
            squares_m2 += is_rigid * error_m * error_m;
            let point = depth_from_head.transform_point3(found.surfel.point);
            inlier_pixels.push(patch.lens.project(point));
        }
    }
    let facing = facing(surfels, depth_from_head).count() as f32;
    let is_accepted = inliers > (MIN_INLIER_SHARE * rigid).max(MIN_VISIBLE_SHARE * facing);
    is_accepted.then(|| IcpAlignment {
        depth_from_head,
        inlier_pixels,
        hidden: (found.len() - in_view().count()) as f32 / facing,
        noise_m: (squares_m2 / inliers).sqrt(),
        jaw_movement: jaw::movement(
            in_view().filter(|found| found.surfel.on_jaw && found.gap_m < MAX_GAP_M),
            Vec3::from(depth_from_head.inverse().translation).normalize(),
        ),
    })
}
