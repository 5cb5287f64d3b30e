// Evaluates single textures and the opacity of a material at a point, for rays that do not need the whole surface.

// Samples the finest mip level, at the barycentrics of corners 1 and 2. Returns white if the material has no such
// texture.
vec4 texel_at(uint material, uint which, Mesh mesh, uvec3 vertices, vec2 barycentrics, vec4 pending) {
    if (!has_texture(material, which)) return vec4(1.0);
    TextureUse use = details[material].textures[which];
    uint image = texture_slots[use.slot];
    if (image == NONE) return pending;
    mat2 uv_transform = mat2(use.u_axis, use.v_axis);
    vec2 uv = uv_transform * (uv_corners(mesh, vertices, use.uv_set) * vec3(1.0, barycentrics)) + use.offset;
    return textureLod(SAMPLED(image, use.filtering), uv, 0.0);
}

// Alpha is the opacity. It is 0 or 1 unless the material blends.
vec4 albedo_at(uint material, Mesh mesh, uvec3 vertices, vec2 barycentrics) {
    vec4 albedo = vec4(materials[material].albedo, materials[material].alpha);
    albedo *= texel_at(material, TEXTURE_ALBEDO, mesh, vertices, barycentrics, vec4(0.0));
    if (mesh.colors != NONE) {
        vec3 corner_weights = vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);
        vec4 vertex_color = vec4(0.0);
        [[unroll]] for (int i = 0; i < 3; i++) {
            vertex_color += ARRAY(vec4_table, mesh.storage)[mesh.colors + vertices[i]] * corner_weights[i];
        }
        albedo *= clamp(vertex_color, 0.0, 1.0);
    }
    if ((materials[material].flags & MATERIAL_BLENDS) == 0) albedo.a = step(materials[material].cutoff, albedo.a);
    return albedo;
}
