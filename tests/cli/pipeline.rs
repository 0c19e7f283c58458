//! From a recording to a picture.

use glam::{Vec2, Vec3};
use serde_json::Value;

use super::*;

/// Each vertex of an OBJ's first object, and the colour of its texture there.
fn coloured_vertices(path: &Path) -> Vec<(Vec3, [u8; 3])> {
    let (models, materials) = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap();
    let mesh = &models[0].mesh;
    let texture = materials.unwrap()[mesh.material_id.unwrap()].diffuse_texture.clone().unwrap();
    let texture = image::open(path.with_file_name(texture)).unwrap().into_rgb8();
    let colour =
        |uv: &[f32]| image::imageops::sample_nearest(&texture, uv[0], 1.0 - uv[1]).unwrap().0;
    mesh.positions
        .chunks(3)
        .map(Vec3::from_slice)
        .zip(mesh.texcoords.chunks(2).map(colour))
        .collect()
}

fn is_paint([red, _, blue]: [u8; 3]) -> bool {
    u16::from(blue) > 2 * u16::from(red) + 20
}

#[test]
fn mark_and_bump_come_through_on_their_own_sides() {
    for mesh in ["scan/face.obj", "avatar/head.obj"] {
        let vertices = coloured_vertices(&MADE.join(mesh));
        let painted: Vec<Vec3> =
            vertices.iter().filter(|(_, colour)| is_paint(*colour)).map(|v| v.0).collect();
        let mark = painted.iter().sum::<Vec3>() / painted.len() as f32;
        assert!(
            mark.truncate().distance(Vec2::new(0.042, 0.002)) < 0.005,
            "{mesh}: the mark is at {mark}"
        );

        // The bump is 4 mm high, on the other cheek of an otherwise symmetric face.
        let height_m = |place: Vec2| {
            let near = vertices
                .iter()
                .map(|v| v.0)
                .filter(|p| p.z > -0.06 && p.truncate().distance(place) < 0.004);
            near.clone().map(|point| point.z).sum::<f32>() / near.count() as f32
        };
        let over_mirror_image_m =
            |y: f32| height_m(Vec2::new(-0.042, y)) - height_m(Vec2::new(0.042, y));
        let bump_m = over_mirror_image_m(-0.004)
            - over_mirror_image_m(-0.026).midpoint(over_mirror_image_m(0.018));
        assert!((0.0022..0.0055).contains(&bump_m), "{mesh}: the bump is {bump_m} m high");
    }
}

#[test]
fn scan_is_good_and_the_same_every_time() {
    assert_eq!(read_json(MADE.join("scan/report.json"))["quality"], "good");
    assert_eq!(
        read_json(MADE.join("scan/landmarks.json"))["points"].as_array().unwrap().len(),
        468
    );
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "avatar @visit.bag -o . --hair none --outfit suit");
    for file in ["scan/face.obj", "scan/face.png", "scan/landmarks.json"] {
        let [again, first] =
            [folder.path(), &MADE].map(|folder| std::fs::read(folder.join(file)).unwrap());
        assert!(again == first, "{file} differs");
    }
    assert_eq!(read_json(folder.path().join("avatar.json"))["outfit"], "suit");
    assert!(!std::fs::read_to_string(folder.path().join("avatar.mtl")).unwrap().contains("hair"));
}

#[test]
fn inspect_and_hints_describe_every_frame() {
    let description: Value = serde_json::from_str(&succeed(&MADE, "inspect visit.bag")).unwrap();
    assert_eq!(
        (&description["colour"]["width"], &description["depth"]["fx"]),
        (&640.into(), &440.0.into())
    );
    let lines = succeed(&MADE, "hints visit.bag");
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(description["pairs"], lines.len());
    assert!(lines.iter().enumerate().all(|(frame, line)| line["frame"] == frame));
    let first = |hint: &str| lines.iter().position(|line| line["hint"] == hint).expect(hint);
    assert!(["no_face", "move_closer", "ready", "turn_right", "turn_left"].map(first).is_sorted());
}

#[test]
fn render_shows_the_mark_unmirrored_and_the_show_moving() {
    let folder = tempfile::tempdir().unwrap();
    let render = |options: &str| {
        succeed(
            folder.path(),
            &format!("render @avatar -o stills/still.png --size 301x400 {options}"),
        );
        image::open(folder.path().join("stills/still.png")).unwrap().into_rgb8()
    };
    let face = render("--view face");
    assert_eq!(face.dimensions(), (301, 400));
    let mark: Vec<u32> = face
        .enumerate_pixels()
        // The T-shirt's collar, further down, is blue too.
        .filter(|(_, y, pixel)| *y < 260 && is_paint(pixel.0))
        .map(|(x, ..)| x)
        .collect();
    assert!(mark.len() > 50 && mark.iter().all(|x| *x > 170), "{mark:?}");

    // The waving hand is the only skin on that side of the head. The cream T-shirt has as much
    // green as red.
    let skin_beside_head = |time: &str| {
        let body = render(time);
        let skin =
            body.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > pixel[1].saturating_add(25));
        skin.filter(|&(x, y, _)| x < 120 && y < 130).count()
    };
    assert_eq!(skin_beside_head("--time 0"), 0);
    assert!(skin_beside_head("--time 3.3") > 100);
}

#[test]
fn clips_hold_one_loop_of_the_show() {
    let folder = tempfile::tempdir().unwrap();
    for (file, frames) in [("-wave.gif", "148"), ("file:wave.MP4", "267")] {
        succeed(folder.path(), &format!("render @avatar --out={file} --size 45x61"));
        let options = "-v error -select_streams v -count_frames -show_entries stream=nb_read_frames -of csv=p=0";
        let probed =
            Command::new("ffprobe").args(options.split(' ')).arg(folder.path().join(file)).output();
        assert_eq!(String::from_utf8(probed.unwrap().stdout).unwrap().trim(), frames);
    }
}

#[test]
fn opengl_maps_and_draws_as_vulkan_does() {
    let folder = tempfile::tempdir().unwrap();
    let render = |backend: &str, options: &str| {
        let arguments = format!("WGPU_BACKEND={backend} render @avatar -o still.png {options}");
        succeed(folder.path(), &format!("{arguments} --size 300x400 --time 2"));
        image::open(folder.path().join("still.png")).unwrap().into_rgb8()
    };
    assert!(run(folder.path(), "WGPU_BACKEND=gl doctor").out.contains("draws through gl"));
    for options in ["--view body", "--view face --live"] {
        let [vulkan, gl] = ["vulkan", "gl"].map(|backend| render(backend, options));
        let differing = vulkan.iter().zip(gl.iter()).filter(|(a, b)| a.abs_diff(**b) > 16).count();
        assert!(differing < vulkan.len() / 50, "{options}: {differing} bytes differ");
    }
}
