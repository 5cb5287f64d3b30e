// The lengths of the work lists, and the indirect arguments that follow from them.

#pragma host begin
// What the host reads back after a submission, to grow the triangle lists.
struct Feedback {
    uint max_listed;
    uint max_huge;
    uint overflows;
    uint max_peels;
};

struct Counters {
    uint groups;
    uint listed;
    uint huge;
    uint overflow_draws;
    uvec3 cull_meshlets_dispatch;
    uvec3 setup_dispatch;
    uvec3 listed_dispatch;
    uvec3 huge_dispatch;
    uint listed_draw[4];
    uvec3 peel_dispatch;
    uint peels_wanted; // beyond the first, by the pixels of this batch so far
    Feedback feedback;
};
#pragma host end
