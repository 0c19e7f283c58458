//! The part of `scripts/deb` that chooses which libraries go into the package.

use std::fs;
use std::path::Path;
use std::process::Command;

fn succeeds(folder: &Path, command: &str) -> bool {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(folder).env("ROOT", env!("CARGO_MANIFEST_DIR"));
    shell.output().unwrap().status.success()
}

#[test]
fn librealsense_is_bundled_from_wherever_it_is_installed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("local lib")).unwrap();
    fs::write(folder.join("library.c"), "int version(void) { return 0; }").unwrap();
    fs::write(folder.join("main.c"), "int version(void); int main(void) { return version(); }")
        .unwrap();
    let library = "\"$PWD/local lib/librealsense2.so.2.56\"";
    let build = format!(
        "cc -shared -fPIC -Wl,-soname,librealsense2.so.2.56 library.c -o {library} && \
         cc main.c {library} -Wl,-rpath,\"$PWD/local lib\" -o camera && cc main.c library.c -o other"
    );
    assert!(succeeds(folder, &build));

    assert!(succeeds(folder, "\"$ROOT/scripts/bundle-libraries\" camera out"));
    let bundled = folder.join("out").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(bundled), ["librealsense2.so.2.56"]);

    assert!(!succeeds(folder, "\"$ROOT/scripts/bundle-libraries\" other empty"));
    fs::remove_dir_all(folder.join("local lib")).unwrap();
    assert!(!succeeds(folder, "\"$ROOT/scripts/bundle-libraries\" camera out"));
}
