use std::f32::consts::TAU;

use super::Treatment::{Keep, Synthesise, Texture};
use super::*;
use crate::motion::Pose;

const FRAME_S: f32 = 1.0 / 60.0;
const LEG: usize = 0;
const ARM: usize = 1;

/// A leg and an arm, each turning about X by a function of time.
fn clip(duration_s: f32, angles_rad: impl Fn(f32) -> [f32; 2]) -> Clip {
    let pose_at =
        |time_s| Pose::from_rotations(angles_rad(time_s).map(Quat::from_rotation_x).into());
    Clip::sampled(duration_s, FRAME_S, pose_at)
}

fn swing(time_s: f32, rate_hz: f32) -> f32 {
    (TAU * rate_hz * time_s).sin()
}

fn run(sketch: &Clip, mocap: &[Clip], treatments: [Treatment; 2]) -> Result<Clip, MotionError> {
    let matching = &[MatchingAngles::all(LEG)];
    let choice = PathChoice::Ranked(1);
    Ok(Texturing { sketch, mocap, matching, treatments: &treatments, bands: 3, choice }.run()?.0)
}

fn angles_rad(clip: &Clip, joint: usize) -> Vec<f32> {
    clip.curve(joint).iter().map(|q| 2.0 * (q.x / q.w).atan()).collect()
}

fn rms_gap_rad(clip: &Clip, other: &Clip, joint: usize) -> f32 {
    let pairs = angles_rad(clip, joint).into_iter().zip(angles_rad(other, joint));
    (pairs.map(|(a, b)| (a - b).powi(2)).sum::<f32>() / clip.poses.len() as f32).sqrt()
}

#[test]
fn unkeyed_arm_swings_against_the_leg_at_a_pace_the_mocap_never_had() {
    let mocap = clip(6.0, |s| [0.5, -0.3].map(|size| size * swing(s, 1.0)));
    let truth = clip(4.0, |s| [0.5, -0.3].map(|size| size * swing(s + 0.4, 0.8)));
    let sketch = clip(4.0, |s| [0.5 * swing(s + 0.4, 0.8), 0.0]);
    let result = run(&sketch, &[mocap], [Keep, Synthesise]).unwrap();
    assert_eq!(result.curve(LEG), sketch.curve(LEG));
    assert!(rms_gap_rad(&result, &truth, ARM) < 0.03, "{}", rms_gap_rad(&result, &truth, ARM));
}

#[test]
fn sketch_that_changes_gait_changes_clip_without_a_pop() {
    let (stroll, stride) = (|s| [0.2 * swing(s, 1.0), -0.5], |s| [0.8 * swing(s, 1.0), 0.5]);
    let sketch = clip(6.0, |s| [if s < 3.0 { stroll(s) } else { stride(s) }[LEG], 0.0]);
    let result = run(&sketch, &[clip(4.0, stride), clip(4.0, stroll)], [Keep, Synthesise]).unwrap();
    let arm_rad = angles_rad(&result, ARM);
    assert!(arm_rad[..140].iter().all(|angle| (angle + 0.5).abs() < 1e-3));
    assert!(arm_rad[220..].iter().all(|angle| (angle - 0.5).abs() < 1e-3));
    assert!(arm_rad.windows(3).all(|a| (a[0] - 2.0 * a[1] + a[2]).abs() < 0.02));
}

#[test]
fn keyed_arm_takes_the_tremor_but_not_the_posture() {
    let tremor = |s| 0.1 * swing(s, 8.0);
    let mocap = clip(6.0, |s| [0.5 * swing(s, 1.0), 1.0 + tremor(s)]);
    let sketch = clip(4.0, |s| [0.5 * swing(s, 1.0), -0.2 * s]);
    let wanted = clip(4.0, |s| [0.0, -0.2 * s + tremor(s)]);
    let result = run(&sketch, &[mocap], [Keep, Texture]).unwrap();
    assert!(rms_gap_rad(&result, &wanted, ARM) < 0.02, "{}", rms_gap_rad(&result, &wanted, ARM));
}

#[test]
fn sketch_of_one_frame_takes_the_nearest_posture() {
    let mocap = [clip(1.0, |_| [0.0, 0.1]), clip(1.0, |_| [1.0, 0.7])];
    let result = run(&clip(0.0, |_| [0.9, 0.0]), &mocap, [Texture, Synthesise]).unwrap();
    assert!((angles_rad(&result, ARM)[0] - 0.7).abs() < 1e-3, "{result:?}");
}

#[test]
fn too_little_mocap_is_refused() {
    let still = |duration_s| clip(duration_s, |_| [0.0; 2]);
    for mocap in [&[][..], &[still(0.0), still(0.1)]] {
        let result = run(&still(2.0), mocap, [Texture, Synthesise]);
        assert!(matches!(result, Err(MotionError::TooLittleMocap)));
    }
}
