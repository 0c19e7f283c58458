//! A booth that is killed at any moment. `FACEBOOTH_KILLS` sets how often.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use super::*;
use crate::visits::disk::{self, Draft};

const EVENTS: [&str; 3] = ["Fair", "Gala", "Ball"];
const STEPS: [&str; 4] = ["switching", "keeping", "publishing", "exporting"];

/// It prints each step as it begins, and what has been promised once it is done.
#[test]
#[ignore = "the next test runs it as a process to kill"]
fn booth() {
    let root = PathBuf::from(std::env::var_os("ROOT").unwrap());
    let say = |line: &str| writeln!(std::io::stdout(), "\n{line}").unwrap();
    let data = root.join("data");
    let (store, events) = (VisitStore::new(&data), Arc::new(EventStore::new(&data)));
    store.create().unwrap();
    let pages = Arc::new(OpenPages::new(store.clone(), events.clone()));
    let mut publisher = Publisher::new(pages.clone(), "no pack".as_ref());
    let public = format!("{{ url = 'https://example.org', folder = {:?} }}", root.join("www"));
    let settings: Settings =
        toml::from_str(&format!("share = {{ enabled = true, public = {public} }}")).unwrap();
    let visits = || store.expire(&Now::read(), KEEP_HOURS).unwrap().visits;
    for name in EVENTS.iter().cycle() {
        say("switching");
        events.install(&root.join(name)).unwrap();
        events.prune(&visits()).unwrap();
        let catalogue = events.current();
        let terms = Terms::new(&settings, &catalogue, catalogue.language(None));
        say("keeping");
        let code = keep(&store, &terms, &Now::read()).code;
        say(&format!("kept {code}"));
        say("publishing");
        pages.set_open(&visits());
        publisher.update();
        say("exporting");
        let draft = Draft::visible(&root.join("stick")).unwrap();
        fill(draft.path());
        draft.publish([code.clone()]).unwrap();
        store.note_export(&code, Timestamp::now()).unwrap();
        say(&format!("exported {code}"));
    }
}

#[test]
fn killed_while_switching_keeping_publishing_or_exporting_it_loses_nothing() {
    let kills = std::env::var("FACEBOOTH_KILLS").map_or(100, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut interrupted = STEPS.map(|_| 0);
    for step in STEPS.iter().cycle().take(kills) {
        let root = tempfile::tempdir().unwrap();
        let said = run_and_kill(root.path(), step, random.f32());
        check(root.path(), &said);
        let last = said.iter().rev().find_map(|line| STEPS.iter().position(|step| step == line));
        interrupted[last.unwrap()] += 1;
    }
    println!("kills in {STEPS:?}: {interrupted:?}");
    assert!(interrupted.iter().all(|count| *count > 0), "{interrupted:?}");
}

/// Times `step` in the booth's first round, and kills it that `share` into the step in its second.
/// Returns what it said.
fn run_and_kill(root: &Path, step: &str, share: f32) -> Vec<String> {
    for folder in EVENTS.iter().chain(&["www", "stick"]) {
        fs::create_dir(root.join(folder)).unwrap();
    }
    for name in EVENTS {
        let text = format!("name = '{name}'\nconsent.text = '{name}'");
        fs::write(root.join(name).join("event.toml"), text).unwrap();
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "visits::tests::kills::booth"]);
    let mut booth = command.env("ROOT", root).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(booth.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut said = Vec::new();
    let mut wait_for = |wanted: &[&str]| {
        lines
            .by_ref()
            .inspect(|line| said.push(line.clone()))
            .find(|line| wanted.contains(&&**line))
            .unwrap();
        Instant::now()
    };
    let began = wait_for(&[step]);
    let length = wait_for(&STEPS) - began;
    wait_for(&[step]);
    std::thread::sleep(length.mul_f32(share));
    booth.kill().and_then(|()| booth.wait()).unwrap();
    said.into_iter().chain(lines).collect()
}

fn check(root: &Path, said: &[String]) {
    let promised = |what| said.iter().filter_map(move |line| line.strip_prefix(what));
    let assert_whole = |folder: &Path| {
        for piece in 0..PIECES {
            assert_eq!(fs::read(folder.join(format!("scan/{piece}"))).unwrap(), [7; 50_000]);
        }
    };
    let [data, www, stick] = ["data", "www", "stick"].map(|name| root.join(name));
    let (store, events) = (VisitStore::new(&data), EventStore::new(&data));
    let inventory = store.expire(&Now::read(), KEEP_HOURS).unwrap();
    assert_eq!(find_problems(&data, &inventory), []);
    let mut kept = Vec::from_iter(inventory.visits.iter().map(|visit| &*visit.code));
    kept.sort();
    assert_eq!(names_in(&data.join("visits")), kept);
    assert!(promised("kept ").all(|code| kept.contains(&code)));

    events.prune(&inventory.visits).unwrap();
    assert!(events.current().branding.name.is_some() && events.problems().is_empty());
    for visit in &inventory.visits {
        assert_whole(&store.folder_of(&visit.code));
        let agreed = &visit.consent.as_ref().unwrap().text;
        assert_eq!(&events.catalogue(visit.event.as_deref()).branding.name, agreed);
        let page = www.join(&visit.link.as_ref().unwrap().token);
        if page.join("index.html").exists() {
            assert!(fs::read_to_string(page.join("index.html")).unwrap().ends_with("</html>"));
            assert_eq!(fs::read(page.join("portrait.png")).unwrap(), b"a face");
        }
    }
    store.unpublish_all().unwrap();
    assert_eq!(names_in(&www), ["index.html"], "no page is out of the booth's reach");

    disk::sweep(&stick).unwrap();
    let exported = names_in(&stick);
    assert!(promised("exported ").all(|code| exported.iter().any(|name| name == code)));
    exported.iter().for_each(|name| assert_whole(&stick.join(name)));
}
