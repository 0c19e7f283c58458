//! A bust for a 3D printer: the avatar's head and shoulders as one closed solid on a base.
//!
//! An avatar is open sheets and cards, which no Boolean operation can join. So each becomes a signed
//! distance field, and the surface of their union is extracted. That is closed whatever the avatar
//! wears, but nothing finer than a voxel survives. `docs/exports.md` has the steps.
//!
//! Until it is placed on the printer's bed, the bust is in metres at the figure's size, with +Y up, +Z
//! forward and the origin between the shoulder joints.

mod base;
mod block;
mod field;
mod figure;
mod filling;
mod hair;
mod lock;
mod marching_cubes;
mod relief;
mod sheet;
mod simplify;
mod solid;
mod stl;
#[cfg(test)]
mod tests;
mod three_mf;

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use self::field::Field;
use self::figure::Figure;
use self::filling::Filling;
use self::solid::Solid;
use crate::avatar::Avatar;

/// On a smaller bust, glasses that can be printed would hide the eyes. A larger one would show its
/// triangles.
const HEIGHTS_MM: RangeInclusive<f32> = 60.0..=300.0;
/// About the length of the edges around the eyes and the lips, which are the head's shortest.
const VOXEL_M: f32 = 0.001;
/// These make an STL file of 15 MB.
const MAX_TRIANGLES: usize = 300_000;

/// The height of a bust with its base, which is always one that can be printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BustHeight {
    mm: f32,
}

/// In millimetres with Z up, as it stands on the printer's bed.
pub struct Bust(Solid);

impl BustHeight {
    pub const USUAL: [Self; 3] = [Self { mm: 80.0 }, Self { mm: 120.0 }, Self { mm: 180.0 }];
}

impl Default for BustHeight {
    fn default() -> Self {
        Self::USUAL[1]
    }
}

impl fmt::Display for BustHeight {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} mm", self.mm)
    }
}

impl FromStr for BustHeight {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mm = text.parse().ok().filter(|mm| HEIGHTS_MM.contains(mm));
        mm.map(|mm| Self { mm }).ok_or_else(|| {
            format!("a bust is {} to {} mm high", HEIGHTS_MM.start(), HEIGHTS_MM.end())
        })
    }
}

impl Bust {
    /// The avatar must be baked.
    pub fn of(avatar: &Arc<Avatar>, height: BustHeight) -> Self {
        Self::sampled(avatar, height, VOXEL_M)
    }

    /// Binary STL, which has no colour.
    pub fn save_stl(&self, path: &Path) -> io::Result<()> {
        let mut out = BufWriter::new(fs_err::File::create(path)?);
        stl::write(&mut out, &self.0)?;
        out.flush()
    }

    /// With a colour at each vertex.
    pub fn save_3mf(&self, path: &Path) -> io::Result<()> {
        let mut out = BufWriter::new(fs_err::File::create(path)?);
        three_mf::write(&mut out, &self.0)?;
        out.flush()
    }

    fn sampled(avatar: &Arc<Avatar>, height: BustHeight, voxel_m: f32) -> Self {
        let figure = Figure::of(avatar, height.mm);
        let mut solid = Field::new(&figure, &Filling::of(&figure), voxel_m).surface();
        solid.keep_largest_shell();
        solid.spread_colours();
        simplify::simplify(&mut solid, MAX_TRIANGLES);
        solid.keep_largest_shell();
        solid.place_on_bed(height.mm);
        Self(solid)
    }
}
