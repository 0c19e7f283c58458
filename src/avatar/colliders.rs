//! Fits the colliders of `assets/colliders.toml` to a visitor and their clothes.

use std::sync::LazyLock;

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;
use serde::Deserialize;

use crate::character::{Character, Points};
use crate::mesh::quantile;
use crate::sway::{Collider, Kind, Shape};

/// A collider wraps the skin and the clothes that are nearest to it, within this distance,
const WRAPS_M: f32 = 0.03;
/// and is as large as holds this share of them.
const HELD: f32 = 0.8;
/// Every so many vertices are enough.
const STRIDE: usize = 3;

static RECIPES: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct List {
        collider: Vec<Recipe>,
    }
    let list = toml::from_str::<List>(include_str!("../../assets/colliders.toml"));
    let both_sides = |left: Recipe| {
        let right = (left.ends_mm[0].x > 0.0).then(|| Recipe {
            joint: left.joint.replace("Left", "Right"),
            ends_mm: left.ends_mm.map(|end| end.with_x(-end.x)),
            ..left.clone()
        });
        [left].into_iter().chain(right)
    };
    list.expect("the tests check the colliders").collider.into_iter().flat_map(both_sides).collect()
});

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    group: String,
    kind: Kind,
    joint: String,
    ends_mm: [Vec3; 2],
    radii_mm: [f32; 2],
}

/// Their places in what [`fitted`] returns.
pub fn in_groups(groups: &[String]) -> Vec<usize> {
    (0..RECIPES.len()).filter(|&index| groups.contains(&RECIPES[index].group)).collect()
}

/// `dressed` holds the vertices of the skin and clothes that show, in model space.
pub fn fitted(
    character: &Character,
    shape: &[Vec3],
    model_from_figure: Affine3A,
    dressed: &[Vec3],
) -> Vec<Collider> {
    let (rest, scale) = (character.rest(), model_from_figure.x_axis.length());
    let skin = Vec::from_iter(character.skin_vertices().into_iter().step_by(STRIDE));
    let moved = |recipe: &Recipe| {
        let (ends, radii_m) =
            (recipe.ends_mm.map(|mm| character.place(mm)), recipe.radii_mm.map(|mm| mm / 1000.0));
        if recipe.kind == Kind::Floor {
            return Shape::new(Kind::Floor, [Vec3A::ZERO; 2], radii_m);
        }
        let plain = Shape::new(recipe.kind, ends.map(Vec3A::from), radii_m);
        let is_wrapped =
            |vertex: &u32| plain.gap(rest[*vertex as usize].into()).width_m.abs() < WRAPS_M;
        let wrapped = Vec::from_iter(skin.iter().copied().filter(is_wrapped));
        let ends = Points::carried(rest, &wrapped, &ends).on(shape);
        let ends_m = [0, 1].map(|end| model_from_figure.transform_point3a(ends[end].into()));
        Shape::new(recipe.kind, ends_m, radii_m.map(|radius_m| radius_m * scale))
    };
    let shapes: Vec<Shape> = RECIPES.par_iter().map(moved).collect();

    let of_body = || {
        shapes
            .iter()
            .enumerate()
            .filter(|(_, shape)| matches!(shape.kind, Kind::Sphere | Kind::Cylinder))
    };
    let nearest = |point: &Vec3| {
        let gaps_m = of_body().map(|(index, shape)| (index, shape.gap((*point).into()).width_m));
        gaps_m.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, gap_m)| gap_m.abs() < WRAPS_M * scale)
    };
    let wrapped = Vec::from_iter(dressed.iter().step_by(STRIDE).filter_map(nearest));
    let grown = |(index, (shape, recipe)): (usize, (&Shape, &Recipe))| {
        let gaps_m =
            wrapped.iter().filter(|(nearest, _)| *nearest == index).map(|(_, gap_m)| *gap_m);
        let growth_m = quantile(gaps_m, HELD).unwrap_or(0.0);
        let rest =
            Shape::new(shape.kind, shape.ends_m, shape.radii_m.map(|radius_m| radius_m + growth_m));
        Collider { joint: character.bone(&recipe.joint), rest }
    };
    shapes.iter().zip(RECIPES.iter()).enumerate().map(grown).collect()
}
