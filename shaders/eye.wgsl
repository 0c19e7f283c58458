// A wet eye: a bright catchlight, and only a faint sheen.

fn shade(surface: Surface) -> vec3f {
    return diffuse(surface) + blinn_phong(surface) + sheen(surface) * 0.05;
}
