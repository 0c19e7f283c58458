//! Layers over a running show, and the limits of a rig.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::animator::Layer;
use super::tests::BUILDER;
use super::*;
use crate::character::Blendshape;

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
        layered.layer = Layer { head, expression, turn_rad: 0.0 };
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
