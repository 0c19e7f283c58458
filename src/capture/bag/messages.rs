//! Decodes and encodes the ROS messages that carry images and calibration in a `.bag` file.

use std::io::Read;
use std::time::Duration;

use glam::{Affine3A, DQuat, DVec2, DVec3, UVec2};

use super::BagReader;
use super::records::Message;
use crate::capture::clocks::{Stream, Timing};
use crate::capture::container::{Container, RecordingState, StreamState};
use crate::capture::raw_image::{self, RawImage};
use crate::capture::wire::{Decoder, Encoder};
use crate::capture::{Distortion, Lens, RecordingError};

impl<R: Read + Send> Container for BagReader<R> {
    fn read_into(&mut self, contents: &mut RecordingState) -> Result<bool, RecordingError> {
        let Some(Message { topic, arrival_s, payload: mut message }) = self.next()? else {
            return Ok(false);
        };
        let topic = topic.strip_prefix("/device_0/").unwrap_or_default();
        match topic.split('/').collect::<Vec<_>>()[..] {
            ["info"] if message.bytes()? == b"Name" => {
                contents.device = Some(message.text()?.into())
            }
            [_, "option", "Depth_Units" | "Depth Units", "value"] => {
                contents.depth_unit_m = Some(message.get()?)
            }
            // File version 2 stores its options as properties.
            [_, "property"] if message.bytes()? == b"Depth Units" => {
                contents.depth_unit_m = Some(message.text()?.parse().unwrap_or(f32::NAN));
            }
            [_, "Depth_0", "image", "data"] => {
                let (timing, picture, unit_m) = decode_picture(message, arrival_s)?;
                contents.depth_unit_m = unit_m.or(contents.depth_unit_m);
                contents.synchroniser.add_depth(timing, picture.to_depth()?);
            }
            [_, "Color_0", "image", "data"] => {
                let (timing, picture, _) = decode_picture(message, arrival_s)?;
                contents.synchroniser.add_colour(timing, picture.to_colour()?);
            }
            [_, "Depth_0", ref rest @ ..] => describe(contents, Stream::Depth, rest, message)?,
            [_, "Color_0", ref rest @ ..] => describe(contents, Stream::Colour, rest, message)?,
            _ => {}
        }
        Ok(true)
    }
}

fn describe(
    contents: &mut RecordingState,
    which: Stream,
    topic: &[&str],
    mut message: Decoder,
) -> Result<(), RecordingError> {
    let stream = &mut contents.streams[which as usize];
    match topic {
        ["info"] => contents.synchroniser.rates_hz[which as usize] = Some(message.get()?),
        ["info", "camera_info"] => decode_lens(stream, message)?,
        ["tf", reference] => {
            let translation_m = DVec3::from_array(message.get()?).as_vec3();
            let rotation = DQuat::from_array(message.get()?).as_quat();
            stream.set_extrinsics(reference, rotation, translation_m)?;
        }
        _ => {}
    }
    Ok(())
}

/// Decodes a `sensor_msgs/Image`. Returns its timing, its pixels, and its depth unit if librealsense
/// has added one.
fn decode_picture(
    mut message: Decoder<'_>,
    arrival_s: f64,
) -> Result<(Timing, RawImage<'_>, Option<f32>), RecordingError> {
    // A writer that does not count its images leaves their numbers at zero.
    let number = Some(message.get::<u32>()?).filter(|&number| number > 0);
    let timing = Timing { stamp_s: seconds(message.get()?), arrival_s, number };
    let has_depth_unit = message.bytes()? == b"1";
    let size = decode_size(&mut message)?;
    let encoding = message.text()?;
    let (_big_endian, stride) = (message.get::<u8>()?, message.get()?);
    let picture = RawImage { size, encoding, stride, data: message.bytes()? };
    let unit_m = has_depth_unit.then(|| message.get()).transpose()?.filter(|unit_m| *unit_m > 0.0);
    Ok((timing, picture, unit_m))
}

/// Encodes a `sensor_msgs/Image`, followed by librealsense's depth unit.
pub fn encode_picture(
    number: u32,
    time: Duration,
    picture: &RawImage,
    depth_unit_m: f32,
) -> Encoder {
    Encoder::default()
        .put(number)
        .put(ros_time(time))
        .bytes("1")
        .put([picture.size.y, picture.size.x])
        .bytes(&*picture.encoding)
        .put(0_u8)
        .put(picture.stride)
        .bytes(picture.data)
        .put(depth_unit_m)
}

/// A time as ROS stores it: seconds, then nanoseconds.
pub fn ros_time(time: Duration) -> [u32; 2] {
    [time.as_secs() as u32, time.subsec_nanos()]
}

/// The inverse of [`ros_time`].
pub fn seconds([whole, nanoseconds]: [u32; 2]) -> f64 {
    Duration::new(whole.into(), nanoseconds).as_secs_f64()
}

fn decode_size(message: &mut Decoder) -> Result<UVec2, RecordingError> {
    let [height, width] = message.get::<[u32; 2]>()?;
    raw_image::checked_size(width, height)
}

/// Decodes a `sensor_msgs/CameraInfo` into the stream's intrinsics.
fn decode_lens(stream: &mut StreamState, mut message: Decoder) -> Result<(), RecordingError> {
    let _number_and_time = message.get::<[u32; 3]>()?;
    let _frame_id = message.bytes()?;
    let size = decode_size(&mut message)?;
    let model = message.text()?;
    let mut coefficients = [0.0; 5];
    for index in 0..message.get::<u32>()? as usize {
        let value: f64 = message.get()?;
        if let Some(coefficient) = coefficients.get_mut(index) {
            *coefficient = value as f32;
        }
    }
    let [fx, _, ppx, _, fy, ppy] = message.get::<[f64; 6]>()?;
    let pinhole = Lens::pinhole(size, DVec2::new(fx, fy).as_vec2(), DVec2::new(ppx, ppy).as_vec2());
    stream.set_lens(Lens { coefficients, ..pinhole }, &model)
}

/// Encodes a `sensor_msgs/CameraInfo`.
pub fn encode_lens(lens: &Lens) -> Encoder {
    /// The rectification and projection matrices, binning and region, which librealsense ignores.
    const UNUSED_BYTES: usize = 193;
    let model = Distortion::ALL.iter().find(|(model, _)| *model == lens.distortion);
    let (focal, principal) = (lens.focal_px.as_dvec2(), lens.principal_px.as_dvec2());
    let mut message = Encoder::default()
        .put([0_u32; 3])
        .bytes("")
        .put([lens.size.y, lens.size.x])
        .bytes(model.map_or("None", |(_, name)| name))
        .put(lens.coefficients.len() as u32)
        .put(lens.coefficients.map(f64::from))
        .put([focal.x, 0.0, principal.x, 0.0, focal.y, principal.y, 0.0, 0.0, 1.0]);
    message.0.extend([0; UNUSED_BYTES]);
    message
}

/// Encodes a `geometry_msgs/Transform`.
pub fn encode_transform(transform: Affine3A) -> Encoder {
    let (_, rotation, translation) = transform.to_scale_rotation_translation();
    Encoder::default().put(translation.as_dvec3().to_array()).put(rotation.as_dquat().to_array())
}
