//! What matching compares: the slow angles and speeds of the matching joints along a fragment.

use glam::{Quat, Vec3, Vec3A};
use rayon::prelude::*;

use super::bands;
use super::fragments::{self, FrameSpan};
use crate::motion::Clip;
use crate::motion::blend::mean_rotation;

/// The low band that is cut and matched, with 0 the highest: about 1 to 2 Hz, the pace of steps
/// and gestures. Keys hold little that is faster.
pub const LOW_BAND: u32 = 3;
/// The number of moments at which two fragments are compared. It is enough for half a period of the
/// low band.
const SAMPLES: usize = 8;
/// A difference in speed counts as the difference in angle that it makes in this time.
pub const SPEED_HORIZON_S: f32 = 0.12;

/// Matching angles: one joint's rotation about some of its parent's axes.
#[derive(Clone, Copy, Debug)]
pub struct MatchingAngles {
    pub joint: usize,
    /// One for each axis that counts, and zero for the others.
    pub axes: Vec3,
}

impl MatchingAngles {
    /// All three angles of a joint.
    pub fn all(joint: usize) -> Self {
        Self { joint, axes: Vec3::ONE }
    }
}

/// Matching angles that are measured from the sketch's mean rotation, because some rigs rest at
/// half a turn, where rotation vectors wrap.
#[derive(Clone, Copy)]
pub struct CentredAngles {
    pub angles: MatchingAngles,
    from_mean: Quat,
}

impl CentredAngles {
    pub fn new(sketch: &Clip, angles: MatchingAngles) -> Self {
        let rotations = sketch.poses.iter().map(|pose| (pose.rotations[angles.joint], 1.0));
        Self { angles, from_mean: mean_rotation(rotations).inverse() }
    }

    /// The one angle with the most energy in the sketch's low band. Its extrema are the clearest,
    /// so they are where fragments are cut.
    pub fn strongest(all: &[Self], sketch: &Clip) -> Self {
        let energies = all.par_iter().flat_map_iter(|&centred| {
            let energies: Vec3A = centred.band(LOW_BAND, sketch).iter().map(|a| a * a).sum();
            let axes = Vec3::AXES.map(|axis| {
                let angles = MatchingAngles { axes: axis * centred.angles.axes, ..centred.angles };
                Self { angles, ..centred }
            });
            energies.to_array().into_iter().zip(axes)
        });
        let strongest = energies.max_by(|a, b| a.0.total_cmp(&b.0));
        strongest.map_or_else(|| Self::new(sketch, MatchingAngles::all(0)), |(_, angle)| angle)
    }

    /// For a single angle: every band down to the low one, and then the residual.
    pub fn pyramid(self, clip: &Clip) -> Vec<Vec<f32>> {
        let level = |number| match number {
            ..=LOW_BAND => self.band(number, clip),
            _ => self.band_and_below(number, clip),
        };
        (0..=LOW_BAND + 1).into_par_iter().map(level).map(single_axis_angles).collect()
    }

    fn band(self, number: u32, clip: &Clip) -> Vec<Vec3A> {
        let [with, without] = [number, number + 1].map(|n| self.band_and_below(n, clip));
        with.iter().zip(without).map(|(with, without)| with - without).collect()
    }

    /// A band and everything below it, as rotation vectors.
    fn band_and_below(self, number: u32, clip: &Clip) -> Vec<Vec3A> {
        let MatchingAngles { joint, axes } = self.angles;
        let shortest = |q: Quat| if q.w < 0.0 { -q } else { q }.to_scaled_axis();
        let smooth = bands::without_highest(&clip.curve(joint), number, clip.frame_s);
        smooth.into_iter().map(|own| (shortest(own * self.from_mean) * axes).into()).collect()
    }
}

/// The features of one clip that matching uses.
pub struct ClipFeatures {
    /// Each matching joint's low band and everything below it, as rotation vectors. The paper
    /// compares the band alone, which cannot tell standing still from crouching still.
    angles_rad: Vec<Vec<Vec3A>>,
    /// The low band of the lead angle.
    pub band_rad: Vec<f32>,
    pub fragments: Vec<FrameSpan>,
    frame_s: f32,
}

impl ClipFeatures {
    /// Extracts the `matching` angles, and cuts the clip at the extrema of the `lead` angle.
    pub fn new(clip: &Clip, matching: &[CentredAngles], lead: CentredAngles) -> Self {
        let (band_rad, angles_rad) = rayon::join(
            || single_axis_angles(lead.band(LOW_BAND, clip)),
            || matching.par_iter().map(|angles| angles.band_and_below(LOW_BAND, clip)).collect(),
        );
        let fragments = fragments::cut(&band_rad, clip.frame_s);
        Self { angles_rad, band_rad, fragments, frame_s: clip.frame_s }
    }

    pub fn last_frame(&self) -> usize {
        self.band_rad.len() - 1
    }

    /// Visits each joint's angle and speed along a span that is played at `pace` times its own speed.
    #[inline]
    pub fn visit_samples(&self, span: FrameSpan, pace: f32, mut visit: impl FnMut([Vec3A; 2])) {
        let horizon = pace * SPEED_HORIZON_S / self.frame_s;
        let last = self.last_frame();
        for sample in 0..SAMPLES {
            let share = (sample as f32 + 0.5) / SAMPLES as f32;
            let at = span.at(share).min(last.saturating_sub(1) as f32);
            let frame = at as usize;
            for curve in &self.angles_rad {
                let step = curve[(frame + 1).min(last)] - curve[frame];
                visit([curve[frame] + step * (at - frame as f32), step * horizon]);
            }
        }
    }

    /// A short description of a fragment, for the index: its angles at its start, middle and end.
    pub fn summary(&self, span: FrameSpan) -> Vec<f32> {
        let frames = [span.start, span.start.midpoint(span.end), span.end];
        let angles = self.angles_rad.iter().flat_map(|curve| frames.map(|frame| curve[frame]));
        angles.flat_map(|angles| angles.to_array()).collect()
    }
}

/// Converts a curve of rotation vectors that all lie along one axis to plain angles.
fn single_axis_angles(curve: Vec<Vec3A>) -> Vec<f32> {
    curve.into_iter().map(Vec3A::element_sum).collect()
}
