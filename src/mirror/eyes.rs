//! Blinks, winks and gaze, from the iris network's lids and irises.
//!
//! Both are measured in the face's own frame, so that a turned head does not change them, and against
//! this visitor's own eyes at rest. The network is slow, so it runs only on an eye that has changed.

use glam::{Vec2, Vec3};

use super::eye_patch::{self, EyePatch};
use super::face_fit::FaceFit;
use super::rig::{FaceRig, GazeRange};
use super::template::{Cell, FaceTemplate};
use super::texture::Sampler;
use crate::capture::Frame;
use crate::character::Blendshape::*;
use crate::character::Expression;
use crate::landmarks::Landmarker;
use crate::landmarks::index::EYES;
use crate::mesh::{centroid, smoothstep};
use crate::scan::FaceScan;

/// An eye's opening is the gap between its lids over its width. With less than this at rest, it was
/// shut in the scan.
const MIN_OPEN: f32 = 0.15;
/// Such an eye is first taken to be open when its opening has been above this for a while.
const SURELY_OPEN: f32 = 0.21;
const SURELY_OPEN_S: f32 = 0.3;
/// Its iris is then this share of the gap above the line where its shut lids met.
const IRIS_HEIGHT: f32 = 0.4;
/// A blink begins at the first share of the opening at rest, and is whole at the second.
const BLINK_RATIOS: [f32; 2] = [0.85, 0.2];
/// The share of the opening that `eyeLookDown` closes by itself.
const LOOK_DOWN_CLOSING: f32 = 0.3;
/// People stare while they are scanned, so the opening at rest follows the eye with this time constant,
const REST_ADAPTATION_S: f32 = 3.0;
/// while it is open by at least this share,
const MIN_ADAPTED_RATIO: f32 = 0.75;
/// and while the sine of the face's angle to the camera is below this.
const MAX_ADAPTED_TURN: f32 = 0.26;

/// Between these sines of a turn, the far eye goes behind the nose, and the near eye speaks for both.
const FAR_EYE_TURNS: [f32; 2] = [0.3, 0.5];
/// Between these, the near eye is lost too.
const PROFILE_TURNS: [f32; 2] = [0.75, 0.87];
/// A lens may be this far in front of the eye without hiding it.
const GLASSES_M: f32 = 0.01;

/// From the centre of an adult's eyeball to its iris.
const EYE_RADIUS_M: f32 = 0.0104;
/// The iris is misplaced by about this much on a face that looks at the camera,
const IRIS_ERROR_M: f32 = 0.0006;
/// or by this many pixels if they are larger,
const IRIS_ERROR_PX: f32 = 0.85;
/// and by this much more for each unit of the sine of its turn.
const IRIS_ERROR_PER_TURN_M: f32 = 0.0015;
/// A movement of the first multiple of that error counts as none, and one of the second in full.
const GLANCE_ERRORS: [f32; 2] = [0.7, 2.2];
/// The network drags the corners along with the iris, so a movement between them is up to this much
/// larger than it seems.
const BETWEEN_CORNERS_GAIN: f32 = 2.0;
/// The iris cannot be placed in an eye that has blinked further than this,
const MAX_BLINK_FOR_GAZE: f32 = 0.45;
/// or whose opening differs by this share from the last frame's or from the other eye's.
const MAX_STEADY_CHANGE: f32 = 0.15;

/// A glance to the side is not believed at the first correlation with the scan's eye, and wholly at the
/// second.
const GLANCE_CORRELATIONS: [f32; 2] = [0.94, 0.84];
/// The same for a blink.
const BLINK_CORRELATIONS: [f32; 2] = [0.9, 0.75];
/// The network runs again when the eye's correlation with its last input falls below this,
const MIN_UNCHANGED_CORRELATION: f32 = 0.95;
/// or after this long.
const MAX_MEASUREMENT_AGE_S: f64 = 0.32;

/// One eye of the visitor: its shape at rest, and its last measurement.
struct Eye {
    /// In the order of [`crate::landmarks::index::Eye::rim`].
    rim: [Vec3; 16],
    iris: Vec3,
    opening: f32,
    patch: EyePatch,
    /// How long it has been open, if it was shut in the scan.
    open_s: f32,
    last: Option<Measurement>,
}

/// What the network found, and the picture of the eye that it saw.
struct Measurement {
    time_s: f64,
    /// Whether it may stand for a later frame in which the eye looks the same.
    is_reusable: bool,
    patch: EyePatch,
    opening: f32,
    iris_m: Option<Vec2>,
}

/// One eye in one frame.
#[derive(Clone, Copy, Default)]
struct EyeReading {
    /// The opening, as a share of the one at rest.
    ratio: f32,
    /// How far the iris is from its place at rest.
    iris_m: Option<Vec2>,
    /// From 0 to 1: how well the camera sees it.
    trust: f32,
}

/// Follows the visitor's eyes.
pub struct EyeTracker {
    /// The right eye, then the left.
    eyes: [Eye; 2],
    range: GazeRange,
    /// The sines of the eyes' turn to the left and up. It is kept through a blink.
    gaze: Vec2,
}

impl EyeTracker {
    pub fn new(rig: &FaceRig, scan: &FaceScan, template: &FaceTemplate) -> Self {
        let eyes = [0, 1].map(|side| {
            let mut rim = [Vec3::ZERO; 16];
            rim.iter_mut()
                .zip(EYES[side].rim())
                .for_each(|(point, mark)| *point = scan.landmarks[mark]);
            let iris = scan
                .irises
                .and_then(|irises| irises[side])
                .unwrap_or(centroid(middles_of_lids(&rim)));
            let is_shut = scan.irises.is_some_and(|irises| irises[side].is_none());
            let opening = if is_shut { 0.0 } else { opening(&rim) };
            let patch = EyePatch::scanned(&template.eyes[side]);
            Eye { rim, iris, opening, patch, open_s: 0.0, last: None }
        });
        Self { eyes, range: rig.gaze, gaze: Vec2::ZERO }
    }

    /// The weights of the eyes' blendshapes in the next frame.
    pub fn observe(
        &mut self,
        template: &FaceTemplate,
        landmarker: &Landmarker,
        frame: &Frame,
        fit: &FaceFit,
        elapsed_s: f32,
    ) -> Expression {
        let mut readings = [EyeReading::default(); 2];
        for (side, reading) in readings.iter_mut().enumerate() {
            *reading =
                self.eyes[side].read(&template.eyes[side], landmarker, frame, fit, elapsed_s);
        }
        let pixel_m = fit.picture_from_face.translation.z / frame.calibration.colour.focal_px.x;
        let error_m = IRIS_ERROR_M.max(IRIS_ERROR_PX * pixel_m)
            + IRIS_ERROR_PER_TURN_M * fit.head.toward_camera().truncate().length();
        self.follow_gaze(&readings, error_m);
        let (Vec2 { x, y }, range) = (self.gaze, self.range);
        let pairs = [
            ([EyeLookOutLeft, EyeLookInRight], x / range.sideways),
            ([EyeLookInLeft, EyeLookOutRight], -x / range.sideways),
            ([EyeLookUpLeft, EyeLookUpRight], y / range.up),
            ([EyeLookDownLeft, EyeLookDownRight], -y / range.down),
        ];
        let pairs = pairs
            .into_iter()
            .flat_map(|(pair, weight)| pair.map(|one| (one, weight.clamp(0.0, 1.0))));
        let mut expression = Expression::from_iter(pairs);

        let open = 1.0 - LOOK_DOWN_CLOSING * expression[EyeLookDownLeft];
        let own = readings.map(|reading| blink(reading.ratio / open));
        for (side, blendshape) in [EyeBlinkRight, EyeBlinkLeft].into_iter().enumerate() {
            let other = own[1 - side] * readings[1 - side].trust;
            expression[blendshape] = other + (own[side] - other) * readings[side].trust;
        }
        expression
    }

    /// Both eyes look the same way, so they are averaged. `error_m` is that of an iris's place.
    fn follow_gaze(&mut self, readings: &[EyeReading; 2], error_m: f32) {
        let (mut sum_m, mut trust) = (Vec2::ZERO, 0.0);
        let widest = readings[0].ratio.max(readings[1].ratio).min(1.0);
        let is_open = |reading: &&EyeReading| {
            blink(reading.ratio) < MAX_BLINK_FOR_GAZE && widest - reading.ratio < MAX_STEADY_CHANGE
        };
        for reading in readings.iter().filter(is_open) {
            if let Some(iris_m) = reading.iris_m {
                (sum_m, trust) = (sum_m + iris_m * reading.trust, trust + reading.trust);
            }
        }
        if readings.iter().all(|reading| reading.trust == 0.0) {
            self.gaze = Vec2::ZERO;
        } else if trust > 0.0 {
            let errors = sum_m / trust / error_m;
            self.gaze = sum_m / trust / EYE_RADIUS_M
                * errors.map(|errors| smoothstep(GLANCE_ERRORS[0], GLANCE_ERRORS[1], errors.abs()));
        }
    }
}

impl Eye {
    fn read(
        &mut self,
        cells: &[Cell],
        landmarker: &Landmarker,
        frame: &Frame,
        fit: &FaceFit,
        elapsed_s: f32,
    ) -> EyeReading {
        let toward_camera = fit.head.toward_camera();
        let turned_away = -toward_camera.x * self.iris.x.signum();
        let trust = smoothstep(FAR_EYE_TURNS[1], FAR_EYE_TURNS[0], turned_away)
            * smoothstep(PROFILE_TURNS[1], PROFILE_TURNS[0], toward_camera.truncate().length());
        let is_hidden = |point: &Vec3| fit.head.is_hidden(point + toward_camera * GLASSES_M);
        if trust == 0.0 || self.rim.iter().any(is_hidden) {
            return EyeReading::default();
        }
        let sampler = Sampler::new(frame, fit.picture_from_face);
        let patch = EyePatch::seen(cells, &sampler);
        let like_scan = patch.correlation(&self.patch);
        let last = self.last.take();
        let last_opening = last.as_ref().map(|last| last.opening);
        let is_current = |last: &Measurement| {
            last.is_reusable
                && (0.0..MAX_MEASUREMENT_AGE_S).contains(&(frame.time_s - last.time_s))
                && patch.correlation(&last.patch) > MIN_UNCHANGED_CORRELATION
        };
        let now = match last.filter(is_current) {
            Some(last) => last,
            None => self.measure(landmarker, frame, fit, patch),
        };
        let Measurement { opening, iris_m, .. } = now;
        if !opening.is_finite() {
            return EyeReading::default();
        }
        // A moving lid drags the network's iris with it, so the eye is then measured again.
        let is_steady = last_opening.is_none_or(|last| {
            (opening - last).abs() < MAX_STEADY_CHANGE * self.opening.max(MIN_OPEN)
        });
        self.last = Some(Measurement { is_reusable: is_steady, ..now });
        if toward_camera.truncate().length() < MAX_ADAPTED_TURN {
            self.adapt(opening, elapsed_s);
        }
        if self.opening < MIN_OPEN {
            return EyeReading { ratio: 1.0, iris_m: None, trust };
        }
        // The network errs at some angles. An eye that looks as it did in the scan has not moved.
        let changed =
            |correlations: [f32; 2]| smoothstep(correlations[0], correlations[1], like_scan);
        let iris_m = iris_m.filter(|_| is_steady).map(|iris_m| {
            let is_shown = eye_patch::shows_glance(
                cells,
                |point| sampler.brightness(point),
                self.iris,
                iris_m.x,
            );
            iris_m * Vec2::new(changed(GLANCE_CORRELATIONS) * is_shown, 1.0)
        });
        EyeReading {
            ratio: 1.0 + (opening / self.opening - 1.0) * changed(BLINK_CORRELATIONS),
            iris_m,
            trust,
        }
    }

    fn measure(
        &self,
        landmarker: &Landmarker,
        frame: &Frame,
        fit: &FaceFit,
        patch: EyePatch,
    ) -> Measurement {
        let lens = &frame.calibration.colour;
        let [outer, inner] = [0, 1]
            .map(|corner| lens.project(fit.picture_from_face.transform_point3(self.rim[corner])));
        let found = landmarker.eye(&frame.colour, outer, inner);
        let face_from_picture = fit.picture_from_face.inverse();
        let camera = Vec3::from(face_from_picture.translation);
        let on_face = |pixel: Vec2, near: Vec3| {
            let ray = face_from_picture.transform_vector3(lens.ray(pixel));
            camera + ray * (near.z - camera.z) / ray.z
        };
        let rim = std::array::from_fn(|mark| on_face(found.rim[mark], self.rim[mark]));
        let corners_m = rim[0].midpoint(rim[1]).x - self.rim[0].midpoint(self.rim[1]).x;
        let offset_m = |pixel: Vec2| {
            let offset_m = (on_face(pixel, self.iris) - self.iris).truncate();
            // It has moved no further across the face than it has between the corners.
            let between_m = (offset_m.x - corners_m) * BETWEEN_CORNERS_GAIN;
            offset_m.with_x(offset_m.x.min(between_m.max(0.0)).max(between_m.min(0.0)))
        };
        Measurement {
            time_s: frame.time_s,
            is_reusable: true,
            patch,
            opening: opening(&rim),
            iris_m: found.iris.map(offset_m),
        }
    }

    /// Learns the opening at rest.
    fn adapt(&mut self, opening: f32, elapsed_s: f32) {
        if self.opening < MIN_OPEN {
            self.open_s = if opening > SURELY_OPEN { self.open_s + elapsed_s } else { 0.0 };
            if self.open_s > SURELY_OPEN_S {
                self.iris.y +=
                    IRIS_HEIGHT * (opening - self.opening) * self.rim[0].distance(self.rim[1]);
                self.opening = opening;
            }
        } else if opening > MIN_ADAPTED_RATIO * self.opening {
            let adapted = self.opening + (opening - self.opening) * elapsed_s / REST_ADAPTATION_S;
            self.opening = adapted.max(MIN_OPEN);
        }
    }
}

/// The middle of the upper lid and of the lower one.
fn middles_of_lids(rim: &[Vec3; 16]) -> [Vec3; 2] {
    [4..7, 11..14].map(|middle| centroid(rim[middle].iter().copied()))
}

fn opening(rim: &[Vec3; 16]) -> f32 {
    let [upper, lower] = middles_of_lids(rim);
    (upper.y - lower.y) / rim[0].distance(rim[1])
}

/// The weight of a blink, from the opening as a share of the one at rest.
fn blink(ratio: f32) -> f32 {
    ((BLINK_RATIOS[0] - ratio) / (BLINK_RATIOS[0] - BLINK_RATIOS[1])).clamp(0.0, 1.0)
}
