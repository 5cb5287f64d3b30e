#version 460
#pragma preload
// Empties the stale tiles of cached shadow maps. Each run of tiles is shared by CLEAR_STRIPS workgroups.
#include "include/common.glsl"

#pragma host begin
const uint CLEAR_STRIPS = 16;

struct TileRun {
    Table texels; // its first
    uint pitch;
    uvec2 size;
};

struct ClearTilesConstants {
    Table runs;
    uint run_count;
};
#pragma host end

PUSH_CONSTANTS(ClearTilesConstants);
layout(local_size_x = 128) in;
BUFFER_TABLE(readonly, TileRun, run_table);
BUFFER_TABLE(writeonly, uint, texel_table);

void main() {
    if (FOLDED_WORKGROUP >= constants.run_count) return;
    TileRun run = ARRAY(run_table, constants.runs.storage)[constants.runs.first + FOLDED_WORKGROUP];
    for (uint y = gl_WorkGroupID.z; y < run.size.y; y += CLEAR_STRIPS) {
        for (uint x = gl_LocalInvocationIndex; x < run.size.x; x += gl_WorkGroupSize.x) {
            ARRAY(texel_table, run.texels.storage)[run.texels.first + y * run.pitch + x] = 0;
        }
    }
}
