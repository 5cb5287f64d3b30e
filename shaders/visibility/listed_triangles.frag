#version 460
#pragma user_code opacity
// Writes the fragments of listed translucent triangles. All views are drawn at the corner of one framebuffer that has
// no attachments. Each fragment goes to its own view's per-pixel list, just as in the compute rasteriser.

#define FRAGMENT_LISTS
#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

layout(location = 0) flat in vec3 depth_plane;
layout(location = 1) flat in vec2 depth_range;
layout(location = 2) flat in uvec3 id_view_and_slot;

void main() {
    uint id = id_view_and_slot.x;
    uint view = id_view_and_slot.y;
    uint slot = id_view_and_slot.z;
    RasterTarget target = raster_target_of(view);
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (pixel.x >= target.width || pixel.y < target.rows.x || pixel.y >= target.rows.y) return;
    ScreenTriangle triangle = ScreenTriangle(ivec2(0), ivec2(0), ivec2(0), depth_plane, depth_range, id, view, slot);
    Projected source = project_triangle(view, hit_of(triangle));
    write_fragment(target, make_fragment_inputs(triangle, source), pixel);
}
