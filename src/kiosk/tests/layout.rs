use egui::{Rect, Role};

use super::*;
use crate::guide::Hint;
use crate::scan::{Cue, Refusal};

#[test]
fn nothing_is_cut_off_or_overlaps_in_any_language_or_orientation() {
    let mut booth = Booth::open(
        Some(Feed::Played(Box::new(|| Ok(Box::new(std::iter::empty()))))),
        Settings::default(),
    );
    // With no workers, every step stays as it is put.
    (booth.kiosk().eye, booth.kiosk().atelier) = (
        Worker::spawn(|jobs| jobs.iter().for_each(drop)),
        Worker::spawn(|jobs| jobs.iter().for_each(drop)),
    );
    booth.kiosk().news.try_iter().for_each(drop);
    let visits = crate::visits::Visits::open(booth.folder.path()).unwrap();
    let visit = visits.keep(&Settings::default(), jiff::Timestamp::now(), |_| Ok(())).unwrap();
    let reason = || "No space left on device (os error 28)".to_owned();
    let steps = [
        Step::Attract,
        Step::Consent,
        Step::Positioning(Hint::TurnLeft),
        Step::Countdown,
        Step::Scanning { cue: Cue::TurnLeft, done: 0.5 },
        Step::Scanning { cue: Cue::LookUp, done: 0.5 },
        Step::Building,
        Step::Refused(Refusal::NoFace),
        Step::Showing(None),
        Step::Showing(Some(reason())),
        Step::Saving,
        Step::Kept(visit),
        Step::Deleted,
        Step::NoCamera(reason()),
        Step::Failed(reason()),
    ];
    for size in [[1280.0, 720.0], [720.0, 1280.0], [960.0, 720.0]] {
        booth.harness.set_size(size.into());
        for (language, step) in
            Language::all().flat_map(|language| steps.iter().map(move |step| (language, step)))
        {
            let kiosk = booth.kiosk();
            (kiosk.flow.step, kiosk.language, kiosk.switch.is_used) =
                (step.clone(), language, true);
            kiosk.link = matches!(step, Step::Kept(_))
                .then(|| format!("http://192.168.100.100:8080/{:032}/", 7));
            (0..3).for_each(|_| booth.step());

            // The choices scroll, so they may lie under the buttons.
            let scrolls = Vec::from_iter(
                [
                    crate::catalogue::for_tests().wardrobe.hair.names(),
                    crate::catalogue::for_tests().wardrobe.hair_colours.names(),
                ]
                .concat()
                .into_iter()
                .map(|name| language.say(&format!("choice.{name}")).to_owned()),
            );
            let widgets = booth.harness.query_all_by(|node| {
                matches!(node.role(), Role::Button | Role::Label | Role::Image)
            });
            let widgets = widgets.map(|node| {
                (node.accesskit_node().label().or(node.value()).unwrap_or_default(), node.rect())
            });
            let widgets = Vec::from_iter(widgets.filter(|(text, _)| !scrolls.contains(text)));
            let screen = Rect::from_min_size(egui::Pos2::ZERO, size.into());
            assert!(widgets.len() > 1);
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
    let files = ["src/kiosk", "src/kiosk/operator", "assets/languages"].map(Path::new).map(entries);
    let texts = files.iter().flatten().filter_map(|file| std::fs::read_to_string(file).ok());
    let mut missing = Vec::from_iter(texts.collect::<String>().chars().filter(|c| !c.is_ascii()));
    assert!(missing.contains(&'⚙') && missing.contains(&'ß'));
    Harness::new_ui(|_| {}).ctx.fonts_mut(|fonts| {
        missing.retain(|letter| !fonts.has_glyph(&egui::FontId::default(), *letter))
    });
    assert_eq!(missing, []);
}
