#version 460
#pragma listed_by_pass
#pragma variant BLOCKS
// Adds up the counts of the draw list's kept triangles; see draw_list.glsl. There is a workgroup for each block of entries. Then
// the BLOCKS variant, a single workgroup, adds up the blocks and rewrites the draws.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"

const uint SUM_THREADS = BLOCK_ENTRIES;
layout(local_size_x = SUM_THREADS) in;
#include "visibility/prefix_sum.glsl"

#ifndef BLOCKS

void main() {
    uint entry = FOLDED_WORKGROUP * BLOCK_ENTRIES + gl_LocalInvocationIndex;
    bool exists = entry < counters.drawn_meshlets;
    uint total;
    uint earlier = prefix_sum(exists ? count_bits(kept_bits(entry)) : 0, total);
    if (exists) draw_cache[entry].first_kept = earlier;
    if (exists && gl_LocalInvocationIndex == 0) block_starts[FOLDED_WORKGROUP] = total;
}

#else

uint kept_before(uint entry, uint total) {
    return entry < counters.drawn_meshlets ? block_starts[entry / BLOCK_ENTRIES] + draw_cache[entry].first_kept : total;
}

void main() {
    if (counters.drawn_meshlets > constants.cache_capacity) return;
    // Each thread takes some consecutive blocks.
    uint blocks = (counters.drawn_meshlets + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES;
    uint share = (blocks + SUM_THREADS - 1) / SUM_THREADS;
    uint first = min(gl_LocalInvocationIndex * share, blocks);
    uint end = min(first + share, blocks);
    uint own_count = 0;
    for (uint block = first; block < end; block++) own_count += block_starts[block];
    uint total;
    uint place = prefix_sum(own_count, total);
    for (uint block = first; block < end; block++) {
        uint count = block_starts[block];
        block_starts[block] = place;
        place += count;
    }
    if (gl_LocalInvocationIndex == 0) {
        counters.kept_triangles = total;
        counters.feedback.max_kept_triangles = max(counters.feedback.max_kept_triangles, total);
    }
    memoryBarrierBuffer();
    barrier();
    if (total > constants.kept_capacity) return;

    for (uint own = gl_LocalInvocationIndex; own < constants.view_count * constants.draws_per_view; own += SUM_THREADS) {
        uint view = constants.first_view + own / constants.draws_per_view;
        uint draw = raster_views[view].first_draw * constants.draws_per_view + own % constants.draws_per_view;
        uint first_entry = draws[draw].first_entry;
        uint entry_count = draws[draw].entry_count;
        uint first_kept = kept_before(first_entry, total);
        draws[draw] = make_draw(first_entry, entry_count, first_kept, kept_before(first_entry + entry_count, total) - first_kept);
    }
}

#endif
