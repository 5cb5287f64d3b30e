#version 460

#include "common.glsl"

layout(push_constant, scalar) uniform Push { LayerConstants constants; };
BUFFER(BIND_OVERLAY) readonly buffer Corners { LayerVertex corners[]; };

layout(location = 0) out vec4 color;
layout(location = 1) out vec2 uv;

void main() {
    LayerVertex corner = corners[gl_VertexIndex];
    gl_Position = vec4(corner.position / constants.size * 2.0 - 1.0, 0.0, 1.0);
    color = unpackUnorm4x8(corner.color);
    uv = corner.uv;
}
