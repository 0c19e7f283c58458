//! A fixed workload for the benchmark and the tests: 200 joints against 20 colliders.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::{ChainLayout, Collider, ColliderKind, Forces, Shape, Sway, SwayRig};

const CHAINS: usize = 20;
const JOINTS: usize = 10;
const LIMBS: usize = 19;

/// A long skirt above a floor. It swings about a body that is a spiral of capsules and spheres.
pub struct SwayBenchmark(pub(super) Sway);

impl SwayBenchmark {
    /// Builds the scene, with every length multiplied by `size`.
    pub fn of_size(size: f32) -> Self {
        let around = |turns: f32, out_m: f32, up_m: f32| {
            Quat::from_rotation_y(TAU * turns) * Vec3::new(0.0, up_m, out_m) * size
        };
        let chain = |chain: usize| {
            let joint = |down: f32| {
                around(chain as f32 / CHAINS as f32, 0.18 + 0.1 * down, 1.0 - 0.9 * down)
            };
            (0..JOINTS).map(|index| joint(index as f32 / JOINTS as f32)).collect()
        };
        let limb = |index: usize| {
            let (turns, up_m) = (0.382 * index as f32, 0.15 + 0.07 * index as f32);
            let (kind, length_m) =
                [(ColliderKind::Cylinder, 0.2), (ColliderKind::Sphere, 0.0)][index % 2];
            let ends_m = [up_m, up_m + length_m].map(|up_m| around(turns, 0.08, up_m).into());
            Collider { joint: 0, rest: Shape::new(kind, ends_m, [0.08 * size; 2]) }
        };
        let floor = Collider {
            joint: 0,
            rest: Shape::new(ColliderKind::Floor, [Vec3A::ZERO; 2], [0.0; 2]),
        };
        let skirt = SwayRig {
            name: "skirt".into(),
            chains_m: (0..CHAINS).map(chain).collect(),
            layout: ChainLayout::Ring,
            carriers: [0, 0],
            forces: Forces { decay: 4.0, gravity: 9.8, return_force: 20.0, springs: 200.0 },
            radius_m: 0.015 * size,
            max_swing_m: f32::INFINITY,
            collides_with: (0..=LIMBS).collect(),
        };
        Self(Sway::new(&[skirt], (0..LIMBS).map(limb).chain([floor]).collect(), 1, size))
    }

    /// Simulates one frame and computes its skinning matrices. Returns the last of them.
    pub fn frame(&mut self, time_s: f64) -> Option<Affine3A> {
        let size = self.0.groups[0].size;
        self.0.advance(time_s, |time_s, body| {
            let [turn, side] = [3.0, 5.0].map(|rad_s| 1.0 - (rad_s * time_s as f32).cos());
            body[0] = Affine3A::from_rotation_translation(
                Quat::from_rotation_y(0.6 * turn),
                Vec3::X * 0.12 * side * size,
            );
        });
        self.0.palette().map(std::hint::black_box).last()
    }
}
