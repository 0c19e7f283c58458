//! Reads and writes Wavefront OBJ, with an MTL file and PNG textures beside it.
//!
//! The reader accepts only meshes with a single texture, which is what a scan is.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fs_err::File;
use glam::{Vec2, Vec3};
use image::buffer::ConvertBuffer;
use image::{GrayAlphaImage, ImageError, LumaA, RgbImage};
use rayon::prelude::*;

use super::{Mesh, Surface};

/// This is fifty times the size of a scan.
const MAX_BYTES: u64 = 512 << 20;

/// Why an OBJ file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum ObjError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("cannot read {}", .0.display())]
    Syntax(PathBuf, #[source] tobj::LoadError),
    #[error("cannot read the material file of {}", .0.display())]
    Material(PathBuf, #[source] tobj::LoadError),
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
        write_each(&mut out, &mesh.positions, |out, p| {
            writeln!(out, "v {:.6} {:.6} {:.6}", p.x, p.y, p.z)
        })?;
        write_each(&mut out, &mesh.uvs, |out, uv| {
            writeln!(out, "vt {:.5} {:.5}", uv.x, 1.0 - uv.y)
        })?;
        write_each(&mut out, &mesh.normals(), |out, n| {
            writeln!(out, "vn {:.4} {:.4} {:.4}", n.x, n.y, n.z)
        })?;
        write_each(&mut out, &mesh.triangles, |out, triangle| {
            let [a, b, c] = triangle.map(|vertex| vertex as usize + first_vertex);
            writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")
        })?;
        first_vertex += mesh.positions.len();
    }
    out.flush()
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

/// Reads an OBJ whose objects all share one texture, as one surface called `name`.
pub fn read(path: &Path, name: &str) -> Result<Surface, ObjError> {
    let unusable = |why| ObjError::Unusable(path.into(), why);
    if fs_err::metadata(path)?.len() > MAX_BYTES {
        return Err(unusable("is larger than the limit of 512 MiB"));
    }
    let (models, materials) = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS)
        .map_err(|error| ObjError::Syntax(path.into(), error))?;
    let meshes: Vec<_> =
        models.into_iter().map(|model| model.mesh).filter(|m| !m.indices.is_empty()).collect();
    if meshes.is_empty() {
        return Err(unusable("has no faces"));
    }
    let materials = materials.map_err(|error| ObjError::Material(path.into(), error))?;
    let texture_of = |mesh: &tobj::Mesh| materials.get(mesh.material_id?)?.diffuse_texture.as_ref();
    let texture = texture_of(&meshes[0]).ok_or_else(|| unusable("has no texture (map_Kd)"))?;

    let mut mesh = Mesh::default();
    for part in &meshes {
        if texture_of(part) != Some(texture) {
            return Err(unusable("must use the same texture on every face"));
        }
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(part.positions.chunks_exact(3).map(Vec3::from_slice));
        mesh.uvs.extend(part.texcoords.chunks_exact(2).map(|uv| Vec2::new(uv[0], 1.0 - uv[1])));
        mesh.triangles.extend(part.indices.as_chunks().0.iter().map(|t| t.map(|v| v + first)));
        if mesh.uvs.len() != mesh.positions.len() {
            return Err(unusable("has faces without texture coordinates"));
        }
    }
    if !(mesh.positions.iter().all(|p| p.is_finite()) && mesh.uvs.iter().all(|uv| uv.is_finite())) {
        return Err(unusable("has a coordinate that is not a number"));
    }
    // Programs on Windows write the path with backslashes.
    let texture = path.with_file_name("").join(texture.replace('\\', "/"));
    let picture = image::open(&texture).map_err(|error| ObjError::Texture(texture, error))?;
    Ok(Surface { name: name.into(), mesh, texture: Arc::new(picture.into_rgba8()), cut_out: false })
}

#[cfg(test)]
mod tests {
    use image::{Rgba, RgbaImage};

    use super::*;

    fn saved_triangle(folder: &Path) -> (PathBuf, Surface) {
        let mesh = Mesh {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
            uvs: vec![Vec2::new(0.0, 0.25), Vec2::X, Vec2::Y],
            triangles: vec![[0, 1, 2]],
        };
        let texture = Arc::new(RgbaImage::from_pixel(2, 2, Rgba([9, 8, 7, 255])));
        let surface = Surface { name: "face".into(), mesh, texture, cut_out: false };
        let path = folder.join("face.obj");
        write(&path, std::slice::from_ref(&surface)).unwrap();
        (path, surface)
    }

    #[test]
    fn round_trips_also_when_saved_again_on_windows() {
        let folder = tempfile::tempdir().unwrap();
        let (path, surface) = saved_triangle(folder.path());
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains("vt 0.00000 0.75000"), "V runs up in an OBJ");
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            std::fs::write(&path, text).unwrap();
            let back = read(&path, "face").unwrap();
            assert_eq!((&back.mesh, &back.texture), (&surface.mesh, &surface.texture));
        }
    }

    #[test]
    fn unusable_files_say_why() {
        let folder = tempfile::tempdir().unwrap();
        let (path, _) = saved_triangle(folder.path());
        let text = std::fs::read_to_string(&path).unwrap();
        for (edited, reason) in [
            (String::new(), "no faces"),
            (text.replace("v 1.000000", "v nan"), "not a number"),
            (text.replace("usemtl face", ""), "no texture"),
            (text.replace("1/1/1 2/2/2 3/3/3", "1 2 3"), "without texture coordinates"),
            (text.replace("3/3/3", "9/9/9"), "cannot read"),
            (text.replace("face.mtl", "gone.mtl"), "material file"),
        ] {
            std::fs::write(&path, edited).unwrap();
            let message = read(&path, "face").unwrap_err().to_string();
            assert!(message.contains(reason), "{message}");
        }
    }
}
