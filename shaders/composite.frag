#version 460
// Copies a target's picture to its swapchain image.

#include "common.glsl"
#include "srgb.glsl"

layout(push_constant, scalar) uniform Push { CompositeConstants constants; };
layout(location = 0) out vec4 surface;

void main() {
    surface = texelFetch(textures[constants.image], ivec2(gl_FragCoord.xy), 0);
    // A surface that offers only sRGB formats encodes what it is given.
    if (constants.is_srgb != 0) surface.rgb = decode_srgb(surface.rgb);
}
