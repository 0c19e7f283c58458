use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::words::Language;

const PIECES: usize = 4;

fn fill(folder: &Path) -> Result<(), VisitError> {
    std::fs::create_dir(folder.join("scan"))?;
    std::fs::write(folder.join("portrait.png"), "a face")?;
    Ok((0..PIECES)
        .try_for_each(|piece| std::fs::write(folder.join(format!("scan/{piece}")), [7; 50_000]))?)
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names
}

fn hours(count: i64) -> SignedDuration {
    SignedDuration::from_hours(count)
}

#[test]
#[ignore = "the next test runs it as a process to kill"]
fn saver() {
    let visits = Visits::open(std::env::var("DATA").unwrap().as_ref()).unwrap();
    loop {
        let kept = visits.keep(&Settings::default(), Timestamp::now(), fill).unwrap();
        writeln!(std::io::stdout(), "\nsaved {}", kept.code).unwrap();
    }
}

#[test]
fn killed_at_a_hundred_moments_every_saved_visit_is_whole_and_none_is_half_there() {
    let (mut random, mut interrupted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..100 {
        let data = tempfile::tempdir().unwrap();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "--exact", "visits::tests::saver"]).env("DATA", data.path());
        let mut saver = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(saver.stdout.take().unwrap()).lines();
        let mut saved =
            lines.filter_map(|line| Some(line.unwrap().strip_prefix("saved ")?.to_owned()));
        let first = saved.next().unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        saver.kill().and_then(|()| saver.wait()).unwrap();

        let (visits, folder) = (Visits::open(data.path()).unwrap(), data.path().join("visits"));
        interrupted += usize::from(names_in(&folder)[0].starts_with('.'));
        let mut listed = Vec::from_iter(
            visits.list(Timestamp::now()).unwrap().into_iter().map(|visit| visit.code),
        );
        listed.sort();
        assert_eq!(names_in(&folder), listed);
        assert!(saved.chain([first]).all(|code| listed.contains(&code)));
        for (code, piece) in
            listed.iter().flat_map(|code| (0..PIECES).map(move |piece| (code, piece)))
        {
            assert_eq!(
                std::fs::read(folder.join(format!("{code}/scan/{piece}"))).unwrap(),
                [7; 50_000]
            );
        }
    }
    assert!(interrupted > 10, "only {interrupted} kills fell during a save");
}

#[test]
fn failed_save_leaves_nothing_and_a_sweep_spares_one_in_progress() {
    let data = tempfile::tempdir().unwrap();
    let (visits, now) = (Visits::open(data.path()).unwrap(), Timestamp::now());
    let full = visits.keep(&Settings::default(), now, |folder| {
        fill(folder).and(Ok(std::fs::write("/dev/full", "x")?))
    });
    assert!(full.unwrap_err().to_string().contains("No space left"));
    assert!(names_in(&data.path().join("visits")).is_empty());
    visits
        .keep(&Settings::default(), now, |folder| visits.list(now).and_then(|_| fill(folder)))
        .unwrap();
    assert_eq!(data.path().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn visit_of_format_version_1_opens() {
    let data = tempfile::tempdir().unwrap();
    let visits = Visits::open(data.path()).unwrap();
    let record = r#"{"version": 1, "code": "BCD346", "saved": "2026-01-01T10:00:00Z", "expires": "2026-01-02T10:00:00Z",
        "link": {"token": "00ff", "expires": "2026-01-01T16:00:00Z", "language": "de"}}"#;
    std::fs::create_dir(visits.folder_of("BCD346")).unwrap();
    std::fs::write(visits.folder_of("BCD346").join("visit.json"), record).unwrap();
    assert_eq!(
        visits.list("2026-01-01T11:00:00Z".parse().unwrap()).unwrap()[0].code,
        visits.find("bcd 346").unwrap()
    );
    assert!(matches!(visits.delete(".."), Err(VisitError::Unknown(_))));
}

fn get(page: &Page, request: &str) -> String {
    let (mut stream, mut reply) =
        (std::net::TcpStream::connect(page.address()).unwrap(), String::new());
    stream.write_all(format!("{request} HTTP/1.1\r\nHost: booth\r\n\r\n").as_bytes()).unwrap();
    // The connection is reset if a request was too long to read.
    drop(stream.read_to_string(&mut reply));
    reply
}

#[test]
fn link_opens_its_own_visit_alone_and_dies_with_it() {
    let data = tempfile::tempdir().unwrap();
    let (visits, now, mut terms) =
        (Visits::open(data.path()).unwrap(), Timestamp::now(), Settings::default());
    assert!(visits.keep(&terms, now - hours(30), fill).unwrap().link.is_none());
    (terms.share.enabled, terms.share.address, terms.share.port) =
        (true, Some([127, 0, 0, 1].into()), 0);
    terms.language = Language::try_from("de".to_owned()).unwrap();
    let [own, lapsed, expired] =
        [0, 7, 25].map(|ago| visits.keep(&terms, now - hours(ago), fill).unwrap());
    let [token, lapsed_token, expired_token] =
        [&own, &lapsed, &expired].map(|visit| &visit.link.as_ref().unwrap().token);
    let page = Page::serve(visits.clone(), &terms.share, Language::default()).unwrap();

    assert_eq!(page.link(&own).unwrap(), format!("http://{}/{token}/", page.address()));
    assert!(get(&page, &format!("GET /{token}/?from=qr")).contains("<html lang=\"de\">"));
    assert!(get(&page, &format!("GET /{token}/portrait.png")).ends_with("\r\n\r\na face"));
    let other = &lapsed.code;
    for path in [
        "/".into(),
        format!("/{other}/portrait.png"),
        format!("/{}/", &token[1..]),
        format!("/{token}/visit.json"),
        format!("/{token}/scan/0"),
        format!("/{token}/../{other}/portrait.png"),
        format!("/{token}/%2e%2e/{other}/portrait.png"),
        format!("/{lapsed_token}/portrait.png"),
        format!("/{expired_token}/"),
    ] {
        assert!(get(&page, &format!("GET {path}")).starts_with("HTTP/1.1 404"), "{path}");
    }
    assert!(get(&page, &format!("PUT /{token}/portrait.png")).starts_with("HTTP/1.1 404"));
    assert_eq!(get(&page, &format!("GET /{}", "x".repeat(9000))), "");

    visits.delete(&own.code).unwrap();
    assert!(get(&page, &format!("GET /{token}/portrait.png")).starts_with("HTTP/1.1 404"));
    assert_eq!(names_in(&data.path().join("visits")), [&**other]);
    let address = page.address();
    drop(page);
    assert!(std::net::TcpStream::connect(address).is_err());
}

#[test]
fn wrong_setting_names_its_line() {
    let data = tempfile::tempdir().unwrap();
    for (line, reason) in [
        ("keep_days = 2", "unknown field `keep_days`"),
        ("keep_hours = 0", "from 1 to 8760"),
        ("keep_recordings = 'yes'", "expected a boolean"),
        ("language = 'xx'", "en, de"),
        ("share.address = 'booth'", "invalid IP address"),
        ("camera = { quarter_turns = 90 }", "from 0 to 3"),
        ("version = 2", "from 1 to 1"),
        ("keep_hours =", ""),
    ] {
        std::fs::write(data.path().join("settings.toml"), format!("# Ours\r\n\r\n{line}\r\n"))
            .unwrap();
        let error = Settings::load(data.path()).unwrap_err().to_string();
        assert!(error.contains("settings.toml, line 3: ") && error.contains(reason), "{error}");
    }
}

#[test]
fn settings_saved_on_windows_load_and_keep_their_comments() {
    let (data, text) =
        (tempfile::tempdir().unwrap(), "\u{feff}keep_hours = 2 # Café\r\n[share]\r\nport = 81\r\n");
    let path = data.path().join("settings.toml");
    for bytes in [text.into(), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))] {
        std::fs::write(&path, bytes).unwrap();
        let mut settings = Settings::load(data.path()).unwrap();
        assert_eq!((settings.keep_hours.0, settings.share.port), (2, 81));
        (settings.keep_hours.0, settings.share.enabled) = (6, true);
        settings.save(data.path()).unwrap();
        assert_eq!(Settings::load(data.path()).unwrap(), settings);
        assert!(std::fs::read_to_string(&path).unwrap().contains("keep_hours = 6 # Café"));
    }
}

#[test]
fn pin_is_hashed_and_guesses_are_slowed_across_restarts() {
    let (data, now) = (tempfile::tempdir().unwrap(), Timestamp::now());
    let enter = |pin, after_s| {
        Lock::load(data.path())
            .unwrap()
            .enter(pin, now + SignedDuration::from_secs(after_s))
            .unwrap()
    };
    assert!(!Lock::load(data.path()).unwrap().is_set());
    assert_eq!(enter("27182818", 0), Verdict::Open);
    assert!(!std::fs::read_to_string(data.path().join("pin.json")).unwrap().contains("27182818"));
    assert_eq!([enter("1", 0), enter("2", 0), enter("3", 0)], [Verdict::Wrong; 3]);
    assert_eq!(enter("27182818", 1), Verdict::Wait { seconds: 4 });
    assert_eq!([enter("4", 5), enter("5", 6)], [Verdict::Wrong, Verdict::Wait { seconds: 9 }]);
    assert_eq!([enter("27182818", 15), enter("6", 15)], [Verdict::Open, Verdict::Wrong]);
}
