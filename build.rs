//! Tells the programs where librealsense is, as it may be in a folder of the project's own.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "camera")]
    if let Ok(library) = pkg_config::Config::new().cargo_metadata(false).probe("realsense2") {
        for folder in library.link_paths.iter().filter(|folder| !folder.starts_with("/usr")) {
            println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
        }
    }
}
