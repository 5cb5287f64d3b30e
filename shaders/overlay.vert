#version 460

#include "common.glsl"

BUFFER(BIND_OVERLAY) readonly buffer Overlay { OverlayVertex vertices[]; };

layout(location = 0) out vec4 color;
layout(location = 1) out vec2 across;

void main() {
    gl_Position = vec4(vertices[gl_VertexIndex].position, 0.0, 1.0);
    across = vertices[gl_VertexIndex].across;
    color = vertices[gl_VertexIndex].color;
}
