//! The `.db3` recordings of librealsense 2.58 and later: ROS 2 messages in an SQLite database.
//!
//! Rows are read one at a time in the order in which they were written, so memory is constant.

mod cdr;
#[cfg(test)]
pub mod tests;

use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

use glam::{Mat3, Quat, Vec2};
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use super::clocks::{Stream, Timing};
use super::container::{Container, MAX_RECORD_BYTES, RecordingState};
use super::{Lens, RecordingError, raw_image};

/// The first bytes of every SQLite file.
pub const MAGIC: &[u8] = b"SQLite format 3\0";

/// A reader of a `.db3` file's messages.
pub struct Db3Reader {
    connection: Connection,
    topics: HashMap<i64, String>,
    last_row: i64,
}

/// A message that is a list of `name=value` pairs, separated by semicolons.
struct KeyValues(String);

impl From<rusqlite::Error> for RecordingError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::TooBig) => Self::TooLarge,
            _ => Self::Database(error.to_string()),
        }
    }
}

impl Db3Reader {
    /// Opens a file for reading only.
    pub fn open(path: &Path) -> Result<Self, RecordingError> {
        // An absolute path cannot be mistaken for a URI.
        let connection = Connection::open_with_flags(
            std::path::absolute(path)?,
            OpenFlags::SQLITE_OPEN_READ_ONLY,
        )?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_RECORD_BYTES as i32)?;
        // Views are disabled because one could run for ever. A writable schema lets SQLite read a
        // truncated file as far as it goes.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
        Ok(Self { connection, topics: HashMap::new(), last_row: i64::MIN })
    }

    /// The next row, without consuming it: its number, its topic without the device prefix, and its
    /// message.
    fn peek(&mut self) -> Result<Option<(i64, String, Vec<u8>)>, RecordingError> {
        let query =
            "SELECT rowid, topic_id, data FROM messages WHERE rowid > ? ORDER BY rowid LIMIT 1";
        let found =
            self.connection.prepare_cached(query)?.query_row([self.last_row], |row| row.try_into());
        let Some((row, topic, message)): Option<(i64, i64, Vec<u8>)> = found.optional()? else {
            return Ok(None);
        };
        if row <= self.last_row {
            return Err(RecordingError::Damaged("its rows are out of order"));
        }
        if !self.topics.contains_key(&topic) {
            let name: String = self.connection.query_row(
                "SELECT name FROM topics WHERE rowid = ?",
                [topic],
                |row| row.get(0),
            )?;
            self.topics.insert(topic, name.strip_prefix("/device_0/").unwrap_or_default().into());
        }
        Ok(Some((row, self.topics[&topic].clone(), message)))
    }

    /// The metadata message that follows an image. It has the time of capture; the image's own
    /// stamp is the time at which it was saved.
    fn metadata(&mut self) -> Result<KeyValues, RecordingError> {
        match self.peek()? {
            Some((_, topic, message)) if topic.ends_with("/image/metadata") => {
                KeyValues::of(&message)
            }
            _ => Ok(KeyValues(String::new())),
        }
    }
}

impl Container for Db3Reader {
    fn read_into(&mut self, contents: &mut RecordingState) -> Result<bool, RecordingError> {
        let Some((row, topic, message)) = self.peek()? else { return Ok(false) };
        self.last_row = row;
        match topic.split('/').collect::<Vec<_>>()[..] {
            ["info"] => {
                let name = KeyValues::of(&message)?.get("Name").map(String::from);
                contents.device = name.or(contents.device.take());
            }
            [_, "option", "Depth_Units", "value"] => {
                contents.depth_unit_m = Some(cdr::text(&message)?.parse().unwrap_or(f32::NAN));
            }
            [_, "Depth_0", "image", "data", ref packing @ ..] => {
                let (saved_s, depth) =
                    cdr::picture(&message, !packing.is_empty(), |picture| picture.to_depth())?;
                let metadata = self.metadata()?;
                let unit_m = metadata.number("depth_units").ok().filter(|unit_m| *unit_m > 0.0);
                contents.depth_unit_m = unit_m.or(contents.depth_unit_m);
                contents.synchroniser.add_depth(metadata.timing(saved_s), depth);
            }
            [_, "Color_0", "image", "data", ref packing @ ..] => {
                let (saved_s, colour) =
                    cdr::picture(&message, !packing.is_empty(), |picture| picture.to_colour())?;
                contents.synchroniser.add_colour(self.metadata()?.timing(saved_s), colour);
            }
            [_, "Depth_0", ref rest @ ..] => describe(contents, Stream::Depth, rest, &message)?,
            [_, "Color_0", ref rest @ ..] => describe(contents, Stream::Colour, rest, &message)?,
            _ => {}
        }
        Ok(true)
    }
}

fn describe(
    contents: &mut RecordingState,
    which: Stream,
    topic: &[&str],
    message: &[u8],
) -> Result<(), RecordingError> {
    let stream = &mut contents.streams[which as usize];
    match topic {
        ["info"] => {
            contents.synchroniser.rates_hz[which as usize] =
                Some(KeyValues::of(message)?.number("fps")?)
        }
        ["camera_info"] => {
            let info = KeyValues::of(message)?;
            let size = raw_image::checked_size(info.number("width")?, info.number("height")?)?;
            let pair = |x, y| Ok::<_, RecordingError>(Vec2::new(info.number(x)?, info.number(y)?));
            let pinhole = Lens::pinhole(size, pair("fx", "fy")?, pair("ppx", "ppy")?);
            stream.set_lens(
                Lens { coefficients: info.list("coeffs")?, ..pinhole },
                info.get("model").unwrap_or("None"),
            )?;
        }
        ["tf", reference] => {
            let place = KeyValues::of(message)?;
            stream.set_extrinsics(
                reference,
                Quat::from_mat3(&Mat3::from_cols_array(&place.list("rotation")?)),
                place.list("translation")?.into(),
            )?;
        }
        _ => {}
    }
    Ok(())
}

const NO_NUMBER: RecordingError = RecordingError::Damaged("a stream's description lacks a number");

impl KeyValues {
    fn of(message: &[u8]) -> Result<Self, RecordingError> {
        cdr::text(message).map(Self)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.split(';').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<T, RecordingError> {
        self.get(name).and_then(|text| text.parse().ok()).ok_or(NO_NUMBER)
    }

    /// The timing of the image that has this metadata, and was saved at `saved_s`.
    fn timing(&self, saved_s: f64) -> Timing {
        /// No clock counts this far, and a larger number could not hold a millisecond.
        const MAX_STAMP_MS: f64 = 1e15;
        let stamp_ms = self.number::<f64>("timestamp").ok().filter(|ms| ms.abs() < MAX_STAMP_MS);
        Timing {
            stamp_s: stamp_ms.map_or(saved_s, |ms| ms / 1000.0),
            arrival_s: saved_s,
            number: self.number("Frame number").ok().filter(|&number| number > 0),
        }
    }

    fn list<const N: usize>(&self, name: &str) -> Result<[f32; N], RecordingError> {
        let numbers = self.get(name).unwrap_or_default().split(',').map(|text| text.parse().ok());
        numbers.collect::<Option<Vec<f32>>>().and_then(|all| all.try_into().ok()).ok_or(NO_NUMBER)
    }
}
