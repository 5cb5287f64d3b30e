// Samples a material's bindless textures, with explicit gradients and each texture's own UV transform.

#ifndef TEXTURES_GLSL
#define TEXTURES_GLSL

BUFFER(BIND_TEXTURE_SLOTS) readonly buffer TextureSlots { TextureSlot texture_slots[]; };
BUFFER(BIND_MATERIAL_DETAILS) readonly buffer MaterialDetails { MaterialDetail details[]; };

bool has_texture(uint material, uint which) {
    return (materials[material].textures & (1u << which)) != 0;
}

// `bits` are those of a PackedTextureUse.
TextureUse untransformed_use(uint bits) {
    uint filtering = (bits & (1u << USE_SLOT_SHIFT) - 1u) >> USE_FILTERING_SHIFT;
    uint uv_set = uint((bits & USE_SECOND_UV_SET) != 0);
    return TextureUse(bits >> USE_SLOT_SHIFT, filtering, uv_set, vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(0.0));
}

TextureUse texture_use(uint material, uint which) {
    uint bits = details[material].textures[which].bits;
    TextureUse use = untransformed_use(bits);
    if ((bits & USE_HAS_TRANSFORM) != 0) {
        vec4 axes = details[material].textures[which].axes;
        use.u_axis = axes.xy;
        use.v_axis = axes.zw;
        use.offset = details[material].textures[which].offset;
    }
    return use;
}

// The first corner's UVs, and the differences to the other two corners'.
mat3x2 uv_corners(Mesh mesh, uvec3 vertices, uint uv_set) {
    uint first = uv_set == 0 ? mesh.uvs[0] : mesh.uvs[1];
    if (first == NONE) return mat3x2(0.0);
    mat3x2 uvs;
    [[unroll]] for (int i = 0; i < 3; i++) uvs[i] = ARRAY(vec2_table, mesh.storage)[first + vertices[i]];
    return mat3x2(uvs[0], uvs[1] - uvs[0], uvs[2] - uvs[0]);
}

// Applies a texture's UV transform to the result of uv_corners().
mat3x2 transformed_corners(TextureUse use, mat3x2 corners) {
    corners = mat2(use.u_axis, use.v_axis) * corners;
    corners[0] += use.offset;
    return corners;
}

// `barycentrics` holds those of corners 1 and 2, and then their derivatives in x and y. So does the result, of the UVs.
mat3x2 uvs_at(mat3x2 corners, mat3x2 barycentrics) {
    mat3x2 uvs = mat2(corners[1], corners[2]) * barycentrics;
    uvs[0] += corners[0];
    return uvs;
}

// How many of an image's texels a pixel spans, the longer way.
float texels_per_pixel(uint image, mat3x2 uvs) {
    vec2 size = vec2(textureSize(TEXTURE(image), 0));
    return max(length(uvs[1] * size), length(uvs[2] * size));
}

// `pending` is returned until the texture has been uploaded.
vec4 sample_use(TextureUse use, mat3x2 corners, mat3x2 barycentrics, vec4 pending) {
    uint image = texture_slots[use.slot].image;
    if (image == NONE) return pending;
    mat3x2 uvs = uvs_at(transformed_corners(use, corners), barycentrics);
    return textureGrad(SAMPLED(image, use.filtering), uvs[0], uvs[1], uvs[2]);
}

#endif
