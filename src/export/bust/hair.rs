//! Sculpts hair: turns each card into a solid lock, a ringlet or a cluster of coils.
//!
//! A card's shape is mostly in the alpha of its texture, and is far too fine to print. So only its path,
//! its width and how dense it is are kept. Stray hairs are left out.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::lock::{Section, Segment};
use crate::hair::{Strands, StripLayout, Tile};
use crate::mesh::{Surface, centroid, colour, curve, smoothstep};

/// A card that is shorter than this is of a beard, a brow or a close cut. It lies on the skin, and need
/// not stand by itself.
const SHORT_M: f32 = 0.022;
/// Each lock is lighter or darker by up to this share.
const SHADE_SPREAD: f32 = 0.15;

struct Sculptor {
    segments: Vec<Segment>,
    /// The least radius that prints.
    least_radius_m: f32,
    /// Of the lock that is being made, in linear RGB.
    colour: Vec3,
    random: fastrand::Rng,
}

/// A card or a tube.
struct Strip {
    path: Vec<Vec3>,
    /// At each point of the path: from the middle to one edge.
    across: Vec<Vec3>,
    length_m: f32,
    tile: Tile,
}

/// Nothing that stands free is thinner than `wall_m`.
pub fn sculpt(surface: &Surface, layout: &StripLayout, wall_m: f32) -> Vec<Segment> {
    let mean = colour::mean_albedo(&surface.texture);
    let mut sculptor = Sculptor {
        segments: Vec::new(),
        least_radius_m: wall_m / 2.0,
        colour: mean,
        random: fastrand::Rng::with_seed(1),
    };
    for vertices in &layout.strips {
        let rows = surface.mesh.positions[vertices.vertices.clone()].chunks(vertices.columns);
        let strip = Strip::through(rows, vertices.tile);
        sculptor.colour = mean * (1.0 + SHADE_SPREAD * sculptor.signed_random());
        match (layout.strands, strip.tile) {
            (Strands::Braids, Tile::Solid(_)) => sculptor.add_plait(&strip),
            (Strands::Locs, Tile::Solid(_)) => sculptor.add_loc(&strip),
            (_, Tile::Solid(_)) => sculptor.add_rope(&strip),
            (Strands::Coiled, _) => sculptor.add_coils(&strip),
            _ if strip.length_m < SHORT_M => sculptor.add_tuft(&strip),
            (_, Tile::Strays | Tile::Wisps) => {}
            (Strands::Ringlets, Tile::Medium(_)) => sculptor.add_ringlet(&strip),
            (Strands::Ringlets, Tile::Sparse(_)) => {}
            _ => sculptor.add_lock(&strip),
        }
    }
    sculptor.segments
}

impl Strip {
    fn through<'a>(rows: impl Iterator<Item = &'a [Vec3]>, tile: Tile) -> Self {
        let middle_and_across = |row: &[Vec3]| {
            // A ring has its first vertex again at its end.
            let middle = centroid(row[usize::from(row.len() > 2)..].iter().copied());
            (middle, row[0] - middle)
        };
        let (path, across): (Vec<Vec3>, _) = rows.map(middle_and_across).unzip();
        Self { length_m: curve::length_m(&path), path, across, tile }
    }

    /// A smooth curve through it in even steps. Each item has the share of the length, the point, and
    /// the way across.
    fn steps(&self, step_m: f32) -> Vec<(f32, Vec3, Vec3)> {
        const FINENESS: usize = 8;
        let fine = curve::shares(FINENESS * self.path.len());
        let fine = Vec::from_iter(fine.map(|share| curve::spline(&self.path, share)));
        let length_m = curve::length_m(&fine).max(f32::MIN_POSITIVE);
        let count = (length_m / step_m).ceil().max(1.0) as usize + 1;
        let (mut index, mut along_m) = (0, 0.0);
        let step = |(share, point): (f32, Vec3)| {
            while index + 1 < fine.len() && along_m < share * length_m {
                along_m += fine[index].distance(fine[index + 1]);
                index += 1;
            }
            (share, point, curve::linear(&self.across, index as f32 / (fine.len() - 1) as f32))
        };
        curve::shares(count).zip(curve::resampled(&fine, count)).map(step).collect()
    }
}

impl Sculptor {
    /// A flattened, combed lock that rises from the skin and ends in a point.
    fn add_lock(&mut self, strip: &Strip) {
        /// Its depth, as a share of its width.
        const DEPTH: f32 = 0.42;
        const TIP_M: f32 = 0.04;
        const GROOVE_DEPTH_M: f32 = 0.0005;
        // The share of the card's width that it fills.
        let fullness = match strip.tile {
            Tile::Dense(_) => 0.9,
            Tile::Medium(_) => 0.8,
            _ => return,
        };
        let tip_m = TIP_M.min(0.6 * strip.length_m);
        let least_m = self.least_radius_m;
        let section = |(share, centre, across): (f32, Vec3, Vec3)| {
            let risen = smoothstep(-0.006, 0.014, share * strip.length_m);
            let left = smoothstep(-0.4 * tip_m, tip_m, (1.0 - share) * strip.length_m);
            let half_width_m = across.length() * fullness * left * (0.5 + 0.5 * risen);
            let half_depth_m = (DEPTH * half_width_m).max(least_m) * (0.3 + 0.7 * risen);
            let across = across.normalize_or(Vec3::X);
            Section { centre, across, half_width_m: half_width_m.max(half_depth_m), half_depth_m }
        };
        self.add(strip.steps(0.007).into_iter().map(section), GROOVE_DEPTH_M);
    }

    /// A low ridge on the skin.
    fn add_tuft(&mut self, strip: &Strip) {
        let radius_m = match strip.tile {
            Tile::Strays => return,
            Tile::Wisps => 0.0009,
            _ => 0.0016,
        };
        let section = |(share, centre, _): (f32, Vec3, Vec3)| {
            Section::round(centre, radius_m * (1.0 - 0.3 * share))
        };
        self.add(strip.steps(0.006).into_iter().map(section), 0.0);
    }

    fn add_rope(&mut self, strip: &Strip) {
        let least_m = self.least_radius_m;
        let section = |(_, centre, across): (f32, Vec3, Vec3)| {
            Section::round(centre, across.length().max(least_m))
        };
        self.add(strip.steps(0.007).into_iter().map(section), 0.0);
    }

    /// A rope with uneven bulges.
    fn add_loc(&mut self, strip: &Strip) {
        let section = |(_, centre, across): (f32, Vec3, Vec3)| {
            let radius_m = across.length() * (1.0 + 0.1 * self.signed_random());
            Section::round(centre, radius_m.max(self.least_radius_m))
        };
        let sections = Vec::from_iter(strip.steps(0.007).into_iter().map(section));
        self.add(sections, 0.0);
    }

    /// Lobes that cross a core from the left and from the right by turns.
    fn add_plait(&mut self, strip: &Strip) {
        const LOBE_SPACING_M: f32 = 0.005;
        let steps = strip.steps(LOBE_SPACING_M);
        let least_m = self.least_radius_m;
        for (&[(_, from, across), _, (_, to, _)], side) in
            steps.array_windows().zip([0.5, -0.5].into_iter().cycle())
        {
            let radius_m = (0.68 * across.length()).max(least_m);
            let ends = [from + across * side, to - across * side * 0.3];
            self.add(ends.map(|centre| Section::round(centre, radius_m)), 0.0);
        }
    }

    /// A helix about the card's middle.
    fn add_ringlet(&mut self, strip: &Strip) {
        const STEPS_A_TURN: f32 = 8.0;
        const TURN_M: f32 = 0.024;
        const HELIX_RADIUS_M: f32 = 0.0055;
        const STRAND_RADIUS_M: f32 = 0.0048;
        /// More would merge into one mass.
        const KEPT_SHARE: f32 = 0.5;
        if self.random.f32() > KEPT_SHARE {
            return;
        }
        let turn_m = TURN_M * (1.0 + 0.2 * self.signed_random());
        let (phase, hand) = (self.random.f32(), self.signed_random().signum());
        let steps = strip.steps(turn_m / STEPS_A_TURN);
        let path = Vec::from_iter(steps.iter().map(|step| step.1));
        let least_m = self.least_radius_m;
        let section = |(&(share, centre, _), [across, deep]): (&(f32, Vec3, Vec3), [Vec3; 2])| {
            let along_m = share * strip.length_m;
            let round = Vec2::from_angle(TAU * hand * (phase + along_m / turn_m));
            let risen = smoothstep(-0.01, 0.04, along_m);
            let size = risen * smoothstep(-0.04, 0.03, strip.length_m - along_m);
            let centre = centre + (across * round.x + deep * round.y) * HELIX_RADIUS_M * risen;
            Section::round(centre, (STRAND_RADIUS_M * size).max(least_m))
        };
        self.add(steps.iter().zip(curve::frames(&path, strip.across[0])).map(section), 0.0);
    }

    /// Balls that are scattered over a round tuft. Those of an inner tuft are large, and close the mass.
    fn add_coils(&mut self, strip: &Strip) {
        /// The share of the tuft's radius in which their centres lie.
        const SPREAD: f32 = 0.65;
        let (middle, across) = (centroid(strip.path.iter().copied()), strip.across[0]);
        let along = strip.path[0] - middle;
        let (count, size) = match strip.tile {
            Tile::Dense(_) => (10, 0.25),
            Tile::Medium(_) => (6, 0.33),
            _ => return,
        };
        for _ in 0..count {
            let place =
                Vec2::from_angle(TAU * self.random.f32()) * SPREAD * self.random.f32().sqrt();
            let radius_m = across.length() * size * (1.0 + 0.2 * self.signed_random());
            let ball = Section::round(middle + across * place.x + along * place.y, radius_m);
            self.add([ball; 2], 0.0);
        }
    }

    fn add(&mut self, sections: impl IntoIterator<Item = Section>, groove_depth_m: f32) {
        let (sections, colour) = (Vec::from_iter(sections), self.colour);
        let segment = |&ends| Segment { ends, groove_depth_m, colour };
        self.segments.extend(sections.array_windows().map(segment));
    }

    /// From -1 to 1.
    fn signed_random(&mut self) -> f32 {
        2.0 * self.random.f32() - 1.0
    }
}
