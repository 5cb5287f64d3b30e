#version 460
// Finds the aerial perspective in front of the depth peel that was just rasterised. It is apart from shade_peel.comp
// because the two together would take most of a minute to compile on some drivers; see include/software.glsl.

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
    Scattering scattering = aerial_perspective_at(view, pixel, metres_at(view, uintBitsToFloat(depth)));
    PEEL_AT(view, pixel).haze_light = pack_color(scattering.light * exposure_of(view));
    PEEL_AT(view, pixel).haze_blocked = pack_color(1.0 - scattering.transmittance);
}
