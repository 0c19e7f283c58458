//! Decides whether a scanned visitor is still there, also while their face cannot be seen.
//!
//! People turn to a friend, or hold a phone up to the code. As long as their place has not been empty
//! since their face was last known, nobody else can have taken it.

use glam::{Vec2, Vec3};

use crate::capture::Frame;
use crate::kiosk::flow::Presence;
use crate::mirror::Sighting;

/// A face may be out of sight for this long. After that, what is in its place may be a coat.
const LONGEST_UNSEEN_S: f64 = 20.0;
/// The place of a head and a chest, from the nose tip: half its width, and how far it reaches up and down.
const PLACE_M: [f32; 3] = [0.12, 0.08, 0.25];
/// How far that place reaches behind the nose.
const PLACE_DEPTH_M: f32 = 0.3;
/// It is taken if this share of a grid of rays through it meet something.
const LEAST_TAKEN_SHARE: f32 = 0.25;
const RAYS_PER_SIDE: u32 = 12;

#[derive(Default)]
pub struct PresenceWatch {
    /// When the visitor's face was last known, and where its nose was. None once the place has emptied.
    last_known: Option<(f64, Vec3)>,
}

impl PresenceWatch {
    /// From the time of the scan's last frame, and where that shows the nose.
    pub fn new(last_known: Option<(f64, Vec3)>) -> Self {
        Self { last_known }
    }

    /// None while the visitor's face is hidden and their place is still taken, unless that `needs_face`.
    pub fn judge(
        &mut self,
        sighting: &Sighting,
        frame: &Frame,
        needs_face: bool,
    ) -> Option<Presence> {
        match sighting {
            Sighting::Visitor(pose) => {
                self.last_known = Some((frame.time_s, pose.nose_m));
                Some(Presence::Visitor)
            }
            Sighting::Stranger => {
                self.last_known = None;
                Some(Presence::Stranger)
            }
            Sighting::Nobody | Sighting::Unsure => {
                self.last_known.take_if(|(known_s, nose_m)| {
                    frame.time_s - *known_s > LONGEST_UNSEEN_S || !is_taken(frame, *nose_m)
                });
                (needs_face || self.last_known.is_none()).then_some(Presence::Nobody)
            }
        }
    }
}

fn is_taken(frame: &Frame, nose_m: Vec3) -> bool {
    let [across_m, up_m, down_m] = PLACE_M;
    let lens = &frame.calibration.colour;
    let pixels = (0..RAYS_PER_SIDE * RAYS_PER_SIDE).map(|ray| {
        let share = Vec2::new((ray % RAYS_PER_SIDE) as f32, (ray / RAYS_PER_SIDE) as f32)
            / (RAYS_PER_SIDE - 1) as f32;
        let offset_m =
            Vec2::new(-across_m, -up_m) + share * Vec2::new(2.0 * across_m, up_m + down_m);
        lens.project(nose_m + offset_m.extend(0.0))
    });
    let in_view = pixels
        .filter(|pixel| pixel.cmpge(Vec2::ZERO).all() && pixel.cmplt(lens.size.as_vec2()).all());
    let is_near = |pixel: &Vec2| {
        frame.lift(*pixel, nose_m.z).is_some_and(|point| point.z < nose_m.z + PLACE_DEPTH_M)
    };
    in_view.clone().filter(is_near).count() as f32 > LEAST_TAKEN_SHARE * in_view.count() as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::demo::{self, Moment};
    use crate::mirror::FacePose;

    #[test]
    fn hidden_face_is_waited_for_only_while_its_place_stays_taken() {
        let nose_m = Moment::IN_PLACE.place_m;
        let moments = [Moment::turned(80.0, 0.0), Moment::at(Vec3::new(2.0, 0.0, 0.6))];
        let frames =
            Vec::from_iter(demo::for_tests(&Default::default(), moments).map(Result::unwrap));
        let [turned_away, empty] = &frames[..] else { panic!() };
        let later = Frame { time_s: 30.0, ..turned_away.clone() };
        let known = Sighting::Visitor(FacePose {
            angles: Default::default(),
            nose_m,
            expression: Default::default(),
        });
        let after_visitor = |steps: &[(Sighting, &Frame)], needs_face| {
            let mut watch = PresenceWatch::default();
            assert_eq!(watch.judge(&known, turned_away, needs_face), Some(Presence::Visitor));
            steps.iter().fold(None, |_, (sighting, frame)| watch.judge(sighting, frame, needs_face))
        };
        let gone = Some(Presence::Nobody);
        assert_eq!(after_visitor(&[(Sighting::Nobody, turned_away)], false), None);
        assert_eq!(after_visitor(&[(Sighting::Nobody, turned_away)], true), gone);
        assert_eq!(after_visitor(&[(Sighting::Unsure, &later)], false), gone);
        assert_eq!(
            after_visitor(&[(Sighting::Nobody, empty), (Sighting::Unsure, turned_away)], false),
            gone
        );
        assert_eq!(
            after_visitor(
                &[(Sighting::Stranger, turned_away), (Sighting::Unsure, turned_away)],
                false
            ),
            gone
        );
    }
}
