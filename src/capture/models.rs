//! What differs between the RealSense models.

use glam::UVec2;

pub const USB_VENDOR: &str = "8086";

/// The sizes of the depth and the colour pictures, and how many come in a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub depth: UVec2,
    pub colour: UVec2,
    pub rate_hz: u32,
}

pub struct Model {
    pub name: &'static str,
    pub usb_products: &'static [&'static str],
    /// Where it measures a face best: just beyond the nearest that it can see in its best mode.
    pub best_distance_m: f32,
    best_depth: UVec2,
}

const HD: UVec2 = UVec2::new(1280, 720);
const WIDE: UVec2 = UVec2::new(848, 480);
const VGA: UVec2 = UVec2::new(640, 480);

/// The D435's entry is the D435i's too.
pub const MODELS: [Model; 4] = [
    Model { name: "D405", usb_products: &["0b5b"], best_distance_m: 0.3, best_depth: HD },
    Model { name: "D415", usb_products: &["0ad3"], best_distance_m: 0.52, best_depth: HD },
    Model {
        name: "D435",
        usb_products: &["0b07", "0b3a"],
        best_distance_m: 0.42,
        best_depth: WIDE,
    },
    Model { name: "D455", usb_products: &["0b5c"], best_distance_m: 0.5, best_depth: WIDE },
];

/// `device` is a camera's name for itself.
pub fn of(device: &str) -> Option<&'static Model> {
    MODELS.iter().find(|model| device.contains(model.name))
}

/// What to ask of a camera, the best first. USB 2 lists 30 Hz modes, but cannot carry two at once.
#[cfg_attr(not(feature = "camera"), allow(dead_code, reason = "only the driver asks"))]
pub fn modes(device: &str, is_usb_2: bool) -> Vec<Mode> {
    let mode = |depth, colour, rate_hz| Mode { depth, colour, rate_hz };
    let best = mode(of(device).map_or(WIDE, |model| model.best_depth), HD, 30);
    let all = [best, mode(VGA, VGA, 30), mode(VGA, VGA, 15)];
    all.into_iter().filter(|mode| !is_usb_2 || mode.rate_hz < 30).collect()
}
