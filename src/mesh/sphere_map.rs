//! A value for every direction, and the surfaces that can be stored in that way.
//!
//! The grid is Lambert's azimuthal equal-area projection about +Y. So it has no seam, and it is badly
//! stretched only straight down, where a head has its neck.

use glam::{UVec2, Vec2, Vec3};

use super::{Grid, Linear, corners, interpolate, raster};

/// A triangle that reaches further down than this sine may lie across the whole grid.
const LOWEST: f32 = -0.93;

#[derive(Clone, Debug)]
pub struct SphereMap<T>(pub Grid<T>);

/// A surface as its distance from a centre. It cannot have an overhang.
#[derive(Clone, Debug)]
pub struct RadialField {
    pub centre: Vec3,
    pub radii_m: SphereMap<f32>,
}

impl<T: Linear> SphereMap<T> {
    pub fn from_fn(side: u32, value: impl Fn(Vec3) -> T) -> Self {
        Self(Grid::from_fn(UVec2::splat(side), |at| value(direction(at.as_vec2(), side))))
    }

    /// A smooth map through scattered samples, each with its unit direction and its weight. Far from
    /// all of them it is what they are nearest to.
    pub fn through(side: u32, samples: impl IntoIterator<Item = (Vec3, T, f32)>) -> Self {
        let size = UVec2::splat(side);
        let (mut sums, mut weights) = (Grid::filled(size, T::default()), Grid::filled(size, 0.0));
        for (direction, value, weight) in samples {
            if let Some(cell) = sums.index_of(place(direction, side).round().as_ivec2()) {
                sums[cell] = sums[cell] + value * weight;
                weights[cell] += weight;
            }
        }
        let weights = weights.blurred(1);
        let means = sums.blurred(1).zip(&weights, |sum, weight| *sum * weight.max(1e-6).recip());
        Self(means.extended(&weights.map(|weight| (20.0 * weight).clamp(0.0, 1.0))))
    }

    /// A vertex attribute, as it is on the outermost triangle in each direction from `centre`. Holes are
    /// filled smoothly.
    pub fn outermost(
        side: u32,
        centre: Vec3,
        positions: &[Vec3],
        triangles: impl Iterator<Item = [u32; 3]>,
        attribute: &[T],
    ) -> Self {
        let size = UVec2::splat(side);
        let polar =
            Vec::from_iter(positions.iter().map(|point| (point - centre).normalize_and_length()));
        let projected =
            Vec::from_iter(polar.iter().map(|&(to, radius)| place(to, side).extend(radius)));
        let is_high =
            |triangle: &[u32; 3]| corners(&polar, *triangle).iter().all(|(to, _)| to.y > LOWEST);
        let (mut values, mut radii) = (Grid::filled(size, T::default()), Grid::filled(size, 0.0));
        raster::cover(
            size,
            &projected,
            &Vec::from_iter(triangles.filter(is_high)),
            |cell, fragment| {
                if fragment.depth > radii[cell] {
                    radii[cell] = fragment.depth;
                    values[cell] = interpolate(attribute, fragment.triangle, fragment.weights);
                }
            },
        );
        Self(values.extended(&radii.map(|radius| f32::from(*radius > 0.0))))
    }

    /// The value in a unit direction.
    #[inline]
    pub fn at(&self, direction: Vec3) -> T {
        self.0.sample(place(direction, self.0.size().x))
    }
}

impl RadialField {
    /// The outside of some triangles.
    pub fn around(
        side: u32,
        centre: Vec3,
        positions: &[Vec3],
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> Self {
        let radii_m = Vec::from_iter(positions.iter().map(|point| point.distance(centre)));
        Self { centre, radii_m: SphereMap::outermost(side, centre, positions, triangles, &radii_m) }
    }

    /// The unit direction of a point from the centre.
    #[inline]
    pub fn direction(&self, point: Vec3) -> Vec3 {
        (point - self.centre).normalize_or(Vec3::Y)
    }

    /// The point that is `height_m` outside the surface, in a unit direction.
    #[inline]
    pub fn point(&self, direction: Vec3, height_m: f32) -> Vec3 {
        self.centre + direction * (self.radii_m.at(direction) + height_m)
    }

    /// How far a point is outside the surface, along the line from the centre.
    #[inline]
    pub fn height_m(&self, point: Vec3) -> f32 {
        point.distance(self.centre) - self.radii_m.at(self.direction(point))
    }

    /// The point, moved out if it is less than `height_m` outside the surface.
    #[inline]
    pub fn cleared(&self, point: Vec3, height_m: f32) -> Vec3 {
        point + self.direction(point) * (height_m - self.height_m(point)).max(0.0)
    }

    /// A smoother surface that encloses this one, as cloth would. `radius` is in cells.
    pub fn draped(&self, radius: usize) -> Self {
        const ROUNDS: usize = 4;
        let own = &self.radii_m.0;
        let lifted = |radii: Grid<f32>, _| radii.blurred(radius).zip(own, |a, b| a.max(*b));
        let radii_m = SphereMap((0..ROUNDS).fold(own.clone(), lifted).blurred(1));
        Self { centre: self.centre, radii_m }
    }
}

/// `count` unit directions that are evenly spread on a Fibonacci spiral, from the top down.
pub fn spread_directions(count: usize) -> impl Iterator<Item = Vec3> + Clone {
    const GOLDEN_ANGLE_RAD: f32 = 2.399_963;
    (0..count).map(move |index| {
        let up = 1.0 - 2.0 * (index as f32 + 0.5) / count as f32;
        let level = Vec2::from_angle(GOLDEN_ANGLE_RAD * index as f32) * (1.0 - up * up).sqrt();
        Vec3::new(level.x, up, level.y)
    })
}

/// The unit direction at an azimuth from +Z toward +X, and an elevation, both in degrees.
pub fn direction_at(angles_deg: Vec2) -> Vec3 {
    let [around, up] = angles_deg.to_array().map(|angle| Vec2::from_angle(angle.to_radians()));
    Vec3::new(around.y * up.x, up.y, around.x * up.x)
}

/// The inverse of [`direction_at`]. The direction may have any length.
pub fn angles_deg(direction: Vec3) -> Vec2 {
    let level = direction.with_y(0.0).length();
    Vec2::new(direction.x.atan2(direction.z), direction.y.atan2(level)).map(f32::to_degrees)
}

#[inline]
fn place(direction: Vec3, side: u32) -> Vec2 {
    let flat = Vec2::new(direction.x, direction.z) * (2.0 / (1.0 + direction.y).max(1e-4)).sqrt();
    (flat / 4.0 + 0.5) * (side - 1) as f32
}

fn direction(place: Vec2, side: u32) -> Vec3 {
    let flat = ((place / (side - 1) as f32 - 0.5) * 4.0).clamp_length_max(1.999);
    let level = flat * (1.0 - flat.length_squared() / 4.0).sqrt();
    Vec3::new(level.x, 1.0 - flat.length_squared() / 2.0, level.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_round_trip_through_the_map_and_through_angles() {
        let map = SphereMap::from_fn(64, |direction| direction);
        for direction in spread_directions(200).filter(|direction| direction.y > -0.8) {
            assert!(map.at(direction).distance(direction) < 0.01, "{direction}");
            assert!(direction_at(angles_deg(direction)).abs_diff_eq(direction, 1e-5));
        }
        assert!(direction_at(Vec2::new(90.0, 0.0)).abs_diff_eq(Vec3::X, 1e-6));
    }

    #[test]
    fn scattered_samples_are_met_and_carried_on_where_there_are_none() {
        let front = spread_directions(600).filter(|direction| direction.z > 0.0);
        let map = SphereMap::through(32, front.map(|direction| (direction, direction.x, 1.0)));
        assert!((map.at(Vec3::new(0.6, 0.0, 0.8)) - 0.6).abs() < 0.05);
        assert!(map.at(Vec3::new(-0.8, 0.0, -0.6)) < -0.3);
    }
}
