//! The camera's child process, which is the only code that calls librealsense.
//!
//! It does not try to recover. At the first fault it reports and exits, and the supervisor starts
//! another.

use std::ffi::CString;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use glam::{Affine3A, Mat3, UVec2, Vec2};
use image::RgbImage;
use realsense_rust::base::Rs2Intrinsics;
use realsense_rust::config::Config;
use realsense_rust::context::Context;
use realsense_rust::device::Device;
use realsense_rust::frame::{ColorFrame, DepthFrame, FrameEx, ImageFrame};
use realsense_rust::kind::{
    Rs2CameraInfo, Rs2DistortionModel, Rs2Format, Rs2Option, Rs2StreamKind,
};
use realsense_rust::pipeline::{ActivePipeline, FrameWaitError, InactivePipeline};

use super::CameraFault;
use super::controls::Controls;
use super::depth_sensor::{self, DepthMetering};
use super::exposure::ExposureControl;
use super::protocol::{self, DriverMessage, DriverTask, ExposureCommand};
use crate::capture::clocks::{Stream, Timing};
use crate::capture::{Calibration, Distortion, Lens, models};

/// A camera has stalled if its first frame takes longer than this.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(3);
/// A camera has stalled if a later image of either stream takes longer than this.
const FRAME_TIMEOUT: Duration = Duration::from_secs(1);

/// Runs `facebooth-camera`, which only the booth starts.
pub fn main() -> ExitCode {
    match serve(Context::new().map_err(failure), Device::hardware_reset) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: facebooth-camera is for facebooth to start ({error})");
            ExitCode::FAILURE
        }
    }
}

/// Streams frames until there is a fault, or the booth closes the socket. If the booth asks for a
/// reset instead, it calls `reset` on the camera.
pub(super) fn serve(
    context: Result<Context, CameraFault>,
    reset: impl FnOnce(Device),
) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let task: DriverTask = protocol::receive(&socket)?;
    let command_socket = socket.try_clone()?;
    let (command_sender, commands) = mpsc::channel();
    std::thread::Builder::new().name("camera-commands".into()).spawn(move || {
        while protocol::receive(&command_socket)
            .is_ok_and(|command| command_sender.send(command).is_ok())
        {}
        // The booth has gone. If the camera has not stopped by now, librealsense has hung.
        std::thread::sleep(FIRST_FRAME_TIMEOUT);
        rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL)
    })?;
    let report =
        |fault: CameraFault| drop(protocol::send(&socket, &DriverMessage::CameraFault(fault)));
    match context.and_then(|context| Ok((find(&context, task.serial)?, context))) {
        Ok((device, _context)) if task.resets => {
            reset(device);
            report(CameraFault::Stalled);
        }
        Ok((device, context)) => match open(&context, &device, &socket) {
            // The fault is reported before the pipeline is dropped, because dropping it can hang.
            Ok(mut pipeline) => {
                let Err(fault) = stream(&mut pipeline, &socket, task.command, &commands);
                report(fault);
            }
            Err(fault) => report(fault),
        },
        Err(fault) => report(fault),
    }
    Ok(())
}

fn find(context: &Context, serial: Option<String>) -> Result<Device, CameraFault> {
    let mut devices = context.query_devices(Default::default());
    // librealsense lists webcams too.
    devices.retain(|device| info(device, Rs2CameraInfo::Name).contains("RealSense"));
    devices.sort_by_key(|device| info(device, Rs2CameraInfo::SerialNumber));
    let serials =
        Vec::from_iter(devices.iter().map(|device| info(device, Rs2CameraInfo::SerialNumber)));
    let serial = serials
        .first()
        .map(|first| serial.unwrap_or_else(|| first.clone()))
        .ok_or(CameraFault::Absent)?;
    let Some(index) = serials.iter().position(|own| *own == serial) else {
        return Err(CameraFault::OtherSerials(serial, serials));
    };
    Ok(devices.swap_remove(index))
}

fn open(
    context: &Context,
    device: &Device,
    socket: &UnixStream,
) -> Result<ActivePipeline, CameraFault> {
    for mut sensor in device.sensors() {
        let refused =
            if sensor.measures_depth() { depth_sensor::configure(&mut sensor) } else { vec![] };
        if !refused.is_empty() {
            warn(socket, format!("the depth sensor refuses {}", refused.join(", ")))?;
        }
        // It would lower the frame rate in dim light. Not every sensor has it.
        sensor.set(Rs2Option::AutoExposurePriority, 0.0);
    }
    let serial = info(device, Rs2CameraInfo::SerialNumber);
    let pipeline = InactivePipeline::try_from(context).map_err(failure)?;
    let is_usb_2 = info(device, Rs2CameraInfo::UsbTypeDescriptor).starts_with('2');
    for mode in models::modes(&info(device, Rs2CameraInfo::Name), is_usb_2) {
        let mut config = Config::new();
        config
            .enable_device_from_serial(&CString::new(&*serial).map_err(failure)?)
            .map_err(failure)?;
        for (kind, size, format) in [
            (Rs2StreamKind::Depth, mode.depth, Rs2Format::Z16),
            (Rs2StreamKind::Color, mode.colour, Rs2Format::Rgb8),
        ] {
            config
                .enable_stream(
                    kind,
                    None,
                    size.x as usize,
                    size.y as usize,
                    format,
                    mode.rate_hz as usize,
                )
                .map_err(failure)?;
        }
        if pipeline.can_resolve(&config) {
            return pipeline.start(Some(config)).map_err(failure);
        }
    }
    Err(CameraFault::Driver("the camera has no usable mode with both depth and colour".into()))
}

fn stream(
    pipeline: &mut ActivePipeline,
    socket: &UnixStream,
    mut command: ExposureCommand,
    commands: &Receiver<ExposureCommand>,
) -> Result<std::convert::Infallible, CameraFault> {
    let (mut depth, mut colour) = wait_for_set(pipeline, FIRST_FRAME_TIMEOUT)?;
    let calibration = calibrate(pipeline.profile().device(), &depth, &colour)?;
    protocol::send(socket, &DriverMessage::Calibration(calibration.clone())).map_err(failure)?;
    let colour_sensor = colour.sensor().map_err(failure)?;
    // On a D405 the depth sensor gives the colour too, and has one exposure for both.
    let mut depth_metering = match colour_sensor.measures_depth() {
        true => None,
        false => Some(DepthMetering::new(depth.sensor().map_err(failure)?)),
    };
    let mut exposure_control = ExposureControl::new(colour_sensor);
    let began = Instant::now();
    let mut last_timings = [None; 2];
    loop {
        let arrival_s = began.elapsed().as_secs_f64();
        let depth_timing = new_timing(&depth, arrival_s, &mut last_timings[0])?;
        let colour_timing = new_timing(&colour, arrival_s, &mut last_timings[1])?;
        if let Some(timing) = depth_timing {
            send_image(socket, Stream::Depth, timing, &pixels(&depth, 2))?;
        }
        if let Some(timing) = colour_timing {
            let size = calibration.colour.size;
            let picture = RgbImage::from_raw(size.x, size.y, pixels(&colour, 3))
                .ok_or_else(|| failure("a picture's size differs from its calibration"))?;
            send_image(socket, Stream::Colour, timing, &picture)?;
            command = commands.try_iter().last().unwrap_or(command);
            if let Some(message) = exposure_control.update(command, &picture) {
                protocol::send(socket, &message).map_err(failure)?;
            }
            if let Some(metering) = &mut depth_metering
                && metering.update(exposure_control.metered(), &calibration)
            {
                warn(socket, "the depth sensor refuses to meter on the face".into())?;
            }
        }
        (depth, colour) = wait_for_set(pipeline, FRAME_TIMEOUT)?;
    }
}

fn wait_for_set(
    pipeline: &mut ActivePipeline,
    timeout: Duration,
) -> Result<(DepthFrame, ColorFrame), CameraFault> {
    loop {
        let set = pipeline.wait(Some(timeout)).map_err(|error| match error {
            FrameWaitError::DidTimeoutBeforeFrameArrival => CameraFault::Stalled,
            error => failure(error),
        })?;
        if let Some(both) = set.frames_of_type().pop().zip(set.frames_of_type().pop()) {
            return Ok(both);
        }
    }
}

/// An image's timing, unless it is the one in `last`. A pipeline fills each set with the latest
/// image of every stream, so it repeats an image for as long as its stream is stalled.
fn new_timing(
    image: &impl FrameEx,
    arrival_s: f64,
    last: &mut Option<Timing>,
) -> Result<Option<Timing>, CameraFault> {
    let number = Some(image.frame_number() as u32);
    let timing = Timing { stamp_s: image.timestamp() / 1000.0, arrival_s, number };
    match last.filter(|last| (last.number, last.stamp_s) == (number, timing.stamp_s)) {
        Some(same) if arrival_s - same.arrival_s > FRAME_TIMEOUT.as_secs_f64() => {
            Err(CameraFault::Stalled)
        }
        Some(_) => Ok(None),
        None => Ok(Some(*last.insert(timing))),
    }
}

fn send_image(
    mut socket: &UnixStream,
    stream: Stream,
    timing: Timing,
    pixels: &[u8],
) -> Result<(), CameraFault> {
    protocol::send(socket, &DriverMessage::Image(stream, timing)).map_err(failure)?;
    socket.write_all(pixels).map_err(failure)
}

fn warn(socket: &UnixStream, text: String) -> Result<(), CameraFault> {
    protocol::send(socket, &DriverMessage::Warning(text)).map_err(failure)
}

fn calibrate(
    device: &Device,
    depth: &DepthFrame,
    colour: &ColorFrame,
) -> Result<Calibration, CameraFault> {
    let (from, to) = (depth.stream_profile(), colour.stream_profile());
    let extrinsics = from.extrinsics(to).map_err(failure)?;
    Ok(Calibration {
        device: info(device, Rs2CameraInfo::Name),
        depth: lens(&from.intrinsics().map_err(failure)?)?,
        colour: lens(&to.intrinsics().map_err(failure)?)?,
        colour_from_depth: Affine3A::from_mat3_translation(
            Mat3::from_cols_array(&extrinsics.rotation()),
            extrinsics.translation().into(),
        ),
        // This is read back, because not every model accepts the unit that it is given.
        depth_unit_m: depth.depth_units().map_err(failure)?,
        frames_per_second: from.framerate() as u32,
    })
}

pub(super) const DISTORTIONS: [(Rs2DistortionModel, Distortion); 6] = [
    (Rs2DistortionModel::None, Distortion::None),
    (Rs2DistortionModel::BrownConrady, Distortion::BrownConrady),
    (Rs2DistortionModel::BrownConradyInverse, Distortion::InverseBrownConrady),
    (Rs2DistortionModel::BrownConradyModified, Distortion::ModifiedBrownConrady),
    (Rs2DistortionModel::FThetaFisheye, Distortion::FTheta),
    (Rs2DistortionModel::KannalaBrandt, Distortion::KannalaBrandt),
];

fn lens(own: &Rs2Intrinsics) -> Result<Lens, CameraFault> {
    let size = UVec2::new(own.width() as u32, own.height() as u32);
    let pinhole =
        Lens::pinhole(size, Vec2::new(own.fx(), own.fy()), Vec2::new(own.ppx(), own.ppy()));
    let model = DISTORTIONS.iter().find(|(model, _)| *model == own.distortion().model);
    let lens = model.and_then(|&(_, distortion)| {
        Lens { distortion, coefficients: own.distortion().coeffs, ..pinhole }.checked()
    });
    lens.ok_or_else(|| CameraFault::Driver("the camera's calibration is impossible".into()))
}

/// A frame's pixels, without any padding between rows.
fn pixels<FrameKind>(frame: &ImageFrame<FrameKind>, bytes_per_pixel: usize) -> Vec<u8> {
    // SAFETY: a video frame owns `stride × height` bytes for as long as it lives. Its stated size is
    // of no use, as a software device's is zero.
    let bytes = unsafe {
        std::slice::from_raw_parts(
            std::ptr::from_ref(frame.get_data()).cast::<u8>(),
            frame.stride() * frame.height(),
        )
    };
    Vec::from_iter(
        bytes.chunks_exact(frame.stride()).map(|row| &row[..frame.width() * bytes_per_pixel]),
    )
    .concat()
}

fn info(device: &Device, what: Rs2CameraInfo) -> String {
    device.info(what).unwrap_or_default().to_string_lossy().into()
}

/// Classifies an error. librealsense has no error code for a camera that is in use. Its V4L2
/// backend passes on the kernel's message. Its RSUSB backend does not: see [`super::usb::explain`].
pub(super) fn failure(error: impl ToString) -> CameraFault {
    let reason = error.to_string();
    if reason.contains("resource busy") { CameraFault::Busy } else { CameraFault::Driver(reason) }
}
