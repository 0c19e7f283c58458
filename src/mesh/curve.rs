//! Curves as lists of points, and the sheets and tubes that are swept from them.
//!
//! A place on a curve is a share from 0 at its first point to 1 at its last, in which every span
//! counts the same.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};

use super::{Linear, Mesh};

pub fn length_m(points: &[Vec3]) -> f32 {
    points.array_windows().map(|[from, to]| from.distance(*to)).sum()
}

/// To the nearest point of the straight line between two others.
#[inline]
pub fn distance_to_segment_m(point: Vec3, [from, to]: [Vec3; 2]) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// On the straight lines between the points.
#[inline]
pub fn linear<T: Linear>(points: &[T], share: f32) -> T {
    let place = share.clamp(0.0, 1.0) * (points.len() - 1) as f32;
    let (from, to) = (points[place as usize], points[(place as usize + 1).min(points.len() - 1)]);
    from + (to - from) * place.fract()
}

/// On a Catmull-Rom spline through the points.
pub fn spline<T: Linear>(points: &[T], share: f32) -> T {
    let last = points.len() - 1;
    let place = share.clamp(0.0, 1.0) * last as f32;
    let (index, t) = (place as usize, place.fract());
    let [a, b, c, d] = [0, 1, 2, 3].map(|step| points[(index + step).saturating_sub(1).min(last)]);
    let (square, cube) = (a * 2.0 - b * 5.0 + c * 4.0 - d, (b - c) * 3.0 + d - a);
    b + (c - a + (square + cube * t) * t) * (0.5 * t)
}

/// `count` shares in even steps from 0 to 1.
pub fn shares(count: usize) -> impl Iterator<Item = f32> + Clone {
    (0..count).map(move |step| step as f32 / (count - 1).max(1) as f32)
}

/// `count` points at even distances along the curve.
pub fn resampled(points: &[Vec3], count: usize) -> Vec<Vec3> {
    let whole_m = length_m(points);
    let (mut span, mut passed_m) = (0, 0.0);
    let point = |share: f32| loop {
        let (from, to) = (points[span], points[(span + 1).min(points.len() - 1)]);
        let (left_m, span_m) = (share * whole_m - passed_m, from.distance(to));
        if left_m <= span_m || span + 2 >= points.len() {
            break from.lerp(to, (left_m / span_m.max(f32::MIN_POSITIVE)).min(1.0));
        }
        (span, passed_m) = (span + 1, passed_m + span_m);
    };
    shares(count).map(point).collect()
}

/// The unit direction of the curve at one of its points.
#[inline]
pub fn tangent(points: &[Vec3], index: usize) -> Vec3 {
    let [before, after] = [index.saturating_sub(1), (index + 1).min(points.len() - 1)];
    (points[after] - points[before]).normalize_or(Vec3::NEG_Y)
}

/// For each point, two unit vectors that are square to the curve and twist as little as they can. The
/// first of them begins as near to `first` as it can.
pub fn frames(points: &[Vec3], first: Vec3) -> Vec<[Vec3; 2]> {
    let frame = |across: &mut Vec3, index: usize| {
        let along = tangent(points, index);
        let square = across.reject_from_normalized(along);
        *across = square.try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
        Some([*across, along.cross(*across)])
    };
    (0..points.len()).scan(first, frame).collect()
}

/// Moves each point but the ends halfway to the middle of its neighbours.
pub fn smooth(points: &mut [Vec3]) {
    let mut before = points[0];
    for index in 1..points.len() - 1 {
        let middle = before.midpoint(points[index + 1]);
        before = points[index];
        points[index] = before.midpoint(middle);
    }
}

/// The triangles of a grid of vertices in row-major order. They face the viewer when the columns run to
/// the right and the rows run down.
pub fn grid_triangles(UVec2 { x: columns, y: rows }: UVec2) -> impl Iterator<Item = [u32; 3]> {
    let corners =
        (1..rows).flat_map(move |row| (1..columns).map(move |column| row * columns + column));
    corners.flat_map(move |here| {
        let above = here - columns;
        [[above - 1, here - 1, here], [above - 1, here, above]]
    })
}

/// A grid of vertices whose texture coordinates run from 0 to 1. `point` gives the position at each.
pub fn sheet(size: UVec2, point: impl FnMut(&Vec2) -> Vec3) -> Mesh {
    let row = |down: f32| shares(size.x as usize).map(move |across| Vec2::new(across, down));
    let uvs = Vec::from_iter(shares(size.y as usize).flat_map(row));
    Mesh {
        positions: uvs.iter().map(point).collect(),
        uvs,
        triangles: grid_triangles(size).collect(),
    }
}

/// A tube with open ends. `radii_m` gives its two radii at each share of the path. The first is toward
/// `across`.
pub fn tube(path: &[Vec3], across: Vec3, sides: u32, radii_m: impl Fn(f32) -> Vec2) -> Mesh {
    let frames = frames(path, across);
    sheet(UVec2::new(sides + 1, path.len() as u32), |uv| {
        let row = (uv.y * (path.len() - 1) as f32).round() as usize;
        // The last side is the first again to the bit, so that they are welded.
        let round = Vec2::from_angle(-TAU * uv.x.fract()) * radii_m(uv.y);
        path[row] + frames[row][0] * round.x + frames[row][1] * round.y
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampling_evens_out_the_spans_and_survives_a_repeated_point() {
        let points = [Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::new(1.0, 3.0, 0.0)];
        let even = resampled(&points, 5);
        assert_eq!((even[0], even[4]), (points[0], points[3]));
        assert!(even.array_windows().all(|[a, b]| (a.distance(*b) - 1.0).abs() < 1e-6), "{even:?}");
    }

    #[test]
    fn tube_faces_outward() {
        let tube = tube(&[Vec3::ZERO, Vec3::Y], Vec3::X, 8, |_| Vec2::ONE);
        let mut vertices = tube.positions.iter().zip(tube.normals());
        assert!(vertices.all(|(point, normal)| normal.dot(point.with_y(0.0)) > 0.9));
    }
}
