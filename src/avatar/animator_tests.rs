//! Layers over a running show, and the limits of a rig.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::animator::Layer;
use super::tests::BUILDER;
use super::*;
use crate::character::Blendshape;
use crate::landmarks::HeadAngles;
use crate::mirror::FacePose;

fn host() -> Arc<Avatar> {
    let look = Look::for_host(&BUILDER.catalogue);
    BUILDER
        .build_for_screen(&BUILDER.fit_host().unwrap(), &look, super::Blending::Baked, None)
        .unwrap()
        .into()
}

#[test]
fn layer_adds_a_head_turn_and_any_blendshape_while_the_show_runs_on() {
    let avatar = host();
    let hand = avatar.skeleton.find("RightHand").unwrap();
    let [mut plain, mut layered] = [(); 2].map(|()| Animator::at(avatar.clone(), 0.0));
    let head = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(0.2);
    for (frame, &blendshape) in Blendshape::ALL.iter().enumerate() {
        let expression = [(blendshape, 0.4)].into_iter().collect();
        layered.layer = Layer { head, expression, ..Layer::default() };
        plain.seek(0.1 * frame as f64);
        layered.seek(0.1 * frame as f64);

        let orientation = |animator: &Animator| {
            Quat::from_mat3a(&animator.palette()[avatar.head_joint()].matrix3)
        };
        assert!(orientation(&layered).angle_between(orientation(&plain) * head) < 2e-3);
        assert_eq!(layered.palette()[hand], plain.palette()[hand]);
        let weight = layered.expression()[blendshape];
        assert!((0.4..=1.0).contains(&weight), "{blendshape:?}: {weight}");
        let smile = Blendshape::MouthSmileLeft;
        assert!(layered.expression()[smile] >= plain.expression()[smile]);
    }
}

#[test]
fn frame_allocates_nothing() {
    let mut animator = Animator::at(host(), 0.0);
    let mut other = Arc::into_inner(host()).unwrap();
    other.look.playlist.reverse();
    animator.set_avatar(other.into());
    animator.sway.wind_m_s2 = Vec3::X;
    let allocations = allocation_counter::measure(|| {
        for frame in 0..120 {
            animator.layer.head = Quat::from_rotation_y(0.01 * frame as f32);
            animator.seek(f64::from(frame) / 30.0);
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn rig_with_too_many_joints_is_an_error() {
    let (character, catalogue) = (&BUILDER.character, &BUILDER.catalogue);
    let garment = &catalogue.wardrobe.accessories.get("earrings").unwrap().pieces[0];
    let piece = &character.wear(garment).unwrap().piece;
    let mut part = host().parts.last().unwrap().clone();
    part.surface.mesh = piece.on(character.rest());
    let mut bind = |first| rigs::bind(character, catalogue, "earrings", piece, &mut part, first);
    assert!(bind(MAX_JOINTS - 4).is_ok());
    assert_eq!(
        bind(MAX_JOINTS - 3).unwrap_err().to_string(),
        format!(
            "the rig `earrings` brings the character to {} joints, and the limit is {MAX_JOINTS}",
            MAX_JOINTS + 1
        )
    );
}

fn turned(left_deg: f32) -> FacePose {
    let angles = HeadAngles { left_deg, ..HeadAngles::default() };
    FacePose { angles, nose_m: Vec3::new(0.0, 0.0, 0.5), expression: Default::default() }
}

#[test]
fn mirror_follows_at_once_with_the_head_later_with_the_shoulders_and_swings_the_hair() {
    const FRAME_S: f32 = 0.05;
    let avatar = host();
    let mut animator = Animator::at(avatar.clone(), 0.0);
    let mut mirroring = Mirroring::new(HeadAngles { left_deg: 5.0, ..HeadAngles::default() });
    let mut frame = 0;
    // The yaw of the head and of the chest, and the last swaying bone in the head's space.
    let mut after = |frames: u32, left_deg: f32| {
        for _ in 0..frames {
            frame += 1;
            mirroring.see(turned(left_deg));
            mirroring.drive(&mut animator, FRAME_S, false);
            animator.seek(f64::from(FRAME_S) * f64::from(frame));
        }
        let palette = animator.palette();
        let [head, chest] =
            [avatar.head_joint(), avatar.spine_joints[1]].map(|joint| palette[joint]);
        let yaws = [head, chest].map(|joint| joint.z_axis.x.asin().to_degrees());
        (
            glam::Vec2::from(yaws),
            (head.inverse() * palette[palette.len() - 1])
                .transform_point3(avatar.bones().last().unwrap().rest_m),
        )
    };
    let (still, hanging) = after(60, 5.0);
    let (early, swinging) = after(2, 35.0);
    let (late, _) = after(20, 35.0);
    assert!(
        (early.x - still.x + 30.0).abs() < 2.0 && (late.x - still.x + 30.0).abs() < 1.0,
        "{still} {early} {late}"
    );
    assert!(late.y < early.y - 3.0 && early.y < still.y - 1.0, "{still} {early} {late}");
    assert!(hanging.distance(swinging) > 0.02);
}

#[test]
fn blink_between_two_frames_is_shown_in_the_second() {
    let (mut animator, mut mirroring) =
        (Animator::at(host(), 0.0), Mirroring::new(HeadAngles::default()));
    let blinking = FacePose {
        expression: [(Blendshape::EyeBlinkLeft, 1.0)].into_iter().collect(),
        ..turned(0.0)
    };
    let mut lid_after = |poses: &[FacePose]| {
        poses.iter().for_each(|pose| mirroring.see(*pose));
        mirroring.drive(&mut animator, 0.4, false);
        animator.layer.expression[Blendshape::EyeBlinkRight]
    };
    assert_eq!([lid_after(&[blinking, turned(0.0)]), lid_after(&[turned(0.0)])], [1.0, 0.0]);
}

#[test]
fn portrait_has_the_pose_that_was_struck_however_it_is_stored() {
    let layer = Layer {
        head: Quat::from_rotation_z(0.3),
        expression: [(Blendshape::JawOpen, 0.5)].into_iter().collect(),
        ..Layer::default()
    };
    let stored = serde_json::to_string(&PortraitPose::of(&layer)).unwrap();
    let read = |text: &str| serde_json::from_str::<PortraitPose>(text).unwrap().layer();
    assert!(
        read(&stored).head.angle_between(layer.head) < 1e-3
            && read(&stored).expression == layer.expression
    );
    let edited = read(r#"{"head_deg": [1e30, 0, 0], "expression": {"jawOpen": 7, "tail": 1}}"#);
    assert!(edited.head.is_finite() && edited.expression[Blendshape::JawOpen] == 1.0);
}
