//! Finds the head's pose in a depth picture: point-to-plane ICP against the fused face.
//!
//! Only the face is matched, so the shoulders, which do not turn, have no say. The jaw has none
//! either, and is measured afterwards against the rest.

use glam::{Affine3A, Mat2, Quat, Vec2, Vec3};
use nalgebra::{Matrix6, Vector6};

use super::patch::Patch;

/// The scale of errors that each round tolerates, from a poor guess down to the sensor's noise.
const TOLERANCES_M: [f32; 10] =
    [0.01, 0.006, 0.004, 0.003, 0.002, 0.002, 0.002, 0.002, 0.002, 0.002];
/// A round that moves the face less than this has converged.
const CONVERGED_M: f32 = 5e-5;
/// A probe this far from what is measured has something in front of it, or is not there at all.
const MAX_GAP_M: f32 = 0.025;
/// The cosine below which a probe is seen too obliquely to measure.
const LEAST_FACING: f32 = 0.35;
/// A probe within this of the measured surface agrees with it.
const AGREEMENT_M: f32 = 0.003;
/// A pose is believed if this share of the probes in plain view agree,
const LEAST_AGREEING: f32 = 0.7;
/// and this share of all that face the camera, hidden or not.
const LEAST_SEEN: f32 = 0.3;
/// An opening jaw swings down and back about its hinge.
const JAW_SWING: Vec3 = Vec3::new(0.0, -0.87, -0.5);
/// A jaw that has swung this far has moved,
const JAW_SWING_LIMIT_M: f32 = 0.001;
/// as has one that is this much nearer or further as a whole, which is more than the sensor errs.
const JAW_OFFSET_LIMIT_M: f32 = 0.002;

/// A point of the fused face, in the head's frame.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub point: Vec3,
    pub normal: Vec3,
    pub on_jaw: bool,
    /// How much has been fused here.
    pub weight: f32,
}

pub struct Fit {
    pub depth_from_head: Affine3A,
    /// The pixels of the patch that are surely on the face.
    pub agreeing: Vec<Vec2>,
    /// The share of the face that something hides.
    pub hidden: f32,
    /// The root mean square distance of the agreeing pixels from the face.
    pub noise_m: f32,
    pub jaw_moved: bool,
}

/// A probe and what the camera measured along its ray.
pub struct Match<'a> {
    pub probe: &'a Probe,
    measured: Vec3,
    /// Along the ray; negative if the measurement is nearer.
    pub gap_m: f32,
}

impl Match<'_> {
    pub fn error_m(&self) -> f32 {
        self.probe.normal.dot(self.measured - self.probe.point)
    }
}

/// The pose near `guess` that lays the probes on the patch, if there is a believable one.
pub fn align(probes: &[Probe], patch: &Patch, guess: Affine3A) -> Option<Fit> {
    let mut depth_from_head = guess;
    for tolerance_m in TOLERANCES_M {
        let (mut normal_matrix, mut gradient) = (Matrix6::<f32>::zeros(), Vector6::<f32>::zeros());
        for found in matches(probes, patch, depth_from_head) {
            if found.probe.on_jaw || found.gap_m.abs() > MAX_GAP_M {
                continue;
            }
            let (normal, error_m) = (found.probe.normal, found.error_m());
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
    judge(probes, patch, without_drift(depth_from_head))
}

/// Rounding would otherwise build up from frame to frame into a scale and a shear.
fn without_drift(pose: Affine3A) -> Affine3A {
    let rotation = Quat::from_mat3a(&pose.matrix3).normalize();
    Affine3A::from_rotation_translation(rotation, pose.translation.into())
}

/// The probes that face the camera squarely enough to be measured.
pub fn facing(probes: &[Probe], depth_from_head: Affine3A) -> impl Iterator<Item = &Probe> {
    let camera = Vec3::from(depth_from_head.inverse().translation);
    let toward_camera = camera.normalize_or_zero();
    probes.iter().filter(move |probe| probe.normal.dot(toward_camera) > LEAST_FACING)
}

pub fn matches<'a>(
    probes: &'a [Probe],
    patch: &'a Patch,
    depth_from_head: Affine3A,
) -> impl Iterator<Item = Match<'a>> {
    let camera = Vec3::from(depth_from_head.inverse().translation);
    facing(probes, depth_from_head).filter_map(move |probe| {
        let expected = depth_from_head.transform_point3(probe.point);
        let depth_m = patch.depth_toward(expected)?;
        let measured = camera.lerp(probe.point, depth_m / expected.z);
        Some(Match { probe, measured, gap_m: depth_m - expected.z })
    })
}

fn judge(probes: &[Probe], patch: &Patch, depth_from_head: Affine3A) -> Option<Fit> {
    let (hidden, in_view): (Vec<Match>, Vec<Match>) =
        matches(probes, patch, depth_from_head).partition(|found| found.gap_m < -MAX_GAP_M / 2.0);
    let (jaw, rigid): (Vec<Match>, Vec<Match>) =
        in_view.into_iter().partition(|found| found.probe.on_jaw);
    let agrees = |found: &&Match| found.error_m().abs() < AGREEMENT_M && found.gap_m < MAX_GAP_M;
    let errors_m: Vec<f32> = rigid.iter().filter(agrees).map(Match::error_m).collect();
    let (agreeing, facing) =
        (errors_m.len() as f32, facing(probes, depth_from_head).count() as f32);
    let believable = agreeing > (LEAST_AGREEING * rigid.len() as f32).max(LEAST_SEEN * facing);
    let pixel =
        |found: &Match| patch.lens.project(depth_from_head.transform_point3(found.probe.point));
    believable.then(|| Fit {
        depth_from_head,
        agreeing: rigid.iter().chain(&jaw).filter(agrees).map(pixel).collect(),
        hidden: hidden.len() as f32 / facing,
        noise_m: (errors_m.iter().map(|error_m| error_m * error_m).sum::<f32>() / agreeing).sqrt(),
        jaw_moved: has_moved(&jaw, Vec3::from(depth_from_head.inverse().translation).normalize()),
    })
}

/// Explains the jaw's errors by a swing and by an offset toward the camera. The sensor's own error
/// is smooth and goes into the offset, which leaves the swing sensitive.
fn has_moved(jaw: &[Match], toward_camera: Vec3) -> bool {
    let (mut normal_matrix, mut gradient) = (Mat2::IDENTITY, Vec2::ZERO);
    for found in jaw.iter().filter(|found| found.gap_m < MAX_GAP_M) {
        let row = Vec2::from([JAW_SWING, toward_camera].map(|way| found.probe.normal.dot(way)));
        normal_matrix += Mat2::from_cols(row * row.x, row * row.y);
        gradient += row * found.error_m();
    }
    let [swing_m, offset_m] = (normal_matrix.inverse() * gradient).abs().to_array();
    swing_m > JAW_SWING_LIMIT_M || offset_m > JAW_OFFSET_LIMIT_M
}
