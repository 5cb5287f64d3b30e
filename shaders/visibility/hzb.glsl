// The layout of a view's hierarchical Z-buffer (HZB; Greene, Kass and Miller 1993, "Hierarchical Z-Buffer Visibility").
//
// It is a buffer of floats that holds HZB_LEVELS levels, one after another, each row by row. Level 0 has the depth of
// every pixel. A texel of each further level has the farthest of 4x4 texels of the level before. Depth is reversed, so
// the farthest is the minimum, and a pixel where nothing was drawn is 0 and hides nothing.
//
// build_hzb.comp writes it, and culling.glsl tests against it.

ivec2 coarser_size(ivec2 size) {
    return (size + HZB_REDUCTION - 1) / HZB_REDUCTION;
}
