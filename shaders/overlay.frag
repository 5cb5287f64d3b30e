#version 460

#include "common.glsl"

layout(push_constant, scalar) uniform Push { OverlayConstants constants; };

layout(location = 0) in vec4 color;
layout(location = 1) in vec2 across;
layout(location = 0) out vec4 target;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - constants.corner;
    bool is_hidden = constants.marks != NONE && texelFetch(textures[constants.marks], pixel, 0).a > 0.0;
    target = is_hidden ? vec4(0.0) : color * clamp(across.y - abs(across.x), 0.0, 1.0);
}
