// Skin. Dark skin shows its shape by what it reflects, more than by its shading.

fn shade(surface: Surface) -> vec3f {
    return diffuse(surface) + blinn_phong(surface) + sheen(surface) * material.specular;
}
