//! The take-home page, over real connections.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::*;
use crate::branding::Branding;

fn serve(pages: &Arc<OpenPages>) -> ShareServer {
    let english = catalogue::for_tests().language(Some("en")).clone();
    let address = ([127, 0, 0, 1], 0).into();
    let server = ShareServer::start(address, pages.clone(), "no pack".as_ref(), english).unwrap();
    pages.set_address(Some(server.address()));
    server
}

/// `headers` are whole lines.
fn send(server: &ShareServer, request: &str, headers: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    // Only so that a broken server fails instead of hanging.
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let request = format!("{request} HTTP/1.1\r\nHost: booth\r\n{headers}\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

fn read(mut stream: TcpStream) -> String {
    let mut reply = String::new();
    // The connection is reset after the reply if a request was too long to read.
    drop(stream.read_to_string(&mut reply));
    reply
}

fn get(server: &ShareServer, request: &str) -> String {
    read(send(server, request, ""))
}

fn token(visit: &Visit) -> &str {
    &visit.link.as_ref().unwrap().token
}

#[test]
fn link_opens_its_own_visit_alone_and_dies_with_it() {
    let mut booth = Fixture::new();
    booth.now.wall -= hours(25);
    assert!(keep(&booth.store, &default_terms(), &booth.now).link.is_none());
    let expired = booth.keep();
    booth.run_for(hours(18));
    let lapsed = booth.keep();
    booth.run_for(hours(7));
    let own = booth.keep();
    let pages = booth.pages();
    let server = serve(&pages);
    let [token, lapsed_token, expired_token] = [&own, &lapsed, &expired].map(token);

    assert_eq!(pages.open(&own).unwrap(), format!("http://{}/{token}/", server.address()));
    assert!(get(&server, &format!("GET /{token}/?from=qr")).contains("<html lang=\"de\" "));
    assert!(get(&server, &format!("GET /{token}/portrait.png")).ends_with("\r\n\r\na face"));
    // A link that lapses between two updates of the open ones is closed too.
    pages.open(&lapsed);
    let other = &lapsed.code;
    for path in [
        "/".into(),
        format!("/{other}/portrait.png"),
        format!("/{}/", &token[1..]),
        format!("/{token}/visit.json"),
        format!("/{token}/scan/0"),
        format!("/{token}/clip.gif"),
        format!("/{token}/../{other}/portrait.png"),
        format!("/{token}/%2e%2e/{other}/portrait.png"),
        format!("/{lapsed_token}/portrait.png"),
        format!("/{expired_token}/"),
    ] {
        let reply = get(&server, &format!("GET {path}"));
        assert!(reply.starts_with("HTTP/1.1 404") && reply.contains("has expired"), "{path}");
    }
    assert!(get(&server, &format!("PUT /{token}/portrait.png")).starts_with("HTTP/1.1 404"));
    let too_long = get(&server, &format!("GET /{token}/?{}", "x".repeat(9000)));
    assert!(too_long.starts_with("HTTP/1.1 431") && too_long.ends_with("\r\n\r\n"), "{too_long}");

    booth.store.delete(std::slice::from_ref(&own.code)).unwrap();
    for file in ["", "portrait.png"] {
        assert!(get(&server, &format!("GET /{token}/{file}")).starts_with("HTTP/1.1 404"));
    }
    assert_eq!(names_in(&booth.data.path().join("visits")), [&**other]);
    let address = server.address();
    drop(server);
    assert!(TcpStream::connect(address).is_err());
}

#[test]
fn ranges_and_heads_are_served_and_every_reply_has_the_security_headers() {
    let booth = Fixture::new();
    let visit = booth.keep();
    let server = serve(&booth.pages());
    let portrait = format!("/{}/portrait.png", token(&visit));

    let part = read(send(&server, &format!("GET {portrait}"), "Range: bytes=2-\r\n"));
    assert!(part.starts_with("HTTP/1.1 206") && part.ends_with("\r\n\r\nface"), "{part}");
    assert!(part.contains("Content-Range: bytes 2-5/6") && part.contains("image/png"), "{part}");
    let beyond = read(send(&server, &format!("GET {portrait}"), "Range: bytes=9-\r\n"));
    assert!(beyond.starts_with("HTTP/1.1 416"), "{beyond}");
    let head = get(&server, &format!("HEAD {portrait}"));
    assert!(head.contains("Content-Length: 6\r\n") && head.ends_with("\r\n\r\n"), "{head}");
    let page_head = get(&server, &format!("HEAD /{}/", token(&visit)));
    assert!(page_head.starts_with("HTTP/1.1 200") && page_head.ends_with("\r\n\r\n"));

    for reply in [part, head, page_head, get(&server, "GET /")] {
        for header in [
            "Cache-Control: no-store",
            "Referrer-Policy: no-referrer",
            "X-Content-Type-Options: nosniff",
            "Content-Security-Policy: default-src 'none'",
        ] {
            assert!(reply.contains(header), "{reply}");
        }
    }
}

#[test]
fn hundred_phones_download_at_once_past_forty_that_have_stalled() {
    let booth = Fixture::new();
    let visit = booth.keep();
    let folder = booth.store.folder_of(&visit.code);
    // Far more than the sockets' buffers hold.
    fs::File::create(folder.join("files.zip")).unwrap().set_len(1 << 28).unwrap();
    let clip = "frame ".repeat(100_000);
    fs::write(folder.join("clip.gif"), &clip).unwrap();
    let server = serve(&booth.pages());
    let request = |file| send(&server, &format!("GET /{}/{file}", token(&visit)), "");

    let mut stalled = Vec::from_iter((0..40).map(|_| request("files.zip")));
    for stream in &mut stalled {
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
    }
    for download in Vec::from_iter((0..100).map(|_| request("clip.gif"))) {
        assert!(read(download).ends_with(&format!("\r\n\r\n{clip}")));
    }
}

#[test]
fn only_a_post_to_an_open_link_deletes_and_only_its_own_visit() {
    let booth = Fixture::new();
    let [own, other] = [booth.keep(), booth.keep()];
    let server = serve(&booth.pages());
    let (token, code) = (token(&own), &other.code);
    for request in
        [format!("GET /{token}/delete"), format!("POST /{token}/"), format!("POST /{code}/delete")]
    {
        assert!(get(&server, &request).starts_with("HTTP/1.1 404"), "{request}");
    }
    assert_eq!(booth.remaining().len(), 2);
    assert!(get(&server, &format!("POST /{token}/delete")).contains("sind gelöscht"));
    assert_eq!(booth.remaining(), [other.code]);
}

#[test]
fn newest_visitor_goes_first_and_a_file_that_fails_is_tried_again_and_then_given_up() {
    let mut booth = Fixture::new();
    let older = booth.keep();
    booth.run_for(SignedDuration::from_mins(1));
    let newer = booth.keep();
    fs::write(booth.store.folder_of(&newer.code).join("portrait.jpg"), "made before").unwrap();
    let pages = booth.pages();
    let server = serve(&pages);
    let page = || get(&server, &format!("GET /{}/", token(&newer)));
    let mut now = Instant::now();

    let mut order = Vec::new();
    while let Some(job) = pages.next_job(Urgency::AtOnce, now) {
        pages.finish(&job, Ok(1), now);
        order.push((job.code, job.file));
    }
    let expected =
        [(&newer, ShareFile::Model), (&older, ShareFile::Photo), (&older, ShareFile::Model)];
    assert_eq!(order, expected.map(|(visit, file)| (visit.code.clone(), file)));
    assert!(page().contains("<model-viewer") && !page().contains("<video"));

    let other = pages.next_job_among(Urgency::Later, now, |file| file > ShareFile::Card);
    assert_eq!(other.unwrap().file, ShareFile::Vrm);
    for attempt in 1..=4 {
        let job = pages.next_job(Urgency::Later, now).unwrap();
        assert_eq!((&job.code, job.file), (&newer.code, ShareFile::Clip));
        pages.finish(&job, Err("no ffmpeg".into()), now);
        pages.set_open(&booth.expire().visits);
        assert_eq!(pages.next_job(Urgency::Later, now).unwrap().file, ShareFile::Card);
        assert_eq!(page().contains("versucht es noch einmal"), attempt < 4);
        now += Duration::from_secs(300);
    }
    assert!(page().contains("ließ sich nicht erstellen"));
    assert!(pages.problems()[0].finding.ends_with("has no clip.mp4 (no ffmpeg)"));
}

#[test]
fn markup_in_phrases_and_records_stays_text() {
    const MARKUP: &str = "\"><script>alert('{}')</script>";
    let booth = Fixture::new();
    let mut visit = booth.keep();
    let mut catalogue = catalogue::Catalogue::built_in().unwrap();
    let keys = catalogue.language(None).keys();
    let phrases = String::from_iter(keys.keys().map(|key| format!("{key} = {MARKUP:?}\n")));
    let language = crate::language::Language::parse(MARKUP, &phrases).unwrap();
    catalogue.languages =
        catalogue::Choices::new("language", [("de".to_owned(), language)]).unwrap();
    let [name, responsible, privacy_link] = [MARKUP; 3].map(|text| Some(text.into()));
    catalogue.branding =
        Arc::new(Branding { name, responsible, privacy_link, ..Branding::default() });
    let events = EventStore::knowing(booth.data.path(), catalogue.into());
    let pages = Arc::new(OpenPages::new(booth.store.clone(), events.into()));
    let renamed = "<script>";
    fs::rename(booth.store.folder_of(&visit.code), booth.store.folder_of(renamed)).unwrap();
    visit.code = renamed.into();
    pages.open(&visit);
    let page = get(&serve(&pages), &format!("GET /{}/", token(&visit)));
    assert!(page.matches("&quot;&gt;&lt;script&gt;").count() > 20 && !page.contains("<script>"));
}

#[test]
fn page_and_each_file_that_is_saved_count_once() {
    let booth = Fixture::new();
    let (visit, pages) = (booth.keep(), booth.pages());
    let server = serve(&pages);
    for file in ["", "portrait.png", "", "portrait.png?save", "portrait.png?save", "clip.mp4?save"]
    {
        get(&server, &format!("GET /{}/{file}", token(&visit)));
    }
    let counted = Vec::from_iter(pages.take_uses().into_iter().map(|(_, measure)| measure));
    assert_eq!(counted, [Measure::PagesOpened, Measure::Downloads]);
    assert!(pages.take_uses().is_empty());
}
