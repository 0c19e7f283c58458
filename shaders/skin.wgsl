// Skin: light scatters under it, red the furthest, and its oil reflects in two lobes.

// The roughness of the narrow lobe over that of the wide one, and its share of the reflection.
const NARROW_LOBE = 0.68;
const NARROW_SHARE = 0.25;
// The colour of light that has passed through blood.
const TRANSMITTED = vec3f(0.26, 0.08, 0.05);
// How much of each colour the pigment of the grain takes.
const PIGMENT = vec3f(0.75, 1.1, 1.15);
// Fresnel's law makes a rim light look like sweat. A photographer would use powder.
const RIM_SPECULAR = 0.2;

fn albedo_uv(surface: Surface) -> vec2f {
    return surface.uv;
}

fn shade(surface: Surface, even: vec3f) -> vec3f {
    let albedo = even * (1.0 - surface.grain * PIGMENT);
    // Scattering hides the pores from the diffuse light, so they show mostly in the reflection.
    let oily = tilted(surface, surface.detail);
    let under = tilted(surface, 0.25 * surface.detail);
    let f0 = vec3f(material.specular);
    // At a graze, skin mirrors the nose or the body beside it. The sky would draw a line down the cheek, or
    // along the jaw like a seam.
    let graze = 1.0 - smoothstep(0.15, 0.6, dot(surface.normal, surface.to_eye));
    let sheen = surface.shine * (1.0 - graze * mix(0.8, 0.5, smoothstep(-0.5, -0.1, surface.normal.y)));
    var colour = diffuse_environment(surface, albedo) + specular_environment(surface, oily, f0) * sheen;
    // The lights are wide, so a crease hides most of each. A glint between the lips would look like a tooth.
    let glint = sheen * smoothstep(0.3, 0.7, surface.openness);
    for (var i = 0; i < 4; i++) {
        let light = frame.lights[i];
        let seen = surface.visibility[i];
        let n_dot_l = dot(under, light.direction);
        let penumbra = seen + 1.6 * (material.scatter - material.scatter.b) * seen * (1.0 - seen);
        let diffuse = soft_lambert(n_dot_l, material.scatter + 0.5 * light.radius_rad) * penumbra;
        let through = TRANSMITTED * surface.thinness * saturate(0.4 - n_dot_l) * saturate(0.3 - dot(light.direction, surface.to_eye));
        let wide = specular_ggx(oily, surface.to_eye, light, surface.roughness, f0);
        let specular = mix(wide, specular_ggx(oily, surface.to_eye, light, NARROW_LOBE * surface.roughness, f0), NARROW_SHARE);
        colour += light.colour * (albedo * (diffuse + through) + specular * glint * seen * select(1.0, RIM_SPECULAR, i > 1));
    }
    return colour;
}
