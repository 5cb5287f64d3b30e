#version 460
// One step down or up a view's pyramid of blurs. The way up mixes each level with all the wider ones.

#include "common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { BloomConstants constants; };

IMAGE_TABLE(rgba16f) image2D levels[];

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(levels[constants.image]);
    if (any(greaterThanEqual(pixel, size))) return;
    // Either way, four bilinear taps make a smooth kernel in which every source texel counts the same.
    vec2 reach = (constants.kept > 0.0 ? 0.5 : 1.0) / vec2(textureSize(textures[constants.source], 0));
    vec3 light = vec3(0.0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        vec2 at = (vec2(pixel) + 0.5) / vec2(size) + reach * (vec2(tap & 1, tap >> 1) * 2.0 - 1.0);
        light += 0.25 * textureLod(sampler2D(textures[constants.source], samplers[constants.filtering]), at, 0.0).rgb;
    }
    if (constants.kept > 0.0) light = mix(light, imageLoad(levels[constants.image], pixel).rgb, constants.kept);
    imageStore(levels[constants.image], pixel, vec4(storable(light), 0.0));
}
