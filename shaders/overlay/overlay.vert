#version 460
// The vertex stage of a view's overlay. The host has projected the vertices, and widened lines into triangles.

#include "include/common.glsl"
#include "overlay/interface.glsl"

BUFFER_TABLE(readonly, OverlayVertex, vertex_table);

layout(location = 0) out vec4 color;
layout(location = 1) out vec2 across;

void main() {
    OverlayVertex vertex = ROW(vertex_table, constants.vertices, gl_VertexIndex);
    gl_Position = vec4(vertex.position, 0.0, 1.0);
    across = vertex.across;
    color = vertex.color;
}
