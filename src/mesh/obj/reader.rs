//! Reads an OBJ with a single texture, which is what a scan is, as other programs save it.

use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::materials::{self, ColourMap};
use super::{ObjError, files};
use crate::mesh::{Mesh, Surface};

/// The faces that have a texture, as plain OBJ text, and what was learned of the others.
#[derive(Default)]
struct TexturedFaces<'a> {
    text: String,
    map: Option<&'a ColourMap>,
    without_map: usize,
    without_uvs: usize,
}

/// Reads the textured faces as one surface called `name`. Any others, such as those of the cube that
/// Blender starts with, are left out with a warning.
pub fn read(path: &Path, name: &str) -> Result<Surface, ObjError> {
    let path = &files::in_any_case(path).unwrap_or_else(|| path.into());
    let unusable = |why| ObjError::Unusable(path.into(), why);
    // A backslash joins a line to the next.
    let text = files::read_text(path)?.replace(" \\\r\n", " ").replace(" \\\n", " ");
    let mut maps = Vec::new();
    for (_, name) in files::statements(&text).filter(|(keyword, _)| *keyword == "mtllib") {
        maps.extend(materials::read(&files::find_named(path, "material file", name)?)?);
    }
    let faces = TexturedFaces::of(path, &text, &maps)?;
    let map = faces.map.ok_or_else(|| match faces {
        TexturedFaces { without_uvs: 1.., .. } => unusable("has faces without texture coordinates"),
        TexturedFaces { without_map: 1.., .. } => unusable("has no texture (map_Kd)"),
        _ => unusable("has no faces"),
    })?;

    let no_materials = |_: &Path| Ok(Default::default());
    let (models, _) =
        tobj::load_obj_buf(&mut faces.text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, no_materials)
            .map_err(|error| ObjError::Syntax(path.into(), error))?;
    let mut mesh = Mesh::default();
    for tobj::Mesh { positions, texcoords, indices, .. } in models.iter().map(|model| &model.mesh) {
        mesh.append(&Mesh {
            positions: positions.chunks_exact(3).map(Vec3::from_slice).collect(),
            uvs: texcoords.chunks_exact(2).map(|uv| map.place(Vec2::from_slice(uv))).collect(),
            triangles: indices.as_chunks().0.to_vec(),
        });
    }
    if mesh.uvs.len() != mesh.positions.len() {
        return Err(unusable("has faces without texture coordinates"));
    }
    if !(mesh.positions.iter().all(|p| p.is_finite()) && mesh.uvs.iter().all(|uv| uv.is_finite())) {
        return Err(unusable("has a coordinate that is not a number"));
    }
    let texture = Arc::new(map.open()?);
    if let count @ 1.. = faces.without_map + faces.without_uvs {
        tracing::warn!("{}: faces with no texture are left out ({count})", path.display());
    }
    Ok(Surface { name: name.into(), mesh, texture, cut_out: false })
}

impl<'a> TexturedFaces<'a> {
    /// Keeps only positions, texture coordinates and faces. Normals are left out too, or those of a
    /// flat-shaded mesh would split every vertex.
    fn of(path: &Path, text: &str, maps: &'a [(String, ColourMap)]) -> Result<Self, ObjError> {
        let mut faces = Self::default();
        let mut current = None;
        for (keyword, rest) in files::statements(text) {
            let words = rest.split_whitespace().take_while(|word| !word.starts_with('#'));
            match (keyword, current) {
                ("usemtl", _) => {
                    current = maps.iter().find(|(name, _)| name == rest).map(|(_, map)| map);
                }
                ("v" | "vt", _) => faces.add_line(keyword, words.take(3)),
                ("f", None) => faces.without_map += 1,
                ("f", _) if !words.clone().all(has_uv) => faces.without_uvs += 1,
                ("f", Some(map)) => {
                    let first = *faces.map.get_or_insert(map);
                    if first.name != map.name {
                        let [first, second] = [first, map].map(|map| map.name.clone());
                        return Err(ObjError::TwoTextures(path.into(), first, second));
                    }
                    faces.add_line(keyword, words.map(without_normal));
                }
                _ => {}
            }
        }
        Ok(faces)
    }

    fn add_line<'b>(&mut self, keyword: &str, words: impl Iterator<Item = &'b str>) {
        self.text.push_str(keyword);
        self.text.extend(words.flat_map(|word| [" ", word]));
        self.text.push('\n');
    }
}

/// A face's corner is written `position/uv/normal`, and either of the last two may be left out.
fn has_uv(corner: &str) -> bool {
    corner.split('/').nth(1).is_some_and(|uv| !uv.is_empty())
}

fn without_normal(corner: &str) -> &str {
    corner.match_indices('/').nth(1).map_or(corner, |(slash, _)| &corner[..slash])
}
