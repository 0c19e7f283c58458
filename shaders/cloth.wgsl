// Cloth, which is all but matte.

fn shade(surface: Surface) -> vec3f {
    return diffuse(surface) + blinn_phong(surface);
}
