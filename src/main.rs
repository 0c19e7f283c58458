#[cfg(target_env = "gnu")]
const MALLOC_OPTIONS: [(i32, i32); 3] = [
    // With a heap for each thread, what one has freed is of no use to the next: about 80 MB in a visit.
    (libc::M_ARENA_MAX, 2),
    // A texture's memory goes back to the system when it is freed. A camera frame's, which is smaller, is
    // used again. Left alone, this threshold rises to 32 MB, and the heap keeps 50 MB of holes.
    (libc::M_MMAP_THRESHOLD, 3_000_000),
    // With that one fixed, this would stay at 128 kB, and the heap would shrink and grow with every frame.
    (libc::M_TRIM_THRESHOLD, 16_000_000),
];

fn main() -> std::process::ExitCode {
    // With no desktop, Mesa's device chooser prints "error: XDG_RUNTIME_DIR is invalid" and goes on.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    #[cfg(target_env = "gnu")]
    for (option, value) in MALLOC_OPTIONS {
        // SAFETY: no other thread has been started.
        unsafe { libc::mallopt(option, value) };
    }
    facebooth::main()
}
