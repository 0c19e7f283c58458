// How a character appears out of a blank figure: colour spreads from the nose, and hair grows out of
// the head. It follows material.wgsl.

// As `RevealEffect` numbers them.
const COLOUR_EFFECT = 1u;
const HAIR_EFFECT = 2u;
// The blank figure's albedo is no skin's.
const BLANK_ALBEDO = vec3f(0.24, 0.2, 0.56);
// The front of the colour glows, over this width to each side.
const FRONT_RADIANCE = vec3f(0.1, 0.75, 0.55);
const FRONT_M = 0.014;

// Draws a point in toward the middle of the head, so that it stays within a sphere that grows.
fn grown(position: vec3f) -> vec3f {
    let outward = position - frame.reveal.head_middle.xyz;
    let curvature = frame.reveal.curvatures[material.reveal_effect];
    let squared = dot(outward, outward) * curvature * curvature;
    return position - outward * (1.0 - inverseSqrt(sqrt(1.0 + squared * squared)));
}

// The front's radiance at a point, and from 0 to 1 how blank it still is. Where skin has a `gloss` below
// zero, the roots of the hair are painted on it, and they show once that has grown.
fn blankness(position: vec3f, gloss: f32) -> vec4f {
    let roots = select(0.0, saturate(-gloss), frame.reveal.curvatures[HAIR_EFFECT] == 0.0);
    let beyond = (distance(position, frame.reveal.nose) - frame.reveal.colour_radius) / FRONT_M;
    let front = saturate(1.0 - abs(beyond));
    let blank = vec4f(FRONT_RADIANCE * front * front, smoothstep(-1.0, 1.0, beyond) * (1.0 - roots));
    return select(vec4f(), blank, material.reveal_effect == COLOUR_EFFECT);
}
