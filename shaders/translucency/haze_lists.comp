#version 460
// Finds the aerial perspective in front of each translucent fragment. It is apart from shade_lists.comp because the two
// together would take most of a minute to compile on some drivers; see include/software.glsl.

#include "include/common.glsl"
#include "translucency/interface.glsl"

#pragma host begin
struct HazeListsConstants {
    ViewBuffer visibility;
    ViewBuffer pixels;
    FragmentPool pool;
    Table exposure;
    Table atmosphere;
    uint hazes;
};
#pragma host end
PUSH_CONSTANTS(HazeListsConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/exposure.glsl"
#include "include/environment.glsl"
#include "atmosphere/atmosphere.glsl"
#include "atmosphere/fog.glsl"
#include "translucency/fragment_lists.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(writeonly, Haze, haze_table);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel) || !has_atmosphere(view)) return;
    Table place = locate_pixel(constants.pixels, view, pixel);
    for (uint index = LIST(place).head; index != 0; index = FRAGMENT(index).next) {
        Scattering scattering = aerial_perspective_at(view, pixel, metres_at(view, uintBitsToFloat(FRAGMENT(index).depth)));
        ARRAY(haze_table, constants.hazes)[index] =
            Haze(pack_color(scattering.light * exposure_of(view)), pack_color(1.0 - scattering.transmittance));
    }
}
