//! Lays a lock of hair along each guide: a few cards, a ringlet or a rope.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use super::atlas::Tile;
use super::guides::{Guide, GuideKind};
use super::locks::PlaceInLock;
use super::strips::{Row, Strip, Strips};
use super::style::Wave;
use super::{Binding, Hairstyle, Scalp, Strands, signed_random};
use crate::mesh::smoothstep;

/// The rows of a card are this far apart at its root, and at most this far where it hangs straight.
const ROW_SPACING_M: [f32; 2] = [0.006, 0.032];
/// Where a card bends, its rows are closer: so that it turns by this much at each, but no closer than this.
const MOST_TURN_RAD: f32 = 0.13;
const CURVE_ROW_SPACING_M: f32 = 0.009;
const TUBE_ROW_SPACING_M: f32 = 0.02;
/// A rope bends sharply within this distance of its root.
const BEND_M: f32 = 0.04;
const BEND_ROW_SPACING_M: f32 = 0.006;
const UNEVEN_ROW_SPACING_M: f32 = 0.011;
/// A card cuts the corners of its waves by about this much.
const WAVE_ERROR_MM: f32 = 0.18;
/// Hair is thin within this distance of the hairline.
const EDGE_M: f32 = 0.01;
/// The width of a card of fuzz, as a multiple of its loc's.
const FUZZ_WIDTH: f32 = 2.3;
const FILLING_WIDTH_M: f32 = 0.016;
/// Hanging hair follows its chain in full from this far below its release.
const LOOSENING_M: f32 = 0.05;

/// One strip along a guide.
#[derive(Clone, Copy)]
struct Card {
    tile: Tile,
    /// It takes the path of a rope, as that rope's fuzz does too.
    is_rope: bool,
    width_m: f32,
    /// A wide card of hanging hair is gathered to this at its root, which is then no straight cut.
    root_width_m: f32,
    /// The share of the guide's length that it has.
    length: f32,
    /// Beside the guide at the root. It closes in toward the tip, which makes clumps.
    aside_m: f32,
    /// Over the guide.
    lift_m: f32,
    /// The share of the way from there down to the skin.
    sunk: f32,
    /// About the guide, so that it is not edge-on to the viewer when its neighbours are.
    roll_rad: f32,
    wave: Option<Wave>,
    /// Of the wave, in turns.
    phase: f32,
    /// The share by which the width of a tube varies.
    unevenness: f32,
    openness: f32,
    last_level: usize,
}

pub fn add(
    style: &Hairstyle,
    scalp: &Scalp,
    guide: &Guide,
    rig: Option<usize>,
    strips: &mut Strips,
    random: &mut fastrand::Rng,
) {
    let base = Card {
        tile: Tile::Dense(random.bool()),
        is_rope: false,
        width_m: 0.0048 + 0.015 * smoothstep(0.015, 0.15, guide.length_m),
        root_width_m: 0.016,
        length: 1.0,
        aside_m: 0.0,
        lift_m: 0.0,
        sunk: 0.0,
        roll_rad: 0.0,
        wave: style.wave.filter(|_| guide.kind != GuideKind::Held),
        phase: 0.05 * signed_random(random),
        unevenness: 0.0,
        openness: if guide.kind == GuideKind::Short {
            0.88
        } else {
            (0.55 + 0.45 * guide.layer) * (1.0 - 0.3 * random.f32().powi(2))
        },
        last_level: 3,
    };
    let cards = match style.strands {
        _ if guide.is_wisp => {
            vec![Card { tile: Tile::Wisps, width_m: 0.009, openness: 1.0, last_level: 1, ..base }]
        }
        _ if guide.is_stray => {
            // They cross, so that one shows from any side.
            let card =
                |(tile, width_m, roll_rad)| Card { tile, width_m, roll_rad, last_level: 1, ..base };
            [(Tile::Sparse(true), 0.005, -0.7), (Tile::Wisps, 0.008, 0.7)].map(card).into()
        }
        Strands::Locs | Strands::Braids => rope(style.strands, base, random),
        Strands::Ringlets => ringlets(guide, base, random),
        _ => lock(guide, base, random),
    };
    for card in cards {
        strips.add(card.along(guide, scalp, rig));
    }
}

/// A dense card with thinner ones over it.
fn lock(guide: &Guide, base: Card, random: &mut fastrand::Rng) -> Vec<Card> {
    let size = smoothstep(0.004, 0.05, guide.length_m);
    let loose = if guide.kind == GuideKind::Held { 0.6 } else { 1.0 };
    let side = if random.bool() { 1.0 } else { -1.0 };
    let mut over = |tile: Tile, side: f32, lift_m: f32, last_level: usize| Card {
        tile,
        width_m: 0.75 * base.width_m,
        length: 1.0 - 0.14 * random.f32() * f32::from(guide.kind != GuideKind::Held),
        aside_m: side * (0.002 + 0.2 * base.width_m) * (0.6 + 0.8 * random.f32()),
        lift_m: lift_m * size * loose * (0.6 + 0.8 * random.f32()),
        roll_rad: 0.4 * loose * size * signed_random(random),
        phase: base.phase + 0.03 * signed_random(random),
        last_level,
        ..base
    };
    let medium = over(Tile::Medium(side > 0.0), side, 0.0012, if side > 0.0 { 3 } else { 2 });
    let sparse = over(Tile::Sparse(side < 0.0), -side, 0.0024, 1);
    if guide.length_m < 0.012 && guide.kind == GuideKind::Short {
        // Further in it is thicker, so that the skin does not shine through it.
        let is_thick = guide.depth_m > 0.02 + 0.03 * random.f32();
        let (tile, width_m) =
            if is_thick { (Tile::Medium(false), 0.011) } else { (Tile::Sparse(false), 0.007) };
        return vec![Card { aside_m: 0.0, width_m, sunk: 0.45, tile, last_level: 1, ..sparse }];
    }
    if guide.is_fringe {
        // The middle faces the lamps all over. If it were fully open, it would be greyer than the rest.
        let openness = 0.58 + 0.25 * smoothstep(0.025, 0.06, guide.points[0].x.abs());
        return vec![
            Card { width_m: 0.014, last_level: 3, openness, ..medium },
            Card { width_m: 0.011, openness, ..sparse },
        ];
    }
    if guide.depth_m < EDGE_M {
        let tile = if guide.length_m < 0.03 { Tile::Wisps } else { Tile::Medium(false) };
        return vec![Card { tile, ..base }, Card { tile: Tile::Sparse(true), ..medium }, sparse];
    }
    // A short lock is mostly ends, and a dense card would make it a solid flake.
    let is_feathered = guide.kind == GuideKind::Short && (guide.length_m < 0.06 || random.bool())
        || guide.depth_m < 2.0 * EDGE_M;
    let tile = if is_feathered { Tile::Medium(false) } else { base.tile };
    let mut cards = vec![
        Card { tile, openness: base.openness * if is_feathered { 0.95 } else { 0.8 }, ..base },
        medium,
    ];
    if guide.kind == GuideKind::Short && guide.depth_m > 1.5 * EDGE_M {
        // The guides of a short cut are all on its outside. This fills it, so that it is no hollow shell.
        // It is wider than the roots are apart, or the scalp would show between the cards as scales.
        let width_m = (1.6 * base.width_m).max(FILLING_WIDTH_M.min(0.7 * guide.depth_m));
        // Under very short hair it is in plain view, where a dense card would be a scale itself.
        let tile = if guide.length_m < 0.03 { Tile::Medium(false) } else { base.tile };
        cards.push(Card { tile, width_m, sunk: 0.55, openness: 0.84, last_level: 1, ..base });
    }
    if guide.layer > 0.4 {
        cards.push(if guide.length_m < 0.05 {
            Card { tile: Tile::Medium(true), last_level: 2, ..sparse }
        } else {
            sparse
        });
    }
    cards
}

/// Cards that are turned every way, as a ringlet is round.
fn ringlets(guide: &Guide, base: Card, random: &mut fastrand::Rng) -> Vec<Card> {
    // By the hairline they are small and lie close, or their edges would stand out over the forehead.
    let size = 0.5 + 0.5 * smoothstep(0.012, 0.04, guide.depth_m);
    let card = |(tile, lift_m, roll_rad, last_level): (Tile, f32, f32, usize)| Card {
        tile,
        width_m: 0.03 * size * (1.0 + 0.15 * signed_random(random)),
        length: 1.0 - 0.3 * random.f32() * f32::from(lift_m > 0.0),
        aside_m: 0.01 * size * size * signed_random(random),
        root_width_m: 0.02 * (size - 0.45),
        lift_m: lift_m * (0.5 + random.f32()),
        roll_rad: roll_rad * size * signed_random(random),
        phase: random.f32(),
        openness: base.openness * (0.85 + 25.0 * lift_m).min(1.0),
        last_level,
        ..base
    };
    let layers = [
        (Tile::Dense(false), -0.005, 0.2, 3),
        (Tile::Medium(false), 0.001, 0.6, 3),
        (Tile::Medium(true), 0.003, 0.9, 2),
        (Tile::Sparse(true), 0.006, 1.3, 1),
    ];
    // There the innermost would sink into the forehead, and be cut off square.
    layers[usize::from(size < 0.75)..].iter().copied().map(card).collect()
}

/// A tube. A loc also has two crossed cards of fuzz through it.
fn rope(strands: Strands, base: Card, random: &mut fastrand::Rng) -> Vec<Card> {
    let (width_m, unevenness) = match strands {
        Strands::Locs => (0.0092 + 0.0022 * signed_random(random), 0.13),
        _ => (0.0092, 0.0),
    };
    let tube = Card {
        tile: Tile::Solid(random.bool()),
        is_rope: true,
        width_m,
        unevenness,
        length: 1.0 - 1.5 * unevenness * random.f32(),
        lift_m: 0.005 * random.f32(),
        phase: random.f32(),
        ..base
    };
    let fuzz = [0.0, FRAC_PI_2].map(|roll_rad| Card {
        tile: Tile::Wisps,
        roll_rad,
        last_level: 0,
        ..tube
    });
    [tube].into_iter().chain(fuzz.into_iter().filter(|_| strands == Strands::Locs)).collect()
}

impl Card {
    fn along(&self, guide: &Guide, scalp: &Scalp, rig: Option<usize>) -> Strip {
        let length_m = guide.length_m * self.length;
        let places_m = self.row_places_m(guide, length_m);
        let row = |along_m: &f32| self.row(guide, scalp, rig, *along_m, along_m / length_m);
        let mut rows = Vec::from_iter(places_m.iter().map(row));
        let is_fuzz = self.is_rope && self.tile == Tile::Wisps;
        for row in rows.iter_mut().filter(|_| is_fuzz) {
            row.across *= FUZZ_WIDTH;
        }
        Strip {
            rows,
            is_tube: self.is_rope && !is_fuzz,
            tile: self.tile,
            last_level: self.last_level,
        }
    }

    /// Rows are closest at the root, where hair bends most.
    fn row_places_m(&self, guide: &Guide, length_m: f32) -> Vec<f32> {
        let on_head_m =
            if guide.kind == GuideKind::Held { length_m } else { guide.release * guide.length_m };
        let in_wave_m = self.wave.map_or(1.0, |Wave { depth_mm, period_mm }| {
            let turn_rad = (8.0 * WAVE_ERROR_MM / depth_mm).sqrt().clamp(0.4, 0.74);
            period_mm / 1000.0 * turn_rad / TAU
        });
        let next = |along_m: &f32| {
            let widest_m = if *along_m < on_head_m { 0.013 } else { ROW_SPACING_M[1] };
            let widest_m = match (self.is_rope, self.unevenness > 0.0) {
                (false, _) if *along_m < on_head_m => widest_m,
                (false, _) => {
                    let [here, there] = [0.0, widest_m].map(|on_m| guide.tangent(along_m + on_m));
                    let turns = (here.distance(there) / MOST_TURN_RAD).max(1.0);
                    (widest_m / turns).max(CURVE_ROW_SPACING_M)
                }
                (true, _) if *along_m < BEND_M => BEND_ROW_SPACING_M,
                (true, false) => widest_m.min(TUBE_ROW_SPACING_M),
                (true, true) => UNEVEN_ROW_SPACING_M,
            };
            let spacing_m = (ROW_SPACING_M[0] + 0.3 * along_m).min(widest_m).min(in_wave_m);
            (along_m + 1.4 * spacing_m < length_m).then_some(along_m + spacing_m)
        };
        let tip = self.is_rope.then_some(length_m - 0.003);
        std::iter::successors(Some(0.0), next).chain(tip).chain([length_m]).collect()
    }

    /// `along` is the share of the card's length.
    fn row(
        &self,
        guide: &Guide,
        scalp: &Scalp,
        rig: Option<usize>,
        along_m: f32,
        along: f32,
    ) -> Row {
        let (mut point, tangent) = (guide.point(along_m), guide.tangent(along_m));
        let outward = scalp.outward(point);
        let sideways = outward.cross(tangent).normalize_or(Vec3::X);
        let up = tangent.cross(sideways);
        let risen = smoothstep(0.0, 0.025_f32.min(guide.length_m), along_m);
        // On top of the head, a card that is rolled would stand out of the outline as a shard.
        let on_top = smoothstep(0.09, 0.14, point.y);
        let rolled = if self.is_rope { 1.0 } else { risen * (1.0 - 0.7 * on_top) };
        let roll = Vec2::from_angle(self.roll_rad * rolled);
        let across = sideways * roll.x + up * roll.y;
        // Short cards are shaded as the head is, or each would be a scale with a highlight of its own.
        let own = smoothstep(0.03, 0.12, guide.length_m);
        let mut normal = outward + (0.5 * (up - outward) + 0.25 * tangent.cross(across)) * own;
        // Short cards are many, and would look like scales if each were darker at its root.
        let mut openness =
            self.openness * (1.0 - 0.2 * (1.0 - risen) * smoothstep(0.05, 0.12, guide.length_m));
        // Each lock catches the light in a place of its own.
        let PlaceInLock { tip_rise_m, tilt, shadow } = guide.in_lock;
        let tip_rise_m = tip_rise_m * (1.0 - self.sunk);
        normal += tangent * (tilt * risen - 2.0 * along * tip_rise_m / guide.length_m);
        openness *= 1.0 - shadow * (1.0 - self.sunk);
        let hugging =
            if guide.kind == GuideKind::Short || self.is_rope { 0.0 } else { 0.6 * on_top };
        let lift_m = self.lift_m * risen * (1.0 - hugging)
            + 0.3 * self.width_m * roll.y.abs() * f32::from(!self.is_rope)
            + tip_rise_m.max(0.0) * along * along;
        point += sideways * self.aside_m * (1.0 - 0.55 * along) + up * lift_m;
        point -= scalp.head.direction(point) * self.sunk * scalp.head.height_m(point).max(0.0);

        if let Some(Wave { depth_mm, period_mm }) = self.wave {
            // The waves belong to the place, so that the layers rise together and do not cross.
            let begun = smoothstep(0.14, 0.05, point.y) * risen;
            let side = (40.0 * point.x).clamp(-1.0, 1.0);
            let phase = self.phase + 0.22 * (38.0 * point.x + 26.0 * point.z).sin();
            let turn = Vec2::from_angle(TAU * (phase - point.y * 1000.0 / period_mm));
            // On the head they only rise from the guide, or their troughs would be under the skin.
            let rise = turn.x + smoothstep(-0.08, -0.02, point.y);
            point += (up * rise + sideways * turn.y * side) * begun * depth_mm / 1000.0;
            // The normal rides the wave, so that each crest has its own highlight.
            normal += tangent * turn.y * TAU * depth_mm / period_mm * begun;
            openness *= 1.0 + 0.1 * (turn.x - 1.0) * begun;
        }
        // A loc has kinks and bulges, at uneven distances.
        let uneven = |turns_a_m: f32| {
            let turn = TAU * (turns_a_m * along_m + 7.0 * self.phase);
            self.unevenness * (turn + 1.5 * (0.37 * turn).sin()).sin()
        };
        point += (sideways * uneven(13.0) + up * uneven(17.0))
            * 1.1
            * self.width_m
            * smoothstep(0.0, 0.14, along_m);
        if self.is_rope {
            // It comes out of the skin, so that its open end is hidden.
            point -= up * 0.75 * self.width_m * smoothstep(0.014, 0.0, along_m);
        }
        let taper = match self.is_rope {
            true if along >= 1.0 => 0.3,
            true => 1.0 + 0.2 * (1.0 - risen) - 0.25 * along + uneven(26.0),
            false if guide.kind == GuideKind::Held => (1.0 - 0.3 * along) * (0.6 + 0.4 * risen),
            false if guide.is_fringe => 1.0,
            false if guide.kind == GuideKind::Short => 1.0 - 0.25 * along * along,
            false => {
                let spread = smoothstep(0.0, 0.06, along_m);
                (1.0 - 0.35 * along * along) * (self.root_width_m / self.width_m + spread).min(1.0)
            }
        };
        let freedom = match guide.kind {
            // What lies near the skin has no room to sway.
            GuideKind::Short => {
                along
                    * along.sqrt()
                    * smoothstep(0.005, 0.04, guide.length_m)
                    * (1.0 - self.sunk).powi(2)
            }
            _ => smoothstep(0.0, LOOSENING_M, along_m - guide.release * guide.length_m),
        };
        Row {
            point,
            across: across * 0.5 * self.width_m * taper,
            normal: normal.normalize_or(outward),
            openness,
            binding: Binding { rig: rig.map(|rig| (rig, freedom)), ..Binding::default() },
        }
    }
}
