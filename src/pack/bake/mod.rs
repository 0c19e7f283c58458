//! Turns files of the pinned packages into entries of the pack.
//!
//! Every input has passed its checksum, so these readers support only the features that the pinned
//! files use.

mod makehuman;
mod network;
mod speech;

use flate2::read::GzDecoder;

use super::PackError;
use super::archive::Files;
use super::packages::{AssetKind, FileGroup, stem};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Bakes a group of files, and returns the name and contents of each pack entry.
pub fn run(group: &FileGroup, files: &Files) -> Result<Vec<(String, Vec<u8>)>, PackError> {
    let paths: Vec<String> = group.paths().collect();
    if let (AssetKind::Speech, [model, config]) = (group.bake, &paths[..]) {
        let failed =
            |error: Box<_>| PackError::Bake { file: model.clone(), reason: format!("{error}") };
        return speech::prompts(&files[model], &files[config]).map_err(failed);
    }
    let files_per_entry = if let AssetKind::Figure = group.bake { paths.len() } else { 1 };
    let entry = |paths: &[String]| {
        let inputs: Vec<&[u8]> = paths.iter().map(|path| &files[path][..]).collect();
        let file = paths[0].clone();
        match bake(group.bake, &inputs) {
            Ok(bytes) => Ok((group.bake.entry(stem(&file)), bytes)),
            Err(error) => Err(PackError::Bake { file, reason: error.to_string() }),
        }
    };
    paths.chunks(files_per_entry).map(entry).collect()
}

fn bake(kind: AssetKind, inputs: &[&[u8]]) -> Result<Vec<u8>> {
    Ok(match (kind, inputs) {
        (AssetKind::Network, [tflite]) => postcard::to_stdvec(&network::from_tflite(tflite)?)?,
        (AssetKind::Figure, [obj, rig, weights]) => {
            postcard::to_stdvec(&makehuman::figure(obj, rig, weights)?)?
        }
        (AssetKind::Morph, [gzipped]) => {
            postcard::to_stdvec(&makehuman::morph(GzDecoder::new(*gzipped))?)?
        }
        (AssetKind::Expression, [target]) => postcard::to_stdvec(&makehuman::morph(*target)?)?,
        (AssetKind::Proxy, [json]) => postcard::to_stdvec(&makehuman::proxy(json)?)?,
        (AssetKind::Texture | AssetKind::Mocap | AssetKind::Font | AssetKind::Script, [bytes]) => {
            bytes.to_vec()
        }
        _ => return Err("the package list gives it the wrong number of files".into()),
    })
}
