//! A ZIP file for whoever supports the booth. It holds only the texts that are named here, so it has no
//! face, no link to one, no PIN and no password.

use std::io::{self, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;

use super::{Check, line_of, log_file};
use crate::catalogue::EVENT_FILE;
use crate::mesh::obj::in_any_case;
use crate::visits::{self, Counts, EventStore, Period};

/// A part that cannot be read is there as the reason why.
pub fn bundle(data: &Path, checks: &[Check]) -> io::Result<Vec<u8>> {
    let release = format!("facebooth {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    let findings = [release].into_iter().chain(checks.iter().map(line_of)).map(|line| line + "\n");
    let report =
        Counts::load(data).and_then(|counts| Ok(visits::report_csv(&counts.report(Period::Hour))?));
    let texts = [
        ("doctor.txt", Ok(String::from_iter(findings))),
        ("settings.toml", visits::text_without_secrets(data)),
        ("report.csv", report),
    ];
    let texts = texts
        .map(|(name, text)| (name, text.unwrap_or_else(|error| error.to_string()).into_bytes()));
    let event =
        EventStore::new(data).current_folder().map(|folder| (EVENT_FILE, folder.join(EVENT_FILE)));
    let paths = log_file::FILES.map(|name| (name, data.join(name))).into_iter().chain(event);
    let files = paths.filter_map(|(name, path)| {
        Some((
            name,
            fs_err::read(in_any_case(&path)?).unwrap_or_else(|error| error.to_string().into()),
        ))
    });

    let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, contents) in texts.into_iter().chain(files) {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&contents)?;
    }
    Ok(archive.finish()?.into_inner())
}
