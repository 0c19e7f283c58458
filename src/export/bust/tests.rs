use std::process::Command;

use glam::Vec3;

use super::*;
use crate::avatar::{AvatarBuilder, Blending, Look};
use crate::mesh::Aabb;

/// The host as a bust of 120 mm. The voxels are coarse, which is quicker and leaves more thin places.
fn bust(builder: &AvatarBuilder, hair: &str, glasses: &str) -> Bust {
    blended_bust(builder, hair, glasses, Blending::Live)
}

/// Only a baked face has its colours.
fn blended_bust(builder: &AvatarBuilder, hair: &str, glasses: &str, blending: Blending) -> Bust {
    let look = Look {
        hair: hair.into(),
        glasses: glasses.into(),
        playlist: vec!["idle".into()],
        ..Look::default_in(&builder.catalogue)
    };
    let avatar = builder.build(&builder.fit_host().unwrap(), &look, blending).unwrap();
    Bust::sampled(&Arc::new(avatar), BustHeight::default(), 2.5 * VOXEL_M)
}

/// What ADMesh, which joins triangles by their corners' places, says of an STL file.
fn assert_needs_no_repair(path: &Path) {
    let report = Command::new("admesh").arg(path).output().unwrap().stdout;
    let report = String::from_utf8(report).unwrap();
    for (name, expected) in [
        ("Number of parts", "1"),
        ("Total disconnected facets", "0"),
        ("Degenerate facets", "0"),
        ("Facets reversed", "0"),
        ("Backwards edges", "0"),
    ] {
        let line = report.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        assert_eq!(line.split_whitespace().nth(1), Some(expected), "{path:?}: {report}");
    }
}

#[test]
fn every_hairstyle_gives_one_closed_solid_that_stands() {
    let builder = crate::avatar::builder_for_tests();
    let folder = tempfile::tempdir().unwrap();
    let glasses = builder.catalogue.wardrobe.glasses.names();
    for (hair, glasses) in
        builder.catalogue.wardrobe.hair.names().iter().zip(glasses.iter().cycle())
    {
        let bust = bust(builder, hair, glasses);
        let path = folder.path().join(format!("{hair}.stl"));
        bust.save_stl(&path).unwrap();
        assert_needs_no_repair(&path);
        assert_eq!(solid::flaws(&bust.0.triangles), [0; 0], "{hair}");

        let points = &bust.0.positions;
        let top_mm = points.iter().map(|point| point.z).fold(0.0, f32::max);
        assert!((top_mm - 120.0).abs() < 0.01, "{hair}: {top_mm}");
        let on_bed = points.iter().filter(|point| point.z == 0.0).copied();
        let Aabb { low, high } = Aabb::around(on_bed);
        let (volume_mm3, centre) = bust.0.volume_and_centre();
        assert!(volume_mm3 > 50_000.0, "{hair} is hollow: {volume_mm3}");
        let off_centre = (centre.with_z(0.0) - low.midpoint(high)).length() / (high.x - low.x);
        assert!(off_centre < 0.25, "{hair} would topple: {off_centre}");
    }
}

#[test]
fn assimp_reads_the_3mf_with_its_size_and_colours() {
    let folder = tempfile::tempdir().unwrap();
    let [own, converted] = ["bust.3mf", "bust.ply"].map(|name| folder.path().join(name));
    let bust = blended_bust(crate::avatar::builder_for_tests(), "bob", "none", Blending::Baked);
    bust.save_3mf(&own).unwrap();
    let assimp = Command::new("assimp").arg("export").args([&own, &converted]).output().unwrap();
    assert!(assimp.status.success(), "{assimp:?}");
    let text = fs_err::read_to_string(converted).unwrap();
    assert!(text.contains(&format!("element face {}", bust.0.triangles.len())));
    let rows = text.lines().skip_while(|line| *line != "end_header").skip(1);
    let rows = rows.take(bust.0.positions.len());
    let numbers = |row: &str| Vec::from_iter(row.split(' ').filter_map(|word| word.parse().ok()));
    let top_mm = rows.map(|row| Vec3::from_slice(&numbers(row)).max_element()).fold(0.0, f32::max);
    assert!((top_mm - 120.0).abs() < 0.01, "{top_mm}");

    let mut archive = zip::ZipArchive::new(fs_err::File::open(own).unwrap()).unwrap();
    let model = io::read_to_string(archive.by_name("3D/3dmodel.model").unwrap()).unwrap();
    assert!(model.matches("<m:color ").count() > 1000);
}

#[test]
fn height_outside_what_prints_is_refused_with_the_range() {
    assert_eq!("80".parse(), Ok(BustHeight::USUAL[0]));
    for text in ["59", "301", "NaN", "-120", "tall"] {
        assert_eq!(text.parse::<BustHeight>(), Err("a bust is 60 to 300 mm high".into()));
    }
}
