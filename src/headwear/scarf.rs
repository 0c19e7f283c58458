//! A headscarf: one sheet that runs from the opening for the face, over the head and the neck, to a hem
//! on the shoulders.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};
use serde::Deserialize;

use super::cloth::{self, LooseEnd, Relief, fold};
use crate::hair::{Binding, Headpiece, Scalp};
use crate::mesh::{Mesh, curve, nearest, smoothstep};

const SIZE: UVec2 = UVec2::new(73, 72);
const MATERIAL: &str = "twill";
/// How often the sheet is smoothed, and pushed out of the head and the clothes again.
const DRAPING_ROUNDS: usize = 14;
/// How far it lies from the skin, and from the clothes.
const ON_HEAD_M: f32 = 0.007;
const ON_CLOTHES_M: f32 = 0.011;
const FOLD_DEPTH_M: f32 = 0.0095;
/// Between these heights, it goes from moving with the head to moving with the chest.
const NECK_M: [f32; 2] = [-0.055, -0.15];

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scarf {
    pub srgb: [u8; 3],
    lines_mm: Vec<Vec<Vec3>>,
    pub end: Option<LooseEnd>,
}

impl Scarf {
    /// `dye` is linear.
    pub fn make(&self, scalp: &Scalp, dye: Vec3) -> Vec<Headpiece> {
        let mut mesh = self.lofted(scalp);
        drape(&mut mesh, scalp);
        let normals = mesh.normals();
        for ((point, normal), uv) in mesh.positions.iter_mut().zip(normals).zip(&mesh.uvs) {
            *point += normal * FOLD_DEPTH_M * folds(*uv);
        }
        let columns = SIZE.x as usize;
        for column in 0..columns {
            round_folds(&mut mesh.positions[column..]);
        }
        let opening = &mesh.positions[..columns];
        let skin = Vec::from_iter(opening.iter().map(|point| nearest(scalp.vertices, *point)));
        let binding = |(index, (point, uv)): (usize, (&Vec3, &Vec2))| {
            let on_trunk = smoothstep(NECK_M[0], NECK_M[1], point.y) * smoothstep(0.05, 0.4, uv.y);
            let follows = smoothstep(0.5, 0.1, uv.y) * smoothstep(0.02, -0.02, point.y);
            let skin = skin[index % columns].filter(|_| follows > 0.0);
            Binding { on_trunk, skin: skin.map(|vertex| (vertex, follows)), rig: None }
        };
        let bindings = mesh.positions.iter().zip(&mesh.uvs).enumerate().map(binding).collect();
        let end = self.end.as_ref().map(|end| end.make(scalp, &mesh, MATERIAL, dye));
        let scarf =
            Headpiece { bindings, ..cloth::piece("headwear1", mesh, MATERIAL, dye, relief) };
        [scarf].into_iter().chain(end).collect()
    }

    /// U runs round the face from the chin, and V from the opening to the hem.
    fn lofted(&self, scalp: &Scalp) -> Mesh {
        let fitted = |line: &Vec<Vec3>, side: f32| {
            let mut points = Vec::from_iter(line.iter().map(|mm| mm.with_x(mm.x * side) / 1000.0));
            let moved = scalp.fitted(points[0]) - points[0];
            for (point, share) in points.iter_mut().zip(curve::shares(line.len())) {
                *point += moved * (1.0 - share);
            }
            points
        };
        let left = self.lines_mm.iter().rev().map(|line| fitted(line, 1.0));
        let right = self.lines_mm.iter().skip(1).map(|line| fitted(line, -1.0));
        let mut lines = Vec::from_iter(left.chain(right));
        // One more at each end, so that the spline is smooth where it closes.
        let spans = (lines.len() - 1) as f32;
        lines.push(lines[1].clone());
        lines.insert(0, lines[lines.len() - 3].clone());
        curve::sheet(SIZE, |uv| {
            let ring = Vec::from_iter(lines.iter().map(|line| curve::spline(line, uv.y)));
            curve::spline(&ring, (1.0 + spans * uv.x.fract()) / (spans + 2.0))
        })
    }
}

/// Tightens the sheet over the head and the shoulders, with its opening on the skin.
fn drape(mesh: &mut Mesh, scalp: &Scalp) {
    let (columns, rows) = (SIZE.x as usize, SIZE.y as usize);
    for round in (0..DRAPING_ROUNDS).rev() {
        let before = mesh.positions.clone();
        for (index, point) in mesh.positions.iter_mut().enumerate() {
            let (column, row) = (index % columns % (columns - 1), index / columns);
            let at = |column: usize, row: usize| before[row * columns + column % (columns - 1)];
            let mut middle = at(column + 1, row).midpoint(at(column + columns - 2, row));
            if (1..rows - 1).contains(&row) {
                middle = middle.midpoint(at(column, row - 1).midpoint(at(column, row + 1)));
            }
            *point = point.lerp(middle, 0.7);
            // The last round only smooths, but for the opening.
            if row == 0 {
                *point = scalp.skull.point(scalp.skull.direction(*point), -0.0005);
            } else if round > 0 {
                let near_opening = smoothstep(14.0, 0.0, row as f32);
                *point = scalp.head.cleared(*point, ON_HEAD_M * (1.0 - 0.55 * near_opening));
                if point.y < Scalp::top_of_trunk_m(*point) {
                    *point = scalp.off_trunk(*point, ON_CLOTHES_M * (1.0 - near_opening));
                }
            }
        }
    }
}

/// Smooths the column that begins at the first point. In the hollow of the neck its folds would be square.
fn round_folds(points: &mut [Vec3]) {
    let mut column = Vec::from_iter(points.iter().copied().step_by(SIZE.x as usize));
    for _ in 0..3 {
        curve::smooth(&mut column);
    }
    points
        .iter_mut()
        .step_by(SIZE.x as usize)
        .zip(column)
        .for_each(|(point, smooth)| *point = smooth);
}

/// From 0 to 1. Folds ring the face. They are deepest under the chin, and pulled flat over the crown.
fn folds(uv: Vec2) -> f32 {
    let (sine, cosine) = (TAU * uv.x.fract()).sin_cos();
    let slack = smoothstep(-0.9, 0.5, cosine).max(smoothstep(0.5, 0.8, uv.y));
    let turns =
        6.5 * uv.y + 0.9 * sine * uv.y + 0.22 * (3.0 * TAU * uv.x.fract() + 7.0 * uv.y).sin();
    let depth = 0.7 + 0.3 * (2.0 * TAU * uv.x.fract() + 13.0 * uv.y).sin();
    // The edge that frames the face lies over the rest.
    let band = 0.3 * smoothstep(0.0, 0.03, uv.y) * smoothstep(0.13, 0.1, uv.y);
    let folds = fold(turns) * depth * (0.2 + 0.8 * slack);
    band + folds * smoothstep(0.08, 0.2, uv.y) * smoothstep(1.02, 0.93, uv.y)
}

fn relief(uv: Vec2) -> Relief {
    let (sine, cosine) = (TAU * uv.x).sin_cos();
    let wrinkles =
        fold(19.0 * uv.y + 2.5 * sine * uv.y + 0.8 * (5.0 * TAU * uv.x + 4.0 * uv.y).sin());
    let hollow = folds(uv + Vec2::Y * 0.02).midpoint(folds(uv - Vec2::Y * 0.02)) - folds(uv);
    Relief {
        height_m: 0.0005 * wrinkles * (0.6 + 0.4 * cosine),
        shade: (1.0 - 1.5 * hollow).clamp(0.6, 1.08),
    }
}
