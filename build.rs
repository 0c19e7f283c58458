//! Tells the programs where librealsense is, as it may be in a folder of the project's own.

fn main() {
    // The catalogue includes whole folders, so a new file there must bring a new build.
    println!("cargo::rerun-if-changed=assets");
    #[cfg(feature = "camera")]
    if let Ok(library) = pkg_config::Config::new().cargo_metadata(false).probe("realsense2") {
        for folder in library.link_paths.iter().filter(|folder| !folder.starts_with("/usr")) {
            println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
        }
    }
}
