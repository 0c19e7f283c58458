use std::fs;

use image::{ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};

use super::*;
use crate::branding::{Srgb, contrast};
use crate::language::Language;

const RESPONSIBLE: &str = "\n[consent]\nresponsible = 'Us'\n";

struct Draft(tempfile::TempDir);

impl Draft {
    fn with(event: impl AsRef<[u8]>) -> Self {
        Self(tempfile::tempdir().unwrap()).and(EVENT_FILE, event)
    }

    fn and(self, file: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// With each finding as a line.
    fn load(&self) -> (Catalogue, Vec<String>) {
        let mut catalogue = Catalogue::built_in().unwrap();
        catalogue.add_event(self.0.path(), None);
        let findings = &catalogue.event.as_ref().unwrap().findings;
        let lines = findings.iter().map(|it| format!("{:?} {it}", it.severity)).collect();
        (catalogue, lines)
    }

    #[track_caller]
    fn load_finding(&self, beginnings: &[&str]) -> Catalogue {
        let (catalogue, lines) = self.load();
        let are_same =
            lines.iter().zip(beginnings).all(|(line, beginning)| line.starts_with(beginning));
        assert!(are_same && lines.len() == beginnings.len(), "{lines:#?}");
        catalogue
    }
}

fn png(picture: RgbaImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

fn example_with_every_line_in_use() -> Draft {
    let draft = Draft(tempfile::tempdir().unwrap());
    write_example(draft.0.path()).unwrap();
    let text = fs::read_to_string(draft.0.path().join(EVENT_FILE)).unwrap();
    let is_setting = |line: &&str| line.starts_with("[[") || line.split(' ').nth(1) == Some("=");
    let lines = text.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    let picture = png(RgbaImage::from_pixel(40, 20, Rgba([200, 30, 30, 255])));
    let draft = draft
        .and(EVENT_FILE, Vec::from_iter(lines).join("\n"))
        .and("font.ttf", epaint_default_fonts::HACK_REGULAR);
    ["logo.png", "t-shirt.png", "backdrop.jpg"]
        .into_iter()
        .fold(draft, |draft, file| draft.and(file, &picture))
}

#[test]
fn example_works_as_it_is_and_with_every_line_in_use() {
    let draft = Draft(tempfile::tempdir().unwrap());
    write_example(draft.0.path()).unwrap();
    let catalogue = draft.load_finding(&["Warning event.toml, line 27: visitors are not told who"]);
    let welcome = |code| catalogue.language(Some(code)).text("attract.headline");
    assert_eq!(["en", "de", "zh"].map(welcome), ["Join the dance!", "Tanz mit!", "变身卡通角色！"]);
    assert!(write_example(draft.0.path()).unwrap_err().to_string().contains("is there already"));

    let catalogue = example_with_every_line_in_use().load_finding(&[]);
    let (wardrobe, built_in) = (&catalogue.wardrobe, crate::catalogue::for_tests());
    assert!(wardrobe.has_operators_print() && catalogue.branding.font.is_some());
    assert_eq!(catalogue.booth.playlist, ["step-and-clap"]);
    assert_eq!(catalogue.stages.offered_names(), ["studio", "concert", "sunset"]);
    let why = "the lists in assets/event/event.toml must name all that there is";
    assert_eq!(wardrobe.hair.offered().count(), built_in.wardrobe.hair.names().len(), "{why}");
    assert_eq!(
        wardrobe.outfits.offered().count(),
        built_in.wardrobe.outfits.names().len(),
        "{why}"
    );
    assert_eq!(catalogue.shows.offered().count(), built_in.shows.names().len() + 1, "{why}");
    assert!(wardrobe.hair.get("Rock star").is_ok() && wardrobe.hair.get("Team cap").is_ok());
}

#[test]
fn every_mistake_is_named_with_its_file_and_line_and_the_rest_is_used() {
    let event = r#"name = "Fair"
logo = "missing.png"
t_shirt = “shirt.png”
backdrop = "pictures\wall.jpg"
font = "event.toml"
[colours]
background = #ffffff
accent = "reddish"
colour = "red"
[consent]
responsible = 7
privacy_link = "javascript:alert(1)"
[offer]
shows = ["disco", "tango"]
[defaults]
shows = "idol"
[[hair]]
name = "Bob"
like = "long"
length = 9
"#;
    let catalogue = Draft::with(event)
        .and(
            "languages/de.toml",
            "[button]\nbegin = 'Ab!'\nfly = 'Flieg'\n[cue]\nprogress = 'Gleich'",
        )
        .and("languages/Klingon language.toml", "")
        .and("shows/cut.bvh", "HIERARCHY")
        .and("shows/slow.toml", "version = 2\n\nspeed = 2")
        .and("shows/tune.mp3", "")
        .load_finding(&[
            "Error event.toml, line 2: there is no file \"missing.png\"",
            "Error event.toml, line 3: it has curly quotation marks",
            "Error event.toml, line 4: write / in the place of",
            "Error event.toml, line 5: event.toml is left out, as it is not a TrueType",
            "Error event.toml, line 7: a colour needs quotation marks",
            "Error event.toml, line 8: \"reddish\" is not a colour",
            "Error event.toml, line 9: `colour` is not known under the heading of line 6",
            "Warning event.toml, line 10: visitors are not told",
            "Error event.toml, line 11: invalid type",
            "Error event.toml, line 12: a link must begin with https://",
            "Error event.toml, line 14: `tango` cannot be chosen",
            "Error event.toml, line 16: `idol` cannot be chosen; the choices are: disco",
            "Error event.toml, line 18: there is a hairstyle `Bob` already",
            "Error event.toml, line 20: expected a number from 0.6 to 1.3",
            "Error languages/Klingon language.toml: its name must be a language's code",
            "Error languages/de.toml, line 3: the booth has no phrase `button.fly`",
            "Error languages/de.toml, line 5: `cue.progress` must have one {}",
            "Error shows: tune.mp3 is not played",
            "Error shows/cut.bvh, line 1: ",
            "Error shows/slow.toml, line 3: ",
        ]);
    assert_eq!(catalogue.branding.name.as_deref(), Some("Fair"));
    assert_eq!(catalogue.booth.playlist, ["disco"]);
    assert_eq!(catalogue.language(Some("de")).text("button.begin"), "Ab!");
}

#[test]
fn consent_names_the_button_that_keeps_as_the_event_calls_it() {
    for (code, _) in crate::catalogue::for_tests().languages.iter() {
        let catalogue = Draft::with("consent.responsible = 'Us'")
            .and(&format!("languages/{code}.toml"), "button.keep = 'Yes!'")
            .load_finding(&[]);
        let sentence = catalogue.language(Some(code)).format("consent.keep", 24);
        assert!(sentence.contains("Yes!") && sentence.contains("24"), "{sentence}");
    }
}

#[test]
fn usual_slips_of_typing_are_explained() {
    for (line, cause) in [
        ("name = Fair", "a text needs quotation marks"),
        ("name: \"Fair\"", "write = in the place of :"),
        ("name =\u{a0}\"Fair\"", "it has a no-break space"),
        ("length = 0,8", "write a number with a point"),
    ] {
        Draft(tempfile::tempdir().unwrap())
            .and(EVENT_FILE, format!("consent.responsible = 'Us'\n{line}\n"))
            .load_finding(&[&format!("Error event.toml, line 2: {cause}")]);
    }
}

#[test]
fn event_as_windows_saves_it_and_people_type_it_is_the_same() {
    let text = "name = ' Fête '\r\nlogo = 'C:\\Users\\Kim\\Art\\LOGO.png'\r\n[colours]\r\naccent = 'FC0 '\r\n\
                [offer]\r\noutfits = 'T Shirt, Dress'\r\n[consent]\r\nresponsible = 'Us'\r\n";
    let utf_16 = Vec::from_iter(
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes),
    );
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf_16] {
        let draft =
            Draft(tempfile::tempdir().unwrap()).and("Event.TOML", bytes).and("._logo.png", "");
        let catalogue = draft
            .and("art/logo.PNG", png(RgbaImage::from_pixel(4, 4, Rgba([255; 4]))))
            .load_finding(&[]);
        let branding = &catalogue.branding;
        assert!(branding.name.as_deref() == Some("Fête") && branding.logo.is_some());
        assert_eq!(branding.palette.accent, Srgb([255, 204, 0]));
        assert_eq!(catalogue.wardrobe.outfits.offered_names(), ["t-shirt", "dress"]);
    }
    Draft::with([b"\nname = 'F\xeate'", RESPONSIBLE.as_bytes()].concat())
        .load_finding(&["Error event.toml, line 2: its letters are not in UTF-8"]);
    Draft(tempfile::tempdir().unwrap())
        .and("event.toml.txt", "")
        .load_finding(&["Error event.toml: it has been saved as"]);
    Draft::with("version = 2\nnew = 1")
        .load_finding(&["Error event.toml, line 1: its version is 2"]);
}

#[test]
fn phones_photograph_is_turned_upright_and_made_small() {
    // Its top is on the picture's left, which EXIF's orientation 6 says.
    let sideways =
        RgbImage::from_fn(
            4000,
            3000,
            |x, _| if x < 2000 { Rgb([255, 0, 0]) } else { Rgb([0, 0, 255]) },
        );
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.into()).unwrap();
    encoder.encode_image(&sideways).unwrap();
    let draft = Draft::with(format!("logo = 'IMG.JPG'\nbackdrop = 'IMG.HEIC'{RESPONSIBLE}"));
    let catalogue =
        draft.and("IMG.JPG", file).and("IMG.HEIC", "\0\0\0\x18ftypheic").load_finding(&[
            "Error event.toml, line 2: IMG.HEIC is left out, as it is not a PNG, JPEG",
        ]);
    let logo = catalogue.branding.logo.as_ref().unwrap();
    assert_eq!(logo.dimensions(), (600, 800));
    assert!(logo[(300, 100)][0] > 240 && logo[(300, 700)][2] > 240);
}

#[test]
fn poor_contrast_is_a_warning_and_a_dark_logo_gets_a_plate() {
    let colours = "[colours]\nbackground = '#202020'\naccent = '#303050'\ntext = '#444'";
    let ring = RgbaImage::from_fn(100, 100, |x, y| {
        Rgba([0, 0, 0, if (x / 20 + y / 20) % 2 == 1 { 255 } else { 0 }])
    });
    let catalogue = Draft::with(format!("logo = 'logo.png'\n{colours}{RESPONSIBLE}"))
        .and("logo.png", png(ring))
        .and("unused.jpg", "")
        .load_finding(&[
            "Warning event.toml, line 4: the accent has a poor contrast",
            "Warning event.toml, line 5: the text has a poor contrast",
            "Warning unused.jpg: it is not used",
        ]);
    let (palette, logo) = (catalogue.branding.palette, catalogue.branding.logo.as_ref().unwrap());
    assert!(contrast(palette.text, palette.background) > 15.0);
    assert_eq!(logo[(logo.width() / 2, logo.height() / 2)], Rgba([255; 4]));
}

#[test]
fn what_is_said_of_storage_can_be_translated_but_not_changed() {
    let catalogue = Draft::with("[consent]\nresponsible = 'Us'\nchildren = { de = 'Frag erst.' }\n[offer]\nlanguages = ['nl', 'de']")
        .and("languages/en.toml", "consent.no_video = 'Nothing is stored.'\nconsent.headline = 'Ready?'")
        .and("languages/NL.toml", "language.name = 'Nederlands'\nconsent.keep = 'Bewaard voor {} uur.'\nvisit.ask = 'Nooit.'")
        .load_finding(&[
            "Warning event.toml, line 3: there is no text for nl, so that for de is shown",
            "Warning languages/NL.toml: ",
            "Error languages/NL.toml, line 3: `visit.ask` must have one {}",
            "Warning languages/en.toml, line 1: `consent.no_video` tells visitors what is stored",
        ]);
    let [english, dutch] = [catalogue.language(Some("en")), catalogue.first_language(Some("en"))];
    assert_eq!(
        ["consent.no_video", "consent.headline"].map(|key| english.text(key)),
        ["No video is stored.", "Ready?"]
    );
    assert_eq!(dutch.format("consent.keep", 6), "Bewaard voor 6 uur.");
    assert_eq!(
        [dutch.text("button.keep"), dutch.text(Language::FOR_CHILDREN)],
        ["Keep", "Frag erst."]
    );
}

#[test]
fn letter_that_no_font_has_is_named() {
    let letters = |name: &str| {
        let catalogue = Draft::with(format!("name = '{name}'")).load().0;
        missing_letters(&catalogue, &crate::pack::for_tests()).unwrap()
    };
    assert_eq!(letters("Łódź Ярмарка 夏祭り 年会"), []);
    assert!(letters("축제")[0].message.contains("'축'"));
}

#[test]
fn fuzzed_events_never_panic() {
    let draft = example_with_every_line_in_use();
    let [event, english] =
        [EVENT_FILE, "languages/en.toml"].map(|file| fs::read(draft.0.path().join(file)).unwrap());
    let (folder, catalogue) = (
        Draft::with("").and("languages/nl.toml", ""),
        std::cell::RefCell::new(Catalogue::built_in().unwrap()),
    );
    crate::fuzz::run(&[event, english], |bytes| {
        for file in [EVENT_FILE, "languages/nl.toml"] {
            fs::write(folder.0.path().join(file), bytes).unwrap();
        }
        catalogue.borrow_mut().add_event(folder.0.path(), None);
    });
}
