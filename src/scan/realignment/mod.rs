//! Puts a scan's mesh back on its landmarks, after another program has moved, turned, scaled or
//! mirrored it.
//!
//! The landmarks were placed on the mesh, and other programs leave their file alone. So the mesh's true
//! place is the one in which they lie on it again. The texture layout gives that roughly, as it is a map
//! of directions, and point-to-plane ICP makes it exact. The ICP is robust, so an edit of a part of the
//! face is kept and does not pull the rest.

#[cfg(test)]
mod tests;

use std::fmt;

use glam::{Affine3A, Quat, Vec3};
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

use super::projection::{self, CENTRE_M, SphericalProjection};
use crate::mesh::rays::RayCaster;
use crate::mesh::{Mesh, align, corners, nearest, quantile};

/// The median gap between the landmarks and a mesh that has only been saved again is less than this.
const EXACT_GAP_M: f32 = 5e-5;
/// Smoothing or decimating leaves less than this.
const CLOSE_GAP_M: f32 = 5e-4;
/// A place that leaves more than this is not the mesh's own.
const MAX_GAP_M: f32 = 0.002;
/// The mesh is moved only if that leaves less than this share of the gap,
const MAX_GAP_SHARE: f32 = 0.6;
/// and if it has moved by this much at some landmark.
const LEAST_MOVE_M: f32 = 3e-4;
/// The mesh is looked for this far over and under each landmark.
const REACH_M: f32 = 0.02;
/// This many landmarks must meet the mesh, so a third of a face will do.
const LEAST_CONTACTS: usize = 100;
/// No part of a head is this far from its nose.
const HEAD_RADIUS_M: f32 = 0.5;
/// A vertex stands for a landmark if it is within this share of the texture from it.
const MAX_UV_DISTANCE: f32 = 0.02;
const MAX_ITERATIONS: usize = 30;
/// The ICP ends with a step of less than this, in metres, radians and shares of the size.
const LEAST_STEP: f32 = 1e-5;

/// What the operator should be told about a mesh.
#[derive(Debug)]
pub enum Finding {
    /// It had this transform, which is now undone.
    PutBack(Affine3A),
    /// It lies this far from its landmarks, at the median.
    Misfit { gap_m: f32 },
    /// This many triangles were far from the face, and are now removed.
    Strays(usize),
}

/// A place for the mesh, and the median gap that it leaves.
struct Placement {
    scan_from_file: Affine3A,
    gap_m: f32,
}

/// Where the mesh passes a landmark.
struct Contact {
    landmark: Vec3,
    normal: Vec3,
    /// From the landmark to the mesh, along the normal.
    gap_m: f32,
}

/// Leaves the mesh as it is if it lies on the landmarks, or if no place is found in which it does.
pub fn realign(mesh: &mut Mesh, landmarks: &[Vec3]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let as_saved = near_part(mesh, Affine3A::IDENTITY);
    let mut gap_m = median_gap_m(&contacts(&as_saved, &RayCaster::new(&as_saved), landmarks));
    if gap_m > EXACT_GAP_M {
        let starts = rough_places(mesh, landmarks).into_iter().chain([Affine3A::IDENTITY]);
        let best = starts
            .filter_map(|start| refined(mesh, landmarks, start))
            .min_by(|a, b| a.gap_m.total_cmp(&b.gap_m))
            .filter(|best| best.gap_m < MAX_GAP_M.min(MAX_GAP_SHARE * gap_m));
        if let Some(Placement { scan_from_file, gap_m: left_m }) = best {
            let moves =
                |at: &Vec3| scan_from_file.transform_point3(*at).distance(*at) > LEAST_MOVE_M;
            if landmarks.iter().any(moves) {
                mesh.transform(scan_from_file);
                findings.push(Finding::PutBack(scan_from_file.inverse()));
                gap_m = left_m;
            }
        }
    }
    // A mesh that is nowhere near its landmarks is refused when it is mapped.
    if gap_m.is_finite() {
        findings.extend((gap_m > CLOSE_GAP_M).then_some(Finding::Misfit { gap_m }));
        findings.extend(remove_strays(mesh));
        face_outward(mesh);
    }
    findings
}

/// Pairs each landmark with the vertex that has its place in the texture. The pairs cannot tell a
/// similarity from a mirrored one, so there is one of each.
fn rough_places(mesh: &Mesh, landmarks: &[Vec3]) -> Vec<Affine3A> {
    let projection = SphericalProjection { centre: CENTRE_M };
    let uvs = Vec::from_iter(mesh.uvs.iter().map(|uv| uv.extend(0.0)));
    let pair = |landmark: &Vec3| {
        let uv = ((projection.locate(*landmark).0 + 0.5) / projection::SIZE.as_vec2()).extend(0.0);
        let vertex =
            nearest(&uvs, uv).filter(|&vertex| uvs[vertex].distance(uv) < MAX_UV_DISTANCE)?;
        Some((mesh.positions[vertex], *landmark))
    };
    let (vertices, paired): (Vec<Vec3>, Vec<Vec3>) = landmarks.par_iter().filter_map(pair).unzip();
    let place = |mirror: Affine3A| {
        let vertices = Vec::from_iter(vertices.iter().map(|at| mirror.transform_point3(*at)));
        align::similarity(&vertices, &paired).affine() * mirror
    };
    let mirrors = [Affine3A::IDENTITY, Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))];
    mirrors.into_iter().filter(|_| paired.len() >= LEAST_CONTACTS).map(place).collect()
}

/// The ICP moves the landmarks, as they are few, and the mesh takes the inverse.
fn refined(mesh: &Mesh, landmarks: &[Vec3], start: Affine3A) -> Option<Placement> {
    /// A start is never wrong by this factor. Beyond it, the landmarks are shrinking to a point.
    const MAX_RESIZE: f32 = 1.4;
    let mesh = near_part(mesh, start);
    let caster = RayCaster::new(&mesh);
    let mut mesh_from_scan = Affine3A::IDENTITY;
    let mut gap_m = f32::INFINITY;
    for _ in 0..MAX_ITERATIONS {
        let moved = Vec::from_iter(landmarks.iter().map(|at| mesh_from_scan.transform_point3(*at)));
        let contacts = contacts(&mesh, &caster, &moved);
        gap_m = median_gap_m(&contacts);
        let step = step(&contacts, gap_m)?;
        mesh_from_scan = step * mesh_from_scan;
        if step.abs_diff_eq(Affine3A::IDENTITY, LEAST_STEP) {
            break;
        }
    }
    let size = mesh_from_scan.x_axis.length();
    (size.max(size.recip()) < MAX_RESIZE).then(|| Placement {
        scan_from_file: mesh_from_scan.inverse() * start,
        gap_m: gap_m / size,
    })
}

/// One Gauss-Newton step for a similarity, with Geman and McClure's weights.
fn step(contacts: &[Contact], median_gap_m: f32) -> Option<Affine3A> {
    /// A contact with this many times the median gap has a quarter of the weight.
    const OUTLIER: f32 = 3.0;
    let scale_m = Some(OUTLIER * median_gap_m.max(1e-6)).filter(|scale_m| scale_m.is_finite())?;
    let mut matrix = SMatrix::<f32, 7, 7>::zeros();
    let mut vector = SVector::<f32, 7>::zeros();
    for &Contact { landmark, normal, gap_m } in contacts {
        let turn = landmark.cross(normal);
        let slopes = [normal.x, normal.y, normal.z, turn.x, turn.y, turn.z, landmark.dot(normal)];
        let slopes = SVector::from(slopes);
        let weight = (1.0 + (gap_m / scale_m).powi(2)).powi(-2);
        matrix += slopes * slopes.transpose() * weight;
        vector += slopes * gap_m * weight;
    }
    let solution = matrix.cholesky()?.solve(&vector);
    let [shift, turn] = [0, 3].map(|first| Vec3::from_slice(&solution.as_slice()[first..]));
    let size = Vec3::splat(solution[6].exp());
    Some(Affine3A::from_scale_rotation_translation(size, Quat::from_scaled_axis(turn), shift))
        .filter(|step| step.is_finite())
}

/// A face has one surface in each direction from the centre of projection, so each ray runs toward that.
fn contacts(mesh: &Mesh, caster: &RayCaster, landmarks: &[Vec3]) -> Vec<Contact> {
    let contact = |&landmark: &Vec3| {
        let inward = (CENTRE_M - landmark).try_normalize()?;
        let hits = [inward, -inward].map(|way| caster.cast(landmark, way, REACH_M));
        let hit =
            hits.into_iter().flatten().min_by(|a, b| a.distance_m.total_cmp(&b.distance_m))?;
        let [a, b, c] = corners(&mesh.positions, mesh.triangles[hit.triangle]);
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Contact { landmark, normal, gap_m: (a - landmark).dot(normal) })
    };
    landmarks.par_iter().filter(|at| at.length() < HEAD_RADIUS_M).filter_map(contact).collect()
}

/// It is infinite if there are too few contacts.
fn median_gap_m(contacts: &[Contact]) -> f32 {
    quantile(contacts.iter().map(|contact| contact.gap_m.abs()), 0.5)
        .filter(|_| contacts.len() >= LEAST_CONTACTS)
        .unwrap_or(f32::INFINITY)
}

/// The mesh in a new place, without the triangles that are then far from the face.
fn near_part(mesh: &Mesh, scan_from_file: Affine3A) -> Mesh {
    let mut mesh = mesh.clone();
    mesh.transform(scan_from_file);
    remove_strays(&mut mesh);
    mesh
}

fn remove_strays(mesh: &mut Mesh) -> Option<Finding> {
    let count = mesh.triangles.len();
    let is_near = |point: &Vec3| point.length() < HEAD_RADIUS_M;
    mesh.triangles.retain(|triangle| corners(&mesh.positions, *triangle).iter().all(is_near));
    (mesh.triangles.len() < count).then(|| Finding::Strays(count - mesh.triangles.len()))
}

/// Some programs reverse the triangles of a mesh that they mirror, and some do not.
fn face_outward(mesh: &mut Mesh) {
    let volume = |triangle: &[u32; 3]| {
        let [a, b, c] = corners(&mesh.positions, *triangle).map(|corner| corner - CENTRE_M);
        a.dot(b.cross(c))
    };
    if mesh.triangles.iter().map(volume).sum::<f32>() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

impl fmt::Display for Finding {
    /// The rest of a sentence that begins with the file's name.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::PutBack(file_from_scan) => {
                let (scale, turn, shift_m) = file_from_scan.to_scale_rotation_translation();
                let shift_mm = 1000.0 * shift_m.length() / scale.y;
                let turn_deg = turn.angle_between(Quat::IDENTITY).to_degrees();
                let decimals = (2.0 - scale.y.log10().round()).max(0.0) as usize;
                let changes = [
                    (scale.x < 0.0).then(|| "mirrored".into()),
                    ((scale.y - 1.0).abs() > 0.005)
                        .then(|| format!("scaled by {:.decimals$}", scale.y)),
                    (turn_deg > 0.5 && scale.x > 0.0).then(|| format!("turned by {turn_deg:.0}°")),
                    (shift_mm > 0.5).then(|| format!("moved by {shift_mm:.0} mm")),
                ];
                let changes = Vec::from_iter(changes.into_iter().flatten()).join(", ");
                let changes = if changes.is_empty() { "moved a little" } else { &changes };
                write!(out, "was {changes}, and is put back on its landmarks")
            }
            Self::Misfit { gap_m } => write!(
                out,
                "lies {:.1} mm from its landmarks, so the eyes, brows and mouth may be misplaced; \
                 was the whole face reshaped?",
                1000.0 * gap_m
            ),
            Self::Strays(count) => {
                write!(out, "has triangles far from the face, which are left out ({count})")
            }
        }
    }
}
