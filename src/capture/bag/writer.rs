//! Writes frames as an indexed, LZ4-compressed recording that librealsense can play.
//!
//! Each frame is one chunk, written whole, so an interrupted recording keeps all its frames.

use std::collections::BTreeMap;
use std::io::{self, Seek, SeekFrom, Write};
use std::time::Duration;

use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};

use super::messages::{self, ros_time};
use super::{MAGIC, op};
use crate::capture::raw_image::RawImage;
use crate::capture::wire::Encoder;
use crate::capture::{Calibration, Frame};

const FILE_VERSION: u32 = 4;
/// The bag header is padded to this, so that it can be written again in place.
const BAG_HEADER_BYTES: usize = 4096;
/// librealsense looks for calibration at exactly this time, and for frames after it.
const STATIC_TIME: Duration = Duration::from_nanos(1);
const FIRST_FRAME_TIME: Duration = Duration::from_micros(1);
/// Timestamps count from here, because the first colour image may be older than the first frame.
const FIRST_STAMP_S: f64 = 1.0;

const DEPTH_SENSOR: &str = "/device_0/sensor_0";
const COLOUR_SENSOR: &str = "/device_0/sensor_1";
const DEPTH_STREAM: &str = "/device_0/sensor_0/Depth_0";
const COLOUR_STREAM: &str = "/device_0/sensor_1/Color_0";

/// A ROS message type's name and the MD5 of its definition, which readers check.
type MessageType = (&'static str, &'static str);
const UINT32: MessageType = ("std_msgs/UInt32", "304a39449588c7f8ce2df6e8001c5fce");
const FLOAT32: MessageType = ("std_msgs/Float32", "73fcbf46b49191e672908e50842a83d4");
const STRING: MessageType = ("std_msgs/String", "992ce8a1687cec8c8bd883ec73ca41d1");
const KEY_VALUE: MessageType = ("diagnostic_msgs/KeyValue", "cf57fdc6617a881a88c16e768132149c");
const STREAM_INFO: MessageType = ("realsense_msgs/StreamInfo", "311d7e24eac31bb87271d041bf70ff7d");
const CAMERA_INFO: MessageType = ("sensor_msgs/CameraInfo", "c9a58c1b0b154e0e6da7578cb991d214");
const TRANSFORM: MessageType = ("geometry_msgs/Transform", "ac9eff44abf714214112b05d54a3cf9b");
const IMAGE: MessageType = ("sensor_msgs/Image", "060021388200f6f0f447d0fcd9c64743");

/// Writes a `.bag` file, frame by frame.
pub struct Writer<W> {
    out: W,
    topics: Vec<String>,
    /// The connection records, which are the first part of the file's index.
    connections: Vec<u8>,
    /// The chunk summaries, which are the second part of the index.
    summaries: Vec<u8>,
    chunk: Vec<u8>,
    /// For each connection, the time and offset of its messages in `chunk`.
    offsets: BTreeMap<u32, Vec<([u32; 2], u32)>>,
    frames: u32,
}

impl<W: Write + Seek> Writer<W> {
    /// Writes the file's header.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(MAGIC)?;
        out.write_all(&bag_header(0, 0, 0))?;

        Ok(Self {
            out,
            topics: vec![],
            connections: vec![],
            summaries: vec![],
            chunk: vec![],
            offsets: [].into(),
            frames: 0,
        })
    }

    /// Appends a frame. The first frame's calibration is stored for the whole file.
    pub fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let calibration = &frame.calibration;
        if self.frames == 0 {
            self.add_calibration(calibration);
        }
        self.frames += 1;
        let duration = |seconds| Duration::try_from_secs_f64(seconds).map_err(io::Error::other);
        let time = FIRST_FRAME_TIME + duration(frame.time_s)?;
        let numbers = frame.numbers.unwrap_or([self.frames; 2]);
        let streams = [
            (DEPTH_STREAM, &calibration.depth, "mono16", bytemuck::cast_slice(&frame.depth)),
            (COLOUR_STREAM, &calibration.colour, "rgb8", frame.colour.as_raw().as_slice()),
        ];
        let timings = numbers.into_iter().zip([0.0, frame.colour_delay_s]);
        for ((stream, lens, encoding, data), (number, delay_s)) in streams.into_iter().zip(timings)
        {
            let stamp = duration(FIRST_STAMP_S + frame.time_s + delay_s)?;
            let picture = RawImage {
                size: lens.size,
                encoding: encoding.into(),
                stride: data.len() as u32 / lens.size.y,
                data,
            };
            let message =
                messages::encode_picture(number, stamp, &picture, calibration.depth_unit_m);
            self.add(&format!("{stream}/image/data"), IMAGE, time, message);
            let clock = key_value("timestamp_domain", "Hardware Clock");
            self.add(&format!("{stream}/image/metadata"), KEY_VALUE, time, clock);
        }
        self.write_chunk()
    }

    /// Writes the index, without which librealsense refuses the file.
    pub fn finish(mut self) -> io::Result<W> {
        let index_position = self.out.stream_position()?;
        self.out.write_all(&self.connections)?;
        self.out.write_all(&self.summaries)?;
        self.out.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        self.out.write_all(&bag_header(index_position, self.topics.len() as u32, self.frames))?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn add_calibration(&mut self, calibration: &Calibration) {
        let new = Encoder::default;
        let mut add = |topic: &str, message_type, message| {
            self.add(topic, message_type, STATIC_TIME, message)
        };
        add("/file_version", UINT32, new().put(FILE_VERSION));
        add("/device_0/info", KEY_VALUE, key_value("Name", &calibration.device));
        add(&format!("{DEPTH_SENSOR}/info"), KEY_VALUE, key_value("Name", "Stereo Module"));
        add(&format!("{COLOUR_SENSOR}/info"), KEY_VALUE, key_value("Name", "RGB Camera"));
        let units = format!("{DEPTH_SENSOR}/option/Depth_Units");
        add(&format!("{units}/value"), FLOAT32, new().put(calibration.depth_unit_m));
        add(&format!("{units}/description"), STRING, new().bytes("Metres in one unit of depth"));
        for (stream, lens, encoding, stream_from_depth) in [
            (DEPTH_STREAM, &calibration.depth, "mono16", glam::Affine3A::IDENTITY),
            (COLOUR_STREAM, &calibration.colour, "rgb8", calibration.colour_from_depth),
        ] {
            let info = new().put(calibration.frames_per_second).bytes(encoding).put(1_u8);
            add(&format!("{stream}/info"), STREAM_INFO, info);
            add(&format!("{stream}/info/camera_info"), CAMERA_INFO, messages::encode_lens(lens));
            add(
                &format!("{stream}/tf/0"),
                TRANSFORM,
                messages::encode_transform(stream_from_depth),
            );
        }
    }

    fn add(&mut self, topic: &str, (name, md5): MessageType, time: Duration, message: Encoder) {
        let known = self.topics.iter().position(|known| known == topic);
        let id = known.unwrap_or(self.topics.len()) as u32;
        if known.is_none() {
            let description = Encoder::default()
                .text_field("type", name)
                .text_field("md5sum", md5)
                .text_field("message_definition", "");
            let header = header(op::CONNECTION).field("conn", id).text_field("topic", topic);
            let connection = record(header, &description.0);
            self.topics.push(topic.into());
            self.chunk.extend(&connection);
            self.connections.extend(connection);
        }
        let time = ros_time(time);
        self.offsets.entry(id).or_default().push((time, self.chunk.len() as u32));
        self.chunk
            .extend(record(header(op::MESSAGE).field("conn", id).field("time", time), &message.0));
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        let (chunk, offsets) = (std::mem::take(&mut self.chunk), std::mem::take(&mut self.offsets));
        // ROS's own LZ4 reader insists on the checksum.
        let format = FrameInfo::new().block_size(BlockSize::Max1MB).content_checksum(true);
        let mut compressor = FrameEncoder::with_frame_info(format, Vec::new());
        compressor.write_all(&chunk)?;
        let position = self.out.stream_position()?;
        let fields =
            header(op::CHUNK).text_field("compression", "lz4").field("size", chunk.len() as u32);
        self.out.write_all(&record(fields, &compressor.finish()?))?;

        let mut counts = Encoder::default();
        for (&id, entries) in &offsets {
            let count = entries.len() as u32;
            let fields =
                header(op::INDEX).field("ver", 1_u32).field("conn", id).field("count", count);
            let index =
                entries.iter().fold(Encoder::default(), |all, &(time, at)| all.put(time).put(at));
            self.out.write_all(&record(fields, &index.0))?;
            counts = counts.put([id, count]);
        }
        let times = || offsets.values().flatten().map(|(time, _)| *time);
        let summary = header(op::CHUNK_INFO)
            .field("ver", 1_u32)
            .field("chunk_pos", position)
            .field("start_time", times().min().unwrap_or_default())
            .field("end_time", times().max().unwrap_or_default())
            .field("count", offsets.len() as u32);
        self.summaries.extend(record(summary, &counts.0));
        Ok(())
    }
}

fn bag_header(index_position: u64, connections: u32, chunks: u32) -> Vec<u8> {
    let fields = header(op::BAG_HEADER)
        .field("index_pos", index_position)
        .field("conn_count", connections)
        .field("chunk_count", chunks);
    let padding = vec![b' '; BAG_HEADER_BYTES - fields.0.len()];
    record(fields, &padding)
}

fn key_value(key: &str, value: &str) -> Encoder {
    Encoder::default().bytes(key).bytes(value)
}

fn header(op: u8) -> Encoder {
    Encoder::default().field("op", op)
}

fn record(header: Encoder, data: &[u8]) -> Vec<u8> {
    Encoder::default().bytes(header.0).bytes(data).0
}
