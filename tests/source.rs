//! Rules about the source itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// As in `docs/architecture.md`.
const LAYERS: &[&[&str]] = &[
    &["mesh", "pack", "language", "audio"],
    &["gpu", "branding", "capture", "character", "sway"],
    &["landmarks", "hair", "motion"],
    &["appearance", "headwear"],
    &["guide", "orientation", "scan"],
    &["facemap"],
    &["mirror", "render"],
    &["catalogue"],
    &["avatar"],
    &["scene"],
    &["demo", "export"],
    &["visits"],
    &["support"],
    &["kiosk"],
    &["cli"],
];

fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(path) } else { vec![path] }).collect()
}

fn layer_of(module: &str) -> usize {
    LAYERS
        .iter()
        .position(|layer| layer.contains(&module))
        .unwrap_or_else(|| panic!("{module} is in no layer"))
}

#[test]
fn modules_import_only_from_earlier_layers() {
    for path in files_in("src").iter().filter(|path| {
        path.components().count() > 2
            && !path.starts_with("src/bin")
            && !path.iter().any(|part| part == "tests" || part == "tests.rs")
            && !path.ends_with("simulator.rs")
    }) {
        let module = path.iter().nth(1).unwrap().to_str().unwrap();
        let text = fs::read_to_string(path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for rest in product.split("crate::").skip(1) {
            let list = rest.strip_prefix('{').map(|list| list.split('}').next().unwrap());
            for import in list.map_or(vec![rest], |list| list.split(", ").collect()) {
                let other = import.split(|c: char| !c.is_alphabetic()).next().unwrap();
                assert!(
                    other == module || layer_of(other) < layer_of(module),
                    "{} imports {other}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn every_shader_is_used_and_valid() {
    let mut used = BTreeSet::new();
    for text in files_in("src").iter().map(|path| fs::read_to_string(path).unwrap()) {
        for call in text.split("shader!(gpu, ").skip(1) {
            let names = call.split(')').next().unwrap().split(", ");
            let files: Vec<PathBuf> = names
                .map(|name| format!("shaders/{}.wgsl", name.trim_matches('"')).into())
                .collect();
            let source: String =
                files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
            let module = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
            let mut validator = naga::valid::Validator::new(
                naga::valid::ValidationFlags::all(),
                Default::default(),
            );
            validator.validate(&module).unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
            used.extend(files);
        }
    }
    assert_eq!(used, files_in("shaders").into_iter().collect());
}
