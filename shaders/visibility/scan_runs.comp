#version 460
#pragma listed_by_pass
// Gives each run of one view its place in the draw list, and writes the view's indirect draws. There is a workgroup
// for each view. See draw_list.glsl.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"

const uint SUM_THREADS = 128;
layout(local_size_x = SUM_THREADS) in;
#include "visibility/prefix_sum.glsl"

shared uint view_start;

void main() {
    uint view = constants.first_view + gl_WorkGroupID.x;
    // Each thread takes some consecutive runs.
    uint share = (constants.chunk_count + SUM_THREADS - 1) / SUM_THREADS;
    uint first_run = gl_WorkGroupID.x * constants.chunk_count;
    uint first = first_run + min(gl_LocalInvocationIndex * share, constants.chunk_count);
    uint end = min(first + share, first_run + constants.chunk_count);
    uint own_count = 0;
    for (uint run = first; run < end; run++) own_count += runs[run].meshlets;

    uint total;
    uint place = prefix_sum(own_count, total);
    // Views share no pixels, so their order in the list does not matter.
    if (gl_LocalInvocationIndex == 0) {
        view_start = atomicAdd(counters.drawn_meshlets, total);
        atomicMax(counters.feedback.max_drawn_meshlets, view_start + total);
    }
    barrier();
    place += view_start;
    for (uint run = first; run < end && own_count > 0; run++) {
        uint count = runs[run].meshlets;
        runs[run].meshlets = place;
        place += count;
    }

    for (uint draw = gl_LocalInvocationIndex; draw < constants.draws_per_view; draw += SUM_THREADS) {
        uint skipped = min(draw * MAX_DRAW_MESHLETS, total);
        uint index = raster_views[view].first_draw * constants.draws_per_view + draw;
        uint count = min(total - skipped, MAX_DRAW_MESHLETS);
        draws[index] = make_draw(view_start + skipped, count, NONE, count * MESHLET_TRIANGLES);
    }
}
