// A material at one point of a triangle, for rays that need no more of its surface.

// `weights` are those of corners 1 and 2. White where the material has no such texture.
vec4 texel_at(uint material, uint which, Mesh mesh, uvec3 vertices, vec2 weights, vec4 pending) {
    if (!has_texture(material, which)) return vec4(1.0);
    TextureUse use = details[material].textures[which];
    uint image = texture_slots[use.slot];
    if (image == NONE) return pending;
    vec2 uv = mat2(use.u_axis, use.v_axis) * (uv_corners(mesh, vertices, use.uv_set) * vec3(1.0, weights)) + use.offset;
    return textureLod(nonuniformEXT(sampler2D(textures[image], samplers[use.filtering])), uv, 0.0);
}

// With its opacity: how much of the surface is there.
vec4 albedo_at(uint material, Mesh mesh, uvec3 vertices, vec2 weights) {
    vec4 albedo = vec4(materials[material].albedo, materials[material].alpha);
    albedo *= texel_at(material, TEXTURE_ALBEDO, mesh, vertices, weights, vec4(0.0));
    if (mesh.colors != NONE) {
        vec3 all_weights = vec3(1.0 - weights.x - weights.y, weights);
        vec4 tint = vec4(0.0);
        [[unroll]] for (int i = 0; i < 3; i++) tint += vec4_table[nonuniformEXT(mesh.storage)].at[mesh.colors + vertices[i]] * all_weights[i];
        albedo *= clamp(tint, 0.0, 1.0);
    }
    if ((materials[material].flags & MATERIAL_BLENDS) == 0) albedo.a = step(materials[material].cutoff, albedo.a);
    return albedo;
}
