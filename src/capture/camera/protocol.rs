//! The messages between the booth and the camera's child process.
//!
//! They go over a socket that is the child's standard input, so nothing that librealsense prints
//! can corrupt them. The two programs are built together, so the messages have no version.

use std::io::{self, Read, Write};

use bytemuck::Pod;
use glam::UVec2;
use image::{ImageBuffer, Pixel};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::white_sheet::{SheetError, SheetResult};
use super::{CameraFault, ColourMode, Exposure};
use crate::capture::Calibration;
use crate::capture::clocks::{Stream, Timing};

/// The booth's first message to a child.
#[derive(Serialize, Deserialize)]
pub struct DriverTask {
    pub serial: Option<String>,
    /// Whether the child is only to reset the camera, and then to end.
    pub resets: bool,
    pub command: ExposureCommand,
}

/// Each later message to a child. Its regions are in the sensor's own orientation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExposureCommand {
    pub exposure: Exposure,
    pub colour_mode: ColourMode,
}

/// A message from the child to the booth.
#[derive(Serialize, Deserialize)]
pub enum DriverMessage {
    /// It comes once, before the first image.
    Calibration(Calibration),
    /// A new image of one stream. Its pixels follow.
    Image(Stream, Timing),
    /// The answer to [`ColourMode::Sheet`].
    Sheet(Result<SheetResult, SheetError>),
    /// A line for the booth's log.
    Warning(String),
    /// Why the child is stopping. This is its last message.
    CameraFault(CameraFault),
}

/// Writes a message, after its length.
pub fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let length = u16::try_from(bytes.len()).map_err(io::Error::other)?;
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

/// Reads the image that follows a [`DriverMessage::Image`].
pub fn receive_pixels<P: Pixel<Subpixel: Pod>>(
    mut socket: impl Read,
    size: UVec2,
) -> io::Result<ImageBuffer<P, Vec<P::Subpixel>>> {
    let mut picture = ImageBuffer::new(size.x, size.y);
    socket.read_exact(bytemuck::cast_slice_mut::<P::Subpixel, u8>(&mut picture))?;
    Ok(picture)
}
