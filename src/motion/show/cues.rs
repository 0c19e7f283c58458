//! What goes with a show's motion: its camera's shots, its lights and its face.
//!
//! Each is a function of the time alone, so any moment can be drawn without those before it.

use glam::{FloatExt, Vec3};
use serde::Deserialize;

use super::Vocabulary;
use super::file::{ShowFile, look_up, within};
use super::spline::Spline;
use crate::character::Expression;
use crate::mesh::{colour, smoothstep};

/// A show without camera cues cuts about this often.
const AUTOMATIC_SHOT_S: f32 = 3.5;
/// The face and the lights take this long to leave their usual state, and to return to it.
const EDGE_S: f32 = 0.5;
/// Lights pulse on every other beat if beats are shorter. Three flashes a second can cause a seizure.
const SHORTEST_PULSE_S: f32 = 0.4;
/// A pulse takes this share of its period to rise.
const PULSE_RISE: f32 = 0.12;

/// A camera's move. Of each pair, the first is for the cut to it, and the second for the cut away.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraShot {
    size: [f32; 2],
    around: [f32; 2],
    above: [f32; 2],
    lens: f32,
}

/// Where the camera is at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraCue {
    /// From 0, which shows the face, through 1, which shows the whole body, to 2.
    pub size: f32,
    /// Its angle from the audience toward the character's left, now and half-way through the shot.
    pub around_deg: f32,
    pub mean_around_deg: f32,
    /// The angle at which it looks down.
    pub above_deg: f32,
    pub field_of_view_deg: f32,
}

/// A state of the lights, as a file gives it.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    front: f32,
    rims: f32,
    backdrop: f32,
    /// For the picture's left and right, in sRGB.
    colours: Option<[[u8; 3]; 2]>,
    /// The share by which the rims and the backdrop brighten on each beat.
    pulse: f32,
    /// The beats that it takes to come on, before its cue.
    fade: f32,
}

/// How a show changes its stage's lights at one moment. The first three are factors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    pub front: f32,
    pub rims: f32,
    pub backdrop: f32,
    /// The share of the rims' and the backdrop's light that keeps its own colour,
    pub untinted: f32,
    /// and what the rest becomes, on the picture's left and right, for a luminance of one.
    pub tints: [Vec3; 2],
}

pub struct Cues {
    /// A keyframe has a weight for each blendshape.
    pub face: Option<Spline>,
    pub picture_s: Option<f32>,
    shots: Vec<(f32, CameraShot)>,
    lights: Vec<(f32, Light)>,
    beat_s: f32,
    first_beat_s: f32,
    duration_s: f32,
}

impl Default for CameraShot {
    fn default() -> Self {
        Self { size: [1.0; 2], around: [0.0; 2], above: [3.0; 2], lens: 24.0 }
    }
}

impl Default for Light {
    fn default() -> Self {
        Self { front: 1.0, rims: 1.0, backdrop: 1.0, colours: None, pulse: 0.0, fade: 0.5 }
    }
}

impl Lighting {
    /// Leaves the stage as it is.
    pub const NEUTRAL: Self =
        Self { front: 1.0, rims: 1.0, backdrop: 1.0, untinted: 1.0, tints: [Vec3::ZERO; 2] };

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            front: self.front.lerp(other.front, share),
            rims: self.rims.lerp(other.rims, share),
            backdrop: self.backdrop.lerp(other.backdrop, share),
            untinted: self.untinted.lerp(other.untinted, share),
            tints: [0, 1].map(|side| self.tints[side].lerp(other.tints[side], share)),
        }
    }
}

impl Cues {
    pub fn new(
        file: &ShowFile,
        vocabulary: &Vocabulary,
        first_beat_s: f32,
        duration_s: f32,
    ) -> Result<Self, String> {
        let beat_s = file.beat_s();
        let last_beat = (duration_s - first_beat_s) / beat_s;
        let time_s = |what: &str, beat| {
            Ok::<_, String>(first_beat_s + beat_s * within(what, beat, 0.0..=last_beat.ceil())?)
        };
        let shot = |name: &str| {
            let shot = look_up("shot", name, &[&file.shots, &vocabulary.shots])?;
            shot.check().map(|()| *shot).map_err(|reason| format!("the shot `{name}`: {reason}"))
        };
        let light = |name: &str| {
            let light = look_up("light", name, &[&file.lights, &vocabulary.lights])?;
            light.check().map(|()| *light).map_err(|why| format!("the light `{name}`: {why}"))
        };
        for (key, cues) in [("camera", &file.camera), ("lighting", &file.lighting)] {
            if !cues.is_sorted_by(|earlier, later| earlier.0 < later.0) {
                return Err(format!("the beats of `{key}` must rise"));
            }
        }
        let shots: Result<Vec<_>, String> = if file.camera.is_empty() {
            let count = (duration_s / AUTOMATIC_SHOT_S).round().max(1.0);
            let names = vocabulary.automatic_camera.iter().cycle().zip(0..count as u32);
            names
                .map(|(name, index)| Ok((index as f32 * duration_s / count, shot(name)?)))
                .collect()
        } else {
            let cues = file.camera.iter();
            cues.map(|(beat, name)| Ok((time_s("a beat of `camera`", *beat)?, shot(name)?)))
                .collect()
        };
        let lights = (file.lighting.iter())
            .map(|(beat, name)| Ok((time_s("a beat of `lighting`", *beat)?, light(name)?)));
        Ok(Self {
            face: None,
            picture_s: file.picture.map(|beat| time_s("`picture`", beat)).transpose()?,
            shots: shots?,
            lights: lights.collect::<Result<_, String>>()?,
            beat_s,
            first_beat_s,
            duration_s,
        })
    }

    pub fn camera_at(&self, time_s: f32) -> CameraCue {
        let index = self.shots.partition_point(|(from_s, _)| *from_s <= time_s).saturating_sub(1);
        let (from_s, shot) = self.shots.get(index).copied().unwrap_or_default();
        let to_s = self.shots.get(index + 1).map_or(self.duration_s, |(next_s, _)| *next_s);
        // A move is under way at a cut, and slows toward the next.
        let share = ((time_s - from_s) / (to_s - from_s).max(f32::EPSILON)).clamp(0.0, 1.0);
        let now = |[from, to]: [f32; 2]| from.lerp(to, share * (1.5 - 0.5 * share));
        CameraCue {
            size: now(shot.size),
            around_deg: now(shot.around),
            mean_around_deg: shot.around[0].midpoint(shot.around[1]),
            above_deg: now(shot.above),
            field_of_view_deg: shot.lens,
        }
    }

    pub fn lighting_at(&self, time_s: f32) -> Lighting {
        let period_s = self.beat_s * (SHORTEST_PULSE_S / self.beat_s).ceil();
        let phase = ((time_s - self.first_beat_s) / period_s).rem_euclid(1.0);
        let pulse = smoothstep(0.7, 0.0, phase).max(smoothstep(1.0 - PULSE_RISE, 1.0, phase));
        let begun = self.lights.partition_point(|(from_s, _)| *from_s <= time_s);
        let last = self.lights[..begun].last();
        let mut lighting = last.map_or(Lighting::NEUTRAL, |(_, light)| light.lighting(pulse));
        if let Some((from_s, next)) = self.lights.get(begun) {
            let since_last_s = from_s - last.map_or(0.0, |(last_s, _)| *last_s);
            let fade_s = (next.fade * self.beat_s).min(since_last_s);
            lighting =
                lighting.lerp(next.lighting(pulse), smoothstep(from_s - fade_s, *from_s, time_s));
        }
        Lighting::NEUTRAL.lerp(lighting, self.presence(time_s))
    }

    /// The show's expression, and from 0 to 1 how much it takes the place of an idle one.
    pub fn face_at(&self, time_s: f32) -> (Expression, f32) {
        self.face.as_ref().map_or((Expression::NEUTRAL, 0.0), |face| {
            (Expression(face.at(time_s)), self.presence(time_s))
        })
    }

    fn presence(&self, time_s: f32) -> f32 {
        smoothstep(0.0, EDGE_S, time_s.min(self.duration_s - time_s))
    }
}

impl CameraShot {
    fn check(&self) -> Result<(), String> {
        for end in 0..2 {
            within("`size`", self.size[end], 0.0..=2.0)?;
            within("`around`", self.around[end], -360.0..=360.0)?;
            within("`above`", self.above[end], -20.0..=45.0)?;
        }
        within("the change of `around`", self.around[1] - self.around[0], -60.0..=60.0)?;
        within("`lens`", self.lens, 10.0..=50.0).map(drop)
    }
}

impl Light {
    /// Tinted light keeps this share of its own colour, or the stage would look flat.
    const UNTINTED: f32 = 0.15;

    fn check(&self) -> Result<(), String> {
        for (name, factor) in [("`front`", self.front), ("`rims`", self.rims)] {
            within(name, factor, 0.0..=4.0)?;
        }
        within("`backdrop`", self.backdrop, 0.0..=4.0)?;
        within("`pulse`", self.pulse, 0.0..=1.0)?;
        within("`fade`", self.fade, 0.1..=64.0).map(drop)
    }

    /// `pulse` is 1 on the beat, and 0 between two.
    fn lighting(&self, pulse: f32) -> Lighting {
        let untinted = if self.colours.is_some() { Self::UNTINTED } else { 1.0 };
        let tint = |srgb| {
            let linear = colour::linear_from_srgb(srgb);
            // A deep blue would need many times more than a screen can show to be as bright as white.
            linear / colour::luminance(linear).max(0.3) * (1.0 - untinted)
        };
        let brightening = 1.0 + self.pulse * pulse;
        Lighting {
            front: self.front,
            rims: self.rims * brightening,
            backdrop: self.backdrop * brightening,
            untinted,
            tints: self.colours.map_or([Vec3::ZERO; 2], |colours| colours.map(tint)),
        }
    }
}
