// A wet eye. The mesh is a ball with its texture laid on from the front, and the depth of the iris behind
// the cornea is made here. Lengths are shares of the ball's radius.

// As in `character/eyes.rs`.
const IRIS_RADIUS = 0.41;
// How far the iris is behind the middle of the cornea, over the eye's index of refraction.
const IRIS_DEPTH = 0.13;
// How much more tightly the cornea reflects than its mesh curves.
const CORNEA_BULGE = 0.3;
// How much brighter the lower part of a dark iris is.
const IRIS_CAUSTIC = 0.35;
// A true catchlight would be lost at the size of a screen, so it is this much brighter.
const CATCHLIGHT_GAIN = 3.5;
// It is drawn as if its light were lower, by this factor, or the lid of a narrow eye would hide it.
const CATCHLIGHT_HEIGHT = 0.45;
// The fill is large and low, and at full strength its reflection would cloud a dark iris.
const FILL_CATCHLIGHT = 0.2;
// So would the whole of the environment's.
const ENVIRONMENT_SHARE = 0.5;

fn from_pupil(uv: vec2f) -> vec2f {
    return (uv - 0.5) * vec2f(2.0, -2.0);
}

fn albedo_uv(surface: Surface) -> vec2f {
    let place = from_pupil(surface.uv) / IRIS_RADIUS;
    let depth = IRIS_DEPTH * saturate(1.0 - dot(place, place));
    let to_eye = vec2f(dot(surface.to_eye, surface.tangent), dot(surface.to_eye, surface.bitangent));
    return surface.uv - (to_eye + from_pupil(surface.uv)) * depth * vec2f(0.5, -0.5);
}

fn shade(surface: Surface, unshaded: vec3f) -> vec3f {
    // The upper lid and its lashes shade the top of the eye, however the eye has turned under them.
    let under_lid = 1.0 - 0.5 * smoothstep(0.0, 0.35, surface.normal.y);
    let place = from_pupil(surface.uv);
    let on_cornea = 1.0 - smoothstep(0.9 * IRIS_RADIUS, 1.15 * IRIS_RADIUS, length(place));
    // The cornea gathers the light from above on the lower part of the iris. A pale one would glow.
    let gathered = on_cornea * smoothstep(-0.3, 0.6, -place.y / IRIS_RADIUS) * (1.0 - smoothstep(0.03, 0.12, unshaded.g));
    let albedo = unshaded * under_lid * (1.0 + IRIS_CAUSTIC * gathered);
    let wet = tilted(surface, place * CORNEA_BULGE * on_cornea);
    // The iris is a shallow bowl, so it is brightest on the side away from the light.
    let under = tilted(surface, place * -2.8 * on_cornea);
    let mirrored = reflect(-surface.to_eye, wet);
    let f0 = vec3f(material.specular);
    var colour = albedo * surface.ambient + ENVIRONMENT_SHARE * specular_environment(surface, wet, f0);
    // The rim lights are behind the head.
    for (var i = 0; i < 2; i++) {
        let light = frame.lights[i];
        let seen = mix(0.7, 1.0, surface.visibility[i]);
        let diffuse = albedo * soft_lambert(dot(under, light.direction), material.scatter);
        let lowered = normalize(light.direction * vec3f(1.0, CATCHLIGHT_HEIGHT, 1.0));
        let off = distance(mirrored, lowered) / light.radius_rad;
        let catchlight = (1.0 - smoothstep(0.7, 1.05, off)) * CATCHLIGHT_GAIN * material.specular / (light.radius_rad * light.radius_rad);
        colour += light.colour * seen * (diffuse + catchlight * select(1.0, FILL_CATCHLIGHT, i == 1));
    }
    return colour;
}
