#version 460
#pragma variant ATOMICS_32
// Writes the fragments of listed translucent triangles. All views are drawn at the corner of one framebuffer that has
// no attachments. Each fragment goes to its own view's depth peel with an atomic, just as in the compute rasteriser.

#define LISTS readonly
#define ALPHA_TESTED
#define ONE_FRAGMENT
#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

layout(location = 0) flat in vec3 depth_plane;
layout(location = 1) flat in vec2 depth_range;
layout(location = 2) flat in uvec2 id_and_view;

void main() {
    RasterTarget target = raster_target_of(id_and_view.y);
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (pixel.x < target.width && pixel.y >= target.rows.x && pixel.y < target.rows.y) {
        FragmentInputs inputs = make_fragment_inputs(id_and_view.y, depth_plane, depth_range, id_and_view.x);
        write_fragment(target, inputs, pixel);
    }
}
