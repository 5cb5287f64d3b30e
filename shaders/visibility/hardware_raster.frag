#version 460
#pragma variant ATOMICS_32
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED ATOMICS_32
// All views are drawn at the corner of one framebuffer without attachments; each plots into its own buffer.

#define LISTS readonly
#define PER_VIEW nonuniformEXT
#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

layout(location = 0) flat in vec3 depth_plane;
layout(location = 1) flat in vec2 depth_range;
layout(location = 2) flat in uvec2 id_and_view;

void main() {
    Canvas canvas = canvas_of(id_and_view.y);
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (pixel.x < canvas.width && pixel.y >= canvas.rows.x && pixel.y < canvas.rows.y) {
        plot(canvas, make_brush(id_and_view.y, depth_plane, depth_range, id_and_view.x), pixel);
    }
}
