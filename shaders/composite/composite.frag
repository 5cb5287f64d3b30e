#version 460
// Copies a target's finished image to its swapchain image.

#include "include/common.glsl"
#include "include/srgb.glsl"

#pragma host begin
struct CompositeConstants {
    uint image;
    uint is_srgb;
};
#pragma host end
PUSH_CONSTANTS(CompositeConstants);

layout(location = 0) out vec4 surface;

void main() {
    surface = texelFetch(TEXTURE(constants.image), ivec2(gl_FragCoord.xy), 0);
    // The image is encoded already. An sRGB swapchain encodes what it is given, so decode it first.
    if (constants.is_srgb != 0) surface.rgb = decode_srgb(surface.rgb);
}
