//! A character with a visitor's face: dressed, rigged, and ready to be animated.
//!
//! [`AvatarBuilder`] makes an [`Avatar`] from a scan and a [`Look`]. An [`Animator`] poses it, frame by
//! frame. Model space is metres at the visitor's true size, with +Y up, +Z forward and the soles at zero.

mod animator;
#[cfg(test)]
mod animator_tests;
#[cfg(test)]
mod arm_tests;
mod assembly;
mod benchmark;
mod body_parts;
mod builder;
mod colliders;
#[cfg(test)]
mod event_tests;
#[cfg(test)]
mod hair_tests;
mod head_parts;
mod host;
mod idle_face;
mod in_mouth;
mod look;
mod look_alike;
mod mirroring;
mod occlusion;
mod part;
#[cfg(test)]
mod poke_through_tests;
mod portrait_pose;
mod reuse;
#[cfg(test)]
mod reuse_tests;
mod rigs;
#[cfg(test)]
mod tests;
mod worn_parts;

use std::sync::Arc;

use glam::{Affine3A, Vec3};

pub use self::animator::{Animator, Layer};
pub use self::benchmark::HairBenchmark;
pub use self::builder::{AvatarBuilder, Blending};
pub use self::look::Look;
pub use self::mirroring::Mirroring;
pub use self::part::{NormalMap, Part, Role};
pub use self::portrait_pose::PortraitPose;
use crate::audio::Soundtrack;
use crate::branding::Badge;
use crate::catalogue::CatalogueError;
use crate::character::{TwistJoint, UnknownBone};
use crate::facemap::{MappingError, ScanMapping};
use crate::mesh::MorphDelta;
use crate::motion::{Joint, MotionError, Performance, Skeleton};
use crate::pack::PackError;
use crate::render::{MAX_JOINTS, Stage};
use crate::sway::Sway;

/// Between two avatars, a vertex that differs by less is taken to be the same. Most of a body is.
const LEAST_SHAPE_CHANGE_M: f32 = 3e-4;

#[derive(Debug, thiserror::Error)]
pub enum AvatarError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Catalogue(#[from] CatalogueError),
    #[error(transparent)]
    ScanMapping(#[from] MappingError),
    #[error(transparent)]
    Motion(#[from] MotionError),
    #[error(transparent)]
    Bone(#[from] UnknownBone),
    #[error("the rig `{0}` brings the character to {1} joints, and the limit is {MAX_JOINTS}")]
    TooManyJoints(String, usize),
}

pub struct Avatar {
    pub look: Look,
    pub parts: Vec<Part>,
    /// With [`Blending::Live`], what colours the head instead of its texture.
    pub live: Option<ScanMapping>,
    /// Takes the scan to where the face rests. It is rigid.
    pub model_from_face: Affine3A,
    /// The visitor's size over the figure's.
    pub scale: f32,
    /// From the soles to the top of the scalp.
    pub height_m: f32,
    /// How far its hair or its hat stands above that.
    pub hair_height_m: f32,
    /// The stage that its look names.
    pub stage: Stage,
    /// The music of one loop of its playlist.
    pub soundtrack: Arc<Soundtrack>,
    /// The event's, for its portrait and its clips.
    pub badge: Option<Arc<Badge>>,
    /// Only an avatar for the screen keeps them.
    intermediates: Option<reuse::Intermediates>,
    skeleton: Skeleton,
    /// The neck's joint and the head's.
    neck_joints: [usize; 2],
    /// From the waist up to the chest.
    spine_joints: [usize; 2],
    /// The hips' joint, and then each ankle's and each foot's toes'.
    ground_joints: [usize; 5],
    twist_joints: Vec<TwistJoint>,
    /// The whole playlist.
    performance: Performance,
    /// At rest. Each animator simulates a copy.
    sway: Sway,
}

impl Avatar {
    /// The skin of the head, which carries the scan.
    #[cfg(test)]
    pub fn head(&self) -> Option<&Part> {
        self.parts.iter().find(|part| part.role == Role::Head)
    }

    /// The skeleton's joints and then the swaying bones, in the order of [`Animator::palette`].
    pub fn bones(&self) -> Vec<Joint> {
        let mut bones = self.skeleton.joints.clone();
        for group in &self.sway.groups {
            // Two tails have the same rig, and their bones must have different names.
            let earlier = bones.iter().filter(|bone| bone.name.starts_with(&group.name)).count();
            for ((rest_m, carrier), number) in group.pivots().zip(earlier + 1..) {
                let parent = Some(carrier.unwrap_or(bones.len() - 1));
                bones.push(Joint { name: format!("{}{number}", group.name), parent, rest_m });
            }
        }
        bones
    }

    /// What sways on it, at rest.
    pub fn sway(&self) -> &Sway {
        &self.sway
    }

    /// The length of one loop of its playlist.
    pub fn duration_s(&self) -> f64 {
        self.performance.clip.duration_s().into()
    }

    /// The time of the pose that stands for its first show, if that has one.
    pub fn picture_s(&self) -> Option<f64> {
        self.performance.picture_s().map(f64::from)
    }

    /// The morph target that gives one of its parts the shape which that part has on `other`. It is
    /// empty unless both wear the same part.
    pub fn morph_toward(&self, other: &Self, part: &Part) -> Vec<MorphDelta> {
        let own = &part.surface.mesh;
        let is_same = |theirs: &&Part| {
            theirs.role == part.role && theirs.surface.mesh.triangles == own.triangles
        };
        let Some(theirs) = other.parts.iter().find(is_same) else { return Vec::new() };
        let scale = self.scale / other.scale;
        let deltas = (0..own.positions.len()).map(|vertex| MorphDelta {
            vertex,
            position: theirs.surface.mesh.positions[vertex] * scale - own.positions[vertex],
            normal: theirs.normals[vertex] - part.normals[vertex],
        });
        deltas.filter(|delta| delta.position.length() > LEAST_SHAPE_CHANGE_M).collect()
    }

    fn rest_m(&self, joint: usize) -> Vec3 {
        self.skeleton.joints[joint].rest_m
    }

    fn head_joint(&self) -> usize {
        self.neck_joints[1]
    }
}

/// One for all tests, with the built-in catalogue and no operator's files.
#[cfg(test)]
pub fn builder_for_tests() -> &'static AvatarBuilder {
    static BUILDER: std::sync::LazyLock<AvatarBuilder> = std::sync::LazyLock::new(|| {
        let (pack, catalogue) = (crate::pack::for_tests(), crate::catalogue::for_tests().clone());
        AvatarBuilder::open(crate::gpu::for_tests(), &pack, catalogue, "no operator".as_ref())
            .unwrap()
    });
    &BUILDER
}
