// The lengths of the work lists, and the indirect arguments that follow from them.

#pragma host begin
// What the host reads back after a submission, to size the lists.
struct Feedback {
    uint non_finite_poses; // only worlds/pose_bodies.comp counts these
    uint max_spans;
    uint max_listed;
    uint max_huge;
    uint max_drawn_meshlets;
    uint max_kept_triangles;
    uint overflows;
    uint max_fragments;
};

// So that the fragments of a whole batch can be counted in 32 bits.
const uint FRAGMENT_COUNT_UNIT = 64;

struct Counters {
    uint groups; // the length of the list of meshlet groups
    uint offered_spans;
    uint spans; // how many of those fit their list
    uint listed; // this and the next count the triangles offered to each list, and may exceed its capacity
    uint huge;
    uint drawn_meshlets; // the length of the hardware rasteriser's draw list
    uvec3 cull_meshlets_dispatch;
    uvec3 setup_dispatch;
    uvec3 listed_dispatch;
    uvec3 huge_dispatch;
    uvec3 entry_dispatch; // a workgroup for each entry of the draw list, if they all fit its cache
    uvec3 block_dispatch; // the same for each block of entries
    uint kept_triangles; // how many of their triangles are drawn
    uint listed_draw[4]; // a VkDrawIndirectCommand
    // The rest outlast a round of culling. These are for the per-pixel lists; see translucency/fragment_lists.glsl.
    uint fragments; // how many have been taken from the pool in this turn
    uint reserved; // how much of the pool has been promised to pixels for this turn
    uint has_overflowed; // whether the pool ran out in the first turn
    uint waiting_pixels; // this and the next two are counted after that
    uint waiting_fragments; // in units of FRAGMENT_COUNT_UNIT
    uint longest_list;
    uvec3 tile_dispatch; // for `Pass::dispatch_pixels_indirect`
    uvec3 retry_dispatch; // the same if the pool ran out, and else none
    Feedback feedback;
};
#pragma host end
