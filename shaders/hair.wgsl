// Hair cards: Kajiya and Kay's model with Scheuermann's two shifted highlights. The first is white, from
// the surface of a strand. The second has passed through it. The strands run along the tangent.

// The scales of a strand tilt the first highlight toward the root, and the second toward the tip.
const FIRST_SHIFT = -0.07;
const SECOND_SHIFT = 0.12;
// A rim light would make every loose strand white.
const RIM_SPECULAR = 0.45;
const SKY_SPECULAR = 0.65;

fn albedo_uv(surface: Surface) -> vec2f {
    return surface.uv;
}

fn strand_highlight(along: vec3f, halfway: vec3f, width: f32) -> f32 {
    let off = dot(along, halfway) / width;
    let falloff = 1.0 / (1.0 + off * off);
    return falloff * falloff;
}

fn shade(surface: Surface, albedo: vec3f) -> vec3f {
    // Each strand has its own tilt, which breaks the highlights up.
    let normal = tilted(surface, surface.folds * vec2f(0.7, 0.5));
    let along = normalize(surface.tangent - normal * dot(normal, surface.tangent));
    let first = normalize(along + normal * FIRST_SHIFT);
    let second = normalize(along + normal * SECOND_SHIFT);
    // The cheap tier has no strands to spread a highlight, and few vertices to hold it.
    let spread = select(1.4, 1.0, BEST);
    let width = surface.roughness * surface.roughness * spread;
    // Hair that lies deep is lit through other hair, and does not shine.
    let exposed = smoothstep(0.15, 0.8, surface.openness) / spread;
    // The strands that lie on top are painted lighter, and they shine more. In black hair only that shows them.
    let specular = material.specular * min(albedo.g / max(material.usual_albedo.g, 1e-4), 2.0);
    // The sky gives a broad band too, which is the only one on hair that is combed away from the lamps.
    let to_sky = normalize(vec3f(0.0, 1.0, 0.0) + surface.to_eye);
    let sheen = SKY_SPECULAR * strand_highlight(first, to_sky, 1.6 * width) * saturate(dot(normal, to_sky));
    var colour = diffuse_environment(surface, albedo + (0.1 + sheen) * specular * exposed);
    for (var i = 0; i < 4; i++) {
        let light = frame.lights[i];
        let halfway = normalize(light.direction + surface.to_eye);
        let facing = soft_lambert(dot(normal, light.direction), material.scatter + 0.5 * light.radius_rad);
        // A band of highlight fades toward its ends, where the strands hide one another.
        let toward = saturate(dot(normal, halfway));
        let white = specular * strand_highlight(first, halfway, width) * select(1.0, RIM_SPECULAR, i > 1);
        let coloured = material.sheen * albedo * strand_highlight(second, halfway, 2.0 * width);
        colour += light.colour * surface.visibility[i] * facing * (albedo * (0.22 + 0.5 * surface.openness) + (white + coloured) * exposed * toward * toward);
    }
    return colour;
}
