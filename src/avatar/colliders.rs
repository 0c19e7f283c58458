//! Fits the catalogue's colliders to a visitor and their clothes.

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;

use crate::catalogue::ColliderSpec;
use crate::character::{Character, Points, UnknownBone};
use crate::mesh::{centroid, quantile};
use crate::sway::{ChainLayout, Collider, ColliderKind, Shape, SwayRig};

/// A collider wraps the skin and the clothes that are nearest to it, within this distance,
const WRAPS_M: f32 = 0.03;
/// and is as large as holds this share of them.
const HELD: f32 = 0.8;
/// Every so many vertices are enough.
const STRIDE: usize = 3;

/// `solid` holds the vertices of the skin and clothes that show, in model space.
pub fn fitted(
    specs: &[ColliderSpec],
    character: &Character,
    shape: &[Vec3],
    model_from_figure: Affine3A,
    solid: &[Vec3],
) -> Result<Vec<Collider>, UnknownBone> {
    let (rest, scale) = (character.rest(), model_from_figure.x_axis.length());
    let skin = Vec::from_iter(character.skin_vertices().into_iter().step_by(STRIDE));
    let moved = |spec: &ColliderSpec| {
        let (ends, radii_m) =
            (spec.ends_mm.map(|mm| character.place(mm)), spec.radii_mm.map(|mm| mm / 1000.0));
        if spec.kind == ColliderKind::Floor {
            return Shape::new(ColliderKind::Floor, [Vec3A::ZERO; 2], radii_m);
        }
        let plain = Shape::new(spec.kind, ends.map(Vec3A::from), radii_m);
        let is_wrapped =
            |vertex: &u32| plain.gap(rest[*vertex as usize].into()).width_m.abs() < WRAPS_M;
        let wrapped = Vec::from_iter(skin.iter().copied().filter(is_wrapped));
        let ends = Points::carried(rest, &wrapped, &ends).on(shape);
        let ends_m = [0, 1].map(|end| model_from_figure.transform_point3a(ends[end].into()));
        Shape::new(spec.kind, ends_m, radii_m.map(|radius_m| radius_m * scale))
    };
    let shapes: Vec<Shape> = specs.par_iter().map(moved).collect();

    let of_body = || {
        shapes.iter().enumerate().filter(|(_, shape)| {
            matches!(shape.kind, ColliderKind::Sphere | ColliderKind::Cylinder)
        })
    };
    let nearest = |point: &Vec3| {
        let gaps_m = of_body().map(|(index, shape)| (index, shape.gap((*point).into()).width_m));
        gaps_m.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, gap_m)| gap_m.abs() < WRAPS_M * scale)
    };
    let wrapped = Vec::from_iter(solid.iter().step_by(STRIDE).filter_map(nearest));
    let grown = |(index, (shape, spec)): (usize, (&Shape, &ColliderSpec))| {
        let gaps_m =
            wrapped.iter().filter(|(nearest, _)| *nearest == index).map(|(_, gap_m)| *gap_m);
        let growth_m = quantile(gaps_m, HELD).unwrap_or(0.0);
        let rest =
            Shape::new(shape.kind, shape.ends_m, shape.radii_m.map(|radius_m| radius_m + growth_m));
        Ok(Collider { joint: character.bone(&spec.joint)?, rest })
    };
    shapes.iter().zip(specs.iter()).enumerate().map(grown).collect()
}

/// What the arms must stay out of: those of the `fitted` colliders that say so, hair or a hat that
/// stands `hair_height_m` above the scalp, and any skirt as it hangs.
pub fn obstacles(
    specs: &[ColliderSpec],
    fitted: &[Collider],
    rigs: &[SwayRig],
    hair_height_m: f32,
) -> Vec<Collider> {
    let blocking = specs.iter().zip(fitted).filter(|(spec, _)| spec.blocks_arms);
    let mut obstacles = Vec::from_iter(blocking.map(|(_, collider)| *collider));
    let top_m = |own: &Collider| own.rest.ends_m[0].y + own.rest.radii_m[0];
    if let Some(Collider { rest, .. }) =
        obstacles.iter_mut().max_by(|a, b| top_m(a).total_cmp(&top_m(b)))
    {
        *rest = Shape::new(rest.kind, rest.ends_m, rest.radii_m.map(|own_m| own_m + hair_height_m));
    }
    obstacles.extend(rigs.iter().filter(|rig| rig.layout == ChainLayout::Ring).map(around_skirt));
    obstacles
}

/// A capsule from the third ring of a skirt's joints to its hem. Its top would otherwise bulge over
/// the waist.
fn around_skirt(rig: &SwayRig) -> Collider {
    let ring = |index: usize| {
        let joints_m = || rig.chains_m.iter().map(|chain| chain[index.min(chain.len() - 1)]);
        let middle_m = centroid(joints_m());
        let radius_m = quantile(joints_m().map(|joint_m| joint_m.distance(middle_m)), HELD);
        (Vec3A::from(middle_m), radius_m.unwrap_or(0.0))
    };
    let [top, hem] = [ring(2), ring(usize::MAX)];
    let rest = Shape::new(ColliderKind::Cylinder, [top.0, hem.0], [top.1, hem.1]);
    Collider { joint: rig.carriers[0], rest }
}
