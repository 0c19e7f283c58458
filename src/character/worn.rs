//! Makes a garment of the catalogue into a piece that fits any shape.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;

use super::fabric::{Cloth, ClothPainter};
use super::garment::{Garment, GarmentSource, Region, Smoothing};
use super::layers::WAIST_M;
use super::packed_image::PackedImage;
use super::uv_layout::UvLayout;
use super::{Character, Piece, Points, panels};
use crate::mesh::{Grid, Mesh, Surface, colour, smoothstep};
use crate::pack::PackError;

/// Trousers are shortened evenly over this length above the ankle.
const SHORTENED_OVER_M: f32 = 0.3;
const ANKLE_MM: Vec3 = Vec3::new(0.0, -1440.0, 0.0);
/// The left elbow and wrist. Cloth within this radius of the bone between them is the sleeve.
const FOREARM_MM: [Vec3; 2] = [Vec3::new(313.0, -342.0, -155.0), Vec3::new(431.0, -446.0, 8.0)];
const SLEEVE_RADIUS_M: f32 = 0.09;
/// Collars and straps are eased away from this point, which is under the neck.
const CHEST_MM: Vec3 = Vec3::new(0.0, -200.0, -135.0);
/// The middle of the neck. An edge is a collar's within the first distance of it, and not beyond the second.
const NECK_MM: Vec3 = Vec3::new(0.0, -100.0, -140.0);
const COLLAR_M: [f32; 2] = [0.09, 0.11];
/// Edges are rounded down to this far below the nose.
const ROUNDED_ABOVE_M: f32 = 0.33;
/// The edge of cloth is turned in by this much, so that it does not look like paper.
const HEM_THICKNESS_M: f32 = 0.0025;

/// A garment, ready to be fitted to a shape.
pub struct Worn {
    pub piece: Piece,
    texture: Arc<PackedImage>,
    pub normal_map: Option<Arc<PackedImage>>,
    /// The figure's vertices that the pack says it covers.
    pub hides: Vec<u32>,
    /// The colour of what can be dyed, in linear RGB, and the share of that colour in each texel.
    dye: Option<(Vec3, Arc<Grid<u8>>)>,
}

impl Worn {
    pub fn texture(&self) -> Arc<RgbaImage> {
        self.texture.unpacked()
    }

    pub fn surface(&self, name: &str, shape: &[Vec3], cut_out: bool) -> Surface {
        Surface { name: name.into(), mesh: self.piece.on(shape), texture: self.texture(), cut_out }
    }

    /// The same garment, with part of its mesh.
    pub(super) fn with_piece(&self, piece: Piece) -> Self {
        Self {
            piece,
            texture: self.texture.clone(),
            normal_map: self.normal_map.clone(),
            hides: self.hides.clone(),
            dye: self.dye.clone(),
        }
    }

    /// Its texture, with what can be dyed in another linear colour.
    pub fn dyed_texture(&self, dye: Vec3) -> Arc<RgbaImage> {
        let Some((own, shares)) = &self.dye else { return self.texture() };
        let mut texture = Arc::unwrap_or_clone(self.texture());
        let texels =
            texture.as_chunks_mut().0.par_iter_mut().zip(&shares[..]).with_min_len(1 << 14);
        texels.for_each(|([r, g, b, _], share)| {
            let share = f32::from(*share) / 255.0;
            let rest = colour::linear_from_srgb([*r, *g, *b]) - own * share;
            [*r, *g, *b] = colour::srgb_from_linear(rest.max(Vec3::ZERO) + dye * share);
        });
        Arc::new(texture)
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
        let load =
            |name: &Option<String>| name.as_ref().map(|name| self.pack.texture(name)).transpose();
        // One piece for each fabric, or one in all.
        let (pieces, texture, folds, hides) = match &garment.made_of {
            GarmentSource::Pack { proxy, texture, folds } => {
                let proxy = self.pack.proxy(proxy)?;
                (
                    panels::of(&proxy, garment, self.rest()),
                    load(texture)?,
                    load(folds)?,
                    proxy.hides,
                )
            }
            GarmentSource::Loft(loft) => {
                (vec![self.lofted(loft)], Some(loft.texture()), None, Vec::new())
            }
        };
        let mut pieces =
            Vec::from_iter(pieces.into_iter().map(|piece| self.styled(piece, garment)));
        let cloth =
            (!garment.fabrics.is_empty()).then(|| self.paint(&mut pieces, garment, folds.as_ref()));
        let mut piece = Piece::default();
        for part in pieces {
            piece.append(part);
        }
        let Some(Cloth { albedo, normal_map, dye_shares }) = cloth else {
            let texture = PackedImage::new(&texture.unwrap_or_else(|| RgbaImage::new(1, 1))).into();
            return Ok(Worn { piece, texture, normal_map: None, hides, dye: None });
        };
        if let Some(rounded_mm) = garment.rounded_mm {
            piece.round_edges(
                self.rest(),
                self.nose_tip().y - ROUNDED_ABOVE_M,
                rounded_mm / 1000.0,
            );
        }
        // An edge that is tucked in must face outward, to be found under what covers it.
        let waist_m = garment.above_mm.map_or(f32::MIN, |mm| self.place(Vec3::Y * mm).y + WAIST_M);
        piece.turn_edges_in(
            self.rest(),
            |point| point.y > waist_m,
            |point, normal| self.hem(garment, point, normal),
        );
        let dyed = garment.fabrics.iter().find(|fabric| fabric.dyed);
        Ok(Worn {
            piece,
            texture: PackedImage::new(&albedo).into(),
            normal_map: Some(PackedImage::new(&normal_map).into()),
            hides,
            dye: dyed.map(|fabric| (colour::linear_from_srgb(fabric.srgb), Arc::new(dye_shares))),
        })
    }

    /// From a point of an open edge to where the cloth that is turned in there ends.
    fn hem(&self, garment: &Garment, point: Vec3, normal: Vec3) -> Vec3 {
        let plain = -normal * HEM_THICKNESS_M;
        garment.collar_lining_mm.map_or(plain, |lining_mm| {
            let (inward, distance_m) = (self.place(NECK_MM) - point).normalize_and_length();
            let lining = (inward.with_y(0.0) + Vec3::NEG_Y).normalize() * lining_mm / 1000.0;
            plain.lerp(lining, smoothstep(COLLAR_M[1], COLLAR_M[0], distance_m))
        })
    }

    /// Cuts, shortens, eases and mirrors a piece as its garment says.
    fn styled(&self, mut piece: Piece, garment: &Garment) -> Piece {
        if let Some(above_mm) = garment.above_mm {
            let points = piece.points.on(self.rest());
            piece = piece.only(|vertex| points[vertex].y > self.place(Vec3::Y * above_mm).y);
        }
        if let Some(between_mm) = garment.between_mm {
            let [low_m, high_m] = between_mm.map(|mm| self.place(Vec3::Y * mm).y);
            let to_level_m = |point: &Vec3| Vec3::Y * (point.y.min(high_m).max(low_m) - point.y);
            let points = piece.points.on(self.rest());
            piece = piece.without(|triangle| {
                triangle.iter().all(|&vertex| to_level_m(&points[vertex as usize]) != Vec3::ZERO)
            });
            // The corners that are left beyond a cut move onto it, which makes the edge level.
            let points = piece.points.on(self.rest());
            piece.points = piece.points.pinned(points.iter().map(to_level_m).enumerate());
        }
        let styled = piece.on(self.rest());
        if let Some(shortened_mm) = garment.shortened_mm {
            let hem_m = self.place(ANKLE_MM).y;
            let lift = |point: &Vec3| {
                Vec3::Y * shortened_mm / 1000.0
                    * (1.0 - (point.y - hem_m) / SHORTENED_OVER_M).max(0.0)
            };
            piece.points = piece.points.pinned(styled.positions.iter().map(lift).enumerate());
        }
        if let Some(raised_mm) = garment.cuffs_raised_mm {
            let raise = |point: &Vec3| {
                let side = Vec3::new(point.x.signum(), 1.0, 1.0);
                let [elbow_m, wrist_m] = FOREARM_MM.map(|end_mm| self.place(end_mm * side));
                let (along, length_m) = (wrist_m - elbow_m).normalize_and_length();
                let share = ((point - elbow_m).dot(along) / length_m).clamp(0.0, 1.0);
                let is_sleeve = point.distance(elbow_m.lerp(wrist_m, share)) < SLEEVE_RADIUS_M;
                -along * share * f32::from(is_sleeve) * raised_mm / 1000.0
            };
            piece.points = piece.points.pinned(styled.positions.iter().map(raise).enumerate());
        }
        if let Some(eased_mm) = garment.eased_mm {
            let ease = |point: &Vec3| {
                let (outward, distance_m) = (point - self.place(CHEST_MM)).normalize_and_length();
                outward * eased_mm / 1000.0
                    * smoothstep(0.24, 0.17, distance_m)
                    * smoothstep(-0.2, 0.3, outward.y)
            };
            piece.points = piece.points.pinned(styled.positions.iter().map(ease).enumerate());
        }
        for &Smoothing { at_mm, within_mm, over_mm } in &garment.smoothed {
            let share = |point: Vec3| {
                let distance_mm = 1000.0 * point.with_x(point.x.abs()).distance(self.place(at_mm));
                smoothstep(within_mm, 0.4 * within_mm, distance_mm)
            };
            piece.points = piece.points.smoothed(self.rest(), over_mm / 1000.0, share);
        }
        if let Some(region) = garment.fits {
            piece.points = self.attached_to(region, &styled.positions);
            if garment.mirrored {
                let mirror = Vec3::new(-1.0, 1.0, 1.0);
                let other = Vec::from_iter(styled.positions.iter().map(|point| point * mirror));
                let triangles = piece.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
                let points =
                    self.attached_to(Region { at_mm: region.at_mm * mirror, ..region }, &other);
                piece.append(Piece { points, uvs: piece.uvs.clone(), triangles });
            }
        }
        piece
    }

    /// Spreads the pieces' texture coordinates over a whole picture, and paints it.
    fn paint(&self, pieces: &mut [Piece], garment: &Garment, folds: Option<&RgbaImage>) -> Cloth {
        let mut whole = Mesh::default();
        for (piece, fabric) in pieces.iter_mut().zip(&garment.fabrics) {
            piece.uvs.iter_mut().for_each(|uv| *uv *= fabric.magnified.unwrap_or(1.0));
            whole.append(&piece.on(self.rest()));
        }
        let (layout, packed_uvs) = UvLayout::of(&whole);
        for (uv, packed) in pieces.iter_mut().flat_map(|piece| &mut piece.uvs).zip(packed_uvs) {
            *uv = packed;
        }
        let from_nose = |piece: &Piece| {
            let mut mesh = piece.on(self.rest());
            mesh.transform(Affine3A::from_translation(-self.nose_tip()));
            mesh
        };
        let slope = |uv: Vec2| {
            folds.and_then(|folds| Some((folds, layout.original(uv)?))).map_or(
                Vec2::ZERO,
                |(folds, uv)| {
                    let at = uv * glam::UVec2::from(folds.dimensions()).as_vec2() - 0.5;
                    2.0 * colour::sample_stored(folds, at).truncate().truncate() - 1.0
                },
            )
        };
        let fabrics = Vec::from_iter(garment.fabrics.iter().zip(pieces.iter().map(from_nose)));
        ClothPainter { fabrics: &fabrics, folds: &slope, print: garment.print.as_deref() }.run()
    }

    /// Points that move and stretch as a region of the skin does.
    pub fn attached_to(&self, region: Region, points: &[Vec3]) -> Points {
        /// More add nothing but time.
        const SAMPLES: usize = 48;
        let rest = self.rest();
        let middle = self.place(region.at_mm);
        let mut skin = self.skin_vertices();
        skin.retain(|&vertex| rest[vertex as usize].distance(middle) < region.within_mm / 1000.0);
        let skin =
            Vec::from_iter(skin.iter().copied().step_by(skin.len().div_ceil(SAMPLES).max(1)));
        Points::carried(rest, &skin, points)
    }
}
