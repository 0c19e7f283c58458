//! A child process for the tests. It runs the real driver and the real librealsense, with software
//! devices that show the demo visitor.
//!
//! The tests plug the devices in and stall them by writing files in a folder.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use glam::Vec3;
use realsense_rust::context::Context;
use realsense_rust::kind::Rs2Option;
use realsense_sys::*;

use super::exposure_tests::{COLOUR_OPTIONS, Hall};
use super::{CameraConfig, driver};
use crate::capture::{Frame, Lens, Recording, bag};
use crate::demo::Moment;
use crate::mesh::colour;

/// This and the functions below are from `rs_internal.h`, which realsense-sys leaves out.
#[repr(C)]
struct VideoStream {
    kind: rs2_stream,
    /// Its index, unique id, width, height, frame rate and bytes per pixel.
    numbers: [c_int; 6],
    format: rs2_format,
    intrinsics: rs2_intrinsics,
}

#[repr(C)]
struct VideoFrame {
    pixels: *const u8,
    deleter: extern "C" fn(*mut c_void),
    stride: c_int,
    bytes_per_pixel: c_int,
    time_ms: f64,
    domain: rs2_timestamp_domain,
    number: c_int,
    profile: *const rs2_stream_profile,
    depth_unit_m: f32,
}

type ErrorOut = *mut *mut rs2_error;
unsafe extern "C" {
    fn rs2_create_software_device(error: ErrorOut) -> *mut rs2_device;
    fn rs2_software_device_add_sensor(
        device: *mut rs2_device,
        name: *const c_char,
        error: ErrorOut,
    ) -> *mut rs2_sensor;
    fn rs2_software_device_register_info(
        device: *mut rs2_device,
        info: rs2_camera_info,
        value: *const c_char,
        error: ErrorOut,
    );
    fn rs2_software_device_create_matcher(
        device: *mut rs2_device,
        matcher: rs2_matchers,
        error: ErrorOut,
    );
    fn rs2_software_sensor_add_video_stream(
        sensor: *mut rs2_sensor,
        stream: VideoStream,
        error: ErrorOut,
    ) -> *mut rs2_stream_profile;
    fn rs2_software_sensor_add_option(
        sensor: *mut rs2_sensor,
        option: rs2_option,
        min: f32,
        max: f32,
        step: f32,
        usual: f32,
        is_writable: c_int,
        error: ErrorOut,
    );
    fn rs2_software_sensor_on_video_frame(
        sensor: *mut rs2_sensor,
        frame: VideoFrame,
        error: ErrorOut,
    );
}

/// Calls a function of librealsense that must not fail.
macro_rules! rs {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = null_mut();
        // SAFETY: every handle comes from librealsense, and is never freed.
        let result = unsafe { $function($($argument,)* &raw mut error) };
        assert!(error.is_null(), "{:?}", unsafe { std::ffi::CStr::from_ptr(rs2_get_error_message(error)) });
        result
    }};
}

/// The tests' handle on the simulated cameras.
pub struct Rig(tempfile::TempDir);

/// How long after the depth image the colour image is stamped.
pub const COLOUR_DELAY_S: f64 = 0.002;
/// How far the colour sensor's count is ahead of the depth sensor's.
pub const COLOUR_NUMBER_LEAD: u32 = 7;
/// The depth sensor's options: each one's least and greatest value, its step, and its default.
const DEPTH_OPTIONS: [(Rs2Option, [f32; 4]); 3] = [
    (Rs2Option::DepthUnits, [0.0, 1.0, 0.0, 0.001]),
    (Rs2Option::VisualPreset, [0.0, 5.0, 1.0, 0.0]),
    (Rs2Option::LaserPower, [0.0, 360.0, 30.0, 150.0]),
];

impl Rig {
    /// Starts with no camera plugged in. In its film, the visitor stands in position for a second,
    /// and then turns each way.
    pub fn new() -> Self {
        Self::filming(crate::demo::visit().split_off(85))
    }

    /// Starts with one camera plugged in, and a visitor who stands still before it.
    pub fn still() -> Self {
        let rig = Self::filming(vec![Moment::IN_PLACE]);
        rig.set("plugged", Some("11 3.2"));
        rig
    }

    fn filming(moments: Vec<Moment>) -> Self {
        let rig = Self(tempfile::tempdir().unwrap());
        let file = std::fs::File::create(rig.0.path().join("film")).unwrap();
        let mut writer = bag::Writer::new(std::io::BufWriter::new(file)).unwrap();
        for frame in crate::demo::for_tests(&Default::default(), moments) {
            writer.write(&frame.unwrap()).unwrap();
        }
        writer.finish().unwrap();
        rig
    }

    /// The configuration that runs the simulator as a camera's child process.
    pub fn setup(&self) -> CameraConfig {
        let mut folder = std::ffi::OsString::from("RIG=");
        folder.push(self.0.path());
        let mut command = vec!["env".into(), folder, std::env::current_exe().unwrap().into()];
        command
            .extend(["--ignored", "--exact", "capture::camera::simulator::child"].map(Into::into));
        CameraConfig { command, serial: None, quarter_turns: 0, fixed_exposure: None }
    }

    /// Writes one of the files that the child obeys, or with no text removes it:
    /// - `plugged`: a line for each camera, with its serial number and its USB version.
    /// - `stalled`: no frames.
    /// - `colour-stalled`: no colour images.
    /// - `wedged`: no frames, until the camera is reset with no pipeline open.
    /// - `sheet`: a white sheet fills the picture, in the light of [`Hall::WARM`].
    /// - `still`: the film stays on its first frame.
    /// - `jumpy`: the image goes dark while the exposure is held.
    pub fn set(&self, file: &str, text: Option<&str>) {
        let path = self.0.path().join(file);
        text.map_or_else(|| std::fs::remove_file(&path), |text| std::fs::write(&path, text))
            .unwrap();
    }

    /// Reads a file that the child writes: `pid`, `automatic` for the state of auto-exposure, or
    /// `depth-options` for the preset and the laser power.
    pub fn get(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap_or_default()
    }
}

#[test]
#[ignore = "the other tests run it as the camera's child process"]
fn child() {
    let folder = PathBuf::from(std::env::var_os("RIG").unwrap());
    std::fs::write(folder.join("pid"), std::process::id().to_string()).unwrap();
    let context = rs!(rs2_create_context(RS2_API_VERSION as c_int));
    // librealsense 2.56.5 forgets a software device unless the list that announces it is kept.
    extern "C" fn keep(_: *mut rs2_device_list, _: *mut rs2_device_list, _: *mut c_void) {}
    rs!(rs2_set_devices_changed_callback(context, Some(keep), null_mut()));

    for line in std::fs::read_to_string(folder.join("plugged")).unwrap_or_default().lines() {
        let (announce, announced) = std::sync::mpsc::channel();
        let folder = folder.clone();
        let line = line.to_owned();
        let context = context as usize;
        crate::capture::spawn("simulated-camera", move || {
            film(&folder, &line, context as *mut rs2_context, || announce.send(()).unwrap())
        });
        announced.recv().unwrap();
    }
    // SAFETY: a `Context` is that one pointer, and has no way to be made from it.
    let context = unsafe {
        std::mem::transmute::<NonNull<rs2_context>, Context>(NonNull::new(context).unwrap())
    };
    // A software device cannot be reset, so this takes the place of that.
    let reset = |_| {
        if !IS_STREAMING.load(Ordering::Relaxed) {
            drop(std::fs::remove_file(folder.join("wedged")));
        }
    };
    driver::serve(Ok(context), reset).unwrap();
}

/// Whether the driver has opened a stream in this process.
static IS_STREAMING: AtomicBool = AtomicBool::new(false);

fn film(folder: &Path, line: &str, context: *mut rs2_context, announce: impl FnOnce()) {
    let open = || Recording::open(&folder.join("film")).unwrap().map(Result::unwrap);
    let first = open().next().unwrap();
    let (serial, usb) = line.split_once(' ').unwrap();
    let device = rs!(rs2_create_software_device());
    let calibration = first.calibration.clone();
    let text = |text: &str| CString::new(text).unwrap().into_raw();
    rs!(rs2_software_device_register_info(
        device,
        rs2_camera_info_RS2_CAMERA_INFO_NAME,
        text(&format!("Intel RealSense D435 {serial}"))
    ));
    rs!(rs2_software_device_register_info(
        device,
        rs2_camera_info_RS2_CAMERA_INFO_SERIAL_NUMBER,
        text(serial)
    ));
    rs!(rs2_software_device_register_info(
        device,
        rs2_camera_info_RS2_CAMERA_INFO_USB_TYPE_DESCRIPTOR,
        text(usb)
    ));

    let sensors = [
        (
            rs2_stream_RS2_STREAM_DEPTH,
            rs2_format_RS2_FORMAT_Z16,
            2,
            &calibration.depth,
            &DEPTH_OPTIONS[..],
        ),
        (
            rs2_stream_RS2_STREAM_COLOR,
            rs2_format_RS2_FORMAT_RGB8,
            3,
            &calibration.colour,
            &COLOUR_OPTIONS,
        ),
    ];
    let [depth, colour] = sensors.map(|(kind, format, bytes, lens, options)| {
        let sensor = rs!(rs2_software_device_add_sensor(device, text("Sensor")));
        for &(option, [min, max, step, usual]) in options {
            rs!(rs2_software_sensor_add_option(sensor, option as _, min, max, step, usual, 1));
        }
        let profiles = [30, 15].map(|rate| {
            let numbers = [
                0,
                serial.parse::<c_int>().unwrap() * 10 + bytes,
                lens.size.x as c_int,
                lens.size.y as c_int,
                rate,
                bytes,
            ];
            rs!(rs2_software_sensor_add_video_stream(
                sensor,
                VideoStream { kind, numbers, format, intrinsics: intrinsics(lens) }
            ))
            .cast_const()
        });
        (sensor, profiles, bytes)
    });
    let transform = calibration.colour_from_depth;
    let extrinsics = rs2_extrinsics {
        rotation: transform.matrix3.to_cols_array(),
        translation: transform.translation.into(),
    };
    for rate in 0..2 {
        rs!(rs2_register_extrinsics(depth.1[rate], colour.1[rate], extrinsics));
    }
    rs!(rs2_software_device_create_matcher(device, rs2_matchers_RS2_MATCHER_DEFAULT));
    rs!(rs2_context_add_software_device(context, device));
    announce();

    let mut frames = open();
    let rate = usize::from(usb.starts_with('2'));
    for number in 1.. {
        std::thread::sleep(Duration::from_millis(30));
        let streams = rs!(rs2_get_active_streams(depth.0));
        IS_STREAMING.fetch_or(rs!(rs2_get_stream_profiles_count(streams)) > 0, Ordering::Relaxed);
        let has = |file| folder.join(file).exists();
        if has("stalled") || has("wedged") || !has("plugged") {
            continue;
        }
        if has("still") {
            frames = open();
        }
        let mut frame: Frame = frames.next().unwrap_or_else(|| first.clone());
        let get = |sensor: *mut rs2_sensor, option: Rs2Option| {
            rs!(rs2_get_option(sensor.cast(), option as _))
        };
        let [unit_m, preset, laser] = DEPTH_OPTIONS.map(|(option, _)| get(depth.0, option));
        let automatic = get(colour.0, Rs2Option::EnableAutoExposure);
        drop(std::fs::write(folder.join("automatic"), automatic.to_string()));
        drop(std::fs::write(folder.join("depth-options"), format!("{preset} {laser}")));
        if has("sheet") {
            let seen = Hall::WARM.picture_of(Vec3::splat(0.85), |option| get(colour.0, option));
            let pixels = colour::srgb_from_linear(seen).repeat(frame.colour.len() / 3);
            frame.colour.copy_from_slice(&pixels);
            let units = [(0.45 / calibration.depth_unit_m) as u16].repeat(frame.depth.len());
            frame.depth.copy_from_slice(&units);
        }
        if automatic == 0.0 && has("jumpy") {
            frame.colour.fill(3);
        }
        if unit_m != calibration.depth_unit_m {
            for units in frame.depth.iter_mut() {
                *units = (f32::from(*units) * calibration.depth_unit_m / unit_m).round() as u16
            }
        }
        let images = [
            (depth, bytemuck::cast_slice(&frame.depth), 0.0, 0),
            (colour, &**frame.colour.as_raw(), COLOUR_DELAY_S, COLOUR_NUMBER_LEAD as c_int),
        ];
        let sent = if has("colour-stalled") { &images[..1] } else { &images };
        for &((sensor, profiles, bytes), pixels, delay_s, lead) in sent {
            unsafe extern "C" {
                safe fn malloc(bytes: usize) -> *mut u8;
                safe fn free(memory: *mut c_void);
            }
            let copy = malloc(pixels.len());
            // SAFETY: it has just been allocated with that length, and librealsense frees it.
            unsafe { copy.copy_from_nonoverlapping(pixels.as_ptr(), pixels.len()) };
            let frame = VideoFrame {
                pixels: copy,
                deleter: free,
                stride: bytes * frame.depth.width() as c_int,
                bytes_per_pixel: bytes,
                time_ms: 1000.0 * (f64::from(number) / [30.0, 15.0][rate] + delay_s),
                domain: rs2_timestamp_domain_RS2_TIMESTAMP_DOMAIN_HARDWARE_CLOCK,
                number: number + lead,
                profile: profiles[rate],
                depth_unit_m: unit_m,
            };
            // librealsense refuses the frame unless the driver has the sensor running.
            let mut error = null_mut();
            // SAFETY: as for `rs!`.
            unsafe { rs2_software_sensor_on_video_frame(sensor, frame, &raw mut error) };
        }
    }
}

/// A lens in librealsense's form.
pub fn intrinsics(lens: &Lens) -> rs2_intrinsics {
    let (model, _) =
        driver::DISTORTIONS.into_iter().find(|(_, own)| *own == lens.distortion).unwrap();
    let [width, height] = lens.size.as_ivec2().into();
    let [fx, fy] = lens.focal_px.into();
    let [ppx, ppy] = lens.principal_px.into();
    rs2_intrinsics {
        width,
        height,
        ppx,
        ppy,
        fx,
        fy,
        model: model as rs2_distortion,
        coeffs: lens.coefficients,
    }
}
