//! Collects ribbons and tubes of hair into one mesh, with its levels of detail.
//!
//! Strands run along U, so that a vertex's tangent is their direction.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::atlas::{Atlas, HairColour, Tile};
use super::{Binding, GrownRig, Headpiece, Strands};
use crate::mesh::{Levels, Mesh, Surface, curve, smoothstep};

/// Straight strands begin within this share of their picture, which takes at most this length of a card.
const ROOTS: f32 = 0.11;
const ROOTS_M: f32 = 0.016;
const TUBE_SIDES: u32 = 6;
/// How far each level of detail may cut a corner of a strip.
const CORNER_CUTS_M: [f32; 4] = [0.0, 0.0005, 0.0018, 0.005];

/// A cross-section of a strip.
#[derive(Clone, Copy)]
pub struct Row {
    pub point: Vec3,
    /// From the middle to one edge.
    pub across: Vec3,
    /// What it is shaded by: the outside of the whole mass of hair, and not of this strip.
    pub normal: Vec3,
    pub openness: f32,
    pub binding: Binding,
}

pub struct Strip {
    pub rows: Vec<Row>,
    pub is_tube: bool,
    pub tile: Tile,
    /// The coarsest level of detail that has it.
    pub last_level: usize,
}

/// Which vertices of a finished mesh make each strip.
#[derive(Clone)]
pub struct StripLayout {
    pub strands: Strands,
    pub strips: Vec<StripVertices>,
}

#[derive(Clone)]
pub struct StripVertices {
    /// Row by row, from the root.
    pub vertices: Range<usize>,
    /// The vertices of a row: the two edges of a ribbon, or a ring that ends where it began.
    pub columns: usize,
    pub tile: Tile,
    /// How many single strands a close-up draws over it.
    pub strands: u32,
}

pub struct Strips {
    strands: Strands,
    strips: Vec<Strip>,
    rigs: Vec<GrownRig>,
}

impl Strips {
    pub fn new(strands: Strands) -> Self {
        Self { strands, strips: Vec::new(), rigs: Vec::new() }
    }

    pub fn add(&mut self, strip: Strip) {
        self.strips.push(strip);
    }

    /// Returns its index, or `None` if it has no name or no chains.
    pub fn add_rig(&mut self, name: Option<&String>, chains_m: Vec<Vec<Vec3>>) -> Option<usize> {
        let name = name.filter(|_| !chains_m.is_empty())?.clone();
        self.rigs.push(GrownRig { name, chains_m });
        Some(self.rigs.len() - 1)
    }

    pub fn finish(mut self, name: &str, material: &'static str, colour: HairColour) -> Headpiece {
        let atlas = Atlas::of(self.strands);
        // The outermost come first, so that the depth test spares what they hide.
        let openness = |strip: &Strip| strip.rows[strip.rows.len() / 2].openness;
        self.strips.sort_by(|a, b| openness(b).total_cmp(&openness(a)));
        let (mut mesh, mut levels) = (Mesh::default(), Levels::default());
        let (mut normals, mut openness, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        let mut layout = StripLayout { strands: self.strands, strips: Vec::new() };
        for strip in &self.strips {
            let (first, columns) = (mesh.positions.len(), strip.columns() as usize);
            let vertices = first..first + columns * strip.rows.len();
            let strands =
                if self.strands == Strands::Straight { strip.single_strands() } else { 0 };
            layout.strips.push(StripVertices { vertices, columns, tile: strip.tile, strands });
            let path = Vec::from_iter(strip.rows.iter().map(|row| row.point));
            strip.add_triangles(&path, first as u32, &mut levels);
            let length_m = curve::length_m(&path);
            let [low, high] = atlas.corners(strip.tile, length_m);
            let mut along_m = 0.0;
            for (index, row) in strip.rows.iter().enumerate() {
                along_m += row.point.distance(path[index.saturating_sub(1)]);
                let along = along_m / length_m.max(f32::MIN_POSITIVE);
                // The strands of a long card must not take any longer to begin.
                let rooting = if self.strands == Strands::Straight {
                    (ROOTS - ROOTS_M / length_m).max(0.0)
                } else {
                    0.0
                };
                let along = along * (1.0 - rooting) + rooting * (along_m / ROOTS_M).min(1.0);
                for across in curve::shares(columns) {
                    let (offset, normal) = strip.vertex(row, curve::tangent(&path, index), across);
                    mesh.positions.push(row.point + offset);
                    mesh.uvs.push(low + (high - low) * Vec2::new(along, across));
                    normals.push(normal);
                    openness.push(row.openness * (0.7 + 0.3 * normal.dot(row.normal)));
                    bindings.push(row.binding);
                }
            }
        }
        // The finest levels are blended too, and for that the innermost must come first.
        levels[..2].iter_mut().for_each(|triangles| triangles.reverse());
        mesh.triangles.clone_from(&levels[0]);
        let texture = Arc::new(atlas.coloured(colour));
        Headpiece {
            surface: Surface { name: name.into(), mesh, texture, cut_out: true },
            material,
            normal_map: Some(atlas.normal_map.clone()),
            normals,
            openness,
            bindings,
            rigs: self.rigs,
            levels: Some(levels),
            strips: Some(layout),
        }
    }
}

impl Strip {
    fn columns(&self) -> u32 {
        if self.is_tube { TUBE_SIDES + 1 } else { 2 }
    }

    /// A wider card has more, and one that lies deep has fewer, as they would be hidden.
    fn single_strands(&self) -> u32 {
        let per_m = match self.tile {
            Tile::Solid(_) | Tile::Strays => 0.0,
            Tile::Dense(_) => 400.0,
            Tile::Medium(_) | Tile::Sparse(_) => 900.0,
            Tile::Wisps => 700.0,
        };
        let middle = &self.rows[self.rows.len() / 2];
        (per_m * 2.0 * middle.across.length() * middle.openness.powi(2)).round() as u32
    }

    /// The offset from its row's middle, and the normal, at a share of the way across or round.
    fn vertex(&self, row: &Row, along: Vec3, share: f32) -> (Vec3, Vec3) {
        /// A wide ribbon is shaded as if it were a little rounded, which makes locks of it.
        const ROUNDING: f32 = 0.16;
        if self.is_tube {
            let round = Vec2::from_angle(TAU * share);
            let offset = row.across * round.x + along.cross(row.across) * round.y;
            // Where a tube ends in a point, it faces along itself.
            return (offset, (offset.normalize_or_zero() + 0.5 * row.normal).normalize_or(along));
        }
        let offset = row.across * (2.0 * share - 1.0);
        let rounding = ROUNDING * smoothstep(0.005, 0.009, row.across.length());
        (offset, (row.normal + rounding * offset.normalize_or_zero()).normalize_or(row.normal))
    }

    fn add_triangles(&self, path: &[Vec3], first: u32, levels: &mut Levels) {
        let columns = self.columns();
        // Other programs turn a normal round on the back of a triangle, so ribbons must face outward.
        let middle = &self.rows[path.len() / 2];
        let is_reversed = !self.is_tube
            && middle.across.cross(curve::tangent(path, path.len() / 2)).dot(middle.normal) < 0.0;
        for (level, triangles) in levels.iter_mut().enumerate().take(self.last_level + 1) {
            let step = if self.is_tube && level >= 2 { 2 } else { 1 };
            for [near, far] in needed_rows(path, CORNER_CUTS_M[level]).array_windows() {
                for column in (0..columns - 1).step_by(step as usize) {
                    let [a, b] = [near, far].map(|row| first + row * columns + column);
                    let [a, b] = if is_reversed { [b, a] } else { [a, b] };
                    triangles.extend([[a, a + step, b + step], [a, b + step, b]]);
                }
            }
        }
    }
}

/// The rows that keep a path within `error_m` of itself. No span is so long that it could not bend.
fn needed_rows(path: &[Vec3], error_m: f32) -> Vec<u32> {
    const LONGEST_SPAN_M: f32 = 0.07;
    let mut rows = vec![0];
    for index in 1..path.len() - 1 {
        let kept = rows[rows.len() - 1] as usize;
        let (span, span_m) = (path[index + 1] - path[kept]).normalize_and_length();
        let is_far =
            |point: &Vec3| (point - path[kept]).reject_from_normalized(span).length() >= error_m;
        if span_m > LONGEST_SPAN_M || path[kept + 1..=index].iter().any(is_far) {
            rows.push(index as u32);
        }
    }
    rows.push(path.len() as u32 - 1);
    rows
}
