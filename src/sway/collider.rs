//! The shapes that stand in for the body and the floor.

use glam::{Affine3A, Vec3A};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColliderKind {
    Sphere,
    /// With round ends, which may differ in size.
    Cylinder,
    /// A cylinder far larger than the body, which keeps long hair behind the back.
    Guard,
    /// Level, through the first end.
    Floor,
}

impl ColliderKind {
    pub const ALL: [Self; 4] = [Self::Sphere, Self::Cylinder, Self::Guard, Self::Floor];
}

#[derive(Clone, Copy, Debug)]
pub struct Collider {
    /// The joint of the body that carries it.
    pub joint: usize,
    pub rest: Shape,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: ColliderKind,
    pub ends_m: [Vec3A; 2],
    pub radii_m: [f32; 2],
    pub(super) bounds: Bounds,
    /// The axis over its squared length, which tells how far along it a point is.
    along: Vec3A,
}

/// How a point lies to a shape.
pub struct Gap {
    /// Negative inside.
    pub width_m: f32,
    pub outward: Vec3A,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds(pub [Vec3A; 2]);

impl Shape {
    pub fn new(kind: ColliderKind, ends_m: [Vec3A; 2], radii_m: [f32; 2]) -> Self {
        let bounds = match kind {
            ColliderKind::Floor => Bounds([Vec3A::MIN, Vec3A::MAX.with_y(ends_m[0].y)]),
            _ => Bounds::around(ends_m, radii_m[0].max(radii_m[1])),
        };
        let axis = ends_m[1] - ends_m[0];
        Self { kind, ends_m, radii_m, bounds, along: axis / axis.length_squared().max(TINY) }
    }

    /// The floor stays where it is. The radii are not scaled.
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

    #[inline]
    pub fn may_reach(&self, Bounds([low, high]): Bounds) -> bool {
        (self.bounds.0[0].cmple(high) & self.bounds.0[1].cmpge(low)).all()
    }

    #[inline]
    pub fn gap(&self, point_m: Vec3A) -> Gap {
        if self.kind == ColliderKind::Floor {
            return Gap { width_m: point_m.y - self.ends_m[0].y, outward: Vec3A::Y };
        }
        let (offset_m, radius_m) = self.beside_axis(point_m);
        let (outward, distance_m) = offset_m.normalize_and_length();
        Gap { width_m: distance_m - radius_m, outward }
    }

    /// The gap, if it is narrower than `least_m`. Most are not, and those cost no square root.
    #[inline]
    pub fn gap_under(&self, least_m: f32, point_m: Vec3A) -> Option<Gap> {
        let (offset_m, radius_m) = self.beside_axis(point_m);
        let is_near = self.kind == ColliderKind::Floor
            || offset_m.length_squared() < (radius_m + least_m).powi(2);
        is_near.then(|| self.gap(point_m)).filter(|gap| gap.width_m < least_m)
    }

    /// Where a line comes nearest: as a share of its length, and as a point.
    #[inline]
    pub fn nearest_on(&self, line_m @ [from, to]: [Vec3A; 2]) -> (f32, Vec3A) {
        let (axis, span, apart) =
            (self.ends_m[1] - self.ends_m[0], to - from, from - self.ends_m[0]);
        let (aa, ss, a_s) = (axis.length_squared(), span.length_squared(), axis.dot(span));
        let on_axis =
            (axis.dot(apart) * ss - span.dot(apart) * a_s) / (aa * ss - a_s * a_s).max(TINY);
        let share = share_along(line_m, self.ends_m[0] + axis * on_axis.clamp(0.0, 1.0));
        (share, from + span * share)
    }

    /// From the nearest point of the axis to a point, and the radius there.
    #[inline]
    fn beside_axis(&self, point_m: Vec3A) -> (Vec3A, f32) {
        let ([from, to], [first_m, last_m]) = (self.ends_m, self.radii_m);
        let share = (point_m - from).dot(self.along).clamp(0.0, 1.0);
        (point_m - from - (to - from) * share, first_m + (last_m - first_m) * share)
    }
}

impl Bounds {
    #[inline]
    pub fn around(points_m: impl IntoIterator<Item = Vec3A>, margin_m: f32) -> Self {
        let widened = |[low, high]: [Vec3A; 2], point| [low.min(point), high.max(point)];
        let [low, high] = points_m.into_iter().fold([Vec3A::MAX, Vec3A::MIN], widened);
        Self([low - margin_m, high + margin_m])
    }
}

/// Keeps a division finite where a length is zero or two lines are parallel.
const TINY: f32 = 1e-14;

#[inline]
fn share_along([from, to]: [Vec3A; 2], point: Vec3A) -> f32 {
    ((point - from).dot(to - from) / (to - from).length_squared().max(TINY)).clamp(0.0, 1.0)
}
