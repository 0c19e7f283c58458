//! Scatters the roots of the guides over the scalp.

use glam::Vec3;

use super::comb::Comb;
use super::{Strands, any_way, signed_random};
use crate::mesh::sphere_map::spread_directions;
use crate::mesh::{curve, smoothstep};

/// The area of a whole sphere of the skull's size.
const SPHERE_M2: f32 = 0.1;
/// The spacing of the fine hairs along the hairline, and how far inside it they grow.
const WISP_SPACING_M: f32 = 0.0058;
const WISP_BAND_M: std::ops::Range<f32> = -0.001..0.009;
/// Ringlets begin further in than straight hair does.
const RINGLET_WISP_BAND_M: std::ops::Range<f32> = 0.001..0.018;
/// Below this sine the skull is seen edge-on from its middle, and a wisp would float off the neck.
const LOWEST_WISP: f32 = -0.76;
/// A fringe has nothing under it, so it has more roots. So has the hair that parts from it, in a band behind.
const FRINGE_SPACING_M: f32 = 0.0098;
const BEHIND_FRINGE_M: f32 = 0.018;
/// Hair that is shorter than this has twice the roots.
const TAPERED_M: f32 = 0.021;
/// The sine below which the nape begins, and the spacing of its extra roots.
const NAPE: f32 = -0.55;
const NAPE_SPACING_M: f32 = 0.009;
/// A parting has a row of roots on each side, this far apart.
const PARTING_SPACING_M: f32 = 0.009;

#[derive(Clone, Copy)]
pub struct Root {
    /// From the middle of the skull.
    pub direction: Vec3,
    /// It is a fine, short hair that softens the hairline.
    pub is_wisp: bool,
    /// Random, from -1 to 1. They vary its heading, and its length and layer.
    pub stray: Vec3,
    pub variation: [f32; 2],
}

pub fn scatter(comb: &Comb, random: &mut fastrand::Rng) -> Vec<Root> {
    let style = comb.style;
    let is_rope = style.strands.is_rope();
    // Short cards cover less, so there must be more of them.
    let spacing_m = match style.strands {
        Strands::Locs => 0.0165,
        Strands::Braids => 0.016,
        _ if !style.ties.is_empty() => 0.0168,
        _ if style.hangs.is_some() => 0.0185,
        _ => 0.005 + 0.0056 * smoothstep(5.0, 60.0, style.length_mm.top),
    };
    let mut jittered = |spacing_m: f32| {
        let directions = spread_directions((SPHERE_M2 / (spacing_m * spacing_m)) as usize);
        Vec::from_iter(directions.map(|to| (to + any_way(random) * 3.5 * spacing_m).normalize()))
    };
    let (mut main, mut wisps) = (jittered(spacing_m), jittered(WISP_SPACING_M));
    main.extend(
        jittered(FRINGE_SPACING_M)
            .into_iter()
            .filter(|to| comb.is_near_fringe(*to, BEHIND_FRINGE_M)),
    );
    // Hair leaves the whorl in every direction, so nothing else lies over it.
    let whorl = comb.scalp.skull.direction(comb.whorl());
    main.extend(jittered(spacing_m).into_iter().filter(|to| {
        (style.hangs.is_some() || style.parting_mm.is_some()) && to.distance(whorl) < 0.4
    }));
    // Ringlets by the hairline are small, so there are more of them.
    let is_small = |to: &Vec3| {
        style.strands == Strands::Ringlets && comb.depth_m(*to) < RINGLET_WISP_BAND_M.end
    };
    main.extend(jittered(FRINGE_SPACING_M).into_iter().filter(is_small));
    // The nape of a short cut is shorter than its top, and the roots would show between its cards as scales.
    let is_cropped = style.is_cropped();
    let is_tapered = |to: &Vec3| !is_cropped && style.length_mm.at_m(*to) < TAPERED_M;
    main.extend(jittered(spacing_m).into_iter().filter(is_tapered));
    // The nape slopes away from the middle of the skull, so evenly spread directions meet it far apart.
    let is_bare_nape = |to: &Vec3| to.y < NAPE && !is_cropped && style.hangs.is_none();
    main.extend(jittered(spacing_m.min(NAPE_SPACING_M)).into_iter().filter(is_bare_nape));
    if let Some(parting_mm) = style.parting_mm {
        let [spacing_m, aside_m] =
            if is_rope { [spacing_m, 0.003] } else { [PARTING_SPACING_M, 0.0012] };
        main.extend(along_parting(comb, parting_mm / 1000.0, spacing_m, aside_m));
    }
    // A buzz cut thins out toward its edge, which is only paint.
    main.retain(|direction| !is_cropped || direction.y > LOWEST_WISP);
    main.retain(|direction| {
        let least_depth_m = match style.strands {
            _ if is_cropped => 0.008 + 0.022 * random.f32(),
            Strands::Locs | Strands::Braids => 0.013,
            Strands::Ringlets => 0.007,
            Strands::Straight | Strands::Coiled => 0.0055,
        };
        comb.depth_m(*direction) > least_depth_m
    });
    let wisp_band_m =
        if style.strands == Strands::Ringlets { RINGLET_WISP_BAND_M } else { WISP_BAND_M };
    wisps.retain(|to| {
        wisp_band_m.contains(&comb.depth_m(*to))
            && to.y > LOWEST_WISP
            && !is_rope
            && !is_cropped
            && !comb.is_in_fringe(*to)
    });
    let all = main.iter().map(|to| (*to, false)).chain(wisps.iter().map(|to| (*to, true)));
    let root = |(direction, is_wisp)| Root {
        direction,
        is_wisp,
        stray: 0.4 * any_way(random) + swirl(direction),
        variation: [signed_random(random), signed_random(random)],
    };
    all.map(root).collect()
}

/// A smooth, uneven heading, so that neighbouring locks stray together.
fn swirl(direction: Vec3) -> Vec3 {
    let [x, y, z] = (9.0 * direction).to_array();
    0.7 * Vec3::new((y + 1.3 * z + 0.6 * x).sin(), (z - 1.2 * x).sin(), (1.4 * x - 0.7 * y).cos())
}

fn along_parting(
    comb: &Comb,
    parting_m: f32,
    spacing_m: f32,
    aside_m: f32,
) -> impl Iterator<Item = Vec3> {
    // Between two ties, it goes on down to the nape.
    let arc_rad = [0.4, if comb.style.ties.len() > 1 { 4.0 } else { 2.2 }];
    let radius_m = comb.scalp.skull.radii_m.at(Vec3::Y);
    let count = ((arc_rad[1] - arc_rad[0]) * radius_m / spacing_m) as usize;
    curve::shares(count).flat_map(move |share| {
        let (up, forward) = curve::linear(&arc_rad, share).sin_cos();
        [-aside_m, aside_m].map(|aside_m| {
            let direction = |radius_m: f32| {
                let x = (parting_m + aside_m) / radius_m;
                (Vec3::new(0.0, up, forward) * (1.0 - x * x).sqrt()).with_x(x)
            };
            direction(comb.scalp.skull.radii_m.at(direction(radius_m)))
        })
    })
}
