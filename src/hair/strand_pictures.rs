//! Draws the strands of each kind of hair, without colour. Each [`Tile`] has a row of the picture.
//!
//! Straight strands are drawn at three lengths, so that a short card does not squeeze a long picture and
//! blur it.

use std::f32::consts::TAU;

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::atlas::Tile;
use super::signed_random;
use crate::mesh::{Grid, smoothstep};

pub const ROWS: u32 = 10;
/// The width of each length of straight strands, and the longest card that takes it.
pub const STRAIGHT_COLUMNS: [(u32, f32); 3] = [(56, 0.024), (136, 0.075), (384, f32::MAX)];
const STRAIGHT_ROW_PX: u32 = 56;
const TUFT_PX: u32 = 96;
/// A rope's picture covers this length of it.
const ROPE_SIZE: UVec2 = UVec2::new(1280, 48);
pub const ROPE_LENGTH_M: f32 = 0.62;
/// Two ropes, and their fuzz.
pub const ROPE_ROWS: u32 = 3;
/// The same for ringlets, and how many pixels one turn of them takes.
const RINGLET_SIZE: UVec2 = UVec2::new(640, 64);
pub const RINGLET_LENGTH_M: f32 = 0.3;
const RINGLET_TURN_PX: f32 = 46.0;

#[derive(Clone, Copy, Default)]
pub struct Texel {
    /// Multiplies the hair's colour.
    pub shade: f32,
    pub alpha: f32,
    /// The topmost strand's own random number, from 0 to 1.
    pub strand: f32,
    /// The tilt of its surface, along and across.
    pub slope: Vec2,
}

impl Texel {
    const CLEAR: Self = Self { shade: 1.0, alpha: 0.0, strand: 0.5, slope: Vec2::ZERO };

    /// Lays a strand over it, with the strand's own alpha times `cover`.
    fn paint(&mut self, strand: Self, cover: f32) {
        let cover = cover * strand.alpha;
        self.alpha += (1.0 - self.alpha) * cover;
        let share = cover / self.alpha.max(1e-4);
        self.shade += (strand.shade - self.shade) * share;
        self.slope = self.slope.lerp(strand.slope, share);
        if share > 0.5 {
            self.strand = strand.strand;
        }
    }
}

/// Locks that thin out and gather toward their tips.
pub fn straight() -> Grid<Texel> {
    /// For each row: the number of strands, their shade, and over what share of the length they begin.
    #[rustfmt::skip]
    const TILES: [(usize, f32, f32); ROWS as usize] = [
        (190, 0.85, 0.0), (190, 0.95, 0.0), (130, 0.68, 0.05), (130, 0.9, 0.05), (56, 0.88, 0.08),
        (56, 1.14, 0.08), (22, 1.0, 0.12), (22, 1.32, 0.12), (4, 1.2, 0.3), (24, 0.85, 0.5),
    ];
    /// The strands of a card gather into this many thin clumps.
    const CLUMPS: usize = 5;
    let width_px = STRAIGHT_COLUMNS.iter().map(|(width_px, _)| width_px).sum();
    let mut texels = Grid::filled(UVec2::new(width_px, ROWS * STRAIGHT_ROW_PX), Texel::CLEAR);
    let mut random = fastrand::Rng::with_seed(2);
    for (row, (count, shade, rooting)) in (0..).zip(TILES) {
        let (is_solid, is_stray) = (row < 2, row == Tile::Strays.row());
        let clumps: [Vec3; CLUMPS] = std::array::from_fn(|_| super::any_way(&mut random));
        for number in 0..count {
            let root = (number as f32 * 0.618_034).fract();
            let clump = (root * CLUMPS as f32) as usize;
            let [aside, clump_length, clump_shade] = clumps[clump].to_array();
            let gathered = (clump as f32 + 0.5 + 0.3 * aside) / CLUMPS as f32;
            let tip = root + (gathered - root) * if is_solid { 0.0 } else { 0.65 * random.f32() };
            // The strands that are painted first lie underneath.
            let lit = 0.8 + 0.32 * number as f32 / count as f32;
            let strand = Texel {
                shade: lit * (1.0 + 0.12 * clump_shade + 0.26 * signed_random(&mut random)),
                alpha: if row == Tile::Wisps.row() { 0.75 } else { 1.0 },
                strand: random.f32(),
                slope: Vec2::new(
                    0.1 * aside + 0.14 * signed_random(&mut random),
                    0.3 * signed_random(&mut random),
                ),
            };
            let lateness = random.f32();
            let shortness = random.f32();
            let (wander, phase) = (if is_stray { 0.16 } else { 0.03 } * random.f32(), random.f32());
            let margin = if is_solid { 0.0 } else { 0.07 + wander };
            let mut left_px = 0;
            for (width_px, _) in STRAIGHT_COLUMNS {
                // Cut hair is mostly roots and ends. They lie at every length, so a card has no straight edge.
                let cut = 1.0 - width_px as f32 / 384.0;
                let begins = (rooting + 0.2 * cut) * lateness;
                let ends = 0.95 + 0.05 * clump_length - (0.34 + 0.28 * cut) * shortness.powf(0.8);
                let [begins, ends] = if is_solid { [0.0, 2.0] } else { [begins, ends] };
                for x in 0..width_px {
                    let along = x as f32 / (width_px - 1) as f32;
                    let place = root + (tip - root) * along * along;
                    let wave = wander * (TAU * (phase + along * (1.0 + phase))).sin();
                    let y = (margin + (1.0 - 2.0 * margin) * place + wave) * STRAIGHT_ROW_PX as f32;
                    let thickness = smoothstep(
                        begins - 0.001,
                        begins + 12.0 / width_px as f32,
                        along + f32::from(is_solid),
                    ) * smoothstep(ends, ends - 0.14, along);
                    // Roots are darker than ends, which the sun has had longer.
                    let tone = shade * (0.56 + 0.6 * along.sqrt());
                    // Short cards differ less, or each could be counted.
                    let contrast = (width_px as f32 / 384.0).powf(0.8);
                    let strand =
                        Texel { shade: strand.shade * (1.0 + (tone - 1.0) * contrast), ..strand };
                    for cell in (y as u32).saturating_sub(1)..(y as u32 + 2).min(STRAIGHT_ROW_PX) {
                        let cover = (1.15 - (cell as f32 + 0.5 - y).abs()).clamp(0.0, 1.0);
                        let index = (row * STRAIGHT_ROW_PX + cell) * texels.size().x + left_px + x;
                        texels[index as usize].paint(strand, cover * thickness);
                    }
                }
                left_px += width_px;
            }
        }
    }
    for texel in &mut texels[..(2 * STRAIGHT_ROW_PX * width_px) as usize] {
        texel.alpha = 1.0;
    }
    texels
}

/// Paints one point of a strand.
fn dab(texels: &mut Grid<Texel>, place: Vec2, strand: Texel) {
    for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        let cell = place.as_ivec2() + corner;
        if let Some(index) = texels.index_of(cell) {
            texels[index].paint(strand, (1.0 - cell.as_vec2().distance(place)).max(0.0));
        }
    }
}

/// Helices seen from the side. The far half of each turn is painted first, and is darker.
pub fn ringlets() -> Grid<Texel> {
    /// For each row: the number of ringlets, the strands in each, and their shade.
    #[rustfmt::skip]
    const TILES: [(usize, usize, f32); ROWS as usize] = [
        (0, 0, 1.0), (0, 0, 1.0), (5, 26, 0.72), (0, 0, 1.0), (2, 24, 0.95),
        (2, 22, 1.12), (0, 0, 1.0), (1, 18, 1.25), (0, 0, 1.0), (0, 0, 1.0),
    ];
    let mut texels = Grid::filled(RINGLET_SIZE * UVec2::new(1, ROWS), Texel::CLEAR);
    let mut random = fastrand::Rng::with_seed(4);
    let [width_px, row_px] = RINGLET_SIZE.as_vec2().to_array();
    for (row, (count, strands, shade)) in (0..).zip(TILES) {
        for number in 0..count {
            let middle_px = row_px * (row as f32 + 0.5)
                + 26.0 * ((number as f32 + 0.5) / count as f32 - 0.5) * 1.3;
            let (turn_px, phase) =
                (RINGLET_TURN_PX * (1.0 + 0.25 * signed_random(&mut random)), random.f32());
            let strands =
                Vec::from_iter((0..strands).map(|_| (super::any_way(&mut random), random.f32())));
            for (is_near, (variation, strand)) in [false, true]
                .into_iter()
                .flat_map(|is_near| strands.iter().map(move |one| (is_near, one)))
            {
                let ends_px = width_px - 12.0 - 70.0 * strand * variation.x.abs();
                for step in 0..(2.2 * ends_px) as usize {
                    let along_px = step as f32 / 2.2;
                    let slow = TAU * (along_px / 190.0 + phase);
                    let round =
                        Vec2::from_angle(TAU * (along_px / turn_px + phase) + 0.7 * slow.sin());
                    if (round.x > 0.0) == is_near {
                        let radius_px = 9.5 + 1.5 * (1.7 * slow).cos() + 2.2 * variation.y;
                        let spread_px = 8.0
                            * variation.x
                            * smoothstep(width_px + 30.0, width_px - 110.0, along_px);
                        let place = Vec2::new(
                            along_px + spread_px,
                            middle_px + radius_px * round.y + 2.5 * slow.cos(),
                        );
                        let lit = (0.85 + 0.33 * round.x)
                            * (1.0 + 0.25 * variation.z - 0.25 * variation.x.powi(2));
                        let slope = Vec2::new(0.45 * variation.x + 0.3 * round.y, -0.9 * round.y);
                        dab(
                            &mut texels,
                            place,
                            Texel { shade: shade * lit, alpha: 0.75, strand: *strand, slope },
                        );
                    }
                }
            }
        }
    }
    // The hairs at the hairline are too short to curl.
    let (straight, row) = (straight(), Tile::Wisps.row());
    for (x, y) in (0..STRAIGHT_COLUMNS[0].0).flat_map(|x| (0..STRAIGHT_ROW_PX).map(move |y| (x, y)))
    {
        let to = (row * RINGLET_SIZE.y + y) * RINGLET_SIZE.x + x;
        texels[to as usize] = straight.at(UVec2::new(x, row * STRAIGHT_ROW_PX + y).as_ivec2());
    }
    texels
}

/// Round tufts of short springs.
pub fn coiled() -> Grid<Texel> {
    const COILS: [(usize, f32); ROWS as usize] = [
        (0, 1.0),
        (0, 1.0),
        (520, 0.75),
        (520, 0.85),
        (130, 0.95),
        (130, 1.12),
        (40, 1.1),
        (40, 1.3),
        (0, 1.0),
        (0, 1.0),
    ];
    let mut texels = Grid::filled(UVec2::new(TUFT_PX, ROWS * TUFT_PX), Texel::CLEAR);
    let mut random = fastrand::Rng::with_seed(3);
    for (row, (count, shade)) in (0..).zip(COILS) {
        let middle = Vec2::new(0.5, row as f32 + 0.5) * TUFT_PX as f32;
        for number in 0..count {
            let reach_px = 0.34 * TUFT_PX as f32 * random.f32().powf(0.55);
            let centre = middle + Vec2::from_angle(TAU * random.f32()) * reach_px;
            let (axis, radius_px) =
                (Vec2::from_angle(TAU * random.f32()), 2.5 + 3.0 * random.f32());
            let lit = (0.4 + 0.95 * number as f32 / count as f32)
                * (1.0 + 0.45 * signed_random(&mut random));
            let (strand, phase) = (random.f32(), TAU * random.f32());
            for step in -45..45 {
                let round = Vec2::from_angle(phase + 0.16 * step as f32);
                let place = centre
                    + axis.rotate(
                        round * Vec2::new(0.7, 1.0) * radius_px + Vec2::X * 0.14 * step as f32,
                    );
                let slope = 0.6 * axis.rotate(round);
                let texel = Texel {
                    shade: shade * lit * (1.0 + 0.45 * round.x),
                    alpha: 0.8,
                    strand,
                    slope,
                };
                dab(&mut texels, place, texel);
            }
        }
    }
    texels
}

/// Two ropes, and under them the fuzz that stands out of one. `surface` gives the height, from 0 to 1, and the number of the strand at a place that is
/// in millimetres along and in turns round.
pub fn rope(surface: fn(Vec2) -> (f32, f32)) -> Grid<Texel> {
    let per_px = Vec2::new(1000.0 * ROPE_LENGTH_M / ROPE_SIZE.x as f32, 1.0 / ROPE_SIZE.y as f32);
    let mut texels = Grid::par_from_fn(ROPE_SIZE * UVec2::new(1, ROPE_ROWS), |at| {
        if at.y >= 2 * ROPE_SIZE.y as i32 {
            return Texel::CLEAR;
        }
        let second = (at.y / ROPE_SIZE.y as i32) as f32;
        let height = |step: Vec2| surface((at.as_vec2() + step) * per_px + Vec2::X * 37.0 * second);
        let (here, strand) = height(Vec2::ZERO);
        let slope = Vec2::new(here - height(Vec2::X).0, height(Vec2::Y).0 - here);
        let shade = (0.9 + 0.2 * second) * (0.4 + 0.85 * here) * (0.8 + 0.4 * strand);
        Texel { shade, alpha: 1.0, strand, slope: 1.6 * slope }
    });
    add_fuzz(&mut texels, 2.5 * ROPE_SIZE.y as f32);
    texels
}

/// Small loose coils, which thin out to each side of a line.
fn add_fuzz(texels: &mut Grid<Texel>, middle_px: f32) {
    const COILS: usize = 1500;
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..COILS {
        let aside_px = 0.36 * ROPE_SIZE.y as f32 * (random.f32() - random.f32());
        let centre = Vec2::new(random.f32() * ROPE_SIZE.x as f32, middle_px + aside_px);
        let (radius_px, phase, strand) =
            (2.0 + 3.0 * random.f32(), TAU * random.f32(), random.f32());
        for step in 0..22 {
            let round = Vec2::from_angle(phase + 0.22 * step as f32);
            let texel = Texel { shade: 0.7 + 0.6 * strand, alpha: 0.6, strand, slope: 0.6 * round };
            dab(texels, centre + round * Vec2::new(0.75, 1.0) * radius_px, texel);
        }
    }
}

/// Felted hair, with a slight twist and uneven bulges.
pub fn loc(place: Vec2) -> (f32, f32) {
    let twist = TAU * (place.x / 17.0 + place.y) + 2.0 * (place.x / 11.0).sin();
    let fuzz = hash((place * Vec2::new(2.0, 48.0)).floor());
    (
        0.62 + 0.16 * twist.sin()
            + 0.1 * (place.x / 2.3 + 3.0 * (place.x / 7.0).sin()).sin()
            + 0.3 * (fuzz - 0.5),
        fuzz,
    )
}

/// Chevrons on the front and on the back.
pub fn braid(place: Vec2) -> (f32, f32) {
    const PITCH_MM: f32 = 7.0;
    let across = (2.0 * place.y).fract() * 2.0 - 1.0;
    let lobes = place.x / PITCH_MM + 0.9 * across.abs() + 0.5 * f32::from(across > 0.0);
    let bulge = |share: f32| (4.0 * share * (1.0 - share)).sqrt();
    let height = bulge(lobes.fract()) * (0.45 + 0.55 * bulge(across.abs()));
    (height, hash(Vec2::new((7.0 * lobes).floor(), across.signum())))
}

/// A number from 0 to 1 that looks random.
pub fn hash(cell: Vec2) -> f32 {
    let [x, y] = cell.as_ivec2().as_uvec2().to_array();
    fastrand::Rng::with_seed(u64::from(x) << 32 | u64::from(y)).f32()
}
