//! The messages between the booth and the camera's child process.
//!
//! They go over a socket that is the child's standard input, so nothing that librealsense prints
//! can corrupt them. The two programs are built together, so the messages have no version.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::CameraFault;
use crate::capture::{Calibration, DepthImage};

const MAX_MESSAGE_BYTES: u16 = u16::MAX;

/// A message from the child to the booth.
#[derive(Serialize, Deserialize)]
pub enum DriverMessage {
    /// A frame's calibration. Its pixels follow: first the depth, then the colour.
    Frame(Calibration),
    /// Why the child is stopping. This is its last message.
    CameraFault(CameraFault),
}

/// Writes a message, after its length.
pub fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = bytes.len().min(MAX_MESSAGE_BYTES.into()) as u16;
    socket.write_all(&[&length.to_le_bytes(), &bytes[..]].concat())
}

/// Reads a message that [`send`] wrote.
pub fn receive<T: DeserializeOwned>(mut socket: impl Read) -> io::Result<T> {
    let mut length = [0; 2];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; u16::from_le_bytes(length).into()];
    socket.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// Reads the two images that follow a [`DriverMessage::Frame`].
pub fn receive_pixels(
    mut socket: impl Read,
    calibration: &Calibration,
) -> io::Result<(DepthImage, image::RgbImage)> {
    let (depth, colour) = (calibration.depth.size, calibration.colour.size);
    let mut pictures =
        (DepthImage::new(depth.x, depth.y), image::RgbImage::new(colour.x, colour.y));
    socket.read_exact(bytemuck::cast_slice_mut(&mut pictures.0))?;
    socket.read_exact(&mut pictures.1)?;
    Ok(pictures)
}
