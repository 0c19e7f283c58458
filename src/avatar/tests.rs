//! Everything that sways, through every show, on bodies of three builds.

use std::sync::{Arc, LazyLock};

use glam::{IVec3, Quat, Vec3};
use rayon::prelude::*;

use super::assembly::Placement;
use super::head_parts::HeadDresser;
use super::look_alike::SeenHead;
use super::worn_parts::{BareSkin, WornParts};
use super::*;
use crate::character::{Piece, morphed};
use crate::mesh::{Mesh, Surface, corners, smoothstep};

const HAIR: [&str; 5] = ["ponytail", "braid", "twin-tails", "long", "bob"];
/// These have the same rigs, or smaller ones. Each is tried in one of the shows.
const MORE_HAIR: [&str; 10] = [
    "long-waves",
    "curls",
    "locs",
    "box-braids",
    "bun",
    "side-parting",
    "afro",
    "short",
    "headscarf",
    "turban",
];
const SHOWS: [&str; 4] = ["idle", "greeting", "entrance", "finale"];
const DANCES: [&str; 3] = ["idol", "disco", "twirl"];
const BUILDS: [(&str, f32); 3] = [
    ("caucasian-female-young", 1.0),
    ("african-male-young", 1.1),
    ("universal-female-young-averagemuscle-maxweight", 0.75),
];

pub(super) static BUILDER: LazyLock<&AvatarBuilder> = LazyLock::new(super::builder_for_tests);
/// Each hair in each show, with earrings, and with the skirt or a jacket. The first part is the whole skin.
static AVATARS: LazyLock<Vec<Arc<Avatar>>> = LazyLock::new(|| {
    let dressed = |(number, (hair, show)): (usize, (&str, &str))| {
        let character = &BUILDER.character;
        let outfit = if number % 5 == 2 { "jacket" } else { "skirt" };
        let [hair, show, outfit, accessory] = [hair, show, outfit, "earrings"].map(String::from);
        let look = Look {
            hair,
            playlist: vec![show],
            outfit,
            accessory,
            seed: number as u64,
            ..Look::default_in(&BUILDER.catalogue)
        };
        let (morph, size) = BUILDS[number % BUILDS.len()];
        let shape =
            morphed(character.rest(), &character.mix(&[(morph.into(), 1.0)].into()).unwrap());
        let quads = character.figure.skin.quads.iter().map(|quad| quad.vertices.to_vec());
        let skin = Piece::from_polygons(quads, |vertex| {
            (vec![(vertex, 1.0)], Vec3::ZERO, Default::default())
        });
        let surface = Surface {
            name: "skin".into(),
            mesh: skin.on(&shape),
            texture: Arc::default(),
            cut_out: false,
        };
        let skin = Part::new(
            Role::Body,
            surface,
            *BUILDER.catalogue.materials.get("skin").unwrap(),
            skin.points.influences(&character.figure),
        );
        let worn = worn(&shape, &look);
        let worn = WornParts {
            bare: BareSkin { positions: skin.surface.mesh.positions.clone(), ..worn.bare },
            ..worn
        };
        let figure_from_scan = Affine3A::from_scale(Vec3::splat(size.recip()));
        let placement = Placement::new(character, &shape, figure_from_scan, &worn);
        let performance = BUILDER.perform(&look, &placement.skeleton).unwrap();
        Arc::new(BUILDER.assemble(&look, &shape, placement, performance, vec![skin], worn).unwrap())
    };
    HAIR.into_iter()
        .flat_map(|hair| SHOWS.map(|show| (hair, show)))
        .chain(MORE_HAIR.into_iter().zip(SHOWS.into_iter().rev().cycle()))
        .chain(HAIR.into_iter().zip(DANCES.into_iter().cycle()))
        .enumerate()
        .map(dressed)
        .collect()
});

/// All that a look puts on a shape that has no scan.
pub(super) fn worn(shape: &[Vec3], look: &Look) -> WornParts {
    let (character, catalogue) = (&BUILDER.character, &*BUILDER.catalogue);
    let mesh = character.skin.head.on(shape);
    let surface = Surface { name: "head".into(), mesh, texture: Arc::default(), cut_out: false };
    let influences = character.skin.head.points.influences(&character.figure);
    let head =
        &Part::new(Role::Head, surface, *catalogue.materials.get("skin").unwrap(), influences);
    let seen =
        SeenHead { appearance: None, nose_from_scan: Affine3A::IDENTITY, likely_hair: Vec3::ONE };
    let eyeballs = character.eyeballs(shape);
    let dresser = HeadDresser {
        character,
        catalogue,
        shape,
        head,
        eyeballs,
        seen,
        beard: None,
        missing_brows: None,
    };
    let mut worn = WornParts::new(character, catalogue, shape, look).unwrap();
    dresser.dress(look, &mut worn).unwrap();
    worn
}

fn title(avatar: &Avatar) -> String {
    format!("{} and {} in {}", avatar.look.hair, avatar.look.outfit, avatar.look.playlist[0])
}

/// What `measure` makes of each frame of the show, and on past its loop's restart.
fn frames<T>(
    avatar: &Arc<Avatar>,
    rate_hz: f64,
    mut measure: impl FnMut(&Animator) -> T,
) -> Vec<T> {
    let mut animator = Animator::at(avatar.clone(), 0.0);
    let frame = |frame: u32| {
        animator.seek(f64::from(frame) / rate_hz);
        measure(&animator)
    };
    (0..((f64::from(avatar.performance.clip.duration_s()) + 0.5) * rate_hz) as u32)
        .map(frame)
        .collect()
}

fn joints_m(sway: &Sway) -> Vec<Vec3> {
    sway.groups.iter().flat_map(|group| group.joint_spheres()).map(|(place_m, _)| place_m).collect()
}

fn furthest_m(one: &[Vec3], other: &[Vec3]) -> f32 {
    assert!(one.iter().chain(other).all(|point| point.is_finite()));
    one.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// Fails with every avatar's figure that is not under the bar.
#[track_caller]
fn assert_all_under(bar: f32, figure: impl Fn(&Arc<Avatar>) -> f32 + Sync) {
    let figures: Vec<_> =
        AVATARS.par_iter().map(|avatar| (figure(avatar), title(avatar))).collect();
    println!("the worst is {:?}", figures.iter().max_by(|a, b| a.0.total_cmp(&b.0)));
    let failed =
        Vec::from_iter(figures.iter().filter(|(figure, _)| figure.is_nan() || *figure >= bar));
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn bones_keep_their_lengths() {
    assert_all_under(0.001, |avatar| {
        let lengths_m = |sway: &Sway| {
            let bones = sway.groups.iter().flat_map(|group| {
                let [bones, _] = group.lines_m();
                bones
            });
            Vec::from_iter(bones.map(|[a, b]| a.distance(b)))
        };
        let styled_m = lengths_m(&avatar.sway);
        let frames = frames(avatar, 50.0, |now| lengths_m(&now.sway));
        frames
            .iter()
            .flat_map(|now_m| {
                now_m.iter().zip(&styled_m).map(|(now, styled)| (now / styled - 1.0).abs())
            })
            .fold(0.0, f32::max)
    });
}

#[test]
fn no_joint_ends_a_frame_inside_a_collider() {
    assert_all_under(0.001, |avatar| {
        frames(avatar, 144.0, |now| now.sway.deepest_m()).into_iter().fold(0.0, f32::max)
    });
}

/// Whether a line straight back from a point leaves a closed mesh more often than it enters.
fn is_inside(mesh: &Mesh, point: Vec3) -> bool {
    let crossing = |triangle: &[u32; 3]| {
        let [a, b, c] = corners(&mesh.positions, *triangle).map(|corner| corner - point);
        let areas =
            Vec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| p.truncate().perp_dot(q.truncate())));
        let is_behind = areas.dot(Vec3::new(a.z, b.z, c.z)) / areas.element_sum() < 0.0;
        (i32::from(areas.max_element() < 0.0) - i32::from(areas.min_element() > 0.0))
            * i32::from(is_behind)
    };
    mesh.triangles.iter().map(crossing).sum::<i32>() > 0
}

/// For each swaying vertex: whether it is in the body, and over 3 mm under the plane of the nearest skin.
fn under_skin(avatar: &Avatar, surfaces: &[Surface]) -> Vec<bool> {
    const CELL_M: f32 = 0.035;
    /// Cells share these by a hash, which only adds far vertices to the near ones.
    const BUCKETS: i32 = 1 << 13;
    let (skin, cell) = (&surfaces[0].mesh, |point: Vec3| (point / CELL_M).floor().as_ivec3());
    let bucket = |at: IVec3| at.dot(IVec3::new(1, 29, 1543)).rem_euclid(BUCKETS) as usize;
    let normals = crate::mesh::vertex_normals(&skin.positions, skin.triangles.iter().copied());
    let mut buckets = vec![Vec::new(); BUCKETS as usize];
    for (vertex, point) in skin.positions.iter().enumerate() {
        buckets[bucket(cell(*point))].push(vertex);
    }
    let is_under = |(point, _): (&Vec3, _)| {
        let around = (0..27).map(|i| cell(*point) + IVec3::new(i % 3, i / 3 % 3, i / 9) - 1);
        let near = around
            .flat_map(|at| &buckets[bucket(at)])
            .map(|&v| (skin.positions[v].distance(*point), v));
        let nearest =
            near.filter(|(distance_m, _)| *distance_m < CELL_M).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.is_some_and(|(_, vertex)| {
            (point - skin.positions[vertex]).dot(normals[vertex]) < -0.003
                && is_inside(skin, *point)
        })
    };
    let vertices = avatar
        .parts
        .iter()
        .zip(surfaces)
        .flat_map(|(part, surface)| surface.mesh.positions.iter().zip(&part.influences));
    vertices
        .filter(|(_, influence)| usize::from(influence.joints[0]) >= avatar.skeleton.joints.len())
        .map(is_under)
        .collect()
}

#[test]
fn hardly_a_vertex_gets_under_the_skin() {
    assert_all_under(0.01, |avatar| {
        let at_rest = under_skin(
            avatar,
            &Vec::from_iter(avatar.parts.iter().map(|part| part.surface.clone())),
        );
        let chest_m = avatar.skeleton.joints[avatar.skeleton.find("Spine2").unwrap()].rest_m;
        assert!(at_rest.len() > 500 && is_inside(&avatar.parts[0].surface.mesh, chest_m + 0.01));
        let newly = |now: &Animator| {
            under_skin(avatar, &now.surfaces())
                .iter()
                .zip(&at_rest)
                .filter(|(now, rest)| now > rest)
                .count()
        };
        frames(avatar, 30.0, newly).into_iter().max().unwrap() as f32 / at_rest.len() as f32
    });
}

/// The joints at each sixth of a second, at 30, 60 and 144 frames a second and with uneven frames.
fn at_each_rate(avatar: &Arc<Avatar>) -> [Vec<Vec<Vec3>>; 4] {
    let mut random = fastrand::Rng::with_seed(1);
    [(5, 0.0), (10, 0.0), (24, 0.0), (7, 0.9)].map(|(frames, unevenness)| {
        let mut animator = Animator::at(avatar.clone(), 0.0);
        let sixth = |sixth: u32| {
            for frame in 1..=frames {
                let early = if frame < frames { unevenness * random.f64() } else { 0.0 };
                animator.seek(
                    (f64::from(sixth) + (f64::from(frame) - early) / f64::from(frames)) / 6.0,
                );
            }
            joints_m(&animator.sway)
        };
        (0..48).map(sixth).collect()
    })
}

#[test]
fn every_frame_rate_sees_the_same_motion() {
    assert_all_under(0.005, |avatar| {
        let [first, others @ ..] = at_each_rate(avatar);
        others
            .iter()
            .flat_map(|other| first.iter().zip(other))
            .map(|(a, b)| furthest_m(a, b))
            .fold(0.0, f32::max)
    });
}

/// The joints in each of four seconds' frames, while the body stands and the head turns in a quarter
/// of the first; and where they would be if they were stiff.
fn head_turned(avatar: &Avatar, turn: Quat) -> Vec<[Vec<Vec3>; 2]> {
    let (mut sway, head) = (avatar.sway.clone(), avatar.head_joint());
    let standing = avatar.skeleton.posed_from_rest(&avatar.performance.clip.pose_at(0.0));
    let pivot = Affine3A::from_translation(
        standing[head].transform_point3(avatar.skeleton.joints[head].rest_m),
    );
    let turned = |time_s: f64| {
        pivot
            * Affine3A::from_quat(Quat::IDENTITY.slerp(turn, smoothstep(0.0, 0.25, time_s as f32)))
            * pivot.inverse()
    };
    let mut first = None;
    let frame = |frame: u32| {
        let time_s = f64::from(frame) / 60.0;
        sway.advance(time_s, |time_s, body| {
            body.copy_from_slice(&standing);
            body[head] = turned(time_s) * standing[head];
        });
        let hair = sway.groups.iter().skip_while(|group| group.name != "earrings").skip(1);
        let now = Vec::from_iter(
            hair.flat_map(|group| group.joint_spheres()).map(|(place_m, _)| place_m),
        );
        let stiff = first
            .get_or_insert_with(|| now.clone())
            .iter()
            .map(|joint| turned(time_s).transform_point3(*joint))
            .collect();
        [now, stiff]
    };
    (0..240).map(frame).collect()
}

#[test]
fn after_a_quick_turn_the_tips_lag_and_overshoot() {
    for avatar in AVATARS.iter() {
        let frames = head_turned(avatar, Quat::from_rotation_y(0.8));
        // Of the tips, the one that the turn takes furthest.
        let travel_m = |joint: &usize| frames[239][1][*joint].distance(frames[0][0][*joint]);
        let tip =
            (0..frames[0][0].len()).max_by(|a, b| travel_m(a).total_cmp(&travel_m(b))).unwrap();
        let [began_m, ended_m] = [0, 239].map(|frame| frames[frame][0][tip]);
        let way = (frames[239][1][tip] - began_m).normalize();
        let lag_m = frames[..15]
            .iter()
            .map(|[now, stiff]| (stiff[tip] - now[tip]).dot(way))
            .fold(0.0, f32::max);
        let past_m =
            frames.iter().map(|[now, _]| (now[tip] - ended_m).dot(way)).fold(0.0, f32::max);
        assert!(lag_m > 0.004 && past_m > 0.002, "{}: {lag_m} {past_m}", title(avatar));
    }
}

#[test]
fn three_seconds_later_they_are_still_also_on_a_shoulder() {
    assert_all_under(1e-4, |avatar| {
        let turns =
            [Quat::from_rotation_y(0.8), Quat::from_rotation_z(0.6) * Quat::from_rotation_y(-1.0)];
        let frames = turns.map(|turn| head_turned(avatar, turn));
        frames
            .iter()
            .flat_map(|frames| frames[195..].windows(2))
            .map(|pair| furthest_m(&pair[0][0], &pair[1][0]))
            .fold(0.0, f32::max)
    });
}

#[test]
fn teleport_pause_and_restart_cause_no_whip() {
    let away =
        Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::new(30.0, 0.0, -8.0));
    assert_all_under(0.002, |avatar| {
        let standing = avatar.skeleton.posed_from_rest(&avatar.performance.clip.pose_at(0.0));
        let mut sway = avatar.sway.clone();
        let mut frames = Vec::new();
        for (began_s, place) in
            [(0.0, Affine3A::IDENTITY), (0.5, away), (11.0, Affine3A::IDENTITY), (0.0, away)]
        {
            for frame in 0..30 {
                sway.advance(began_s + f64::from(frame) / 60.0, |_, body| {
                    body.iter_mut()
                        .zip(&standing)
                        .for_each(|(joint, standing)| *joint = place * standing);
                });
                frames.push(Vec::from_iter(
                    joints_m(&sway)
                        .into_iter()
                        .map(|joint| place.inverse().transform_point3(joint)),
                ));
            }
        }
        frames.windows(2).map(|pair| furthest_m(&pair[0], &pair[1])).fold(0.0, f32::max)
    });
}

#[test]
fn guard_keeps_long_hair_behind_the_back_in_a_wind_from_behind() {
    let avatar = AVATARS.iter().find(|avatar| avatar.look.hair == "long").unwrap();
    let in_wind_m = |is_guarded, aside_m_s2| {
        let mut animator = Animator::at(avatar.clone(), 0.0);
        animator.sway.collisions.colliders[crate::sway::ColliderKind::Guard as usize] = is_guarded;
        animator.sway.wind_m_s2 = Vec3::new(aside_m_s2, 0.0, 5.0);
        let frame = |frame: u32| {
            animator.seek(f64::from(frame) / 30.0);
            let hair = animator.sway.groups.iter().find(|group| group.name == "long").unwrap();
            let chest_m = avatar.skeleton.joints[avatar.skeleton.find("Spine2").unwrap()].rest_m;
            hair.joint_spheres()
                .map(|(place_m, _)| place_m - chest_m)
                .filter(|place_m| place_m.y < 0.0)
                .map(|place_m| place_m.z)
                .fold(f32::MIN, f32::max)
        };
        (0..150).map(frame).fold(f32::MIN, f32::max)
    };
    // Whether a lock catches on a shoulder by itself is chance, so it is blown toward each.
    let foremost_m = |is_guarded| in_wind_m(is_guarded, -4.0).max(in_wind_m(is_guarded, 4.0));
    assert!(
        foremost_m(true) < foremost_m(false) - 0.03,
        "{} {}",
        foremost_m(true),
        foremost_m(false)
    );
}
