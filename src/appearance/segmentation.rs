//! Parts the visitor from the background.
//!
//! Depth decides wherever it is sure. It is not sure at an outline, and dark hair often has none. There a
//! cell joins whichever side it can reach across the least change of colour (geodesic segmentation).

use glam::{IVec2, Vec2, Vec3, Vec4};

use super::head_view::{CELL_M, Depth};
use crate::mesh::Grid;

/// Every skull fills an ellipse of these radii, and no hair reaches beyond the second.
const LEAST_SKULL_M: Vec2 = Vec2::new(0.064, 0.082);
const MOST_HAIR_M: f32 = 0.165;
/// What one step costs, against a change of the square root of a colour.
const STEP_COST: f32 = 0.006;
/// Changes that are smaller than this are noise.
const NOISE: f32 = 0.012;

/// `middle` is the cell of the middle of the skull.
pub fn visitor(colours: &Grid<Vec3>, depths: &Grid<Depth>, middle: IVec2) -> Grid<bool> {
    let offset_m = |cell: usize| (depths.place_of(cell) - middle).as_vec2() * CELL_M;
    let is_missing = |cell: usize| depths[cell] == Depth::Missing;
    let near = depths.map(|depth| f32::from(matches!(depth, Depth::Near(_)))).blurred(2);
    let far = depths.map(|depth| f32::from(*depth == Depth::Far)).blurred(1);
    let roots = colours.map(|colour| colour.map(f32::sqrt));
    let steps = step_costs(&roots);
    let to_visitor = distances(&steps, |cell| {
        let in_skull = (offset_m(cell) / LEAST_SKULL_M).length() < 1.0;
        // A patch of depth in the middle of the hair is sure, however small it is.
        let is_deep_in = offset_m(cell).length() < 0.07 || near[cell] > 0.97;
        far[cell] < 0.01 && (in_skull || is_deep_in && !is_missing(cell))
    });
    let to_background = distances(&steps, |cell| {
        let is_beyond = offset_m(cell).length() > MOST_HAIR_M && offset_m(cell).y < 0.06;
        far[cell] > 0.97 || is_beyond && is_missing(cell)
    });
    to_visitor
        .zip(&to_background, |visitor, background| visitor <= background)
        .flood([middle], |is| *is)
}

/// The cost of a step from each cell to the next on its right, and to the next below. There is no way
/// off the grid.
fn step_costs(colours: &Grid<Vec3>) -> Grid<Vec2> {
    Grid::from_fn(colours.size(), |at| {
        let cost = |axis: IVec2| {
            let Some(other) = colours.index_of(at + axis) else { return f32::INFINITY };
            STEP_COST + (colours.at(at).distance(colours[other]) - NOISE).max(0.0)
        };
        Vec2::new(cost(IVec2::X), cost(IVec2::Y))
    })
}

/// The cost of the cheapest way from each cell to a seed, by sweeping the grid back and forth.
fn distances(steps: &Grid<Vec2>, is_seed: impl Fn(usize) -> bool) -> Grid<f32> {
    const SWEEPS: usize = 4;
    let (width, last) = (steps.size().x as usize, steps.len() - 1);
    let mut costs =
        Grid::from_indices(steps.size(), |cell| if is_seed(cell) { 0.0 } else { f32::MAX });
    let mut open = Vec::from_iter((0..costs.len()).filter(|&cell| costs[cell] > 0.0));
    for _ in 0..SWEEPS {
        for &cell in &open {
            // Before the first row, the last cell stands in, from which no step leads.
            let [left, above] = [1, width].map(|back| cell.wrapping_sub(back).min(last));
            let ways = Vec4::new(
                costs[left] + steps[left].x,
                costs[above] + steps[above].y,
                costs[(cell + 1).min(last)] + steps[cell].x,
                costs[(cell + width).min(last)] + steps[cell].y,
            );
            costs[cell] = costs[cell].min(ways.min_element());
        }
        open.reverse();
    }
    costs
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;

    #[test]
    fn black_hair_with_no_depth_belongs_to_the_head_and_the_shadow_of_the_projector_does_not() {
        let (size, middle) = (UVec2::splat(161), IVec2::splat(80));
        let radius_m = |at: IVec2| (at - middle).as_vec2().length() * CELL_M;
        let colours = Grid::from_fn(size, |at| match radius_m(at) {
            ..0.06 => Vec3::new(0.4, 0.25, 0.2),
            ..0.1 => Vec3::splat(0.01),
            _ => Vec3::new(0.05, 0.07, 0.2),
        });
        let depths = Grid::from_fn(size, |at| match radius_m(at) {
            ..0.06 => Depth::Near(Vec3::ZERO),
            ..0.125 => Depth::Missing,
            _ => Depth::Far,
        });
        let found = visitor(&colours, &depths, middle);
        assert!((0..found.len()).all(|cell| found[cell] == (radius_m(found.place_of(cell)) < 0.1)));
    }
}
