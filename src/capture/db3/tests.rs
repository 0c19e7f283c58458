//! Databases laid out as librealsense 2.58.2 and 2.59.2 write them.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::*;
use crate::capture::bag::tests::{assert_whole, frames, read, read_with_warnings};
use crate::capture::warning::CaptureWarning;
use crate::capture::wire::Encoder;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Raw,
    ZstdMessages,
    ZstdPixels,
    Png,
}

pub const PACKINGS: [Packing; 4] =
    [Packing::Raw, Packing::ZstdMessages, Packing::ZstdPixels, Packing::Png];

fn aligned(mut message: Encoder) -> Encoder {
    message.0.resize(message.0.len().next_multiple_of(4), b'?');
    message
}

fn picture(packing: Packing, picture: &DynamicImage) -> (&'static str, Encoder) {
    let is_depth = picture.as_luma16().is_some();
    let (width, height) = (picture.width(), picture.height());
    let data = picture.as_bytes();
    let encoding = if is_depth { "mono16" } else { "rgb8" };
    let stride = data.len() as u32 / height;
    let header = aligned(Encoder(vec![0, 1, 0, 0]).put([77_u32, 0]).bytes("Depth\0"));
    let mut png = Vec::new();
    picture.write_to(Cursor::new(&mut png), ImageFormat::Png).unwrap();
    let (topic, format, data) = match packing {
        Packing::Raw | Packing::ZstdMessages => {
            return (
                "",
                aligned(header.put([height, width]).bytes(format!("{encoding}\0")).put(0_u8))
                    .put(stride)
                    .bytes(data),
            );
        }
        Packing::ZstdPixels => (
            "/compressed",
            format!("{encoding}; zstd; {width}x{height} step={stride}\0"),
            compress_to_vec(data, CompressionLevel::Fastest),
        ),
        Packing::Png if is_depth => {
            ("/compressedDepth", "16UC1; compressedDepth png\0".into(), [vec![0; 12], png].concat())
        }
        Packing::Png => ("/compressed", "rgb8; png compressed bgr8\0".into(), png),
    };
    (topic, aligned(header.bytes(format)).bytes(data))
}

pub fn database(packing: Packing, without: &str) -> Vec<u8> {
    database_with_clock(packing, without, |time_s| time_s)
}

/// `colour_clock` gives a colour image's timestamp from its true time.
fn database_with_clock(packing: Packing, without: &str, colour_clock: fn(f64) -> f64) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let connection = Connection::open(&file).unwrap();
    let tables = "PRAGMA page_size = 512; BEGIN; CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT UNIQUE);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB)";
    connection.execute_batch(tables).unwrap();
    let add = |topic: &str, Encoder(mut data): Encoder| {
        if packing == Packing::ZstdMessages {
            data = compress_to_vec(&data[..], CompressionLevel::Fastest);
        }
        let topic = format!("/device_0/{topic}");
        connection.execute("INSERT OR IGNORE INTO topics(name) VALUES (?)", [&topic]).unwrap();
        let insert = "INSERT INTO messages SELECT NULL, id, 0, ? FROM topics WHERE name = ? AND NOT instr(name, ?)";
        connection.execute(insert, (data, topic, without)).unwrap();
    };
    let add_text =
        |topic: &str, text: &str| add(topic, Encoder(vec![0, 1, 0, 0]).bytes(format!("{text}\0")));
    let (depth, colour) = ("sensor_0/Depth_0", "sensor_1/Color_0");
    add_text("info", "Name=Test;Serial Number=1");
    add_text("sensor_0/option/Depth_Units/value", "0.000100");
    add_text(&format!("{depth}/info"), "encoding=Z16;fps=30");
    add_text(
        &format!("{depth}/camera_info"),
        "width=8;height=6;fx=7;ppx=4.25;fy=7.5;ppy=2.5;model=Brown Conrady;coeffs=0,0,0,0,0",
    );
    let lens = "width=10;height=4;fx=7;ppx=4.25;fy=7.5;ppy=2.5;model=Inverse Brown Conrady";
    add_text(
        &format!("{colour}/camera_info"),
        &format!("{lens};coeffs=-0.05,0.06,0.001,0.002,-0.02"),
    );
    add_text(
        &format!("{colour}/tf/ref_1"),
        "rotation=0.99955,0.029996,0,-0.029996,0.99955,0,0,0,1;translation=1,0,0",
    );
    add_text(&format!("{depth}/tf/ref_1"), "rotation=1,0,0,0,1,0,0,0,1;translation=0,0,0");
    for frame in frames() {
        let [depth_number, colour_number] = frame.numbers.unwrap();
        let colour_s = colour_clock(frame.time_s + frame.colour_delay_s);
        for (stream, pixels, number, stamp_s) in [
            (depth, frame.depth.into(), depth_number, frame.time_s),
            (colour, frame.colour.into(), colour_number, colour_s),
        ] {
            let (ending, message) = picture(packing, &pixels);
            add(&format!("{stream}/image/data{ending}"), message);
            add_text(
                &format!("{stream}/image/metadata"),
                &format!("Frame number={number};timestamp={};", 1000.0 * stamp_s),
            );
        }
    }
    connection.execute_batch("COMMIT").unwrap();
    std::fs::read(file).unwrap()
}

#[test]
fn every_packing_gives_the_same_frames() {
    for packing in PACKINGS {
        let (back, warnings) = read_with_warnings(&database(packing, "nothing")).unwrap();
        assert_whole(&back);
        assert_eq!(warnings, []);
    }
}

#[test]
fn file_that_is_cut_off_gives_its_first_frames() {
    let bytes = database(Packing::Raw, "nothing");
    let counts = Vec::from_iter(
        (100..bytes.len())
            .step_by(128)
            .map(|length| read(&bytes[..length]).map_or(0, |back| back.len())),
    );
    assert!(
        (1..5).all(|count| counts.contains(&count) || counts.contains(&(count + 1))),
        "{counts:?}"
    );
}

#[test]
fn missing_stream_and_foreign_database_are_named() {
    let cause =
        |bytes: &[u8]| std::error::Error::source(&read(bytes).unwrap_err()).unwrap().to_string();
    assert_eq!(cause(&database(Packing::Png, "Color")), "the recording has no colour pictures");
    let file = tempfile::NamedTempFile::new().unwrap();
    Connection::open(&file).unwrap().execute_batch("CREATE TABLE recipes(name)").unwrap();
    assert!(cause(&std::fs::read(file).unwrap()).contains("no such table: messages"));
}

#[test]
fn colour_clock_that_jumps_or_differs_loses_no_pair() {
    let jumping = |time_s| if time_s > 0.05 { time_s - 4295.0 } else { time_s };
    let (back, warnings) =
        read_with_warnings(&database_with_clock(Packing::Raw, "nothing", jumping)).unwrap();
    assert_whole(&back);
    assert!(matches!(warnings[..], [CaptureWarning::ClockJump { stream: Stream::Colour, .. }]));

    let apart = database_with_clock(Packing::Raw, "nothing", |time_s| time_s + 1.6e9);
    let (back, warnings) = read_with_warnings(&apart).unwrap();
    assert!(back.iter().map(|it| it.numbers).eq(frames().iter().map(|it| it.numbers)));
    assert!(matches!(warnings[..], [CaptureWarning::DifferentClocks { .. }]));
}

#[test]
fn missing_extrinsics_and_depth_unit_are_warned_of() {
    for (without, warning) in
        [("/tf/", CaptureWarning::NoExtrinsics), ("Depth_Units", CaptureWarning::NoDepthUnit)]
    {
        let (back, warnings) = read_with_warnings(&database(Packing::Raw, without)).unwrap();
        assert_eq!((back.len(), warnings), (5, vec![warning]));
    }
}
