//! Lays a dance's moves end to end, and makes a curve of each channel's keys.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::FloatExt;

use super::poses::{Channel, Side};
use super::upper_body::UpperBody;
use crate::motion::show::file::{Key, Move, ShowFile, look_up, within};
use crate::motion::show::footwork::{Footstep, Footwork, Turn, Weight};
use crate::motion::show::spline::{Keyframe, Spline};
use crate::motion::show::{MAX_DURATION_S, Vocabulary};

/// While a pose is held, it drifts this share of the way to the next, so that it never freezes.
const HOLD_DRIFT: f32 = 0.06;
/// A hold that is shorter than this drifts less. It would otherwise jerk.
const FULL_HOLD_S: f32 = 0.4;
/// The time that the body takes to return to the stance at the end.
const RETURN_S: f32 = 0.9;
/// Keys of one channel that are closer than this are the same key, and the later one counts.
const SAME_TIME_S: f32 = 0.02;
const ATTACKS_BEATS: std::ops::RangeInclusive<f32> = 0.1..=64.0;
const MAX_BOUNCE_CM: f32 = 20.0;
/// A move may name this many poses, steps and turns for each of its beats.
const MAX_EVENTS_A_BEAT: f32 = 64.0;

/// A pose that one channel arrives at.
struct Arrival {
    time_s: f32,
    attack_s: f32,
    numbers: Vec<f32>,
}

pub struct Timeline<'a> {
    file: &'a ShowFile,
    vocabulary: &'a Vocabulary,
    /// Of the moves so far.
    beats: f32,
    arrivals: BTreeMap<Channel, Vec<Arrival>>,
    steps: [Vec<Footstep>; 2],
    turns: Vec<Turn>,
}

impl<'a> Timeline<'a> {
    pub fn of(file: &'a ShowFile, vocabulary: &'a Vocabulary) -> Result<Self, String> {
        if file.dance.is_empty() {
            return Err("it has no `dance`, and there is no BVH file of the same name".into());
        }
        let mut timeline = Self {
            file,
            vocabulary,
            beats: 0.0,
            arrivals: BTreeMap::new(),
            steps: Default::default(),
            turns: Vec::new(),
        };
        for word in &file.dance {
            let (side, rest) = Side::of(word);
            let (name, count) = rest.split_once('*').unwrap_or((rest, "1"));
            let count: u16 = (count.trim().parse())
                .map_err(|_| format!("`{word}` needs a whole number after its `*`"))?;
            let name = name.trim();
            let named = look_up("move", name, &[&file.moves])?;
            for _ in 0..count {
                (timeline.add_move(named, side == Side::Right))
                    .map_err(|reason| format!("the move `{name}`: {reason}"))?;
                if timeline.duration_s() > MAX_DURATION_S {
                    return Err(format!("the dance is longer than {MAX_DURATION_S} s"));
                }
            }
        }
        within("the dance's length in seconds", timeline.duration_s(), 1.0..=MAX_DURATION_S)?;
        for arrivals in timeline.arrivals.values_mut() {
            arrivals.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        }
        Ok(timeline)
    }

    pub fn duration_s(&self) -> f32 {
        self.beats * self.file.beat_s()
    }

    pub fn face(&self) -> Option<Spline> {
        self.arrivals.contains_key(&Channel::Face).then(|| self.spline(Channel::Face))
    }

    pub fn hands(&self) -> [Spline; 2] {
        self.splines(Channel::Hand)
    }

    pub fn upper_body(&self) -> UpperBody {
        UpperBody {
            duration_s: self.duration_s(),
            hips: self.spline(Channel::Hips),
            chest: self.spline(Channel::Chest),
            head: self.spline(Channel::Head),
            arms: self.splines(Channel::Arm),
        }
    }

    pub fn footwork(&self) -> Result<Footwork, String> {
        let times_s = self.turns.iter().flat_map(|turn| [turn.from_s, turn.to_s]);
        if ![0.0].into_iter().chain(times_s).is_sorted_by(|a, b| *a < b + SAME_TIME_S) {
            return Err(
                "a turn begins before the dance does, or before the last turn has ended".into()
            );
        }
        let turns = self.turns.last().map_or(0.0, |turn| turn.headings_rad[1]) / TAU;
        if (turns - turns.round()).abs() > 1e-3 {
            let degrees = 360.0 * turns;
            return Err(format!(
                "the turns add up to {degrees:.0}°, and must end facing the front"
            ));
        }
        let footwork = Footwork {
            steps: self.steps.clone(),
            turns: self.turns.clone(),
            travel: self.spline(Channel::Shift),
            raised: self.splines(Channel::Foot),
            heels: self.splines(Channel::Heel),
            turnouts: self.splines(Channel::Turnout),
            weight: Some(Weight {
                beat_s: self.file.beat_s(),
                bounce_cm: self.spline(Channel::Bounce),
            }),
        };
        footwork.check_steps(self.duration_s()).map(|()| footwork)
    }

    fn add_move(&mut self, own: &Move, is_mirrored: bool) -> Result<(), String> {
        within("`beats`", own.beats, 0.25..=f32::from(u16::MAX))?;
        let poses = own.keys.iter().map(|key| key.poses.split_whitespace().count().max(1));
        let events = poses.sum::<usize>() + own.left.len() + own.right.len() + own.turns.len();
        if events as f32 > MAX_EVENTS_A_BEAT * own.beats {
            return Err(format!("it has over {MAX_EVENTS_A_BEAT} poses, steps and turns a beat"));
        }
        let (start, beat_s) = (self.beats, self.file.beat_s());
        // A step or a turn may begin in the move before.
        let time_s =
            |beat| Ok::<_, String>((start + within("a beat", beat, -2.0..=own.beats)?) * beat_s);
        let leftward = if is_mirrored { -1.0 } else { 1.0 };

        let numbers = vec![within("`bounce`", own.bounce, 0.0..=MAX_BOUNCE_CM)?];
        let bounce = Arrival { time_s: (start + 0.5) * beat_s, attack_s: beat_s, numbers };
        self.arrivals.entry(Channel::Bounce).or_default().push(bounce);
        for Key { beat, poses, attack } in &own.keys {
            let attack_s =
                within("`attack`", attack.unwrap_or(own.attack), ATTACKS_BEATS)? * beat_s;
            for word in poses.split_whitespace() {
                self.add_pose(word, is_mirrored, time_s(*beat)?, attack_s)?;
            }
        }
        for (side, steps) in [&own.left, &own.right].into_iter().enumerate() {
            for &[lift, land, x_cm, z_cm, height_cm] in steps {
                let (lift_s, land_s, x_cm) = (time_s(lift)?, time_s(land)?, x_cm * leftward);
                let step = Footstep { lift_s, land_s, x_cm, z_cm, height_cm };
                self.steps[side ^ usize::from(is_mirrored)].push(step);
            }
        }
        for &[from, to, degrees] in &own.turns {
            within("a turn's length in beats", to - from, 0.25..=own.beats + 2.0)?;
            let turn_rad = within("a turn", degrees, -3600.0..=3600.0)?.to_radians() * leftward;
            let heading_rad = self.turns.last().map_or(0.0, |turn| turn.headings_rad[1]);
            let headings_rad = [heading_rad, heading_rad + turn_rad];
            self.turns.push(Turn { from_s: time_s(from)?, to_s: time_s(to)?, headings_rad });
        }
        self.beats += own.beats;
        Ok(())
    }

    fn add_pose(
        &mut self,
        word: &str,
        is_mirrored: bool,
        time_s: f32,
        attack_s: f32,
    ) -> Result<(), String> {
        let (side, name) = Side::of(word);
        let pose = look_up("pose", name, &[&self.file.poses, &self.vocabulary.poses])?;
        for (channel, numbers) in
            pose.channels(side).map_err(|reason| format!("the pose `{name}`: {reason}"))?
        {
            let (channel, numbers) =
                if is_mirrored { channel.mirrored(numbers) } else { (channel, numbers) };
            self.arrivals.entry(channel).or_default().push(Arrival { time_s, attack_s, numbers });
        }
        Ok(())
    }

    fn splines(&self, channel: fn(usize) -> Channel) -> [Spline; 2] {
        [0, 1].map(|side| self.spline(channel(side)))
    }

    /// It leaves from the stance and returns to it. A pose that would arrive too near an end of the
    /// show for that arrives a little later, or earlier.
    fn spline(&self, channel: Channel) -> Spline {
        let end_s = self.duration_s();
        let end = Arrival { time_s: end_s, attack_s: RETURN_S, numbers: channel.standing() };
        let own = self.arrivals.get(&channel).into_iter().flatten();
        let edge_s = 0.4 * RETURN_S;
        let mut arrivals = Vec::<(f32, &Arrival)>::new();
        for arrival in own {
            let time_s = arrival.time_s.clamp(edge_s, end_s - edge_s);
            arrivals.pop_if(|(last_s, _)| time_s - *last_s < SAME_TIME_S);
            arrivals.push((time_s, arrival));
        }
        // A foot that drifted would slide.
        let is_of_foot =
            matches!(channel, Channel::Foot(_) | Channel::Heel(_) | Channel::Turnout(_));
        let drift = if is_of_foot { 0.0 } else { HOLD_DRIFT };
        let mut keys: Vec<Keyframe> = vec![(0.0, channel.standing())];
        for (time_s, Arrival { attack_s, numbers, .. }) in
            arrivals.into_iter().chain([(end_s, &end)])
        {
            let (held_s, held) = &keys[keys.len() - 1];
            let hold_s = time_s - attack_s - held_s;
            if hold_s > SAME_TIME_S {
                let drift = drift * (hold_s / FULL_HOLD_S).min(1.0).powi(2);
                let drifted = held.iter().zip(numbers).map(|(from, to)| from.lerp(*to, drift));
                keys.push((time_s - attack_s, drifted.collect()));
            }
            keys.push((time_s, numbers.clone()));
        }
        Spline::through(keys)
    }
}
