//! Named poses, and the channels of the body that they set.
//!
//! A pose sets only some channels, so a key can name several. Poses are written for the left side.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::arm::{ArmAngles, ArmDirections};
use crate::character::{Blendshape, Expression};
use crate::motion::hands::HandShape;
use crate::motion::show::file::within;

/// The limits on a pose's angles, in degrees, and on its lengths, in centimetres.
const MAX_ANGLE_DEG: f32 = 120.0;
const MAX_LENGTH_CM: f32 = 120.0;

/// What is keyed on its own. A side is 0 for the left, and 1 for the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Hips,
    Chest,
    Head,
    Shift,
    Bounce,
    Face,
    Arm(usize),
    Hand(usize),
    Foot(usize),
    Heel(usize),
    Turnout(usize),
}

/// The side that a pose or a move is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    /// Both limbs take it.
    Both,
}

/// As a file gives it. `docs/shows.md` describes the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NamedPose {
    hips: Option<[f32; 3]>,
    chest: Option<[f32; 3]>,
    head: Option<[f32; 3]>,
    shift: Option<[f32; 3]>,
    face: Option<BTreeMap<String, f32>>,
    arm: Option<ArmDirections>,
    hand: Option<[f32; 6]>,
    foot: Option<[f32; 3]>,
    heel: Option<f32>,
    turnout: Option<f32>,
}

impl Channel {
    /// Its numbers in the stance.
    pub fn standing(self) -> Vec<f32> {
        match self {
            Self::Hips | Self::Chest | Self::Head | Self::Shift => vec![0.0; 3],
            Self::Bounce | Self::Heel(_) | Self::Turnout(_) => vec![0.0],
            Self::Face => Expression::NEUTRAL.0.into(),
            Self::Arm(side) => ArmAngles::standing(side).to_array().into(),
            Self::Hand(_) => HandShape::RELAXED.0.into(),
            Self::Foot(_) => vec![0.0; 4],
        }
    }

    /// The channel and the numbers of the mirror image. A limb's numbers are the same on both sides.
    pub fn mirrored(self, mut numbers: Vec<f32>) -> (Self, Vec<f32>) {
        match self {
            Self::Hips | Self::Chest | Self::Head => {
                (self, vec![numbers[0], -numbers[1], -numbers[2]])
            }
            Self::Shift => (self, vec![-numbers[0], numbers[1], numbers[2]]),
            Self::Bounce => (self, numbers),
            Self::Face => {
                let expression = Expression(std::array::from_fn(|index| numbers[index]));
                numbers.copy_from_slice(&expression.mirrored().0);
                (self, numbers)
            }
            Self::Arm(side) => (Self::Arm(1 - side), numbers),
            Self::Hand(side) => (Self::Hand(1 - side), numbers),
            Self::Foot(side) => (Self::Foot(1 - side), numbers),
            Self::Heel(side) => (Self::Heel(1 - side), numbers),
            Self::Turnout(side) => (Self::Turnout(1 - side), numbers),
        }
    }
}

impl Side {
    /// Splits `left:` or `right:` from a name.
    pub fn of(word: &str) -> (Self, &str) {
        match word.split_once(':') {
            Some(("left", name)) => (Self::Left, name),
            Some(("right", name)) => (Self::Right, name),
            _ => (Self::Both, word),
        }
    }
}

impl NamedPose {
    /// The channels that it sets on a side, with their numbers.
    pub fn channels(&self, side: Side) -> Result<Vec<(Channel, Vec<f32>)>, String> {
        let mut channels = Vec::new();
        for (channel, numbers) in self.as_written()? {
            let (opposite, mirrored) = channel.mirrored(numbers.clone());
            if side == Side::Right || (side == Side::Both && opposite != channel) {
                channels.push((opposite, mirrored));
            }
            if side != Side::Right {
                channels.push((channel, numbers));
            }
        }
        Ok(channels)
    }

    fn as_written(&self) -> Result<Vec<(Channel, Vec<f32>)>, String> {
        let (angles, lengths) = (-MAX_ANGLE_DEG..=MAX_ANGLE_DEG, -MAX_LENGTH_CM..=MAX_LENGTH_CM);
        let foot = self.foot.map(|[out, up, forward]| match up {
            0.0 => vec![0.0; 4],
            _ => vec![out, up, forward, 1.0],
        });
        self.foot
            .map(|[_, up, _]| within("the height of `foot`", up, 0.0..=MAX_LENGTH_CM))
            .transpose()?;
        let plain = [
            ("`hips`", Channel::Hips, self.hips.map(Vec::from), angles.clone()),
            ("`chest`", Channel::Chest, self.chest.map(Vec::from), angles.clone()),
            ("`head`", Channel::Head, self.head.map(Vec::from), angles.clone()),
            ("`shift`", Channel::Shift, self.shift.map(Vec::from), lengths.clone()),
            ("`hand`", Channel::Hand(0), self.hand.map(Vec::from), -0.2..=1.0),
            ("`foot`", Channel::Foot(0), foot, lengths),
            ("`heel`", Channel::Heel(0), self.heel.map(|deg| vec![deg]), 0.0..=MAX_ANGLE_DEG),
            ("`turnout`", Channel::Turnout(0), self.turnout.map(|deg| vec![deg]), angles),
        ];
        let mut channels = Vec::new();
        for (name, channel, numbers, range) in plain {
            let Some(numbers) = numbers else { continue };
            for &number in &numbers {
                within(&format!("a number of {name}"), number, range.clone())?;
            }
            channels.push((channel, numbers));
        }
        if let Some(arm) = &self.arm {
            channels.push((Channel::Arm(0), arm.angles()?.to_array().into()));
        }
        if let Some(weights) = &self.face {
            channels.push((Channel::Face, expression(weights)?.0.into()));
        }
        Ok(channels)
    }
}

/// A name without its `Left` or `Right` sets both sides.
fn expression(weights: &BTreeMap<String, f32>) -> Result<Expression, String> {
    let mut expression = Expression::NEUTRAL;
    for (name, &weight) in weights {
        let named = ["", "Left", "Right"].map(|side| format!("{name}{side}").parse::<Blendshape>());
        if named.iter().all(Result::is_err) {
            return Err(format!("`{name}` is none of ARKit's blendshapes, such as `jawOpen`"));
        }
        for blendshape in named.into_iter().flatten() {
            expression[blendshape] = within(&format!("`{name}`"), weight, 0.0..=1.0)?;
        }
    }
    Ok(expression)
}
