//! The take-home page. A request's path is only ever compared, and never made into a file's.

use std::io::Cursor;
use std::net::{IpAddr, SocketAddr};

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::handout::{ARCHIVE_FILE, CLIP_FILE};
use super::http::{Response, Server};
use super::settings::Share;
use super::{Visit, VisitError, Visits};
use crate::export::PORTRAIT_FILE;
use crate::words::Language;

const TEMPLATE: &str = include_str!("../../assets/page.html");
const FILES: [(&str, &str); 3] =
    [(PORTRAIT_FILE, "image/png"), (CLIP_FILE, "image/gif"), (ARCHIVE_FILE, "application/zip")];

pub struct Page(Server);

impl Page {
    /// `unnamed` is the language for a link that is dead.
    pub fn serve(visits: Visits, share: &Share, unnamed: Language) -> Result<Self, VisitError> {
        let address = share.address.or_else(private_address).ok_or_else(|| {
            VisitError::Page("the booth is on no private network; set share.address".into())
        })?;
        let address = SocketAddr::new(address, share.port);
        let respond = move |path: &str| {
            found(&visits, path).unwrap_or_else(|| {
                html("404 Not Found", unnamed, &paragraph(unnamed, "page.gone", ""), "")
            })
        };
        Server::start(address, respond)
            .map(Self)
            .map_err(|error| VisitError::Page(format!("{address}: {error}")))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    pub fn link(&self, visit: &Visit) -> Option<String> {
        Some(format!("http://{}/{}/", self.address(), visit.link.as_ref()?.token))
    }
}

fn private_address() -> Option<IpAddr> {
    let mut own = if_addrs::get_if_addrs()
        .ok()?
        .into_iter()
        .filter(if_addrs::Interface::is_oper_up)
        .map(|interface| interface.ip());
    own.find(|address| matches!(address, IpAddr::V4(address) if address.is_private()))
}

fn found(visits: &Visits, path: &str) -> Option<Response> {
    let ((token, file), now) = (path.strip_prefix('/')?.split_once('/')?, Timestamp::now());
    // Digests are compared, so the time that it takes says nothing about a token.
    let opens = |visit: &Visit| {
        visit.link.as_ref().is_some_and(|link| {
            link.expires > now && Sha256::digest(&link.token) == Sha256::digest(token)
        })
    };
    let visit = visits.list(now).ok()?.into_iter().find(opens)?;
    let (folder, link) = (visits.folder_of(&visit.code), visit.link?);
    if !file.is_empty() {
        let (name, media_type) = FILES.into_iter().find(|(name, _)| *name == file)?;
        let file = std::fs::File::open(folder.join(name)).ok()?;
        return Some(Response {
            status: "200 OK",
            media_type,
            length: file.metadata().ok()?.len(),
            body: Box::new(file),
        });
    }

    let language = Language::try_from(link.language).unwrap_or_default();
    let offer = |file: &str, key: &str, is_shown: bool| {
        let text = escaped(language.say(key));
        let picture =
            if is_shown { format!("<img src=\"{file}\" alt=\"\">") } else { String::new() };
        format!(
            "{picture}<a href=\"{file}\" download=\"facebooth-{}-{file}\">{text}</a>",
            visit.code
        )
    };
    let until = link
        .expires
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string();
    let (rest, head) = match folder.join(ARCHIVE_FILE).exists() {
        true => {
            (offer(CLIP_FILE, "page.clip", true) + &offer(ARCHIVE_FILE, "page.files", false), "")
        }
        false => {
            (paragraph(language, "page.soon", ""), "<meta http-equiv=\"refresh\" content=\"5\">")
        }
    };
    Some(html(
        "200 OK",
        language,
        &[
            offer(PORTRAIT_FILE, "page.portrait", true),
            rest,
            paragraph(language, "page.until", &until),
        ]
        .concat(),
        head,
    ))
}

fn paragraph(language: Language, key: &str, value: &str) -> String {
    format!("<p>{}</p>", escaped(&language.fill(key, value)))
}

fn html(status: &'static str, language: Language, body: &str, head: &str) -> Response {
    let fields = [
        ("{language}", language.code()),
        ("{head}", head),
        ("{title}", &escaped(language.say("page.title"))),
        ("{body}", body),
    ];
    let text =
        fields.iter().fold(TEMPLATE.to_owned(), |text, (field, value)| text.replace(field, value));
    Response {
        status,
        media_type: "text/html; charset=utf-8",
        length: text.len() as u64,
        body: Box::new(Cursor::new(text)),
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
