#version 460
// The fragment stage of text: a colour times a texel of the glyph atlas. Both are sRGB-encoded, like the target.

#include "include/common.glsl"
#include "text/interface.glsl"

layout(location = 0) flat in vec4 color;
layout(location = 1) flat in ivec2 pixel_to_texel;
layout(location = 2) flat in uint page;
layout(location = 0) out vec4 target;

void main() {
    target = color;
    if (page != NONE) target *= texelFetch(TEXTURE(page), ivec2(gl_FragCoord.xy) + pixel_to_texel, 0);
}
