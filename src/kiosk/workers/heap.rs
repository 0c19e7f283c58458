//! Gives the heap's free pages back to the system. Without that, its holes grow to 500 MB over an event.

/// Other threads cannot allocate for the 10 to 40 ms that it takes.
pub fn trim() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it may be called at any time, from any thread.
    unsafe {
        libc::malloc_trim(0)
    };
}
