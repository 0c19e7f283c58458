//! `facebooth doctor`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::ensure;

use crate::capture::camera::{Camera, CameraConfig, CameraFault, usb};
use crate::capture::{CaptureError, Frame};
use crate::gpu::Gpu;
use crate::pack::Pack;
use crate::visits::{self, Settings};

const MEND_RULES: &str = "run `sudo scripts/install-udev`, and add this user to the video group";

/// Checks the camera, USB, udev, graphics, the asset pack and the disk, and says how to mend each.
#[derive(clap::Args)]
pub struct Args {}

/// What was found, and for a problem how to mend it.
type Finding = (String, Option<&'static str>);

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let (mut findings, settings) =
            (on_usb(Path::new("/")), Settings::load(&super::data_folder()));
        findings.push(match &settings {
            Ok(_) => ("the settings can be read".into(), None),
            Err(error) => {
                (error.to_string(), Some("correct that line, or remove it to get the default"))
            }
        });
        findings.extend([
            streaming(settings.unwrap_or_default().camera.setup()),
            graphics(),
            pack(),
            disk(),
        ]);
        for (found, mend) in &findings {
            match mend {
                None => writeln!(io::stdout(), "ok       {found}")?,
                Some(mend) => writeln!(io::stdout(), "PROBLEM  {found}: {mend}")?,
            }
        }
        ensure!(findings.iter().all(|(_, mend)| mend.is_none()), "the booth needs attention");
        Ok(())
    }
}

fn on_usb(root: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    for camera in usb::plugged(root) {
        let mut add = |found: Option<String>, mend| {
            findings.extend(found.map(|found| (format!("the {} {found}", camera.model), mend)))
        };
        add(Some("is plugged in".into()), None);
        add(
            camera
                .closed_node()
                .map(|node| format!("cannot be opened: no permission for {}", node.display())),
            Some(MEND_RULES),
        );
        add(camera.may_autosuspend.then(|| "may be put to sleep".into()), Some(MEND_RULES));
        add(
            camera.is_usb_2.then(|| "is on USB 2, which gives coarser scans".into()),
            Some("use a USB 3 port and cable, with no hub, and push the plug in quickly"),
        );
        add(
            camera.holder(root).map(|holder| format!("is busy with {holder}")),
            Some("close that program, unless it is the booth"),
        );
    }
    if findings.is_empty() {
        findings.push((
            "no D405, D415, D435 or D455 is on USB".into(),
            Some("plug one in, or try another port or cable"),
        ));
    }
    findings
}

fn streaming(setup: CameraConfig) -> Finding {
    match Camera::start(setup)
        .frames()
        .find(|heard| !matches!(heard, Err(CaptureError::Camera(CameraFault::Starting))))
    {
        Some(Ok(Frame { calibration, .. })) => {
            let (size, rate) = (calibration.depth.size, calibration.frames_per_second);
            (format!("{} sends {}x{} depth at {rate} Hz", calibration.device, size.x, size.y), None)
        }
        Some(Err(CaptureError::Camera(trouble))) => {
            let mend = match trouble {
                CameraFault::NoDriver(_) => {
                    "install librealsense or micromamba, and use scripts/run"
                }
                CameraFault::Absent => "see to USB first",
                CameraFault::OtherSerials(..) => "correct `serial` in the settings",
                CameraFault::Busy => "close that program, unless it is the booth",
                _ => "unplug the camera, and plug it in again",
            };
            (trouble.to_string(), Some(mend))
        }
        _ => ("the camera cannot be asked".into(), Some("try again")),
    }
}

fn graphics() -> Finding {
    match Gpu::headless().map(|gpu| gpu.device.adapter_info()) {
        Ok(adapter) => (format!("{} draws through {}", adapter.name, adapter.backend), None),
        Err(error) => {
            (error.to_string(), Some("run scripts/setup, or install the GPU's Vulkan driver"))
        }
    }
}

fn pack() -> Finding {
    match Pack::is_sound_in(&Pack::folder()) {
        true => ("the asset pack is whole".into(), None),
        false => (
            "the asset pack is missing, outdated or damaged".into(),
            Some("run `facebooth assets install`"),
        ),
    }
}

fn disk() -> Finding {
    let folder = super::data_folder();
    match visits::free_bytes(&folder) {
        Ok(free) => (
            format!("{} MB are free for {}", free >> 20, folder.display()),
            (free < visits::LOW_BYTES).then_some("export and delete visits"),
        ),
        Err(error) => (
            format!("{}: {error}", folder.display()),
            Some("set FACEBOOTH_DATA to a folder of this user's"),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_camera_no_permission_usb_2_and_busy_are_told_apart() {
        let root = tempfile::tempdir().unwrap();
        let (root, device) = (root.path(), "sys/bus/usb/devices/2-1");
        let write = |file: &str, text: &str| {
            std::fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            std::fs::write(root.join(file), format!("{text}\n")).unwrap();
        };
        let problem = || {
            Vec::from_iter(
                on_usb(root).into_iter().filter(|(_, mend)| mend.is_some()).map(|(found, _)| found),
            )
            .join("\n")
        };
        assert_eq!(problem(), "no D405, D415, D435 or D455 is on USB");

        for (file, text) in [
            ("idVendor", "8086"),
            ("idProduct", "0b3a"),
            ("busnum", "2"),
            ("devnum", "7"),
            ("speed", "5000"),
            ("2-1:1.0/video4linux/video4/name", ""),
        ] {
            write(&format!("{device}/{file}"), text);
        }
        write("dev/bus/usb/002/007", "");
        // Root may open any file that is there.
        assert!(
            problem().starts_with("the D435 cannot be opened: no permission")
                && problem().ends_with("dev/video4")
        );
        write("dev/video4", "");
        assert_eq!(problem(), "");

        write(&format!("{device}/speed"), "480");
        write(&format!("{device}/power/control"), "auto");
        write("proc/41/comm", "cheese");
        write("proc/41/fd/0", "");
        std::os::unix::fs::symlink(root.join("dev/video4"), root.join("proc/41/fd/5")).unwrap();
        let all = "the D435 may be put to sleep\nthe D435 is on USB 2, which gives coarser scans\nthe D435 is busy with cheese (process 41)";
        assert_eq!(problem(), all);
    }
}
