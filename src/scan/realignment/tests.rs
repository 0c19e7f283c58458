//! A demo visitor's scan, changed as other programs change it.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use glam::Vec2;

use super::*;
use crate::demo::tests::{scan, turn, visitor};
use crate::mesh::smoothstep;
use crate::scan::FaceScan;

static SCAN: LazyLock<FaceScan> = LazyLock::new(|| scan(&visitor("child"), turn()).scan.unwrap());

/// Transforms and realigns a mesh. Returns how far any vertex ends from where it began, and the warnings.
fn realigned(mesh: &Mesh, file_from_scan: Affine3A) -> (f32, String) {
    let mut moved = mesh.clone();
    moved.transform(file_from_scan);
    let findings = realign(&mut moved, &SCAN.landmarks);
    assert_eq!(moved.triangles, mesh.triangles);
    let errors_m = moved.positions.iter().zip(&mesh.positions).map(|(a, b)| a.distance(*b));
    (errors_m.fold(0.0, f32::max), findings.iter().map(Finding::to_string).collect())
}

fn sculpted() -> Mesh {
    let mut mesh = SCAN.surface.mesh.clone();
    for point in &mut mesh.positions {
        point.z += 0.004 * smoothstep(0.03, 0.0, point.length());
    }
    mesh
}

#[test]
fn mesh_in_its_place_is_left_alone_even_if_sculpted() {
    for mesh in [&SCAN.surface.mesh, &sculpted()] {
        assert_eq!(realigned(mesh, Affine3A::IDENTITY), (0.0, String::new()));
    }
}

#[test]
fn any_similarity_is_undone_and_named() {
    let anyhow = Affine3A::from_scale_rotation_translation(
        Vec3::splat(39.37),
        Quat::from_scaled_axis(Vec3::new(1.0, -2.0, 0.5)),
        Vec3::new(40.0, 0.0, 0.0),
    );
    for (file_from_scan, words) in [
        (Affine3A::from_translation(Vec3::Y * 0.005), "was moved by 5 mm,"),
        (Affine3A::from_translation(Vec3::X * 0.001), "was moved by 1 mm,"),
        (Affine3A::from_rotation_z(0.052), "was turned by 3°,"),
        (Affine3A::from_rotation_x(FRAC_PI_2), "was turned by 90°,"),
        (Affine3A::from_scale(Vec3::splat(1.05)), "was scaled by 1.05,"),
        (Affine3A::from_scale(Vec3::splat(1000.0)), "was scaled by 1000,"),
        (Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)), "was mirrored,"),
        (anyhow, "was scaled by 39, turned by 131°, moved by 1016 mm,"),
    ] {
        let (error_m, warnings) = realigned(&SCAN.surface.mesh, file_from_scan);
        assert!(
            error_m < EXACT_GAP_M && warnings.starts_with(words),
            "{words} {error_m} m: {warnings}"
        );
    }
}

#[test]
fn edited_mesh_is_put_back_too() {
    let mut half = SCAN.surface.mesh.clone();
    half.triangles.retain(|triangle| half.positions[triangle[0] as usize].x > 0.0);
    let mut unwrapped_anew = SCAN.surface.mesh.clone();
    unwrapped_anew.uvs.iter_mut().for_each(|uv| *uv = (*uv * 7.0).fract());
    let shift = Affine3A::from_translation(Vec3::new(0.003, 0.004, 0.0));
    let z_up = Affine3A::from_rotation_x(FRAC_PI_2);
    for (mesh, file_from_scan) in [(sculpted(), z_up), (half, z_up), (unwrapped_anew, shift)] {
        let (error_m, warnings) = realigned(&mesh, file_from_scan);
        assert!(error_m < 1e-4, "{error_m} m: {warnings}");
    }
}

#[test]
fn stretched_mesh_is_warned_of() {
    let stretch = Affine3A::from_scale(Vec3::new(1.2, 1.0, 1.0));
    let (_, warnings) = realigned(&SCAN.surface.mesh, stretch);
    assert!(warnings.contains("mm from its landmarks"), "{warnings}");
}

#[test]
fn triangle_far_from_the_face_is_removed() {
    let mut mesh = SCAN.surface.mesh.clone();
    let positions = vec![Vec3::ONE, Vec3::NEG_ONE, Vec3::X];
    mesh.append(&Mesh { positions, uvs: vec![Vec2::ZERO; 3], triangles: vec![[0, 1, 2]] });
    assert!(matches!(realign(&mut mesh, &SCAN.landmarks)[..], [Finding::Strays(1)]));
    assert_eq!(mesh.triangles, SCAN.surface.mesh.triangles);
}
