//! A model of the hall's light: soft ambient light, and a few coloured lamps that cast shadows and
//! make highlights.
//!
//! It is fitted in the colour camera's space, where the lamps stay still. The lamps are distant,
//! and light that bounces from one part of the face to another is not modelled.

use glam::{Mat3A, Vec2, Vec3, Vec3A};

use crate::mesh::lanes::{Simd, SimdBase, Vec3x8, f32x8, vectorised};

/// A key light, a fill light and the booth's screen.
pub const LAMPS: usize = 3;
/// The numbers that describe the light. See [`Lighting::new`].
pub const PARAMETERS: usize = FIRST_LAMP + LAMPS * PER_LAMP;
pub const AMBIENT: usize = 0;
pub const AMBIENT_SLOPE: usize = 3;
pub const SPECULAR: usize = 6;
pub const ROUGHNESS: usize = 9;
pub const FIRST_LAMP: usize = 10;
pub const PER_LAMP: usize = 6;
/// A lamp's parameters begin with its colour.
pub const LAMP_DIRECTION: usize = 3;
pub const LAMP_SHADOW: usize = 5;

/// The light on a face. Its unit is free, because a brighter light on darker skin looks the same.
///
/// A value that each lamp has is stored as a vector, with one component for each lamp.
#[derive(Clone, Copy, Debug)]
pub struct Lighting {
    ambient: Vec3A,
    /// The ambient light is multiplied by `ambient_slope.dot(normal) + ambient_offset`.
    ambient_slope: Vec3A,
    ambient_offset: f32,
    /// Each row is the unit direction to a lamp.
    directions: Mat3A,
    /// Each column is the colour of a lamp.
    colours: Mat3A,
    /// The share of each lamp's light that a shadow takes away. It is under one for a broad lamp.
    shadows: Vec3A,
    /// The skin's specular reflectance at the peak of a highlight.
    specular: Vec3A,
    /// The square of the GGX distribution's alpha.
    alpha_squared: f32,
}

/// Eight points of skin, as they are seen.
#[derive(Clone, Copy)]
pub struct SurfacePoints<S: Simd> {
    pub normal: Vec3x8<S>,
    /// The unit direction to the camera.
    pub to_camera: Vec3x8<S>,
    /// For each lamp, from 0 in the open to 1 in the shadow of another part of the face.
    pub occlusion: Vec3x8<S>,
}

/// The light on eight points. The camera sees `albedo * diffuse + specular`. The rest is of the green
/// channel, which stands for the luminance.
#[derive(Clone, Copy)]
pub struct Shading<S: Simd> {
    pub diffuse: Vec3x8<S>,
    pub specular: Vec3x8<S>,
    /// The diffuse light that comes or goes if the edge of a shadow is a little elsewhere.
    pub penumbra: f32x8<S>,
    /// The derivatives with respect to the normal.
    pub diffuse_gradient: Vec3x8<S>,
    pub specular_gradient: Vec3x8<S>,
}

impl<S: Simd> Shading<S> {
    /// What the camera sees of skin that has this albedo.
    #[inline(always)]
    pub fn seen(&self, albedo: Vec3A) -> Vec3x8<S> {
        self.diffuse * Vec3::from(albedo) + self.specular
    }
}

impl Lighting {
    /// Reads the parameters at the indices above. Colours and the roughness are logarithms, a
    /// direction is a stereographic projection about the direction to the camera, and a shadow is a
    /// logit. So every value is valid.
    pub fn new(parameters: &[f32]) -> Self {
        let colour = |parameters: &[f32]| Vec3A::from_slice(parameters).exp();
        let lamps: [&[f32]; LAMPS] =
            std::array::from_fn(|lamp| &parameters[FIRST_LAMP + lamp * PER_LAMP..]);
        let directions = lamps.map(|lamp| {
            let flat = Vec2::from_slice(&lamp[LAMP_DIRECTION..]);
            flat.extend(flat.length_squared() / 4.0 - 1.0).normalize().to_array()
        });
        let ambient_slope = Vec3A::from_slice(&parameters[AMBIENT_SLOPE..]);
        Self {
            ambient: colour(&parameters[AMBIENT..]),
            ambient_slope,
            ambient_offset: 1.0 + ambient_slope.z,
            directions: Mat3A::from_cols_array_2d(&directions).transpose(),
            colours: Mat3A::from_cols_array_2d(&lamps.map(|lamp| colour(lamp).to_array())),
            shadows: lamps.map(|lamp| (1.0 + (-lamp[LAMP_SHADOW]).exp()).recip()).into(),
            specular: colour(&parameters[SPECULAR..]),
            alpha_squared: (4.0 * parameters[ROUGHNESS]).exp().min(1.0),
        }
    }

    /// The same light, for normals in another space.
    pub fn rotated(&self, this_from_other: Mat3A) -> Self {
        Self {
            ambient_slope: this_from_other.transpose() * self.ambient_slope,
            directions: self.directions * this_from_other,
            ..*self
        }
    }

    /// Changes the unit, so that the diffuse light on skin that faces the camera is `gain`.
    /// Highlights are multiplied by `gain` too.
    pub fn exposed(&self, gain: Vec3A) -> Self {
        let frontal = self.frontal();
        Self {
            ambient: self.ambient * gain / frontal,
            colours: Mat3A::from_diagonal((gain / frontal).into()) * self.colours,
            specular: self.specular * frontal,
            ..*self
        }
    }

    /// The unit direction to each lamp.
    pub fn lamp_directions(&self) -> [Vec3; LAMPS] {
        std::array::from_fn(|lamp| self.directions.row(lamp).into())
    }

    /// The diffuse light on skin that faces the camera.
    pub fn frontal(&self) -> Vec3A {
        self.diffuse(Vec3::NEG_Z)
    }

    /// The diffuse light on skin that is in no shadow.
    fn diffuse(&self, normal: Vec3) -> Vec3A {
        vectorised!(simd => {
            let (normal, occlusion) = (Vec3x8::splat(simd, normal), Vec3x8::splat(simd, Vec3::ZERO));
            self.shade(&SurfacePoints { normal, to_camera: normal, occlusion }).diffuse.lane(0).into()
        })
    }

    /// The most diffuse light on any side of a face, over the least. The sides are the front, and
    /// those that turn from it by 45° to the left, to the right, up and down.
    pub fn ratio(&self) -> f32 {
        let sides = [Vec2::ZERO, Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]
            .map(|side| self.diffuse(side.extend(-1.0).normalize()).y);
        sides.into_iter().fold(0.0, f32::max) / sides.into_iter().fold(f32::MAX, f32::min)
    }

    /// Lambert's law and a GGX highlight. It is inlined, so a caller pays only for what it reads.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, points: &SurfacePoints<S>) -> Shading<S> {
        /// The ambient light is never less than this share of what it is toward the camera.
        const MIN_AMBIENT: f32 = 0.2;
        /// A lamp fades in over this range of the cosine, so that its highlight has no edge.
        const HORIZON: f32 = 0.125;
        let &SurfacePoints { normal, to_camera, occlusion } = points;
        let simd = normal.x.simd;
        let (one, shadows) = (Vec3x8::splat(simd, Vec3::ONE), Vec3x8::splat(simd, self.shadows));
        let ambient =
            (normal.dot(Vec3::from(self.ambient_slope)) + self.ambient_offset).max(MIN_AMBIENT);
        let cosines = normal.multiplied(&self.directions).at_least(0.0);
        let visible = one - shadows * occlusion;
        let risen = visible * (cosines * HORIZON.recip()).at_most(1.0);

        // `halves` is the normal's dot product with the sum of the directions to lamp and camera.
        let halves = cosines + normal.dot(to_camera);
        let per_length_squared = (to_camera.multiplied(&self.directions) * 2.0 + 2.0).recip();
        let half_cosines_squared = (halves * halves * per_length_squared).at_most(1.0);
        let per_spread = (half_cosines_squared * (self.alpha_squared - 1.0) + 1.0).recip();
        let d_ggx = risen * per_spread * per_spread * (self.alpha_squared * self.alpha_squared);

        let greens = Vec3::from(self.colours.row(1));
        let lobe_slopes = d_ggx
            * per_spread
            * halves
            * per_length_squared
            * (greens * 4.0 * (1.0 - self.alpha_squared) * self.specular.y);
        let to_lamps = self.directions.transpose();
        Shading {
            diffuse: Vec3x8::splat(simd, self.ambient) * ambient
                + (visible * cosines).multiplied(&self.colours),
            specular: d_ggx.multiplied(&self.colours) * Vec3::from(self.specular),
            penumbra: (shadows * cosines * occlusion * (one - occlusion)).dot(4.0 * greens),
            diffuse_gradient: (risen * greens).multiplied(&to_lamps)
                + Vec3::from(self.ambient_slope * self.ambient.y),
            specular_gradient: lobe_slopes.multiplied(&to_lamps)
                + to_camera * (lobe_slopes.x + lobe_slopes.y + lobe_slopes.z),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_are_those_of_the_shading_in_any_space() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut parameters: [f32; PARAMETERS] = std::array::from_fn(|_| 0.6 * rng.f32() - 0.3);
        parameters[ROUGHNESS] = -0.6;
        let turn = Mat3A::from_rotation_y(0.4);
        let lighting = Lighting::new(&parameters).exposed(Vec3A::splat(2.0)).rotated(turn);
        let towards = turn.transpose() * Vec3::NEG_Z;
        let normal = (towards + Vec3::new(0.3, 0.2, 0.0)).normalize();
        let step = 1e-3 * normal.any_orthonormal_vector();
        let [diffuse, specular] = vectorised!(simd => {
            let shading = lighting.shade(&SurfacePoints {
                normal: Vec3x8::from_fn(simd, |lane| [normal, normal + step, towards][lane % 3]),
                to_camera: Vec3x8::splat(simd, towards),
                occlusion: Vec3x8::splat(simd, Vec3::ZERO),
            });
            assert!(shading.diffuse.lane(2).abs_diff_eq(Vec3::splat(2.0), 1e-5));
            [(shading.diffuse, shading.diffuse_gradient), (shading.specular, shading.specular_gradient)]
                .map(|(light, gradient)| (light.y[1] - light.y[0]) / gradient.lane(0).dot(step))
        });
        assert!(
            (diffuse - 1.0).abs() < 0.02 && (specular - 1.0).abs() < 0.02,
            "{diffuse} {specular}"
        );
    }
}
