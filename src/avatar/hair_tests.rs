//! Every hairstyle and covering, at rest on heads of different shapes.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::tests::{BUILDER, worn};
use super::worn_parts::WornParts;
use super::{Look, Part, Role};
use crate::catalogue::Hairdo;
use crate::character::{NOSE_TIP_VERTEX, morphed};
use crate::hair::Hairline;
use crate::mesh::rays::RayCaster;
use crate::mesh::sphere_map::RadialField;
use crate::mesh::{Mesh, colour, interpolate};
use crate::render::MAX_JOINTS;

const HEADS: [&str; 2] = ["african-male-young", "caucasian-female-child"];

/// A head with something on it, and with the nose tip at the origin.
struct Dressed {
    title: String,
    hairdo: &'static Hairdo,
    head: Mesh,
    worn: WornParts,
}

impl Dressed {
    fn pieces(&self) -> impl Iterator<Item = &Part> {
        self.worn.parts.iter().filter(|part| matches!(part.role, Role::Hair | Role::Headwear))
    }

    /// For each ray, with its origin and its direction: whether it meets anything that is not transparent.
    fn blocks(&self, rays: &[[Vec3; 2]]) -> Vec<bool> {
        let casters =
            Vec::from_iter(self.pieces().map(|part| (part, RayCaster::new(&part.surface.mesh))));
        let is_blocked = |[origin, direction]: &[Vec3; 2]| {
            casters.iter().any(|(Part { surface, .. }, caster)| {
                let mut from = *origin;
                let mut hits = std::iter::from_fn(|| {
                    let hit = caster.cast(from, *direction, 0.15)?;
                    from += direction * (hit.distance_m + 1e-4);
                    Some(interpolate(
                        &surface.mesh.uvs,
                        surface.mesh.triangles[hit.triangle],
                        hit.weights,
                    ))
                });
                hits.any(|uv| colour::sample_texture(&surface.texture, uv).w > 0.5)
            })
        };
        rays.iter().map(is_blocked).collect()
    }
}

fn check_each(check: impl Fn(&Dressed) + Sync) {
    let character = &BUILDER.character;
    let hairdos = Vec::from_iter(BUILDER.catalogue.wardrobe.hair.iter().zip(HEADS.iter().cycle()));
    hairdos.par_iter().for_each(|((name, hairdo), morph)| {
        let mut shape =
            morphed(character.rest(), &character.mix(&[(morph.to_string(), 1.0)].into()).unwrap());
        let nose_tip = shape[NOSE_TIP_VERTEX];
        shape.iter_mut().for_each(|point| *point -= nose_tip);
        let [hair, outfit, accessory] = [name, "skirt", "earrings"].map(String::from);
        let worn =
            worn(&shape, &Look { hair, outfit, accessory, ..Look::default_in(&BUILDER.catalogue) });
        check(&Dressed {
            title: format!("{name} on {morph}"),
            hairdo,
            head: character.skin.head.on(&shape),
            worn,
        });
    });
}

#[test]
fn nothing_hangs_before_the_eyes_nose_or_mouth_or_lies_under_the_skin() {
    check_each(|dressed| {
        let grid = (0..400).map(|i| Vec2::new((i % 20) as f32, (i / 20) as f32) / 19.0);
        let face = grid.map(|at| Vec2::new(-0.042, -0.045) + at * Vec2::new(0.084, 0.088));
        let rays = Vec::from_iter(face.map(|at| [at.extend(-0.03), Vec3::Z]));
        assert!(!dressed.blocks(&rays).contains(&true), "{}", dressed.title);

        let Mesh { positions, triangles, .. } = &dressed.head;
        let skull = RadialField::around(
            96,
            Vec3::new(0.0, 0.06, -0.113),
            positions,
            triangles.iter().copied(),
        );
        // Ropes begin under the skin, so only what sways is counted.
        let is_rope = matches!(dressed.hairdo, Hairdo::Grown(style) if style.strands.is_rope());
        let vertices = dressed
            .pieces()
            .flat_map(|part| part.surface.mesh.positions.iter().zip(&part.influences));
        let counted = vertices
            .filter(|(_, influence)| !is_rope || influence.of(BUILDER.character.head_bone) < 1.0);
        let points = Vec::from_iter(counted.map(|(point, _)| point));
        assert!(points.iter().all(|point| point.is_finite()), "{}", dressed.title);
        let sunk = points
            .iter()
            .filter(|point| point.y > 0.05 && skull.height_m(***point) < -0.004)
            .count();
        assert!(sunk <= points.len() / 100, "{}: {sunk} of {}", dressed.title, points.len());
    });
}

#[test]
fn hair_leaves_no_bald_patch_and_a_scarf_hides_the_scalp_and_the_ears() {
    check_each(|dressed| {
        let is_hidden = |point: &Vec3| match dressed.hairdo {
            Hairdo::Grown(style) if style.length_mm.top > 12.0 => {
                Hairline::default().depth_m(*point) > 0.025
            }
            Hairdo::Scarf(_) => {
                Hairline::default().depth_m(*point) > 0.0 || point.z < -0.1 && point.y > -0.06
            }
            Hairdo::Hat(_) => point.y > 0.115,
            _ => false,
        };
        let skin =
            BUILDER.character.unmorphed_head().iter().zip(&dressed.head.positions).step_by(3);
        let ray = |(_, point): (_, &Vec3)| {
            let outward = (point - Vec3::new(0.0, point.y.min(0.05), -0.12)).normalize();
            [point - 0.001 * outward, outward]
        };
        let rays = Vec::from_iter(skin.filter(|(rest, _)| is_hidden(rest)).map(ray));
        let bare = dressed.blocks(&rays).into_iter().filter(|is_blocked| !is_blocked).count();
        // Between the locks of grown hair, the painted roots show.
        let allowed = if matches!(dressed.hairdo, Hairdo::Grown(_)) { 0.15 } else { 0.01 };
        assert!(
            bare as f32 <= allowed * rays.len() as f32,
            "{}: {bare} of {}",
            dressed.title,
            rays.len()
        );
    });
}

#[test]
fn all_but_a_buzz_cut_sways_and_fits_the_skeleton_beside_a_skirt() {
    check_each(|Dressed { title, hairdo, worn, .. }| {
        assert!(worn.next_bone(&BUILDER.character) <= MAX_JOINTS, "{title}");
        let should_sway = match hairdo {
            Hairdo::Grown(style) => style.length_mm.top > 12.0,
            Hairdo::Hat(hat) => hat.end.is_some(),
            Hairdo::Own | Hairdo::Scarf(_) => true,
            Hairdo::Bare => false,
        };
        assert_eq!(worn.rigs.last().unwrap().name != "earrings", should_sway, "{title}");
        for levels in worn.parts.iter().filter_map(|part| part.levels.as_ref()) {
            assert!(levels.is_sorted_by(|finer, coarser| finer.len() >= coarser.len()), "{title}");
        }
    });
}
