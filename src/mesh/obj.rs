//! Reads and writes Wavefront OBJ, with an MTL file and PNG textures beside it.

mod files;
mod materials;
mod reader;
#[cfg(test)]
mod tests;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use fs_err::File;
use image::buffer::ConvertBuffer;
use image::{GrayAlphaImage, ImageError, LumaA, RgbImage};
use rayon::prelude::*;

pub use self::files::in_any_case;
pub use self::reader::read;
use super::Surface;

/// Why an OBJ file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum ObjError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("cannot read {}", .0.display())]
    Syntax(PathBuf, #[source] tobj::LoadError),
    #[error("{} names the {kind} `{name}`, which is neither there nor beside it", file.display())]
    Missing { file: PathBuf, kind: &'static str, name: String },
    #[error("{} must have one texture, and has `{}` and `{}`", .0.display(), .1, .2)]
    TwoTextures(PathBuf, String, String),
    #[error("texture {}: {}", .0.display(), .1)]
    Texture(PathBuf, ImageError),
    #[error("{} {}", .0.display(), .1)]
    Unusable(PathBuf, &'static str),
}

/// Writes `path`, an MTL file of the same name, and `<surface name>.png` for each surface. One that is cut
/// out has `<surface name>-mask.png` too.
pub fn write(path: &Path, surfaces: &[Surface]) -> Result<(), ObjError> {
    let (text, textures) = rayon::join(
        || write_without_textures(path, surfaces),
        || surfaces.par_iter().try_for_each(|surface| write_texture(path, surface)),
    );
    text?;
    textures
}

/// Like [`write()`], for surfaces whose textures are written with another OBJ in the same folder.
pub fn write_without_textures(path: &Path, surfaces: &[Surface]) -> io::Result<()> {
    write_materials(&path.with_extension("mtl"), surfaces)?;
    write_geometry(path, surfaces)
}

fn write_texture(
    obj: &Path,
    Surface { name, texture, cut_out, .. }: &Surface,
) -> Result<(), ObjError> {
    let path = obj.with_file_name(format!("{name}.png"));
    if !cut_out {
        let opaque = ConvertBuffer::<RgbImage>::convert(&**texture);
        return opaque.save(&path).map_err(|error| ObjError::Texture(path, error));
    }
    texture.save(&path).map_err(|error| ObjError::Texture(path, error))?;
    // Blender reads `map_d` from its alpha. three.js reads it from its green, and multiplies that by the
    // alpha of `map_Kd`, so the grey is only there to cut out what is faint.
    let mask = GrayAlphaImage::from_fn(texture.width(), texture.height(), |x, y| {
        let alpha = texture.get_pixel(x, y)[3];
        LumaA([alpha.saturating_mul(4), alpha])
    });
    let path = obj.with_file_name(format!("{name}-mask.png"));
    mask.save(&path).map_err(|error| ObjError::Texture(path, error))
}

fn write_materials(path: &Path, surfaces: &[Surface]) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    for Surface { name, cut_out, .. } in surfaces {
        // Importers multiply the texture by Kd, and some default it to grey or black.
        writeln!(out, "newmtl {name}\nKd 1 1 1\nKs 0 0 0\nmap_Kd {name}.png")?;
        if *cut_out {
            writeln!(out, "map_d {name}-mask.png")?;
        }
    }
    out.flush()
}

fn write_geometry(path: &Path, surfaces: &[Surface]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, File::create(path)?);
    writeln!(out, "# Facebooth: +Y up, +Z out of the face")?;
    writeln!(out, "mtllib {}.mtl", path.file_stem().unwrap_or_default().display())?;
    let mut first_vertex = 1;
    for Surface { name, mesh, .. } in surfaces {
        writeln!(out, "o {name}\nusemtl {name}")?;
        write_each(&mut out, &mesh.positions, |out, p| write_line(out, "v", &p.to_array(), 6))?;
        write_each(&mut out, &mesh.uvs, |out, uv| write_line(out, "vt", &[uv.x, 1.0 - uv.y], 5))?;
        write_each(&mut out, &mesh.normals(), |out, n| write_line(out, "vn", &n.to_array(), 4))?;
        write_each(&mut out, &mesh.triangles, |out, triangle| {
            let [a, b, c] = triangle.map(|vertex| vertex as usize + first_vertex);
            writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")
        })?;
        first_vertex += mesh.positions.len();
    }
    out.flush()
}

/// A keyword, and numbers with so many decimals. Whole numbers are several times as quick to format.
fn write_line(out: &mut Vec<u8>, keyword: &str, values: &[f32], decimals: u32) -> io::Result<()> {
    let (one, width) = (10_u64.pow(decimals), decimals as usize);
    out.extend(keyword.as_bytes());
    for value in values {
        let units = (f64::from(value.abs()) * one as f64).round_ties_even() as u64;
        out.extend(if value.is_sign_negative() { &b" -"[..] } else { b" " });
        write!(out, "{}.{:0width$}", units / one, units % one)?;
    }
    writeln!(out)
}

/// Formatting numbers is most of the work, so the lines are made on every core.
fn write_each<T: Sync>(
    out: &mut impl Write,
    items: &[T],
    line: impl Fn(&mut Vec<u8>, &T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let lines = |items: &[T]| {
        let mut text = Vec::new();
        items.iter().try_for_each(|item| line(&mut text, item)).map(|()| text)
    };
    let texts = items.par_chunks(4096).map(lines).collect::<io::Result<Vec<_>>>()?;
    texts.iter().try_for_each(|text| out.write_all(text))
}
