// What all code that users write may call. That code comes right after its interface and before all else of ours, so it can
// reach nothing more. engine/assets/user_shaders gives these things the names that users know them by.

// A `sampler2D` parameter.
struct UserTexture {
    uint image;
    uint filtering;
    mat3x2 transform;
};

uint user_word(uint index);
UserTexture user_texture_at(uint index);
vec4 user_texture(UserTexture source, vec2 uv);
vec4 user_texture_lod(UserTexture source, vec2 uv, float level);
vec4 user_texture_grad(UserTexture source, vec2 uv, vec2 dx, vec2 dy);
ivec2 user_texture_size(UserTexture source, int level);
