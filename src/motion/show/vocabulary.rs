//! The poses, camera shots and lights that every show may name.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::cues::{CameraShot, Light};
use super::dance::NamedPose;

/// `assets/vocabulary.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// The shots that take turns in a show that has no camera cues.
    pub(super) automatic_camera: Vec<String>,
    pub(super) poses: BTreeMap<String, NamedPose>,
    pub(super) shots: BTreeMap<String, CameraShot>,
    pub(super) lights: BTreeMap<String, Light>,
}
