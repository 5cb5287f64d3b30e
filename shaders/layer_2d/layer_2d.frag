#version 460
// The fragment stage of the 2D layer: a vertex colour times a texture. Both are sRGB-encoded, like the target.

#include "include/common.glsl"
#include "include/srgb.glsl"
#include "layer_2d/interface.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 target;

void main() {
    vec4 texel = vec4(1.0);
    if (constants.texture != NONE) {
        texel = textureLod(SAMPLED(constants.texture, CLAMP_SAMPLER), uv, 0.0);
    }
    if (constants.is_srgb != 0) texel.rgb = encode_srgb(texel.rgb);
    target = color * texel;
}
