// Draws the scan orthographically into one layer of the displacement and colour maps.

@group(0) @binding(0) var<uniform> map_from_figure: mat4x4f;
@group(0) @binding(1) var scan_texture: texture_2d<f32>;
@group(0) @binding(2) var scan_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
    @location(2) trust: f32,
    @location(3) height_m: f32,
    @location(4) gain: vec3f,
}

struct Maps {
    // The height toward the viewer, how far it can be trusted, and the normal across and up.
    @location(0) displacement: vec4f,
    // In sRGB. Alpha is 1 wherever the scan is.
    @location(1) colour: vec4f,
}

@vertex
fn place(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) trust: f32,
    @location(4) gain: vec3f,
) -> Varyings {
    let in_map = (map_from_figure * vec4f(position, 1.0)).xyz;
    let clip = vec4f(in_map.xy / MAP_REACH_M, 0.5 - in_map.z / (4.0 * MAP_REACH_M), 1.0);
    return Varyings(clip, (map_from_figure * vec4f(normal, 0.0)).xyz, uv, trust, in_map.z, gain);
}

@fragment
fn record(in: Varyings) -> Maps {
    // An edited scan may be inside out; the side that is seen is the outside.
    let normal = normalize(in.normal) * sign(in.normal.z);
    // The gain has been raised to sRGB's power, so the colour need not be decoded.
    let colour = (textureSample(scan_texture, scan_sampler, in.uv).rgb + 0.055) * in.gain - 0.055;
    return Maps(vec4f(in.height_m, in.trust, normal.xy), vec4f(colour, 1.0));
}
