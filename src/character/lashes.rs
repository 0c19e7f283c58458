//! Lashes, and the shade that the lids cast on the eyeballs: thin strips along the rim of each lid.
//!
//! They are built from the head's own vertices, so they stay on the lids in every expression.

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::Eyeball;
use crate::mesh::{Grid, Mesh, colour, smoothstep, topology};

/// The rim of the lids is looked for among this many edge loops, from the socket outward.
const LOOPS_SEARCHED: usize = 12;
/// Lashes grow this many loops outside the narrowest one.
const LOOPS_TO_LASHES: usize = 2;
/// The shade lies this far over the eyeball, and begins this far under the lid.
const SHADE_LIFT_M: f32 = 0.0002;
const SHADE_UNDER_LID_M: f32 = 0.0012;
/// In a narrower eye the shade is narrower too, or it would cover the iris.
const USUAL_OPENING_M: f32 = 0.012;
/// The upper lashes turn down as the eye closes from this opening, or on a shut eye they would be seen edge on.
const NEARLY_SHUT_M: f32 = 0.004;
const SHUT_DROOP: f32 = 0.9;

/// The texture has a band for the upper lashes, one for the lower, and one for the shade.
const TEXTURE_SIZE: UVec2 = UVec2::new(512, 384);
const BANDS: f32 = 3.0;
/// The colour of the shade, which is warm as the light has passed through the lid.
const SHADE: Vec3 = Vec3::new(0.045, 0.014, 0.01);

/// What differs between the upper and the lower lid.
struct LidStyle {
    /// +1 for up.
    away: f32,
    lash_m: f32,
    lash_count: u32,
    lash_opacity: f32,
    shade_m: f32,
    /// Where in the shade's band it begins. Lower down, that is paler.
    shade_from: f32,
}

const STYLES: [LidStyle; 2] = [
    LidStyle {
        away: 1.0,
        lash_m: 0.0068,
        lash_count: 120,
        lash_opacity: 0.95,
        shade_m: 0.0042,
        shade_from: 0.0,
    },
    LidStyle {
        away: -1.0,
        lash_m: 0.0034,
        lash_count: 44,
        lash_opacity: 0.6,
        shade_m: 0.0016,
        shade_from: 0.3,
    },
];

/// Vertices of the head, each list from the inner corner of an eye to the outer.
struct Lid {
    /// The index of its eyeball, and of its style.
    side: usize,
    style: usize,
    rim: Vec<usize>,
    lash_line: Vec<usize>,
}

pub struct Lashes {
    lids: Vec<Lid>,
}

impl Lashes {
    /// `head` is unmorphed, and has a hole for each socket.
    pub fn new(head: &Mesh, eyeballs: &[Eyeball; 2]) -> Self {
        let loops = topology::loops_from_border(head, LOOPS_SEARCHED + LOOPS_TO_LASHES);
        let mut lids = Vec::new();
        for (side, eyeball) in eyeballs.iter().enumerate() {
            let is_near = |vertex: &usize| eyeball.clearance_m(head.positions[*vertex]) < 0.012;
            let own = |number: usize| Vec::from_iter(loops[number].iter().copied().filter(is_near));
            let height_m = |number: &usize| {
                let heights_m = own(*number).into_iter().map(|vertex| head.positions[vertex].y);
                heights_m.clone().fold(f32::MIN, f32::max) - heights_m.fold(f32::MAX, f32::min)
            };
            let narrowest =
                (0..LOOPS_SEARCHED).min_by(|a, b| height_m(a).total_cmp(&height_m(b))).unwrap_or(0);
            let [rims, lash_lines] = [narrowest, narrowest + LOOPS_TO_LASHES]
                .map(|number| halves(own(number), &head.positions));
            let both = rims.into_iter().zip(lash_lines).enumerate();
            lids.extend(both.map(|(style, (rim, lash_line))| Lid { side, style, rim, lash_line }));
        }
        Self { lids }
    }

    /// The strips on a head whose vertices are at `head`. The shade comes first, to be drawn under the lashes.
    pub fn mesh(&self, head: &[Vec3], eyeballs: &[Eyeball; 2]) -> Mesh {
        let mut mesh = Mesh::default();
        let middle = |lid: &Lid| head[lid.rim[lid.rim.len() / 2]];
        let openings_m =
            [0, 2].map(|upper| middle(&self.lids[upper]).y - middle(&self.lids[upper + 1]).y);
        for lid in &self.lids {
            let (style, eyeball) = (&STYLES[lid.style], eyeballs[lid.side]);
            let shade_m = style.shade_m * (openings_m[lid.side] / USUAL_OPENING_M).clamp(0.3, 1.0);
            let columns = lid.rim.iter().map(|&vertex| {
                let on_ball = |down_m: f32| {
                    let point = head[vertex] - Vec3::Y * style.away * down_m;
                    eyeball.centre
                        + (point - eyeball.centre).normalize() * (eyeball.radius_m + SHADE_LIFT_M)
                };
                [-SHADE_UNDER_LID_M, 0.0, 0.5 * shade_m, shade_m].map(on_ball)
            });
            let downs = [0.0, 0.0, 0.5, 1.0]
                .map(|share| style.shade_from + (1.0 - style.shade_from) * share);
            add_strip(
                &mut mesh,
                &Vec::from_iter(columns),
                2,
                downs,
                style.away * eyeball.centre.x < 0.0,
            );
        }
        for lid in &self.lids {
            let (style, eyeball) = (&STYLES[lid.style], eyeballs[lid.side]);
            let is_shut = smoothstep(NEARLY_SHUT_M, 0.0, openings_m[lid.side]);
            let droop = SHUT_DROOP * is_shut * style.away.max(0.0);
            let columns = lid.lash_line.iter().map(|&vertex| {
                let outward = (head[vertex] - eyeball.centre).normalize();
                // A lash leaves the lid nearly level, and curls away from the eye.
                let step = |curl: f32| {
                    (outward + Vec3::Y * (style.away * curl - droop)).normalize() * style.lash_m
                        / 3.0
                };
                let root = head[vertex] - 0.0002 * outward;
                let [first, second, third] = [-0.35, 0.15, 0.9].map(step);
                [root, root + first, root + first + second, root + first + second + third]
            });
            let downs = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0];
            add_strip(
                &mut mesh,
                &Vec::from_iter(columns),
                lid.style,
                downs,
                style.away * eyeball.centre.x < 0.0,
            );
        }
        mesh
    }

    /// With lashes of a linear colour.
    pub fn texture(lash: Vec3) -> RgbaImage {
        let band_px = TEXTURE_SIZE.as_vec2() / Vec2::new(1.0, BANDS);
        let mut alphas = Grid::from_fn(TEXTURE_SIZE, |at| {
            let down = at.y as f32 / band_px.y - 2.0;
            if down < 0.0 { 0.0 } else { 0.85 * (1.0 - down / 0.9).max(0.0).powf(1.6) }
        });
        let mut random = fastrand::Rng::with_seed(0);
        for (band, style) in STYLES.iter().enumerate() {
            for lash in 0..style.lash_count {
                let along = 0.1 + 0.87 * (lash as f32 + random.f32()) / style.lash_count as f32;
                // They are longest toward the outer corner, and lean toward it.
                let length =
                    (0.3 + 0.6 * (PI * along.powf(1.3)).sin()) * (0.6 + 0.4 * random.f32());
                let lean_px = 26.0 * (along - 0.3) + 22.0 * (random.f32() - 0.5);
                for row in 0..(length * band_px.y) as usize {
                    let grown = row as f32 / (length * band_px.y);
                    let middle_px = along * band_px.x + lean_px * grown * grown;
                    let half_width_px = 1.7 * (1.0 - grown * grown);
                    for x in (middle_px as usize - 3)
                        ..(middle_px as usize + 4).min(TEXTURE_SIZE.x as usize)
                    {
                        let covered =
                            smoothstep(0.6, -0.6, (x as f32 - middle_px).abs() - half_width_px);
                        let alpha = &mut alphas
                            [(band * band_px.y as usize + row + 4) * TEXTURE_SIZE.x as usize + x];
                        *alpha = alpha.max(covered * style.lash_opacity);
                    }
                }
            }
        }
        colour::picture(&Grid::from_fn(TEXTURE_SIZE, |at| {
            let [r, g, b] = colour::srgb_from_linear(if (at.y as f32) < 2.0 * band_px.y {
                lash
            } else {
                SHADE
            });
            [r, g, b, (255.0 * alphas.at(at)) as u8]
        }))
    }
}

/// The upper and the lower half of a loop round an eye. Both include the corners.
fn halves(mut vertices: Vec<usize>, head: &[Vec3]) -> [Vec<usize>; 2] {
    vertices.sort_by(|&a, &b| head[a].x.abs().total_cmp(&head[b].x.abs()));
    let [inner, outer] = [vertices[0], vertices[vertices.len() - 1]].map(|corner| head[corner]);
    let over_m = |vertex: usize| {
        let point = head[vertex];
        point.y - inner.lerp(outer, (point.x - inner.x) / (outer.x - inner.x)).y
    };
    [1.0, -1.0].map(|away| {
        Vec::from_iter(vertices.iter().copied().filter(|&vertex| away * over_m(vertex) > -1e-6))
    })
}

/// Adds quads between columns of points. `downs` places their rows in a band of the texture.
fn add_strip(
    mesh: &mut Mesh,
    columns: &[[Vec3; 4]],
    band: usize,
    downs: [f32; 4],
    is_mirrored: bool,
) {
    /// Keeps the mipmaps of one band out of the next.
    const MARGIN: f32 = 0.06;
    let first = mesh.positions.len() as u32;
    let [inner_m, outer_m] = [columns[0][1].x, columns[columns.len() - 1][1].x];
    for (column, points) in (0..).zip(columns) {
        let along = ((points[1].x - inner_m) / (outer_m - inner_m)).clamp(0.0, 1.0);
        mesh.positions.extend(points);
        mesh.uvs.extend(downs.map(|down| {
            Vec2::new(along, (band as f32 + MARGIN + (1.0 - 2.0 * MARGIN) * down) / BANDS)
        }));
        for corner in (1..4).map(|row| first + 4 * column + row).filter(|_| column > 0) {
            let quad = [[corner - 5, corner - 4, corner], [corner - 5, corner, corner - 1]];
            mesh.triangles
                .extend(quad.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
        }
    }
}
