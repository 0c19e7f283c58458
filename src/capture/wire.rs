//! ROS 1 serialisation: little-endian numbers, and strings and arrays that follow a 32-bit length.

use std::borrow::Cow;

use bytemuck::Pod;

use super::RecordingError;

const _: () = assert!(cfg!(target_endian = "little"), "numbers are copied as they are stored");

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Decoder<'a>(pub &'a [u8]);

impl<'a> Decoder<'a> {
    /// Reads this many bytes.
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], RecordingError> {
        self.0
            .split_off(..length)
            .ok_or(RecordingError::Damaged("a value runs past the end of its record"))
    }

    /// Reads a number, or an array of numbers.
    pub fn get<T: Pod>(&mut self) -> Result<T, RecordingError> {
        Ok(bytemuck::pod_read_unaligned(self.take(size_of::<T>())?))
    }

    /// Reads a length, and then that many bytes.
    pub fn bytes(&mut self) -> Result<&'a [u8], RecordingError> {
        let length = self.get::<u32>()?;
        self.take(length as usize)
    }

    /// Reads a string, and replaces any invalid UTF-8.
    pub fn text(&mut self) -> Result<Cow<'a, str>, RecordingError> {
        Ok(String::from_utf8_lossy(self.bytes()?))
    }

    /// The value of `name` in a list of `name=value` fields.
    pub fn field(mut self, name: &str) -> Result<Self, RecordingError> {
        while !self.0.is_empty() {
            if let Some([b'=', value @ ..]) = self.bytes()?.strip_prefix(name.as_bytes()) {
                return Ok(Self(value));
            }
        }
        Err(RecordingError::Damaged("a record's header lacks a field"))
    }
}

/// The bytes that have been written so far.
#[derive(Default)]
pub struct Encoder(pub Vec<u8>);

impl Encoder {
    /// Appends a number, or an array of numbers.
    pub fn put<T: Pod>(mut self, value: T) -> Self {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
        self
    }

    /// Appends a length, and then the bytes.
    pub fn bytes(self, bytes: impl AsRef<[u8]>) -> Self {
        let mut encoder = self.put(bytes.as_ref().len() as u32);
        encoder.0.extend_from_slice(bytes.as_ref());
        encoder
    }

    /// Appends a `name=value` field whose value is text.
    pub fn text_field(self, name: &str, value: &str) -> Self {
        self.bytes(format!("{name}={value}"))
    }

    /// Appends a `name=value` field whose value is binary.
    pub fn field<T: Pod>(self, name: &str, value: T) -> Self {
        self.bytes([name.as_bytes(), b"=", bytemuck::bytes_of(&value)].concat())
    }
}
