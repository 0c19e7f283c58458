//! What the operator's Set-up tab shows of one frame.

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};

use crate::branding::Srgb;
use crate::capture::Frame;
use crate::guide::{Hint, LightVerdict};
use crate::landmarks::Face;
use crate::mesh::{colour, smoothstep};

const LONG_SIDE_PX: f32 = 320.0;
/// Depth is shown in these colours when it is too near, right, and too far. What is not measured is black.
pub const DEPTH_COLOURS: [Srgb; 3] =
    [Srgb([255, 96, 72]), Srgb([84, 232, 140]), Srgb([48, 84, 200])];

/// Both pictures are the colour camera's whole view, mirrored.
pub struct SetUpView {
    pub colour: RgbaImage,
    pub depth: RgbaImage,
    pub best_distance_m: f32,
    /// The width and height that the pictures show at that distance.
    pub field_m: Vec2,
    /// Of the nose, if a face is seen.
    pub distance_m: Option<f32>,
    pub hint: Hint,
    pub light: LightVerdict,
}

impl SetUpView {
    pub fn of(frame: &Frame, face: Option<&Face>, hint: Hint) -> Self {
        let lens = &frame.calibration.colour;
        let best_distance_m = frame.calibration.best_distance_m();
        let step = lens.size.max_element() as f32 / LONG_SIDE_PX;
        let size = (lens.size.as_vec2() / step).as_uvec2().max(UVec2::ONE);
        let picture = |shade: &dyn Fn(Vec2) -> [u8; 4]| {
            RgbaImage::from_fn(size.x, size.y, |x, y| {
                Rgba(shade(UVec2::new(size.x - 1 - x, y).as_vec2() * step))
            })
        };
        let depth_colour = |pixel| {
            let [near, right, far] = DEPTH_COLOURS;
            let Srgb([r, g, b]) = frame.lift(pixel, best_distance_m).map_or(Srgb::BLACK, |point| {
                let share = point.z / best_distance_m;
                near.mixed(right, smoothstep(0.75, 0.95, share))
                    .mixed(far, smoothstep(1.1, 1.7, share))
            });
            [r, g, b, u8::MAX]
        };
        Self {
            colour: picture(&|pixel| {
                colour::opaque(colour::sample_linear(&frame.colour, pixel).truncate())
            }),
            depth: picture(&depth_colour),
            best_distance_m,
            field_m: best_distance_m * lens.size.as_vec2() / lens.focal_px,
            distance_m: face.map(|face| face.colour_from_face.translation.z),
            hint,
            light: LightVerdict::of(frame, face),
        }
    }
}
