//! The RealSense models that are known, and the best stream modes of each.

use glam::UVec2;

/// Intel's USB vendor id.
pub const USB_VENDOR: &str = "8086";

/// The resolutions of the depth and colour streams, and their frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamMode {
    pub depth: UVec2,
    pub colour: UVec2,
    pub rate_hz: u32,
}

/// One model of camera.
pub struct CameraModel {
    pub name: &'static str,
    /// Its USB product ids.
    pub usb_products: &'static [&'static str],
    /// The distance at which it measures a face best. The nearest that the guide accepts is still
    /// 3 cm beyond its minimum range in its best mode.
    pub best_distance_m: f32,
    best_depth: UVec2,
}

const HD: UVec2 = UVec2::new(1280, 720);
const WIDE: UVec2 = UVec2::new(848, 480);
const VGA: UVec2 = UVec2::new(640, 480);

/// The known models. The entry for the D435 also covers the D435i. The D436 has the D435's depth
/// module. The D456 is a sealed D455, and has the same product id.
pub const MODELS: [CameraModel; 6] = [
    CameraModel { name: "D405", usb_products: &["0b5b"], best_distance_m: 0.3, best_depth: HD },
    CameraModel { name: "D415", usb_products: &["0ad3"], best_distance_m: 0.55, best_depth: HD },
    CameraModel {
        name: "D435",
        usb_products: &["0b07", "0b3a"],
        best_distance_m: 0.42,
        best_depth: WIDE,
    },
    CameraModel { name: "D436", usb_products: &["1156"], best_distance_m: 0.42, best_depth: WIDE },
    CameraModel { name: "D455", usb_products: &["0b5c"], best_distance_m: 0.5, best_depth: WIDE },
    CameraModel { name: "D456", usb_products: &["0b5c"], best_distance_m: 0.5, best_depth: WIDE },
];

/// Finds a camera's model from its device name.
pub fn of(device: &str) -> Option<&'static CameraModel> {
    MODELS.iter().find(|model| device.contains(model.name))
}

/// The modes to try, with the best first. On USB 2 a camera lists 30 Hz modes, but cannot stream
/// two of them at once.
#[cfg_attr(not(feature = "camera"), allow(dead_code, reason = "only the driver asks"))]
pub fn modes(device: &str, is_usb_2: bool) -> Vec<StreamMode> {
    let mode = |depth, colour, rate_hz| StreamMode { depth, colour, rate_hz };
    let best = mode(of(device).map_or(WIDE, |model| model.best_depth), HD, 30);
    let all = [best, mode(VGA, VGA, 30), mode(VGA, VGA, 15)];
    all.into_iter().filter(|mode| !is_usb_2 || mode.rate_hz < 30).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_udev_rule_names_every_model() {
        let rules = include_str!("../../udev/60-facebooth-realsense.rules");
        let rules = Vec::from_iter(rules.lines().filter(|rule| rule.contains(USB_VENDOR)));
        assert_eq!(rules.len(), 3);
        for product in MODELS.iter().flat_map(|model| model.usb_products) {
            assert!(rules.iter().all(|rule| rule.contains(product)), "{product}");
        }
    }
}
