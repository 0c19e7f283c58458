// Hair cards.

fn shade(surface: Surface) -> vec3f {
    return diffuse(surface) + blinn_phong(surface) + sheen(surface) * material.specular;
}
