#version 460
#pragma variant OVERFLOW
// Hands screen triangles to the hardware rasteriser. The plain variant reads those that triangle_setup.comp listed.
//
// The OVERFLOW variant draws the groups that spilled from a full list, and sets their triangles up again from the mesh.
// Clipping cuts a triangle into a fan of pieces, and each instance of the draw takes one piece.

#define LISTS readonly
#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"

layout(location = 0) flat out vec3 out_depth_plane;
layout(location = 1) flat out vec2 out_depth_range;
layout(location = 2) flat out uvec2 out_id_and_view;

#ifdef OVERFLOW
bool find_triangle(uint index, out ScreenTriangle triangle) {
    Group group = groups[gl_InstanceIndex / FAN_STRIDE];
    uint in_group = index / MESHLET_TRIANGLES;
    uint in_meshlet = index % MESHLET_TRIANGLES;
    if ((group.flags & (1u << in_group)) == 0) return false;
    Instance instance = INSTANCE_AT(group.slot);
    Mesh mesh = meshes[instance.mesh];
    Meshlet meshlet = ARRAY(meshlet_table, mesh.storage)[group.first_meshlet + in_group];
    if (in_meshlet >= meshlet.triangle_count) return false;

    uint in_mesh = meshlet.first_triangle + in_meshlet;
    uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + in_mesh] + mesh.positions;
    SetupContext setup = make_setup_context(group.view, group.flags, instance);
    mat3x4 corners;
    uint outcodes = 0;
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = project(setup, ARRAY(vec3_table, mesh.storage)[vertices[i]]);
        outcodes |= outcode(setup, corners[i]);
    }

    int fan_index = gl_InstanceIndex % int(FAN_STRIDE);
    int count = 3;
    mat3x4 piece = corners;
    if (outcodes != 0 || mesh.corners != 3) {
        vec4 polygon[8];
        count = shape_polygon(setup, mesh.corners, corners, polygon);
        piece = mat3x4(polygon[0], polygon[fan_index + 1], polygon[fan_index + 2]);
    }
    return fan_index + 2 < count
        && set_up_triangle(setup, corners, piece, first_triangle_id(group.slot) + in_mesh, triangle);
}
#else
bool find_triangle(uint index, out ScreenTriangle triangle) {
    triangle = triangles[index];
    return true;
}
#endif

void main() {
    ScreenTriangle triangle;
    // A triangle that is not drawn collapses to a point outside the viewport.
    gl_Position = vec4(-2.0, -2.0, 0.0, 1.0);
    if (!find_triangle(gl_VertexIndex / 3, triangle)) return;

    int corner = gl_VertexIndex % 3;
    ivec2 snapped = (corner == 0 ? triangle.a : corner == 1 ? triangle.b : triangle.c) + GUARD_PIXELS * 256;
    // The viewport's size is a power of two, so the hardware gets back exactly these coordinates.
    gl_Position.xy = ldexp(vec2(snapped), ivec2(-7 - findMSB(int(constants.viewport_size)))) - 1.0;
    out_depth_plane = triangle.depth_plane;
    out_depth_range = triangle.depth_range;
    out_id_and_view = uvec2(triangle.id, triangle.view);
}
