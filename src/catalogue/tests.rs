use super::*;
use crate::character::adjustments::CONTROLS;

#[test]
fn every_language_has_every_phrase_with_the_same_blanks() {
    let languages = &for_tests().languages;
    assert_eq!(languages.names(), ["en", "de", "es", "fr", "it", "ja", "zh"]);
    for (code, language) in languages.iter() {
        assert_eq!(language.keys(), languages.get("en").unwrap().keys(), "{code}");
    }
}

#[test]
fn every_built_in_item_and_slider_is_translated() {
    let Catalogue { wardrobe, stages, shows, languages, .. } = &**for_tests();
    let items = [
        wardrobe.hair.names(),
        wardrobe.hair_colours.names(),
        wardrobe.glasses.names(),
        wardrobe.outfits.names(),
        wardrobe.outfit_colours.names(),
        wardrobe.bodies.names(),
        wardrobe.accessories.names(),
        stages.names(),
        shows.names(),
        vec![DEFAULT_STYLE.into()],
    ];
    let choices = items.concat().into_iter().map(|name| format!("choice.{name}"));
    let sliders = CONTROLS
        .iter()
        .filter(|control| control.in_booth)
        .map(|control| format!("slider.{}", control.name));
    let english = languages.get("en").unwrap().keys();
    let missing = choices.chain(sliders).filter(|key| !english.contains_key(&**key));
    assert_eq!(Vec::from_iter(missing), [""; 0]);
}

#[test]
fn garment_may_not_hang_on_a_rig_that_is_grown_with_hair() {
    let mut catalogue = Catalogue::built_in().unwrap();
    let grown =
        catalogue.rigs.iter().find(|(_, rig)| rig.chains_mm.is_empty()).unwrap().0.to_owned();
    catalogue.wardrobe.outfits.items_mut().next().unwrap().pieces[0].rig = Some(grown);
    assert!(
        catalogue
            .check_references()
            .unwrap_err()
            .to_string()
            .contains("needs a rig with `chains_mm`")
    );
}

#[test]
#[should_panic(expected = "de has no phrase for button.fly")]
fn missing_phrase_fails_a_test() {
    for_tests().languages.get("de").unwrap().text("button.fly");
}

#[test]
fn released_names_stay_valid() {
    let Catalogue { wardrobe, shows, .. } = &**for_tests();
    for (names, released) in [
        (wardrobe.hair.names(), "ponytail braid twin-tails long bob short afro none"),
        (wardrobe.hair_colours.names(), "own black brown auburn blond silver pink blue"),
        (wardrobe.outfits.names(), "jacket shirt suit overalls skirt"),
        (wardrobe.accessories.names(), "none earrings"),
        (shows.names(), "entrance finale greeting idle"),
    ] {
        assert!(released.split(' ').all(|name| names.contains(&name.into())), "{names:?}");
    }
}

#[test]
fn operator_adds_a_show_and_a_style_and_a_broken_file_spoils_nothing_else() {
    let (pack, folder) = (crate::pack::for_tests(), tempfile::tempdir().unwrap());
    let nod =
        "\u{feff}version = 1\r\nduration_s = 2\r\nmatch = ['Head']\r\nkeys.Head = [[1, 20, 0, 0]]";
    for (file, text) in [
        ("shows/nod.TOML", nod),
        ("shows/._nod.toml", "\0"),
        ("shows/broken.toml", "version = 1\nlength = 2"),
        ("shows/climb.BVH", &pack.mocap("01_03").unwrap()),
        ("shows/NOD.bvh", "This is the take of nod.TOML, and version 1 takes no notice of it."),
        ("shows/cut.bvh", "HIERARCHY"),
        ("styles/climber.bvh", &pack.mocap("01_03").unwrap()),
    ] {
        let path = folder.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let shows = Catalogue::load(folder.path()).unwrap().shows;
    let styles = load_styles(&pack, folder.path()).unwrap();
    assert_eq!(
        shows.names(),
        ["greeting", "disco", "entrance", "finale", "idle", "idol", "twirl", "climb", "nod"]
    );
    assert_eq!(styles.names(), ["natural", "climber"]);
    let skeleton = crate::motion::skeleton_for_tests(1.7);
    let clip = shows.get("nod").unwrap().perform(&skeleton, styles.get("climber").unwrap(), 0);
    assert!((clip.unwrap().duration_s() - 2.0).abs() < 1e-3);
    let error = |name| shows.get(name).err().unwrap().to_string();
    assert!(error("broken").contains("broken.toml: line 2"));
    assert!(error("cut").contains("cut.bvh, line 1"));
    assert!(error("tango").ends_with("twirl, climb, nod"));
}

#[test]
fn mistake_in_a_rig_is_named() {
    const RIG: &str = "[tail]\nhangs_from = 'Head'\ncollides_with = ['head']\nlayout = 'tails'\n\
        forces = { decay = 1, gravity = 1, return_force = 1 }\nradius_mm = 1\n\
        chains_mm = [[[0, 0, 0], [0, 1, 0]]]";
    for (good, bad, message) in [
        ("'tails'", "'net'", "rigs.toml: line 4: unknown variant `net`"),
        ("['head']", "['hat']", "rigs.toml: tail: there is no group of colliders `hat`"),
        (", [0, 1, 0]", "", "rigs.toml: tail: every chain must have"),
    ] {
        let file = Asset { path: Path::new("rigs.toml"), text: RIG.replace(good, bad).leak() };
        let error = rigs::parse(&file, &for_tests().colliders).err().unwrap().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn everything_in_the_wardrobe_can_be_worn() {
    for garment in for_tests().wardrobe.garments() {
        assert!(!crate::character::for_tests().wear(garment).unwrap().piece.triangles.is_empty());
    }
}
