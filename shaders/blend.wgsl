// Face mapping for one point of the head: its displacement, and its colour.
//
// The scan is stored as three orthographic pictures, from the front and from each side. A point takes
// from each in proportion to how squarely that one sees it, so nothing is stretched.

const VIEWS = 3;
// A map whose surface is further than this from a point is showing something else.
const SAME_SURFACE_M = 0.006;
const SALLOWNESS_TAKEN = 0.75;
// The width of a speck of stubble, and the gain that makes the noise as strong as the grain that was measured.
const STUBBLE_M = 0.0016;
const STUBBLE_CONTRAST = 3.5;
const DETAIL_REPEATS = vec2f(9.0, 5.0);

struct Face {
    map_from_figure: array<mat4x4f, VIEWS>,
    // The two skin tones, in linear RGB.
    tones: array<vec4f, 2>,
    // The first of them as it was measured, before any slider.
    measured_tone: vec4f,
    // The colour of a beard, and how full it is.
    beard: vec4f,
    // The change of hue, saturation and lightness.
    grade: mat4x4f,
    // The centre and the radius of each.
    eyeballs: array<vec4f, 2>,
    // From 0, which shows none of the scan's colour, to 1.
    strength: f32,
    // As in `Tones`.
    stubble: f32,
}

@group(1) @binding(0) var<uniform> face: Face;
@group(1) @binding(1) var displacement_maps: texture_2d_array<f32>;
@group(1) @binding(2) var colour_maps: texture_2d_array<f32>;
@group(1) @binding(3) var control_map: texture_2d<f32>;
@group(1) @binding(4) var feature_map: texture_2d<f32>;
@group(1) @binding(5) var mottle_map: texture_2d<f32>;
@group(1) @binding(6) var transfer_map: texture_2d<f32>;
@group(1) @binding(7) var clamped: sampler;
@group(1) @binding(8) var tiled: sampler;

// What one map holds in line with a point.
struct Sample {
    // In sRGB, which is quicker to filter than to decode four times.
    colour: vec3f,
    // From the point to the scan.
    offset: vec3f,
    // From 0 where the map is empty, or at the scan's border, to 1.
    trust: f32,
    // This map's weight among the three.
    weight: f32,
}

// Unless the offset must be exact, the nearest texel of displacement will do.
fn sample_map(view: i32, position: vec3f, normal: vec3f, is_exact: bool) -> Sample {
    let map_from_figure = face.map_from_figure[view];
    let in_map = (map_from_figure * vec4f(position, 1.0)).xyz;
    let uv = 0.5 + vec2f(0.5, -0.5) * in_map.xy / MAP_REACH_M;
    let colour = textureSampleLevel(colour_maps, clamped, uv, view, 0.0);
    let covered = max(colour.a, 1e-4);
    var stored: vec4f;
    if is_exact {
        stored = textureSampleLevel(displacement_maps, clamped, uv, view, 0.0) / covered;
    } else {
        let size = vec2f(textureDimensions(displacement_maps));
        stored = textureLoad(displacement_maps, vec2i(clamp(uv * size, vec2f(), size - 1.0)), view, 0);
    }

    let toward_viewer = transpose(map_from_figure)[2].xyz;
    let scan_facing = sqrt(max(1.0 - dot(stored.zw, stored.zw), 0.0));
    let facing = min(scan_facing, max(dot(normal, toward_viewer), 0.0));
    let gap_m = stored.x - in_map.z;
    let near = 1.0 - smoothstep(0.5 * SAME_SURFACE_M, 1.5 * SAME_SURFACE_M, abs(gap_m) * facing);
    let unhidden = 1.0 - smoothstep(SAME_SURFACE_M, 3.0 * SAME_SURFACE_M, abs(gap_m));
    let trust = stored.y * colour.a;
    let squareness = facing * facing;
    return Sample(colour.rgb / covered, toward_viewer * gap_m, trust, squareness * squareness * near * unhidden * trust);
}

// From a point of the head to the scan.
fn displacement(position: vec3f, normal: vec3f, uv: vec2f) -> vec3f {
    var offset = vec3f();
    var weight = 0.0;
    var trust = 0.0;
    for (var view = 0; view < VIEWS; view++) {
        let sample = sample_map(view, position, normal, true);
        offset += sample.offset * sample.weight;
        trust += sample.trust * sample.weight;
        weight += sample.weight;
    }
    // A fold that no map looks into, such as a nostril, stays where the landmarks put it.
    let total = weight + 0.01;
    let control = textureSampleLevel(control_map, clamped, uv, 0.0).r;
    return offset / total * control * trust / total;
}

// Smooth noise from -1 to 1, which changes over a distance of one.
fn value_noise(point: vec3f) -> f32 {
    let cell = floor(point);
    let within = smoothstep(vec3f(), vec3f(1.0), point - cell);
    let corners = dot(cell, vec3f(1.0, 57.0, 113.0)) + vec4f(0.0, 1.0, 57.0, 58.0);
    let four = mix(scrambled(corners), scrambled(corners + 113.0), within.z);
    let two = mix(four.xy, four.zw, within.y);
    return 2.0 * mix(two.x, two.y, within.x) - 1.0;
}

// From 0 to 1, for each whole number.
fn scrambled(numbers: vec4f) -> vec4f {
    let mixed = bitcast<vec4u>(vec4i(numbers)) * 0x9e3779b9u;
    return vec4f(((mixed ^ (mixed >> vec4u(15u))) * 0x85ebca6bu) >> vec4u(16u)) / 65535.0;
}

// The head's own skin. Half grey is neutral in the feature and detail maps.
fn own_skin(position: vec3f, uv: vec2f) -> vec3f {
    let transfer = textureSample(transfer_map, clamped, uv);
    let skin = mix(face.tones[0].rgb, face.tones[1].rgb, transfer.r);
    let tone = mix(skin, face.beard.rgb, transfer.g * face.beard.a * face.strength);
    let feature = 2.0 * textureSample(feature_map, clamped, uv).r;
    // The scan's stubble goes on under the jaw. It darkens as much as it lightens, so it invents no beard.
    let stubble = 1.0 + STUBBLE_CONTRAST * face.stubble * face.strength * transfer.g * value_noise(position / STUBBLE_M);
    return tone * stubble * feature * 2.0 * textureSample(mottle_map, tiled, uv * DETAIL_REPEATS).r;
}

fn linear_from_srgb(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb < vec3f(0.04045));
}

// The scan's eyes are never exactly where the head's are, so their whites may fall on the edges of the lids.
fn without_eye_white(colour: vec3f, position: vec3f) -> vec3f {
    let from_ball_m = min(distance(position, face.eyeballs[0].xyz), distance(position, face.eyeballs[1].xyz)) - face.eyeballs[0].w;
    return mix(min(colour, 1.1 * max(face.tones[0].rgb, face.tones[1].rgb)), colour, smoothstep(0.004, 0.008, from_ball_m));
}

// Skin differs from its own tone by being redder, or darker and warmer. What is a little greener, yellower or
// bluer than that comes mostly from the hall's lamps and the camera, and looks ill. Paint differs by far more,
// and stays.
fn without_sallowness(colour: vec3f) -> vec3f {
    let ratio = log((colour + 0.002) / (face.measured_tone.rgb + 0.002));
    let redness = ratio.r - ratio.g;
    let yellowness = ratio.g - ratio.b;
    let green = max(-redness, 0.0);
    let yellow = max(yellowness - 0.4 * max(redness, 0.0), 0.0);
    let blue = max(-yellowness, 0.0);
    // A camera's false colour is strongest in shadows, and yellow paint is not dark.
    let is_paint = smoothstep(0.7, 1.3, green + blue + yellow * smoothstep(-0.4, 0.0, ratio.g));
    // These keep the luminance nearly the same.
    let change = green * vec3f(0.7, -0.3, -0.3) + (yellow - blue) * vec3f(-0.05, -0.05, 0.95);
    return colour * exp(SALLOWNESS_TAKEN * (1.0 - is_paint) * change);
}

// The linear colour of a point that has been displaced.
fn blended_colour(position: vec3f, normal: vec3f, uv: vec2f) -> vec3f {
    let own = own_skin(position, uv);
    let control = textureSample(control_map, clamped, uv);
    if control.g == 0.0 {
        return own;
    }
    var colour = vec3f();
    var weight = 1e-9;
    var trust = 0.0;
    // The front and the nearer side. The far side would add next to nothing.
    let side = select(2, 1, normal.x > 0.0);
    for (var view = 0; view <= side; view += side) {
        let sample = sample_map(view, position, normal, false);
        // Within a fold the front's colour is right: the dark of a nostril, the line of the lips.
        let share = sample.weight + select(0.0, 0.002 * sample.trust, view == 0);
        colour += sample.colour * share;
        trust += sample.trust * share;
        weight += share;
    }
    colour = without_sallowness(linear_from_srgb(colour / weight));
    let graded = mix(colour, max((face.grade * vec4f(colour, 0.0)).rgb, vec3f()), control.b);
    return mix(own, without_eye_white(graded, position), face.strength * control.g * trust / weight);
}
