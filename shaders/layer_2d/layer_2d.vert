#version 460
// The vertex stage of the 2D layer. It reads vertices from a table, with positions in the target's pixels.

#include "include/common.glsl"
#include "layer_2d/interface.glsl"

BUFFER_TABLE(readonly, Vertex2d, vertex_table);

layout(location = 0) out vec4 color;
layout(location = 1) out vec2 uv;

void main() {
    Vertex2d corner = ROW(vertex_table, constants.vertices, gl_VertexIndex);
    gl_Position = vec4(corner.position / constants.size * 2.0 - 1.0, 0.0, 1.0);
    color = unpackUnorm4x8(corner.color);
    uv = corner.uv;
}
