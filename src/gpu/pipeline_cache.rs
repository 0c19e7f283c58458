//! Keeps the pipelines that have been compiled for a device.
//!
//! On lavapipe, a pipeline is slow to compile and large to hold, so the renderers and builders of
//! a device share them.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Its clones share their pipelines.
#[derive(Clone, Debug)]
pub struct PipelineCache<Pipeline>(Arc<Mutex<FxHashMap<String, Pipeline>>>);

impl<Pipeline: Clone> PipelineCache<Pipeline> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// `key` tells this pipeline from every other. No other thread waits while it is compiled.
    pub fn get(&self, key: String, compile: impl FnOnce() -> Pipeline) -> Pipeline {
        let known = self.0.lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let compiled = compile();
            self.0.lock().entry(key).or_insert(compiled).clone()
        })
    }
}
