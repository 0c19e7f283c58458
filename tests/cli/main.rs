//! The program as its users run it, on a recording of the demo visitor.

mod animate;
mod bad_input;
mod event;
mod exports;
mod glb;
mod mirror;
mod music;
mod operator;
mod pipeline;
mod released;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Holds `visit.bag`, its `scan` and its `avatar`, made once for all the tests.
static MADE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli");
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    succeed(&folder, "record --source demo -o visit.bag");
    succeed(&folder, "scan visit.bag -o scan");
    succeed(&folder, "avatar scan -o avatar");
    folder
});

struct Ran {
    code: i32,
    out: String,
    errors: String,
}

/// Runs in `folder`, with no screen and with `data` there as its data folder. An argument that begins
/// with `@` is one of the files in [`MADE`], and one such as `WGPU_BACKEND=gl` sets a variable.
fn run(folder: &Path, arguments: &str) -> Ran {
    let (variables, words): (Vec<&str>, Vec<&str>) =
        arguments.split(' ').partition(|word| word.starts_with("WGPU_"));
    let argument = |word: &str| word.strip_prefix('@').map_or(word.into(), |made| MADE.join(made));
    let mut command = Command::new(env!("CARGO_BIN_EXE_facebooth"));
    command.args(words.into_iter().map(argument)).current_dir(folder);
    command.envs(variables.iter().filter_map(|word| word.split_once('=')));
    command.env("FACEBOOTH_DATA", folder.join("data"));
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), out, errors }
}

fn succeed(folder: &Path, arguments: &str) -> String {
    let Ran { code, out, errors } = run(folder, arguments);
    assert_eq!(code, 0, "{arguments}: {errors}");
    out
}

fn read_json(path: impl AsRef<Path>) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
