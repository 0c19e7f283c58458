// The terms that the shading models share. Each model's file defines `shade`, which returns the light
// that leaves a point toward the eye, and `albedo_uv`, which says where its albedo is looked up.

// A point of a mesh. Its directions are unit vectors.
struct Surface {
    uv: vec2f,
    // Without any normal map.
    normal: vec3f,
    tangent: vec3f,
    bitangent: vec3f,
    to_eye: vec3f,
    // The share of each of the frame's lights that reaches it.
    visibility: vec4f,
    // The environment's light, less what is occluded, and the share that is not.
    ambient: vec3f,
    openness: f32,
    roughness: f32,
    // The share of its reflection that it has. The roots of the hair have none of the skin's.
    shine: f32,
    // From 0 to 1: how much light shines through it, as through an ear.
    thinness: f32,
    // The slopes of the normal map, and of the pores or the weave. The cheap tier has neither.
    folds: vec2f,
    detail: vec2f,
    // The share by which the albedo is darker here than around.
    grain: f32,
}

// The normal, tilted by a slope in tangent space.
fn tilted(surface: Surface, slope: vec2f) -> vec3f {
    return normalize(surface.normal + surface.tangent * slope.x + surface.bitangent * slope.y);
}

fn pow5(x: f32) -> f32 {
    return x * x * x * x * x;
}

fn f_schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
    return f0 + (1.0 - f0) * pow5(1.0 - v_dot_h);
}

fn d_ggx(alpha: f32, n_dot_h: f32) -> f32 {
    let k = alpha / (1.0 + n_dot_h * n_dot_h * (alpha * alpha - 1.0));
    return k * k / PI;
}

// Hammon's approximation of the height-correlated Smith term, with the BRDF's denominator.
fn v_smith(alpha: f32, n_dot_v: f32, n_dot_l: f32) -> f32 {
    return 0.5 / max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha), 1e-3);
}

// The highlight of a light, for a light of colour one. A larger light widens it.
fn specular_ggx(normal: vec3f, to_eye: vec3f, light: Light, roughness: f32, f0: vec3f) -> vec3f {
    let halfway = normalize(light.direction + to_eye);
    let n_dot_l = saturate(dot(normal, light.direction));
    let alpha = length(vec2f(roughness * roughness, 0.35 * light.radius_rad));
    let lobe = d_ggx(alpha, saturate(dot(normal, halfway))) * v_smith(alpha, saturate(dot(normal, to_eye)), n_dot_l);
    return f_schlick(f0, saturate(dot(to_eye, halfway))) * (PI * lobe * n_dot_l);
}

// The environment's reflection. Rough surfaces reflect less at grazing angles. What hides the sky is lit,
// and is reflected too. That gain is fitted to a path tracer's pictures of dark skin.
fn specular_environment(surface: Surface, normal: vec3f, f0: vec3f) -> vec3f {
    let gloss = 1.0 - surface.roughness;
    let gain = 1.8 + 3.5 * surface.openness * (1.0 - surface.openness);
    let fresnel = f0 * gain + max(vec3f(gloss * gloss) - f0, vec3f()) * pow5(1.0 - saturate(dot(normal, surface.to_eye)));
    let mirrored = reflect(-surface.to_eye, normal);
    let h = &frame.harmonics;
    let radiance = h[0] + 1.5 * (h[1] * mirrored.x + h[2] * mirrored.y + h[3] * mirrored.z);
    return fresnel * max(radiance.rgb, vec3f()) * surface.openness;
}

// The cosine of Lambert's law with its corner rounded over `width` on each side, for each of red, green
// and blue. It stands for Penner's pre-integrated scattering, and for the size of the light.
fn soft_lambert(n_dot_l: f32, width: vec3f) -> vec3f {
    let within = clamp(n_dot_l + width, vec3f(), 2.0 * width);
    return max(within * within / (4.0 * width), vec3f(n_dot_l));
}

// The ambient light that is reflected. A crease gets back some of what it loses, in its own colour.
fn diffuse_environment(surface: Surface, albedo: vec3f) -> vec3f {
    return albedo * surface.ambient * (1.0 + 1.2 * albedo * (1.0 - surface.openness));
}
