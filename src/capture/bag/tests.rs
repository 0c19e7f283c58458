use std::io::Cursor;
use std::sync::Arc;

use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use image::{Luma, Rgb, RgbImage};

use super::messages::Picture;
use super::records::Messages;
use super::wire::Encoder;
use super::*;
use crate::capture::{Calibration, CaptureError, DepthImage, Distortion, Frame, Lens};

fn frames() -> Vec<Frame> {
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
        calibration: calibration.clone(),
        depth: DepthImage::from_fn(8, 6, |x, y| Luma([(4200 + x + 10 * y) as u16 + u16::from(n)])),
        colour: RgbImage::from_fn(10, 4, |x, y| Rgb([x as u8, y as u8, n])),
    };
    (0..5).map(frame).collect()
}

fn recording() -> Vec<u8> {
    let mut writer = Writer::new(Cursor::new(Vec::new())).unwrap();
    frames().iter().for_each(|frame| writer.write(frame).unwrap());
    writer.finish().unwrap().into_inner()
}

fn read(bytes: &[u8]) -> Result<Vec<Frame>, CaptureError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Reader::open(file.path())?.collect()
}

/// The same messages with no index and no chunks around them, less the topics that hold `without`.
fn loose_records(without: &str) -> Vec<u8> {
    let recording = recording();
    let mut messages = Messages::new(&recording[..]).unwrap();
    let mut out = Encoder(MAGIC.to_vec());
    while let Some((topic, message)) = messages.next().unwrap() {
        if !topic.contains(without) {
            let header = |op: u8| Encoder::default().field("op", op).field("conn", 0_u32);
            out = out.bytes(header(op::CONNECTION).text_field("topic", topic).0).bytes("");
            out = out.bytes(header(op::MESSAGE).0).bytes(message.0);
        }
    }
    out.0
}

#[test]
fn pixels_times_and_calibration_round_trip() {
    for bytes in [recording(), loose_records("metadata")] {
        let back = read(&bytes).unwrap();
        assert_eq!(back.len(), 5);
        for (back, frame) in back.iter().zip(frames()) {
            assert_eq!((&back.depth, &back.colour), (&frame.depth, &frame.colour));
            assert!((back.time_s - frame.time_s).abs() < 1e-6);
            let colour_from_depth = frame.calibration.colour_from_depth;
            assert!(back.calibration.colour_from_depth.abs_diff_eq(colour_from_depth, 1e-6));
            let rest = Calibration { colour_from_depth, ..(*back.calibration).clone() };
            assert_eq!(rest, *frame.calibration);
        }
    }
}

#[test]
fn file_cut_anywhere_gives_its_whole_frames_or_says_so() {
    let (bytes, truth) = (recording(), frames());
    let mut recovered = 0;
    for length in (1..bytes.len()).step_by(7) {
        match read(&bytes[..length]) {
            Ok(back) => {
                assert!(back.len() >= recovered);
                assert!(back.iter().zip(&truth).all(|(back, frame)| back.colour == frame.colour));
                recovered = back.len();
            }
            Err(error) => {
                assert!(matches!(error, CaptureError::Recording(_, Fault::CutOff)), "{error:?}");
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
            matches!(error, CaptureError::Recording(_, Fault::Missing(what)) if what == missing)
        );
    }
}

#[test]
fn random_damage_never_gives_a_frame_of_the_wrong_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    for original in [recording(), loose_records("metadata")] {
        for _ in 0..500 {
            let mut bytes = original.clone();
            for _ in 0..3 {
                bytes[rng.usize(..original.len())] = rng.u8(..);
            }
            for frame in read(&bytes).unwrap_or_default() {
                assert_eq!(UVec2::from(frame.depth.dimensions()), frame.calibration.depth.size);
            }
        }
    }
}

#[test]
fn padded_rows_and_other_channel_orders_give_rgb() {
    let picture = Picture {
        number: 0,
        time: std::time::Duration::ZERO,
        size: UVec2::new(1, 2),
        encoding: "bgra8".into(),
        stride: 5,
        data: &[3, 2, 1, 255, 0, 6, 5, 4, 255, 0],
        depth_unit_m: 0.0,
    };
    assert_eq!(picture.to_colour().unwrap().into_raw(), [1, 2, 3, 4, 5, 6]);
}
