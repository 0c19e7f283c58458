// Hair cards: Kajiya and Kay's model with Scheuermann's two shifted
// highlights. The first is white, from the surface of a strand. The second has passed through it.

// Toward the crown, which is behind the top of the head.
const UP = vec3f(0.0, 0.9, -0.436);
const FIRST_SHIFT = 0.08;
const SECOND_SHIFT = -0.16;

fn albedo_uv(surface: Surface) -> vec2f {
    return surface.uv;
}

fn strand_highlight(along: vec3f, halfway: vec3f, width: f32) -> f32 {
    let off = dot(along, halfway) / width;
    let falloff = 1.0 / (1.0 + off * off);
    return falloff * falloff;
}

fn shade(surface: Surface, albedo: vec3f) -> vec3f {
    // Brighter strands stand further out, which breaks the highlights up.
    let brightness = sqrt(albedo.g);
    let shift = 0.25 * (brightness - 0.3);
    // The cards' own directions jump from one card to the next, so the strands are taken to hang.
    let along = normalize(UP - surface.normal * dot(surface.normal, UP));
    let first = normalize(along + surface.normal * (FIRST_SHIFT + shift));
    let second = normalize(along + surface.normal * (SECOND_SHIFT + shift));
    let width = surface.roughness * surface.roughness;
    // Even the darkest hair reflects at its surface.
    let reflectance = material.specular * (0.5 + 3.0 * brightness) * saturate(14.0 * brightness);
    var colour = diffuse_environment(surface, albedo + 0.25 * reflectance);
    for (var i = 0; i < 4; i++) {
        let light = frame.lights[i];
        let halfway = normalize(light.direction + surface.to_eye);
        let facing = soft_lambert(dot(surface.normal, light.direction), material.scatter + 0.5 * light.radius_rad);
        let highlights = reflectance * strand_highlight(first, halfway, width)
            + material.sheen * albedo * strand_highlight(second, halfway, 2.0 * width);
        colour += light.colour * surface.visibility[i] * facing * (albedo + highlights);
    }
    return colour;
}
