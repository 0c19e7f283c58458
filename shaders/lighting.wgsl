// The lighting terms that the shading models share. Each model's file defines `shade`.

// A point of a surface, in model space.
struct Surface {
    albedo: vec3f,
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    // From 0 in the key light's shadow to 1.
    key_visibility: f32,
}

fn surface_at(albedo: vec3f, position: vec3f, outward: vec3f) -> Surface {
    let normal = normalize(outward);
    return Surface(albedo, position, normal, normalize(frame.eye - position), key_visibility(position, normal, 1.0));
}

fn grazing(surface: Surface) -> f32 {
    return 1.0 - saturate(dot(surface.normal, surface.to_eye));
}

fn wrapped_lambert(normal: vec3f, light: Light) -> vec3f {
    return light.colour * saturate((dot(normal, light.direction) + material.wrap) / (1.0 + material.wrap));
}

fn diffuse(surface: Surface) -> vec3f {
    let unshadowed = mix(material.wrap * 0.6 + 0.15, vec3f(1.0), surface.key_visibility);
    let light = wrapped_lambert(surface.normal, frame.key) * unshadowed
        + wrapped_lambert(surface.normal, frame.fill)
        + wrapped_lambert(surface.normal, frame.rim) * grazing(surface)
        + mix(frame.ground, frame.sky, 0.5 + 0.5 * surface.normal.y);
    return surface.albedo * light;
}

fn blinn_phong(surface: Surface) -> vec3f {
    let n_dot_h = saturate(dot(surface.normal, normalize(frame.key.direction + surface.to_eye)));
    return frame.key.colour * pow(n_dot_h, material.shininess) * material.specular * surface.key_visibility;
}

// What is reflected at grazing angles.
fn sheen(surface: Surface) -> vec3f {
    return (frame.rim.colour + frame.sky * saturate(surface.normal.y)) * grazing(surface) * grazing(surface);
}
