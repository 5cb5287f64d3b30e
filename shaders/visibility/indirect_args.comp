#version 460
#pragma preload
// Turns the lists' lengths into the arguments of the indirect dispatches and draws that follow.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"

layout(local_size_x = 1) in;

// The size of a dispatch of `count` workgroups, folded into rows. See FOLDED_WORKGROUP.
uvec3 folded_dispatch(uint count, uint depth) {
    return uvec3(min(count, DISPATCH_ROW), (count + DISPATCH_ROW - 1) / DISPATCH_ROW, depth);
}

void main() {
    uint listed = min(counters.listed, constants.listed_capacity);
    uint huge = min(counters.huge, constants.huge_capacity);
    counters.cull_meshlets_dispatch = folded_dispatch((counters.groups + 63) / 64, 1);
    counters.setup_dispatch = folded_dispatch(counters.groups, 1);
    counters.listed_dispatch = folded_dispatch(listed, 1);
    counters.huge_dispatch = folded_dispatch(huge, HUGE_SPLIT);
    counters.listed_draw = uint[]((listed + huge) * 3, 1, 0, 0);
    counters.peel_dispatch = folded_dispatch(constants.peel <= counters.peels_wanted ? dispatch.tile_count : 0, 1);

    counters.feedback.max_peels = max(counters.feedback.max_peels, counters.peels_wanted + 1);
    counters.feedback.max_listed = max(counters.feedback.max_listed, counters.listed);
    counters.feedback.max_huge = max(counters.feedback.max_huge, counters.huge);
    counters.feedback.overflows += counters.listed > listed || counters.huge > huge ? 1 : 0;
}
