//! An avatar that reuses the steps of the last must be the one that is made from nothing.

use super::{Avatar, Blending, Look, builder_for_tests};
use crate::character::adjustments::Control;

type Change = fn(&mut Look);

fn assert_same(found: &Avatar, expected: &Avatar, change: usize) {
    assert_eq!(found.parts.len(), expected.parts.len(), "change {change}");
    for (found, expected) in found.parts.iter().zip(&expected.parts) {
        let targets = |part: &super::Part| format!("{:?}", part.morph_targets);
        let is_same = found.surface.mesh == expected.surface.mesh
            && found.surface.texture == expected.surface.texture
            && (&found.normals, &found.finish) == (&expected.normals, &expected.finish)
            && targets(found) == targets(expected);
        assert!(is_same, "{} after change {change}", found.surface.name);
    }
    let middle_pose = |avatar: &Avatar| {
        let clip = &avatar.performance.clip;
        format!("{:?}", (clip.duration_s(), clip.pose_at(clip.duration_s() / 2.0)))
    };
    assert_eq!(middle_pose(found), middle_pose(expected), "change {change}");
    assert_eq!(found.live.is_some(), expected.live.is_some(), "change {change}");
}

#[test]
fn each_change_of_look_gives_what_a_fresh_build_does() {
    let builder = builder_for_tests();
    let (fit, mut look) = (builder.fit_host().unwrap(), Look::default_in(&builder.catalogue));
    let changes: [(Change, Blending); 8] = [
        (|look| look.hair = "ponytail".into(), Blending::Baked),
        (|look| look.outfit = "dress".into(), Blending::Baked),
        (|look| look.hair = "headscarf".into(), Blending::Baked),
        (|look| look.hair = "bob".into(), Blending::Baked),
        (|look| look.body = "child".into(), Blending::Baked),
        (|look| look.seed += 1, Blending::Live),
        (|look| look.adjustments.set(Control::taking("blend", 0.5).unwrap(), 0.5), Blending::Live),
        (|look| look.playlist = vec!["disco".into()], Blending::Baked),
    ];
    let mut last = builder.build_for_screen(&fit, &look, Blending::Baked, None).unwrap();
    for (index, (change, blending)) in changes.into_iter().enumerate() {
        change(&mut look);
        last = builder.build_for_screen(&fit, &look, blending, Some(&last)).unwrap();
        assert_same(&last, &builder.build_for_screen(&fit, &look, blending, None).unwrap(), index);
    }
}
