//! What an event adds can be worn.

use super::*;
use crate::catalogue::{Catalogue, Hairdo};

#[test]
fn every_hairstyle_grows_at_both_ends_of_what_an_event_may_change() {
    let mut catalogue = Catalogue::built_in().unwrap();
    let grown =
        catalogue.wardrobe.hair.iter().filter(|(_, hairdo)| matches!(hairdo, Hairdo::Grown(_)));
    let ends = [
        "length = 0.6\nvolume = 0.5\nuntidiness = 0\nfringe = false\nwaves = false",
        "length = 1.3\nvolume = 2\nuntidiness = 1\nfringe = true\nwaves = true",
    ];
    let styles =
        grown.flat_map(|(like, _)| [0, 1].map(|end| (format!("{like} {end}"), like, ends[end])));
    let (names, tables): (Vec<_>, String) = styles
        .map(|(name, like, changes)| {
            (name.clone(), format!("[[hair]]\nname = '{name}'\nlike = '{like}'\n{changes}\n"))
        })
        .unzip();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("event.toml"), tables).unwrap();
    catalogue.add_event(folder.path(), None);
    let builder = AvatarBuilder::open(
        crate::gpu::for_tests(),
        &crate::pack::for_tests(),
        catalogue.into(),
        folder.path(),
    );
    let builder = builder.unwrap();
    let fit = builder.fit_host().unwrap();
    // These have the most joints that sway.
    let look = Look {
        outfit: "skirt".into(),
        accessory: "earrings".into(),
        ..Look::default_in(&builder.catalogue)
    };
    for hair in names {
        let avatar = builder
            .build(&fit, &Look { hair: hair.clone(), ..look.clone() }, Blending::Live)
            .expect(&hair);
        let surfaces = Animator::at(avatar.into(), 1.0).surfaces();
        let mut points = surfaces.iter().flat_map(|surface| &surface.mesh.positions);
        assert!(points.all(|point| point.length() < 2.5), "{hair}");
    }
}
