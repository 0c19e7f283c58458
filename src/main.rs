fn main() -> std::process::ExitCode {
    // With no desktop, Mesa's device chooser prints "error: XDG_RUNTIME_DIR is invalid" and goes on.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    facebooth::main()
}
