#version 460
// Builds one level of the hierarchical Z-buffer (HZB) of each view of a batch, with a thread for each texel. hzb.glsl
// describes the layout. There is no dispatch for level 0: the one for level 1 copies it from the visibility buffer.
//
// It runs between the early and the late stage of occlusion culling, so the HZB holds only what the early stage drew.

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

BUFFER_TABLE(readwrite, float, hzb_table);

void main() {
    uint view;
    ivec2 texel;
    if (!find_pixel(view, texel)) return;
    uint hzb = raster_views[view].hzb;
    // Find the source: the level before the one that is written. The written level follows it in the buffer.
    uint source_start = 0;
    ivec2 size = raster_views[view].size;
    for (uint level = 1; level < constants.level; level++) {
        source_start += uint(size.x * size.y);
        size = coarser_size(size);
    }
    ivec2 level_size = coarser_size(size);

    // Depth is reversed, so the farthest is the minimum. Reads beyond the source's edge repeat its last texel.
    float farthest = 3e38;
    [[unroll]] for (int i = 0; i < HZB_REDUCTION * HZB_REDUCTION; i++) {
        ivec2 source_texel = min(texel * HZB_REDUCTION + ivec2(i % HZB_REDUCTION, i / HZB_REDUCTION), size - 1);
        uint index = source_start + uint(source_texel.y * size.x + source_texel.x);
        float depth = constants.level == 1
            ? uintBitsToFloat(read_visibility(view, source_texel).y)
            : ARRAY(hzb_table, hzb)[index];
        if (constants.level == 1) ARRAY(hzb_table, hzb)[index] = depth;
        farthest = min(farthest, depth);
    }
    uint destination = source_start + uint(size.x * size.y + texel.y * level_size.x + texel.x);
    ARRAY(hzb_table, hzb)[destination] = farthest;
}
