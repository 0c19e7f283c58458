//! A grid that is wrapped round the head, on which a scan's vertices are averaged with their neighbours.

use glam::{UVec2, Vec2, Vec3};

/// Cells around the head and up it, each about 2 mm wide.
pub const CELLS: UVec2 = UVec2::new(160, 128);
const REACH: Vec2 = Vec2::new(1.9, 0.13);
/// The head's upright axis is this far behind the nose tip.
pub const AXIS_M: f32 = 0.1;

/// Where a point lies on the grid, given its offset from the nose tip.
pub fn place(offset: Vec3) -> Vec2 {
    let unrolled = Vec2::new(offset.x.atan2(offset.z + AXIS_M), offset.y);
    (0.5 + 0.5 * unrolled / REACH) * CELLS.as_vec2()
}
