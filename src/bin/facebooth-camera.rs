//! The booth's child process, which drives the camera.

fn main() -> std::process::ExitCode {
    facebooth::camera_main()
}
