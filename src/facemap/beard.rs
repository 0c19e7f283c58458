//! Finds where on the fitted head the scan has facial hair.

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::aligned_scan::AlignedScan;
use super::{Tones, maps};
use crate::appearance::{Appearance, natural_hair, unlikeness};
use crate::character::{Character, LIPS_M};
use crate::mesh::colour::luminance;
use crate::mesh::{Grid, colour, smoothstep};

/// Cells round the lower face and up it, each about 3 mm wide.
const CELLS: UVec2 = UVec2::new(96, 48);
const REACH: Vec2 = Vec2::new(1.7, 0.072);
/// The middle of that grid, from the nose tip.
const AXIS_M: Vec3 = Vec3::new(0.0, -0.03, -0.1);
/// Skin is more and more hairy between these degrees of unlikeness.
const HAIRY: [f32; 2] = [0.7, 1.5];
/// The most that its colour is moved toward the hair's.
const LIKE_HAIR: f32 = 0.6;
/// The radii of the lips, on the unmorphed head.
const LIP_RADII_M: Vec2 = Vec2::new(0.026, 0.0105);

pub struct Beard {
    /// For each vertex of the head, from 0 to 1.
    pub densities: Vec<f32>,
    /// In linear RGB.
    pub colour: Vec3,
}

/// `head` holds the vertices of the fitted head.
pub fn find(
    character: &Character,
    aligned: &AlignedScan,
    head: &[Vec3],
    seen: &Appearance,
    tones: &Tones,
) -> Option<Beard> {
    if !seen.beard && !seen.moustache {
        return None;
    }
    let place = |point: Vec3| {
        let offset = point - character.nose_tip() - AXIS_M;
        (0.5 + 0.5 * Vec2::new(offset.x.atan2(offset.z), offset.y) / REACH) * CELLS.as_vec2()
    };
    let mut sums = Grid::filled(CELLS, Vec4::ZERO);
    for (vertex, point) in aligned.mesh.positions.iter().enumerate().step_by(3) {
        if let Some(cell) = sums.index_of(place(*point).round().as_ivec2()) {
            sums[cell] += aligned.colour(vertex).extend(1.0);
        }
    }
    // Where the scan ends, as under the jaw, the beard goes on as it was.
    let colours = sums
        .map(|sum| sum.truncate() / sum.w.max(1.0))
        .extended(&sums.map(|sum| sum.w.min(1.0)))
        .blurred(1);
    let colours = Vec::from_iter(head.iter().map(|point| colours.sample(place(*point))));
    let under_jaw = maps::beard_region(character);
    let density = |((rest, colour), under_jaw): ((&Vec3, &Vec3), f32)| {
        let from_lips = ((rest.truncate() - LIPS_M) / LIP_RADII_M).length();
        let below_cheeks =
            smoothstep(-0.008, -0.014, rest.y - 0.5 * (rest.x.abs() - 0.03).max(0.0));
        let front = below_cheeks * smoothstep(-0.085, -0.065, rest.z) * f32::from(rest.y > -0.08);
        let wanted = seen.beard || rest.y > LIPS_M.y - 0.004 && rest.x.abs() < 0.034;
        let may_grow = front.max(under_jaw) * smoothstep(1.0, 1.2, from_lips) * f32::from(wanted);
        // Beyond the scan, the head is painted with as full a beard as the chin has.
        let painted = tones.beard.w * smoothstep(-0.07, -0.09, rest.z);
        may_grow * smoothstep(HAIRY[0], HAIRY[1], unlikeness(*colour, tones.skin[0])).max(painted)
    };
    let vertices = character.unmorphed_head().iter().zip(&colours).zip(under_jaw);
    let densities = Vec::from_iter(vertices.map(density));
    let thick = colours.iter().zip(&densities).filter(|(_, density)| **density > 0.6);
    let colour =
        colour::mean_between_ranks(&Vec::from_iter(thick.map(|(colour, _)| *colour)), [0.1, 0.7])?;
    // Skin shows through a beard and makes it redder, so it takes after hair that is about as dark.
    let alike = smoothstep(1.4, 0.7, (luminance(colour) / luminance(tones.hair)).ln().abs());
    let colour = natural_hair(colour).lerp(tones.hair, LIKE_HAIR * alike);
    Some(Beard { densities, colour })
}
