//! Turns files of the pinned packages into entries of the pack.
//!
//! Every input has passed its checksum, so these readers cover what those files use and no more.

mod flatbuffer;
mod makehuman;
mod network;
mod onnx;

use flate2::read::GzDecoder;

use super::PackError;
use super::archive::Files;
use super::packages::{Bake, Take, stem};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// The name and contents of each entry that `take` makes.
pub fn run(take: &Take, files: &Files) -> Result<Vec<(String, Vec<u8>)>, PackError> {
    let paths: Vec<String> = take.paths().collect();
    let files_per_entry = if let Bake::Figure = take.bake { paths.len() } else { 1 };
    let entry = |paths: &[String]| {
        let inputs: Vec<&[u8]> = paths.iter().map(|path| &files[path][..]).collect();
        let file = paths[0].clone();
        match bake(take.bake, &inputs) {
            Ok(bytes) => Ok((take.bake.entry(stem(&file)), bytes)),
            Err(error) => Err(PackError::Bake { file, reason: error.to_string() }),
        }
    };
    paths.chunks(files_per_entry).map(entry).collect()
}

fn bake(kind: Bake, inputs: &[&[u8]]) -> Result<Vec<u8>> {
    Ok(match (kind, inputs) {
        (Bake::Network, [tflite]) => network::onnx_from_tflite(tflite)?,
        (Bake::Figure, [obj, rig, weights]) => {
            postcard::to_stdvec(&makehuman::figure(obj, rig, weights)?)?
        }
        (Bake::Morph, [gzipped]) => {
            postcard::to_stdvec(&makehuman::morph(GzDecoder::new(*gzipped))?)?
        }
        (Bake::Expression, [target]) => postcard::to_stdvec(&makehuman::morph(*target)?)?,
        (Bake::Proxy, [json]) => postcard::to_stdvec(&makehuman::proxy(json)?)?,
        (Bake::Texture | Bake::Mocap, [bytes]) => bytes.to_vec(),
        _ => return Err("the package list gives it the wrong number of files".into()),
    })
}
