//! The reveal, and a picture that is composed for a part of the screen.

use glam::{Vec2, Vec3};

use super::tests::{BUILDER, bald, build, differing, scanned};
use super::*;
use crate::avatar::{Blending, Look};
use crate::gpu;

const SIZE: UVec2 = UVec2::new(240, 300);
const BLANK: Reveal = Reveal { shape: 0.0, colour: 0.0, hair: 0.0, covering: 0.0 };

fn picture(actor: &Actor, reveal: Reveal, is_best: bool) -> RgbaImage {
    let mut renderer = SceneRenderer::new(gpu::for_tests());
    renderer.set_actor(actor);
    let (animator, shot) = (Animator::at(actor.avatar.clone(), 0.0), Shot { reveal, ..Shot::FACE });
    let render = if is_best { SceneRenderer::render_image } else { SceneRenderer::render_quickly };
    render(&mut renderer, &animator, shot, SIZE).unwrap()
}

#[test]
fn reveal_leads_from_the_blank_host_to_the_visitor_in_both_tiers() {
    let uploader = MeshUploader::new(gpu::for_tests());
    let host =
        BUILDER.build_for_screen(&BUILDER.fit_host().unwrap(), &bald(), Blending::Baked, None);
    let host = Actor::upload(&uploader, host.unwrap().into(), None);
    let avatar =
        build(&BUILDER, &scanned("dark"), &Look { hair: "long".into(), ..bald() }, Blending::Baked);
    let plain = Actor::upload(&uploader, avatar.clone(), None);
    let revealed = Actor::upload(&uploader, avatar, Some(&host.avatar));
    for is_best in [false, true] {
        let blank = picture(&host, BLANK, is_best);
        let steps = [
            BLANK,
            Reveal { shape: 1.0, ..BLANK },
            Reveal { hair: 0.0, ..Reveal::DONE },
            Reveal::DONE,
        ];
        let pictures = steps.map(|reveal| picture(&revealed, reveal, is_best));
        let from_blank = pictures.each_ref().map(|picture| differing(picture, &blank));
        assert!(from_blank.is_sorted() && from_blank[0] < 0.3 * from_blank[3], "{from_blank:?}");
        assert!(differing(&pictures[2], &pictures[3]) > 0.1, "the hair grows");
        assert_eq!(differing(&pictures[3], &picture(&plain, Reveal::DONE, is_best)), 0.0);
    }
}

#[test]
fn face_keeps_its_place_and_size_within_the_area_that_it_is_composed_for() {
    let avatar =
        BUILDER.build_for_screen(&BUILDER.fit_host().unwrap(), &bald(), Blending::Live, None);
    let animator = Animator::at(avatar.unwrap().into(), 0.0);
    let area = FrameArea { middle: Vec2::new(0.25, 0.6), size: Vec2::new(0.5, 0.8) };
    let whole = Shot::FACE.picture_from_face(&animator, UVec2::new(500, 400));
    let part = Shot { area, ..Shot::FACE }.picture_from_face(&animator, UVec2::new(1000, 500));
    for point in [Vec3::ZERO, Vec3::new(0.05, 0.07, -0.04)] {
        let expected = area.middle + (whole.project_point3(point).truncate() - 0.5) * area.size;
        assert!(part.project_point3(point).truncate().distance(expected) < 1e-4);
    }
}
