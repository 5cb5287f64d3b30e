#version 460
#pragma listed_by_pass
// Lists the triangles that the hardware rasteriser draws, with a workgroup for each entry of the draw list. See draw_list.glsl.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"

layout(local_size_x = 32) in;

void main() {
    uint entry = FOLDED_WORKGROUP;
    if (entry >= counters.drawn_meshlets || counters.kept_triangles > constants.kept_capacity) return;
    uvec4 bits = kept_bits(entry);
    uint first = block_starts[entry / BLOCK_ENTRIES] + draw_cache[entry].first_kept;
    uint own_bit = 1u << gl_LocalInvocationIndex;
    for (uint triangle = gl_LocalInvocationIndex; bits != uvec4(0); triangle += 32, bits = uvec4(bits.yzw, 0)) {
        if ((bits.x & own_bit) != 0) {
            uvec3 vertices = ARRAY(uvec3_table, draw_cache[entry].storage)[draw_cache[entry].first_triangle + triangle];
            uint place = first + bitCount(bits.x & (own_bit - 1));
            kept_triangles[place] = KeptTriangle(entry * MESHLET_TRIANGLES + triangle, vertices);
        }
        first += bitCount(bits.x);
    }
}
