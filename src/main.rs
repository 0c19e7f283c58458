fn main() -> std::process::ExitCode {
    // With no desktop, Mesa's device chooser prints "error: XDG_RUNTIME_DIR is invalid" and goes on.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // With a heap for each thread, what one has freed is of no use to the next: about 80 MB in a visit.
    #[cfg(target_env = "gnu")]
    // SAFETY: no other thread has been started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2)
    };
    facebooth::main()
}
