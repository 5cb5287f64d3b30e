// Decides which pixel centres a screen triangle covers. It uses edge functions (Pineda 1988, "A Parallel Algorithm for
// Polygon Rasterization") in exact integers, and the top-left rule for a centre that lies on an edge.
//
// Vertices are in fixed point, with 256 units to a pixel, so a pixel's centre is at 128.

// The first (xy) and last (zw) pixel whose centres are in the triangle's bounding box and in the given rows of the
// view.
ivec4 pixel_box(ScreenTriangle triangle, int width, ivec2 rows) {
    ivec2 first = (min(triangle.a, min(triangle.b, triangle.c)) + 127) >> 8;
    ivec2 last = (max(triangle.a, max(triangle.b, triangle.c)) - 128) >> 8;
    return ivec4(max(first, ivec2(0, rows.x)), min(last, ivec2(width, rows.y) - 1));
}

// A vertex in the coordinates of the graphics pipeline's viewport, which starts at the corner of the guard band. Its
// size is a power of two, so the hardware gets back exactly the fixed-point position.
vec2 snapped_to_viewport(ivec2 snapped) {
    return ldexp(vec2(snapped + GUARD_PIXELS * 256), ivec2(-7 - findMSB(int(constants.viewport_size)))) - 1.0;
}

// The 2D cross product u.x v.y - u.y v.x, as a high and a low word, since not every device has 64-bit integers.
ivec2 wide_cross(ivec2 u, ivec2 v) {
    ivec2 high;
    ivec2 low;
    imulExtended(u, v.yx, high, low);
    uint borrow;
    uint difference = usubBorrow(uint(low.x), uint(low.y), borrow);
    return ivec2(high.x - high.y - int(borrow), difference);
}

// The triangle's three edge functions. A pixel is covered where none is negative.
struct Edges {
    ivec3 value;
    ivec3 step_x;
    ivec3 step_y;
};

// One edge function at a pixel's centre, divided by 256 to fit 32 bits. Pixels are 256 units apart, so dividing and
// rounding down keeps the sign at every one of them.
int edge_value(ivec2 from, ivec2 to, ivec2 pixel) {
    ivec2 along = to - from;
    ivec2 wide = wide_cross(along, pixel * 256 + 128 - from);
    bool is_top_left = along.y < 0 || (along.y == 0 && along.x > 0);
    // Saturate far from the edge, which leaves room to step without overflow.
    if (wide.x >= 64 || wide.x < -64) return wide.x > 0 ? 1 << 30 : -(1 << 30);
    int value = (wide.x << 24) | int(uint(wide.y) >> 8);
    // The top-left rule: a centre exactly on an edge is covered only if that is a top or a left edge.
    return !is_top_left && (wide.y & 255) == 0 ? value - 1 : value;
}

// The result can be stepped for 64 pixels each way from `pixel`. An edge farther off only has the right sign.
Edges edges_at(ScreenTriangle t, ivec2 pixel) {
    ivec3 x = ivec3(t.a.x, t.b.x, t.c.x);
    ivec3 y = ivec3(t.a.y, t.b.y, t.c.y);
    ivec3 value = ivec3(edge_value(t.a, t.b, pixel), edge_value(t.b, t.c, pixel), edge_value(t.c, t.a, pixel));
    return Edges(value, y - y.yzx, x.yzx - x);
}

bool is_inside(ivec3 edges) {
    return (edges.x | edges.y | edges.z) >= 0;
}
