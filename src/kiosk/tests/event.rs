//! A booth that is dressed for an event.

use std::fs;

use super::*;
use crate::kiosk::ui::UiCommand;
use crate::kiosk::workers::OperatorRequest;
use crate::visits::{EventStore, Now};

const NAME: &str = "=Fair <b>\"2027\"</b> {}";
const EVENT: &str = r#"
name = '=Fair <b>"2027"</b> {}'
logo = "logo.png"
t_shirt = "logo.png"
backdrop = "logo.png"
colours.background = "ffffff"
welcome.headline = "Join us!"
consent = { responsible = "Example Ltd", children = "Ask a parent.", privacy_link = "https://example.org/p" }
offer = { hair = ["Mane", "bob"], outfits = ["t-shirt", "suit"], languages = ["en", "ja"] }
defaults = { hair = "Mane", shows = "step-and-clap" }
hair = [{ name = "Mane", like = "curls", volume = 2 }]
"#;

#[test]
fn event_is_loaded_shown_agreed_to_and_exported_after_the_next_has_come() {
    let mut booth = Booth::open(None, Settings::default());
    let (event, stick) = (booth.folder.path().join("event"), booth.folder.path().join("stick"));
    catalogue::write_example(&event).unwrap();
    fs::create_dir(&stick).unwrap();
    fs::write(event.join("event.toml"), EVENT).unwrap();
    let load = |booth: &mut Booth| {
        booth
            .kiosk()
            .on_ui_command(UiCommand::Operator(OperatorRequest::UseEvent(Some(event.clone()))));
    };
    booth.choose_pin();
    booth.press("Event");
    load(&mut booth);
    booth.until("Error in event.toml, line 3: there is no file");
    assert!(booth.shows("No event is loaded"));
    image::RgbImage::from_pixel(60, 40, image::Rgb([0, 160, 0]))
        .save(event.join("logo.png"))
        .unwrap();
    load(&mut booth);
    booth.until(&format!("In use: {NAME}"));
    booth.until_true(|booth| {
        booth.kiosk().viewport.look().is_some_and(|look| look.stage == "event")
    });
    fs::remove_dir_all(&event).unwrap();
    booth.press("Close");
    assert!(
        booth.shows("Join us!")
            && booth.shows(NAME)
            && booth.shows("日本語")
            && !booth.shows("Deutsch")
    );

    booth.sees(CameraScene::Still);
    booth.press("Let’s go");
    for words in ["Ask a parent.", "Responsible: Example Ltd", "https://example.org/p", "for 24 h"]
    {
        assert!(booth.shows(words), "{words}");
    }
    booth.press("I agree");
    booth.until("That is just right");
    booth.scan();
    assert!(booth.shows("Mane") && booth.shows("My own") && !booth.shows("Ponytail"));

    // Another program takes the event away in the middle of the visit.
    EventStore::new(&booth.data()).use_none().unwrap();
    booth.kiosk().on_ui_command(UiCommand::Operator(OperatorRequest::Overview));
    booth.keep();
    booth.until("Your code");
    booth.press("Done");
    booth.until(ATTRACT);
    let visit = VisitStore::new(&booth.data()).inspect(&Now::read(), 24).unwrap().visits.remove(0);
    assert_eq!(visit.consent.unwrap().children.unwrap(), "Ask a parent.");

    booth.press("Operator");
    booth.press_each(&PIN);
    booth.type_export_place(&stick, &[]);
    booth.press("Export all (1)");
    booth.until("Exported to");
    let export = &entries(&stick)[0];
    let (_, look) = crate::export::load(export).unwrap();
    assert_eq!([&look.hair, &look.stage, &look.playlist[0]], ["Mane", "event", "step-and-clap"]);
    let portrait = image::open(export.join("portrait.png")).unwrap().into_rgb8();
    let foot = portrait.enumerate_pixels().filter(|(_, y, _)| *y > 850);
    assert!(foot.filter(|(_, _, pixel)| pixel.0 == [255; 3]).count() > 10_000, "it has the badge");
    let corner = portrait[(5, 5)];
    assert!(corner[1] > 2 * corner[0].max(corner[2]).min(127), "it has the backdrop: {corner:?}");
}
