//! The HTML of the take-home page, filled into `assets/page.html`.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::export::PORTRAIT_FILE;
use crate::language::Language;
use crate::visits::visit_export::{ARCHIVE_FILE, GIF_FILE};

const TEMPLATE: &str = include_str!("../../../assets/page.html");
const RELOAD_SOON: &str = "<meta http-equiv=\"refresh\" content=\"5\">";

/// Until it `has_files`, the page offers only the portrait, and reloads itself.
pub fn visit(language: &Language, code: &str, expires: Timestamp, has_files: bool) -> String {
    let picture = |file: &str| format!("<img src=\"{file}\" alt=\"\">");
    let download = |file: &str, key: &str| {
        let text = escape(language.text(key));
        format!("<a href=\"{file}\" download=\"facebooth-{code}-{file}\">{text}</a>")
    };
    let mut body = vec![picture(PORTRAIT_FILE), download(PORTRAIT_FILE, "page.portrait")];
    if has_files {
        body.push(picture(GIF_FILE));
        body.push(download(GIF_FILE, "page.clip"));
        body.push(download(ARCHIVE_FILE, "page.files"));
    } else {
        body.push(paragraph(language.text("page.soon")));
    }
    let until = expires.to_zoned_datetime(TimeZone::system());
    body.push(paragraph(&language.format("page.until", until.strftime("%Y-%m-%d %H:%M"))));
    document(language, if has_files { "" } else { RELOAD_SOON }, &body.concat())
}

/// For every link that is not open, so that nobody can tell why.
pub fn gone(language: &Language) -> String {
    document(language, "", &paragraph(language.text("page.gone")))
}

fn document(language: &Language, head: &str, body: &str) -> String {
    TEMPLATE
        .replace("{language}", language.code())
        .replace("{head}", head)
        .replace("{title}", &escape(language.text("page.title")))
        .replace("{body}", body)
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>", escape(text))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
