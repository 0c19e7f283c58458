//! The live path, with the real librealsense and a software device.

use std::time::Instant;

use glam::{UVec2, Vec3};
use rustix::process::{Pid, Signal, kill_process};

use super::simulator::{self, Rig};
use super::white_sheet::SheetMeasurement;
use super::*;
use crate::capture::{CaptureError, Distortion, Lens};

/// This limit is only there so that a broken camera fails the test instead of hanging it.
const TIMEOUT: Duration = Duration::from_secs(90);

fn until<T>(camera: &Camera, mut found: impl FnMut(Result<Frame, CameraFault>) -> Option<T>) -> T {
    let began = Instant::now();
    let mut last = None;
    let result =
        camera.frames().take_while(|_| began.elapsed() < TIMEOUT).find_map(|result| match result {
            Ok(frame) => found(Ok(frame)),
            Err(CaptureError::Camera(fault)) => found(Err(last.insert(fault).clone())),
            Err(error) => panic!("{error}"),
        });
    result.unwrap_or_else(|| panic!("the last fault was {last:?}"))
}

fn wait_for_fault(camera: &Camera, is_wanted: impl Fn(&CameraFault) -> bool) -> CameraFault {
    until(camera, |result| result.err().filter(&is_wanted))
}

#[test]
fn visitor_is_scanned_and_every_fault_is_recovered_from() {
    let rig = Rig::new();
    let camera = Camera::start(rig.setup());
    let comes_back = |after: &str| {
        let began = Instant::now();
        let frame = until(&camera, Result::ok);
        println!("frames flow {:?} after {after}", began.elapsed());
        frame
    };
    wait_for_fault(&camera, |fault| *fault == CameraFault::Absent);
    rig.set("still", Some(""));
    rig.set("plugged", Some("11 3.2"));
    let calibration = comes_back("plugging in").calibration;
    assert_eq!((calibration.depth_unit_m, calibration.frames_per_second), (1e-4, 30));

    let landmarker = crate::landmarks::Landmarker::load(&crate::pack::for_tests()).unwrap();
    let mut scanner = crate::scan::Scanner::new(&landmarker);
    let mut began_s = None;
    rig.set("still", None);
    until(&camera, |frame| {
        let frame = frame.ok()?;
        scanner.push(&frame);
        let is_long = frame.time_s - *began_s.get_or_insert(frame.time_s) > 20.0;
        (is_long || scanner.progress(&frame).cue == crate::scan::Cue::Done).then_some(())
    });
    assert!(scanner.finish().scan.unwrap().surface.mesh.positions.len() > 10_000);

    rig.set("stalled", Some(""));
    wait_for_fault(&camera, |fault| *fault == CameraFault::Stalled);
    rig.set("stalled", None);
    comes_back("a stall");

    rig.set("plugged", None);
    wait_for_fault(&camera, |fault| *fault == CameraFault::Absent);
    rig.set("plugged", Some("11 3.2"));
    comes_back("unplugging");

    for (signal, fault) in [(Signal::KILL, "a crash"), (Signal::STOP, "a hang")] {
        let child = rig.get("pid");
        kill_process(Pid::from_raw(child.parse().unwrap()).unwrap(), signal).unwrap();
        wait_for_fault(&camera, |_| true);
        comes_back(fault);
        assert!(!std::path::Path::new("/proc").join(child).exists(), "the old child is gone");
    }
    drop(camera);
    assert!(!std::path::Path::new("/proc").join(rig.get("pid")).exists());
}

#[test]
fn camera_is_chosen_by_serial_number_slowed_on_usb_2_and_stood_upright() {
    let rig = Rig::still();
    rig.set("plugged", Some("22 2.1\n11 3.2"));
    let with = |serial: Option<&str>, quarter_turns| {
        Camera::start(CameraConfig {
            serial: serial.map(String::from),
            quarter_turns,
            ..rig.setup()
        })
    };
    assert!(until(&with(None, 0), Result::ok).calibration.device.ends_with("11"));
    let calibration = until(&with(Some("22"), 1), Result::ok).calibration;
    assert!(calibration.device.ends_with("22"));
    assert_eq!(
        (calibration.frames_per_second, calibration.colour.size),
        (15, UVec2::new(480, 640))
    );
    let error = wait_for_fault(&with(Some("33"), 0), |fault| *fault != CameraFault::Starting);
    assert!(error.to_string().ends_with("33; there is: 11, 22"), "{error}");
}

#[test]
fn exposure_is_held_unless_that_makes_the_picture_jump() {
    let rig = Rig::still();
    let camera = Camera::start(rig.setup());
    let automatic =
        |wanted: &str| until(&camera, |_| (rig.get("automatic") == wanted).then_some(()));
    camera.expose(Exposure::Held);
    automatic("0");
    camera.expose(Exposure::Metered([Vec2::splat(0.3), Vec2::splat(0.7)]));
    automatic("1");

    rig.set("jumpy", Some(""));
    camera.expose(Exposure::Held);
    until(&camera, |frame| (frame.ok()?.colour[(320, 240)][0] == 3).then_some(()));
    let mut bright = 0;
    until(&camera, |frame| {
        bright = if frame.ok()?.colour[(320, 240)][0] > 3 { bright + 1 } else { 0 };
        (bright > 30).then_some(())
    });
}

#[test]
fn frames_have_the_cameras_own_times_and_numbers_and_a_stalled_stream_is_not_repeated() {
    let rig = Rig::still();
    let camera = Camera::start(rig.setup());
    let mut frames: Vec<Frame> = Vec::new();
    until(&camera, |frame| {
        frames.extend(frame);
        if frames.len() == 10 {
            rig.set("colour-stalled", Some(""));
        }
        let is_stalled = camera.mailbox.state.lock().fault == Some(CameraFault::Stalled);
        (is_stalled && frames.len() >= 10).then_some(())
    });
    let [first_number, _] = frames[0].numbers.unwrap();
    for frame in &frames {
        let [depth, colour] = frame.numbers.unwrap();
        assert_eq!(colour, depth + simulator::COLOUR_NUMBER_LEAD);
        assert!((frame.time_s - f64::from(depth - first_number) / 30.0).abs() < 1e-6);
        assert!((frame.colour_delay_s - simulator::COLOUR_DELAY_S).abs() < 1e-6);
    }
    assert!(frames.is_sorted_by(|earlier, later| earlier.numbers < later.numbers));
    assert_eq!(rig.get("depth-options"), "5 360");
}

#[test]
fn camera_that_opens_but_sends_nothing_is_reset() {
    let rig = Rig::still();
    rig.set("wedged", Some("until it is reset"));
    let camera = Camera::start(rig.setup());
    wait_for_fault(&camera, |fault| *fault == CameraFault::Stalled);
    until(&camera, Result::ok);
    assert_eq!(rig.get("wedged"), "");
}

#[test]
fn white_sheet_fixes_the_picture_also_for_a_camera_that_starts_later() {
    let rig = Rig::still();
    rig.set("sheet", Some(""));
    let camera = Camera::start(rig.setup());
    let mut measurement = SheetMeasurement::default();
    let result = until(&camera, |frame| measurement.update(&camera, &frame.ok()?)).unwrap();
    assert!(!result.has_cast && result.values.white_balance_k.abs_diff(3200) < 100, "{result:?}");
    drop(camera);

    // That is a linear luminance of 0.75.
    let is_white = |frame: Frame| frame.colour[(320, 240)].0.iter().all(|it| it.abs_diff(225) < 9);
    let camera = Camera::start(CameraConfig { fixed_exposure: Some(result.values), ..rig.setup() });
    until(&camera, |frame| is_white(frame.ok()?).then_some(()));
    camera.set_colour_mode(ColourMode::Automatic);
    until(&camera, |frame| (!is_white(frame.ok()?) && rig.get("automatic") == "1").then_some(()));
}

#[test]
fn lenses_agree_with_librealsense_over_the_whole_picture() {
    let pinhole =
        Lens::pinhole(UVec2::new(640, 480), Vec2::new(615.0, 616.0), Vec2::new(318.5, 242.75));
    for (distortion, _) in Distortion::ALL {
        let coefficients =
            [if distortion == Distortion::FTheta { 0.9 } else { -0.05 }, 0.06, 0.001, 0.002, -0.02];
        let lens = Lens { distortion, coefficients, ..pinhole };
        let theirs = simulator::intrinsics(&lens);
        let mut worst_px = 0.0_f32;
        for pixel in (0..21 * 21).map(|i| UVec2::new(32 * (i % 21), 24 * (i / 21)).as_vec2()) {
            let ray = lens.ray(pixel);
            let mut projected = [0.0; 2];
            let mut deprojected = [0.0; 3];
            // SAFETY: each array has the length that its function takes.
            unsafe {
                realsense_sys::rs2_project_point_to_pixel(
                    projected.as_mut_ptr(),
                    &theirs,
                    ray.as_ref().as_ptr(),
                );
                realsense_sys::rs2_deproject_pixel_to_point(
                    deprojected.as_mut_ptr(),
                    &theirs,
                    pixel.as_ref().as_ptr(),
                    1.0,
                );
            }
            let deprojection_px = match distortion {
                // librealsense has no deprojection for this model, so ours must invert its
                // projection.
                Distortion::ModifiedBrownConrady => pixel.distance(projected.into()),
                _ => ray.distance(Vec3::from(deprojected)) * lens.focal_px.x,
            };
            worst_px =
                worst_px.max(deprojection_px).max(lens.project(ray).distance(projected.into()));
        }
        println!("{distortion:?}: {worst_px} px");
        assert!(worst_px < 0.01, "{distortion:?}: {worst_px}");
    }
}

#[test]
fn camera_that_is_taken_is_told_from_other_failures() {
    assert_eq!(
        driver::failure(
            "xioctl(VIDIOC_S_FMT) failed, errno=16 Last Error: Device or resource busy"
        ),
        CameraFault::Busy
    );
    assert_eq!(driver::failure("no such device"), CameraFault::Driver("no such device".into()));
}
