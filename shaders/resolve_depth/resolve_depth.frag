#version 460
// Copies a view's final depths from its visibility buffer into its depth attachment.

#include "include/common.glsl"
#include "resolve_depth/interface.glsl"
#include "include/views.glsl"

layout(location = 0) flat in uint view;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) + ivec2(0, raster_views[view].first_row);
    gl_FragDepth = min(uintBitsToFloat(read_visibility(view, pixel).y), 1.0);
}
