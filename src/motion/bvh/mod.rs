//! Reads and writes BVH motion capture files, and tolerates the ways in which real exporters
//! differ.
//!
//! A file states neither its unit nor its up axis, so neither is converted here. Retargeting
//! measures both from the body.

mod lexer;
mod writer;

use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use glam::{Quat, Vec3};

use self::lexer::Lexer;
use super::{Clip, Joint, MotionError, Pose, Skeleton};

/// A frame time outside this range is a mistake, such as a frame rate or a time in milliseconds.
const FRAME_TIMES_S: std::ops::RangeInclusive<f32> = 1e-3..=1.0;
/// Every frame stores every joint, so joints with no channels could fill the memory.
const MAX_JOINTS: usize = 1000;
/// The limit on frames times joints. It allows an hour of a full body at 120 Hz.
pub const MAX_JOINT_FRAMES: usize = 30_000_000;
const MAX_BYTES: u64 = 512 << 20;

/// A parsed BVH file: a skeleton and one clip, which is called a take.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The file's name, for messages.
    pub name: String,
    /// The joints, without the end sites.
    pub skeleton: Skeleton,
    pub clip: Clip,
    /// The text before the frames, which is written back unchanged.
    header: String,
    /// The encoding of the file, which is kept so that other programs know the joints' names again.
    encoding: &'static Encoding,
    hierarchy: Hierarchy,
}

/// What is wrong with a file, and on which line, counting from 1.
struct SyntaxError {
    line: usize,
    reason: String,
}

/// One column of the motion table.
#[derive(Clone, Debug, PartialEq)]
struct Channel {
    joint: usize,
    axis: usize,
    kind: ChannelKind,
}

#[derive(Clone, Debug, PartialEq)]
enum ChannelKind {
    Position,
    Rotation,
}

#[derive(Clone, Debug, Default)]
struct Hierarchy {
    joints: Vec<Joint>,
    /// Each joint's offset from its parent.
    offsets: Vec<Vec3>,
    channels: Vec<Channel>,
}

impl Bvh {
    /// Reads and parses a file.
    pub fn read(path: &Path) -> Result<Self, MotionError> {
        let name = path.display().to_string();
        if fs_err::metadata(path)?.len() > MAX_BYTES {
            return Err(MotionError::TooLarge(name, "512 MiB"));
        }
        Self::decode(&name, &fs_err::read(path)?)
    }

    /// Parses the bytes of a file. It does not state its encoding, and only names depend on it.
    fn decode(name: &str, bytes: &[u8]) -> Result<Self, MotionError> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
            detector.feed(line, false);
        }
        let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
        Ok(Self { encoding, ..Self::parse(name, &text)? })
    }

    /// A file like this one, with another clip of the same skeleton.
    pub(super) fn with_clip(&self, clip: Clip) -> Self {
        Self {
            name: self.name.clone(),
            skeleton: self.skeleton.clone(),
            clip,
            header: self.header.clone(),
            encoding: self.encoding,
            hierarchy: self.hierarchy.clone(),
        }
    }

    /// Parses BVH text. `name` is used in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, MotionError> {
        let parse = || {
            let text = text.trim_start_matches('\u{feff}');
            let mut lexer = Lexer::new(text);
            let hierarchy = Hierarchy::parse(&mut lexer)?;
            let header = lexer.read_so_far().into();
            let clip = hierarchy.parse_motion(name, lexer)?;
            let skeleton = Skeleton { joints: hierarchy.joints.clone() };
            Ok(Self { name: name.into(), skeleton, clip, header, encoding: UTF_8, hierarchy })
        };
        parse().map_err(|SyntaxError { line, reason }| MotionError::Bvh {
            name: name.into(),
            line,
            reason,
        })
    }
}

impl Hierarchy {
    /// Reads up to and including the word `MOTION`.
    fn parse(lexer: &mut Lexer) -> Result<Self, SyntaxError> {
        let mut hierarchy = Self::default();
        let mut open = Vec::new();
        lexer.expect("HIERARCHY")?;
        loop {
            let word = lexer.next("the rest of the hierarchy")?;
            match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
                ("ROOT", parent @ None) | ("JOINT", parent @ Some(_)) => {
                    open.push(hierarchy.joints.len());
                    hierarchy.parse_joint(lexer, parent)?;
                }
                ("CHANNELS", Some(joint)) => hierarchy.parse_channels(lexer, joint)?,
                ("END", Some(_)) => {
                    lexer.name();
                    opening_offset(lexer)?;
                    lexer.expect("}")?;
                }
                ("}", Some(_)) => drop(open.pop()),
                ("MOTION", None) if !hierarchy.channels.is_empty() => return Ok(hierarchy),
                ("MOTION", None) => return Err(lexer.error("no joint has a channel")),
                _ => return Err(lexer.error(format!("`{word}` does not belong here"))),
            }
        }
    }

    fn parse_joint(&mut self, lexer: &mut Lexer, parent: Option<usize>) -> Result<(), SyntaxError> {
        if self.joints.len() == MAX_JOINTS {
            return Err(lexer.error(format!("there are more than {MAX_JOINTS} joints")));
        }
        let name = lexer.name();
        let offset = opening_offset(lexer)?;
        let rest_m = offset + parent.map_or(Vec3::ZERO, |parent| self.joints[parent].rest_m);
        self.joints.push(Joint { name, parent, rest_m });
        self.offsets.push(offset);
        Ok(())
    }

    fn parse_channels(&mut self, lexer: &mut Lexer, joint: usize) -> Result<(), SyntaxError> {
        for _ in 0..lexer.count()? {
            let word = lexer.next("a channel")?;
            let lower = word.to_ascii_lowercase();
            let axis = ['x', 'y', 'z'].iter().position(|&axis| lower.starts_with(axis));
            let channel = match (axis, lower.get(1..)) {
                (Some(axis), Some("position")) => {
                    Channel { joint, axis, kind: ChannelKind::Position }
                }
                (Some(axis), Some("rotation")) => {
                    Channel { joint, axis, kind: ChannelKind::Rotation }
                }
                _ => return Err(lexer.error(format!("`{word}` is not a channel"))),
            };
            if self.channels.contains(&channel) {
                return Err(lexer.error(format!("the joint has `{word}` twice")));
            }
            self.channels.push(channel);
        }
        Ok(())
    }

    /// Reads the frames. It counts the rows itself, because exporters often state a count that is
    /// wrong by one.
    fn parse_motion(&self, name: &str, mut lexer: Lexer) -> Result<Clip, SyntaxError> {
        lexer.label("Frames")?;
        let stated = lexer.count()?;
        lexer.expect("Frame")?;
        lexer.label("Time")?;
        let frame_s = lexer.number()?;
        if !FRAME_TIMES_S.contains(&frame_s) {
            return Err(lexer.error(format!("a frame cannot last {frame_s} seconds")));
        }
        let no_frames = lexer.error("there are no frames");
        let mut rows = lexer.into_lines().peekable();
        let mut poses = Vec::new();
        while let Some((line, row)) = rows.next() {
            let is_cut_off = || row.split_ascii_whitespace().count() < self.channels.len();
            if rows.peek().is_none() && is_cut_off() {
                break;
            }
            if poses.len() * self.joints.len() > MAX_JOINT_FRAMES {
                return Err(SyntaxError {
                    line,
                    reason: format!("frames times joints are over {MAX_JOINT_FRAMES}"),
                });
            }
            poses.push(self.parse_row(row).map_err(|reason| SyntaxError { line, reason })?);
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
            let found = row.split_ascii_whitespace().count();
            let wanted = self.channels.len();
            format!("there are {found} values for {wanted} channels")
        };
        let mut pose = Pose::rest(self.joints.len());
        let mut cells = row.split_ascii_whitespace();
        for &Channel { joint, axis, ref kind } in &self.channels {
            let value = lexer::number(cells.next().ok_or_else(miscounted)?)?;
            match kind {
                // A position replaces the joint's offset; it does not add to it.
                ChannelKind::Position => {
                    pose.translations_m[joint][axis] = value - self.offsets[joint][axis]
                }
                ChannelKind::Rotation => {
                    pose.rotations[joint] *=
                        Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians());
                }
            }
        }
        if cells.next().is_none() { Ok(pose) } else { Err(miscounted()) }
    }
}

fn opening_offset(lexer: &mut Lexer) -> Result<Vec3, SyntaxError> {
    lexer.expect("{")?;
    lexer.expect("OFFSET")?;
    Ok(Vec3::new(lexer.number()?, lexer.number()?, lexer.number()?))
}

#[cfg(test)]
mod tests;
