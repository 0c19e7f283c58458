//! How a result came about, for an animator to look at. Times are seconds, and angles are degrees.

use super::matching::{LOW_BAND, Match, Matcher, Profile};
use crate::motion::Clip;

/// From a time of the sketch and one of the mocap, to another of each.
pub type Stretch = [(f32, f32); 2];

pub struct TexturingTrace {
    pub frame_s: f32,
    /// The joint and the axis whose turns cut the fragments.
    pub lead: (usize, usize),
    /// That angle's bands in the sketch, the highest first, and then all that is below them.
    pub bands_deg: Vec<Vec<f32>>,
    /// Which of those is cut.
    pub cut_band: usize,
    pub sketch_cuts_s: Vec<f32>,
    /// The same band of the mocap, with its clips laid end to end.
    pub mocap_band_deg: Vec<f32>,
    pub mocap_cuts_s: Vec<f32>,
    pub matches: Vec<Stretch>,
    pub path: Vec<Stretch>,
}

impl TexturingTrace {
    pub(super) fn of(sketch: &Clip, matcher: &Matcher, matches: &[Match], path: &[Match]) -> Self {
        let seconds = |frame: usize| frame as f32 * sketch.frame_s;
        let lengths = matcher.mocap.iter().map(|profile| profile.band_rad.len());
        let firsts = Vec::from_iter(
            lengths.scan(0, |next, length| Some(std::mem::replace(next, *next + length))),
        );
        let cuts = |(profile, first): (&Profile, &usize)| {
            Vec::from_iter(profile.fragments.iter().map(|span| seconds(first + span.start)))
        };
        let stretch = |&Match { fragment, clip, source, .. }: &Match| {
            [(fragment.start, source.start), (fragment.end, source.end)]
                .map(|(at, from)| (seconds(at), seconds(firsts[clip] + from)))
        };
        let degrees = |band: &Vec<f32>| Vec::from_iter(band.iter().map(|rad| rad.to_degrees()));
        Self {
            frame_s: sketch.frame_s,
            lead: (matcher.lead.joint, matcher.lead.axes.max_position()),
            bands_deg: matcher.lead_bands(sketch).iter().map(degrees).collect(),
            cut_band: LOW_BAND as usize,
            sketch_cuts_s: cuts((&matcher.sketch, &0)),
            mocap_band_deg: matcher
                .mocap
                .iter()
                .flat_map(|profile| degrees(&profile.band_rad))
                .collect(),
            mocap_cuts_s: matcher.mocap.iter().zip(&firsts).flat_map(cuts).collect(),
            matches: matches.iter().map(stretch).collect(),
            path: path.iter().map(stretch).collect(),
        }
    }
}
