// A view's depth hzb: its depths, then the farthest of each 4x4 of them, and so on, one level after another.

ivec2 coarser_size(ivec2 size) {
    return (size + HZB_REDUCTION - 1) / HZB_REDUCTION;
}
