#version 460
#pragma listed_by_pass
// Writes the hardware rasteriser's meshlets to the draw list, in order. There is a workgroup for each run, and a thread
// for each of its groups. See draw_list.glsl.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"

const uint SUM_THREADS = 64;
layout(local_size_x = SUM_THREADS) in;
#include "visibility/prefix_sum.glsl"

void main() {
    Run run = runs[gl_WorkGroupID.y * constants.chunk_count + gl_WorkGroupID.x];
    uint start = run.meshlets;
    for (uint done = 0; done < run.group_count; done += SUM_THREADS) {
        uint in_run = done + gl_LocalInvocationIndex;
        uint group = run.first_group + in_run;
        uint bits = in_run < run.group_count ? groups[group].flags >> GROUP_HARDWARE_SHIFT : 0;
        uint total;
        uint index = start + prefix_sum(bitCount(bits), total);
        start += total;
        for (; bits != 0; bits &= bits - 1, index++) {
            uint entry = group * GROUP_MESHLETS + findLSB(bits);
            if (index < constants.cache_capacity) draw_cache[index] = describe_entry(entry);
            else draw_list[index] = entry;
        }
    }
}
