use std::io::Cursor;
use std::sync::Arc;

use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use image::{Luma, Rgb, RgbImage};

use super::records::Message;
use super::*;
use crate::capture::warning::CaptureWarning;
use crate::capture::wire::Encoder;
use crate::capture::{
    Calibration, CaptureError, DepthImage, Distortion, Frame, Lens, Recording, RecordingError,
};

pub fn frames() -> Vec<Frame> {
    let depth = Lens::pinhole(UVec2::new(8, 6), Vec2::new(7.0, 7.5), Vec2::new(4.25, 2.5));
    let calibration = Arc::new(Calibration {
        device: "Test".into(),
        depth,
        colour: Lens {
            size: UVec2::new(10, 4),
            distortion: Distortion::InverseBrownConrady,
            coefficients: [-0.05, 0.06, 0.001, 0.002, -0.02],
            ..depth
        },
        colour_from_depth: Affine3A::from_rotation_translation(
            Quat::from_rotation_z(0.03),
            Vec3::X,
        ),
        depth_unit_m: 0.0001,
        frames_per_second: 30,
    });
    let frame = |n: u8| Frame {
        time_s: f64::from(n) / 30.0,
        colour_delay_s: -0.004,
        numbers: Some([169, 162].map(|first| first + u32::from(n))),
        calibration: calibration.clone(),
        depth: DepthImage::from_fn(8, 6, |x, y| Luma([(4200 + x + 10 * y) as u16 + u16::from(n)])),
        colour: RgbImage::from_fn(10, 4, |x, y| Rgb([x as u8, y as u8, n])),
    };
    (0..5).map(frame).collect()
}

pub fn recording() -> Vec<u8> {
    let mut writer = Writer::new(Cursor::new(Vec::new())).unwrap();
    for frame in frames().iter() {
        writer.write(frame).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn read(bytes: &[u8]) -> Result<Vec<Frame>, CaptureError> {
    Ok(read_with_warnings(bytes)?.0)
}

pub fn read_with_warnings(bytes: &[u8]) -> Result<(Vec<Frame>, Vec<CaptureWarning>), CaptureError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut recording = Recording::open(file.path())?;
    Ok((recording.by_ref().collect::<Result<_, _>>()?, recording.warnings().to_vec()))
}

fn with_message(out: Encoder, topic: &str, message: &[u8]) -> Encoder {
    let header = |op: u8| Encoder::default().field("op", op).field("conn", 0_u32);
    let out = out.bytes(header(op::CONNECTION).text_field("topic", topic).0).bytes("");
    out.bytes(header(op::MESSAGE).0).bytes(message)
}

/// The same messages with no index and no chunks. Topics whose names contain `without` are left
/// out.
pub fn loose_records(without: &str) -> Vec<u8> {
    altered(|topic, _| !topic.contains(without))
}

/// The same messages with no index and no chunks. `alter` may change each one's topic and payload,
/// and drops it by returning false.
fn altered(mut alter: impl FnMut(&mut String, &mut [u8]) -> bool) -> Vec<u8> {
    let recording = recording();
    let mut messages = BagReader::new(&recording[..]).unwrap();
    let mut out = Encoder(MAGIC.to_vec());
    while let Some(Message { topic, payload, .. }) = messages.next().unwrap() {
        let (mut topic, mut payload) = (topic.to_owned(), payload.0.to_vec());
        if alter(&mut topic, &mut payload) {
            out = with_message(out, &topic, &payload);
        }
    }
    out.0
}

#[track_caller]
pub fn assert_whole(back: &[Frame]) {
    assert_eq!(back.len(), 5);
    for (back, frame) in back.iter().zip(frames()) {
        assert_eq!((&back.depth, &back.colour), (&frame.depth, &frame.colour));
        assert!((back.time_s - frame.time_s).abs() < 1e-6);
        assert!((back.colour_delay_s - frame.colour_delay_s).abs() < 1e-6);
        assert_eq!(back.numbers, frame.numbers);
        let colour_from_depth = frame.calibration.colour_from_depth;
        assert!(back.calibration.colour_from_depth.abs_diff_eq(colour_from_depth, 1e-5));
        let rest = Calibration { colour_from_depth, ..(*back.calibration).clone() };
        assert_eq!(rest, *frame.calibration);
    }
}

#[test]
fn pixels_times_and_calibration_round_trip() {
    for bytes in [recording(), loose_records("metadata")] {
        let (back, warnings) = read_with_warnings(&bytes).unwrap();
        assert_whole(&back);
        assert_eq!(warnings, []);
    }
}

#[test]
fn file_cut_anywhere_gives_its_whole_frames_or_says_so() {
    let bytes = recording();
    let truth = frames();
    let mut recovered = 0;
    for length in (1..bytes.len()).step_by(7) {
        match read(&bytes[..length]) {
            Ok(back) => {
                assert!(back.len() >= recovered);
                assert!(back.iter().zip(&truth).all(|(back, frame)| back.colour == frame.colour));
                recovered = back.len();
            }
            Err(error) => {
                assert!(
                    matches!(error, CaptureError::Recording(_, RecordingError::CutOff)),
                    "{error:?}"
                );
                assert_eq!(recovered, 0);
            }
        }
    }
    assert_eq!(recovered, truth.len());
}

#[test]
fn missing_stream_is_named() {
    for (topic, missing) in [("Depth_0", "depth pictures"), ("Color_0", "colour pictures")] {
        let error = read(&loose_records(topic)).unwrap_err();
        assert!(
            matches!(error, CaptureError::Recording(_, RecordingError::Missing(what)) if what == missing)
        );
    }
}

#[test]
fn version_2_keeps_its_depth_unit_as_a_property_among_other_streams() {
    let mut bytes = Encoder(loose_records("option"));
    // The images give the unit too, unless they lack this mark.
    for at in 0..bytes.0.len() - 13 {
        if bytes.0[at..].starts_with(b"\x01\0\0\x001") {
            bytes.0[at + 4] = b'0';
        }
    }
    let (back, warnings) = read_with_warnings(&bytes.0).unwrap();
    assert_eq!(back[0].calibration.depth_unit_m, 0.001);
    assert_eq!(warnings, [CaptureWarning::NoDepthUnit]);
    let mut first = Encoder(MAGIC.to_vec());
    for (topic, message) in [
        ("sensor_0/property", Encoder::default().bytes("Depth Units").bytes("0.000125")),
        ("sensor_0/Infrared_1/image/data", Encoder::default().bytes("never decoded")),
        ("sensor_2/Gyro_0/imu/data", Encoder::default()),
    ] {
        first = with_message(first, &format!("/device_0/{topic}"), &message.0);
    }
    let back = read(&[&first.0, &bytes.0[MAGIC.len()..]].concat()).unwrap();
    assert_eq!((back.len(), back[0].calibration.depth_unit_m), (5, 0.000125));
}

#[test]
fn record_over_the_limit_is_refused_unread() {
    let error = read(&Encoder(MAGIC.to_vec()).put(u32::MAX).0).unwrap_err();
    assert!(matches!(error, CaptureError::Recording(_, RecordingError::TooLarge)), "{error:?}");
}

#[test]
fn colour_clock_that_jumps_or_differs_loses_no_pair() {
    for (first_moved, said) in [(2, "the colour timestamps jump"), (0, "have different clocks")] {
        let mut colours = 0..;
        let bytes = altered(|topic, payload| {
            if topic.ends_with("Color_0/image/data") && colours.next() >= Some(first_moved) {
                // The highest byte of the timestamp's seconds.
                payload[7] = 0x60;
            }
            true
        });
        let (back, warnings) = read_with_warnings(&bytes).unwrap();
        assert!(back.iter().map(|it| &it.colour).eq(frames().iter().map(|it| &it.colour)));
        assert!(back.iter().map(|it| &it.depth).eq(frames().iter().map(|it| &it.depth)));
        assert!(matches!(&warnings[..], [only] if only.to_string().contains(said)), "{warnings:?}");
    }
}

#[test]
fn absent_or_unrelated_extrinsics_are_warned_of() {
    let unrelated = altered(|topic, _| {
        *topic = topic.replace("Color_0/tf/0", "Color_0/tf/1");
        true
    });
    for bytes in [loose_records("/tf/"), loose_records("Color_0/tf/"), unrelated] {
        let (back, warnings) = read_with_warnings(&bytes).unwrap();
        assert_eq!((back.len(), back[0].calibration.colour_from_depth), (5, Affine3A::IDENTITY));
        assert_eq!(warnings, [CaptureWarning::NoExtrinsics]);
    }
}

#[test]
fn pictures_with_no_partner_are_counted_once() {
    let mut colours = 0..;
    let bytes = altered(|topic, _| {
        !topic.ends_with("Color_0/image/data") || !matches!(colours.next(), Some(1 | 4))
    });
    let unpaired = CaptureWarning::Unpaired { depth: 2, colour: 0, pairs: 3, is_usual: true };
    assert_eq!(read_with_warnings(&bytes).unwrap().1, [unpaired]);
}
