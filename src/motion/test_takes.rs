//! BVH takes of one march on skeletons of many kinds, for tests.

use std::f32::consts::TAU;
use std::fmt::Write;

use glam::{EulerRot, Quat, Vec3};

use super::Bvh;
use super::body::BodyPart;

pub const FRAME_S: f32 = 1.0 / 30.0;

/// A hierarchy that a test can change. Each joint has its name, its parent's, and its offset in cm.
#[derive(Clone)]
pub struct TestRig(pub Vec<(String, String, Vec3)>);

impl TestRig {
    /// A plain body in a T-pose, whose joints are named as the [`BodyPart`]s are.
    pub fn plain() -> Self {
        let mut rig = Self(vec![("Hips".into(), String::new(), Vec3::Y * 92.0)]);
        rig.add("Hips", &["Spine", "Spine1", "Spine2"], [0.0, 11.0, 0.0]);
        rig.add("Spine2", &["Neck"], [0.0, 17.0, -1.0]);
        rig.add("Neck", &["Head"], [0.0, 10.0, 1.0]);
        for (parent, name, offset_cm) in [
            ("Spine2", "*Shoulder", [4.0, 13.0, 0.0]),
            ("*Shoulder", "*Arm", [13.0, 0.0, 0.0]),
            ("*Arm", "*ForeArm", [29.0, 0.0, 0.0]),
            ("*ForeArm", "*Hand", [24.0, 0.0, 0.0]),
            ("Hips", "*UpLeg", [10.0, -4.0, 0.0]),
            ("*UpLeg", "*Leg", [0.0, -41.0, 0.0]),
            ("*Leg", "*Foot", [0.0, -40.0, 0.0]),
            ("*Foot", "*ToeBase", [0.0, -6.0, 12.0]),
        ] {
            rig.add(parent, &[name], offset_cm);
        }
        rig
    }

    /// Adds a chain of joints with equal offsets. Names with a `*` are added on both sides.
    pub fn add(&mut self, parent: &str, chain: &[&str], [x, y, z]: [f32; 3]) {
        let sides = [("Right", -1.0), ("Left", 1.0)];
        for (side, sign) in &sides[usize::from(!chain[0].contains('*'))..] {
            for (parent, name) in [parent].iter().chain(chain).zip(chain) {
                let offset_cm = Vec3::new(sign * x, y, z);
                self.0.push((name.replace('*', side), parent.replace('*', side), offset_cm));
            }
        }
    }

    /// Puts a joint on the bone that leads to `name` on each side, at a share of its length.
    pub fn insert_before(&mut self, name: &str, share: f32) {
        for name in ["Left", "Right"].map(|side| name.replace('*', side)) {
            let inner = format!("Inner{}", self.0.len());
            let joint = self.0.iter_mut().find(|joint| joint.0 == name).unwrap();
            let added = (inner.clone(), std::mem::replace(&mut joint.1, inner), joint.2 * share);
            joint.2 *= 1.0 - share;
            self.0.push(added);
        }
    }

    /// A take in which `rotation` gives each joint's rotation from its name and the time.
    pub fn take(&self, frames: usize, rotation: impl Fn(&str, f32) -> Quat) -> Bvh {
        let (mut text, mut names) = ("HIERARCHY\n".to_owned(), Vec::new());
        self.write_children("", &mut text, &mut names);
        writeln!(text, "MOTION\nFrames: {frames}\nFrame Time: {FRAME_S}").unwrap();
        for frame in 0..frames {
            for name in &names {
                let angles = rotation(name, frame as f32 * FRAME_S).to_euler(EulerRot::ZXY);
                let [z, x, y] = <[f32; 3]>::from(angles).map(f32::to_degrees);
                write!(text, "{z} {x} {y} ").unwrap();
            }
            text.push('\n');
        }
        Bvh::parse("march", &text).unwrap()
    }

    fn write_children<'a>(&'a self, parent: &str, text: &mut String, names: &mut Vec<&'a str>) {
        for (name, _, Vec3 { x, y, z }) in self.0.iter().filter(|joint| joint.1 == parent) {
            let kind = if parent.is_empty() { "ROOT" } else { "JOINT" };
            writeln!(text, "{kind} {name}\n{{\nOFFSET {x} {y} {z}").unwrap();
            text.push_str("CHANNELS 3 Zrotation Xrotation Yrotation\n");
            names.push(name);
            self.write_children(name, text, names);
            text.push_str("}\n");
        }
    }
}

/// A march with bent elbows, of one stride a second.
pub fn march(joint: &str, time_s: f32) -> Quat {
    let sign = if joint.starts_with("Right") { -1.0 } else { 1.0 };
    let swing = sign * (TAU * time_s).sin();
    match joint.trim_start_matches("Left").trim_start_matches("Right") {
        "Spine1" => Quat::from_rotation_y(0.1 * swing),
        "Arm" => Quat::from_rotation_x(0.4 * swing) * Quat::from_rotation_z(-1.3 * sign),
        "ForeArm" => Quat::from_rotation_y(sign * (0.2 * swing - 1.2)),
        "UpLeg" => Quat::from_rotation_x(-0.25 - 0.35 * swing),
        "Leg" => Quat::from_rotation_x(0.5 + 0.4 * swing),
        _ => Quat::IDENTITY,
    }
}

/// The legs of the [`march`], with everything else at rest.
pub fn march_legs(joint: &str, time_s: f32) -> Quat {
    if joint.ends_with("Leg") { march(joint, time_s) } else { Quat::IDENTITY }
}

/// Gives every joint a name that means nothing, and returns the joint of each [`BodyPart`].
pub fn hide_names(take: &mut Bvh) -> [usize; BodyPart::ALL.len()] {
    let parts = BodyPart::ALL.map(|part| take.skeleton.find(&format!("{part:?}")).unwrap());
    for (index, joint) in take.skeleton.joints.iter_mut().enumerate() {
        joint.name = format!("骨{index}");
    }
    parts
}
