//! Image-based light: a panorama of a stage from where a face is, and its spherical harmonics.
//!
//! The key, fill and rim lights are not in the panorama, so it has no sharp detail and nine
//! coefficients hold it well.

use std::f32::consts::{PI, TAU};

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::{Stage, backdrop};
use crate::mesh::Grid;

const SIZE_PX: UVec2 = UVec2::new(128, 64);
const FACE_HEIGHT_M: f32 = 1.5;

/// The radiance from every direction, as an equirectangular picture with -Z in its middle.
pub fn panorama(stage: &Stage, wall: &Grid<Vec3>) -> Grid<Vec3> {
    Grid::from_fn(SIZE_PX, |at| {
        let direction = direction_of(at);
        let on_wall = direction.truncate() * backdrop::DISTANCE_M / -direction.z;
        let on_wall = on_wall + Vec2::Y * FACE_HEIGHT_M;
        let half_m = backdrop::SIZE_M / 2.0;
        if direction.z < 0.0 && (on_wall - half_m.with_x(0.0)).abs().cmplt(half_m).all() {
            return wall.sample(backdrop::texel_at(on_wall, wall.size()));
        }
        let pole = if direction.y > 0.0 { stage.sky.zenith } else { stage.sky.nadir };
        stage.sky.horizon.lerp(pole, direction.y.abs())
    })
}

/// The coefficients of `environment_light` in `shaders/frame.wgsl`: the panorama convolved with
/// Lambert's cosine, after Ramamoorthi and Hanrahan.
pub fn harmonics(panorama: &Grid<Vec3>) -> [Vec3; 9] {
    /// For each polynomial: the square of its normalising factor, times 4π, times its band's share of
    /// the cosine.
    const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
    let mut sums = [Vec3::ZERO; 9];
    let mut solid_angle = 0.0;
    for (index, radiance) in panorama.iter().enumerate() {
        let direction = direction_of(panorama.place_of(index));
        let weight = direction.with_y(0.0).length();
        solid_angle += weight;
        for (sum, value) in sums.iter_mut().zip(polynomials(direction)) {
            *sum += radiance * value * weight;
        }
    }
    std::array::from_fn(|i| sums[i] * SCALES[i] / solid_angle)
}

fn polynomials(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, 3.0 * y * y - 1.0, x * x - z * z]
}

fn direction_of(texel: IVec2) -> Vec3 {
    let uv = (texel.as_vec2() + 0.5) / SIZE_PX.as_vec2();
    let around = Vec2::from_angle(TAU * (uv.x - 0.5)) * (PI * uv.y).sin();
    Vec3::new(around.y, (PI * uv.y).cos(), -around.x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn harmonics_give_the_light_that_summing_the_panorama_does() {
        let to_window = Vec3::new(0.6, 0.64, -0.48);
        let panorama = Grid::from_fn(SIZE_PX, |at| {
            Vec3::splat(0.2 + direction_of(at).dot(to_window).max(0.0).powi(3))
        });
        let harmonics = harmonics(&panorama);
        for normal in [to_window, -to_window, Vec3::X, Vec3::Y, Vec3::Z] {
            let summed = panorama.iter().enumerate().map(|(index, radiance)| {
                let direction = direction_of(panorama.place_of(index));
                let solid_angle = direction.with_y(0.0).length() * TAU * PI / panorama.len() as f32;
                radiance.x * direction.dot(normal).max(0.0) * solid_angle / PI
            });
            let fitted = harmonics.iter().zip(polynomials(normal)).map(|(h, value)| h.x * value);
            let (fitted, summed): (f32, f32) = (fitted.sum(), summed.sum());
            assert!((fitted - summed).abs() < 0.005, "{normal}: {fitted} {summed}");
        }
    }
}
