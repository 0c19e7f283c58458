//! Pages in the operator's public folder.

use super::*;

struct Site {
    booth: Fixture,
    folder: tempfile::TempDir,
    pages: Arc<OpenPages>,
    publisher: Publisher,
}

impl Site {
    fn new() -> Self {
        let (mut booth, folder) = (Fixture::new(), tempfile::tempdir().unwrap());
        let site =
            format!("url = 'https://example.org/'\nfolder = {:?}", folder.path().join("www"));
        booth.terms.public = Some(toml::from_str(&site).unwrap());
        fs::create_dir(folder.path().join("www")).unwrap();
        let pages = booth.pages();
        Self { publisher: Publisher::new(pages.clone(), "no pack".as_ref()), booth, folder, pages }
    }

    /// Returns what is in the folder then, beside its own index.
    fn update(&mut self) -> Vec<String> {
        self.pages.set_open(&self.booth.expire().visits);
        self.publisher.update();
        self.published()
    }

    fn published(&self) -> Vec<String> {
        let names = names_in(&self.folder.path().join("www"));
        names.into_iter().filter(|name| name != "index.html").collect()
    }
}

#[test]
fn only_a_visitor_who_agreed_is_published_and_only_until_the_link_expires() {
    let mut site = Site::new();
    let private = Terms { public: None, ..site.booth.terms.clone() };
    keep(&site.booth.store, &private, &site.booth.now);
    let visit = site.booth.keep();
    let token = &*visit.link.as_ref().unwrap().token;
    assert_eq!(site.pages.open(&visit).unwrap(), format!("https://example.org/{token}/"));
    assert_eq!(site.update(), [token]);
    let page = site.folder.path().join("www").join(token);
    assert_eq!(names_in(&page), ["index.html", "page.css", "page.js", "portrait.png"]);
    assert!(!fs::read_to_string(page.join("index.html")).unwrap().contains("method=\"post\""));

    site.booth.run_for(hours(7));
    assert_eq!(site.update(), [""; 0]);
    assert_eq!(site.booth.remaining().len(), 2);
}

#[test]
fn page_goes_with_its_visit_or_its_record_whichever_process_sees_that() {
    let mut site = Site::new();
    let [deleted, damaged, kept] = [(); 3].map(|()| site.booth.keep());
    assert_eq!(site.update().len(), 3);
    let other_process = VisitStore::new(site.booth.data.path());
    other_process.delete(&[deleted.code]).unwrap();
    site.publisher.update();
    assert_eq!(site.published().len(), 2);
    fs::write(other_process.folder_of(&damaged.code).join("visit.json"), "{").unwrap();
    other_process.expire(&site.booth.now, KEEP_HOURS).unwrap();
    assert_eq!(site.published(), [kept.link.unwrap().token]);
    other_process.unpublish_all().unwrap();
    assert_eq!(site.published(), [""; 0]);
}

#[test]
fn folder_that_is_away_is_named_and_caught_up_with_when_it_is_back() {
    let mut site = Site::new();
    let [www, away] = ["www", "away"].map(|name| site.folder.path().join(name));
    let first = site.booth.keep();
    site.update();
    fs::rename(&www, &away).unwrap();
    let error = site.booth.store.delete(&[first.code]).unwrap_err().to_string();
    assert!(error.contains("published page") && error.contains("www"), "{error}");
    let second = site.booth.keep();
    site.pages.set_open(&site.booth.expire().visits);
    site.publisher.update();
    assert!(site.pages.problems()[0].finding.contains("is not published") && !www.exists());

    fs::rename(&away, &www).unwrap();
    assert_eq!(site.update(), [second.link.unwrap().token]);
    assert_eq!((site.pages.problems(), site.booth.problems()), (Vec::new(), String::new()));
}
