//! Everything that `shaders/blend.wgsl` reads, bound for one visitor.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3, Vec4};
use wgpu::AddressMode;
use wgpu::BindingResource::{Sampler, TextureView};

use super::Tones;
use super::maps::ArtistMaps;
use super::project::ScanMaps;
use crate::character::Eyeball;
use crate::character::adjustments::Adjustments;
use crate::gpu::{Gpu, Slot};
use crate::mesh::colour::luminance;
use crate::mesh::quat_from_degrees;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BlendUniform {
    map_from_figure: [Mat4; 3],
    tones: [Vec4; 2],
    measured_tone: Vec4,
    beard: Vec4,
    grade: Mat4,
    eyeballs: [Vec4; 2],
    strength: f32,
    stubble: f32,
    padding: [f32; 2],
}

/// The scan's maps and the artist's, with the sliders' values.
#[derive(Clone)]
pub struct Blend {
    pub group: wgpu::BindGroup,
}

impl Blend {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        use Slot::{Sampler, Texture, TextureArray, Uniform};
        gpu.layout(
            "face blend",
            &[
                Uniform,
                TextureArray,
                TextureArray,
                Texture,
                Texture,
                Texture,
                Texture,
                Sampler,
                Sampler,
            ],
        )
    }

    pub fn new(
        gpu: &Gpu,
        scan: &ScanMaps,
        artist: &ArtistMaps,
        measured: &Tones,
        eyeballs: [Eyeball; 2],
        adjustments: &Adjustments,
    ) -> Self {
        let tones = adjusted(*measured, adjustments);
        let face = BlendUniform {
            map_from_figure: scan
                .map_from_figure
                .map(|map| map * alignment(adjustments, scan.nose_tip).inverse()),
            beard: tones.beard,
            grade: Mat4::from_mat3(grade(adjustments)),
            eyeballs: eyeballs.map(|ball| ball.centre.extend(ball.radius_m)),
            strength: adjustments.get("blend"),
            stubble: tones.stubble,
            padding: [0.0; 2],
            tones: tones.skin.map(|tone| tone.extend(1.0)),
            measured_tone: measured.skin[0].extend(1.0),
        };
        let uniform = gpu.uniform("face blend", &face);
        let ArtistMaps { control, feature, detail, transfer } = artist;
        let maps =
            [&scan.displacement, &scan.colour, control, feature, detail, transfer].map(TextureView);
        let samplers =
            [AddressMode::ClampToEdge, AddressMode::Repeat].map(|edges| gpu.sampler(edges));
        let resources = [uniform.as_entire_binding()]
            .into_iter()
            .chain(maps)
            .chain(samplers.iter().map(Sampler));
        Self { group: gpu.bind("face blend", &Self::layout(gpu), resources) }
    }
}

/// The measured tones, graded as the face is, and then changed by their own sliders.
pub fn adjusted(mut tones: Tones, adjustments: &Adjustments) -> Tones {
    let sliders = [["tone_lightness", "tone_warmth"], ["flush_lightness", "flush_warmth"]];
    for (tone, names) in tones.skin.iter_mut().zip(sliders) {
        let [lightness, warmth] = names.map(|name| adjustments.get(name));
        let gain = lightness * Vec3::new(warmth, 1.0, warmth.recip());
        *tone = (grade(adjustments) * *tone * gain).max(Vec3::ZERO);
    }
    tones
}

/// Moves the scan about its nose tip.
fn alignment(adjustments: &Adjustments, nose_tip: Vec3) -> Mat4 {
    let degrees = ["yaw_deg", "pitch_deg", "roll_deg"].map(|name| adjustments.get(name));
    Mat4::from_scale_rotation_translation(
        Vec3::splat(adjustments.get("scale")),
        quat_from_degrees(degrees),
        nose_tip + Vec3::Z * adjustments.get("depth_mm") / 1000.0,
    ) * Mat4::from_translation(-nose_tip)
}

/// Hue turns a colour about the line of greys, and saturation moves it off that line.
fn grade(adjustments: &Adjustments) -> Mat3 {
    let [hue_deg, saturation, lightness] =
        ["hue_deg", "saturation", "lightness"].map(|name| adjustments.get(name));
    let [red, green, blue] =
        Vec3::AXES.map(|primary| Vec3::splat(luminance(primary)).lerp(primary, saturation));
    Mat3::from_axis_angle(Vec3::ONE.normalize(), hue_deg.to_radians())
        * Mat3::from_cols(red, green, blue)
        * lightness
}
