#version 460
#pragma preload
// Turns the lists' lengths into the arguments of the indirect dispatches and draws that follow.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"

layout(local_size_x = 1) in;

// The size of a dispatch of `count` workgroups, folded into rows. See FOLDED_WORKGROUP.
uvec3 folded_dispatch(uint count, uint depth) {
    return uvec3(min(count, DISPATCH_ROW), (count + DISPATCH_ROW - 1) / DISPATCH_ROW, depth);
}

void main() {
    uint listed = min(counters.listed, constants.listed_capacity);
    uint huge = min(counters.huge, constants.huge_capacity);
    uint teams = counters.spans * teams_per_span() + (has_unlisted_meshlets() ? counters.groups : 0);
    counters.cull_meshlets_dispatch = folded_dispatch((counters.groups + 63) / 64, 1);
    counters.setup_dispatch = folded_dispatch((teams + WORKGROUP_TEAMS - 1) / WORKGROUP_TEAMS, 1);
    counters.listed_dispatch = folded_dispatch(listed, 1);
    counters.huge_dispatch = folded_dispatch(huge, HUGE_SPLIT);
    uint entries = counters.drawn_meshlets <= constants.cache_capacity ? counters.drawn_meshlets : 0;
    counters.entry_dispatch = folded_dispatch(entries, 1);
    counters.block_dispatch = folded_dispatch((entries + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES, 1);
    counters.listed_draw = uint[]((listed + huge) * 3, 1, 0, 0);
    counters.tile_dispatch = folded_dispatch(dispatch.tile_count, 1);
    counters.retry_dispatch = folded_dispatch(counters.has_overflowed != 0 ? dispatch.tile_count : 0, 1);

    uint waiting = min(counters.waiting_fragments, NONE / FRAGMENT_COUNT_UNIT) * FRAGMENT_COUNT_UNIT;
    counters.feedback.max_fragments = max(counters.feedback.max_fragments, max(counters.fragments, waiting));
    counters.feedback.max_spans = max(counters.feedback.max_spans, counters.offered_spans);
    counters.feedback.max_listed = max(counters.feedback.max_listed, counters.listed);
    counters.feedback.max_huge = max(counters.feedback.max_huge, counters.huge);
    counters.feedback.overflows += counters.listed > listed || counters.huge > huge ? 1 : 0;
}
