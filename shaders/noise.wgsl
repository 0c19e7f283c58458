// Jimenez's interleaved gradient noise, from 0 to 1. Neighbouring pixels get very different values.
fn pixel_noise(pixel: vec2f) -> f32 {
    return fract(52.9829 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}
