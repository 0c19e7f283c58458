//! Downloads a package with its ordinary client, and takes the listed files out of it.
//!
//! Using pip, npm, apt and curl means that their proxy and mirror settings apply, but also that they must
//! be installed.

use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::read::GzDecoder;
use zip::ZipArchive;

use super::PackError;
use super::packages::{self, FileGroup, Package, PackageManager};

/// The contents of files, by their path in the package.
pub type Files = HashMap<String, Vec<u8>>;

/// Downloads a package's archive into `folder`.
pub fn download(package: &Package, folder: &Path) -> Result<(), PackError> {
    let Package { name, version, .. } = package;
    // Only data is taken from a wheel, so every machine asks for the one that was pinned.
    let (program, arguments, wanted) = match package.client {
        PackageManager::Pip => (
            "python3",
            "-m pip download --no-deps --only-binary :all: \
             --platform manylinux_2_28_x86_64 --python-version 3.11",
            format!("{name}=={version}"),
        ),
        PackageManager::Npm => ("npm", "pack --ignore-scripts", format!("{name}@{version}")),
        PackageManager::Apt => ("apt-get", "download", name.clone()),
        PackageManager::HuggingFace => return download_from_hub(package, folder),
    };
    let mut command = Command::new(program);
    run(command.args(arguments.split_whitespace()).arg(wanted).current_dir(folder)).map(drop)
}

/// Downloads each listed file under its own name. `HF_ENDPOINT` names another hub, as it does for
/// Hugging Face's own client.
fn download_from_hub(package: &Package, folder: &Path) -> Result<(), PackError> {
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
    let hub = hub.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
    let options = "--silent --show-error --fail --fail-early --location --remote-name-all \
                   --retry 2 --connect-timeout 20 --speed-time 300";
    let paths = package.file_groups.iter().flat_map(FileGroup::paths);
    let urls =
        paths.map(|path| format!("{hub}/{}/resolve/{}/{path}", package.name, package.version));
    run(Command::new("curl").args(options.split_whitespace()).args(urls).current_dir(folder))
        .map(drop)
}

/// Reads the listed files from `package`'s archive in `folder`, and verifies their checksums.
pub fn extract(package: &Package, folder: &Path) -> Result<Files, PackError> {
    let Package { name, version, .. } = package;
    let wanted: HashSet<String> = package.file_groups.iter().flat_map(FileGroup::paths).collect();
    let archive = |start: String, end| read_archive(package, folder, &start, end);
    let files = match package.client {
        PackageManager::Pip => {
            from_zip(&archive(format!("{name}-{version}-"), ".whl")?.1, &wanted)?
        }
        PackageManager::Npm => {
            // npm writes `@scope/name` as `scope-name`.
            let name = name.trim_start_matches('@').replace('/', "-");
            let (_, bytes) = archive(format!("{name}-{version}"), ".tgz")?;
            from_tar(GzDecoder::new(&bytes[..]), &wanted)?
        }
        PackageManager::Apt => {
            let (path, _) = archive(format!("{name}_"), ".deb")?;
            let tar = run(Command::new("dpkg-deb").arg("--fsys-tarfile").arg(&path))?;
            from_tar(&tar[..], &wanted)?
        }
        PackageManager::HuggingFace => from_folder(folder, &wanted)?,
    };
    if let Some(file) = wanted.into_iter().find(|file| !files.contains_key(file)) {
        return Err(PackError::Bake {
            file,
            reason: format!("it is not in the archive of {name}"),
        });
    }
    for (file, pinned) in
        package.file_groups.iter().flat_map(|group| group.paths().zip(&group.sha256))
    {
        packages::verify(&file, &files[&file], pinned)?;
    }
    Ok(files)
}

/// The path and the verified contents of the archive whose name has this `start` and `end`.
fn read_archive(
    package: &Package,
    folder: &Path,
    start: &str,
    end: &str,
) -> Result<(PathBuf, Vec<u8>), PackError> {
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(|f| f.starts_with(start) && f.ends_with(end)) {
            let path = std::path::absolute(entry.path())?;
            let bytes = fs_err::read(&path)?;
            if let Some(pinned) = &package.sha256 {
                packages::verify(&path.display().to_string(), &bytes, pinned)?;
            }
            return Ok((path, bytes));
        }
    }
    let pattern = format!("{start}*{end}");
    Err(PackError::NoArchive { folder: folder.into(), package: package.name.clone(), pattern })
}

fn from_folder(folder: &Path, wanted: &HashSet<String>) -> io::Result<Files> {
    let read =
        |path: &str| fs_err::read(folder.join(Path::new(path).file_name().unwrap_or_default()));
    wanted.iter().map(|path| Ok((path.clone(), read(path)?))).collect()
}

fn from_zip(bytes: &[u8], wanted: &HashSet<String>) -> io::Result<Files> {
    let mut zip = ZipArchive::new(Cursor::new(bytes))?;
    wanted.iter().map(|path| Ok((path.clone(), read_all(zip.by_name(path)?)?))).collect()
}

fn from_tar(tar: impl Read, wanted: &HashSet<String>) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in tar::Archive::new(tar).entries()? {
        let entry = entry?;
        let path = entry.path()?.to_string_lossy().trim_start_matches("./").to_owned();
        if wanted.contains(&path) {
            files.insert(path, read_all(entry)?);
        }
    }
    Ok(files)
}

fn read_all(mut file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Runs a command and returns its standard output. An error quotes its standard error on one line.
fn run(command: &mut Command) -> Result<Vec<u8>, PackError> {
    let reason = match command.output() {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => {
            String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
        }
        Err(error) => format!("{error}; is it installed?"),
    };
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let command = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    Err(PackError::Client { command, reason })
}
