//! Makes a garment of the wardrobe into a piece that fits any shape.

use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use image::RgbaImage;

use super::garment::{Garment, GarmentSource, Placement, Region};
use super::{Character, Piece, Points};
use crate::mesh::{Mesh, Surface, centroid, smoothstep, topology};
use crate::pack::PackError;

/// The face that a fringe is parted from begins this far behind the nose tip, and ends this far.
const FACE_DEPTH_M: [f32; 2] = [0.05, 0.095];

/// A garment or a hairstyle, ready to be fitted to a shape.
pub struct Worn {
    pub piece: Piece,
    pub texture: Arc<RgbaImage>,
    /// The figure's vertices that it covers.
    pub hides: Vec<u32>,
}

impl Worn {
    pub fn surface(&self, name: &str, shape: &[Vec3], cut_out: bool) -> Surface {
        Surface {
            name: name.into(),
            mesh: self.piece.on(shape),
            texture: self.texture.clone(),
            cut_out,
        }
    }
}

impl Character {
    /// Each garment is made once.
    pub fn wear(&self, garment: &Garment) -> Result<Arc<Worn>, PackError> {
        if let Some((_, worn)) = self.worn.lock().iter().find(|(made, _)| made == garment) {
            return Ok(Arc::clone(worn));
        }
        let worn = Arc::new(self.make(garment)?);
        self.worn.lock().push((garment.clone(), worn.clone()));
        Ok(worn)
    }

    fn make(&self, garment: &Garment) -> Result<Worn, PackError> {
        let (mut piece, texture, mut hides) = match &garment.made_of {
            GarmentSource::Pack { proxy, texture } => {
                let proxy = self.pack.proxy(proxy)?;
                (Piece::of_proxy(&proxy), self.pack.texture(texture)?, proxy.hides)
            }
            GarmentSource::Loft(loft) => {
                let Mesh { positions, uvs, triangles } = loft.mesh();
                let points = Points::fixed(positions.iter().map(|point| point + self.nose_tip()));
                (Piece { points, uvs, triangles }, loft.texture(), Vec::new())
            }
        };
        if let Some([low, high]) = garment.keep_mm.map(|corners| corners.map(|mm| self.place(mm))) {
            let is_kept = |point: Vec3| point.clamp(low, high) == point;
            piece = with_cards(&piece, self.rest(), is_kept);
            hides.retain(|&vertex| is_kept(self.rest()[vertex as usize]));
        }
        if let Some(cut_mm) = garment.cut_mm {
            let points = piece.points.on(self.rest());
            let lowest_m = points.iter().map(|point| point.y).fold(f32::MAX, f32::min);
            piece = piece.only(|vertex| points[vertex].y < lowest_m + cut_mm / 1000.0);
        }
        let mut styled = piece.on(self.rest());
        if let Some(parting_mm) = garment.parted_mm {
            let raised =
                |(vertex, point): (usize, &Vec3)| (vertex, self.parting(*point, parting_mm));
            piece.points = piece.points.pinned(styled.positions.iter().enumerate().map(raised));
        }
        if let Some(Placement { from_mm, to_mm, turn_deg, scale }) = garment.moved {
            let [x, y, z] = turn_deg.to_array().map(f32::to_radians);
            let placed = Affine3A::from_scale_rotation_translation(
                scale,
                Quat::from_euler(EulerRot::ZXY, z, x, y),
                self.place(to_mm),
            );
            styled.transform(placed * Affine3A::from_translation(-self.place(from_mm)));
        }
        if let Some(region) = garment.fits {
            piece.points = self.attached_to(region, &styled.positions);
            if garment.mirrored {
                let mirror = Vec3::new(-1.0, 1.0, 1.0);
                let (at_mm, other) = (
                    region.at_mm * mirror,
                    Vec::from_iter(styled.positions.iter().map(|point| point * mirror)),
                );
                let triangles = piece.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
                piece.append(Piece {
                    points: self.attached_to(Region { at_mm, ..region }, &other),
                    uvs: piece.uvs.clone(),
                    triangles,
                });
            }
        }
        Ok(Worn { piece, texture: Arc::new(texture), hides })
    }

    /// Points that move and stretch as a region of the skin does.
    pub fn attached_to(&self, region: Region, points: &[Vec3]) -> Points {
        /// More add nothing but time.
        const SAMPLES: usize = 48;
        let (rest, middle) = (self.rest(), self.place(region.at_mm));
        let mut skin = self.skin_vertices();
        skin.retain(|&vertex| rest[vertex as usize].distance(middle) < region.within_mm / 1000.0);
        let skin =
            Vec::from_iter(skin.iter().copied().step_by(skin.len().div_ceil(SAMPLES).max(1)));
        Points::carried(rest, &skin, points)
    }

    /// What sweeps hair aside and up from a window on the face: its half width, and its top.
    fn parting(&self, point: Vec3, [side_mm, top_mm]: [f32; 2]) -> Vec3 {
        let (from_nose, side_m, top_m) =
            (point - self.nose_tip(), side_mm / 1000.0, top_mm / 1000.0);
        let before_face = smoothstep(FACE_DEPTH_M[1], FACE_DEPTH_M[0], -from_nose.z);
        let within = smoothstep(1.25 * side_m, side_m, from_nose.x.abs());
        // Hair that is above twice the window's height stays, and what is below is gathered up to it.
        let below_m = (2.0 * top_m - from_nose.y).max(0.0);
        Vec3::Y * (below_m - top_m * (below_m / top_m).tanh()) * before_face * within
    }
}

/// The cards of a piece whose middles are wanted.
fn with_cards(piece: &Piece, rest: &[Vec3], is_wanted: impl Fn(Vec3) -> bool) -> Piece {
    let mesh = piece.on(rest);
    let middles = card_middles(&mesh);
    piece.only(|vertex| is_wanted(middles[vertex]))
}

/// For each vertex, the middle of all that it is joined to.
pub fn card_middles(mesh: &Mesh) -> Vec<Vec3> {
    let welded = topology::weld(&mesh.positions);
    let joined = mesh.triangles.iter().map(|triangle| crate::mesh::corners(&welded, *triangle));
    let islands = topology::islands(welded.len(), joined);
    let card = |vertex: usize| islands[welded[vertex] as usize];
    let (mut vertices, mut middles) = (Vec::from_iter(0..welded.len()), mesh.positions.clone());
    vertices.sort_by_key(|&vertex| card(vertex));
    for vertices in vertices.chunk_by(|&a, &b| card(a) == card(b)) {
        let middle = centroid(vertices.iter().map(|&vertex| mesh.positions[vertex]));
        vertices.iter().for_each(|&vertex| middles[vertex] = middle);
    }
    middles
}
