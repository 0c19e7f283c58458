//! Watches the landmarks during a scan: for blinks, and to place them on the finished face.

use glam::{Affine3A, Vec3};

use super::anatomy::Anatomy;
use super::relief::RadialHeightField;
use super::views::bearing_deg;
use crate::capture::Frame;
use crate::landmarks::{Face, LandmarkError, Landmarker};
use crate::mesh::{centroid, quantile};

/// Between two looks, until there are enough sightings and during a blink;
const WATCHFUL_S: f64 = 0.09;
/// and otherwise. A blink that slips between two is outvoted, as the eyes are painted only from a
/// frame that was looked at.
const USUAL_S: f64 = 0.19;
/// Further round, the network cannot see both eyes.
const MAX_BEARING_DEG: f32 = 30.0;
/// Eyes open less than this share of their usual opening are blinking.
const BLINK: f32 = 0.6;
/// The usual opening is the median of this many of the first.
const MAX_OPENINGS: usize = 100;
/// The landmarks are averaged over this many of the most frontal sightings.
const MAX_SIGHTINGS: usize = 8;

#[derive(Default)]
pub struct Features {
    next_s: f64,
    openings: Vec<f32>,
    sightings: Vec<Sighting>,
    /// When they were last looked at.
    pub blinking: bool,
}

/// In the head's frame.
struct Sighting {
    camera: Vec3,
    points: Vec<Vec3>,
    /// How far from the front it was taken, with a penalty for a blink or a moved jaw.
    fault: f32,
}

impl Features {
    /// Looks at the frame if it is time to, and then returns how far the eyes are open.
    pub fn watch(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
        anatomy: &Anatomy,
        colour_from_head: Affine3A,
        jaw_moved: bool,
    ) -> Result<Option<f32>, LandmarkError> {
        let away_deg = bearing_deg(colour_from_head).length();
        if away_deg > MAX_BEARING_DEG {
            self.blinking = false;
            return Ok(None);
        } else if frame.time_s < self.next_s {
            return Ok(None);
        }
        self.next_s = frame.time_s + WATCHFUL_S;
        let project = |point: &Vec3| {
            frame.calibration.colour.project(colour_from_head.transform_point3(*point))
        };
        let expected: Vec<_> = anatomy.landmarks.iter().map(project).collect();
        let Some(marks) = landmarker.near(&frame.colour, &expected)? else { return Ok(None) };

        let face = Face::lift(frame, &marks);
        let opening = face.eye_opening();
        if self.openings.len() < MAX_OPENINGS {
            self.openings.push(opening);
        }
        self.blinking = quantile(self.openings.iter().copied(), 0.5)
            .is_some_and(|usual| opening < BLINK * usual);

        let head_from_colour = colour_from_head.inverse();
        self.sightings.push(Sighting {
            camera: head_from_colour.translation.into(),
            points: face
                .points
                .iter()
                .map(|point| head_from_colour.transform_point3(*point))
                .collect(),
            fault: away_deg + if self.blinking || jaw_moved { MAX_BEARING_DEG } else { 0.0 },
        });
        self.sightings.sort_by(|a, b| a.fault.total_cmp(&b.fault));
        self.sightings.truncate(MAX_SIGHTINGS);
        if self.sightings.len() == MAX_SIGHTINGS && !self.blinking {
            self.next_s = frame.time_s + USUAL_S;
        }
        Ok(Some(opening))
    }

    /// The landmarks where their rays meet the finished surface.
    pub fn place(&self, relief: &RadialHeightField, anatomy: &Anatomy) -> Vec<Vec3> {
        /// Sightings that are this much worse than the best are left out.
        const MARGIN: f32 = 8.0;
        let Some(best) = self.sightings.first() else { return anatomy.landmarks.clone() };
        let good = || self.sightings.iter().filter(|sighting| sighting.fault < best.fault + MARGIN);
        let place = |mark: usize| {
            centroid(good().map(|Sighting { camera, points, .. }| {
                relief.meet(*camera, (points[mark] - *camera).normalize(), points[mark])
            }))
        };
        (0..anatomy.landmarks.len()).map(place).collect()
    }
}
