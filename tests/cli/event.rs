//! `event`, `setup-code`, `visits report` and `doctor --bundle`.

use std::fs;

use super::*;

#[test]
fn event_is_made_checked_used_and_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("fair/event.toml"));
    assert_eq!(succeed(folder, "event new fair"), "fair/event.toml\n");
    assert!(
        succeed(folder, "event check fair/event.toml").starts_with("warning: event.toml, line")
    );
    assert!(!folder.join("data").exists() && run(folder, "event new fair").code == 1);

    let example = fs::read_to_string(&file).unwrap();
    fs::write(
        &file,
        example
            .replace("# backdrop =", "backdrop =")
            .replace("# stage = \"studio", "stage = \"moon"),
    )
    .unwrap();
    for command in ["check", "use"] {
        let Ran { code, out, .. } = run(folder, &format!("event {command} fair"));
        assert!(code == 1 && out.matches("error: event.toml, line ").count() == 2, "{out}");
    }
    assert_eq!(run(folder, "render @avatar -o a.png --stage event").code, 2);

    fs::write(&file, example.replace("# backdrop =", "backdrop =")).unwrap();
    image::RgbImage::from_pixel(64, 48, image::Rgb([200, 20, 20]))
        .save(folder.join("fair/backdrop.jpg"))
        .unwrap();
    succeed(folder, "event use fair");
    succeed(folder, "render @avatar -o a.png --stage event --size 200x250");
    let picture = image::open(folder.join("a.png")).unwrap().into_rgb8();
    assert!(picture[(5, 5)][0] > 170 && picture[(5, 5)][1] < 60, "{:?}", picture[(5, 5)]);
    assert!(picture.pixels().filter(|pixel| pixel.0 == [0x12, 0x30, 0x4a]).count() > 300);

    succeed(folder, "event clear");
    assert_eq!(run(folder, "render @avatar -o a.png --stage event").code, 2);
}

#[test]
fn setup_code_report_and_bundle_need_no_booth() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let code = succeed(folder, "setup-code");
    assert!(code.trim().parse::<u32>().is_ok() && succeed(folder, "setup-code") == code);
    fs::write(
        folder.join("data/counts.json"),
        r#"{"version": 1, "days": {"2026-05-01": {"agreed": 7}}}"#,
    )
    .unwrap();
    let report = succeed(folder, "visits report");
    assert!(
        report.starts_with("date,hour,event,agreed,") && report.contains("\n2026-05-01,,,7,0,"),
        "{report}"
    );
    run(folder, "doctor --bundle help/booth.zip");
    assert!(fs::read(folder.join("help/booth.zip")).unwrap().starts_with(b"PK"));
}
