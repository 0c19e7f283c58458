//! Finds the plane about which a face is most nearly symmetric, which says where it points.
//!
//! A scan's own frame comes from eight landmarks, so its yaw differs by up to two degrees between scans of one
//! face. This plane comes from all of the skin, and so differs less.

use glam::{Mat3, Quat, Vec3};

use super::template::{self, Cell};
use crate::mesh::Grid;

const ROUNDS: usize = 6;
/// Skin that is further than this from its mirror image counts less and less.
const USUAL_GAP_M: f32 = 0.002;
/// The sine of the largest correction. A face that seems to need more is too uneven to tell by.
const MAX_SINE: f32 = 0.07;

/// The turn that takes +X to the plane's normal, in the scan's frame.
pub fn face_from_symmetric(cells: &[Cell]) -> Quat {
    let mut grid = Grid::filled(template::SIZE, None);
    for cell in cells {
        grid[cell.index] = Some((cell.point, cell.normal));
    }
    let (mut normal, mut offset_m) = (Vec3::X, 0.0);
    for _ in 0..ROUNDS {
        // Gauss-Newton, for the normal's Y and Z and the offset.
        let (mut hessian, mut gradient) = (Mat3::IDENTITY * 1e-9, Vec3::ZERO);
        for &Cell { point, .. } in cells {
            let image = point - 2.0 * (point.dot(normal) - offset_m) * normal;
            let found = grid.index_of(template::cell_at(image)).and_then(|index| grid[index]);
            let Some((skin, facing)) = found else { continue };
            let gap_m = facing.dot(image - skin);
            let rates = -2.0
                * Vec3::new(
                    facing.x * point.y + facing.y * point.x,
                    facing.x * point.z + facing.z * point.x,
                    -facing.x,
                );
            let weighted = rates / (1.0 + (gap_m / USUAL_GAP_M).powi(2));
            hessian += Mat3::from_cols(weighted * rates.x, weighted * rates.y, weighted * rates.z);
            gradient += weighted * gap_m;
        }
        let step = -(hessian.inverse() * gradient);
        normal = (normal + Vec3::new(0.0, step.x, step.y)).normalize_or(Vec3::X);
        offset_m += step.z;
    }
    let is_plausible = normal.with_x(0.0).length() < MAX_SINE;
    if is_plausible { Quat::from_rotation_arc(Vec3::X, normal) } else { Quat::IDENTITY }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Surface;
    use crate::mirror::rig::FaceRig;
    use crate::mirror::template::FaceTemplate;
    use crate::scan::FaceScan;

    #[test]
    fn scan_that_is_turned_a_little_is_straightened() {
        let character = crate::character::for_tests();
        let turn = Quat::from_rotation_y(0.03) * Quat::from_rotation_z(-0.02);
        let turned = |points: Vec<Vec3>| {
            Vec::from_iter(points.iter().map(|point| turn * (point - character.nose_tip())))
        };
        let mesh = character.skin.head.at(turned(character.skin.head.points.on(character.rest())));
        let texture = image::RgbaImage::new(1, 1).into();
        let scan = FaceScan {
            surface: Surface { name: String::new(), mesh, texture, cut_out: false },
            landmarks: turned(character.anchors.on(character.rest())),
            irises: None,
            appearance: None,
        };
        let template = FaceTemplate::new(&FaceRig::load(&crate::pack::for_tests()).unwrap(), &scan);
        let error_rad = (face_from_symmetric(&template.cells) * Vec3::X).distance(turn * Vec3::X);
        assert!(error_rad < 0.003, "{error_rad}");
        assert_eq!(face_from_symmetric(&[]), Quat::IDENTITY);
    }
}
