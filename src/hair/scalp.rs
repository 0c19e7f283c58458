//! The shapes that hair grows from and lies on.

use glam::{Vec2, Vec3};

use crate::character::from_ear;
use crate::mesh::sphere_map::{RadialField, SphereMap};
use crate::mesh::{Mesh, corners, nearest, smoothstep};

/// The middle of the skull.
pub const MIDDLE_M: Vec3 = Vec3::new(0.0, 0.06, -0.113);
/// The whorl, from which hair lies outward.
pub const CROWN_M: Vec3 = Vec3::new(0.008, 0.145, -0.165);
/// The skull is about an ellipsoid with these radii.
const RADII_M: Vec3 = Vec3::new(0.074, 0.098, 0.096);
/// The neck, the shoulders and the top of the trunk can all be seen from this point in the chest.
const CHEST_M: Vec3 = Vec3::new(0.0, -0.27, -0.135);
/// What is further than this to each side is an arm, and what is above this is the head.
const TRUNK_REACH_M: Vec2 = Vec2::new(0.19, -0.082);
const COLLAR_M: f32 = 0.035;
/// What is above and in front of this is a long chin.
const CHIN_M: Vec3 = Vec3::new(0.0, -0.11, -0.085);
/// A cell is then 4 mm wide on the crown.
const SIDE: u32 = 96;

/// A visitor's head and shoulders.
pub struct Scalp<'a> {
    /// The skin of the head, without the ears.
    pub skull: RadialField,
    /// The same with the ears, as hair or cloth would lie over them.
    pub head: RadialField,
    /// The neck, the shoulders and the chest, with their clothes.
    pub trunk: RadialField,
    /// Where the skin in each direction is on the unmorphed head.
    pub unmorphed: SphereMap<Vec3>,
    /// The head's vertices, as they are and as they are unmorphed.
    pub vertices: &'a [Vec3],
    rest: &'a [Vec3],
}

impl<'a> Scalp<'a> {
    /// `rest` holds the vertices of the unmorphed `head`. `trunk` is the skin and the clothes below it.
    pub fn new(head: &'a Mesh, rest: &'a [Vec3], trunk: &Mesh) -> Self {
        let vertices = &head.positions;
        let all = || head.triangles.iter().copied();
        let is_skull = |triangle: &[u32; 3]| {
            corners(rest, *triangle).iter().all(|point| from_ear(*point) > 1.0)
        };
        let is_trunk = |triangle: &[u32; 3]| {
            let point = trunk.positions[triangle[0] as usize];
            let is_chin = point.y > CHIN_M.y && point.z > CHIN_M.z;
            point.x.abs() < TRUNK_REACH_M.x && point.y < Self::top_of_trunk_m(point) && !is_chin
        };
        let ((skull, unmorphed), (head, trunk)) = rayon::join(
            || {
                let skull = RadialField::around(SIDE, MIDDLE_M, vertices, all().filter(is_skull));
                (
                    skull,
                    SphereMap::outermost(SIDE, MIDDLE_M, vertices, all().filter(is_skull), rest),
                )
            },
            || {
                let triangles = trunk.triangles.iter().copied().filter(is_trunk);
                let trunk = RadialField::around(SIDE, CHEST_M, &trunk.positions, triangles);
                (RadialField::around(SIDE, MIDDLE_M, vertices, all()).draped(1), trunk.draped(1))
            },
        );
        Self { skull, head, trunk, unmorphed, vertices, rest }
    }

    /// The height at which the trunk ends, over or under a point. A collar is higher behind the neck.
    pub fn top_of_trunk_m(point: Vec3) -> f32 {
        TRUNK_REACH_M.y + COLLAR_M * smoothstep(-0.15, -0.19, point.z)
    }

    /// A smooth outward normal for something that lies on the head, or hangs round the neck.
    pub fn outward(&self, point: Vec3) -> Vec3 {
        // Below the skull, the hair is a column that widens and moves back with the trunk.
        let low = smoothstep(0.0, -0.2, point.y);
        let axis =
            Vec3::new(0.45 * low * point.x, point.y.min(MIDDLE_M.y), MIDDLE_M.z - 0.03 * low);
        ((point - axis) / (RADII_M * RADII_M)).normalize_or(Vec3::Y)
    }

    /// The point, moved to at least `height_m` over the clothes. It is not moved sideways, or hair would
    /// fan out over the shoulders.
    pub fn off_trunk(&self, point: Vec3, height_m: f32) -> Vec3 {
        let cleared = |point: Vec3| self.trunk.cleared(point, height_m).with_x(point.x);
        cleared(cleared(point))
    }

    /// The head's vertex that is nearest to a point of the unmorphed head.
    pub fn vertex_near(&self, unmorphed: Vec3) -> usize {
        nearest(self.rest, unmorphed).unwrap_or(0)
    }

    /// Where a point near the unmorphed head is on this one.
    pub fn fitted(&self, unmorphed: Vec3) -> Vec3 {
        let vertex = self.vertex_near(unmorphed);
        unmorphed + self.vertices[vertex] - self.rest[vertex]
    }

    /// How far out from the skull some points lie, in every direction.
    pub fn thickness_m(&self, outline: &[Vec3]) -> SphereMap<f32> {
        /// No hair or hat that is measured is so thick, but an edited file may say anything.
        const THICKEST_M: f32 = 0.15;
        let height_m = |point: Vec3| self.skull.height_m(point).min(THICKEST_M);
        let sample = |point: &Vec3| (self.skull.direction(*point), height_m(*point), 1.0);
        SphereMap::through(32, outline.iter().map(sample))
    }
}
