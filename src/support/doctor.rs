//! Checks the camera, USB, udev, graphics, sound, the asset pack and the data folder. It changes nothing.

use std::path::Path;

use crate::audio::Device;
use crate::capture::camera::{Camera, CameraConfig, CameraFault, usb};
use crate::capture::models::MODELS;
use crate::capture::{CaptureError, Frame};
use crate::catalogue::Catalogue;
use crate::gpu::Gpu;
use crate::pack::Pack;
use crate::visits::{self, EventStore, MAX_KEEP_HOURS, Now, Problem, Settings, VisitStore};

const INSTALL_RULES: &str = "run `sudo scripts/install-udev`, and add this user to the video group";
const JOIN_GROUP: &str = "add this user to the video group, and plug the camera in again";
const CLOSE_HOLDER: &str = "close that program, unless it is the booth";
const USE_OWN_FOLDER: &str = "set FACEBOOTH_DATA to a folder that this user can write in";

/// What was found to be in order, or a problem with its remedy.
pub type Check = Result<String, Problem>;

/// A running booth holds the camera, and so says itself how its `stream` is.
pub fn examine(data: &Path, stream: Option<Check>) -> Vec<Check> {
    let settings = Catalogue::built_in().map_err(|error| error.to_string());
    let settings =
        settings.and_then(|it| Settings::load(data, &it).map_err(|error| error.to_string()));
    let keep_hours = settings.as_ref().map_or(MAX_KEEP_HOURS, |settings| settings.keep_hours.0);

    let mut checks = check_usb(Path::new("/"));
    checks.push(match &settings {
        Ok(_) => Ok("the settings can be read".into()),
        Err(error) => {
            Err(Problem::new(error, "correct that line, or remove it to get the default"))
        }
    });
    let settings = settings.unwrap_or_default();
    checks.push(stream.unwrap_or_else(|| check_stream(settings.camera.config())));
    checks.extend([
        check_graphics(),
        Ok(describe_sound(&settings)),
        check_pack(),
        check_disk(data),
    ]);
    checks.extend(check_stored_files(data, keep_hours));
    checks.extend(check_event(data));
    checks
}

pub fn line_of(check: &Check) -> String {
    match check {
        Ok(finding) => format!("ok       {finding}"),
        Err(problem) => format!("PROBLEM  {problem}"),
    }
}

fn check_usb(root: &Path) -> Vec<Check> {
    let mut checks = Vec::new();
    for camera in usb::plugged(root) {
        let problem = |finding: &str, remedy| {
            Err(Problem::new(format!("the {} {finding}", camera.model), remedy))
        };
        // The kernel's video driver allows autosuspend again after each use, and never suspends a
        // camera that is in use. So that is no problem.
        let sleep = if camera.may_autosuspend { ", and may sleep while it is unused" } else { "" };
        checks.push(Ok(format!("the {} is plugged in{sleep}", camera.model)));
        if let Some(node) = camera.closed_node() {
            let finding = format!("cannot be opened: no permission for {}", node.display());
            checks.push(problem(&finding, permission_remedy(root)));
        }
        if camera.is_usb_2 {
            let remedy = "use a USB 3 port and cable, with no hub, and push the plug in quickly";
            checks.push(problem("is on USB 2, which gives coarser scans", remedy));
        }
        if let Some(holder) = camera.holder(root) {
            checks.push(problem(&format!("is busy with {holder}"), CLOSE_HOLDER));
        }
    }
    if checks.is_empty() {
        let remedy = "plug one in, or try another port or cable";
        let [others @ .., last] = MODELS.map(|model| model.name);
        let finding = format!("no {} or {last} is on USB", others.join(", "));
        checks.push(Err(Problem::new(finding, remedy)));
    }
    checks
}

/// The package installs the rules, and lacks the script that would.
fn permission_remedy(root: &Path) -> &'static str {
    let has_rules =
        |folder| root.join(folder).join("rules.d/60-facebooth-realsense.rules").exists();
    if ["etc/udev", "lib/udev"].into_iter().any(has_rules) { JOIN_GROUP } else { INSTALL_RULES }
}

fn check_stream(config: CameraConfig) -> Check {
    let has_started =
        |frame: &_| !matches!(frame, Err(CaptureError::Camera(CameraFault::Starting)));
    match Camera::start(config).frames().find(has_started) {
        Some(Ok(Frame { calibration, .. })) => {
            let size = calibration.depth.size;
            let rate_hz = calibration.frames_per_second;
            Ok(format!("{} sends {}x{} depth at {rate_hz} Hz", calibration.device, size.x, size.y))
        }
        Some(Err(CaptureError::Camera(fault))) => {
            let remedy = match fault {
                CameraFault::NoDriver(_) => {
                    "install librealsense or micromamba, and use scripts/run"
                }
                CameraFault::Absent => "see to USB first",
                CameraFault::OtherSerials(..) => "correct `serial` in the settings",
                CameraFault::Busy => CLOSE_HOLDER,
                CameraFault::NoPermission => permission_remedy(Path::new("/")),
                _ => "unplug the camera, and plug it in again",
            };
            Err(Problem::new(fault, remedy))
        }
        _ => Err(Problem::new("the camera cannot be asked", "try again")),
    }
}

fn check_graphics() -> Check {
    let remedy = "run scripts/setup, or install the GPU's Vulkan driver";
    let adapter =
        Gpu::headless().map_err(|error| Problem::new(error, remedy))?.device.adapter_info();
    Ok(format!("{} draws through {}", adapter.name, adapter.backend))
}

/// The booth needs no sound, so a lack of it is no problem.
fn describe_sound(settings: &Settings) -> String {
    let (volume, name) = (settings.volume.0, &settings.sound_device);
    if volume == 0 {
        return "sound is off, as `volume` is 0".into();
    }
    match Device::open(name) {
        Ok(_) => format!("sound plays on `{name}` at {volume}%"),
        Err(error) => format!(
            "there is no sound, as `{name}` cannot be opened: {error}. To have it, plug in a \
             loudspeaker, add this user to the audio group, or set `sound_device`"
        ),
    }
}

fn check_pack() -> Check {
    if Pack::is_sound_in(&Pack::folder()) {
        return Ok(match Pack::installed(&Pack::folder()).filter(|pack| !pack.has_speech()) {
            None => "the asset pack is whole".into(),
            Some(pack) => format!(
                "the asset pack is whole, but has no spoken prompts. To have them, delete {} and \
                 run `facebooth assets install` where Hugging Face can be reached",
                pack.path().display()
            ),
        });
    }
    let finding = "the asset pack is missing, outdated or damaged";
    Err(Problem::new(finding, "run `facebooth assets install`"))
}

fn check_disk(data: &Path) -> Check {
    let unusable = |error| Problem::new(format!("{}: {error}", data.display()), USE_OWN_FOLDER);
    if data.exists() {
        visits::check_writable(data).map_err(unusable)?;
    }
    let free_bytes = visits::free_bytes(data).map_err(unusable)?;
    let finding = format!("{} MB are free for {}", free_bytes >> 20, data.display());
    if free_bytes < visits::LOW_BYTES {
        return Err(Problem::new(finding, "export and delete visits"));
    }
    Ok(finding)
}

fn check_stored_files(data: &Path, keep_hours: u32) -> Vec<Check> {
    let problems = match VisitStore::new(data).inspect(&Now::read(), keep_hours) {
        Ok(inventory) => visits::find_problems(data, &inventory),
        Err(error) => vec![Problem::new(error, USE_OWN_FOLDER)],
    };
    if problems.is_empty() {
        return vec![Ok("the clock, the visits, the counts and the PIN are sound".into())];
    }
    problems.into_iter().map(Err).collect()
}

/// Says nothing of a booth that has no event.
fn check_event(data: &Path) -> Vec<Check> {
    let events = EventStore::new(data);
    let problems = events.problems();
    match events.current_folder() {
        Some(folder) if problems.is_empty() => {
            vec![Ok(format!("the event in {} is whole", folder.display()))]
        }
        _ => problems.into_iter().map(Err).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_camera_no_permission_usb_2_and_busy_are_told_apart() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        let device = "sys/bus/usb/devices/2-1";
        let write = |file: &str, text: &str| {
            std::fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            std::fs::write(root.join(file), format!("{text}\n")).unwrap();
        };
        let problem = || {
            Vec::from_iter(
                check_usb(root).into_iter().filter_map(|check| Some(check.err()?.finding)),
            )
            .join("\n")
        };
        assert_eq!(problem(), "no D405, D415, D435, D436, D455 or D456 is on USB");
        // All that the RSUSB backend says of a camera that it cannot open.
        let explained = || {
            let faults = [
                CameraFault::Absent,
                CameraFault::Driver("Reason: failed to set power state".into()),
                CameraFault::OtherSerials("7".into(), vec![]),
            ];
            faults.map(|fault| Some(usb::explain(fault.clone(), root)).filter(|it| *it != fault))
        };
        assert_eq!(explained(), [None, None, None]);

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
        assert_eq!(explained(), [const { Some(CameraFault::NoPermission) }; 3]);
        assert_eq!(permission_remedy(root), INSTALL_RULES);
        write("lib/udev/rules.d/60-facebooth-realsense.rules", "");
        assert_eq!(permission_remedy(root), JOIN_GROUP);
        write("dev/video4", "");
        write(&format!("{device}/power/control"), "auto");
        assert_eq!((problem(), explained()), (String::new(), [None, None, None]));
        assert!(check_usb(root)[0].as_ref().is_ok_and(|finding| finding.contains("may sleep")));

        let driver = root.join(device).join("2-1:1.0/driver");
        std::os::unix::fs::symlink("../../../bus/usb/drivers/usbfs", driver).unwrap();
        assert_eq!(problem(), "the D435 is busy with another program");
        assert_eq!(explained(), [const { Some(CameraFault::Busy) }; 3]);
        assert_eq!(usb::explain(CameraFault::Stalled, root), CameraFault::Stalled);

        write(&format!("{device}/speed"), "480");
        write("proc/41/comm", "cheese");
        write("proc/41/fd/0", "");
        std::os::unix::fs::symlink(root.join("dev/video4"), root.join("proc/41/fd/5")).unwrap();
        let all = "the D435 is on USB 2, which gives coarser scans\nthe D435 is busy with cheese (process 41)";
        assert_eq!(problem(), all);
    }
}
