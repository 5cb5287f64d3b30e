#version 460

#include "common.glsl"

BUFFER(BIND_OVERLAY) readonly buffer Overlay { OverlayVertex vertices[]; };

layout(location = 0) out vec4 color;

void main() {
    gl_Position = vertices[gl_VertexIndex].clip;
    color = vertices[gl_VertexIndex].color;
}
