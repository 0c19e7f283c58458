//! The thread that makes the take-home files, which take too long for the next visitor to wait.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::news::{Worker, with_causes};
use crate::avatar::AvatarBuilder;
use crate::gpu::Gpu;
use crate::scene::SceneRenderer;
use crate::visits::{Handout, Visits};

/// It is asked for visits by their codes.
pub fn open(gpu: Gpu, visits: Visits, builder: Arc<AvatarBuilder>) -> Worker<String> {
    Worker::spawn(move |codes: Receiver<String>| {
        for code in codes {
            // A software device draws one thing at a time, so the screen would wait for each frame.
            let apart = gpu.is_software().then(Gpu::headless).and_then(Result::ok);
            let stage = &mut SceneRenderer::new(apart.as_ref().unwrap_or(&gpu));
            let made =
                Handout { visits: &visits, builder: &builder, renderer: stage }.prepare_page(&code);
            if let (Err(error), Ok(_)) = (made, visits.find(&code)) {
                let reason = with_causes(error);
                tracing::warn!("the take-home files of {code} are missing: {reason}");
            }
        }
    })
}
