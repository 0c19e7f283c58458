//! Finds RealSense cameras on USB through Linux's sysfs, without librealsense.
//!
//! So it works even when a camera cannot be opened, and can tell the operator why.

use std::path::{Path, PathBuf};

use super::CameraFault;
use crate::capture::models::{MODELS, USB_VENDOR};

/// A RealSense camera that is plugged in.
pub struct UsbCamera {
    /// The model's name, such as "D435".
    pub model: &'static str,
    /// Whether the link is slower than USB 3.
    pub is_usb_2: bool,
    /// Whether the kernel may suspend it when it is idle.
    pub may_autosuspend: bool,
    /// Whether a program has taken it from the kernel's driver, as librealsense's RSUSB backend does.
    is_claimed: bool,
    /// The files in `/dev` that librealsense opens.
    pub nodes: Vec<PathBuf>,
}

/// Every camera of a known model. `root` is the folder that holds `sys`, `dev` and `proc`.
pub fn plugged(root: &Path) -> Vec<UsbCamera> {
    let camera = |device: PathBuf| {
        let read =
            |name: &str| Some(std::fs::read_to_string(device.join(name)).ok()?.trim().to_owned());
        let product =
            read("idProduct").filter(|_| read("idVendor").as_deref() == Some(USB_VENDOR))?;
        let [bus, number] = [read("busnum")?, read("devnum")?];
        let videos = entries(&device).flat_map(|interface| entries(&interface.join("video4linux")));
        let videos = videos.filter_map(|video| Some(root.join("dev").join(video.file_name()?)));
        Some(UsbCamera {
            model: MODELS.iter().find(|model| model.usb_products.contains(&&*product))?.name,
            is_usb_2: read("speed")?.parse::<f32>().ok()? < 5000.0,
            may_autosuspend: read("power/control").as_deref() == Some("auto"),
            is_claimed: entries(&device).any(|interface| {
                interface.join("driver").read_link().is_ok_and(|driver| driver.ends_with("usbfs"))
            }),
            nodes: videos
                .chain([root.join(format!("dev/bus/usb/{bus:0>3}/{number:0>3}"))])
                .collect(),
        })
    };
    entries(&root.join("sys/bus/usb/devices")).filter_map(camera).collect()
}

/// The cause of a fault, if USB shows one. Call it when the camera's child process has ended.
///
/// librealsense's RSUSB backend reports no reason when it cannot open a camera. It leaves the
/// camera off its list, or says that it "failed to set power state".
pub fn explain(fault: CameraFault, root: &Path) -> CameraFault {
    let listed = match &fault {
        CameraFault::Absent => 0,
        CameraFault::Driver(reason) if reason.contains("failed to set power state") => 0,
        CameraFault::OtherSerials(_, serials) => serials.len(),
        _ => return fault,
    };
    let cameras = plugged(root);
    if cameras.len() <= listed {
        fault
    } else if cameras.iter().any(|camera| camera.holder(root).is_some()) {
        CameraFault::Busy
    } else if cameras.iter().any(|camera| camera.closed_node().is_some()) {
        CameraFault::NoPermission
    } else {
        fault
    }
}

impl UsbCamera {
    /// The first of its device files that this user has no permission to open.
    pub fn closed_node(&self) -> Option<&PathBuf> {
        use rustix::fs::Access;
        self.nodes
            .iter()
            .find(|node| rustix::fs::access(*node, Access::READ_OK | Access::WRITE_OK).is_err())
    }

    /// The program that has the camera open. It has a name and an id only if this user may inspect
    /// its process.
    pub fn holder(&self, root: &Path) -> Option<String> {
        let holds = |process: &PathBuf| {
            entries(&process.join("fd"))
                .any(|file| file.read_link().is_ok_and(|file| self.nodes.contains(&file)))
        };
        let Some(process) = entries(&root.join("proc")).find(holds) else {
            return self.is_claimed.then(|| "another program".into());
        };
        let name = std::fs::read_to_string(process.join("comm")).unwrap_or_default();
        Some(format!("{} (process {})", name.trim(), process.file_name()?.display()))
    }
}

/// The paths in a folder. There are none if it cannot be read.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
