//! Writes binary STL.

use std::io::{self, Write};

use super::solid::Solid;
use crate::mesh::corners;

/// It must not begin with "solid", which marks the text format.
const TITLE: &str = "Facebooth bust, in millimetres";

pub fn write(out: &mut impl Write, solid: &Solid) -> io::Result<()> {
    write!(out, "{TITLE:80}")?;
    out.write_all(&(solid.triangles.len() as u32).to_le_bytes())?;
    for triangle in &solid.triangles {
        let [a, b, c] = corners(&solid.positions, *triangle);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for number in [normal, a, b, c].iter().flat_map(|vector| vector.to_array()) {
            out.write_all(&number.to_le_bytes())?;
        }
        // The length of the attributes, of which there are none.
        out.write_all(&[0; 2])?;
    }
    Ok(())
}
