// A view's depth pyramid: its depths, then the farthest of each 4x4 of them, and so on, one level after another.

STORAGE_TABLE readonly buffer FloatTable { float at[]; } float_table[];

ivec2 coarser_size(ivec2 size) {
    return (size + PYRAMID_STEP - 1) / PYRAMID_STEP;
}
