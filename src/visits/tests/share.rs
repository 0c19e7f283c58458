//! The take-home page, over real connections.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::*;

fn serve(booth: &Fixture) -> ShareServer {
    let mut settings = Settings::default();
    settings.share.address = Some([127, 0, 0, 1].into());
    settings.share.port = 0;
    let catalogue = catalogue::for_tests().clone();
    let server = ShareServer::start(booth.store.clone(), catalogue, &settings).unwrap();
    server.set_open_links(&booth.expire().visits);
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
    assert!(keep(&booth.store, &Settings::default().terms("en"), &booth.now).link.is_none());
    let expired = booth.keep();
    booth.run_for(hours(18));
    let lapsed = booth.keep();
    booth.run_for(hours(7));
    let own = booth.keep();
    let server = serve(&booth);
    let [token, lapsed_token, expired_token] = [&own, &lapsed, &expired].map(token);

    assert_eq!(server.open_link(&own).unwrap(), format!("http://{}/{token}/", server.address()));
    assert!(get(&server, &format!("GET /{token}/?from=qr")).contains("<html lang=\"de\">"));
    assert!(get(&server, &format!("GET /{token}/portrait.png")).ends_with("\r\n\r\na face"));
    // A link that lapses between two updates of the open ones is closed too.
    server.open_link(&lapsed);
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
    let server = serve(&booth);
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
fn sixty_phones_download_at_once_past_forty_that_have_stalled() {
    let booth = Fixture::new();
    let visit = booth.keep();
    let folder = booth.store.folder_of(&visit.code);
    // Far more than the sockets' buffers hold.
    fs::File::create(folder.join("files.zip")).unwrap().set_len(1 << 28).unwrap();
    let clip = "frame ".repeat(100_000);
    fs::write(folder.join("clip.gif"), &clip).unwrap();
    let server = serve(&booth);
    let request = |file| send(&server, &format!("GET /{}/{file}", token(&visit)), "");

    let mut stalled = Vec::from_iter((0..40).map(|_| request("files.zip")));
    for stream in &mut stalled {
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
    }
    for download in Vec::from_iter((0..60).map(|_| request("clip.gif"))) {
        assert!(read(download).ends_with(&format!("\r\n\r\n{clip}")));
    }
}
