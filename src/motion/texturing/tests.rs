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

/// A dance whose arm has nothing to do with its leg.
fn dance(time_s: f32) -> [f32; 2] {
    let arm = 0.4 + 0.6 * swing(time_s, 0.23) + 0.02 * swing(time_s, 4.0);
    [0.5 * swing(time_s, 1.0), arm]
}

#[test]
fn arm_that_the_leg_does_not_predict_stays_calm_but_not_frozen_unless_that_is_turned_off() {
    let (sketch, mocap) = (clip(4.0, |s| [0.05 * swing(s, 2.7), 0.0]), [clip(8.7, dance)]);
    let texturing = Texturing {
        sketch: &sketch,
        mocap: &mocap,
        matching: &[MatchingAngles::all(LEG)],
        treatments: &[Keep, Synthesise],
        bands: 3,
        choice: PathChoice::Ranked(1),
    };
    let mean = clip(4.0, |_| [0.0, 0.4]);
    let [calm_rad, bold_rad] = [0.0, 1.0].map(|min_confidence| {
        let result = texturing.run_with(Fallback { pose: None, min_confidence }).unwrap().0;
        rms_gap_rad(&result, &mean, ARM)
    });
    assert!((0.005..0.1).contains(&calm_rad) && bold_rad > 2.0 * calm_rad, "{calm_rad} {bold_rad}");
}

#[test]
fn mocap_in_the_sketchs_rhythm_is_preferred_to_mocap_that_must_be_slowed() {
    let walk = |rate_hz, arm| clip(6.0, move |s| [0.5 * swing(s, rate_hz), arm]);
    let mocap = [walk(1.4, -0.5), clip(6.0, |s| [0.03 + 0.45 * swing(s, 0.8), 0.5])];
    let result = run(&walk(0.8, 0.0), &mocap, [Keep, Synthesise]).unwrap();
    assert!(angles_rad(&result, ARM).iter().all(|&angle| angle > 0.4));
}

#[test]
fn one_fitting_gait_is_found_in_more_mocap_than_is_compared() {
    let gait = |lean: f32| move |s| [lean + 0.3 * swing(s, 1.0), lean];
    let mocap = Vec::from_iter((0..100).map(|index| clip(10.0, gait(0.02 * index as f32 - 1.0))));
    let result = run(&clip(3.0, gait(0.62)), &mocap, [Keep, Synthesise]).unwrap();
    assert!(angles_rad(&result, ARM).iter().all(|angle| (angle - 0.62).abs() < 0.03));
}

#[test]
fn matches_of_a_fragment_take_the_same_memory_however_long_the_mocap_is() {
    let sketch = clip(2.0, dance);
    let [short, long] = [20.0, 200.0].map(|duration_s| {
        let matcher =
            Matcher::new(&sketch, &[clip(duration_s, dance)], &[MatchingAngles::all(LEG)]);
        matcher.nearest().iter().map(Vec::capacity).sum::<usize>()
    });
    assert_eq!(short, long);
}
