//! Keeps textured legs honest: a foot on the floor does as it was keyed, and a planted one stays put.
//!
//! The floor is wherever the sketch's feet are lowest, so stairs get no footing above the first step.
//! Lengths here are in leg lengths, as a file's unit is not known.

use glam::Vec3;
use rayon::prelude::*;

use super::Clip;
use super::blend::ease;
use super::body::BodyPart;
use super::legs::{self, Foot};
use super::retarget::Rig;
use crate::mesh::quantile;

/// A foot leaves the floor between these heights. Sparse keys do not hold it any more exactly.
const LIFTING: [f32; 2] = [0.02, 0.07];
/// On the floor and slower than this a second, it is planted. A faster one is meant to glide.
const PLANTED_SPEED: f32 = 0.3;
/// A foot is never held further than this from where it was keyed.
const MAX_HOLD: f32 = 0.08;
/// How long a foot takes to go between its held place and its keyed one.
const RELEASE_S: f32 = 0.15;

/// Mends the legs of `textured`, which was made from `sketch`. With `slides`, a planted foot is also
/// rid of the slide that its keys have.
pub fn keep(rig: &Rig, sketch: &Clip, textured: &mut Clip, slides: bool) {
    let tracks = [0, 1].map(|side| Track::of(rig, sketch, side, slides));
    textured.poses.par_iter_mut().zip(&sketch.poses).enumerate().for_each(
        |(frame, (pose, keyed))| {
            for (track, toes) in tracks.iter().zip([BodyPart::LeftToeBase, BodyPart::RightToeBase])
            {
                for joint in BodyPart::LEGS[track.side]
                    .into_iter()
                    .chain([toes])
                    .map(|part| rig.casting[part])
                {
                    pose.rotations[joint] =
                        keyed.rotations[joint].lerp(pose.rotations[joint], track.aloft[frame]);
                }
            }
            let (wanted, free) = (Foot::both(rig, keyed), Foot::both(rig, pose));
            let feet = tracks.each_ref().map(|track| {
                let (wanted, free, aloft) =
                    (wanted[track.side], free[track.side], track.aloft[frame]);
                let strayed_m = (free.place_m - wanted.place_m) * aloft;
                // Texture may use only half of a foot's clearance.
                let too_low_m =
                    -strayed_m.dot(rig.up) - 0.5 * track.heights[frame] * rig.leg_length_m;
                Foot {
                    place_m: wanted.place_m
                        + track.holds_m[frame]
                        + strayed_m
                        + rig.up * too_low_m.max(0.0),
                    orientation: wanted.orientation.lerp(free.orientation, aloft),
                }
            });
            legs::reach(rig, pose, feet);
        },
    );
}

/// What one foot of the sketch does in each frame.
struct Track {
    side: usize,
    heights: Vec<f32>,
    /// From 0 on the floor to 1 well clear of it.
    aloft: Vec<f32>,
    /// What takes its slide away.
    holds_m: Vec<Vec3>,
}

impl Track {
    fn of(rig: &Rig, sketch: &Clip, side: usize, slides: bool) -> Self {
        let ends = [BodyPart::LEGS[side][2], [BodyPart::LeftToeBase, BodyPart::RightToeBase][side]];
        let places_m = |pose| ends.map(|part| rig.skeleton.placed(pose, rig.casting[part]).0);
        let ends_m: Vec<[Vec3; 2]> = sketch.poses.par_iter().map(places_m).collect();
        let floors_m = [0, 1].map(|end| {
            quantile(ends_m.iter().map(|both| both[end].dot(rig.up)), 0.05).unwrap_or(0.0)
        });
        let height = |both: &[Vec3; 2], end: usize| {
            (both[end].dot(rig.up) - floors_m[end]).max(0.0) / rig.leg_length_m
        };
        let heights: Vec<f32> =
            ends_m.iter().map(|both| height(both, 0).min(height(both, 1))).collect();

        // A foot rolls from heel to toes, so it has slid only as far as the stiller of the two.
        let slide = |frame: usize| {
            let [heel, toes] = [0, 1].map(|end| {
                (ends_m[frame][end] - ends_m[frame.saturating_sub(1)][end])
                    .reject_from_normalized(rig.up)
            });
            let slide_m = if heel.length() < toes.length() { heel } else { toes };
            let is_slow = slide_m.length() < PLANTED_SPEED * rig.leg_length_m * sketch.frame_s;
            (slides && is_slow && heights[frame] < LIFTING[0].midpoint(LIFTING[1]))
                .then_some(slide_m)
        };
        let slides_m: Vec<Option<Vec3>> = (0..heights.len()).map(slide).collect();
        let aloft =
            heights.iter().map(|height| ease((height - LIFTING[0]) / (LIFTING[1] - LIFTING[0])));
        Self {
            side,
            aloft: eased_in(&Vec::from_iter(aloft), (RELEASE_S / sketch.frame_s) as usize),
            heights,
            holds_m: holds(&slides_m, MAX_HOLD * rig.leg_length_m, RELEASE_S / sketch.frame_s),
        }
    }
}

/// A share that rises and falls over at least `frames`, and is never more than it was.
fn eased_in(shares: &[f32], frames: usize) -> Vec<f32> {
    let limited = |frame: usize| {
        let near = frame.saturating_sub(frames)..(frame + frames + 1).min(shares.len());
        near.map(|other| shares[other] + frame.abs_diff(other) as f32 / frames.max(1) as f32)
            .fold(1.0, f32::min)
    };
    (0..shares.len()).map(|frame| limited(frame).min(ease(limited(frame)))).collect()
}

/// Holds a foot at its mean place while it is planted, and lets go of it gently in between.
fn holds(slides_m: &[Option<Vec3>], most_m: f32, release_frames: f32) -> Vec<Vec3> {
    let mut held_m: Vec<Option<Vec3>> = Vec::with_capacity(slides_m.len());
    for run in slides_m.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let slid = run.iter().scan(Vec3::ZERO, |sum, slide| {
            *sum += slide.unwrap_or_default();
            Some(*sum)
        });
        let mean_m = slid.clone().sum::<Vec3>() / run.len() as f32;
        held_m
            .extend(slid.map(|slid_m| run[0].map(|_| (mean_m - slid_m).clamp_length_max(most_m))));
    }
    let mut holds_m: Vec<Vec3> = Vec::with_capacity(held_m.len());
    for run in held_m.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let before_m = holds_m.last().copied().unwrap_or_default();
        let after_m = held_m.get(holds_m.len() + run.len()).copied().flatten().unwrap_or_default();
        let kept =
            |frames: usize| 1.0 - ease(frames as f32 / release_frames.min(run.len() as f32 + 1.0));
        let loose = |i: usize| before_m * kept(i + 1) + after_m * kept(run.len() - i);
        holds_m.extend(run.iter().enumerate().map(|(i, held)| held.unwrap_or_else(|| loose(i))));
    }
    holds_m
}
