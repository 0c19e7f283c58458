//! The text in which notes, chords and patterns are written. `docs/sound.md` describes it.

use serde::Deserialize;

const OCTAVE: i32 = 12;
/// Each kind of chord, with its notes in semitones above the root.
const CHORD_KINDS: [(&str, &[i32]); 6] = [
    ("", &[0, 4, 7]),
    ("m", &[0, 3, 7]),
    ("7", &[0, 4, 7, 10]),
    ("m7", &[0, 3, 7, 10]),
    ("maj7", &[0, 4, 7, 11]),
    ("sus4", &[0, 5, 7]),
];
/// The velocities of `X`, of `o`, and of everything else.
const ACCENT: f32 = 1.35;
const SOFT: f32 = 0.5;
const NORMAL: f32 = 1.0;

/// A MIDI note number, written like `C4`, which is 60.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pitch(pub i32);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Chord {
    /// Semitones above C.
    root: i32,
    intervals: &'static [i32],
}

/// Hits on a grid of steps.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    pub hits: Vec<Hit>,
    pub steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub step: u32,
    pub held_steps: u32,
    pub velocity: f32,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Note(Pitch),
    /// One note of the chord, counted from 0 at its root, and raised by some octaves.
    OfChord {
        index: usize,
        octaves: i32,
    },
    /// The whole chord, or the one sound of a drum.
    Chord,
}

/// Reads a letter and its sharp or flat, as semitones above C, and returns the rest too.
fn pitch_class(text: &str) -> Option<(i32, &str)> {
    let natural =
        "C.D.EF.G.A.B".find(text.chars().next().filter(char::is_ascii_uppercase)?)? as i32;
    Some(match text[1..].split_at_checked(1) {
        Some(("#", rest)) => (natural + 1, rest),
        Some(("b", rest)) => (natural - 1, rest),
        _ => (natural, &text[1..]),
    })
}

fn pitch(text: &str) -> Option<(Pitch, &str)> {
    let (class, rest) = pitch_class(text)?;
    let (octave, rest) = rest.split_at_checked(1)?;
    Some((Pitch(class + OCTAVE * (octave.parse::<i32>().ok()? + 1)), rest))
}

impl TryFrom<String> for Pitch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match pitch(&text) {
            Some((pitch, "")) => Ok(pitch),
            _ => Err(format!("`{text}` is not a note such as C4 or F#5")),
        }
    }
}

impl TryFrom<String> for Chord {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let chord = pitch_class(&text).and_then(|(root, kind)| {
            let (_, intervals) = CHORD_KINDS.iter().find(|(name, _)| *name == kind)?;
            Some(Self { root, intervals })
        });
        chord.ok_or_else(|| {
            let kinds = CHORD_KINDS.map(|(kind, _)| format!("C{kind}")).join(", ");
            format!("`{text}` is not a chord such as {kinds}")
        })
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.replace(|symbol: char| symbol.is_whitespace() || symbol == '|', "");
        let mut pattern = Self { hits: Vec::new(), steps: 0 };
        let mut rest = &*text;
        while !rest.is_empty() {
            rest = pattern.read_step(rest).ok_or_else(|| format!("cannot play `{rest}`"))?;
            pattern.steps += 1;
        }
        if pattern.steps == 0 { Err("the pattern is empty".into()) } else { Ok(pattern) }
    }
}

impl Pattern {
    /// Takes one step from the start of `text`, and returns the rest.
    fn read_step<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let step = self.steps;
        let (symbol, rest) = text.split_at_checked(1)?;
        let (tone, velocity, rest) = match symbol {
            "." => return Some(rest),
            "-" => {
                let held = self.hits.last_mut().filter(|hit| hit.step + hit.held_steps == step)?;
                held.held_steps += 1;
                return Some(rest);
            }
            "X" => (Tone::Chord, ACCENT, rest),
            "x" => (Tone::Chord, NORMAL, rest),
            "o" => (Tone::Chord, SOFT, rest),
            "1" | "3" | "5" | "7" => {
                let after = rest.trim_start_matches('\'');
                let octaves = (rest.len() - after.len()) as i32;
                (Tone::OfChord { index: symbol.parse::<usize>().ok()? / 2, octaves }, NORMAL, after)
            }
            _ => pitch(text).map(|(pitch, rest)| (Tone::Note(pitch), NORMAL, rest))?,
        };
        self.hits.push(Hit { step, held_steps: 1, velocity, tone });
        Some(rest)
    }
}

impl Tone {
    /// Its MIDI note numbers. A chord lies in the octave from `lowest` up, so that its notes move little
    /// from one chord to the next. Without a chord or a `lowest`, it is one note.
    pub fn pitches(self, chord: Option<Chord>, lowest: Option<Pitch>) -> Vec<i32> {
        const MIDDLE_C: i32 = 60;
        let from = |Pitch(lowest), class: i32| lowest + (class - lowest).rem_euclid(OCTAVE);
        match (self, chord.zip(lowest)) {
            (Self::Note(Pitch(pitch)), _) => vec![pitch],
            (_, None) => vec![MIDDLE_C],
            (Self::Chord, Some((Chord { root, intervals }, lowest))) => {
                intervals.iter().map(|interval| from(lowest, root + interval)).collect()
            }
            (Self::OfChord { index, octaves }, Some((Chord { root, intervals }, lowest))) => {
                // A triad has the octave in the place of a seventh.
                let interval = intervals.get(index).unwrap_or(&OCTAVE);
                vec![from(lowest, root) + interval + OCTAVE * octaves]
            }
        }
    }
}
