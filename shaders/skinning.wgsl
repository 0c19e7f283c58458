// Morph targets and linear blend skinning.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec2f,
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
    // Two words with a bit for each morph target that moves it, and the index of its first delta.
    @location(6) morphs: vec3u,
    // From the normal to the bent normal, and the share of the sky that is open.
    @location(7) occlusion: vec4f,
    // Its gloss and its thinness, as in `MeshDesc::finish`.
    @location(8) finish: vec2f,
}

fn morphed(neutral: Vertex) -> Vertex {
    var vertex = neutral;
    let moved_by = vertex.morphs.xy;
    let width = textureDimensions(morph_deltas).x;
    for (var i = 0; i < MAX_MORPH_TARGETS && any(moved_by != vec2u()) && frame.morphs[i].y != 0.0; i++) {
        let index = u32(frame.morphs[i].x);
        let bit = 1u << (index % 32u);
        if (select(moved_by.x, moved_by.y, index >= 32u) & bit) != 0u {
            let earlier = countOneBits(moved_by & select(vec2u(bit - 1u, 0u), vec2u(~0u, bit - 1u), index >= 32u));
            let entry = 2u * (vertex.morphs.z + earlier.x + earlier.y);
            let texel = vec2u(entry % width, entry / width);
            vertex.position += textureLoad(morph_deltas, texel, 0).xyz * frame.morphs[i].y;
            vertex.normal += textureLoad(morph_deltas, texel + vec2u(1u, 0u), 0).xyz * frame.morphs[i].y;
        }
    }
    return vertex;
}

// The vertex in the stage's space, as it is in this frame.
fn posed(neutral: Vertex) -> Vertex {
    var vertex = morphed(neutral);
    var skin = mat3x4f();
    // Most of a head hangs on one joint, so the loop ends at the last weight that is not zero.
    var joints = vertex.joints;
    for (var weights = vertex.weights; any(weights != vec4f()); weights = vec4f(weights.yzw, 0.0)) {
        skin += frame.palette[joints.x] * weights.x;
        joints = joints.yzwx;
    }
    vertex.position = grown(vec4f(vertex.position, 1.0) * skin);
    vertex.normal = vec4f(vertex.normal, 0.0) * skin;
    vertex.occlusion = vec4f(vec4f(vertex.occlusion.xyz, 0.0) * skin, vertex.occlusion.w);
    vertex.tangent = vec4f(vec4f(vertex.tangent.xyz, 0.0) * skin, vertex.tangent.w);
    return vertex;
}
