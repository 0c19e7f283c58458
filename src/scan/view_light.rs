//! The light on the face in one view, with the shadows that the face casts on itself.
//!
//! No model puts a highlight or the edge of a shadow in exactly the right place. So these lower the
//! trust in a view, and other views, in which they lie elsewhere, are preferred.

use glam::{IVec2, UVec2, Vec3};

use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::lighting::{LAMPS, Lighting, Shading, SurfacePoints};
use super::optical_flow::{FlowImage, FlowWeights, Level};
use super::projection;
use super::unwrap::UnwrappedView;
use crate::mesh::Grid;
use crate::mesh::lanes::{self, *};

/// Shadows are soft, so they are traced at every second node of every second row.
const SHADOW_SIZE: UVec2 = UVec2::splat(projection::SIZE.x / 2);
/// The diffuse light is taken to be at least this share of what it is toward the camera. Dividing by
/// less would only amplify noise.
const MIN_DIFFUSE: f32 = 0.25;
/// A highlight or a penumbra with this share of the diffuse light halves the trust.
const HALF_TRUST_SHARE: f32 = 0.25;

/// The light of one view, in the head's frame. Albedo is in the unit of the portrait: it is the
/// colour that the portrait would show on matt skin that faces the camera.
pub struct ViewLight {
    lighting: Lighting,
    /// The occlusion of each lamp.
    occlusions: [Grid<f32>; LAMPS],
    /// The camera's position.
    pub camera: Vec3,
    /// The green channel of the skin's usual albedo.
    pub tone: f32,
}

/// The light of one view as optical flow needs it, before the shape is known well.
pub struct ViewShading {
    /// What the light multiplies the luminance of usual skin by.
    factors: Grid<f32>,
    /// The view's weights, lowered where those factors may be wrong.
    weights: FlowWeights,
}

impl ViewLight {
    /// Traces the shadows of `lighting`, which is in the colour camera's space.
    pub fn new(
        lighting: &Lighting,
        tone: f32,
        height_field: &RadialHeightField,
        view: &ColourView,
        unwrapped: &UnwrappedView,
    ) -> Self {
        let projection = view.projection();
        let lighting = lighting.rotated(projection.colour_from_head.matrix3);
        let occlusions = vectorised!(simd => {
            trace_shadows(simd, lighting.lamp_directions(), height_field, &unwrapped.weights)
        });
        Self {
            lighting,
            occlusions: occlusions.map(|occlusions| occlusions.blurred(1)),
            camera: projection.camera(),
            tone,
        }
    }

    /// The light at the group of nodes from `first` on, which have these positions and normals.
    #[inline(always)]
    pub fn at<S: Simd>(&self, first: usize, position: Vec3x8<S>, normal: Vec3x8<S>) -> Shading<S> {
        let (simd, at, [a, b, c]) = (normal.x.simd, projection::place_of(first), &self.occlusions);
        let shading = self.lighting.shade(&SurfacePoints {
            normal,
            to_camera: (Vec3x8::splat(simd, self.camera) - position).normalize(),
            occlusion: Vec3x8 {
                x: doubled(simd, a, at),
                y: doubled(simd, b, at),
                z: doubled(simd, c, at),
            },
        });
        Shading { diffuse: shading.diffuse.at_least(MIN_DIFFUSE), ..shading }
    }

    /// From 0 in a highlight or on the edge of a shadow, to 1 in plain light.
    #[inline(always)]
    pub fn trust<S: Simd>(&self, shading: &Shading<S>) -> f32x8<S> {
        let doubtful = shading.specular.y * self.tone.recip() + shading.penumbra;
        1.0 / (1.0 + lanes::square(doubtful / (shading.diffuse.y * HALF_TRUST_SHARE)))
    }
}

impl ViewShading {
    /// Shades the face with these `normals`, which should be smooth, for these `levels` of flow.
    pub fn new(
        light: &ViewLight,
        height_field: &RadialHeightField,
        normals: &Grid<Vec3>,
        unwrapped: &UnwrappedView,
        levels: &[Level],
    ) -> Self {
        /// Light that changes by this share from node to node halves the weight. What is left of it
        /// would be followed as if it were a mark on the skin, and would flatten the nose.
        const STEEP_SLOPE: f32 = 0.033;
        let mut factors = Grid::filled(projection::SIZE, 1.0);
        let mut weights = unwrapped.weights.clone();
        vectorised!(simd => {
            for &first in &unwrapped.seen_groups {
                let position = Vec3x8::load(simd, &height_field.points[first..]);
                let shading = light.at(first, position, Vec3x8::load(simd, &normals[first..]));
                let weight = lanes::load(simd, &weights[first..]);
                let factor = shading.diffuse.y + shading.specular.y * light.tone.recip();
                lanes::store(weight.simd_gt(0.0).select(factor, f32x8::splat(simd, 1.0)), &mut factors[first..]);
                lanes::store(weight * light.trust(&shading).sqrt(), &mut weights[first..]);
            }
            for &first in &unwrapped.seen_groups {
                let gradient = factors.gradient_lanes(simd, projection::place_of(first));
                let slope = gradient * (STEEP_SLOPE.recip() / lanes::load(simd, &factors[first..]));
                let weight = lanes::load(simd, &weights[first..]) / (1.0 + slope.length_squared());
                lanes::store(weight, &mut weights[first..]);
            }
        });
        Self { factors, weights: FlowWeights::new(weights, levels) }
    }

    /// A view's luminance with the light taken out.
    pub fn flow_image(&self, unwrapped: &UnwrappedView) -> FlowImage<'_> {
        let luminance = unwrapped.greens.zip(&self.factors, |green, factor| green / factor);
        FlowImage { luminance, weights: &self.weights }
    }
}

/// The occlusion of each lamp, at the nodes that have a weight.
#[inline(always)]
fn trace_shadows<S: Simd>(
    simd: S,
    [a, b, c]: [Vec3; LAMPS],
    height_field: &RadialHeightField,
    weights: &Grid<f32>,
) -> [Grid<f32>; LAMPS] {
    let to_lamps = [Vec3x8::splat(simd, a), Vec3x8::splat(simd, b), Vec3x8::splat(simd, c)];
    let mut planes = [(); LAMPS].map(|()| Grid::filled(SHADOW_SIZE, 0.0));
    for cell in (0..planes[0].len()).step_by(LANES) {
        let at = 2 * planes[0].place_of(cell);
        let first = at.y as usize * projection::WIDTH + at.x as usize;
        let is_seen = f32x8::from_fn(simd, |lane| weights[first + 2 * lane]).simd_gt(0.0);
        if is_seen.any_true() {
            let point = Vec3x8::from_fn(simd, |lane| height_field.points[first + 2 * lane]);
            let normal = Vec3x8::from_fn(simd, |lane| height_field.normals[first + 2 * lane]);
            let Vec3x8 { x, y, z } = occlusion(height_field, point, normal, to_lamps);
            for (plane, occlusion) in planes.iter_mut().zip([x, y, z]) {
                lanes::store(lanes::only(is_seen, occlusion), &mut plane[cell..]);
            }
        }
    }
    planes
}

/// How far each lamp is hidden from points of the face, from 0 to 1.
#[inline(always)]
pub fn occlusion<S: Simd>(
    height_field: &RadialHeightField,
    point: Vec3x8<S>,
    normal: Vec3x8<S>,
    to_lamps: [Vec3x8<S>; LAMPS],
) -> Vec3x8<S> {
    /// A lamp that is further below the node's horizon than this cosine needs no ray.
    const BELOW_HORIZON: f32 = -0.1;
    let mut occlusions = [f32x8::splat(point.x.simd, 1.0); LAMPS];
    for (occlusion, to_lamp) in occlusions.iter_mut().zip(to_lamps) {
        let is_risen = normal.dot(to_lamp).simd_gt(BELOW_HORIZON);
        if is_risen.any_true() {
            *occlusion = is_risen.select(height_field.occlusion(point, to_lamp), *occlusion);
        }
    }
    let [x, y, z] = occlusions;
    Vec3x8 { x, y, z }
}

/// Samples a grid of half the size bilinearly, for the group of nodes from `first` on.
#[inline(always)]
fn doubled<S: Simd>(simd: S, coarse: &Grid<f32>, first: IVec2) -> f32x8<S> {
    let rows = coarse.row_lanes(simd, first / 2) + coarse.row_lanes(simd, (first + IVec2::Y) / 2);
    rows.zip_low((rows + rows.shift_elements_left::<1>(0.0)) * 0.5) * 0.5
}
