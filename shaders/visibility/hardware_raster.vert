#version 460
#pragma variant DEPTH_ONLY
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED DEPTH_ONLY
// The hardware rasteriser's vertex shader, for devices without mesh shaders. See draw_list.glsl.
// DEPTH_ONLY draws shadow maps.

#extension GL_ARB_shader_viewport_layer_array : require
#include "visibility/hardware_raster.glsl"

#ifndef DEPTH_ONLY
layout(location = 0) flat out uint out_id;
#endif
#ifdef ALPHA_TESTED
layout(location = 1) flat out uvec4 out_cut_out;
layout(location = 2) out vec4 out_attributes;
layout(location = 3) flat out vec4 out_uv_box;
#endif

void main() {
    DrawnTriangle triangle = find_triangle(constants.first_draw + gl_DrawID, gl_VertexIndex / 3);
    DrawnMeshlet meshlet = triangle.meshlet;
    SetupContext setup = setup_of(meshlet);
    uint corner = gl_VertexIndex % 3;
    uint vertex = corner == 0 ? triangle.vertices.x : corner == 1 ? triangle.vertices.y : triangle.vertices.z;
    PlacedVertex placed = place_vertex(setup, project_vertex(setup, meshlet, vertex));
    // A triangle that is not drawn collapses to a point outside the viewport.
    gl_Position = triangle.is_culled ? vec4(-2.0, -2.0, 0.0, 1.0) : placed.position;
    gl_Layer = int(raster_views[meshlet.view].layer);
#ifndef DEPTH_ONLY
    out_id = meshlet.first_id + triangle.index;
#endif
#ifdef ALPHA_TESTED
    out_cut_out = cut_out_constants(meshlet);
    out_uv_box = cut_out_uv_box(meshlet, triangle.vertices);
    out_attributes = cut_out_attributes(meshlet, vertex, placed.scale);
#endif
}
