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

/// The files of each shader module that the program makes, and the module.
fn shader_modules() -> Vec<(Vec<PathBuf>, naga::Module)> {
    let module = |call: &str| {
        let names = call.split(')').next().unwrap().split(", ");
        let path = |name: &str| format!("shaders/{}.wgsl", name.trim_matches('"')).into();
        let files: Vec<PathBuf> = names.map(path).collect();
        let source: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator.validate(&module).unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
        (files, module)
    };
    let texts =
        Vec::from_iter(files_in("src").iter().map(|path| fs::read_to_string(path).unwrap()));
    texts.iter().flat_map(|text| text.split("shader!(\"").skip(1)).map(module).collect()
}

#[test]
fn every_shader_is_used_and_valid() {
    let used = BTreeSet::from_iter(shader_modules().into_iter().flat_map(|(files, _)| files));
    assert_eq!(used, files_in("shaders").into_iter().collect());
}

/// How many uniforms an expression reads, or None if it depends on more than uniforms and constants.
fn uniforms_in(
    expression: naga::Handle<naga::Expression>,
    function: &naga::Function,
    module: &naga::Module,
) -> Option<usize> {
    use naga::Expression::*;
    let within = |inner| uniforms_in(inner, function, module);
    match function.expressions[expression] {
        Literal(_) | Constant(_) | Override(_) | ZeroValue(_) => Some(0),
        GlobalVariable(global) => {
            (module.global_variables[global].space == naga::AddressSpace::Uniform).then_some(1)
        }
        Load { pointer: inner }
        | AccessIndex { base: inner, .. }
        | Swizzle { vector: inner, .. }
        | Splat { value: inner, .. }
        | Unary { expr: inner, .. }
        | As { expr: inner, .. }
        | Relational { argument: inner, .. } => within(inner),
        Binary { left, right, .. } => Some(within(left)? + within(right)?),
        Math { arg, arg1, arg2, .. } => {
            [Some(arg), arg1, arg2].into_iter().flatten().map(within).sum()
        }
        _ => None,
    }
}

fn branches_on_uniforms(
    block: &naga::Block,
    function: &naga::Function,
    module: &naga::Module,
) -> bool {
    let within = |inner: &naga::Block| branches_on_uniforms(inner, function, module);
    block.iter().any(|statement| match statement {
        naga::Statement::If { condition, accept, reject } => {
            uniforms_in(*condition, function, module) > Some(0) || within(accept) || within(reject)
        }
        naga::Statement::Loop { body, continuing, .. } => within(body) || within(continuing),
        naga::Statement::Block(inner) => within(inner),
        _ => false,
    })
}

/// lavapipe compiles such a shader again for every draw, and in Mesa 22.3 never frees it. `select` is safe.
#[test]
fn no_shader_branches_on_uniforms_alone() {
    let culprit = |module: &naga::Module| {
        let entries = module.entry_points.iter().map(|entry| &entry.function);
        let mut functions = module.functions.iter().map(|(_, function)| function).chain(entries);
        let found =
            functions.find(|function| branches_on_uniforms(&function.body, function, module));
        found.and_then(|function| function.name.clone())
    };
    for (files, module) in shader_modules() {
        assert_eq!(culprit(&module), None, "{files:?}");
    }
    let leaking = "@group(0) @binding(0) var<uniform> grain: vec2f;
        fn shade() -> f32 { if grain.x > 0.0 { return 1.0; } return 0.0; }";
    assert_eq!(culprit(&naga::front::wgsl::parse_str(leaking).unwrap()), Some("shade".into()));
}
