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
/// Hair may sink into a body unseen, but a hand may not. So what the arms avoid wraps and holds more.
const OBSTACLE_WRAPS_M: f32 = 0.08;
const OBSTACLE_HELD: f32 = 0.96;
/// A skirt swings out, so hands keep this share of its collision radius away from it.
const SKIRT_SWING: f32 = 0.35;
/// A tail of hair with a larger radius than this is in the way of a hand.
const THICK_TAIL_M: f32 = 0.015;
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

    let shapes = grown(&shapes, solid, WRAPS_M * scale, HELD);
    let collider = |(rest, spec): (Shape, &ColliderSpec)| {
        Ok(Collider { joint: character.bone(&spec.joint)?, rest })
    };
    shapes.into_iter().zip(specs).map(collider).collect()
}

/// What the arms must stay out of: those of the `fitted` colliders that say so, hair or a hat that
/// stands `hair_height_m` above the scalp, and any skirt as it hangs.
pub fn obstacles(
    specs: &[ColliderSpec],
    fitted: &[Collider],
    solid: &[Vec3],
    rigs: &[SwayRig],
    hair_height_m: f32,
) -> Vec<Collider> {
    let shapes = Vec::from_iter(fitted.iter().map(|collider| collider.rest));
    let shapes = grown(&shapes, solid, OBSTACLE_WRAPS_M, OBSTACLE_HELD);
    let blocking = specs.iter().zip(fitted).zip(shapes).filter(|((spec, _), _)| spec.blocks_arms);
    let mut obstacles = Vec::from_iter(blocking.map(|((_, own), rest)| Collider { rest, ..*own }));
    let top_m = |own: &Collider| own.rest.ends_m[0].y + own.rest.radii_m[0];
    if let Some(Collider { rest, .. }) =
        obstacles.iter_mut().max_by(|a, b| top_m(a).total_cmp(&top_m(b)))
    {
        *rest = widened(rest, hair_height_m);
    }
    obstacles.extend(rigs.iter().filter(|rig| rig.layout == ChainLayout::Ring).map(around_skirt));
    obstacles.extend(rigs.iter().flat_map(around_tails));
    obstacles
}

/// Each sphere and capsule, as large as holds a share of the vertices that are nearest to it and
/// within `wraps_m`.
fn grown(shapes: &[Shape], vertices: &[Vec3], wraps_m: f32, held: f32) -> Vec<Shape> {
    let of_body = || {
        shapes.iter().enumerate().filter(|(_, shape)| {
            matches!(shape.kind, ColliderKind::Sphere | ColliderKind::Cylinder)
        })
    };
    let nearest = |point: &Vec3| {
        let gaps_m = of_body().map(|(index, shape)| (index, shape.gap((*point).into()).width_m));
        gaps_m.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, gap_m)| gap_m.abs() < wraps_m)
    };
    let wrapped: Vec<_> = vertices.par_iter().step_by(STRIDE).filter_map(nearest).collect();
    let grown = |(index, shape)| {
        let own = wrapped.iter().filter(|(nearest, _)| *nearest == index);
        widened(shape, quantile(own.map(|(_, gap_m)| *gap_m), held).unwrap_or(0.0))
    };
    shapes.iter().enumerate().map(grown).collect()
}

fn widened(shape: &Shape, by_m: f32) -> Shape {
    Shape::new(shape.kind, shape.ends_m, shape.radii_m.map(|radius_m| radius_m + by_m))
}

/// A capsule along each thick tail of hair that follows the head alone. A hand beside the head would
/// otherwise pass through it, or wedge it against the skull.
fn around_tails(rig: &SwayRig) -> impl Iterator<Item = Collider> {
    let [joint, lies_on] = rig.carriers;
    let is_tail =
        rig.layout == ChainLayout::Tails && joint == lies_on && rig.radius_m > THICK_TAIL_M;
    rig.chains_m.iter().filter(move |_| is_tail).map(move |chain| {
        let ends_m = [chain[1], chain[chain.len() - 2]].map(Into::into);
        Collider { joint, rest: Shape::new(ColliderKind::Cylinder, ends_m, [rig.radius_m; 2]) }
    })
}

/// A capsule from the third ring of a skirt's joints to its hem. Its top would otherwise bulge over
/// the waist.
fn around_skirt(rig: &SwayRig) -> Collider {
    let ring = |index: usize| {
        let joints_m = || rig.chains_m.iter().map(|chain| chain[index.min(chain.len() - 1)]);
        let middle_m = centroid(joints_m());
        let radius_m = quantile(joints_m().map(|joint_m| joint_m.distance(middle_m)), HELD);
        (Vec3A::from(middle_m), radius_m.unwrap_or(0.0) + SKIRT_SWING * rig.radius_m)
    };
    let [top, hem] = [ring(2), ring(usize::MAX)];
    let rest = Shape::new(ColliderKind::Cylinder, [top.0, hem.0], [top.1, hem.1]);
    Collider { joint: rig.carriers[0], rest }
}
