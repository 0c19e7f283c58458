//! Grows hair and beards on a visitor's own head. `docs/hair.md` has the method.
//!
//! A [`Hairstyle`] is data. From it, guide curves are combed over the [`Scalp`], and textured cards
//! are laid along them. Cards need far fewer triangles than strands would, and any 3D program can show
//! them, but they are flat when seen from very near.
//!
//! Lengths are those of the figure, from the tip of its nose.

mod atlas;
mod beard;
mod brows;
mod bundles;
mod cards;
mod chains;
mod clumps;
mod coils;
mod comb;
mod guides;
mod hairline;
mod headpiece;
mod locks;
mod occlusion;
mod regrowth;
mod roots;
mod scalp;
mod scalp_paint;
mod strand_pictures;
mod strays;
mod strips;
mod style;

use glam::Vec3;

pub use self::atlas::{HairColour, Tile};
pub use self::beard::{BeardRoot, grow_beard};
pub use self::brows::grow_brows;
use self::comb::Comb;
pub use self::hairline::Hairline;
pub use self::headpiece::{Binding, GrownRig, Headpiece};
pub use self::occlusion::HairShade;
pub use self::scalp::Scalp;
pub use self::scalp_paint::{ScalpPainter, ScalpTint};
pub use self::strips::StripLayout;
use self::strips::Strips;
pub use self::style::{Hairstyle, Strands, Wave};

/// The hair of a style, and then the bands that tie it, if it has any. The same arguments give the same
/// hair.
pub fn grow(style: &Hairstyle, scalp: &Scalp, colour: HairColour) -> Vec<Headpiece> {
    let mut random = fastrand::Rng::with_seed(1);
    let comb = Comb::new(style, scalp);
    let mut strips = Strips::new(style.strands);
    if style.strands == Strands::Coiled {
        coils::add(&comb, &mut strips, &mut random);
    } else {
        let roots = roots::scatter(&comb, &mut random);
        let guides = Vec::from_iter(roots.into_iter().map(|root| comb.guide(root)));
        let rigs = chains::add_rigs(style, scalp, &guides, &mut strips);
        let strays = match style.strands {
            Strands::Straight => strays::of(&guides, scalp, &mut random),
            _ => Vec::new(),
        };
        for guide in guides.iter().chain(&strays) {
            cards::add(style, scalp, guide, rigs.of(guide), &mut strips, &mut random);
        }
    }
    if style.strands.is_rope() {
        regrowth::add(&comb, &mut strips, &mut random);
    }
    let bands = bundles::add(&comb, &mut strips, &mut random);
    [strips.finish("hair1", style.material(), colour)].into_iter().chain(bands).collect()
}

/// A random number from -1 to 1.
fn signed_random(random: &mut fastrand::Rng) -> f32 {
    2.0 * random.f32() - 1.0
}

/// A random point of the cube from -1 to 1.
fn any_way(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| signed_random(random)))
}
