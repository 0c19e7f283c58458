//! What the booth and its child say to each other.
//!
//! They talk over a socket that is the child's standard input, so nothing that librealsense prints
//! can get in the way. The two are built together, so the messages have no version.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::CameraFault;
use crate::capture::{Calibration, DepthImage};

const MAX_MESSAGE_BYTES: u16 = u16::MAX;

#[derive(Serialize, Deserialize)]
pub enum Report {
    /// The pixels follow: the depth's, and then the colour's.
    Frame(Calibration),
    /// The child's last word.
    CameraFault(CameraFault),
}

pub fn send(mut link: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = bytes.len().min(MAX_MESSAGE_BYTES.into()) as u16;
    link.write_all(&[&length.to_le_bytes(), &bytes[..]].concat())
}

pub fn receive<T: DeserializeOwned>(mut link: impl Read) -> io::Result<T> {
    let mut length = [0; 2];
    link.read_exact(&mut length)?;
    let mut bytes = vec![0; u16::from_le_bytes(length).into()];
    link.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

pub fn receive_pixels(
    mut link: impl Read,
    calibration: &Calibration,
) -> io::Result<(DepthImage, image::RgbImage)> {
    let (depth, colour) = (calibration.depth.size, calibration.colour.size);
    let mut pictures =
        (DepthImage::new(depth.x, depth.y), image::RgbImage::new(colour.x, colour.y));
    link.read_exact(bytemuck::cast_slice_mut(&mut pictures.0))?;
    link.read_exact(&mut pictures.1)?;
    Ok(pictures)
}
