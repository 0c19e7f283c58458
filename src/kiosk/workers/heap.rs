//! Gives the heap's free pages back to the system. Without that, its holes grow to 500 MB over an event.

use super::jobs::JobSignals;
use crate::gpu::Gpu;

/// Other threads cannot allocate for the 10 to 40 ms that a trim takes. So it is done on the welcome screen,
/// and in a visit only if the `gpu` is software, which takes much memory.
pub fn may_trim(signals: &JobSignals, gpu: &Gpu) -> bool {
    !signals.is_paused() && (signals.is_welcoming() || gpu.is_software())
}

/// Does nothing unless it [may](may_trim).
pub fn trim(signals: &JobSignals, gpu: &Gpu) {
    if !may_trim(signals, gpu) {
        return;
    }
    #[cfg(target_env = "gnu")]
    // SAFETY: it may be called at any time, from any thread.
    unsafe {
        libc::malloc_trim(0)
    };
}
