// Gives a user's code the values of its parameters, as interface.glsl promises. Define ARGUMENTS as its ShaderArguments, and
// IMAGE_IN(slot) as the bindless index of a texture's slot, before including this.

// How far the mesh's UVs move from one pixel to the next. Compute shaders have no derivatives of their own.
mat2 user_uv_derivatives = mat2(0.0);

uint user_word(uint index) {
    return ARGUMENTS.words[index];
}

UserTexture user_texture_at(uint index) {
    TextureUse use = ARGUMENTS.textures[index];
    uint image = use.uv_set == NONE ? NONE : IMAGE_IN(use.slot);
    return UserTexture(image, use.filtering, mat3x2(use.u_axis, use.v_axis, use.offset));
}

vec4 user_texture_grad(UserTexture source, vec2 uv, vec2 dx, vec2 dy) {
    if (source.image == NONE) return vec4(1.0);
    mat2 linear = mat2(source.transform);
    return textureGrad(SAMPLED(source.image, source.filtering), source.transform * vec3(uv, 1.0), linear * dx, linear * dy);
}

vec4 user_texture(UserTexture source, vec2 uv) {
    return user_texture_grad(source, uv, user_uv_derivatives[0], user_uv_derivatives[1]);
}

vec4 user_texture_lod(UserTexture source, vec2 uv, float level) {
    if (source.image == NONE) return vec4(1.0);
    return textureLod(SAMPLED(source.image, source.filtering), source.transform * vec3(uv, 1.0), level);
}

ivec2 user_texture_size(UserTexture source, int level) {
    if (source.image == NONE) return ivec2(1);
    return max(textureSize(TEXTURE(source.image), 0) >> clamp(level, 0, 31), 1);
}
