//! The booth's copies of events.

use super::*;

fn event_named(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("name = '{name}'\nlogo = 'Logo.JPG'\nconsent.text = 'For {name}.'");
    fs::write(folder.path().join("event.toml"), text).unwrap();
    image::RgbImage::new(1000, 100).save(folder.path().join("logo.jpg")).unwrap();
    fs::write(folder.path().join("guest list.txt"), "").unwrap();
    folder
}

fn name_of(catalogue: &catalogue::Catalogue) -> &str {
    catalogue.branding.name.as_deref().unwrap_or_default()
}

#[test]
fn event_outlasts_its_stick_and_stays_while_a_visit_was_made_with_it() {
    let mut booth = Fixture::new();
    let (events, copies) = (booth.events(), booth.data.path().join("events"));
    events.install(event_named("Fair").path()).unwrap();
    assert_eq!(names_in(&events.current_folder().unwrap()), ["event.toml", "logo.jpg"]);
    let fair = events.current();
    assert_eq!(fair.branding.logo.as_ref().unwrap().dimensions(), (800, 80));
    booth.terms = Terms::new(&Settings::default(), &fair, fair.language(Some("de")));

    // The booth may still have a visitor of the event before.
    events.install(event_named("Gala").path()).unwrap();
    events.prune(&[]).unwrap();
    let code = booth.keep().code;
    drop(fair);
    events.prune(&booth.expire().visits).unwrap();
    let restarted = EventStore::new(booth.data.path());
    assert_eq!(name_of(&restarted.current()), "Gala");
    assert_eq!(name_of(&restarted.catalogue(booth.store.event_of(&code).as_deref())), "Fair");
    let consent = booth.expire().visits[0].consent.clone().unwrap();
    assert!(consent.text.unwrap() == "For Fair." && consent.storage.contains("24 Std."));

    events.prune(&[]).unwrap();
    assert_eq!(names_in(&copies).len(), 1);
    events.use_none().unwrap();
    events.prune(&[]).unwrap();
    assert!(names_in(&copies).is_empty() && events.current().event.is_none());
}

#[test]
fn event_with_an_error_changes_nothing_and_a_damaged_copy_is_named_and_mended() {
    let booth = Fixture::new();
    let (events, fair, broken) = (booth.events(), event_named("Fair"), event_named("Gala"));
    events.install(fair.path()).unwrap();
    fs::remove_file(broken.path().join("logo.jpg")).unwrap();
    assert!(matches!(events.install(broken.path()), Err(VisitError::Event(_))));
    assert!(name_of(&events.current()) == "Fair" && events.problems().is_empty());

    fs::write(events.current_folder().unwrap().join("logo.jpg"), "").unwrap();
    let events = EventStore::new(booth.data.path());
    assert!(name_of(&events.current()) == "Fair" && events.current().branding.logo.is_none());
    assert!(events.problems()[0].finding.contains("event.toml, line 2: Logo.JPG is left out"));
    events.install(fair.path()).unwrap();
    assert!(events.current().branding.logo.is_some() && events.problems().is_empty());

    fs::write(booth.data.path().join("event.json"), "{").unwrap();
    events.prune(&[]).unwrap();
    assert!(events.current().event.is_none() && events.problems().len() == 1);
    assert_eq!(names_in(&booth.data.path().join("events")).len(), 1);
}

#[test]
fn events_are_found_two_folders_down_in_any_case() {
    let stick = tempfile::tempdir().unwrap();
    for file in [
        "Event.TOML",
        "a/b/event.toml",
        "a/b/c/event.toml",
        "d/event.toml.txt",
        ".Trash/event.toml",
    ] {
        let path = stick.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    assert_eq!(
        find_events(&[stick.path().into()]),
        ["", "d", "a/b"].map(|name| stick.path().join(name))
    );
}
