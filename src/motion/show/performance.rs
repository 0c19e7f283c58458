//! A playlist as one character performs it: one clip that loops, and the cues that go with it.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::Show;
use super::cues::{CameraCue, Cues, Lighting};
use crate::character::Expression;
use crate::motion::blend::smoothed;
use crate::motion::body::{BodyPart, JointMap};
use crate::motion::library::{FRAME_S, Library};
use crate::motion::{Clip, MotionError, Skeleton, clearance};
use crate::sway::Collider;

/// The limit on a playlist's length, which is far more than anyone would watch.
const MAX_PLAYLIST_SHOWS: usize = 20;
/// A camera follows the mean of the head, or of the hips, over this long before and after the moment.
/// It would otherwise take the bounce out of a dance and put it into the backdrop.
const HEAD_FOLLOWING_S: f32 = 0.4;
const HIPS_FOLLOWING_S: f32 = 0.9;
/// In forearm lengths.
const HAND_LENGTH: f32 = 0.75;

#[derive(Clone)]
pub struct Performance {
    pub clip: Clip,
    /// The greatest height of a fingertip.
    pub reach_m: f32,
    /// When each show starts, and its cues.
    shows: Vec<(f32, Arc<Cues>)>,
    /// For each frame: how far the head and the hips are from their places in the stance, smoothed.
    followed_m: [Vec<Vec3>; 2],
}

impl Performance {
    /// Performs the shows one after another. In its rest pose, the `skeleton` must face +Z with its
    /// soles at y = 0. The same seed gives the same motion.
    pub fn of(
        shows: &[&Show],
        skeleton: &Skeleton,
        library: &Library,
        seed: u64,
    ) -> Result<Self, MotionError> {
        if !(1..=MAX_PLAYLIST_SHOWS).contains(&shows.len()) {
            return Err(MotionError::PlaylistLength(MAX_PLAYLIST_SHOWS));
        }
        let perform = |(index, show): (usize, &&Show)| {
            show.perform(skeleton, library, seed.wrapping_add(index as u64))
        };
        let mut clips = shows.par_iter().enumerate().map(perform).collect::<Result<Vec<_>, _>>()?;
        let mut clip = clips.remove(0);
        let mut starts = vec![(0.0, shows[0].cues.clone())];
        for (next, show) in clips.into_iter().zip(&shows[1..]) {
            starts.push((clip.duration_s(), show.cues.clone()));
            // Each begins with the pose on which the last ended.
            clip.poses.extend(next.poses.into_iter().skip(1));
        }
        let joint_map = JointMap::of(skeleton)?;
        let followed = [(BodyPart::Head, HEAD_FOLLOWING_S), (BodyPart::Hips, HIPS_FOLLOWING_S)];
        let followed_m = followed.map(|(part, following_s)| {
            let position_m = |pose| skeleton.model_transform(pose, joint_map[part]).0;
            let standing_m = position_m(&clip.poses[0]);
            let path_m = clip.poses.iter().map(|pose| position_m(pose) - standing_m);
            smoothed(&Vec::from_iter(path_m), (following_s / FRAME_S) as usize)
        });
        let heights_m = clip.poses.iter().step_by(4).flat_map(|pose| {
            BodyPart::ARMS.map(|[_, elbow, wrist]| {
                let height_m = |part| skeleton.model_transform(pose, joint_map[part]).0.y;
                height_m(wrist) + HAND_LENGTH * (height_m(wrist) - height_m(elbow))
            })
        });
        Ok(Self { reach_m: heights_m.fold(0.0, f32::max), clip, shows: starts, followed_m })
    }

    /// Moves the arms as little as keeps them out of a character's body and clothes.
    pub fn keep_arms_clear(
        &mut self,
        skeleton: &Skeleton,
        obstacles: &[Collider],
    ) -> Result<(), MotionError> {
        clearance::apply(skeleton, obstacles, &mut self.clip)
    }

    /// When each show of the playlist starts.
    pub fn show_starts_s(&self) -> impl Iterator<Item = f32> {
        self.shows.iter().map(|(start_s, _)| *start_s)
    }

    /// The time of the pose that stands for the first show, if its file names one.
    pub fn picture_s(&self) -> Option<f32> {
        self.shows[0].1.picture_s
    }

    /// The time must be within the clip, as it must for the methods below.
    pub fn camera_at(&self, time_s: f32) -> CameraCue {
        let (cues, time_s) = self.cues_at(time_s);
        cues.camera_at(time_s)
    }

    pub fn lighting_at(&self, time_s: f32) -> Lighting {
        let (cues, time_s) = self.cues_at(time_s);
        cues.lighting_at(time_s)
    }

    /// The show's expression, and from 0 to 1 how much it takes the place of an idle one.
    pub fn face_at(&self, time_s: f32) -> (Expression, f32) {
        let (cues, time_s) = self.cues_at(time_s);
        cues.face_at(time_s)
    }

    /// How far a camera takes the head and the hips to be from their places in the stance.
    pub fn followed_m(&self, time_s: f32) -> [Vec3; 2] {
        let frame = time_s / FRAME_S;
        self.followed_m.each_ref().map(|path_m| {
            let at = |frame: f32| path_m[(frame as usize).min(path_m.len() - 1)];
            at(frame).lerp(at(frame + 1.0), frame.fract())
        })
    }

    fn cues_at(&self, time_s: f32) -> (&Cues, f32) {
        let begun = self.shows.partition_point(|(start_s, _)| *start_s <= time_s);
        let (start_s, cues) = &self.shows[begun.saturating_sub(1)];
        (cues, time_s - start_s)
    }
}
