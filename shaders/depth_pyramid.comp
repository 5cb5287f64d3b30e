#version 460
// Makes one level of the depth pyramids of a batch's views. The second level copies the first on its way.

#include "common.glsl"
#include "views.glsl"
#include "pyramid.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

STORAGE_TABLE buffer PyramidTable { float at[]; } pyramid_table[];

void main() {
    uint view = constants.view + gl_WorkGroupID.z, pyramid = raster_views[view].pyramid, first = 0;
    ivec2 size = raster_views[view].size;
    for (uint level = 1; level < constants.layer; level++) {
        first += uint(size.x * size.y);
        size = coarser_size(size);
    }
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), coarser = coarser_size(size);
    if (pyramid == NONE || any(greaterThanEqual(texel, coarser))) return;

    float farthest = 3e38;
    [[unroll]] for (int i = 0; i < PYRAMID_STEP * PYRAMID_STEP; i++) {
        ivec2 finer = min(texel * PYRAMID_STEP + ivec2(i % PYRAMID_STEP, i / PYRAMID_STEP), size - 1);
        uint index = first + uint(finer.y * size.x + finer.x);
        float depth = constants.layer == 1 ? uintBitsToFloat(read_visibility(view, finer).y) : pyramid_table[pyramid].at[index];
        if (constants.layer == 1) pyramid_table[pyramid].at[index] = depth;
        farthest = min(farthest, depth);
    }
    pyramid_table[pyramid].at[first + uint(size.x * size.y + texel.y * coarser.x + texel.x)] = farthest;
}
