//! Decodes ROS 2 messages, which use CDR.
//!
//! They are laid out as ROS 1 messages are, but with aligned fields. librealsense often compresses
//! them.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use image::{ColorType, ImageFormat, ImageReader};
use ruzstd::decoding::StreamingDecoder;

use crate::capture::RecordingError;
use crate::capture::container::MAX_RECORD_BYTES;
use crate::capture::raw_image::{MAX_SIDE_PX, RawImage, checked_size};
use crate::capture::wire::Decoder;

const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const LITTLE_ENDIAN: [u8; 2] = [0, 1];
/// The length of the header before a depth image's PNG. It is only used by kinds of depth that need
/// scaling.
const DEPTH_HEADER_BYTES: usize = 12;

struct CdrReader<'a> {
    rest: Decoder<'a>,
    length: usize,
}

impl<'a> CdrReader<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, RecordingError> {
        let mut rest = Decoder(bytes);
        match rest.get::<[[u8; 2]; 2]>()? {
            [LITTLE_ENDIAN, _] => Ok(Self { rest, length: bytes.len() }),
            _ => Err(RecordingError::Damaged("a message is not little-endian CDR")),
        }
    }

    fn number(&mut self) -> Result<u32, RecordingError> {
        let read = self.length - self.rest.0.len();
        self.rest.take(read.next_multiple_of(4) - read)?;
        self.rest.get()
    }

    fn bytes(&mut self) -> Result<&'a [u8], RecordingError> {
        let length = self.number()?;
        self.rest.take(length as usize)
    }

    fn text(&mut self) -> Result<Cow<'a, str>, RecordingError> {
        let bytes = self.bytes()?;
        Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\0").unwrap_or(bytes)))
    }
}

/// Decodes a `std_msgs/String`.
pub fn text(message: &[u8]) -> Result<String, RecordingError> {
    Ok(CdrReader::new(&decompressed(message)?)?.text()?.into())
}

/// Decodes a `sensor_msgs/Image` or `CompressedImage`. Returns its time, and the result of
/// `convert` on its pixels.
pub fn picture<T>(
    message: &[u8],
    is_compressed: bool,
    convert: impl Fn(&RawImage) -> Result<T, RecordingError>,
) -> Result<(f64, T), RecordingError> {
    let bytes = decompressed(message)?;
    let mut message = CdrReader::new(&bytes)?;
    let time_s = f64::from(message.number()?) + 1e-9 * f64::from(message.number()?);
    let _frame_id = message.bytes()?;
    if !is_compressed {
        let (height, width) = (message.number()?, message.number()?);
        let size = checked_size(width, height)?;
        let encoding = message.text()?;
        let _big_endian = message.rest.take(1)?;
        return Ok((
            time_s,
            convert(&RawImage {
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
                return Err(RecordingError::Damaged("a picture has no size"));
            };
            convert(&RawImage {
                size: checked_size(width, height)?,
                encoding: encoding.into(),
                stride,
                data: &decompressed(data)?,
            })
        }
        [_, "compressedDepth png"] => {
            png(data.get(DEPTH_HEADER_BYTES..).unwrap_or_default(), convert)
        }
        _ => png(data, convert),
    };
    Ok((time_s, converted?))
}

fn png<T>(
    bytes: &[u8],
    convert: impl Fn(&RawImage) -> Result<T, RecordingError>,
) -> Result<T, RecordingError> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png);
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE_PX), Some(MAX_SIDE_PX));
    reader.limits(limits);
    let decoded = reader
        .decode()
        .map_err(|error| RecordingError::Unsupported(format!("a picture's PNG ({error})")))?;
    let encoding = match decoded.color() {
        ColorType::L8 => "mono8",
        ColorType::L16 => "mono16",
        ColorType::Rgb8 => "rgb8",
        ColorType::Rgba8 => "rgba8",
        _ => "another kind of PNG",
    };
    let size = checked_size(decoded.width(), decoded.height())?;
    let data = decoded.as_bytes();
    convert(&RawImage { size, encoding: encoding.into(), stride: data.len() as u32 / size.y, data })
}

/// Decompresses the bytes if they are zstd. librealsense 2.58 may compress whole messages, and 2.59
/// compresses the pixels that PNG cannot hold.
fn decompressed(bytes: &[u8]) -> Result<Cow<'_, [u8]>, RecordingError> {
    const DAMAGED: RecordingError = RecordingError::Damaged("a message does not decompress");
    if !bytes.starts_with(ZSTD_MAGIC) {
        return Ok(bytes.into());
    }
    let decoder = StreamingDecoder::new(bytes).map_err(|_| DAMAGED)?;
    let mut out = Vec::new();
    match decoder.take(MAX_RECORD_BYTES.into()).read_to_end(&mut out).map_err(|_| DAMAGED)? {
        length if length < MAX_RECORD_BYTES as usize => Ok(out.into()),
        _ => Err(RecordingError::TooLarge),
    }
}
