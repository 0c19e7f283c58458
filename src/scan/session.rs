//! A scan from its first usable frame on: follows the head, and gathers its shape and colour.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::anatomy::{Anatomy, Moved};
use super::coverage::Cue;
use super::features::Features;
use super::files::{self, FaceScan};
use super::fuse::Fusion;
use super::layer::Layer;
use super::patch::{Patch, Shot};
use super::relief::RadialHeightField;
use super::report::{Figures, Report};
use super::track::{self, Fit};
use super::views::{Views, bearing_deg};
use super::{HEAD_MIDDLE_M, Outcome, Progress, adjust, chart, texture};
use crate::capture::Frame;
use crate::landmarks::{Face, LandmarkError, Landmarker, face_frame};
use crate::mesh::Surface;

/// A lost head is looked for this near to where it was. A face further off is someone else's.
const RECOVERY_REACH_M: f32 = 0.25;
/// A loss shorter than this is not worth troubling the visitor with.
const NOTICED_AFTER_S: f64 = 0.4;
/// A head that has been lost for this long has gone.
const GONE_AFTER_S: f64 = 2.5;
/// A head that is lost for this long when the frames end has gone too.
const GONE_AT_END_S: f64 = 0.5;
/// After this many frames the head is the visitor's, and no other face may take its place.
const FOLLOWED_FRAMES: usize = 10;
/// Fusing takes longer than tracking, and neighbouring frames tell much the same. A frame is fused
/// if this long has passed since the last that was,
const FUSE_AFTER_S: f64 = 0.05;
/// or the face has moved this far across the sensor,
const FUSE_AFTER_M: f32 = 0.008;
/// or the head has not turned in this long, so that more frames are all there is to gain from.
const UNTURNED_AFTER_S: f64 = 2.0;
/// So many are all fused, as they may be the only ones before the visitor talks.
const FIRST_FRAMES: usize = 16;
const KEYFRAME_SPACING_M: f32 = 0.005;
/// Twice what the turns that are asked for need. Each takes a third of a megabyte.
const MAX_KEYFRAMES: usize = 96;

pub struct Session {
    fusion: Fusion,
    /// Poses that lie well apart, from which to find the sensor's own error.
    keyframes: Vec<Shot>,
    views: Views,
    features: Features,
    figures: Figures,
    first_bearing_deg: Vec2,
    /// The last pose that was found, and how it differed from the frame before.
    depth_from_head: Affine3A,
    motion: Affine3A,
    /// The time and pose of the last frame that was fused.
    fused: (f64, Affine3A),
    /// The times of the first frame, the last in which the head was found, and the last of all.
    began_s: f64,
    found_s: f64,
    now_s: f64,
}

impl Session {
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
        fusion.add(&Shot { patch, depth_from_head, moved: Moved::default() }, &on_face);
        Self {
            fusion,
            keyframes: Vec::new(),
            views: Views::default(),
            features: Features::default(),
            figures: Figures::default(),
            first_bearing_deg: bearing_deg(depth_from_head),
            depth_from_head,
            motion: Affine3A::IDENTITY,
            fused: (frame.time_s, depth_from_head),
            began_s: frame.time_s,
            found_s: frame.time_s,
            now_s: frame.time_s,
        }
    }

    pub fn push(&mut self, landmarker: &Landmarker, frame: &Frame) -> Result<(), LandmarkError> {
        self.now_s = frame.time_s;
        let Some((patch, fit)) = self.find_head(landmarker, frame)? else { return Ok(()) };
        (self.depth_from_head, self.found_s) = (fit.depth_from_head, frame.time_s);

        let colour_from_head = frame.calibration.colour_from_depth * fit.depth_from_head;
        let anatomy = &self.fusion.anatomy;
        let eye_opening =
            self.features.watch(landmarker, frame, anatomy, colour_from_head, fit.jaw_moved)?;
        let moved = Moved { jaw: fit.jaw_moved, eyelids: self.features.blinking };
        let shot = Shot { patch, depth_from_head: fit.depth_from_head, moved };
        if self.is_worth_fusing(&shot) {
            self.fusion.add(&shot, &fit.agreeing);
            self.fused = (frame.time_s, shot.depth_from_head);
        }
        self.views.offer(frame, &self.fusion, &shot, fit.hidden, eye_opening);
        let is_new = self
            .keyframes
            .iter()
            .all(|kept| shot.moved_from_m(&kept.depth_from_head) > KEYFRAME_SPACING_M);
        if is_new && self.keyframes.len() < MAX_KEYFRAMES {
            self.keyframes.push(shot);
        }

        let figures = &mut self.figures;
        figures.tracked_frames += 1;
        figures.noise_mm +=
            (1000.0 * fit.noise_m - figures.noise_mm) / figures.tracked_frames as f32;
        // Nods count from where the head began, as the camera may be above a child or below a tall adult.
        figures
            .reach
            .include(bearing_deg(fit.depth_from_head) - Vec2::Y * self.first_bearing_deg.y);
        Ok(())
    }

    fn is_worth_fusing(&self, shot: &Shot) -> bool {
        let (fused_s, fused_pose) = self.fused;
        let is_unturned =
            !adjust::has_turned(&self.keyframes) && self.now_s - self.began_s > UNTURNED_AFTER_S;
        self.now_s - fused_s > FUSE_AFTER_S
            || shot.moved_from_m(&fused_pose) > FUSE_AFTER_M
            || is_unturned
            || self.fusion.frames() < FIRST_FRAMES
    }

    /// Tries where the head was heading, then where it was, then wherever a face is seen.
    fn find_head(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
    ) -> Result<Option<(Patch, Fit)>, LandmarkError> {
        let near = |guess: Affine3A| {
            let patch = patch(frame, &self.fusion, guess);
            track::align(&self.fusion.probes, &patch, guess).map(|fit| (patch, fit))
        };
        let last = self.depth_from_head;
        let followed = near(self.motion * last).or_else(|| near(last));
        self.motion = followed
            .as_ref()
            .map_or(Affine3A::IDENTITY, |(_, fit)| fit.depth_from_head * last.inverse());
        if followed.is_some() {
            return Ok(followed);
        }
        let Some(marks) = landmarker.search(&frame.colour)? else { return Ok(None) };
        let guess = frame.calibration.colour_from_depth.inverse()
            * Face::lift(frame, &marks).colour_from_face;
        Ok((guess.translation.distance(last.translation) < RECOVERY_REACH_M)
            .then(|| near(guess))
            .flatten())
    }

    /// Whether the head was lost before it was ever followed, as when the first frame caught someone
    /// walking up.
    pub fn is_false_start(&self) -> bool {
        self.figures.tracked_frames < FOLLOWED_FRAMES && self.now_s - self.found_s > NOTICED_AFTER_S
    }

    pub fn is_abandoned(&self) -> bool {
        self.now_s - self.found_s > GONE_AFTER_S
    }

    pub fn progress(&self, frame: &Frame) -> Progress {
        /// The weight from which a probe is shown as well measured.
        const WELL_MEASURED: f32 = 12.0;
        let (cue, done) = self.figures.reach.next(self.found_s - self.began_s);
        if self.now_s - self.found_s > NOTICED_AFTER_S {
            return Progress { cue: Cue::ComeBack, done, covered: Vec::new() };
        }
        let colour_from_head = frame.calibration.colour_from_depth * self.depth_from_head;
        let covered = track::facing(&self.fusion.probes, self.depth_from_head).map(|probe| {
            let pixel =
                frame.calibration.colour.project(colour_from_head.transform_point3(probe.point));
            (pixel, (probe.weight / WELL_MEASURED).min(1.0))
        });
        Progress { cue, done, covered: covered.collect() }
    }

    pub fn finish(mut self, frames: usize) -> Outcome {
        let mut views = self.views.finish();
        let relief = RadialHeightField::of(&self.fusion, adjust::has_turned(&self.keyframes));
        let mut layers = Layer::of_each(&relief, &self.fusion.anatomy, &views);
        let relief =
            adjust::adjust(&mut self.fusion, relief, &self.keyframes, &mut views, &mut layers);

        let report = Report::on(Figures {
            frames,
            fused_frames: self.fusion.frames(),
            views: views.len(),
            coverage_pct: coverage_pct(&relief),
            left_after_s: (self.now_s - self.found_s > GONE_AT_END_S)
                .then_some(self.found_s - self.began_s),
            brightness: views.first().map_or(0.0, |portrait| portrait.brightness),
            ..self.figures
        });
        if let Some(refusal) = report.refusal {
            return Outcome { scan: Err(refusal), report };
        }
        let anatomy = &self.fusion.anatomy;
        let (texture, (mut mesh, mut landmarks)) = rayon::join(
            || Arc::new(texture::paint(&relief, &views, &layers)),
            || (relief.mesh(), self.features.place(&relief, anatomy)),
        );
        let face_from_head = true_frame(&mesh.positions, &landmarks).inverse();
        mesh.transform(face_from_head);
        landmarks.iter_mut().for_each(|point| *point = face_from_head.transform_point3(*point));
        let surface = Surface { name: files::NAME.into(), mesh, texture, cut_out: false };
        Outcome { scan: Ok(FaceScan { surface, landmarks }), report }
    }
}

fn patch(frame: &Frame, fusion: &Fusion, depth_from_head: Affine3A) -> Patch {
    Patch::around(frame, depth_from_head.transform_point3(HEAD_MIDDLE_M), fusion.anatomy.reach_m())
}

fn coverage_pct(relief: &RadialHeightField) -> f32 {
    /// The sines of the angles from the nose within which a face lies: across, and up or down.
    const FACE: Vec2 = Vec2::new(0.94, 0.7);
    let on_face = |node: &usize| {
        let direction = chart::direction(relief.measured.place_of(*node).as_vec2());
        direction.z > 0.0 && (direction.truncate() / FACE).length() < 1.0
    };
    let face = || (0..relief.measured.len()).filter(on_face);
    100.0 * face().filter(|&node| relief.measured[node]).count() as f32 / face().count() as f32
}

/// The face's frame from its finished landmarks, moved to the foremost point of the nose.
fn true_frame(surface: &[Vec3], landmarks: &[Vec3]) -> Affine3A {
    const NOSE_RADIUS_M: f32 = 0.012;
    let head_from_face = face_frame(landmarks);
    let (marked, forward) =
        (Vec3::from(head_from_face.translation), Vec3::from(head_from_face.z_axis));
    let nose = surface.iter().filter(|point| point.distance(marked) < NOSE_RADIUS_M);
    let tip = nose.max_by(|a, b| a.dot(forward).total_cmp(&b.dot(forward))).unwrap_or(&marked);
    Affine3A { translation: (*tip).into(), ..head_from_face }
}
