//! Keeps the four frames that show the whole head best: from the front, from each side, and from above.

use glam::{Affine3A, Vec2, Vec3};

use crate::capture::Frame;
use crate::mesh::colour;

/// A side is shown best from the first angle, and the top from the second.
const FURTHEST_DEG: Vec2 = Vec2::new(42.0, 20.0);
/// The front's score halves at this angle.
const FRONT_DEG: f32 = 6.0;
/// A frame must score this many times better than the kept one to be worth copying.
const REPLACEMENT_RATIO: f32 = 1.2;

#[derive(Default)]
pub struct Snapshots {
    /// The front's, the sides' and the top's, each with the head's pose in the depth camera and its score.
    kept: [Option<(Frame, Affine3A, f32)>; 4],
}

/// A frame, with the head's pose in both of its cameras.
pub struct Snapshot<'a> {
    pub frame: &'a Frame,
    pub depth_from_face: Affine3A,
    colour_from_face: Affine3A,
}

impl Snapshots {
    /// `bearing_deg` is the camera's direction from the head. `quality` is larger for a frame that is
    /// sharp, well exposed and unobstructed.
    pub fn offer(
        &mut self,
        frame: &Frame,
        depth_from_head: Affine3A,
        bearing_deg: Vec2,
        quality: f32,
    ) {
        let turn = (bearing_deg.abs() / FURTHEST_DEG).min(Vec2::ONE);
        // A further turn shows more of the back, which is worth much blur.
        let (slot, score) = if turn.x > 0.45 {
            (if bearing_deg.x < 0.0 { 1 } else { 2 }, quality.powf(0.25) * turn.x.powi(6))
        } else if bearing_deg.y > 0.0 && turn.y > 0.35 && self.kept[0].is_some() {
            (3, quality.sqrt() * turn.y.powi(3))
        } else {
            (0, quality / (1.0 + (bearing_deg * Vec2::new(1.0, 0.5) / FRONT_DEG).length_squared()))
        };
        if self.kept[slot].as_ref().is_none_or(|(.., best)| score > REPLACEMENT_RATIO * best) {
            self.kept[slot] = Some((frame.clone(), depth_from_head, score));
        }
    }

    /// The front's comes first. `None` if there is none from the front.
    pub(super) fn posed(&self, head_from_face: Affine3A) -> Option<Vec<Snapshot<'_>>> {
        self.kept[0].as_ref()?;
        let posed = self.kept.iter().flatten().map(|(frame, depth_from_head, _)| {
            let depth_from_face = depth_from_head * head_from_face;
            let colour_from_face = frame.calibration.colour_from_depth * depth_from_face;
            Snapshot { frame, depth_from_face, colour_from_face }
        });
        Some(posed.collect())
    }
}

impl Snapshot<'_> {
    /// The linear colour in line with a point, or `None` outside the picture.
    #[inline]
    pub fn colour(&self, point: Vec3) -> Option<Vec3> {
        let lens = &self.frame.calibration.colour;
        let pixel = lens.project(self.colour_from_face.transform_point3(point));
        let is_inside = pixel.cmpge(Vec2::ZERO).all() && pixel.cmplt(lens.size.as_vec2()).all();
        is_inside.then(|| colour::sample_linear(&self.frame.colour, pixel).truncate())
    }

    /// The distance of what the depth camera measured in line with a point, over that of the point.
    #[inline]
    pub fn depth_ratio(&self, point: Vec3) -> Option<f32> {
        let (calibration, point) =
            (&self.frame.calibration, self.depth_from_face.transform_point3(point));
        let pixel = calibration.depth.project(point) + 0.5;
        let pixel = pixel.cmpge(Vec2::ZERO).all().then(|| pixel.as_uvec2())?;
        let units = self.frame.depth.get_pixel_checked(pixel.x, pixel.y)?[0];
        (units > 0).then(|| f32::from(units) * calibration.depth_unit_m / point.z)
    }
}
