//! The settings and the PIN.

use super::*;

#[test]
fn wrong_setting_names_its_line() {
    let data = tempfile::tempdir().unwrap();
    for (line, reason) in [
        ("keep_days = 2", "unknown field `keep_days`"),
        ("keep_hours = 0", "from 1 to 8760"),
        ("keep_recordings = 'yes'", "expected a boolean"),
        ("language = 'xx'", "en, de"),
        ("share.address = 'booth'", "invalid IP address"),
        ("camera = { quarter_turns = 90 }", "from 0 to 3"),
        ("camera.white_sheet = { gain = 64 }", "missing field `exposure_us`"),
        ("camera.white_sheet = { exposure_us = 0, gain = 1, white_balance_k = 4000 }", "from 1 to"),
        ("share.wifi = { name = '' }", "1 to 32 bytes"),
        ("share.public = { url = 'https://example.org' }", "missing field `folder`"),
        ("share.public = { url = 'javascript:x', folder = '/srv' }", "such as https://"),
        ("share.public = { url = 'https://example.org/?a', folder = '/srv' }", "such as https://"),
        ("share.public = { url = 'https://example.org', folder = 'www' }", "begins with /"),
        ("volume = 101", "from 0 to 100"),
        ("version = 2", "from 1 to 1"),
        ("keep_hours =", ""),
    ] {
        fs::write(data.path().join("settings.toml"), format!("# Ours\r\n\r\n{line}\r\n")).unwrap();
        let error = Settings::load(data.path(), catalogue::for_tests()).unwrap_err().to_string();
        assert!(error.contains("settings.toml, line 3: ") && error.contains(reason), "{error}");
    }
}

#[test]
fn settings_saved_on_windows_load_and_keep_their_comments() {
    let data = tempfile::tempdir().unwrap();
    let text = "\u{feff}keep_hours = 2 # Café\r\n[share]\r\nport = 81\r\n";
    let path = data.path().join("settings.toml");
    for bytes in [text.into(), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))] {
        fs::write(&path, bytes).unwrap();
        let mut settings = Settings::load(data.path(), catalogue::for_tests()).unwrap();
        assert_eq!((settings.keep_hours.0, settings.share.port), (2, 81));
        settings.keep_hours.0 = 6;
        settings.volume.0 = 0;
        settings.share.enabled = true;
        settings.language = Some("fr".into());
        settings.save(data.path()).unwrap();
        assert_eq!(Settings::load(data.path(), catalogue::for_tests()).unwrap(), settings);
        assert!(fs::read_to_string(&path).unwrap().contains("keep_hours = 6 # Café"));
    }
}

#[test]
fn white_sheet_is_kept_and_removed_however_the_camera_table_is_written() {
    use crate::capture::camera::FixedExposure;
    let data = tempfile::tempdir().unwrap();
    let load = || Settings::load(data.path(), catalogue::for_tests()).unwrap();
    let fixed = FixedExposure { exposure_us: 8300, gain: 64, white_balance_k: 3400 };
    for text in [
        "",
        "camera = { serial = '7' }",
        "camera.serial = '7'",
        "[camera]\nserial = '7'\n[camera.white_sheet]\nexposure_us = 1\ngain = 0\nwhite_balance_k = 5000",
        "[camera.white_sheet]\nexposure_us = 1\ngain = 0\nwhite_balance_k = 5000",
    ] {
        fs::write(data.path().join("settings.toml"), text).unwrap();
        let mut settings = load();
        for values in [Some(fixed), None] {
            settings.camera.set_fixed_exposure(values);
            settings.save(data.path()).unwrap();
            assert_eq!(load(), settings, "{text}");
            assert_eq!(load().camera.config().fixed_exposure, values);
        }
    }
}

#[test]
fn pin_is_hashed_and_guesses_are_slowed_across_restarts() {
    let data = tempfile::tempdir().unwrap();
    let now = Timestamp::now();
    let enter = |pin, after_s| {
        PinLock::load(data.path())
            .unwrap()
            .enter(pin, now + SignedDuration::from_secs(after_s))
            .unwrap()
    };
    let mut lock = PinLock::load(data.path()).unwrap();
    assert_eq!([enter("1234", 0), lock.choose("", "1234", now).unwrap()], [PinCheck::Wrong; 2]);
    let code = lock.setup_code().unwrap();
    assert!(!lock.is_set() && code.len() == 8 && lock.setup_code().unwrap() == code);
    assert_eq!(lock.choose(&code, "27182818", now).unwrap(), PinCheck::Right);
    assert_eq!(lock.choose(&code, "1234", now).unwrap(), PinCheck::Wrong);
    assert!(lock.setup_code().is_err() && names_in(data.path()) == ["pin.json"]);
    assert!(!fs::read_to_string(data.path().join("pin.json")).unwrap().contains("27182818"));
    assert_eq!([enter("1", 0), enter("2", 0), enter("3", 0)], [PinCheck::Wrong; 3]);
    assert_eq!(enter("27182818", 1), PinCheck::Wait { seconds: 4 });
    assert_eq!([enter("4", 5), enter("5", 6)], [PinCheck::Wrong, PinCheck::Wait { seconds: 9 }]);
    assert_eq!([enter("27182818", 15), enter("6", 15)], [PinCheck::Right, PinCheck::Wrong]);
}
