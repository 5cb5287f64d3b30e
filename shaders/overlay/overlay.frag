#version 460
// The fragment stage of a view's overlay. It fades lines at their edges, for anti-aliasing, and can leave out the
// pixels that show an object.

#include "include/common.glsl"
#include "overlay/interface.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) in vec2 across;
layout(location = 0) out vec4 target;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - constants.corner;
    uint mask = view_texture(constants.mask, dispatch.view);
    bool is_hidden = mask != NONE && texelFetch(TEXTURE(mask), pixel, 0).a > 0.0;
    target = is_hidden ? vec4(0.0) : color * clamp(across.y - abs(across.x), 0.0, 1.0);
}
