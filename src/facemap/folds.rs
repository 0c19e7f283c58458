//! Removes the folds that fitting and displacement leave in tight places, such as an eye's corner.
//!
//! A triangle folds where its corners have moved very differently. So they are given the mean of their
//! movements, repeatedly. This smoothing spreads only as far as it has to.

use glam::Vec3;

use crate::mesh::{Mesh, corners, topology};

/// The cosine of the most that a triangle may have turned.
const MIN_NORMAL_COSINE: f32 = 0.15;
/// Several times what any scan that was tried needs.
const MAX_ROUNDS: usize = 200;

/// The `positions`, moved so that no triangle faces away from how it does in `plain`.
pub fn unfolded(plain: &Mesh, positions: &[Vec3]) -> Vec<Vec3> {
    let normal = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize_or_zero();
    let welded = topology::weld(&plain.positions);
    let triangles = plain.triangles.iter().map(|triangle| corners(&welded, *triangle));
    let triangles: Vec<_> =
        triangles.map(|t| (t.map(|v| v as usize), normal(corners(&plain.positions, t)))).collect();

    let (mut corrected, mut unsettled) = (positions.to_vec(), vec![true; positions.len()]);
    for _ in 0..MAX_ROUNDS {
        let suspects = std::mem::replace(&mut unsettled, vec![false; positions.len()]);
        for (vertices, before) in triangles.iter().filter(|(t, _)| t.iter().any(|&v| suspects[v])) {
            if normal(vertices.map(|v| corrected[v])).dot(*before) < MIN_NORMAL_COSINE {
                let mean =
                    vertices.map(|v| corrected[v] - plain.positions[v]).iter().sum::<Vec3>() / 3.0;
                for &vertex in vertices {
                    corrected[vertex] = corrected[vertex].midpoint(plain.positions[vertex] + mean);
                    unsettled[vertex] = true;
                }
            }
        }
        if !unsettled.contains(&true) {
            break;
        }
    }
    welded.iter().map(|&vertex| corrected[vertex as usize]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overturned_triangle_is_righted_and_a_sound_one_is_left() {
        let positions =
            [0.0, 5.0].map(|z| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|p| p.with_z(z))).concat();
        let plain = Mesh { positions, uvs: vec![], triangles: vec![[0, 1, 2], [3, 4, 5]] };
        let mut moved: Vec<Vec3> = plain.positions.iter().map(|point| point * 2.0).collect();
        moved[2].y = -3.0;
        let unfolded = unfolded(&plain, &moved);
        assert!(unfolded[2].y > unfolded[0].y);
        assert_eq!(unfolded[3..], moved[3..]);
    }
}
