//! Every screen in every language: its phrases, its letters and its layout.

use std::collections::BTreeSet;

use egui::{Rect, Role};
use strum::IntoEnumIterator;

use super::*;
use crate::guide::Hint;
use crate::kiosk::flow::{Flow, KeptVisit, Question};
use crate::kiosk::icon::Icon;
use crate::kiosk::theme;
use crate::scan::{Cue, Refusal};

#[test]
fn nothing_is_cut_off_or_overlaps_in_any_language_or_orientation() {
    let mut booth = Booth::open_without_workers();
    let catalogue = catalogue::for_tests();
    let kept = |link| KeptVisit { code: "WWWWWW".into(), link };
    let ask = |question| State::Confirming { question, is_yes_marked: true };
    let reason = || "No space left on device (os error 28)".to_owned();
    let with_link = State::Kept(kept(Some(format!("http://192.168.100.100:8080/{:032}/", 7))));
    let states = [
        State::Attract,
        State::Consent,
        State::Positioning(Hint::TurnLeft),
        State::Countdown,
        State::Scanning { cue: Cue::TurnLeft, done: 0.5 },
        State::Scanning { cue: Cue::LookUp, done: 0.5 },
        State::Refused(Refusal::NoFace),
        State::Showing(None),
        State::Showing(Some(reason())),
        State::Posing,
        State::Saving,
        State::Kept(kept(None)),
        with_link.clone(),
        ask(Question::Delete(kept(None))),
        ask(Question::Discard),
        ask(Question::Retake),
        State::Deleting,
        State::OutOfOrder(reason()),
        State::Deleted,
        State::NoCamera(reason()),
        State::Failed(reason()),
    ];
    let wifi = format!("share.wifi = {{ name = '{}', password = 'secret' }}", "W".repeat(32));
    let public =
        "share = { enabled = true, public = { url = 'https://a.example', folder = '/a' } }";
    let with_settings = [(&*wifi, &with_link), (public, &with_link), (public, &State::Consent)];
    let cases = Vec::from_iter(states.iter().map(|state| ("", state)).chain(with_settings));
    for size in [[1280.0, 720.0], [720.0, 1280.0], [960.0, 720.0]] {
        booth.harness.set_size(size.into());
        let languages = catalogue.languages.iter().map(|(_, language)| language);
        for (language, &(settings, state)) in
            languages.flat_map(|it| cases.iter().map(move |case| (it, case)))
        {
            booth.kiosk().settings = toml::from_str(settings).unwrap();
            booth.kiosk().flow = Flow::at(state.clone());
            booth.steps(1);
            booth.kiosk().language = language.clone();
            booth.kiosk().visitor_ui.single_key.is_used = true;
            booth.steps(2);

            // The hairstyles scroll, so they may lie under what follows them.
            let hair = catalogue.wardrobe.hair.names();
            let scrolls = Vec::from_iter(hair.iter().map(|name| language.choice(name).unwrap()));
            let widgets = booth.harness.query_all_by(|node| {
                matches!(node.role(), Role::Button | Role::Label | Role::Image)
            });
            let widgets = widgets.map(|node| {
                (node.accesskit_node().label().or(node.value()).unwrap_or_default(), node.rect())
            });
            let widgets = Vec::from_iter(widgets.filter(|(text, _)| !scrolls.contains(&&**text)));
            let screen = Rect::from_min_size(egui::Pos2::ZERO, size.into());
            assert!(!widgets.is_empty());
            for (index, (text, place)) in widgets.iter().enumerate() {
                assert!(screen.contains_rect(*place), "{size:?}: {text} is at {place}");
                let under =
                    widgets[..index].iter().find(|(_, other)| other.shrink(1.0).intersects(*place));
                assert_eq!(under, None, "{size:?}: {text} is at {place}");
            }
        }
    }
}

#[test]
fn fonts_have_every_letter_and_symbol() {
    let texts = ["src/kiosk", "assets/languages"].map(|folder| text_of_files_in(folder.as_ref()));
    let mut missing = Vec::from_iter(texts.concat().chars().filter(|letter| !letter.is_ascii()));
    assert!(missing.contains(&'⚙') && missing.contains(&'ß'));
    let mut harness = Harness::new_ui(|_| {});
    let mut fonts = theme::Fonts::default();
    fonts.add_pack(&crate::pack::for_tests()).unwrap();
    fonts.apply(&harness.ctx, catalogue::for_tests().language(None));
    harness.step();
    harness.ctx.fonts_mut(|fonts| {
        missing.retain(|letter| !fonts.has_glyph(&egui::FontId::default(), *letter));
        let icons = egui::FontId::new(20.0, Icon::family());
        missing
            .extend(Icon::iter().map(Icon::glyph).filter(|glyph| !fonts.has_glyph(&icons, *glyph)));
    });
    assert_eq!(missing, []);
}

/// The catalogue's tests check that every other language has the phrases that English has.
#[test]
fn every_phrase_that_the_code_names_is_translated() {
    const FILE_ENDINGS: [&str; 6] = ["json", "bag", "html", "js", "css", "jpg"];
    let english = catalogue::for_tests().language(Some("en")).keys();
    let source = text_of_files_in("src".as_ref());
    let mut named = 0;
    for section in BTreeSet::from_iter(english.keys().filter_map(|key| key.split('.').next())) {
        for rest in source.split(&format!("\"{section}.")).skip(1) {
            let name = rest.split('"').next().unwrap();
            let is_word = !name.is_empty()
                && name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
            if is_word && !FILE_ENDINGS.contains(&name) {
                assert!(english.contains_key(&*format!("{section}.{name}")), "{section}.{name}");
                named += 1;
            }
        }
    }
    assert!(named > 90, "{named}");
}

/// Of a folder and all under it, except tests.
fn text_of_files_in(path: &Path) -> String {
    match path.file_stem() {
        Some(name) if name == "tests" => String::new(),
        _ if path.is_dir() => entries(path).iter().map(|entry| text_of_files_in(entry)).collect(),
        _ => std::fs::read_to_string(path).unwrap(),
    }
}
