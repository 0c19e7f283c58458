//! The layouts of the messages that carry pictures and calibration, in both directions.

use std::borrow::Cow;
use std::time::Duration;

use glam::{Affine3A, DQuat, DVec2, DVec3, UVec2};
use image::RgbImage;

use super::Fault;
use super::wire::{Decoder, Encoder};
use crate::capture::{DepthImage, Distortion, Lens};

/// Over twice the longest side that any RealSense gives.
const MAX_SIDE_PX: u32 = 4096;

const DISTORTIONS: [(Distortion, &str); 6] = [
    (Distortion::None, "None"),
    (Distortion::BrownConrady, "Brown Conrady"),
    (Distortion::InverseBrownConrady, "Inverse Brown Conrady"),
    (Distortion::ModifiedBrownConrady, "Modified Brown Conrady"),
    (Distortion::FTheta, "Ftheta"),
    (Distortion::KannalaBrandt, "Kannala Brandt4"),
];

/// A `sensor_msgs/Image`, as librealsense extends it.
pub struct Picture<'a> {
    pub number: u32,
    pub time: Duration,
    pub size: UVec2,
    pub encoding: Cow<'a, str>,
    pub stride: u32,
    pub data: &'a [u8],
    /// Zero where the file does not give it with each picture.
    pub depth_unit_m: f32,
}

impl<'a> Picture<'a> {
    pub fn decode(mut message: Decoder<'a>) -> Result<Self, Fault> {
        let [number, seconds, nanoseconds]: [u32; 3] = message.get()?;
        let has_depth_unit = message.bytes()? == b"1";
        let (size, encoding) = (decode_size(&mut message)?, message.text()?);
        let (_big_endian, stride) = (message.get::<u8>()?, message.get()?);
        let data = message.bytes()?;
        let depth_unit_m = if has_depth_unit { message.get()? } else { 0.0 };
        let time = Duration::new(seconds.into(), nanoseconds);
        Ok(Self { number, time, size, encoding, stride, data, depth_unit_m })
    }

    pub fn encode(&self) -> Encoder {
        Encoder::default()
            .put(self.number)
            .put(ros_time(self.time))
            .bytes("1")
            .put([self.size.y, self.size.x])
            .bytes(&*self.encoding)
            .put(0_u8)
            .put(self.stride)
            .bytes(self.data)
            .put(self.depth_unit_m)
    }

    pub fn to_depth(&self) -> Result<DepthImage, Fault> {
        if !matches!(&*self.encoding, "mono16" | "16UC1") {
            return Err(Fault::Unsupported(format!("depth encoded as {:?}", self.encoding)));
        }
        let mut depth = DepthImage::new(self.size.x, self.size.y);
        self.convert_rows(2, bytemuck::cast_slice_mut(&mut depth), <[u8]>::copy_from_slice)?;
        Ok(depth)
    }

    pub fn to_colour(&self) -> Result<RgbImage, Fault> {
        let mut colour = RgbImage::new(self.size.x, self.size.y);
        match &*self.encoding {
            "rgb8" => self.convert_rows(3, &mut colour, <[u8]>::copy_from_slice),
            "bgr8" => self.convert_pixels(&mut colour, |[b, g, r]| [r, g, b]),
            "rgba8" => self.convert_pixels(&mut colour, |[r, g, b, _]| [r, g, b]),
            "bgra8" => self.convert_pixels(&mut colour, |[b, g, r, _]| [r, g, b]),
            other => Err(Fault::Unsupported(format!("colour encoded as {other:?}"))),
        }?;
        Ok(colour)
    }

    fn convert_pixels<const N: usize>(
        &self,
        rgb: &mut [u8],
        convert: impl Fn([u8; N]) -> [u8; 3],
    ) -> Result<(), Fault> {
        self.convert_rows(N, rgb, |out, row| {
            for (out, pixel) in out.as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
                *out = convert(*pixel);
            }
        })
    }

    fn convert_rows(
        &self,
        bytes_per_pixel: usize,
        out: &mut [u8],
        convert: impl Fn(&mut [u8], &[u8]),
    ) -> Result<(), Fault> {
        let (stride, rows) = (self.stride as usize, self.size.y as usize);
        let row_bytes = self.size.x as usize * bytes_per_pixel;
        if stride < row_bytes || self.data.len() / stride < rows {
            return Err(Fault::Damaged("a picture has fewer bytes than pixels"));
        }
        let out_rows = out.chunks_exact_mut(out.len() / rows);
        for (out, row) in out_rows.zip(self.data.chunks_exact(stride)) {
            convert(out, &row[..row_bytes]);
        }
        Ok(())
    }
}

pub fn ros_time(time: Duration) -> [u32; 2] {
    [time.as_secs() as u32, time.subsec_nanos()]
}

fn decode_size(message: &mut Decoder) -> Result<UVec2, Fault> {
    let [height, width] = message.get::<[u32; 2]>()?;
    if width == 0 || height == 0 {
        Err(Fault::Damaged("a picture has no pixels"))
    } else if width.max(height) > MAX_SIDE_PX {
        Err(Fault::Unsupported(format!(
            "a picture of {width}x{height} (over {MAX_SIDE_PX} a side)"
        )))
    } else {
        Ok(UVec2::new(width, height))
    }
}

/// From a `sensor_msgs/CameraInfo`.
pub fn decode_lens(mut message: Decoder) -> Result<Lens, Fault> {
    let (_number_and_time, _frame_id) = (message.get::<[u32; 3]>()?, message.bytes()?);
    let (size, model) = (decode_size(&mut message)?, message.text()?);
    let mut coefficients = [0.0; 5];
    for index in 0..message.get::<u32>()? as usize {
        let value: f64 = message.get()?;
        if let Some(coefficient) = coefficients.get_mut(index) {
            *coefficient = value as f32;
        }
    }
    let [fx, _, ppx, _, fy, ppy] = message.get::<[f64; 6]>()?;
    let pinhole = Lens::pinhole(size, DVec2::new(fx, fy).as_vec2(), DVec2::new(ppx, ppy).as_vec2());
    let numbers = [pinhole.focal_px, pinhole.principal_px].into_iter().flat_map(|v| v.to_array());
    if !numbers.chain(coefficients).all(f32::is_finite) || fx.min(fy) < 1.0 {
        return Err(Fault::Damaged("a lens has impossible numbers"));
    }
    match DISTORTIONS.iter().find(|(_, name)| *name == model) {
        // The depth lenses name a model but leave it empty, and are projected through most often.
        Some((_, name)) if name.ends_with("Conrady") && coefficients == [0.0; 5] => Ok(pinhole),
        Some(&(distortion, _)) => Ok(Lens { distortion, coefficients, ..pinhole }),
        None => Err(Fault::Unsupported(format!("the distortion model {model:?}"))),
    }
}

pub fn encode_lens(lens: &Lens) -> Encoder {
    /// The rectification and projection matrices, binning and region, which librealsense ignores.
    const UNUSED_BYTES: usize = 193;
    let model = DISTORTIONS.iter().find(|(model, _)| *model == lens.distortion);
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

/// From a `geometry_msgs/Transform`.
pub fn decode_transform(mut message: Decoder) -> Result<Affine3A, Fault> {
    let translation = DVec3::from_array(message.get()?).as_vec3();
    let rotation = DQuat::from_array(message.get()?).as_quat();
    if !translation.is_finite() || !(0.9..1.1).contains(&rotation.length()) {
        return Err(Fault::Damaged("a camera's placement has impossible numbers"));
    }
    Ok(Affine3A::from_rotation_translation(rotation.normalize(), translation))
}

pub fn encode_transform(transform: Affine3A) -> Encoder {
    let (_, rotation, translation) = transform.to_scale_rotation_translation();
    Encoder::default().put(translation.as_dvec3().to_array()).put(rotation.as_dquat().to_array())
}
