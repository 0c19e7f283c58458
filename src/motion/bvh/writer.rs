//! Writes a clip as BVH, under the header that it was read with.
//!
//! This keeps the file's skeleton and channel order exactly, but cannot write a new skeleton.

use std::io::{self, Write};

use glam::{EulerRot, Quat, Vec3};

use super::{Bvh, ChannelKind};

impl Bvh {
    /// Writes the original header and the current frames.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let hierarchy = &self.hierarchy;
        let clip = &self.clip;
        for line in self.header.lines() {
            out.write_all(&self.encoding.encode(line).0)?;
            writeln!(out)?;
        }
        writeln!(out, "Frames: {}\nFrame Time: {}", clip.poses.len(), clip.frame_s)?;

        let mut orders = vec![Vec::new(); hierarchy.joints.len()];
        for channel in
            hierarchy.channels.iter().filter(|channel| channel.kind == ChannelKind::Rotation)
        {
            orders[channel.joint].push(channel.axis);
        }
        let mut angles_deg = vec![Vec3::ZERO; orders.len()];
        for pose in &clip.poses {
            for ((angles_deg, order), rotation) in
                angles_deg.iter_mut().zip(&orders).zip(&pose.rotations)
            {
                *angles_deg = euler_deg(*rotation, order, *angles_deg);
            }
            for (column, channel) in hierarchy.channels.iter().enumerate() {
                let values = match channel.kind {
                    ChannelKind::Position => {
                        pose.translations_m[channel.joint] + hierarchy.offsets[channel.joint]
                    }
                    ChannelKind::Rotation => angles_deg[channel.joint],
                };
                write!(out, "{}{:.5}", if column == 0 { "" } else { " " }, values[channel.axis])?;
            }
            writeln!(out)?;
        }
        out.flush()
    }
}

/// Converts a rotation to Euler angles about X, Y and Z, for an `order` of up to three axes. Many
/// sets of angles give the same rotation. This returns the set nearest to `last_deg` (an Euler
/// filter), because other programs interpolate the angles as plain numbers.
fn euler_deg(rotation: Quat, order: &[usize], last_deg: Vec3) -> Vec3 {
    let unused = (0..3).filter(|axis| !order.contains(axis));
    let axes: Vec<usize> = order.iter().copied().chain(unused).collect();
    let euler = match axes[..2] {
        [0, 1] => EulerRot::XYZ,
        [0, _] => EulerRot::XZY,
        [1, 0] => EulerRot::YXZ,
        [1, _] => EulerRot::YZX,
        [_, 0] => EulerRot::ZXY,
        _ => EulerRot::ZYX,
    };
    let [a, b, c] = <[f64; 3]>::from(rotation.as_dquat().normalize().to_euler(euler))
        .map(|rad| rad.to_degrees() as f32);
    let [one, other] = [[a, b, c], [a + 180.0, 180.0 - b, c + 180.0]].map(|in_order| {
        let angles: Vec3 =
            axes.iter().zip(in_order).map(|(&axis, deg)| Vec3::AXES[axis] * deg).sum();
        angles + ((last_deg - angles) / 360.0).round() * 360.0
    });
    // An axis with no channel stays at zero in the file.
    let last_deg = order.iter().map(|&axis| Vec3::AXES[axis] * last_deg).sum();
    if one.distance(last_deg) <= other.distance(last_deg) { one } else { other }
}
