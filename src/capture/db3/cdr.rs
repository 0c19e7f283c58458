//! ROS 2's messages: laid out as ROS 1's, but aligned, and in librealsense's files often compressed.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use image::{ColorType, ImageFormat, ImageReader};
use ruzstd::decoding::StreamingDecoder;

use crate::capture::Fault;
use crate::capture::picture::{MAX_SIDE_PX, Picture, checked_size};
use crate::capture::recording::MAX_RECORD_BYTES;
use crate::capture::wire::Decoder;

const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const LITTLE_ENDIAN: [u8; 2] = [0, 1];
/// Before the PNG of a depth picture, for the kinds of depth that need scaling.
const DEPTH_HEADER_BYTES: usize = 12;

struct Message<'a> {
    rest: Decoder<'a>,
    length: usize,
}

impl<'a> Message<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut rest = Decoder(bytes);
        match rest.get::<[[u8; 2]; 2]>()? {
            [LITTLE_ENDIAN, _] => Ok(Self { rest, length: bytes.len() }),
            _ => Err(Fault::Damaged("a message is not little-endian CDR")),
        }
    }

    fn number(&mut self) -> Result<u32, Fault> {
        let read = self.length - self.rest.0.len();
        self.rest.take(read.next_multiple_of(4) - read)?;
        self.rest.get()
    }

    fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.number()?;
        self.rest.take(length as usize)
    }

    fn text(&mut self) -> Result<Cow<'a, str>, Fault> {
        let bytes = self.bytes()?;
        Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\0").unwrap_or(bytes)))
    }
}

/// A `std_msgs/String`.
pub fn text(message: &[u8]) -> Result<String, Fault> {
    Ok(Message::new(&unzipped(message)?)?.text()?.into())
}

/// The time of a `sensor_msgs/Image` or `CompressedImage`, and what `convert` makes of it.
pub fn picture<T>(
    message: &[u8],
    is_compressed: bool,
    convert: impl Fn(&Picture) -> Result<T, Fault>,
) -> Result<(f64, T), Fault> {
    let bytes = unzipped(message)?;
    let mut message = Message::new(&bytes)?;
    let time_s = f64::from(message.number()?) + 1e-9 * f64::from(message.number()?);
    let _frame_id = message.bytes()?;
    if !is_compressed {
        let (height, width) = (message.number()?, message.number()?);
        let (size, encoding, _big_endian) =
            (checked_size(width, height)?, message.text()?, message.rest.take(1)?);
        return Ok((
            time_s,
            convert(&Picture {
                size,
                encoding,
                stride: message.number()?,
                data: message.bytes()?,
            })?,
        ));
    }
    let (format, data) = (message.text()?, message.bytes()?);
    let converted = match format.split("; ").collect::<Vec<_>>()[..] {
        [encoding, "zstd", layout] => {
            let numbers = layout
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|digits| digits.parse().ok());
            let [width, height, stride] = Vec::from_iter(numbers)[..] else {
                return Err(Fault::Damaged("a picture has no size"));
            };
            convert(&Picture {
                size: checked_size(width, height)?,
                encoding: encoding.into(),
                stride,
                data: &unzipped(data)?,
            })
        }
        [_, "compressedDepth png"] => {
            png(data.get(DEPTH_HEADER_BYTES..).unwrap_or_default(), convert)
        }
        _ => png(data, convert),
    };
    Ok((time_s, converted?))
}

fn png<T>(bytes: &[u8], convert: impl Fn(&Picture) -> Result<T, Fault>) -> Result<T, Fault> {
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png), image::Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE_PX), Some(MAX_SIDE_PX));
    reader.limits(limits);
    let decoded = reader
        .decode()
        .map_err(|error| Fault::Unsupported(format!("a picture's PNG ({error})")))?;
    let encoding = match decoded.color() {
        ColorType::L8 => "mono8",
        ColorType::L16 => "mono16",
        ColorType::Rgb8 => "rgb8",
        ColorType::Rgba8 => "rgba8",
        _ => "another kind of PNG",
    };
    let (size, data) = (checked_size(decoded.width(), decoded.height())?, decoded.as_bytes());
    convert(&Picture { size, encoding: encoding.into(), stride: data.len() as u32 / size.y, data })
}

/// 2.58 may compress every message whole, and 2.59 the pixels that PNG cannot hold.
fn unzipped(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    const DAMAGED: Fault = Fault::Damaged("a message does not decompress");
    if !bytes.starts_with(ZSTD_MAGIC) {
        return Ok(bytes.into());
    }
    let (decoder, mut out) = (StreamingDecoder::new(bytes).map_err(|_| DAMAGED)?, Vec::new());
    match decoder.take(MAX_RECORD_BYTES.into()).read_to_end(&mut out).map_err(|_| DAMAGED)? {
        length if length < MAX_RECORD_BYTES as usize => Ok(out.into()),
        _ => Err(Fault::TooLarge),
    }
}
