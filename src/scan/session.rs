//! A scan from its first usable frame on: tracks the head, and collects its shape and colour.
//!
//! Every frame is tracked, but only some are fused or kept, so that scanning keeps up with the
//! camera.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::anatomy::{Anatomy, MovedParts};
use super::bundle_adjustment::AdjustmentStage;
use super::coverage::{Cue, PORTRAIT_S};
use super::depth_patch::{DepthPatch, TrackedDepth};
use super::early_adjustment::PendingAdjustment;
use super::files::{self, FaceScan};
use super::fusion::Fusion;
use super::height_field::RadialHeightField;
use super::icp::{self, IcpAlignment};
use super::jaw::JawObserver;
use super::landmark_observer::LandmarkObserver;
use super::reconstruction::Reconstruction;
use super::report::{ScanMeasurements, ScanReport};
use super::views::{ViewSelector, bearing_deg};
use super::{HEAD_MIDDLE_M, Outcome, Progress, bundle_adjustment, eyes, projection};
use crate::appearance::{AppearanceMeasurement, Snapshots};
use crate::capture::Frame;
use crate::landmarks::{Face, Landmarker, face_frame};
use crate::mesh::Surface;

/// A lost head is searched for within this distance of where it was. A face further away is someone
/// else's.
const RELOCALISATION_RADIUS_M: f32 = 0.25;
/// The visitor is not told about a loss of tracking that is shorter than this.
const LOST_AFTER_S: f64 = 0.4;
/// If the head is lost for this long, the visitor has left.
const GONE_AFTER_S: f64 = 2.5;
/// If the head has been lost for this long when the frames end, the visitor has also left.
const GONE_AT_END_S: f64 = 0.5;
/// After this many tracked frames the head is the visitor's, and no other face may take its place.
const ESTABLISHED_FRAMES: usize = 10;
/// A head was still arriving if it comes this much nearer to the best place: in the first moment, or at
/// any time before it has turned.
const ARRIVING_M: [f32; 2] = [0.03, 0.15];
/// The point that a head turns about, in its own frame.
const NECK_M: Vec3 = Vec3::new(0.0, -0.03, -0.12);
/// A frame is fused if this long has passed since the last fused one. Not all are, because fusing
/// takes longer than tracking, and neighbouring frames measure much the same.
const FUSE_AFTER_S: f64 = 0.05;
/// A frame is also fused if the face has moved this far since the last fused one.
const FUSE_AFTER_M: f32 = 0.008;
/// If the head has not turned after this long, every frame is fused, because only more frames can
/// then improve the scan.
const UNTURNED_AFTER_S: f64 = 2.0;
/// This many frames at the start are all fused, because they may be the only ones before the
/// visitor talks.
const FIRST_FRAMES: usize = 16;
/// A frame becomes a keyframe if the face is this far from its place in every other keyframe.
const KEYFRAME_SPACING_M: f32 = 0.005;
/// This is twice what the requested turns need. Each keyframe takes a third of a megabyte.
const MAX_KEYFRAMES: usize = 96;

/// The state of a scan that has found its face.
pub struct ScanSession {
    fusion: Fusion,
    /// Frames with well-separated poses, for bundle adjustment.
    keyframes: Vec<TrackedDepth>,
    views: ViewSelector,
    snapshots: Snapshots,
    landmark_observer: LandmarkObserver,
    jaw_observer: JawObserver,
    /// From when the head has turned to both sides.
    early_adjustment: Option<PendingAdjustment>,
    figures: ScanMeasurements,
    first_bearing_deg: Vec2,
    /// The best place for the neck, and how far from there it was in the first frame.
    best_place_m: Vec3,
    first_from_best_m: f32,
    /// The last pose that was found.
    depth_from_head: Affine3A,
    /// The change of pose in the last frame, which predicts the next (a constant-velocity model).
    motion: Affine3A,
    /// The time and pose of the last frame that was fused.
    fused: (f64, Affine3A),
    /// The time of the first frame.
    began_s: f64,
    /// The time of the last frame in which the head was found.
    found_s: f64,
    /// The time of the latest frame.
    now_s: f64,
}

impl ScanSession {
    /// Starts from a frame with a frontal face, which defines the head's frame.
    pub fn begin(frame: &Frame, face: &Face) -> Self {
        let depth_from_colour = frame.calibration.colour_from_depth.inverse();
        let depth_from_head = depth_from_colour * face.colour_from_face;
        let mut fusion = Fusion::new(Anatomy::of(face));
        let patch = patch(frame, &fusion, depth_from_head);
        let landmarks = face.points.iter().map(|point| depth_from_colour.transform_point3(*point));
        let on_face: Vec<Vec2> = landmarks
            .filter(|point| patch.depth_toward(*point).is_some_and(|z| (z - point.z).abs() < 0.003))
            .map(|point| patch.lens.project(point))
            .collect();
        fusion
            .add(&TrackedDepth { patch, depth_from_head, moved: MovedParts::default() }, &on_face);
        let best_place_m = Vec3::Z * (frame.calibration.best_distance_m() - NECK_M.z);
        Self {
            fusion,
            keyframes: Vec::new(),
            views: ViewSelector::default(),
            snapshots: Snapshots::default(),
            landmark_observer: LandmarkObserver::new(face),
            jaw_observer: JawObserver::default(),
            early_adjustment: None,
            figures: ScanMeasurements::default(),
            first_bearing_deg: bearing_deg(depth_from_head),
            best_place_m,
            first_from_best_m: depth_from_head.transform_point3(NECK_M).distance(best_place_m),
            depth_from_head,
            motion: Affine3A::IDENTITY,
            fused: (frame.time_s, depth_from_head),
            began_s: frame.time_s,
            found_s: frame.time_s,
            now_s: frame.time_s,
        }
    }

    /// Tracks the head in a frame, and keeps whatever is useful in it.
    pub fn push(&mut self, landmarker: &Landmarker, frame: &Frame) {
        self.now_s = frame.time_s;
        let Some((patch, alignment)) = self.find_head(landmarker, frame) else { return };
        (self.depth_from_head, self.found_s) = (alignment.depth_from_head, frame.time_s);

        let colour_from_head = frame.calibration.colour_from_depth * alignment.depth_from_head;
        let anatomy = &self.fusion.anatomy;
        let eye_opening =
            self.landmark_observer.observe(landmarker, frame, anatomy, colour_from_head);
        let are_lips_parted = eye_opening.is_some() && self.landmark_observer.lips_parted;
        if are_lips_parted {
            self.jaw_observer.note_parted_lips(frame.time_s);
        }
        let has_jaw_moved =
            self.jaw_observer.has_moved(alignment.jaw_movement, alignment.noise_m, frame.time_s);
        let moved = MovedParts {
            jaw: has_jaw_moved || are_lips_parted,
            eyelids: self.landmark_observer.blinking,
            lips: self.jaw_observer.have_lips_moved(frame.time_s),
        };
        let tracked = TrackedDepth { patch, depth_from_head: alignment.depth_from_head, moved };
        if self.is_worth_fusing(&tracked) {
            self.fusion.add(&tracked, &alignment.inlier_pixels);
            self.fused = (frame.time_s, tracked.depth_from_head);
        }
        let score = self.views.offer(frame, &self.fusion, &tracked, alignment.hidden, eye_opening);
        self.snapshots.offer(frame, tracked.depth_from_head, bearing_deg(colour_from_head), score);
        let is_new = self
            .keyframes
            .iter()
            .all(|kept| tracked.moved_from_m(&kept.depth_from_head) > KEYFRAME_SPACING_M);
        if is_new && self.keyframes.len() < MAX_KEYFRAMES {
            self.keyframes.push(tracked);
        }

        let figures = &mut self.figures;
        figures.tracked_frames += 1;
        figures.noise_mm +=
            (1000.0 * alignment.noise_m - figures.noise_mm) / figures.tracked_frames as f32;
        // Pitch is measured from the first frame, because the camera may be above a child or below
        // a tall adult.
        figures
            .turn_range
            .include(bearing_deg(alignment.depth_from_head) - Vec2::Y * self.first_bearing_deg.y);
        self.start_early_adjustment();
    }

    fn start_early_adjustment(&mut self) {
        let turn_range = &self.figures.turn_range;
        let is_due = turn_range.has_both_sides()
            && turn_range.next(self.found_s - self.began_s).0 != Cue::Done
            && bundle_adjustment::has_turned(&self.keyframes);
        if is_due && self.early_adjustment.is_none() {
            let (fusion, keyframes) = (self.fusion.clone(), self.keyframes.clone());
            self.early_adjustment =
                PendingAdjustment::start(fusion, keyframes, self.views.chosen());
        }
    }

    fn is_worth_fusing(&self, tracked: &TrackedDepth) -> bool {
        let (fused_s, fused_pose) = self.fused;
        let is_unturned = !bundle_adjustment::has_turned(&self.keyframes)
            && self.now_s - self.began_s > UNTURNED_AFTER_S;
        self.now_s - fused_s > FUSE_AFTER_S
            || tracked.moved_from_m(&fused_pose) > FUSE_AFTER_M
            || is_unturned
            || self.fusion.frames() < FIRST_FRAMES
    }

    /// Runs ICP from the predicted pose, then from the last pose. If both fail, it relocalises from
    /// the landmarks.
    fn find_head(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
    ) -> Option<(DepthPatch, IcpAlignment)> {
        let align_from = |guess: Affine3A| {
            let patch = patch(frame, &self.fusion, guess);
            icp::align(&self.fusion.surfels, &patch, guess, frame.calibration.best_distance_m())
                .map(|alignment| (patch, alignment))
        };
        let last = self.depth_from_head;
        let aligned = align_from(self.motion * last).or_else(|| align_from(last));
        self.motion = aligned.as_ref().map_or(Affine3A::IDENTITY, |(_, alignment)| {
            alignment.depth_from_head * last.inverse()
        });
        if aligned.is_some() {
            return aligned;
        }
        let marks = landmarker.search(&frame.colour)?;
        let guess = frame.calibration.colour_from_depth.inverse()
            * Face::lift(frame, &marks).colour_from_face;
        (guess.translation.distance(last.translation) < RELOCALISATION_RADIUS_M)
            .then(|| align_from(guess))
            .flatten()
    }

    /// Whether the first frame caught someone who was still walking up. So far away a face is too noisy
    /// to track: it is lost, or it slips round and the whole scan is then lopsided.
    pub fn is_false_start(&self) -> bool {
        let is_lost = self.now_s - self.found_s > LOST_AFTER_S;
        let from_best_m = self.depth_from_head.transform_point3(NECK_M).distance(self.best_place_m);
        let nearer_m = self.first_from_best_m - from_best_m;
        (is_lost && self.figures.tracked_frames < ESTABLISHED_FRAMES)
            || (nearer_m > ARRIVING_M[0] && self.now_s - self.began_s < PORTRAIT_S)
            || (nearer_m > ARRIVING_M[1] && self.figures.turn_range.share_across() < 0.5)
    }

    /// Whether the visitor has left.
    pub fn is_abandoned(&self) -> bool {
        self.now_s - self.found_s > GONE_AFTER_S
    }

    /// The state of the scan after `frame`, which must be the last one that was pushed.
    pub fn progress(&self, frame: &Frame) -> Progress {
        /// The weight from which a surfel is shown as well measured.
        const WELL_MEASURED: f32 = 12.0;
        let (cue, done) = self.figures.turn_range.next(self.found_s - self.began_s);
        if self.now_s - self.found_s > LOST_AFTER_S {
            return Progress { cue: Cue::ComeBack, done, covered: Vec::new() };
        }
        let colour_from_head = frame.calibration.colour_from_depth * self.depth_from_head;
        let covered = icp::facing(&self.fusion.surfels, self.depth_from_head).map(|surfel| {
            let pixel =
                frame.calibration.colour.project(colour_from_head.transform_point3(surfel.point));
            (pixel, (surfel.weight / WELL_MEASURED).min(1.0))
        });
        Progress { cue, done, covered: covered.collect() }
    }

    /// The landmarks in the head's frame, and where `frame` shows each. It must be the last frame that
    /// was pushed. None if the head was not found in it.
    pub fn landmarks_in(&self, frame: &Frame) -> Option<(&[Vec3], Vec<Vec2>)> {
        let colour_from_head = frame.calibration.colour_from_depth * self.depth_from_head;
        let landmarks = &self.fusion.anatomy.landmarks;
        let project = |point: &Vec3| {
            frame.calibration.colour.project(colour_from_head.transform_point3(*point))
        };
        (self.found_s == self.now_s)
            .then(|| (&landmarks[..], landmarks.iter().map(project).collect()))
    }

    /// Builds the face. `frames` is the number that were read, including those before the session
    /// began.
    pub fn finish(mut self, landmarker: &Landmarker, frames: usize) -> Outcome {
        let mut views = self.views.chosen();
        let has_turned = bundle_adjustment::has_turned(&self.keyframes);
        let mut height_field = RadialHeightField::of(&self.fusion, has_turned);
        let figures = ScanMeasurements {
            frames,
            fused_frames: self.fusion.frames(),
            views: views.len(),
            coverage_pct: coverage_pct(&height_field),
            left_after_s: (self.now_s - self.found_s > GONE_AT_END_S)
                .then_some(self.found_s - self.began_s),
            ..self.figures
        };
        if let Some(refusal) = figures.refusal() {
            return Outcome { scan: Err(refusal), report: ScanReport::on(figures) };
        }

        let early = self.early_adjustment.and_then(PendingAdjustment::wait);
        if let Some(early) = &early {
            early.apply(&mut self.fusion, &mut height_field, &mut self.keyframes, &mut views);
        }
        let stage = if early.is_some() { AdjustmentStage::Late } else { AdjustmentStage::Whole };
        let (bias, light) = early.map(|early| (early.bias, early.light)).unzip();
        let mut face = Reconstruction::new(&self.fusion, height_field, views, light);
        if has_turned {
            face.adjust(
                &mut self.fusion,
                &mut self.keyframes,
                &mut bias.unwrap_or_default(),
                stage,
            );
            face.refine(figures.noise_mm / 1000.0);
        }
        let (height_field, portrait) = (&face.height_field, &face.views[0]);
        let mut landmarks =
            self.landmark_observer.place(height_field, &self.fusion.anatomy, &portrait.calibration);
        let irises = eyes::place(landmarker, portrait, height_field, &mut landmarks);
        let ((texture, conditions), mut mesh) =
            rayon::join(|| face.paint(&landmarks, irises), || height_field.mesh());

        let head_from_face = final_face_frame(&mesh.positions, &landmarks);
        mesh.transform(head_from_face.inverse());
        let in_face = |point: Vec3| head_from_face.inverse().transform_point3(point);
        let landmarks = Vec::from_iter(landmarks.into_iter().map(in_face));
        let irises = irises.map(|iris| iris.map(in_face));
        let surface =
            Surface { name: files::NAME.into(), mesh, texture: Arc::new(texture), cut_out: false };
        let snapshots = &self.snapshots;
        let appearance = AppearanceMeasurement {
            face: &surface,
            landmarks: &landmarks,
            irises,
            snapshots,
            head_from_face,
        }
        .run();
        let scan = FaceScan { surface, landmarks, irises: Some(irises), appearance };
        let report = ScanReport::on(ScanMeasurements { conditions: Some(conditions), ..figures });
        Outcome { scan: Ok(scan), report }
    }
}

fn patch(frame: &Frame, fusion: &Fusion, depth_from_head: Affine3A) -> DepthPatch {
    DepthPatch::around(
        frame,
        depth_from_head.transform_point3(HEAD_MIDDLE_M),
        fusion.anatomy.radius_m(),
    )
}

fn coverage_pct(height_field: &RadialHeightField) -> f32 {
    /// The sines of the angles from the nose within which a face lies: across, and up or down.
    const FACE: Vec2 = Vec2::new(0.94, 0.7);
    let on_face = |node: &usize| {
        let direction = projection::direction(height_field.measured.place_of(*node).as_vec2());
        direction.z > 0.0 && (direction.truncate() / FACE).length() < 1.0
    };
    let face = || (0..height_field.measured.len()).filter(on_face);
    100.0 * face().filter(|&node| height_field.measured[node]).count() as f32
        / face().count() as f32
}

/// The face's frame from its final landmarks, with the origin moved to the foremost point of the
/// nose.
fn final_face_frame(surface: &[Vec3], landmarks: &[Vec3]) -> Affine3A {
    const NOSE_RADIUS_M: f32 = 0.012;
    let head_from_face = face_frame(landmarks);
    let marked = Vec3::from(head_from_face.translation);
    let forward = Vec3::from(head_from_face.z_axis);
    let nose = surface.iter().filter(|point| point.distance(marked) < NOSE_RADIUS_M);
    let tip = nose.max_by(|a, b| a.dot(forward).total_cmp(&b.dot(forward))).unwrap_or(&marked);
    Affine3A { translation: (*tip).into(), ..head_from_face }
}
