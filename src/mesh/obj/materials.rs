//! Reads the colour maps of an MTL file, and nothing else of it.

use std::path::{Path, PathBuf};

use glam::Vec2;
use image::{ImageError, ImageReader, RgbaImage};

use super::{ObjError, files};

/// A `map_Kd` statement.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourMap {
    /// The picture, as the material file names it.
    pub name: String,
    material_file: PathBuf,
    scale: Vec2,
    offset: Vec2,
}

/// Each material that has a colour map, by its name.
pub fn read(path: &Path) -> Result<Vec<(String, ColourMap)>, ObjError> {
    let text = files::read_text(path)?;
    let mut maps = Vec::new();
    let mut material = "";
    for (keyword, rest) in files::statements(&text) {
        if keyword.eq_ignore_ascii_case("newmtl") {
            material = rest;
        } else if keyword.eq_ignore_ascii_case("map_Kd") {
            maps.push((material.into(), ColourMap::parse(path, rest)));
        }
    }
    Ok(maps)
}

impl ColourMap {
    /// Options come first. The rest is the name, which may have spaces in it.
    fn parse(material_file: &Path, mut rest: &str) -> Self {
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        loop {
            let mut after = rest;
            match next_word(&mut after) {
                Some("-s") => scale = numbers(&mut after, Vec2::ONE),
                Some("-o") => offset = numbers(&mut after, Vec2::ZERO),
                Some("-t" | "-mm") => _ = numbers(&mut after, Vec2::ZERO),
                Some(option) if option.starts_with('-') => _ = next_word(&mut after),
                _ => break,
            }
            rest = after;
        }
        Self { name: rest.into(), material_file: material_file.into(), scale, offset }
    }

    /// Where a texture coordinate of the OBJ, whose V runs up, lies in the picture.
    pub fn place(&self, uv: Vec2) -> Vec2 {
        let uv = uv * self.scale + self.offset;
        uv.with_y(1.0 - uv.y)
    }

    /// The picture, without any transparency.
    pub fn open(&self) -> Result<RgbaImage, ObjError> {
        let path = files::find_named(&self.material_file, "texture", &self.name)?;
        let decode = || -> Result<_, ImageError> {
            ImageReader::open(&path)?.with_guessed_format()?.decode()
        };
        let mut picture = decode().map_err(|error| ObjError::Texture(path, error))?.into_rgba8();
        picture.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        Ok(picture)
    }
}

/// Takes a word off the front, unless it is the last, which belongs to the name.
fn next_word<'a>(text: &mut &'a str) -> Option<&'a str> {
    let (word, rest) = text.split_once(char::is_whitespace)?;
    *text = rest.trim_start();
    Some(word)
}

/// Takes up to three numbers off the front, and returns the first two.
fn numbers(text: &mut &str, defaults: Vec2) -> Vec2 {
    let mut values = defaults.extend(0.0);
    for axis in 0..3 {
        let mut after = *text;
        let Some(value) = next_word(&mut after).and_then(|word| word.parse().ok()) else { break };
        values[axis] = value;
        *text = after;
    }
    values.truncate()
}
