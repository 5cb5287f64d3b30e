// The lengths of the work lists, and the indirect arguments that follow from them.

#pragma host begin
// What the host reads back after a submission, to size the lists and the number of depth peels.
struct Feedback {
    uint max_listed;
    uint max_huge;
    uint max_drawn_meshlets;
    uint overflows;
    uint max_peels;
};

struct Counters {
    uint groups; // the length of the list of meshlet groups
    uint listed; // this and the next count the triangles offered to each list, and may exceed its capacity
    uint huge;
    uint drawn_meshlets; // the length of the hardware rasteriser's draw list
    uvec3 cull_meshlets_dispatch;
    uvec3 setup_dispatch;
    uvec3 listed_dispatch;
    uvec3 huge_dispatch;
    uint listed_draw[4]; // a VkDrawIndirectCommand
    uvec3 peel_dispatch;
    uint peels_wanted; // how many depth peels beyond the first the pixels of this batch have asked for so far
    Feedback feedback;
};
#pragma host end
