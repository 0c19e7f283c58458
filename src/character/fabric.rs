//! Paints a garment's cloth: flat colours, seams, hems, stitches, painted marks and a print.
//!
//! The pack's own textures are small photographs. Only their folds are used, as a normal map.

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use image::RgbaImage;
use serde::Deserialize;

use super::uv_layout::welded_within_panels;
use crate::mesh::{Grid, Mesh, colour, interpolate, raster, smoothstep, topology};

/// Texels are this small, unless the texture would have too many.
const TEXEL_M: f32 = 0.0004;
const MAX_TEXELS: f32 = 1_000_000.0;
/// What is all below this height is in no close-up, and has fewer.
const CLOSE_UP_M: f32 = -0.4;
const MAX_DISTANT_TEXELS: f32 = 450_000.0;
const MAX_SIDE_PX: f32 = 2048.0;
/// Seams and hems are looked for within this distance.
const EDGE_REACH_M: f32 = 0.06;
/// A seam's groove: half its width, and its depth.
const GROOVE_M: Vec2 = Vec2::new(0.003, 0.0012);
/// How far the stitches are from a seam, and from a hem with no trim.
const SEAM_STITCH_M: f32 = 0.006;
const HEM_STITCH_M: f32 = 0.016;
const STITCH_WIDTH_M: f32 = 0.0014;

/// Some panels of a garment, and their colours. `assets/outfits.toml` explains each field.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fabric {
    #[serde(default)]
    pub panels: Vec<usize>,
    pub srgb: [u8; 3],
    #[serde(default)]
    pub dyed: bool,
    pub magnified: Option<f32>,
    #[serde(default)]
    seamless: bool,
    thread: Option<[u8; 3]>,
    trim: Option<Trim>,
    #[serde(default)]
    marks: Vec<Mark>,
    print: Option<PrintArea>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Trim {
    width_mm: f32,
    srgb: [u8; 3],
}

/// A stroke with round ends, as it is seen from the front.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Mark {
    from_mm: Vec2,
    to_mm: Option<Vec2>,
    radius_mm: f32,
    end_radius_mm: Option<f32>,
    srgb: Option<[u8; 3]>,
    #[serde(default)]
    raised_mm: f32,
    #[serde(default)]
    all_round: bool,
    #[serde(default)]
    mirrored: bool,
    /// How many there are, and how far each is below the last.
    repeat: Option<(u32, f32)>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct PrintArea {
    at_mm: Vec2,
    side_mm: f32,
    /// The width of a painted square over its height, once it is worn. The picture is painted to undo that.
    worn_aspect: f32,
}

/// A garment's textures.
pub struct Cloth {
    pub albedo: RgbaImage,
    pub normal_map: RgbaImage,
    /// How much of its fabric's own colour each texel holds, from 0 to 255, where that can be dyed.
    pub dye_shares: Grid<u8>,
}

/// What is painted, and with what.
pub struct ClothPainter<'a> {
    /// Each mesh is in metres from the nose tip. Together their texture coordinates fill the picture.
    pub fabrics: &'a [(&'a Fabric, Mesh)],
    /// The slope of the folds at a texture coordinate.
    pub folds: &'a (dyn Fn(Vec2) -> Vec2 + Sync),
    pub print: Option<&'a RgbaImage>,
}

/// A point of the cloth.
struct ClothPoint {
    place_mm: Vec3,
    /// From -1 at the back to 1 at the front.
    facing: f32,
    to_seam_m: f32,
    to_hem_m: f32,
    /// The side of a texel. Edges are as soft as this, or they would be jagged.
    texel_mm: f32,
}

impl ClothPoint {
    /// The share of the texel that a shape covers, if the point is this far inside it.
    fn coverage(&self, inside_mm: f32) -> f32 {
        smoothstep(-0.9 * self.texel_mm, 0.9 * self.texel_mm, inside_mm)
    }

    /// The strength of a line that is `off_m` away. One that is thinner than a texel is fainter instead.
    fn line(&self, off_m: f32, half_width_m: f32) -> f32 {
        let drawn_m = half_width_m.max(1.4 * self.texel_mm / 1000.0);
        smoothstep(drawn_m, 0.0, off_m.abs()) * half_width_m / drawn_m
    }
}

#[derive(Clone, Copy)]
struct Paint {
    colour: Vec3,
    dye_share: f32,
    height_m: f32,
}

impl ClothPainter<'_> {
    pub fn run(&self) -> Cloth {
        let mut whole = Mesh::default();
        for (_, mesh) in self.fabrics {
            whole.append(mesh);
        }
        let span_m = whole.texture_span_m();
        let is_distant = whole.positions.iter().all(|point| point.y < CLOSE_UP_M);
        let texels = if is_distant { MAX_DISTANT_TEXELS } else { MAX_TEXELS };
        let side_m = (span_m.element_product() / texels).sqrt().max(TEXEL_M);
        let size = (span_m / side_m).clamp(Vec2::splat(16.0), Vec2::splat(MAX_SIDE_PX)).as_uvec2();
        let texel_m = span_m / size.as_vec2();
        let mut albedo = Grid::filled(size, [0; 4]);
        let mut dye_shares = Grid::filled(size, [0; 4]);
        let mut heights_m = Grid::filled(size, f32::NAN);
        for (fabric, mesh) in self.fabrics {
            for_each_point(mesh, size, |texel, point| {
                let paint = fabric.paint(&point, self.print);
                albedo[texel] = colour::opaque(paint.colour);
                dye_shares[texel] = [(255.0 * paint.dye_share) as u8, 0, 0, u8::MAX];
                heights_m[texel] = paint.height_m;
            });
        }
        let normals = Grid::par_from_fn(size, |at| {
            // Outside the panels there is no height, and so no slope.
            let rise_m = |step: IVec2| heights_m.at(at + step) - heights_m.at(at - step);
            let slope = Vec2::new(-rise_m(IVec2::X), rise_m(IVec2::Y)) / (2.0 * texel_m);
            let folds = (self.folds)((at.as_vec2() + 0.5) / size.as_vec2());
            colour::normal_texel(folds + if slope.is_finite() { slope } else { Vec2::ZERO })
        });
        let (albedo, dye_shares) =
            rayon::join(|| colour::filled_in(albedo), || colour::filled_in(dye_shares));
        let dye_shares = Grid::new(size, dye_shares.pixels().map(|texel| texel[0]).collect());
        Cloth { albedo, normal_map: colour::picture(&normals), dye_shares }
    }
}

fn for_each_point(mesh: &Mesh, size: UVec2, mut visit: impl FnMut(usize, ClothPoint)) {
    let [to_seam_m, to_hem_m] = [welded_within_panels(mesh), topology::weld(&mesh.positions)]
        .map(|welded| topology::straight_distances_to_border(mesh, &welded, EDGE_REACH_M));
    let normals = mesh.normals();
    let texels_mm = texel_sides_mm(mesh, size);
    let attributes = Vec::from_iter(
        (0..normals.len())
            .map(|i| Vec4::new(normals[i].z, to_seam_m[i], to_hem_m[i], texels_mm[i])),
    );
    raster::cover(size, &mesh.texels(size), &mesh.triangles, |texel, fragment| {
        let place_mm = 1000.0 * interpolate(&mesh.positions, fragment.triangle, fragment.weights);
        let [facing, to_seam_m, to_hem_m, texel_mm] =
            interpolate(&attributes, fragment.triangle, fragment.weights).into();
        visit(texel, ClothPoint { place_mm, facing, to_seam_m, to_hem_m, texel_mm });
    });
}

/// The longer side of the texels at each vertex. The pack's layouts stretch them at collars and cuffs.
fn texel_sides_mm(mesh: &Mesh, size: UVec2) -> Vec<f32> {
    /// An edge that has no length in the texture says nothing about the texels round it.
    const LARGEST_MM: f32 = 5.0;
    let mut sides_mm = vec![0.0_f32; mesh.positions.len()];
    for &[a, b, c] in &mesh.triangles {
        for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|vertex| vertex as usize)) {
            let texels = ((mesh.uvs[to] - mesh.uvs[from]) * size.as_vec2()).length();
            let side_mm = 1000.0 * mesh.positions[to].distance(mesh.positions[from]) / texels;
            sides_mm[from] = sides_mm[from].max(side_mm.min(LARGEST_MM));
        }
    }
    sides_mm
}

impl Fabric {
    pub fn takes_print(&self) -> bool {
        self.print.is_some()
    }

    fn paint(&self, point: &ClothPoint, print: Option<&RgbaImage>) -> Paint {
        let colour = colour::linear_from_srgb(self.srgb);
        let mut paint = Paint { colour, dye_share: self.dyed.into(), height_m: 0.0 };
        if let Some(Trim { width_mm, srgb }) = self.trim {
            let within = point.coverage(width_mm - 1000.0 * point.to_hem_m);
            paint.cover(colour::linear_from_srgb(srgb), within);
        }
        if !self.seamless {
            self.add_seams(point, &mut paint);
        }
        match (self.print, print) {
            (Some(area), Some(picture)) => area.add(picture, point, &mut paint),
            _ => self.marks.iter().for_each(|mark| mark.add(point, &mut paint)),
        }
        paint
    }

    fn add_seams(&self, point: &ClothPoint, paint: &mut Paint) {
        let is_at_hem = point.to_hem_m < point.to_seam_m + 0.001;
        let hem_stitch_m = self.trim.map_or(HEM_STITCH_M, |trim| trim.width_mm / 1000.0 + 0.002);
        let groove = if is_at_hem { 0.0 } else { point.line(point.to_seam_m, GROOVE_M.x) };
        let along_seam = if is_at_hem {
            0.0
        } else {
            point.line(point.to_seam_m - SEAM_STITCH_M, STITCH_WIDTH_M)
        };
        let stitch = along_seam.max(point.line(point.to_hem_m - hem_stitch_m, STITCH_WIDTH_M));
        paint.height_m -= GROOVE_M.y * (groove + 0.25 * stitch);
        paint.darken(1.0 - 0.35 * groove);
        match self.thread {
            Some(srgb) => paint.cover(colour::linear_from_srgb(srgb), 0.6 * stitch),
            None => paint.darken(1.0 - 0.12 * stitch),
        }
    }
}

impl Mark {
    fn add(&self, point: &ClothPoint, paint: &mut Paint) {
        if !self.all_round && point.facing < -0.1 {
            return;
        }
        let mut place = point.place_mm.xy();
        if self.mirrored {
            place.x = place.x.abs();
        }
        if let Some((count, step_mm)) = self.repeat {
            let nearest = ((self.from_mm.y - place.y) / step_mm).round();
            place.y += step_mm * nearest.min(count as f32 - 1.0).max(0.0);
        }
        let stroke = self.to_mm.map_or(Vec2::ZERO, |to_mm| to_mm - self.from_mm);
        let along = ((place - self.from_mm).dot(stroke) / stroke.length_squared().max(1e-6))
            .clamp(0.0, 1.0);
        let radius_mm = self.radius_mm
            + (self.end_radius_mm.unwrap_or(self.radius_mm) - self.radius_mm) * along;
        let inside_mm = radius_mm - place.distance(self.from_mm + stroke * along);
        if inside_mm < -5.0 {
            return;
        }
        // What stands out casts a faint shadow round itself.
        paint.darken(1.0 - 0.3 * self.raised_mm.min(1.0) * smoothstep(2.5, 0.0, inside_mm.abs()));
        paint.height_m += self.raised_mm / 1000.0 * smoothstep(-1.0, 3.0, inside_mm);
        if let Some(srgb) = self.srgb {
            paint.cover(colour::linear_from_srgb(srgb), point.coverage(inside_mm));
        }
    }
}

impl PrintArea {
    /// The picture is fitted inside the square, whole.
    fn add(&self, picture: &RgbaImage, point: &ClothPoint, paint: &mut Paint) {
        let size = UVec2::from(picture.dimensions()).as_vec2();
        let stretch = Vec2::new(self.worn_aspect, self.worn_aspect.recip()).map(f32::sqrt);
        let size_mm = size * self.side_mm / size.max_element() / stretch;
        let uv = 0.5 + (point.place_mm.xy() - self.at_mm) / size_mm * Vec2::new(1.0, -1.0);
        if point.facing > 0.0 && uv.clamp(Vec2::ZERO, Vec2::ONE) == uv {
            let ink = colour::sample_texture(picture, uv);
            paint.cover(ink.truncate(), ink.w);
        }
    }
}

impl Paint {
    fn cover(&mut self, colour: Vec3, opacity: f32) {
        self.colour = self.colour.lerp(colour, opacity);
        self.dye_share *= 1.0 - opacity;
    }

    fn darken(&mut self, factor: f32) {
        self.colour *= factor;
        self.dye_share *= factor;
    }
}
