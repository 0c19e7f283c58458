//! Just enough of a web server: one GET a connection, with a limit on everything that a stranger sends.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const MAX_CONNECTIONS: usize = 32;
const MAX_REQUEST_BYTES: usize = 8192;
const PATIENCE: Duration = Duration::from_secs(10);
/// Nothing is cached, framed, run or told where it came from.
const HEADERS: &str = "Connection: close\r\nCache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Content-Security-Policy: default-src 'none'; img-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'";

pub struct Response {
    pub status: &'static str,
    pub media_type: &'static str,
    pub length: u64,
    pub body: Box<dyn Read>,
}

/// It stops when it is dropped.
pub struct Server {
    pub address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// `respond` is given a request's path.
    pub fn start(
        address: SocketAddr,
        respond: impl Fn(&str) -> Response + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let (listener, is_stopped, respond) =
            (TcpListener::bind(address)?, Arc::new(AtomicBool::new(false)), Arc::new(respond));
        let (address, stop) = (listener.local_addr()?, is_stopped.clone());
        let thread = std::thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !stop.load(Ordering::SeqCst)).flatten()
            {
                if Arc::strong_count(&respond) <= MAX_CONNECTIONS {
                    let respond = respond.clone();
                    // A phone that goes away is nobody's fault.
                    std::thread::spawn(move || drop(answer(stream, &*respond)));
                }
            }
        });
        Ok(Self { address, is_stopped, thread: Some(thread) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // It wakes to see that, unless the address has gone with its network.
        if TcpStream::connect_timeout(&self.address, Duration::from_secs(1)).is_ok() {
            drop(self.thread.take().map(JoinHandle::join));
        }
    }
}

fn answer(mut stream: TcpStream, respond: &dyn Fn(&str) -> Response) -> io::Result<()> {
    let (began, mut bytes, mut length) = (Instant::now(), [0; MAX_REQUEST_BYTES], 0);
    stream.set_write_timeout(Some(PATIENCE))?;
    let (is_head, path) = loop {
        stream.set_read_timeout(Some(PATIENCE.saturating_sub(began.elapsed())))?;
        match stream.read(&mut bytes[length..])? {
            0 => return Ok(()),
            read => length += read,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if request.parse(&bytes[..length]).map_err(io::Error::other)?.is_complete() {
            let path = request.path.filter(|_| matches!(request.method, Some("GET" | "HEAD")));
            break (
                request.method == Some("HEAD"),
                path.and_then(|path| path.split('?').next()).unwrap_or_default().to_owned(),
            );
        }
    };
    let Response { status, media_type, length, mut body } = respond(&path);
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {length}\r\n{HEADERS}\r\n\r\n"
    );
    stream.write_all(head.as_bytes())?;
    if is_head { Ok(()) } else { io::copy(&mut body, &mut stream).map(drop) }
}
