//! A few of a mesh's vertices, which tell roughly where it is in any pose.

use glam::{Affine3A, Mat4, Vec3};

use crate::character::Influence;

const COUNT: usize = 100;
/// How far a mesh may reach beyond its probes.
const MARGIN_M: f32 = 0.08;

pub struct Probes(Vec<(Vec3, Influence)>);

impl Probes {
    pub fn of(positions: &[Vec3], influences: &[Influence]) -> Self {
        let vertices = positions.iter().copied().zip(influences.iter().copied());
        Self(vertices.step_by(influences.len() / COUNT + 1).collect())
    }

    /// Whether the whole mesh is below the picture, as trousers are in a shot of the face. The key light is above, so such a mesh casts no shadow into
    /// the picture either.
    pub fn are_below_picture(&self, palette: &[Affine3A], clip_from_model: Mat4) -> bool {
        self.0.iter().all(|(point, influence)| {
            let top = influence.skin(*point, palette) + Vec3::Y * MARGIN_M;
            clip_from_model.project_point3(top).y <= -1.0
        })
    }
}
