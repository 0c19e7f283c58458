//! What the look promises: true skin in every tier and on every stage, a portrait, dyes and a print.

use glam::{IVec2, Vec3};
use image::Rgba;

use super::tests::{BUILDER, bald, build, differing, scanned};
use super::*;
use crate::avatar::{Avatar, AvatarBuilder, Blending, Look, Role};
use crate::catalogue::Catalogue;
use crate::character::Blendshape::*;
use crate::gpu;
use crate::mesh::{centroid, colour};

const SIZE: UVec2 = UVec2::new(240, 300);

/// The mean linear colour of the middle of the face, from the brows to the lips.
fn face_colour(avatar: &Arc<Avatar>, quality: RenderQuality) -> Vec3 {
    let mut renderer = SceneRenderer::new(gpu::for_tests());
    let drawn = renderer.draw(&Animator::at(avatar.clone(), 0.0), Shot::FACE, SIZE, quality);
    let picture = gpu::for_tests().read_picture(drawn).unwrap();
    let places = (-25..25).flat_map(|y| (-35..35).map(move |x| IVec2::new(x, y)));
    centroid(places.map(|place| {
        let [r, g, b, _] = picture[(SIZE.as_ivec2() / 2 + place).as_uvec2().into()].0;
        colour::linear_from_srgb([r, g, b])
    }))
}

#[test]
fn darkest_and_palest_skin_keep_their_colour_in_both_tiers_and_on_every_stage() {
    for name in ["dark", "pale"] {
        let scan = scanned(name);
        let on = |stage: &str| {
            build(&BUILDER, &scan, &Look { stage: stage.into(), ..bald() }, Blending::Baked)
        };
        let studio = face_colour(&on("studio"), RenderQuality::BEST);
        for stage in BUILDER.catalogue.stages.names() {
            let avatar = on(&stage);
            let [best, cheap] = [RenderQuality::BEST, AdaptiveQuality::new(true).quality()]
                .map(|quality| face_colour(&avatar, quality));
            assert!((cheap / best).abs_diff_eq(Vec3::ONE, 0.08), "{name}, {stage}: {cheap} {best}");
            assert!(
                (best / studio).abs_diff_eq(Vec3::ONE, 0.25),
                "{name}, {stage}: {best} {studio}"
            );
        }
    }
}

#[test]
fn portrait_is_turned_and_smiles_with_the_eyes_on_the_viewer() {
    let avatar = BUILDER.build(&BUILDER.fit_host().unwrap(), &bald(), Blending::Baked).unwrap();
    let portrait = Animator::portrait(avatar.into());
    let facing = portrait.model_from_face().transform_vector3(Vec3::Z).normalize();
    assert!((-0.25..-0.07).contains(&facing.x), "{facing}");
    let face = portrait.expression();
    assert!(face[MouthSmileLeft] > 0.4 && face[CheekSquintRight] > 0.2 && face[EyeBlinkLeft] < 0.2);
    assert!(face[EyeLookOutLeft] > 0.1 && face[EyeLookInLeft] == 0.0);
}

/// The largest share of the texels of any one garment that are of about this colour.
fn share_of(builder: &AvatarBuilder, look: &Look, srgb: [u8; 3]) -> f32 {
    let avatar = builder.build(&builder.fit_host().unwrap(), look, Blending::Live).unwrap();
    let clothes = avatar.parts.iter().filter(|part| part.role == Role::Clothes);
    let is_near = |texel: &&Rgba<u8>| (0..3).all(|i| texel[i].abs_diff(srgb[i]) < 8);
    let share = |texture: &RgbaImage| {
        texture.pixels().filter(is_near).count() as f32 / texture.pixels().len() as f32
    };
    clothes.map(|part| share(&part.surface.texture)).fold(0.0, f32::max)
}

#[test]
fn every_outfit_takes_a_dye() {
    let green = BUILDER.catalogue.wardrobe.outfit_colours.get("green").unwrap().srgb.unwrap();
    for outfit in BUILDER.catalogue.wardrobe.outfits.names() {
        let look = Look { outfit, outfit_colour: "green".into(), ..bald() };
        let share = share_of(&BUILDER, &look, green);
        assert!(share > 0.4, "{}: {share}", look.outfit);
    }
    assert_eq!(share_of(&BUILDER, &bald(), green), 0.0);
}

#[test]
fn operators_print_is_on_the_t_shirt_and_takes_no_dye() {
    const MAGENTA: [u8; 3] = [255, 0, 255];
    let data = tempfile::tempdir().unwrap();
    image::RgbImage::from_pixel(40, 20, MAGENTA.into())
        .save(data.path().join("print.png"))
        .unwrap();
    let catalogue = Catalogue::load(data.path()).unwrap().into();
    let builder =
        AvatarBuilder::open(gpu::for_tests(), &crate::pack::for_tests(), catalogue, data.path());
    let look = Look { outfit_colour: "black".into(), ..bald() };
    let share = share_of(&builder.unwrap(), &look, MAGENTA);
    assert!((0.005..0.05).contains(&share), "{share}");
}

#[test]
fn single_strands_are_drawn_in_a_close_up_and_only_there() {
    let (fit, look) = (
        BUILDER.fit_host().unwrap(),
        Look { hair: "bob".into(), hair_colour: "blond".into(), ..bald() },
    );
    let [with, mut without] =
        [(); 2].map(|()| BUILDER.build(&fit, &look, Blending::Baked).unwrap());
    without.parts.iter_mut().for_each(|part| part.strips = None);
    let animators = [with, without].map(|avatar| Animator::at(avatar.into(), 0.0));
    let mut renderer = SceneRenderer::new(gpu::for_tests());
    let mut difference = |size: UVec2| {
        let [with, without] =
            animators.each_ref().map(|one| renderer.render_image(one, Shot::FACE, size).unwrap());
        differing(&with, &without)
    };
    assert!(difference(3 * SIZE) > 0.003, "{}", difference(3 * SIZE));
    assert_eq!(difference(SIZE / 2), 0.0);
}

#[test]
fn child_is_smaller_on_the_stage() {
    let fit = BUILDER.fit_host().unwrap();
    let [child, medium] = ["child", "medium"].map(|body| {
        BUILDER.build(&fit, &Look { body: body.into(), ..bald() }, Blending::Live).unwrap().height_m
    });
    assert!(child < 0.92 * medium, "{child} {medium}");
}
