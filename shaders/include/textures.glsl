// Samples a material's bindless textures, with explicit gradients and each texture's own UV transform.

BUFFER(BIND_TEXTURE_SLOTS) readonly buffer TextureSlots { uint texture_slots[]; };
BUFFER(BIND_MATERIAL_DETAILS) readonly buffer MaterialDetails { MaterialDetail details[]; };

bool has_texture(uint material, uint which) {
    return (materials[material].textures & (1u << which)) != 0;
}

// The first corner's UVs, and the differences to the other two corners'.
mat3x2 uv_corners(Mesh mesh, uvec3 vertices, uint uv_set) {
    uint first = uv_set == 0 ? mesh.uvs[0] : mesh.uvs[1];
    if (first == NONE) return mat3x2(0.0);
    mat3x2 uvs = mat3x2(0.0);
    UNROLL_READS for (int i = 0; i < 3; i++, vertices = vertices.yzx) {
        uvs = mat3x2(uvs[1], uvs[2], ARRAY(vec2_table, mesh.storage)[first + vertices.x]);
    }
    return mat3x2(uvs[0], uvs[1] - uvs[0], uvs[2] - uvs[0]);
}

// `barycentrics` holds those of corners 1 and 2, and then their derivatives in x and y. `pending` is returned until the
// texture has been uploaded.
vec4 sample_use(TextureUse use, mat3x2 corners, mat3x2 barycentrics, vec4 pending) {
    uint image = texture_slots[use.slot];
    if (image == NONE) return pending;
    mat2 uv_transform = mat2(use.u_axis, use.v_axis);
    mat3x2 uv = uv_transform * mat2(corners[1], corners[2]) * barycentrics;
    uv[0] += uv_transform * corners[0] + use.offset;
    return textureGrad(SAMPLED(image, use.filtering), uv[0], uv[1], uv[2]);
}
