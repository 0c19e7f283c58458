//! ROS's serialisation: little-endian numbers, and strings and arrays after a 32-bit length.

use std::borrow::Cow;

use bytemuck::Pod;

use super::Fault;

const _: () = assert!(cfg!(target_endian = "little"), "numbers are copied as they are stored");

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub struct Decoder<'a>(pub &'a [u8]);

impl<'a> Decoder<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        self.0.split_off(..length).ok_or(Fault::Damaged("a value runs past the end of its record"))
    }

    pub fn get<T: Pod>(&mut self) -> Result<T, Fault> {
        Ok(bytemuck::pod_read_unaligned(self.take(size_of::<T>())?))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.get::<u32>()?;
        self.take(length as usize)
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>, Fault> {
        Ok(String::from_utf8_lossy(self.bytes()?))
    }

    /// The value of `name` in a list of `name=value` fields.
    pub fn field(mut self, name: &str) -> Result<Self, Fault> {
        while !self.0.is_empty() {
            if let Some([b'=', value @ ..]) = self.bytes()?.strip_prefix(name.as_bytes()) {
                return Ok(Self(value));
            }
        }
        Err(Fault::Damaged("a record's header lacks a field"))
    }
}

#[derive(Default)]
pub struct Encoder(pub Vec<u8>);

impl Encoder {
    pub fn put<T: Pod>(mut self, value: T) -> Self {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
        self
    }

    pub fn bytes(self, bytes: impl AsRef<[u8]>) -> Self {
        let mut encoder = self.put(bytes.as_ref().len() as u32);
        encoder.0.extend_from_slice(bytes.as_ref());
        encoder
    }

    pub fn text_field(self, name: &str, value: &str) -> Self {
        self.bytes(format!("{name}={value}"))
    }

    pub fn field<T: Pod>(self, name: &str, value: T) -> Self {
        self.bytes([name.as_bytes(), b"=", bytemuck::bytes_of(&value)].concat())
    }
}
