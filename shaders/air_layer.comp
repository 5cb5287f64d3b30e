#version 460
// Finds the haze in front of the translucent layer that was just rasterised. As part of the shader that shades the
// layer, it would take a software driver most of a minute to compile.

#include "common.glsl"
#include "views.glsl"
#include "environment.glsl"
#include "air.glsl"
#include "peel.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(FOLDED_WORKGROUP, gl_LocalInvocationID.xy, view, pixel) || views[view].air == NONE) return;
    uint depth = PEEL_AT(view, pixel).current.y;
    if (depth == 0) return;
    Haze haze = haze_before(view, pixel, metres_at(view, uintBitsToFloat(depth)));
    PEEL_AT(view, pixel).haze_light = pack_color(storable(haze.light * exposure_of(view)));
    PEEL_AT(view, pixel).haze_blocked = pack_color(1.0 - haze.transmittance);
}
