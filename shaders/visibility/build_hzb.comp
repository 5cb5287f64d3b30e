#version 460
// Makes one level of the depth pyramids of a batch's views. The second level copies the first on its way.

#include "include/common.glsl"

#pragma host begin
struct HzbConstants {
    ViewBuffer visibility;
    uint level; // the one that is written, from 1 up
};
#pragma host end
PUSH_CONSTANTS(HzbConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "visibility/hzb.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

STORAGE_TABLE buffer HzbTable { float at[]; } hzb_table[];

void main() {
    uint view;
    ivec2 texel;
    if (!find_pixel(view, texel)) return;
    uint hzb = raster_views[view].hzb;
    uint first = 0;
    ivec2 size = raster_views[view].size;
    for (uint level = 1; level < constants.level; level++) {
        first += uint(size.x * size.y);
        size = coarser_size(size);
    }
    ivec2 coarser = coarser_size(size);

    float farthest = 3e38;
    [[unroll]] for (int i = 0; i < HZB_REDUCTION * HZB_REDUCTION; i++) {
        ivec2 finer = min(texel * HZB_REDUCTION + ivec2(i % HZB_REDUCTION, i / HZB_REDUCTION), size - 1);
        uint index = first + uint(finer.y * size.x + finer.x);
        float depth = constants.level == 1 ? uintBitsToFloat(read_visibility(view, finer).y) : hzb_table[hzb].at[index];
        if (constants.level == 1) hzb_table[hzb].at[index] = depth;
        farthest = min(farthest, depth);
    }
    hzb_table[hzb].at[first + uint(size.x * size.y + texel.y * coarser.x + texel.x)] = farthest;
}
