//! One triangle, saved again as other programs and systems save it.

use std::fs;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::*;
use crate::mesh::Mesh;

/// An object with texture coordinates and a plain material, as Blender's cube has.
const UNTEXTURED: &str =
    "o Cube\nv 1 1 1\nv 1 -1 1\nv -1 1 1\nvt 0 0\nusemtl Material\nf -3/-1 -2/-1 -1/-1\n";

struct Saved {
    folder: tempfile::TempDir,
    surface: Surface,
}

impl Saved {
    fn new() -> Self {
        let mesh = Mesh {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
            uvs: vec![Vec2::new(0.0, 0.25), Vec2::X, Vec2::Y],
            triangles: vec![[0, 1, 2]],
        };
        let texture = RgbaImage::from_fn(2, 2, |x, y| Rgba([9, 80 * x as u8, 70 * y as u8, 255]));
        let surface =
            Surface { name: "face".into(), mesh, texture: Arc::new(texture), cut_out: false };
        let saved = Self { folder: tempfile::tempdir().unwrap(), surface };
        write(&saved.path("face.obj"), std::slice::from_ref(&saved.surface)).unwrap();
        saved
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn replace(&self, name: &str, from: &str, to: &str) {
        assert!(self.text(name).contains(from), "{name} has no {from}");
        fs::write(self.path(name), self.text(name).replace(from, to)).unwrap();
    }

    fn assert_unchanged(&self, case: &str) {
        let back = read(&self.path("face.obj"), "face").unwrap_or_else(|e| panic!("{case}: {e}"));
        assert_eq!(back.mesh, self.surface.mesh, "{case}");
        assert_eq!(back.texture, self.surface.texture, "{case}");
    }
}

#[test]
fn round_trips_in_any_encoding_and_with_any_line_ends() {
    assert!(Saved::new().text("face.obj").contains("vt 0.00000 0.75000"), "V runs up in an OBJ");
    let encoders: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").replace(' ', "\t").into(),
        |text| [b"# \xa9 2007\n", text.as_bytes()].concat(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (number, encode) in encoders.iter().enumerate() {
        let saved = Saved::new();
        for name in ["face.obj", "face.mtl"] {
            fs::write(saved.path(name), encode(&saved.text(name))).unwrap();
        }
        saved.assert_unchanged(&format!("encoding {number}"));
    }
}

#[test]
fn texture_is_found_however_it_is_named() {
    for (statement, file) in [
        (r"C:\Users\op\Desktop\scan\face.png", "face.png"),
        ("/home/nobody/scan/face.png", "face.png"),
        (r#""my face.png""#, "my face.png"),
        ("2 faces.png", "2 faces.png"),
        ("FACE.PNG", "face.png"),
        (r"D:\work\Maps\Face.png", "maps/face.png"),
        ("-s 1 1 1 -o 0 -clamp on -mm 0 1 -bm 0.5 my face.png", "my face.png"),
        ("face.jpg", "face.jpg"),
    ] {
        let saved = Saved::new();
        fs::create_dir(saved.path("maps")).unwrap();
        fs::rename(saved.path("face.png"), saved.path(file)).unwrap();
        saved.replace("face.mtl", "face.png", statement);
        saved.assert_unchanged(statement);
    }
    let saved = Saved::new();
    fs::rename(saved.path("face.obj"), saved.path("Face.OBJ")).unwrap();
    saved.replace("Face.OBJ", "face.mtl", r#""C:\scan\FACE.mtl""#);
    saved.assert_unchanged("the OBJ and the MTL");
}

#[test]
fn texture_may_be_of_another_format() {
    for name in ["face.tga", "face.tif", "face.bmp"] {
        let saved = Saved::new();
        saved.surface.texture.save(saved.path(name)).unwrap();
        fs::remove_file(saved.path("face.png")).unwrap();
        saved.replace("face.mtl", "face.png", name);
        saved.assert_unchanged(name);
    }
}

#[test]
fn scale_and_offset_of_a_map_move_the_texture_coordinates() {
    let saved = Saved::new();
    saved.replace("face.mtl", "face.png", "-o 0.25 0.5 0 -s 0.5 0.5 1 face.png");
    let uvs = read(&saved.path("face.obj"), "face").unwrap().mesh.uvs;
    assert_eq!(uvs, [Vec2::new(0.25, 0.125), Vec2::new(0.75, 0.0), Vec2::new(0.25, 0.5)]);
}

#[test]
fn what_is_not_of_the_textured_surface_is_left_out() {
    let face = "f 1/1/1 2/2/2 3/3/3\n";
    for (from, to) in [
        (face, format!("{face}{UNTEXTURED}")),
        (face, format!("f 1//1 3//3 2//2\n{face}l 1 2\n")),
        (face, "f 1/1/1 \\\n2/2/2 3/3/3 # a comment\n".into()),
        ("v 1.000000 0.000000 0.000000", "v 1 0 0 0.5 0.5 0.5 1".into()),
    ] {
        let saved = Saved::new();
        saved.replace("face.mtl", "newmtl", "newmtl Material\nKd 0.8\nnewmtl");
        saved.replace("face.obj", from, &to);
        saved.assert_unchanged(&to);
    }
}

#[test]
fn unusable_files_say_why() {
    let face = "f 1/1/1 2/2/2 3/3/3";
    for (name, from, to, reason) in [
        ("face.obj", face, "", "no faces"),
        ("face.obj", "v 1.000000", "v nan", "not a number"),
        ("face.obj", "usemtl face", "", "no texture"),
        ("face.obj", face, "f 1 2 3", "without texture coordinates"),
        ("face.obj", "3/3/3", "9/9/9", "cannot read"),
        ("face.obj", "face.mtl", "gone.mtl", "material file `gone.mtl`"),
        ("face.mtl", "face.png", "gone.png", "texture `gone.png`"),
        ("face.obj", face, &format!("{face}\nusemtl wig\n{face}"), "`face.png` and `wig.png`"),
    ] {
        let saved = Saved::new();
        saved.replace("face.mtl", "newmtl", "newmtl wig\nmap_Kd wig.png\nnewmtl");
        saved.replace(name, from, to);
        let message = read(&saved.path("face.obj"), "face").unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn fuzzed_files_are_read_or_refused() {
    for name in ["face.obj", "face.mtl"] {
        let saved = Saved::new();
        crate::fuzz::run(&[saved.text(name).into()], |bytes| {
            fs::write(saved.path(name), bytes).unwrap();
            if let Ok(Surface { mesh, .. }) = read(&saved.path("face.obj"), "face") {
                assert!(
                    mesh.triangles.as_flattened().iter().all(|&v| (v as usize) < mesh.uvs.len())
                );
            }
        });
    }
}

#[test]
fn numbers_are_written_as_the_standard_library_rounds_them() {
    let mut rng = fastrand::Rng::with_seed(1);
    let random = (0..2000).map(|_| (rng.f32() - 0.5) * 10_f32.powi(rng.i32(-7..5)));
    for value in random.chain([0.0, -0.0, 0.999_999_9, 0.015_625, 1799.5]) {
        let mut line = Vec::new();
        super::write_line(&mut line, "v", &[value], 5).unwrap();
        assert_eq!(String::from_utf8(line).unwrap(), format!("v {value:.5}\n"));
    }
}
