//! A visit's page, from the booth's QR code to a real browser and the operator's public folder.

use std::process::Command;

use super::*;
use crate::catalogue::Catalogue;

/// A whole dance would take minutes to film with no GPU.
const SHORT_SHOW: &str = "
version = 2
bpm = 180
music = 'disco'
dance = ['wave']
moves.wave = { beats = 3, bounce = 4, keys = [[1.5, 'left:lean side open grin']] }
";

fn booth_with_a_short_show(settings: Settings) -> Booth {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data");
    std::fs::create_dir_all(data.join("shows")).unwrap();
    std::fs::write(data.join("shows/short.toml"), SHORT_SHOW).unwrap();
    let mut catalogue = Catalogue::load(&data).unwrap();
    catalogue.booth.playlist = vec!["short".into()];
    let camera = FakeCamera::default();
    let feed = Feed::Live(camera.start(FOOTAGE.clone()));
    Booth::start(folder, camera, feed, pack_folder(), catalogue.into(), settings)
}

#[test]
fn phone_sees_the_character_move_plays_the_clip_downloads_and_deletes() {
    let public = tempfile::tempdir().unwrap();
    let settings = format!(
        "[share]\nenabled = true\naddress = '127.0.0.1'\nport = 0\n\
         public = {{ url = 'https://example.org/booth/', folder = {:?} }}",
        public.path()
    );
    let mut booth = booth_with_a_short_show(toml::from_str(&settings).unwrap());
    booth.sees(CameraScene::Still);
    booth.press("Let’s go");
    assert!(booth.shows("Your page is then online for 6 h"));
    booth.press("I agree");
    booth.until("That is just right");
    booth.scan();
    booth.keep();
    booth.until("https://example.org/booth/");
    let State::Kept(kept) = booth.kiosk().flow.state() else { panic!() };
    let token = kept.link.as_ref().unwrap().strip_prefix("https://example.org/booth/").unwrap();
    let published = public.path().join(token);

    // The browser opens the page while its files are still being made.
    booth.until_true(|_| published.join("index.html").exists());
    let mut node = Command::new("node");
    node.env("NODE_PATH", "target/node/node_modules").arg("tests/browser/take_home.cjs");
    let output = node.arg(&published).output().unwrap();
    println!("{}", String::from_utf8_lossy(&output.stdout));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(booth.kept(), Vec::<PathBuf>::new());
    assert_eq!(entries(public.path()), [public.path().join("index.html")]);
}
