//! How far hair hangs, from what is seen beside the jaw and behind the neck.

use glam::{IVec2, Vec2, Vec3};

use super::covering::could_be_hair;
use super::hairline::is_hair;
use super::head_view::{CELL_M, Depth, HeadView};
use super::{Head, MIDDLE_M, unlikeness};
use crate::landmarks::index;
use crate::mesh::{Grid, quantile};

/// These heights are under the ears and over any collar. Hair that is this wide there hangs.
const UNDER_EARS_M: [f32; 2] = [-0.04, -0.02];
const LEAST_WIDTH_M: f32 = 0.013;
/// A tail hangs past these heights, where short hair has ended, and is at least this wide.
const TAIL_M: [f32; 2] = [-0.065, -0.035];
const LEAST_TAIL_M: f32 = 0.014;
/// A view from further round than this shows a side.
const SIDE_SINE: f32 = 0.3;
/// The neck's axis is at this depth, and the back of a neck is within this distance of it.
const NECK_DEPTH_M: f32 = -0.135;
const NECK_RADIUS_M: f32 = 0.058;
/// Hair hangs within this distance of the middle. What is further out is a shoulder.
const REACH_M: f32 = 0.125;
/// Hair that ends within the first distance below the chin is of chin length, and within the second, of
/// shoulder length.
const BELOW_CHIN_M: [f32; 2] = [0.02, 0.11];

/// How far hair hangs from the head. What hangs may also be a scarf.
pub struct HairLength {
    pub head: Head,
    pub is_tied: bool,
    /// It hangs beside the jaw. Otherwise its length is only a guess from what is behind the neck.
    pub is_beside_jaw: bool,
    /// The height of its ends, if they were seen.
    pub ends_m: Option<f32>,
    /// The cells of the front view that show it.
    pub cells: Grid<bool>,
}

pub fn measure(views: &[HeadView], marks: &[Vec3], skin: Vec3, hair: Vec3) -> HairLength {
    let (front, cells) = (&views[0], hair_cells(&views[0], skin, hair));
    // A stereo camera has no depth for the wall on one side of a head. So what has none is hair only if it
    // is on both sides.
    let measured = cells.zip(&front.depths, |is_hair, depth| *is_hair && *depth != Depth::Missing);
    let is_on_both = [-1, 1].into_iter().all(|side| hangs(front, &cells, marks, side));
    let is_on = |side: &i32| is_on_both || hangs(front, &measured, marks, *side);
    let Some(side) = [-1, 1].into_iter().find(is_on) else {
        let is_long = hangs_behind_neck(views);
        // Loose hair that lies close behind the jaw hardly shows from the front, but it hides the ears.
        let is_tied = is_long && !covers_ears(views, skin, hair);
        return HairLength {
            head: if is_long { Head::Long } else { Head::Short },
            is_tied,
            is_beside_jaw: false,
            ends_m: None,
            cells,
        };
    };

    let chin_m = marks[index::CHIN].y;
    let has_hair = |at_m: &f32| {
        [side, -side].iter().any(|side| width_m(front, &cells, *at_m, 0.035, *side) > 0.008)
    };
    let ends_m =
        rows([-0.26, UNDER_EARS_M[0]]).rev().take_while(has_hair).last().unwrap_or(UNDER_EARS_M[0]);
    let head = match chin_m - ends_m {
        _ if goes_behind_shoulders(front, &cells, ends_m) => None,
        below_m if below_m < BELOW_CHIN_M[0] => Some(Head::Chin),
        below_m if below_m < BELOW_CHIN_M[1] => Some(Head::Shoulder),
        // Clothes of the same colour hide where it ends.
        _ if width_m(front, &cells, -0.2, 0.0, side) > 0.95 * REACH_M => Some(Head::Shoulder),
        _ => None,
    };
    let ends_m = (head.is_some() && chin_m - ends_m < BELOW_CHIN_M[1]).then_some(ends_m);
    HairLength {
        head: head.unwrap_or(Head::Long),
        is_tied: false,
        is_beside_jaw: true,
        ends_m,
        cells,
    }
}

/// Whether something of any colour hangs on both sides of the jaw.
pub fn is_wider_than_jaw(front: &HeadView, marks: &[Vec3]) -> bool {
    [-1, 1].into_iter().all(|side| hangs(front, &front.is_visitor, marks, side))
}

/// Whether every side view shows something that could be hair behind the neck.
pub fn hangs_behind_neck(views: &[HeadView]) -> bool {
    let sides = views.iter().filter(|view| view.toward().x.abs() > SIDE_SINE);
    let tails_m = Vec::from_iter(sides.map(|side| tail_width_m(side, &views[0])));
    tails_m.iter().sum::<f32>() > LEAST_TAIL_M * tails_m.len() as f32
        && tails_m.iter().all(|tail_m| *tail_m > 0.6 * LEAST_TAIL_M)
}

/// Whether enough of the `cells` lie beside the jaw, on one side.
fn hangs(front: &HeadView, cells: &Grid<bool>, marks: &[Vec3], side: i32) -> bool {
    let jaw_m = |height_m: f32| {
        let outline = index::OUTLINE.iter().map(|&mark| marks[mark]);
        let near = outline.filter(|mark| (mark.y - height_m).abs() < 0.015);
        let across = near.map(|mark| (front.cell(mark) - front.cell(mark.with_x(0.0))).x.abs());
        across.max().map_or(NECK_RADIUS_M, |cells| cells as f32 * CELL_M)
    };
    let widths_m =
        rows(UNDER_EARS_M).map(|at_m| width_m(front, cells, at_m, jaw_m(at_m) - 0.003, side));
    quantile(widths_m, 0.5) > Some(LEAST_WIDTH_M)
}

/// The width of whatever could be hair, hangs behind the neck, and is hidden by it from the front. A hood or
/// a collar would show from there too.
fn tail_width_m(view: &HeadView, front: &HeadView) -> f32 {
    let side = view.toward().x.signum() as i32;
    let cells = Grid::from_fn(view.colours.size(), |at| view.colour(at).is_some_and(could_be_hair));
    let gains_m = rows(TAIL_M).map(|at_m| {
        width_m(view, &cells, at_m, NECK_RADIUS_M, side)
            - width_m(front, &front.is_visitor, at_m, NECK_RADIUS_M, side)
    });
    quantile(gains_m, 0.5).unwrap_or(0.0)
}

/// Whether the lower half of each ear that a side view faces has the hair's colour.
fn covers_ears(views: &[HeadView], skin: Vec3, hair: Vec3) -> bool {
    let colours = views.iter().filter(|view| view.toward().x.abs() > SIDE_SINE).flat_map(|view| {
        let lobe = view.cell(Vec3::new(0.075 * view.toward().x.signum(), 0.005, -0.112));
        (0..49).filter_map(move |i| view.colour(lobe + IVec2::new(i % 7, i / 7) - 3))
    });
    quantile(colours.map(|colour| f32::from(is_hair(colour, hair, skin))), 0.25) > Some(0.5)
}

/// The cells that have the hair's colour, and are joined to the top of the head by such cells.
fn hair_cells(view: &HeadView, skin: Vec3, hair: Vec3) -> Grid<bool> {
    /// Hair under the ears is in shade, so its brightness says little.
    const MOST_UNLIKE: f32 = 1.7;
    let is_like =
        |colour: Vec3| is_hair(colour, hair, skin) && unlikeness(colour, hair) < MOST_UNLIKE;
    let like =
        Grid::from_fn(view.colours.size(), |at| f32::from(view.colour(at).is_some_and(is_like)));
    let over_ears = (-45..=45).map(|step| view.cell(MIDDLE_M) + IVec2::new(step, -12));
    like.blurred(1).flood(over_ears, |share| *share > 0.5)
}

/// Heights from the first up to the second, a cell apart.
fn rows([low_m, high_m]: [f32; 2]) -> impl DoubleEndedIterator<Item = f32> {
    (0..=((high_m - low_m) / CELL_M) as usize).map(move |row| low_m + row as f32 * CELL_M)
}

/// How much of a row is hair, on one side and from `beyond_m` from the neck's axis outward.
fn width_m(view: &HeadView, cells: &Grid<bool>, height_m: f32, beyond_m: f32, side: i32) -> f32 {
    let axis = view.cell(Vec3::new(0.0, height_m, NECK_DEPTH_M));
    let steps = (beyond_m / CELL_M) as i32..(REACH_M / CELL_M) as i32;
    steps.filter(|step| cells.at(axis + IVec2::X * step * side)).count() as f32 * CELL_M
}

/// Whether what is just below the lowest hair is the visitor, and is nearer than hair on a shoulder
/// would be.
fn goes_behind_shoulders(front: &HeadView, cells: &Grid<bool>, ends_m: f32) -> bool {
    let axis = front.cell(Vec3::new(0.0, ends_m + 0.012, NECK_DEPTH_M));
    let beside_neck = (30..55).flat_map(|step| [-step, step]).map(|step| axis + IVec2::X * step);
    let depth_m = |cell: IVec2| match front.depths.at(cell) {
        Depth::Near(point) => Some(point.z),
        _ => None,
    };
    let lowest = Vec::from_iter(beside_neck.filter(|cell| cells.at(*cell)));
    let meets = |cell: &&IVec2| front.is_visitor.at(**cell + (Vec2::Y * 0.02 / CELL_M).as_ivec2());
    let behind_m = quantile(lowest.iter().filter_map(|cell| depth_m(*cell)), 0.5);
    2 * lowest.iter().filter(meets).count() > lowest.len()
        && behind_m.is_none_or(|depth_m| depth_m < NECK_DEPTH_M - 0.02)
}
