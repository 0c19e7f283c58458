// Flat colours over everything else.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn vertex_main(@location(0) screen: vec2f, @location(1) colour: vec3f) -> Varyings {
    return Varyings(vec4f(screen, 0.0, 1.0), colour);
}

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.colour, 1.0);
}
