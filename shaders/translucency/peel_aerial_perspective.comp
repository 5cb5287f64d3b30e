#version 460
// Finds the haze in front of the translucent layer that was just rasterised. As part of the shader that shades the
// layer, it would take a software driver most of a minute to compile.

#include "include/common.glsl"

#pragma host begin
struct PeelAerialPerspectiveConstants {
    ViewBuffer visibility;
    ViewBuffer peels;
    Table exposure;
    Table atmosphere;
};
#pragma host end
PUSH_CONSTANTS(PeelAerialPerspectiveConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/exposure.glsl"
#include "include/environment.glsl"
#include "atmosphere/atmosphere.glsl"
#include "translucency/peel.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel_indirect(view, pixel) || !has_atmosphere(view)) return;
    uint depth = PEEL_AT(view, pixel).current.y;
    if (depth == 0) return;
    Haze haze = haze_before(view, pixel, metres_at(view, uintBitsToFloat(depth)));
    PEEL_AT(view, pixel).haze_light = pack_color(clamp_to_half(haze.light * exposure_of(view)));
    PEEL_AT(view, pixel).haze_blocked = pack_color(1.0 - haze.transmittance);
}
