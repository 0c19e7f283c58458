//! HTTP for the take-home page, from hyper: one request a connection, with a limit on everything that
//! a stranger sends. Files can be fetched in ranges, so a phone can resume a download.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tower_http::services::ServeFile;

use super::assets::Asset;

/// More wait in the kernel's queue. Each takes two of the 1,024 files that a process may open.
const MAX_CONNECTIONS: usize = 256;
const MAX_REQUEST_BYTES: usize = 8192;
const MAX_HEADERS: usize = 64;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A phone that takes no data for this long has gone.
const STALL_TIMEOUT_MS: u32 = 30_000;
/// Enough for the largest file on a crowded network.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(15 * 60);
/// After a failed `accept`, as when no more files can be opened.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
/// They read files and delete visits, and end when they have been idle for a while.
const MAX_FILE_THREADS: usize = 8;
/// Nothing is cached, framed, fetched from elsewhere or told where it came from. The 3D viewer reads a
/// model's textures as blobs, and has styles and WebAssembly of its own.
const SECURITY_HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
         font-src 'self'; img-src 'self' blob: data:; media-src 'self'; connect-src 'self' blob:; \
         form-action 'self'; frame-ancestors 'none'",
    ),
];

type Body = UnsyncBoxBody<Bytes, io::Error>;

/// A `path` is as it was sent, without its query.
pub trait Routes: Send + Sync {
    fn get(&self, path: &str, query: Option<&str>) -> Option<Reply>;
    /// It may wait for the disk.
    fn post(&self, path: &str) -> Option<Reply>;
    fn not_found_html(&self) -> String;
}

pub enum Reply {
    Html(String),
    /// HTML that says what the booth could not do.
    Failure(String),
    Asset(Asset),
    File(PathBuf),
}

/// Dropping it closes the port and every connection.
pub struct HttpServer {
    pub address: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl HttpServer {
    pub fn start(address: SocketAddr, routes: Arc<dyn Routes>) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(MAX_FILE_THREADS)
            .thread_name("http files")
            .build()?;
        let listener = runtime.block_on(TcpListener::bind(address))?;
        let address = listener.local_addr()?;
        runtime.spawn(accept(listener, routes));
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new()
            .name("http".into())
            .spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self { address, stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already.
            drop(thread.join());
        }
    }
}

async fn accept(listener: TcpListener, routes: Arc<dyn Routes>) {
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        let connection = serve(stream, routes.clone());
        tokio::spawn(async move {
            // A phone that goes away is no fault of the booth's, so nothing is logged.
            drop(tokio::time::timeout(CONNECTION_TIMEOUT, connection).await);
            drop(slot);
        });
    }
}

async fn serve(stream: TcpStream, routes: Arc<dyn Routes>) -> io::Result<()> {
    rustix::net::sockopt::set_tcp_user_timeout(&stream, STALL_TIMEOUT_MS)?;
    let service = hyper::service::service_fn(|request| respond(request, routes.clone()));
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIMEOUT)
        .max_buf_size(MAX_REQUEST_BYTES)
        .max_header_size(MAX_REQUEST_BYTES)
        .max_headers(MAX_HEADERS)
        .keep_alive(false)
        .half_close(true)
        .title_case_headers(true)
        .serve_connection(TokioIo::new(stream), service)
        .await
        .map_err(io::Error::other)
}

async fn respond(
    request: Request<Incoming>,
    routes: Arc<dyn Routes>,
) -> Result<Response<Body>, Infallible> {
    let path = request.uri().path().to_owned();
    let reply = match *request.method() {
        Method::GET | Method::HEAD => routes.get(&path, request.uri().query()),
        Method::POST => {
            let routes = routes.clone();
            tokio::task::spawn_blocking(move || routes.post(&path)).await.ok().flatten()
        }
        _ => None,
    };
    let found = match reply {
        Some(Reply::Failure(text)) => Some(html(StatusCode::INTERNAL_SERVER_ERROR, text)),
        Some(Reply::Asset(found)) => Some(asset(found, &request)),
        Some(Reply::Html(text)) => Some(html(StatusCode::OK, text)),
        Some(Reply::File(path)) => file(path, request).await,
        None => None,
    };
    let mut response =
        found.unwrap_or_else(|| html(StatusCode::NOT_FOUND, routes.not_found_html()));
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

async fn file(path: PathBuf, request: Request<Incoming>) -> Option<Response<Body>> {
    let response = ServeFile::new(path).try_call(request).await.ok()?;
    (response.status() != StatusCode::NOT_FOUND).then(|| response.map(BodyExt::boxed_unsync))
}

fn asset(asset: Asset, request: &Request<Incoming>) -> Response<Body> {
    let accepted = request.headers().get(header::ACCEPT_ENCODING).and_then(|it| it.to_str().ok());
    if !accepted.unwrap_or_default().split(',').any(|encoding| encoding.trim() == "gzip") {
        return whole(StatusCode::OK, asset.media_type, asset.plain);
    }
    let mut response = whole(StatusCode::OK, asset.media_type, asset.gzipped);
    response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    response
}

fn html(status: StatusCode, text: String) -> Response<Body> {
    whole(status, "text/html; charset=utf-8", text.into())
}

fn whole(status: StatusCode, media_type: &'static str, body: Bytes) -> Response<Body> {
    let body = Full::new(body).map_err(|never| match never {});
    let mut response = Response::new(body.boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}
