#version 460
#pragma variant DEPTH_ONLY
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED DEPTH_ONLY
// The hardware rasteriser's vertex shader, for devices without mesh shaders. There is an instance for each entry of the
// draw list, with room for the largest meshlet. DEPTH_ONLY draws shadow maps.

#extension GL_ARB_shader_viewport_layer_array : require
#include "visibility/hardware_raster.glsl"

#ifndef DEPTH_ONLY
layout(location = 0) flat out uint out_id;
#endif
#ifdef ALPHA_TESTED
layout(location = 1) flat out uvec3 out_cut_out;
layout(location = 2) out vec4 out_attributes;
#endif

void main() {
    DrawnMeshlet meshlet = drawn_meshlet(gl_InstanceIndex);
    uint triangle = gl_VertexIndex / 3;
    gl_Layer = int(raster_views[meshlet.view].layer);
    // A triangle that is not drawn collapses to a point outside the viewport.
    gl_Position = vec4(-2.0, -2.0, 0.0, 1.0);
    if (triangle >= meshlet.triangle_count) return;

    SetupContext setup = setup_of(meshlet);
    uvec3 vertices = ARRAY(uvec3_table, meshlet.storage)[meshlet.first_triangle + triangle];
    if ((meshlet.flags & (GROUP_CULL_FRONT | GROUP_CULL_BACK)) != 0) {
        mat3 corners;
        [[unroll]] for (int i = 0; i < 3; i++) corners[i] = place_vertex(setup, meshlet, vertices[i]).position.xyw;
        if (is_culled(setup, corners[0], corners[1], corners[2])) return;
    }
    uint vertex = vertices[gl_VertexIndex % 3];
    PlacedVertex placed = place_vertex(setup, meshlet, vertex);
    gl_Position = placed.position;
#ifndef DEPTH_ONLY
    out_id = meshlet.first_id + triangle;
#endif
#ifdef ALPHA_TESTED
    out_cut_out = cut_out_constants(meshlet);
    out_attributes = cut_out_attributes(meshlet, vertex, placed.scale);
#endif
}
