#version 460
// Hands the translucent triangles that triangle_setup.comp listed to the graphics pipeline. They have no use for a depth
// attachment, so they do not go the way of the opaque meshlets.

#define LISTS readonly
#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"

layout(location = 0) flat out vec3 out_depth_plane;
layout(location = 1) flat out vec2 out_depth_range;
layout(location = 2) flat out uvec3 out_id_view_and_slot;

void main() {
    // The huge triangles follow the others.
    uint index = gl_VertexIndex / 3;
    uint listed = min(counters.listed, constants.listed_capacity);
    ScreenTriangle triangle = triangles[index < listed ? index : index - listed + constants.listed_capacity];

    int corner = gl_VertexIndex % 3;
    ivec2 snapped = corner == 0 ? triangle.a : corner == 1 ? triangle.b : triangle.c;
    gl_Position = vec4(snapped_to_viewport(snapped), 0.0, 1.0);
    out_depth_plane = triangle.depth_plane;
    out_depth_range = triangle.depth_range;
    out_id_view_and_slot = uvec3(triangle.id, triangle.view, triangle.slot);
}
