//! Packs a garment's panels into a texture of their own. Each of the pack's layouts holds a whole outfit, so
//! one garment's panels would leave most of the texels unused.

use glam::Vec2;
use rustc_hash::FxHashMap;

use crate::mesh::{Mesh, topology};

/// Round each panel, as a share of the pack's picture.
const MARGIN: f32 = 0.004;
/// So many widths of the texture are tried.
const WIDTHS: u32 = 24;

/// Where each panel has gone. Panels are moved, and never turned.
pub struct UvLayout {
    panels: Vec<Panel>,
    /// Of the new texture, in the pack's coordinates.
    size: Vec2,
}

/// A panel's bounding box, in the pack's coordinates.
#[derive(Clone, Copy)]
struct Panel {
    from: Vec2,
    to: Vec2,
    size: Vec2,
}

impl UvLayout {
    /// Also returns the new texture coordinate of each vertex.
    pub fn of(mesh: &Mesh) -> (Self, Vec<Vec2>) {
        let welded = welded_within_panels(mesh);
        let triangles = mesh.triangles.iter().map(|corners| corners.map(|v| welded[v as usize]));
        let islands = topology::islands(welded.len(), triangles);
        let island_of = Vec::from_iter(welded.iter().map(|&vertex| islands[vertex as usize]));
        let mut bounds = FxHashMap::default();
        for (island, uv) in island_of.iter().zip(&mesh.uvs) {
            let [low, high] = bounds.entry(*island).or_insert([*uv; 2]);
            (*low, *high) = (low.min(*uv), high.max(*uv));
        }
        let mut boxes = Vec::from_iter(bounds.into_iter().map(|(island, [low, high])| {
            (island, Panel { from: low - MARGIN, to: Vec2::ZERO, size: high - low + 2.0 * MARGIN })
        }));
        boxes.sort_by(|(a, one), (b, other)| other.size.y.total_cmp(&one.size.y).then(a.cmp(b)));
        let (islands, panels): (Vec<u32>, Vec<Panel>) = boxes.into_iter().unzip();

        let widest = panels.iter().map(|panel| panel.size.x).fold(0.0, f32::max);
        let widths = (0..WIDTHS).map(|step| widest * (1.0 + 3.0 * step as f32 / WIDTHS as f32));
        let layouts = widths.map(|width| Self::on_shelves(panels.clone(), width));
        let layout =
            layouts.min_by(|a, b| a.cost().total_cmp(&b.cost())).expect("widths are tried");
        let panel_of = FxHashMap::from_iter(islands.into_iter().zip(layout.panels.clone()));
        let moved = |(island, uv): (&u32, &Vec2)| {
            (uv - panel_of[island].from + panel_of[island].to) / layout.size
        };
        let uvs = island_of.iter().zip(&mesh.uvs).map(moved).collect();
        (layout, uvs)
    }

    /// The pack's coordinate of a place in the new texture, if a panel's box is there.
    pub fn original(&self, uv: Vec2) -> Option<Vec2> {
        self.panels.iter().find_map(|panel| {
            let within = uv * self.size - panel.to;
            (within.clamp(Vec2::ZERO, panel.size) == within).then(|| panel.from + within)
        })
    }

    /// Puts each panel on the first shelf that has room. They come from the tallest.
    fn on_shelves(mut panels: Vec<Panel>, width: f32) -> Self {
        let (mut shelf_ends, mut size) = (Vec::<Vec2>::new(), Vec2::ZERO);
        for panel in &mut panels {
            let shelf = shelf_ends.iter().position(|end| end.x + panel.size.x <= width);
            let shelf = shelf.unwrap_or_else(|| {
                shelf_ends.push(Vec2::new(0.0, size.y));
                shelf_ends.len() - 1
            });
            panel.to = shelf_ends[shelf];
            shelf_ends[shelf].x += panel.size.x;
            size = size.max(panel.to + panel.size);
        }
        Self { panels, size }
    }

    /// Its area, and a little more if it is long.
    fn cost(&self) -> f32 {
        self.size.element_product() + 0.1 * self.size.length_squared()
    }
}

/// Joins the vertices that are at one place both in space and in the texture, so that the outline of every
/// panel is a border. The pack's layouts also have splits of no width, which are no seams.
pub fn welded_within_panels(mesh: &Mesh) -> Vec<u32> {
    const SAME_UV: f32 = 0.004;
    let own_or_first = |(first, own): (u32, u32)| {
        if mesh.uvs[first as usize].distance(mesh.uvs[own as usize]) < SAME_UV {
            first
        } else {
            own
        }
    };
    topology::weld(&mesh.positions).into_iter().zip(0..).map(own_or_first).collect()
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::mesh::curve;

    #[test]
    fn scattered_panels_fill_the_texture_and_remember_their_places() {
        let mut mesh = Mesh::default();
        for (depth, corner) in [(0.0, Vec2::ZERO), (1.0, Vec2::splat(0.8)), (2.0, Vec2::X * 0.7)] {
            let mut panel = curve::sheet(UVec2::splat(3), |uv| uv.extend(depth));
            panel.uvs.iter_mut().for_each(|uv| *uv = corner + 0.2 * *uv);
            mesh.append(&panel);
        }
        let (layout, uvs) = UvLayout::of(&mesh);
        assert!(layout.size.element_product() < 1.1 * 3.0 * 0.2 * 0.2, "{}", layout.size);
        for (uv, before) in uvs.iter().zip(&mesh.uvs) {
            assert_eq!(uv.clamp(Vec2::ZERO, Vec2::ONE), *uv);
            assert!(layout.original(*uv).unwrap().distance(*before) < 1e-5);
        }
    }
}
