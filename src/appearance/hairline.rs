//! Where the skin of the head ends, and the colour of what lies beyond it.

use std::ops::RangeInclusive;

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::head_view::HeadView;
use super::{length, outline, unlikeness};
use crate::landmarks::index;
use crate::mesh::sphere_map::{RadialField, direction_at};
use crate::mesh::{Grid, colour, curve, quantile, smoothstep};

/// The map has a cell for every so many degrees, round from one ear to the other and up from the brows.
const CELL_DEG: i32 = 2;
const REACH_DEG: IVec2 = IVec2::new(104, 72);
/// A region is bare if less than this share of it is unlike skin.
const BARE_SHARE: f32 = 0.4;
/// Hair is at least this unlike the skin if nothing else tells of it, and this unlike it if all else does.
const LEAST_UNLIKENESS: [f32; 2] = [1.3, 0.35];
/// A forehead that has more grain than this is under a fringe.
const SKIN_GRAIN: f32 = 0.05;

/// The scalp, unrolled.
pub struct ScalpMap {
    /// Each cell's point, and its colour if a camera saw it.
    cells: Grid<(Vec3, Option<Vec3>)>,
    /// The colour of the hair or the covering, if there is any.
    pub colour: Option<Vec3>,
    /// The colours that it was taken from.
    pub colours: Vec<Vec3>,
    pub is_bald_on_top: bool,
    skin: Vec3,
    brows_m: f32,
}

impl ScalpMap {
    pub fn new(views: &[HeadView], surface: &RadialField, marks: &[Vec3], skin: Vec3) -> Self {
        let size = UVec2::new(2, 1) * (REACH_DEG / CELL_DEG).as_uvec2() + 1;
        let cells = Grid::from_fn(size, |at| {
            let direction = direction_at((at * CELL_DEG - IVec2::X * REACH_DEG.x).as_vec2());
            let point = surface.point(direction, 0.0);
            let facing = |view: &HeadView| (view.camera - point).normalize().dot(direction);
            let best = views.iter().max_by(|a, b| facing(a).total_cmp(&facing(b)));
            (
                point,
                best.filter(|view| facing(view) > 0.0)
                    .and_then(|view| view.colour(view.cell(point))),
            )
        });
        let brows_m = marks[index::BROWS[0]].y.max(marks[index::BROWS[1]].y);
        let mut map =
            Self { cells, colour: None, colours: Vec::new(), is_bald_on_top: false, skin, brows_m };
        let [top, sides] = [map.region(0..=60, 50..=72), map.region(68..=104, 10..=34)];
        // A forehead is paler than the cheeks, and nearer to a bare crown in its light.
        let forehead = colour::median_colour(&map.region(0..=20, 12..=22));
        let skin = forehead.filter(|forehead| unlikeness(*forehead, skin) < 1.0).unwrap_or(skin);
        map.skin = skin;
        let unlike = |colours: &[Vec3], least: f32| {
            Vec::from_iter(
                colours.iter().copied().filter(|colour| unlikeness(*colour, skin) > least),
            )
        };
        // Fair hair is near to skin in colour, but it has a grain or a thickness that skin lacks, or hangs.
        let grain = map.grain(44..=68) - map.grain(12..=24).min(SKIN_GRAIN);
        let thickness_m = outline::thickness_m(surface, direction_at(Vec2::new(0.0, 70.0)));
        let hairiness = smoothstep(0.015, 0.05, grain).max(smoothstep(0.014, 0.028, thickness_m));
        let hangs = length::is_wider_than_jaw(&views[0], marks) || length::hangs_behind_neck(views);
        let least = curve::linear(&LEAST_UNLIKENESS, hairiness.max(f32::from(hangs)));
        // The sides of a bare head are often in shade.
        let [on_top, on_sides] = [unlike(&top, least), unlike(&sides, LEAST_UNLIKENESS[0] + 0.2)];
        map.is_bald_on_top = (on_top.len() as f32) < BARE_SHARE * top.len() as f32;
        map.colours = match map.is_bald_on_top {
            true if (on_sides.len() as f32) < 1.5 * BARE_SHARE * sides.len() as f32 => Vec::new(),
            true => on_sides,
            false => [on_top, unlike(&map.region(0..=80, 20..=50), least)].concat(),
        };
        // The darkest cells are the gaps between locks, and the brightest shine.
        map.colour = colour::mean_between_ranks(&map.colours, [0.25, 0.65]);
        map
    }

    /// The height of the hairline in the middle of the forehead, and at the temples.
    pub fn hairline_m(&self) -> Option<[f32; 2]> {
        let median = |around_deg: RangeInclusive<i32>| {
            let both_sides = around_deg.step_by(CELL_DEG as usize).flat_map(|deg| [-deg, deg]);
            quantile(both_sides.filter_map(|deg| Some(self.edge(deg)?.y)), 0.5)
        };
        Some([median(0..=16)?, median(28..=38)?]).filter(|_| !self.is_bald_on_top)
    }

    /// Hair that is parted leaves a peak of bare forehead, and falls away on both sides of it.
    ///
    /// A receding temple is such a peak too, so that of short hair must be taller.
    pub fn parting_m(&self, is_short: bool) -> Option<f32> {
        const SLOPE_DEG: i32 = 20;
        const LEAST_PEAK_M: [f32; 2] = [0.011, 0.02];
        let height_m = |deg: i32| {
            quantile([-2, 0, 2].into_iter().filter_map(|by| Some(self.edge(deg + by)?.y)), 0.5)
        };
        let peak = |deg: i32| {
            let lower_m = height_m(deg - SLOPE_DEG)?.max(height_m(deg + SLOPE_DEG)?);
            Some((height_m(deg)? - lower_m, self.edge(deg)?.x))
        };
        let highest = (-28..=28)
            .step_by(CELL_DEG as usize)
            .filter_map(peak)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        highest
            .filter(|(peak_m, _)| *peak_m > LEAST_PEAK_M[usize::from(is_short)])
            .map(|(_, aside_m)| aside_m)
    }

    /// The point above the brows that best parts skin below from hair above, at an azimuth.
    pub fn edge(&self, around_deg: i32) -> Option<Vec3> {
        let (hair, column) = (self.colour?, (around_deg + REACH_DEG.x) / CELL_DEG);
        let cells =
            (0..self.cells.size().y as i32).map(|row| self.cells.at(IVec2::new(column, row)));
        let (mut lead, mut best) = (0, None);
        for (point, colour) in cells.filter(|(point, _)| point.y > self.brows_m + 0.003) {
            if best.is_none_or(|(most, _)| lead > most) {
                best = Some((lead, point));
            }
            lead +=
                colour.map_or(0, |colour| if is_hair(colour, hair, self.skin) { -1 } else { 1 });
        }
        best.map(|(_, point)| point)
    }

    /// How much the brightness changes from cell to cell across the front, within a range of elevations.
    fn grain(&self, up_deg: RangeInclusive<i32>) -> f32 {
        let brightness = |at: IVec2| Some((colour::luminance(self.cells.at(at).1?) + 0.004).ln());
        let bend = |at: IVec2| {
            Some(
                (brightness(at - 2 * IVec2::X)?.midpoint(brightness(at + 2 * IVec2::X)?)
                    - brightness(at)?)
                .abs(),
            )
        };
        let across = |up: i32| {
            (-30..=30).step_by(2).map(move |deg| IVec2::new(deg + REACH_DEG.x, up) / CELL_DEG)
        };
        quantile(up_deg.step_by(2).flat_map(across).filter_map(bend), 0.6).unwrap_or(0.0)
    }

    /// The colours within a range of azimuths to each side, and of elevations.
    fn region(&self, around_deg: RangeInclusive<i32>, up_deg: RangeInclusive<i32>) -> Vec<Vec3> {
        let is_within = |cell: &usize| {
            let angles_deg = self.cells.place_of(*cell) * CELL_DEG - IVec2::X * REACH_DEG.x;
            around_deg.contains(&angles_deg.x.abs()) && up_deg.contains(&angles_deg.y)
        };
        (0..self.cells.len()).filter(is_within).filter_map(|cell| self.cells[cell].1).collect()
    }
}

/// Whether a colour is more like the `hair` than the `skin`.
pub fn is_hair(colour: Vec3, hair: Vec3, skin: Vec3) -> bool {
    /// Hair varies this many times as much as skin.
    const SPREAD: f32 = 1.15;
    unlikeness(colour, hair) < SPREAD * unlikeness(colour, skin)
}

/// A point of the front view's plane, in millimetres.
pub fn flat_mm(point: Vec3) -> Vec2 {
    point.truncate() * 1000.0
}
