//! The camera's child process, which is the only code that calls librealsense.
//!
//! It does not try to recover. At the first fault it reports and exits, and the supervisor starts
//! another.

use std::ffi::CString;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use glam::{Affine3A, Mat3, UVec2, Vec2};
use realsense_rust::base::Rs2Intrinsics;
use realsense_rust::config::Config;
use realsense_rust::context::Context;
use realsense_rust::device::Device;
use realsense_rust::frame::{ColorFrame, DepthFrame, FrameEx, ImageFrame};
use realsense_rust::kind::{
    Rs2CameraInfo, Rs2DistortionModel, Rs2Format, Rs2Option, Rs2StreamKind,
};
use realsense_rust::pipeline::{ActivePipeline, FrameWaitError, InactivePipeline};

use super::exposure::ExposureControl;
use super::protocol::{self, DriverMessage};
use super::{CameraFault, Exposure};
use crate::capture::{Calibration, Distortion, Lens, models};

/// The default unit of a millimetre would put visible steps in a face. This one still reaches 6.5
/// m.
const DEPTH_UNIT_M: f32 = 1e-4;
/// A camera has stalled if its first frame takes longer than this.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(3);
/// A camera has stalled if any later frame takes longer than this.
const FRAME_TIMEOUT: Duration = Duration::from_secs(1);

/// Runs `facebooth-camera`, which only the booth starts.
pub fn main() -> ExitCode {
    match serve(Context::new().map_err(failure)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: facebooth-camera is for facebooth to start ({error})");
            ExitCode::FAILURE
        }
    }
}

/// Streams frames until there is a fault, or the booth closes the socket.
pub(super) fn serve(context: Result<Context, CameraFault>) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let serial: Option<String> = protocol::receive(&socket)?;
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
    // The fault is reported before the pipeline is dropped, because dropping it can hang.
    match context.and_then(|context| Ok((open(&context, serial)?, context))) {
        Ok(((mut pipeline, device), _context)) => {
            let mut has_streamed = false;
            let Err(fault) = stream(&mut pipeline, &socket, &commands, &mut has_streamed);
            report(fault.clone());
            // After an unclean stop, a camera may send nothing until it is reset.
            if fault == CameraFault::Stalled && !has_streamed {
                device.hardware_reset();
            }
        }
        Err(fault) => report(fault),
    }
    Ok(())
}

fn open(
    context: &Context,
    serial: Option<String>,
) -> Result<(ActivePipeline, Device), CameraFault> {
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
    let device = devices.swap_remove(index);

    for mut sensor in device.sensors() {
        // Not every sensor has these. The second would lower the frame rate in dim light.
        for (option, value) in
            [(Rs2Option::DepthUnits, DEPTH_UNIT_M), (Rs2Option::AutoExposurePriority, 0.0)]
        {
            drop(sensor.set_option(option, value));
        }
    }
    let pipeline = InactivePipeline::try_from(context).map_err(failure)?;
    let is_usb_2 = info(&device, Rs2CameraInfo::UsbTypeDescriptor).starts_with('2');
    for mode in models::modes(&info(&device, Rs2CameraInfo::Name), is_usb_2) {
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
            return Ok((pipeline.start(Some(config)).map_err(failure)?, device));
        }
    }
    Err(CameraFault::Driver("the camera has no usable mode with both depth and colour".into()))
}

fn stream(
    pipeline: &mut ActivePipeline,
    mut socket: &UnixStream,
    commands: &Receiver<Exposure>,
    has_streamed: &mut bool,
) -> Result<std::convert::Infallible, CameraFault> {
    let mut known: Option<(Calibration, ExposureControl)> = None;
    loop {
        let set = pipeline
            .wait(Some(if *has_streamed { FRAME_TIMEOUT } else { FIRST_FRAME_TIMEOUT }))
            .map_err(|error| match error {
                FrameWaitError::DidTimeoutBeforeFrameArrival => CameraFault::Stalled,
                error => failure(error),
            })?;
        let (Some(depth), Some(colour)) =
            (set.frames_of_type::<DepthFrame>().pop(), set.frames_of_type::<ColorFrame>().pop())
        else {
            continue;
        };
        let (calibration, exposure_control) = match &mut known {
            Some(known) => known,
            // On a D405 the depth sensor gives the colour too.
            None => known.insert((
                calibrate(pipeline.profile().device(), &depth, &colour)?,
                ExposureControl::new(colour.sensor().map_err(failure)?),
            )),
        };
        *has_streamed = true;
        protocol::send(socket, &DriverMessage::Frame(calibration.clone())).map_err(failure)?;
        let pictures = [pixels(&depth, 2), pixels(&colour, 3)];
        pictures
            .iter()
            .try_for_each(|pixels| io::Write::write_all(&mut socket, pixels))
            .map_err(failure)?;
        exposure_control.update(commands.try_iter().last(), &pictures[1], calibration.colour.size);
    }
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

/// Classifies an error. librealsense has no error code for a camera that is in use, but it passes
/// on the kernel's message.
pub(super) fn failure(error: impl ToString) -> CameraFault {
    let reason = error.to_string();
    if reason.contains("resource busy") { CameraFault::Busy } else { CameraFault::Driver(reason) }
}
