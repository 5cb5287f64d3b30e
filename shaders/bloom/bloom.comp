#version 460
#pragma preload
// One downsampling or upsampling step of a view's bloom mip chain (Jimenez 2014, "Next Generation Post Processing in
// Call of Duty: Advanced Warfare"). Upsampling mixes each level with the sum of all the wider ones.

#include "include/common.glsl"

#pragma host begin
struct BloomConstants {
    ViewImage source;
    ViewImage level;
    ViewImage unlit_share; // for the first step, since unlit surfaces do not glow
    Table kept_shares; // the fraction of `level`'s own contents that is kept, which is 0 when downsampling
};
#pragma host end
PUSH_CONSTANTS(BloomConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, levels);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uint source = view_texture(constants.source, view);
    uint level = view_image(constants.level, view);
    float kept = ROW(float_table, constants.kept_shares, view);
    ivec2 size = imageSize(IMAGE(levels, level));
    // In both directions, four bilinear taps make a smooth kernel in which every source texel has the same total
    // weight.
    vec2 tap_offset = (kept > 0.0 ? 0.5 : 1.0) / vec2(textureSize(TEXTURE(source), 0));
    uint unlit_share = view_texture(constants.unlit_share, view);
    vec3 light = vec3(0.0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        vec2 uv = (vec2(pixel) + 0.5) / vec2(size) + tap_offset * (vec2(tap & 1, tap >> 1) * 2.0 - 1.0);
        vec4 color = textureLod(SAMPLED(source, CLAMP_SAMPLER), uv, 0.0);
        float unlit = unlit_share == NONE ? 0.0 : textureLod(SAMPLED(unlit_share, CLAMP_SAMPLER), uv, 0.0).r;
        light += 0.25 * color.rgb * (1.0 - min(unlit / max(color.a, 1e-4), 1.0));
    }
    if (kept > 0.0) light = mix(light, imageLoad(IMAGE(levels, level), pixel).rgb, kept);
    imageStore(IMAGE(levels, level), pixel, vec4(clamp_to_half(light), 0.0));
}
