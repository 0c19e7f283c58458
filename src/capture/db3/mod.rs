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

use super::recording::{Container, Contents, MAX_RECORD_BYTES, Stream};
use super::{Fault, Lens, picture};

pub const MAGIC: &[u8] = b"SQLite format 3\0";

pub struct Database {
    connection: Connection,
    topics: HashMap<i64, String>,
    last_row: i64,
}

/// A message that is a list of `name=value`, parted by semicolons.
struct Pairs(String);

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::TooBig) => Self::TooLarge,
            _ => Self::Database(error.to_string()),
        }
    }
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        // An absolute path cannot be taken for a URI.
        let connection = Connection::open_with_flags(
            std::path::absolute(path)?,
            OpenFlags::SQLITE_OPEN_READ_ONLY,
        )?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_RECORD_BYTES as i32)?;
        // A view could run for ever. The other lets a file that is cut off be read as far as it goes.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
        Ok(Self { connection, topics: HashMap::new(), last_row: i64::MIN })
    }

    /// The row after the last one: its number, its topic from the device down, and its message.
    fn peek(&mut self) -> Result<Option<(i64, String, Vec<u8>)>, Fault> {
        let query =
            "SELECT rowid, topic_id, data FROM messages WHERE rowid > ? ORDER BY rowid LIMIT 1";
        let found =
            self.connection.prepare_cached(query)?.query_row([self.last_row], |row| row.try_into());
        let Some((row, topic, message)): Option<(i64, i64, Vec<u8>)> = found.optional()? else {
            return Ok(None);
        };
        if row <= self.last_row {
            return Err(Fault::Damaged("its rows are out of order"));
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

    /// A picture is stamped with when it was saved. When it was taken is in the message after it.
    fn metadata(&mut self) -> Result<Pairs, Fault> {
        match self.peek()? {
            Some((_, topic, message)) if topic.ends_with("/image/metadata") => Pairs::of(&message),
            _ => Ok(Pairs(String::new())),
        }
    }
}

impl Container for Database {
    fn read_into(&mut self, contents: &mut Contents) -> Result<bool, Fault> {
        let Some((row, topic, message)) = self.peek()? else { return Ok(false) };
        self.last_row = row;
        let time_s = |metadata: &Pairs, saved_s: f64| {
            metadata
                .number::<f64>("timestamp")
                .ok()
                .filter(|ms| ms.is_finite())
                .map_or(saved_s, |ms| ms / 1000.0)
        };
        match topic.split('/').collect::<Vec<_>>()[..] {
            ["info"] => {
                let name = Pairs::of(&message)?.get("Name").map(String::from);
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
                contents.depth.add(time_s(&metadata, saved_s), depth);
            }
            [_, "Color_0", "image", "data", ref packing @ ..] => {
                let (saved_s, colour) =
                    cdr::picture(&message, !packing.is_empty(), |picture| picture.to_colour())?;
                contents.colour.add(time_s(&self.metadata()?, saved_s), colour);
            }
            [_, "Depth_0", ref rest @ ..] => describe(&mut contents.depth, rest, &message)?,
            [_, "Color_0", ref rest @ ..] => describe(&mut contents.colour, rest, &message)?,
            _ => {}
        }
        Ok(true)
    }
}

fn describe<T>(stream: &mut Stream<T>, topic: &[&str], message: &[u8]) -> Result<(), Fault> {
    match topic {
        ["info"] => stream.frames_per_second = Some(Pairs::of(message)?.number("fps")?),
        ["camera_info"] => {
            let info = Pairs::of(message)?;
            let size = picture::checked_size(info.number("width")?, info.number("height")?)?;
            let pair = |x, y| Ok::<_, Fault>(Vec2::new(info.number(x)?, info.number(y)?));
            let pinhole = Lens::pinhole(size, pair("fx", "fy")?, pair("ppx", "ppy")?);
            stream.set_lens(
                Lens { coefficients: info.list("coeffs")?, ..pinhole },
                info.get("model").unwrap_or("None"),
            )?;
        }
        ["tf", _] => {
            let place = Pairs::of(message)?;
            stream.place(
                Quat::from_mat3(&Mat3::from_cols_array(&place.list("rotation")?)),
                place.list("translation")?.into(),
            )?;
        }
        _ => {}
    }
    Ok(())
}

const NO_NUMBER: Fault = Fault::Damaged("a stream's description lacks a number");

impl Pairs {
    fn of(message: &[u8]) -> Result<Self, Fault> {
        cdr::text(message).map(Self)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.split(';').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<T, Fault> {
        self.get(name).and_then(|text| text.parse().ok()).ok_or(NO_NUMBER)
    }

    fn list<const N: usize>(&self, name: &str) -> Result<[f32; N], Fault> {
        let numbers = self.get(name).unwrap_or_default().split(',').map(|text| text.parse().ok());
        numbers.collect::<Option<Vec<f32>>>().and_then(|all| all.try_into().ok()).ok_or(NO_NUMBER)
    }
}
