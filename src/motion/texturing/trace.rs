//! The intermediate results of texturing, which an animator can plot.
//!
//! Times are in seconds, and angles are in degrees.

use super::features::{ClipFeatures, LOW_BAND};
use super::matching::{FragmentMatch, Matcher};
use crate::motion::Clip;

/// The start and the end of a match. Each is a time in the sketch and a time in the mocap.
pub type MatchTimes = [(f32, f32); 2];

/// The frequency bands, fragments, matches and path of one run.
pub struct TexturingTrace {
    pub frame_s: f32,
    /// The joint and the axis of the angle at whose extrema the fragments are cut.
    pub lead: (usize, usize),
    /// That angle's bands in the sketch, the highest first, and then all that is below them.
    pub bands_deg: Vec<Vec<f32>>,
    /// The index of the band that is cut.
    pub cut_band: usize,
    /// The start of each fragment of the sketch.
    pub sketch_cuts_s: Vec<f32>,
    /// The same band of the mocap, with its clips laid end to end.
    pub mocap_band_deg: Vec<f32>,
    /// The start of each fragment of the mocap.
    pub mocap_cuts_s: Vec<f32>,
    /// Every candidate match.
    pub matches: Vec<MatchTimes>,
    /// The match that was chosen for each fragment.
    pub path: Vec<MatchTimes>,
    /// The share of the matched motion that the synthesised joints keep in each frame.
    pub confidence: Vec<f32>,
}

impl TexturingTrace {
    pub(super) fn of(
        sketch: &Clip,
        matcher: &Matcher,
        matches: &[FragmentMatch],
        path: &[FragmentMatch],
        confidence: Vec<f32>,
    ) -> Self {
        let seconds = |frame: usize| frame as f32 * sketch.frame_s;
        let lengths = matcher.mocap.iter().map(|features| features.band_rad.len());
        let firsts = Vec::from_iter(
            lengths.scan(0, |next, length| Some(std::mem::replace(next, *next + length))),
        );
        let cuts = |(features, first): (&ClipFeatures, &usize)| {
            Vec::from_iter(features.fragments.iter().map(|span| seconds(first + span.start)))
        };
        let times = |&FragmentMatch { fragment, clip, source, .. }: &FragmentMatch| {
            [(fragment.start, source.start), (fragment.end, source.end)]
                .map(|(at, from)| (seconds(at), seconds(firsts[clip] + from)))
        };
        let degrees = |band: &Vec<f32>| Vec::from_iter(band.iter().map(|rad| rad.to_degrees()));
        Self {
            frame_s: sketch.frame_s,
            lead: (matcher.lead.angles.joint, matcher.lead.angles.axes.max_position()),
            bands_deg: matcher.lead.pyramid(sketch).iter().map(degrees).collect(),
            cut_band: LOW_BAND as usize,
            sketch_cuts_s: cuts((&matcher.sketch, &0)),
            mocap_band_deg: matcher
                .mocap
                .iter()
                .flat_map(|features| degrees(&features.band_rad))
                .collect(),
            mocap_cuts_s: matcher.mocap.iter().zip(&firsts).flat_map(cuts).collect(),
            matches: matches.iter().map(times).collect(),
            path: path.iter().map(times).collect(),
            confidence,
        }
    }
}
