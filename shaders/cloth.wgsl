// Cloth, and other opaque things: folds from a normal map, a weave, a GGX highlight and a sheen.

fn albedo_uv(surface: Surface) -> vec2f {
    return surface.uv;
}

fn shade(surface: Surface, albedo: vec3f) -> vec3f {
    let normal = tilted(surface, surface.folds + surface.detail);
    let f0 = mix(vec3f(material.specular), albedo, material.metallic);
    // Fibres that stand out catch the light where the cloth is seen edge-on.
    let grazing = 1.0 - saturate(dot(normal, surface.to_eye));
    let sheen = material.sheen * grazing * grazing * grazing * sqrt(albedo);
    let matte = albedo * (1.0 - material.metallic) + sheen;
    var colour = diffuse_environment(surface, matte) + specular_environment(surface, normal, f0);
    for (var i = 0; i < 4; i++) {
        let light = frame.lights[i];
        let diffuse = matte * soft_lambert(dot(normal, light.direction), material.scatter + 0.5 * light.radius_rad);
        colour += light.colour * surface.visibility[i] * (diffuse + specular_ggx(normal, surface.to_eye, light, surface.roughness, f0));
    }
    return colour;
}
