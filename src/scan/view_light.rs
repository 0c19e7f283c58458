//! The light on the face in one view, with the shadows that the face casts on itself.
//!
//! No model puts a highlight or the edge of a shadow in exactly the right place. So these lower the
//! trust in a view, and other views, in which they lie elsewhere, are preferred.

use glam::{IVec2, Vec2, Vec3, Vec3A};

use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::lighting::{LAMPS, Lighting, Shading, SurfacePoint};
use super::optical_flow::FlowImage;
use super::projection;
use super::unwrap::UnwrappedView;
use crate::mesh::Grid;

/// Shadows are soft, so they are traced on a grid this many times coarser.
const SHADOW_SPACING: u32 = 2;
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
    occlusions: Grid<Vec3A>,
    /// The camera's position.
    pub camera: Vec3A,
    /// The green channel of the skin's usual albedo.
    pub tone: f32,
}

/// The light of one view as optical flow needs it, before the shape is known well.
pub struct ViewShading {
    /// What the light multiplies the luminance of usual skin by.
    factors: Grid<f32>,
    /// The view's weights, lowered where those factors may be wrong.
    weights: Grid<f32>,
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
        let to_lamps = lighting.lamp_directions();
        let occlusions = Grid::from_fn(projection::SIZE / SHADOW_SPACING, |at| {
            let at = at * SHADOW_SPACING as i32;
            if unwrapped.weights.at(at) > 0.0 {
                occlusion(height_field, at, &to_lamps)
            } else {
                Vec3A::ZERO
            }
        });
        Self {
            lighting,
            occlusions: occlusions.blurred(1),
            camera: projection.camera().into(),
            tone,
        }
    }

    /// The light at a node that has this position and normal.
    #[inline(always)]
    pub fn at(&self, at: IVec2, position: Vec3, normal: Vec3A) -> Shading {
        let shading = self.lighting.shade(&SurfacePoint {
            normal,
            to_camera: (self.camera - Vec3A::from(position)).normalize(),
            occlusion: self.occlusions.sample(at.as_vec2() / SHADOW_SPACING as f32),
        });
        Shading { diffuse: shading.diffuse.max(Vec3A::splat(MIN_DIFFUSE)), ..shading }
    }

    /// From 0 in a highlight or on the edge of a shadow, to 1 in plain light.
    #[inline(always)]
    pub fn trust(&self, shading: &Shading) -> f32 {
        let doubtful = shading.specular.y / self.tone + shading.penumbra;
        (1.0 + (doubtful / (shading.diffuse.y * HALF_TRUST_SHARE)).powi(2)).recip()
    }
}

impl ViewShading {
    /// Shades the face with these `normals`, which should be smooth.
    pub fn new(
        light: &ViewLight,
        height_field: &RadialHeightField,
        normals: &Grid<Vec3A>,
        unwrapped: &UnwrappedView,
    ) -> Self {
        /// Light that changes by this share from node to node halves the weight. What is left of it
        /// would be followed as if it were a mark on the skin, and would flatten the nose.
        const STEEP_SLOPE: f32 = 0.033;
        let shaded = Grid::from_fn(projection::SIZE, |at| match unwrapped.weights.at(at) {
            0.0 => Vec2::X,
            weight => {
                let shading = light.at(at, height_field.points.at(at), normals.at(at));
                let factor = shading.diffuse.y + shading.specular.y / light.tone;
                Vec2::new(factor, weight * light.trust(&shading).sqrt())
            }
        });
        let factors = shaded.map(|node| node.x);
        let weights = Grid::from_fn(projection::SIZE, |at| match shaded.at(at).y {
            0.0 => 0.0,
            weight => {
                weight
                    / (1.0
                        + (factors.gradient(at) / (factors.at(at) * STEEP_SLOPE)).length_squared())
            }
        });
        Self { factors, weights }
    }

    /// A view's luminance with the light taken out.
    pub fn flow_image(&self, unwrapped: &UnwrappedView) -> FlowImage<'_> {
        let luminance = unwrapped.colours.zip(&self.factors, |colour, factor| colour.y / factor);
        FlowImage { luminance, weights: &self.weights }
    }
}

/// How far each lamp is hidden from a node, from 0 to 1.
pub fn occlusion(height_field: &RadialHeightField, at: IVec2, to_lamps: &[Vec3; LAMPS]) -> Vec3A {
    /// A lamp that is further below the node's horizon than this cosine needs no ray.
    const BELOW_HORIZON: f32 = -0.1;
    let (point, normal) = (height_field.points.at(at), height_field.normals.at(at));
    Vec3A::from_array(to_lamps.map(|to_lamp| {
        if normal.dot(to_lamp) > BELOW_HORIZON {
            height_field.occlusion(point, to_lamp)
        } else {
            1.0
        }
    }))
}
