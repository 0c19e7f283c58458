//! The HTML of the take-home page. Maud escapes whatever is put into it.
//!
//! Each part that waits for a file has an `id` and a `data-state`. The page's script fetches the page
//! again while any is pending, and swaps in the parts whose state has changed.

use jiff::tz::TimeZone;
use maud::{DOCTYPE, Markup, html};

use super::ShareFile;
use super::assets::LOGO;
use super::pages::{FileState, Page};
use crate::branding::{Branding, Palette, Srgb, contrast};
use crate::language::Language;

pub const DELETE_ACTION: &str = "delete";
/// The query of a link that saves a file, which is counted.
pub const SAVE_QUERY: &str = "save";
/// A notice is shown where the page's own files are no longer served.
const NOTICE_STYLE: &str = "margin:30vh 2rem;background:var(--background);color:var(--text);\
                            font:1.3rem/1.4 system-ui,sans-serif;text-align:center";
/// Each with the phrases for its name and for what it is for.
const DOWNLOADS: [(ShareFile, &str, &str); 6] = [
    (ShareFile::Card, "page.card", "page.card_use"),
    (ShareFile::Vrm, "page.vrm", "page.vrm_use"),
    (ShareFile::ColouredBust, "page.coloured_bust", "page.coloured_bust_use"),
    (ShareFile::Bust, "page.bust", "page.bust_use"),
    (ShareFile::Gif, "page.gif", "page.gif_use"),
    (ShareFile::Archive, "page.files", "page.files_use"),
];

/// Who serves a page.
#[derive(Clone, Copy)]
pub enum Host<'a> {
    Booth,
    /// One that serves only files, and so cannot delete the visit. The booth's own page can.
    Static {
        booth_url: Option<&'a str>,
    },
}

pub fn visit(page: &Page, host: Host) -> String {
    let text = |key| page.language().text(key);
    let branding = &*page.catalogue.branding;
    let head = html! {
        link rel="stylesheet" href="page.css";
        script type="module" src="page.js" {}
        @if page.files.values().any(is_pending) {
            noscript { meta http-equiv="refresh" content="10"; }
        }
    };
    let body = html! {
        body {
            main {
                @if branding.logo.is_some() || branding.name.is_some() {
                    header {
                        @if branding.logo.is_some() { img src=(LOGO) alt=""; }
                        @if let Some(name) = &branding.name { p { (name) } }
                    }
                }
                section {
                    h1 { (text("page.title")) }
                    img.media src=(page.portrait()) alt=(text("page.portrait_alt")) width="768" height="960";
                    (save_and_share(page, page.portrait(), "page.portrait"))
                }
                section { h2 { (text("page.dance")) } (part(page, ShareFile::Clip, clip(page))) }
                section { h2 { (text("page.model")) } (part(page, ShareFile::Model, model(page))) }
                section {
                    h2 { (text("page.downloads")) }
                    @for (file, name, purpose) in DOWNLOADS { (download(page, file, name, purpose)) }
                }
                (footer(page, host))
            }
            dialog #share-help {
                p { (text("page.share_help")) }
                form method="dialog" { button.button { (text("button.done")) } }
            }
        }
    };
    document(page.language(), branding, head, body)
}

/// A page that says only the phrase with this key.
pub fn notice(language: &Language, branding: &Branding, key: &str) -> String {
    let body = html! { body style=(NOTICE_STYLE) { p { (language.text(key)) } } };
    document(language, branding, html! {}, body)
}

fn document(language: &Language, branding: &Branding, head: Markup, body: Markup) -> String {
    let markup = html! {
        (DOCTYPE)
        html lang=(language.code()) style=(colours(branding.palette)) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                meta name="referrer" content="no-referrer";
                meta name="theme-color" content=(branding.palette.background);
                link rel="icon" href="data:,";
                title { (language.text("page.title")) @if let Some(name) = &branding.name { " · " (name) } }
                (head)
            }
            (body)
        }
    };
    markup.into_string()
}

/// The variables of `page.css`.
fn colours(palette: Palette) -> String {
    let Palette { background, raised, text, muted, accent, on_accent, notice, danger } = palette;
    let card = background.mixed(raised, 0.4);
    let scheme = if contrast(text, Srgb::BLACK) > contrast(background, Srgb::BLACK) {
        "dark"
    } else {
        "light"
    };
    format!(
        "--background:{background};--card:{card};--raised:{raised};--text:{text};--muted:{muted};\
         --accent:{accent};--on-accent:{on_accent};--notice:{notice};--danger:{danger};color-scheme:{scheme}"
    )
}

fn clip(page: &Page) -> Markup {
    let name = ShareFile::Clip.name();
    html! {
        video.media src=(name) poster=(page.portrait()) controls playsinline loop preload="none" {}
        (save_and_share(page, name, "page.clip"))
    }
}

/// The viewer's script and the model are fetched only when they are scrolled to.
fn model(page: &Page) -> Markup {
    html! {
        model-viewer.media src=(ShareFile::Model.name()) alt=(page.language().text("page.model_alt"))
            autoplay camera-controls touch-action="pan-y" interaction-prompt="none" shadow-intensity="0.8"
            camera-orbit="0deg 84deg 95%" field-of-view="24deg" min-camera-orbit="auto 40deg 15%"
            max-camera-orbit="auto 100deg 130%" {}
        p.hint { (page.language().text("page.turn")) }
    }
}

/// What is `ready` once the file is, and until then a picture that says why not.
fn part(page: &Page, file: ShareFile, ready: Markup) -> Markup {
    let state = &page.files[&file];
    html! {
        div id=(file.name()) data-state=(state_name(state)) data-pending[is_pending(state)] {
            @if page.has(file) {
                (ready)
            } @else {
                p.placeholder role="status" { (status(page, state)) }
            }
        }
    }
}

fn download(page: &Page, file: ShareFile, name: &str, purpose: &str) -> Markup {
    let state = &page.files[&file];
    let target = page.has(file).then_some(file.name());
    let format = file.name().rsplit('.').next().unwrap_or_default().to_uppercase();
    html! {
        a.download id=(file.name()) data-state=(state_name(state)) data-pending[is_pending(state)]
            href=[target.map(saving_url)] download=[target.map(|file| saved_name(page, file))] {
            span.format { (format) }
            strong { (page.language().text(name)) }
            span { (page.language().text(purpose)) }
            small { (status(page, state)) }
        }
    }
}

fn save_and_share(page: &Page, file: &str, key: &str) -> Markup {
    html! {
        div.buttons {
            a.button.primary href=(saving_url(file)) download=(saved_name(page, file)) { (page.language().text(key)) }
            button.button data-share { (page.language().text("page.share")) }
        }
    }
}

fn footer(page: &Page, host: Host) -> Markup {
    let text = |key| page.language().text(key);
    let (branding, expires) = (&page.catalogue.branding, page.link.expires);
    let booth_time = expires.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M");
    let (before, after) = text("page.until").split_once("{}").unwrap_or_default();
    html! {
        footer {
            p.code { (page.language().format("visit.kept", &page.code)) }
            p { (before) time datetime=(format!("{expires:.0}")) { (booth_time) } (after) }
            @if let Some(who) = &branding.responsible {
                p { (page.language().format("consent.responsible", who)) }
            }
            @if let Some(link) = &branding.privacy_link {
                p { a href=(link) { (text("consent.privacy")) } }
            }
            details #delete {
                summary { (text("page.delete")) }
                @match host {
                    Host::Booth => {
                        p { (text("page.ask_delete")) }
                        form method="post" action=(DELETE_ACTION) {
                            button.button.danger { (text("button.yes_delete")) }
                        }
                    }
                    Host::Static { booth_url } => {
                        p { (text("page.delete_at_booth")) }
                        @if let Some(url) = booth_url {
                            a.button href={ (url) "#delete" } { (text("page.open_booth")) }
                        }
                    }
                }
            }
        }
    }
}

fn saving_url(file: &str) -> String {
    format!("{file}?{SAVE_QUERY}")
}

fn saved_name(page: &Page, file: &str) -> String {
    format!("facebooth-{}-{file}", page.code)
}

fn status(page: &Page, state: &FileState) -> String {
    match state {
        FileState::Ready { bytes } => {
            page.language().format("page.megabytes", bytes.div_ceil(1_000_000))
        }
        FileState::Waiting => page.language().text("page.soon").into(),
        FileState::Retrying { .. } => page.language().text("page.retrying").into(),
        FileState::Failed { .. } => page.language().text("page.failed").into(),
    }
}

fn state_name(state: &FileState) -> &'static str {
    state.into()
}

fn is_pending(state: &FileState) -> bool {
    matches!(state, FileState::Waiting | FileState::Retrying { .. })
}
