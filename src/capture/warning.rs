//! What was corrected, assumed or left out to make frames. None of it stops the frames.

use super::clocks::Stream;

/// Something that whoever uses the frames should be told once.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CaptureWarning {
    #[error("the {stream} timestamps jump by {jump_s:.3} s; the jump is taken out")]
    ClockJump { stream: Stream, jump_s: f64 },
    #[error(
        "depth and colour have different clocks, {apart_s:.3} s apart; they are paired by when \
         they arrived"
    )]
    DifferentClocks { apart_s: f64 },
    #[error(
        "the recording lacks the extrinsics between depth and colour; the cameras are assumed to \
         be in one place, so a face may come out lopsided"
    )]
    NoExtrinsics,
    #[error("the recording has no depth unit; 1 mm is assumed, so sizes may be wrong")]
    NoDepthUnit,
    #[error(
        "pictures that found no partner are left out (depth: {depth}, colour: {colour}, \
         pairs used: {pairs})"
    )]
    Unpaired {
        depth: usize,
        colour: usize,
        pairs: usize,
        /// Whether a camera that works well loses as many.
        is_usual: bool,
    },
}

impl CaptureWarning {
    /// Whether it needs no attention.
    pub fn is_usual(&self) -> bool {
        matches!(self, Self::Unpaired { is_usual: true, .. })
    }

    /// Writes it to the log, after the name of the file or camera.
    pub fn log(&self, source: impl std::fmt::Display) {
        if self.is_usual() {
            tracing::info!("{source}: {self}");
        } else {
            tracing::warn!("{source}: {self}");
        }
    }
}
