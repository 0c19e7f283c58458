//! Keeps the arms of a clip out of one character's body and clothes, and out of each other.
//!
//! A show is written once for every build, and mocap knows no build at all. In each frame, an arm that
//! is inside an obstacle is turned out of it at the shoulder and the elbow. Those turns are then spread
//! over the frames around, so that the arm goes round the obstacle and does not bump into it. An arm
//! that passes right through the trunk cannot be mended this way.

use glam::{Affine3A, Quat, Vec3, Vec3A};
use rayon::prelude::*;

use super::body::{BodyPart, JointMap};
use super::{Clip, MotionError, Pose, Skeleton};
use crate::sway::{Collider, ColliderKind, Shape};

/// Points of an arm: how far each is from the elbow toward the wrist, and the arm's radius there, in
/// forearm lengths. Those beyond 1 are on the hand. The upper arm rests on the ribs, so it has none.
const POINTS: [(f32, f32); 6] =
    [(0.0, 0.07), (0.35, 0.11), (0.7, 0.11), (1.0, 0.1), (1.3, 0.09), (1.6, 0.07)];
const WRIST: usize = 3;
/// The rounds of pushing in one frame, and of pushing and spreading over the whole clip.
const PUSHES: usize = 3;
const PASSES: usize = 3;
/// One push turns a joint by no more than this.
const MAX_PUSH_RAD: f32 = 0.15;
/// The elbow is this much more ready to give way than the shoulder, which has the longer lever.
const ELBOW_COMPLIANCE: f32 = 1.5;
/// A turn is spread over this many frames on each side.
const SPREAD_FRAMES: usize = 8;

/// What is added to an arm: a rotation vector at the shoulder in model space, and an angle at the elbow.
type Correction = glam::Vec4;

struct Arm {
    joints: [usize; 3],
    /// In the rest pose, with their radii.
    points_m: [(Vec3, f32); POINTS.len()],
    pivots_m: [Vec3; 2],
}

/// The `clip` must loop.
pub fn apply(
    skeleton: &Skeleton,
    obstacles: &[Collider],
    clip: &mut Clip,
) -> Result<(), MotionError> {
    let joint_map = JointMap::of(skeleton)?;
    let arms = BodyPart::ARMS.map(|parts| Arm::new(skeleton, parts.map(|part| joint_map[part])));
    for _ in 0..PASSES {
        let buffers = || (vec![Affine3A::IDENTITY; skeleton.joints.len()], Vec::new());
        let needed = clip.poses.par_iter().map_init(buffers, |(palette, shapes), pose| {
            skeleton.write_palette(pose, palette);
            shapes.clear();
            shapes.extend(obstacles.iter().map(|own| own.rest.moved(palette[own.joint])));
            [0, 1].map(|side| {
                shapes.truncate(obstacles.len());
                shapes.extend(arms[1 - side].capsules(palette));
                arms[side].correction(palette, shapes)
            })
        });
        let needed: Vec<[Correction; 2]> = needed.collect();
        let spread = [0, 1].map(|side| spread(&Vec::from_iter(needed.iter().map(|n| n[side]))));
        clip.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
            for (arm, corrections) in arms.iter().zip(&spread) {
                arm.correct(skeleton, pose, corrections[frame]);
            }
        });
    }
    Ok(())
}

impl Arm {
    fn new(skeleton: &Skeleton, joints: [usize; 3]) -> Self {
        let [shoulder_m, elbow_m, wrist_m] = joints.map(|joint| skeleton.joints[joint].rest_m);
        let points_m = POINTS.map(|(along, radius)| {
            (elbow_m.lerp(wrist_m, along), radius * elbow_m.distance(wrist_m))
        });
        Self { joints, points_m, pivots_m: [shoulder_m, elbow_m] }
    }

    fn posed_points_m(&self, palette: &[Affine3A]) -> [Vec3A; POINTS.len()] {
        std::array::from_fn(|i| {
            let joint = self.joints[if i > WRIST { 2 } else { 1 }];
            palette[joint].transform_point3a(self.points_m[i].0.into())
        })
    }

    /// The forearm and the hand, as the other arm meets them. They are thin, as both arms give way.
    fn capsules(&self, palette: &[Affine3A]) -> [Shape; 2] {
        let points_m = self.posed_points_m(palette);
        [[0, WRIST], [WRIST, POINTS.len() - 1]].map(|ends| {
            let radii_m = ends.map(|end| 0.5 * self.points_m[end].1);
            Shape::new(ColliderKind::Cylinder, ends.map(|end| points_m[end]), radii_m)
        })
    }

    /// The least turns that take the arm out of the shapes, by damped steps down the gradient.
    fn correction(&self, palette: &[Affine3A], shapes: &[Shape]) -> Correction {
        let [shoulder_m, mut elbow_m] =
            [0, 1].map(|i| palette[self.joints[i]].transform_point3a(self.pivots_m[i].into()));
        let mut points_m = self.posed_points_m(palette);
        let mut total = Correction::ZERO;
        for _ in 0..PUSHES {
            let contacts =
                points_m.iter().zip(&self.points_m).flat_map(|(&point_m, &(_, radius_m))| {
                    let gaps =
                        shapes.iter().filter_map(move |shape| shape.gap_below(radius_m, point_m));
                    gaps.map(move |gap| (radius_m - gap.width_m, point_m, gap.outward))
                });
            let Some((depth_m, point_m, outward)) = contacts.max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            let hinge = (elbow_m - shoulder_m).cross(points_m[WRIST] - elbow_m).normalize_or_zero();
            let shoulder_lever_m = (point_m - shoulder_m).cross(outward);
            let elbow_lever_m = (point_m - elbow_m).cross(outward).dot(hinge);
            let response =
                shoulder_lever_m.length_squared() + ELBOW_COMPLIANCE * elbow_lever_m.powi(2);
            let push = Vec3::from(shoulder_lever_m).extend(ELBOW_COMPLIANCE * elbow_lever_m);
            let push = (push * depth_m / response.max(1e-4)).clamp_length_max(MAX_PUSH_RAD);
            let swing = Quat::from_scaled_axis(push.truncate());
            let bend = Quat::from_scaled_axis(Vec3::from(hinge) * push.w);
            for point_m in &mut points_m {
                *point_m =
                    shoulder_m + swing * (elbow_m + bend * (*point_m - elbow_m) - shoulder_m);
            }
            elbow_m = shoulder_m + swing * (elbow_m - shoulder_m);
            total += push;
        }
        total
    }

    fn correct(&self, skeleton: &Skeleton, pose: &mut Pose, correction: Correction) {
        if correction == Correction::ZERO {
            return;
        }
        let [(shoulder_m, upper), (elbow_m, forearm), (wrist_m, _)] =
            self.joints.map(|joint| skeleton.model_transform(pose, joint));
        let (upper_m, forearm_m) = (elbow_m - shoulder_m, wrist_m - elbow_m);
        let hinge = upper_m.cross(forearm_m).normalize_or_zero();
        let bend_rad = correction.w.max(-upper_m.angle_between(forearm_m));
        pose.turn(self.joints[0], Quat::from_scaled_axis(upper.inverse() * correction.truncate()));
        pose.turn(self.joints[1], Quat::from_scaled_axis(forearm.inverse() * hinge * bend_rad));
    }
}

/// Widens each peak of a looping curve, and smooths it. Each frame then has about the largest
/// correction that it or its neighbours need.
fn spread(needed: &[Correction]) -> Vec<Correction> {
    // The last frame is the first again.
    let period = (needed.len() - 1).max(1);
    let radius = SPREAD_FRAMES / 2;
    let filtered = |values: &[Correction], join: &dyn Fn(Correction, Correction) -> Correction| {
        let near =
            |frame| (0..=2 * radius).map(move |i| (frame + i + radius * (period - 1)) % period);
        let joined = |frame| near(frame).fold(Correction::ZERO, |all, i| join(all, values[i]));
        Vec::from_iter((0..values.len()).map(joined))
    };
    let larger =
        |a: Correction, b: Correction| if b.length_squared() > a.length_squared() { b } else { a };
    let mean = |sum: Correction, value: Correction| sum + value / (2 * radius + 1) as f32;
    filtered(&filtered(&filtered(needed, &larger), &mean), &mean)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::skeleton;

    #[test]
    fn arm_that_swings_into_a_ball_goes_round_it_smoothly_and_the_other_is_left_alone() {
        let skeleton = skeleton::for_tests(1.7);
        let [shoulder, left, right] =
            ["LeftArm", "LeftHand", "RightHand"].map(|name| skeleton.find(name).unwrap());
        let keyed = Clip::sampled(2.0, 1.0 / 60.0, |time_s| {
            let mut pose = Pose::rest(skeleton.joints.len());
            let angle_rad = 0.9 * (std::f32::consts::PI * time_s).cos();
            pose.turn(shoulder, Quat::from_rotation_x(angle_rad));
            pose
        });
        let centre_m = skeleton.joints[left].rest_m - Vec3::X * 0.06;
        let rest = Shape::new(ColliderKind::Sphere, [centre_m.into(); 2], [0.1; 2]);
        let mut clip = keyed.clone();
        apply(&skeleton, &[Collider { joint: 0, rest }], &mut clip).unwrap();

        let path_m = |clip: &Clip, joint: usize| {
            Vec::from_iter(clip.poses.iter().map(|pose| skeleton.positions_m(pose)[joint]))
        };
        let (before_m, after_m) = (path_m(&keyed, left), path_m(&clip, left));
        assert!(before_m.iter().any(|wrist_m| wrist_m.distance(centre_m) < 0.07));
        assert!(after_m.iter().all(|wrist_m| wrist_m.distance(centre_m) > 0.105));
        assert!(after_m.windows(3).all(|run| (run[0] - 2.0 * run[1] + run[2]).length() < 0.006));
        assert!(after_m[0].distance(after_m[120]) < 1e-5, "it still loops");
        assert_eq!(path_m(&keyed, right), path_m(&clip, right));
    }
}
