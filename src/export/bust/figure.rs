//! The upper part of an avatar as shapes that have a thickness.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::base::{self, Base};
use super::block::{Bins, Block};
use super::lock::{Section, Segment};
use super::sheet::Sheet;
use super::{hair, relief};
use crate::avatar::{Animator, Avatar, Part, Role};
use crate::mesh::{Aabb, Surface, centroid, colour, nearest};

/// The thinnest that anything free-standing is printed. It is three lines of a common nozzle.
const WALL_MM: f32 = 1.2;
/// Cloth is at least this thick, to reach the filling.
const CLOTH_M: f32 = 0.005;
/// The radius of the thinnest part of a pair of glasses.
const WIRE_RADIUS_M: f32 = 0.001;
/// Glasses are joined to skin that is this near.
const LONGEST_STRUT_M: f32 = 0.004;
/// The figure is kept down to this height, which is under all that the cut leaves.
pub const LOWEST_M: f32 = base::CHEST_M - 0.01;

pub struct Figure {
    pub sheets: Vec<Sheet>,
    pub segments: Vec<Segment>,
    pub base: Base,
}

/// A figure, sorted into the blocks of one lattice.
pub struct BinnedFigure<'a> {
    figure: &'a Figure,
    /// For each sheet.
    triangles: Vec<Bins>,
    segments: Bins,
}

impl Figure {
    /// The avatar stands as every show begins, with the face that was scanned. `height_mm` decides how
    /// much its thin parts are thickened.
    pub fn of(avatar: &Arc<Avatar>, height_mm: f32) -> Self {
        let mut animator = Animator::at(avatar.clone(), 0.0);
        (animator.idle_weight, animator.show_face_weight) = (0.0, 0.0);
        animator.seek(0.0);
        let [left, right] = shoulders(&animator);
        let bust_from_model = Affine3A::from_scale(Vec3::splat(avatar.scale.recip()))
            * Affine3A::from_translation(-left.midpoint(right));
        let mut surfaces = animator.surfaces();
        surfaces.iter_mut().for_each(|surface| surface.mesh.transform(bust_from_model));
        let points_of = |wanted: fn(Role) -> bool| {
            let parts =
                avatar.parts.iter().zip(&surfaces).filter(move |(part, _)| wanted(part.role));
            parts.flat_map(|(_, surface)| surface.mesh.positions.iter().copied())
        };

        let top_m = Aabb::around(points_of(|_| true)).high.y;
        let wall_m = WALL_MM / height_mm * (top_m - base::FLOOR_M);
        let face_from_bust = Affine3A::from_scale(Vec3::splat(avatar.scale.recip()))
            * (bust_from_model * animator.model_from_face()).inverse();
        let eyes =
            points_of(|role| role == Role::Eyes).map(|at| face_from_bust.transform_point3(at));
        let eye_m = centroid(eyes.map(|point| point.with_x(point.x.abs())));
        let sheet = |(part, surface): (&Part, &Surface)| {
            let mut sheet = thickened(part, surface, wall_m)?;
            sheet.relief_m = match part.role {
                Role::Head => {
                    Some(relief::of_head(surface, eye_m, |at| face_from_bust.transform_point3(at)))
                }
                Role::Eyes => Some(relief::of_eyes()),
                Role::Clothes | Role::Headwear => Some(relief::of_cloth(&surface.texture)),
                _ => None,
            };
            sheet.keep_above(LOWEST_M - CLOTH_M);
            Some(sheet)
        };
        let sheets = avatar.parts.par_iter().zip(&surfaces).filter_map(sheet).collect();

        let skin = Vec::from_iter(points_of(|role| role == Role::Head));
        let mut segments = Vec::new();
        for (part, surface) in avatar.parts.iter().zip(&surfaces) {
            if let Some(layout) = &part.strips {
                segments.extend(hair::sculpt(surface, layout, wall_m));
            } else if part.role == Role::Glasses {
                segments.extend(struts(surface, &skin, wall_m));
            }
        }
        segments.retain(|segment| segment.ends.iter().any(|end| end.centre.y > LOWEST_M));
        Self { sheets, segments, base: Base::under(left.distance(right) / avatar.scale) }
    }

    /// Everything that is drawn at this size of voxel.
    pub fn bounds(&self, voxel_m: f32) -> Aabb {
        let sheets = self.sheets.iter().flat_map(|sheet| sheet.bounds(voxel_m));
        let all = sheets.chain(self.segments.iter().map(|segment| segment.bounds(voxel_m)));
        Aabb::around(all.flat_map(|bounds| [bounds.low, bounds.high]))
    }

    pub fn binned(&self, voxel_m: f32) -> BinnedFigure<'_> {
        let bin = |sheet: &Sheet| Bins::new(sheet.bounds(voxel_m), voxel_m);
        BinnedFigure {
            figure: self,
            triangles: self.sheets.par_iter().map(bin).collect(),
            segments: Bins::new(self.segments.iter().map(|one| one.bounds(voxel_m)), voxel_m),
        }
    }
}

impl BinnedFigure<'_> {
    /// Adds every shape to a block.
    pub fn draw(&self, block: &mut Block) {
        for &segment in self.segments.of(block) {
            self.figure.segments[segment as usize].draw(block);
        }
        for (sheet, triangles) in self.figure.sheets.iter().zip(&self.triangles) {
            sheet.draw(triangles.of(block), block);
        }
    }
}

/// The left shoulder joint and the right, as they are posed.
fn shoulders(animator: &Animator) -> [Vec3; 2] {
    let bones = animator.avatar().bones();
    ["LeftArm", "RightArm"].map(|name| {
        let named = bones.iter().zip(animator.palette()).filter(|(bone, _)| bone.name == name);
        centroid(named.map(|(bone, posed)| posed.transform_point3(bone.rest_m)))
    })
}

/// Returns `None` for hair, for what is inside the head or too fine to print, and for what is cut off.
fn thickened(part: &Part, surface: &Surface, wall_m: f32) -> Option<Sheet> {
    if part.strips.is_some() || surface.mesh.positions.iter().all(|point| point.y < LOWEST_M) {
        return None;
    }
    let (mesh, texture) = (surface.mesh.clone(), surface.texture.clone());
    match part.role {
        Role::Interior | Role::Lashes | Role::Brows => None,
        Role::Head | Role::Body | Role::Eyes => Some(Sheet::exact(mesh, texture)),
        Role::Clothes | Role::Headwear => {
            let thickness_m = wall_m.max(CLOTH_M);
            Some(Sheet::thickened(mesh, texture, thickness_m, thickness_m))
        }
        Role::Glasses | Role::Accessory | Role::Hair => {
            let thickness_m = wall_m.max(3.0 * WIRE_RADIUS_M);
            Some(Sheet::thickened(mesh, texture, thickness_m, thickness_m / 2.0 + WIRE_RADIUS_M))
        }
    }
}

/// Joins glasses to the skin wherever they nearly touch it: on the nose, and along the arms.
fn struts(glasses: &Surface, skin: &[Vec3], wall_m: f32) -> Vec<Segment> {
    let colour = colour::mean_albedo(&glasses.texture);
    let strut = |&point: &Vec3| {
        let on_skin = skin[nearest(skin, point)?];
        // It ends under the skin, so that its round end does not show.
        let ends = [point, on_skin].map(|centre| Section::round(centre, wall_m / 2.0));
        (point.distance(on_skin) < LONGEST_STRUT_M).then_some(Segment {
            ends,
            groove_depth_m: 0.0,
            colour,
        })
    };
    glasses.mesh.positions.par_iter().filter_map(strut).collect()
}
