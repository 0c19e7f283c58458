//! Reads and writes BVH motion capture files, as exporters really write them.
//!
//! A file states neither its unit nor its up axis, so both are left as they are: retargeting
//! measures them from the body.

mod words;
mod writer;

use std::path::Path;

use glam::{Quat, Vec3};

use self::words::Words;
use super::{Clip, Joint, MotionError, Pose, Skeleton};

/// Outside this, the header holds a frame rate or milliseconds by mistake.
const FRAME_TIMES_S: std::ops::RangeInclusive<f32> = 1e-3..=1.0;
/// Every frame stores every joint, so joints with no channels could fill the memory.
const MAX_JOINTS: usize = 1000;
/// Frames times joints: an hour of a full body at 120 Hz.
pub const MAX_JOINT_FRAMES: usize = 30_000_000;
const MAX_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug)]
pub struct Bvh {
    /// For messages.
    pub name: String,
    /// Without the end sites.
    pub skeleton: Skeleton,
    pub clip: Clip,
    /// The text before the frames, and what it says.
    header: String,
    hierarchy: Hierarchy,
}

/// What is wrong with a file, and on which line, counting from 1.
struct Fault {
    line: usize,
    reason: String,
}

/// One column of the motion table.
#[derive(Clone, Debug, PartialEq)]
struct Channel {
    joint: usize,
    axis: usize,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Position,
    Rotation,
}

#[derive(Clone, Debug, Default)]
struct Hierarchy {
    joints: Vec<Joint>,
    /// From each joint's parent.
    offsets: Vec<Vec3>,
    channels: Vec<Channel>,
}

impl Bvh {
    pub fn read(path: &Path) -> Result<Self, MotionError> {
        let name = path.display().to_string();
        if fs_err::metadata(path)?.len() > MAX_BYTES {
            return Err(MotionError::TooLarge(name, "512 MiB"));
        }
        Self::parse(&name, &String::from_utf8_lossy(&fs_err::read(path)?))
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, MotionError> {
        let parse = || {
            let text = text.trim_start_matches('\u{feff}');
            let mut words = Words::new(text);
            let hierarchy = Hierarchy::parse(&mut words)?;
            let header = words.read_so_far().into();
            let clip = hierarchy.parse_motion(name, words)?;
            let skeleton = Skeleton { joints: hierarchy.joints.clone() };
            Ok(Self { name: name.into(), skeleton, clip, header, hierarchy })
        };
        parse().map_err(|Fault { line, reason }| MotionError::Bvh {
            name: name.into(),
            line,
            reason,
        })
    }
}

impl Hierarchy {
    /// Reads up to and including the word `MOTION`.
    fn parse(words: &mut Words) -> Result<Self, Fault> {
        let (mut hierarchy, mut open) = (Self::default(), Vec::new());
        words.expect("HIERARCHY")?;
        loop {
            let word = words.next("the rest of the hierarchy")?;
            match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
                ("ROOT", parent @ None) | ("JOINT", parent @ Some(_)) => {
                    open.push(hierarchy.joints.len());
                    hierarchy.parse_joint(words, parent)?;
                }
                ("CHANNELS", Some(joint)) => hierarchy.parse_channels(words, joint)?,
                ("END", Some(_)) => {
                    words.name();
                    opening_offset(words)?;
                    words.expect("}")?;
                }
                ("}", Some(_)) => drop(open.pop()),
                ("MOTION", None) if !hierarchy.channels.is_empty() => return Ok(hierarchy),
                ("MOTION", None) => return Err(words.fault("no joint has a channel")),
                _ => return Err(words.fault(format!("`{word}` does not belong here"))),
            }
        }
    }

    fn parse_joint(&mut self, words: &mut Words, parent: Option<usize>) -> Result<(), Fault> {
        if self.joints.len() == MAX_JOINTS {
            return Err(words.fault(format!("there are more than {MAX_JOINTS} joints")));
        }
        let (name, offset) = (words.name(), opening_offset(words)?);
        let rest_m = offset + parent.map_or(Vec3::ZERO, |parent| self.joints[parent].rest_m);
        self.joints.push(Joint { name, parent, rest_m });
        self.offsets.push(offset);
        Ok(())
    }

    fn parse_channels(&mut self, words: &mut Words, joint: usize) -> Result<(), Fault> {
        for _ in 0..words.count()? {
            let word = words.next("a channel")?;
            let lower = word.to_ascii_lowercase();
            let axis = ['x', 'y', 'z'].iter().position(|&axis| lower.starts_with(axis));
            let channel = match (axis, lower.get(1..)) {
                (Some(axis), Some("position")) => Channel { joint, axis, kind: Kind::Position },
                (Some(axis), Some("rotation")) => Channel { joint, axis, kind: Kind::Rotation },
                _ => return Err(words.fault(format!("`{word}` is not a channel"))),
            };
            if self.channels.contains(&channel) {
                return Err(words.fault(format!("the joint has `{word}` twice")));
            }
            self.channels.push(channel);
        }
        Ok(())
    }

    /// Believes the rows and not their stated count, which exporters often miss by one.
    fn parse_motion(&self, name: &str, mut words: Words) -> Result<Clip, Fault> {
        words.label("Frames")?;
        let stated = words.count()?;
        words.expect("Frame")?;
        words.label("Time")?;
        let frame_s = words.number()?;
        if !FRAME_TIMES_S.contains(&frame_s) {
            return Err(words.fault(format!("a frame cannot last {frame_s} seconds")));
        }
        let no_frames = words.fault("there are no frames");
        let (mut rows, mut poses) = (words.into_lines().peekable(), Vec::new());
        while let Some((line, row)) = rows.next() {
            let is_cut_off = || row.split_ascii_whitespace().count() < self.channels.len();
            if rows.peek().is_none() && is_cut_off() {
                break;
            }
            if poses.len() * self.joints.len() > MAX_JOINT_FRAMES {
                return Err(Fault {
                    line,
                    reason: format!("frames times joints are over {MAX_JOINT_FRAMES}"),
                });
            }
            poses.push(self.parse_row(row).map_err(|reason| Fault { line, reason })?);
        }
        if poses.is_empty() {
            return Err(no_frames);
        }
        if poses.len().abs_diff(stated) > 1 {
            tracing::warn!("{name} states {stated} frames but holds {}", poses.len());
        }
        Ok(Clip { frame_s, poses })
    }

    fn parse_row(&self, row: &str) -> Result<Pose, String> {
        let miscounted = || {
            let (found, wanted) = (row.split_ascii_whitespace().count(), self.channels.len());
            format!("there are {found} values for {wanted} channels")
        };
        let (mut pose, mut cells) = (Pose::rest(self.joints.len()), row.split_ascii_whitespace());
        for &Channel { joint, axis, ref kind } in &self.channels {
            let value = words::number(cells.next().ok_or_else(miscounted)?)?;
            match kind {
                // A position replaces the joint's offset; it does not add to it.
                Kind::Position => pose.shifts_m[joint][axis] = value - self.offsets[joint][axis],
                Kind::Rotation => {
                    pose.rotations[joint] *=
                        Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians());
                }
            }
        }
        if cells.next().is_none() { Ok(pose) } else { Err(miscounted()) }
    }
}

fn opening_offset(words: &mut Words) -> Result<Vec3, Fault> {
    words.expect("{")?;
    words.expect("OFFSET")?;
    Ok(Vec3::new(words.number()?, words.number()?, words.number()?))
}

#[cfg(test)]
mod tests;
