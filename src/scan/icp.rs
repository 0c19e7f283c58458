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
/// A surfel within this distance of the measured surface is an inlier.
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
/// too few inliers.
pub fn align(surfels: &[Surfel], patch: &DepthPatch, guess: Affine3A) -> Option<IcpAlignment> {
    evaluate(surfels, patch, refine(surfels, patch, guess)?)
}

/// The pose near `guess` that fits best, however badly. Returns `None` if the patch does not
/// determine one.
pub fn refine(surfels: &[Surfel], patch: &DepthPatch, guess: Affine3A) -> Option<Affine3A> {
    let mut depth_from_head = guess;
    for tolerance_m in TOLERANCES_M {
        let (mut normal_matrix, mut gradient) = (Matrix6::<f32>::zeros(), Vector6::<f32>::zeros());
        for found in correspondences(surfels, patch, depth_from_head) {
            if found.surfel.on_jaw || found.gap_m.abs() > MAX_GAP_M {
                continue;
            }
            let normal = found.surfel.normal;
            let error_m = found.error_m();
            let turn = found.measured.cross(normal);
            let row = Vector6::new(turn.x, turn.y, turn.z, normal.x, normal.y, normal.z);
            let weighted = row / (1.0 + (error_m / tolerance_m).powi(2));
            normal_matrix += weighted * row.transpose();
            gradient -= weighted * error_m;
        }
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
    patch: &'a DepthPatch,
    depth_from_head: Affine3A,
) -> impl Iterator<Item = Correspondence<'a>> {
    let camera = Vec3::from(depth_from_head.inverse().translation);
    facing(surfels, depth_from_head).filter_map(move |surfel| {
        let expected = depth_from_head.transform_point3(surfel.point);
        let depth_m = patch.depth_toward(expected)?;
        let measured = camera.lerp(surfel.point, depth_m / expected.z);
        Some(Correspondence { surfel, measured, gap_m: depth_m - expected.z })
    })
}

/// Counts the inliers of a pose, and accepts or rejects it.
fn evaluate(
    surfels: &[Surfel],
    patch: &DepthPatch,
    depth_from_head: Affine3A,
) -> Option<IcpAlignment> {
    let (hidden, in_view): (Vec<Correspondence>, Vec<Correspondence>) =
        correspondences(surfels, patch, depth_from_head)
            .partition(|found| found.gap_m < -MAX_GAP_M / 2.0);
    let (jaw, rigid): (Vec<Correspondence>, Vec<Correspondence>) =
        in_view.into_iter().partition(|found| found.surfel.on_jaw);
    let is_inlier = |found: &&Correspondence| {
        found.error_m().abs() < INLIER_DISTANCE_M && found.gap_m < MAX_GAP_M
    };
    let errors_m: Vec<f32> = rigid.iter().filter(is_inlier).map(Correspondence::error_m).collect();
    let inliers = errors_m.len() as f32;
    let facing = facing(surfels, depth_from_head).count() as f32;
    let is_accepted =
        inliers > (MIN_INLIER_SHARE * rigid.len() as f32).max(MIN_VISIBLE_SHARE * facing);
    let pixel = |found: &Correspondence| {
        patch.lens.project(depth_from_head.transform_point3(found.surfel.point))
    };
    is_accepted.then(|| IcpAlignment {
        depth_from_head,
        inlier_pixels: rigid.iter().chain(&jaw).filter(is_inlier).map(pixel).collect(),
        hidden: hidden.len() as f32 / facing,
        noise_m: (errors_m.iter().map(|error_m| error_m * error_m).sum::<f32>() / inliers).sqrt(),
        jaw_movement: jaw::movement(
            jaw.iter().filter(|found| found.gap_m < MAX_GAP_M),
            Vec3::from(depth_from_head.inverse().translation).normalize(),
        ),
    })
}
