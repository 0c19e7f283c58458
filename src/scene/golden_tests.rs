//! Pictures that guard the renderer. After a change that is meant, look at the new pictures in
//! `target/golden/`, and copy them over those in `tests/golden/`.

use std::path::Path;

use super::tests::{BUILDER, differing};
use super::*;
use crate::avatar::{Blending, Look};
use crate::gpu;

const SIZE: UVec2 = UVec2::new(240, 300);
/// Drivers round differently, mostly along edges.
const MAX_DIFFERING: f32 = 0.004;

#[test]
fn host_looks_as_in_the_golden_pictures() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let fit = BUILDER.fit_host().unwrap();
    let host =
        Look { hair: "bob".into(), outfit: "shirt".into(), ..Look::for_host(&BUILDER.catalogue) };
    let dressed = Look { hair: "long".into(), outfit: "skirt".into(), ..host.clone() };
    let turned = Shot { yaw_deg: 40.0, ..Shot::FACE };
    let mut changed = Vec::new();
    for (name, look, time_s, shot, quality) in [
        ("face", &host, 2.0, Shot::FACE, RenderQuality::BEST),
        ("face-software", &host, 4.5, turned, AdaptiveQuality::new(true).quality()),
        ("body", &dressed, 4.5, Shot::BODY, RenderQuality::BEST),
    ] {
        let animator = Animator::at(
            BUILDER.build_for_screen(&fit, look, Blending::Baked, None).unwrap().into(),
            time_s,
        );
        let mut renderer = SceneRenderer::new(gpu::for_tests());
        let drawn = renderer.draw(&animator, shot, SIZE, quality);
        let drawn = gpu::for_tests().read_picture(drawn).unwrap();

        let file = format!("golden/{name}.png");
        let golden = image::open(root.join("tests").join(&file)).unwrap_or_default().into_rgba8();
        if golden.dimensions() != drawn.dimensions() || differing(&golden, &drawn) > MAX_DIFFERING {
            std::fs::create_dir_all(root.join("target/golden")).unwrap();
            drawn.save(root.join("target").join(&file)).unwrap();
            changed.push(file);
        }
    }
    assert!(changed.is_empty(), "these differ; the new ones are in target/: {changed:?}");
}
