//! Collision shapes that approximate the body and the floor: spheres, capsules and a plane.
//!
//! They are much cheaper to test than the mesh, but they follow its surface only roughly.

use glam::{Affine3A, Vec3A};
use serde::Deserialize;

/// The kinds of collision shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColliderKind {
    Sphere,
    /// A capsule. Its two round ends may have different radii.
    Cylinder,
    /// A capsule far larger than the body, which keeps long hair behind the back.
    Guard,
    /// A horizontal plane through the first end.
    Floor,
}

impl ColliderKind {
    /// Every kind, in the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::Sphere, Self::Cylinder, Self::Guard, Self::Floor];
}

/// A collision shape that moves with a joint of the body.
#[derive(Clone, Copy, Debug)]
pub struct Collider {
    /// The index of that joint.
    pub joint: usize,
    /// The shape in the rest pose, in model space.
    pub rest: Shape,
}

/// A collision shape in one pose: a line segment with a radius at each end.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: ColliderKind,
    pub ends_m: [Vec3A; 2],
    pub radii_m: [f32; 2],
    pub(super) bounds: Aabb,
    /// The axis divided by its squared length. A dot product with it gives a position along the
    /// axis, from 0 to 1.
    axis_over_length_squared: Vec3A,
}

/// The signed distance from a shape's surface to a point.
pub struct SignedDistance {
    /// The distance, which is negative inside the shape.
    pub width_m: f32,
    /// The unit normal of the surface at its nearest point.
    pub outward: Vec3A,
}

/// An axis-aligned bounding box (AABB): its lowest corner, then its highest.
#[derive(Clone, Copy, Debug)]
pub struct Aabb(pub [Vec3A; 2]);

impl Shape {
    /// Creates a shape. The two ends of a sphere are the same point.
    pub fn new(kind: ColliderKind, ends_m: [Vec3A; 2], radii_m: [f32; 2]) -> Self {
        let bounds = match kind {
            ColliderKind::Floor => Aabb([Vec3A::MIN, Vec3A::MAX.with_y(ends_m[0].y)]),
            _ => Aabb::around(ends_m, radii_m[0].max(radii_m[1])),
        };
        let axis = ends_m[1] - ends_m[0];
        Self {
            kind,
            ends_m,
            radii_m,
            bounds,
            axis_over_length_squared: axis / axis.length_squared().max(MIN_DIVISOR),
        }
    }

    /// Transforms the ends. The radii are not scaled, and the floor stays where it is.
    pub fn moved(&self, new_from_old: Affine3A) -> Self {
        match self.kind {
            ColliderKind::Floor => *self,
            kind => Self::new(
                kind,
                self.ends_m.map(|end| new_from_old.transform_point3a(end)),
                self.radii_m,
            ),
        }
    }

    /// Whether the shape's bounding box overlaps another.
    #[inline]
    pub fn overlaps(&self, Aabb([low, high]): Aabb) -> bool {
        (self.bounds.0[0].cmple(high) & self.bounds.0[1].cmpge(low)).all()
    }

    /// The signed distance from the surface to a point.
    #[inline]
    pub fn gap(&self, point_m: Vec3A) -> SignedDistance {
        if self.kind == ColliderKind::Floor {
            return SignedDistance { width_m: point_m.y - self.ends_m[0].y, outward: Vec3A::Y };
        }
        let (offset_m, radius_m) = self.offset_from_axis(point_m);
        let (outward, distance_m) = offset_m.normalize_and_length();
        SignedDistance { width_m: distance_m - radius_m, outward }
    }

    /// The signed distance, if it is less than `limit_m`. Most points are further away, and
    /// rejecting them needs no square root.
    #[inline]
    pub fn gap_below(&self, limit_m: f32, point_m: Vec3A) -> Option<SignedDistance> {
        let (offset_m, radius_m) = self.offset_from_axis(point_m);
        let is_near = self.kind == ColliderKind::Floor
            || offset_m.length_squared() < (radius_m + limit_m).powi(2);
        is_near.then(|| self.gap(point_m)).filter(|gap| gap.width_m < limit_m)
    }

    /// The point of a line segment that is closest to the shape's axis. It is returned as a share
    /// of the segment's length, and as a position.
    #[inline]
    pub fn nearest_on(&self, line_m @ [from, to]: [Vec3A; 2]) -> (f32, Vec3A) {
        let axis = self.ends_m[1] - self.ends_m[0];
        let span = to - from;
        let apart = from - self.ends_m[0];
        let aa = axis.length_squared();
        let ss = span.length_squared();
        let a_s = axis.dot(span);
        let on_axis =
            (axis.dot(apart) * ss - span.dot(apart) * a_s) / (aa * ss - a_s * a_s).max(MIN_DIVISOR);
        let share = share_along(line_m, self.ends_m[0] + axis * on_axis.clamp(0.0, 1.0));
        (share, from + span * share)
    }

    /// The vector from the closest point of the axis to `point_m`, and the radius at that point.
    #[inline]
    fn offset_from_axis(&self, point_m: Vec3A) -> (Vec3A, f32) {
        let ([from, to], [first_m, last_m]) = (self.ends_m, self.radii_m);
        let share = (point_m - from).dot(self.axis_over_length_squared).clamp(0.0, 1.0);
        (point_m - from - (to - from) * share, first_m + (last_m - first_m) * share)
    }
}

impl Aabb {
    /// The box that holds all the points, with a margin on every side.
    #[inline]
    pub fn around(points_m: impl IntoIterator<Item = Vec3A>, margin_m: f32) -> Self {
        let widened = |[low, high]: [Vec3A; 2], point| [low.min(point), high.max(point)];
        let [low, high] = points_m.into_iter().fold([Vec3A::MAX, Vec3A::MIN], widened);
        Self([low - margin_m, high + margin_m])
    }
}

/// Keeps a division finite where a length is zero or two lines are parallel.
const MIN_DIVISOR: f32 = 1e-14;

#[inline]
fn share_along([from, to]: [Vec3A; 2], point: Vec3A) -> f32 {
    ((point - from).dot(to - from) / (to - from).length_squared().max(MIN_DIVISOR)).clamp(0.0, 1.0)
}
