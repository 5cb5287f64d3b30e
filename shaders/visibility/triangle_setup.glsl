// Triangle setup: turns a triangle in clip space into screen triangles. It clips the corners to the near plane and a
// guard band, snaps them to the subpixel grid, and culls back faces. Include work_lists.glsl and coverage.glsl first.

#include "visibility/projection.glsl"

// Where an edge crosses a clip plane. It is always measured from the end that is inside, so that both triangles on the
// edge get the same point.
vec4 intersect_edge(SetupContext setup, vec4 inside, vec4 outside, int plane) {
    float near = plane_distance(setup, inside, plane);
    float far = plane_distance(setup, outside, plane);
    precise vec4 p = fma(outside - inside, vec4(near / (near - far)), inside);
    // Put the point exactly on the plane. On a very long edge, rounding would leave it visibly off.
    if (plane == 0 && inside.w == outside.w) p.z = p.w;
    else if (plane == 0) p.w = p.z;
    else if (plane == 1 || plane == 3) p.x = (plane == 1 ? p.w : -p.w) * setup.guard_band.x;
    else p.y = (plane == 2 ? p.w : -p.w) * setup.guard_band.y;
    return p;
}

// Clips against one plane after another (Sutherland and Hodgman 1974, "Reentrant Polygon Clipping"). Returns the number
// of corners that are left. Each of the five planes can add one.
int clip_triangle(SetupContext setup, mat3x4 corners, out vec4 polygon[8]) {
    int count = 3;
    [[unroll]] for (int i = 0; i < 3; i++) polygon[i] = corners[i];
    [[dont_unroll]] for (int plane = 0; plane < 5 && count > 0; plane++) {
        vec4 kept[8];
        int kept_count = 0;
        vec4 previous = polygon[count - 1];
        bool was_inside = plane_distance(setup, previous, plane) >= 0.0;
        [[dont_unroll]] for (int i = 0; i < count; i++) {
            vec4 current = polygon[i];
            bool is_inside = plane_distance(setup, current, plane) >= 0.0;
            if (is_inside != was_inside && kept_count < 8) {
                vec4 inside = is_inside ? current : previous;
                vec4 outside = is_inside ? previous : current;
                kept[kept_count++] = intersect_edge(setup, inside, outside, plane);
            }
            if (is_inside && kept_count < 8) kept[kept_count++] = current;
            previous = current;
            was_inside = is_inside;
        }
        count = kept_count;
        [[dont_unroll]] for (int i = 0; i < count; i++) polygon[i] = kept[i];
    }
    return count;
}

// Clips a line or a point, and widens it to a quad on the screen. Returns 4, or 0 if none of it is in view.
int widen_to_quad(SetupContext setup, vec4 from, vec4 to, bool is_point, out vec4 polygon[8]) {
    [[dont_unroll]] for (int plane = 0; plane < 5; plane++) {
        bool from_inside = plane_distance(setup, from, plane) >= 0.0;
        bool to_inside = plane_distance(setup, to, plane) >= 0.0;
        if (!from_inside && !to_inside) return 0;
        if (from_inside == to_inside) continue;
        vec4 intersection = intersect_edge(setup, from_inside ? from : to, from_inside ? to : from, plane);
        from = from_inside ? from : intersection;
        to = from_inside ? intersection : to;
    }
    precise vec4 start = vec4(from.xyz / from.w, 1.0);
    precise vec4 end = vec4(to.xyz / to.w, 1.0);
    // Half a pixel each way along the minor axis leaves exactly one pixel in each row or column.
    const vec4 RIGHT = vec4(1.0 / CLIP_UNIT, 0.0, 0.0, 0.0);
    const vec4 DOWN = RIGHT.yxzw;
    vec4 across = is_point ? DOWN : abs(end.x - start.x) >= abs(end.y - start.y) ? DOWN * 0.5 : RIGHT * 0.5;
    vec4 along = is_point ? RIGHT : vec4(0.0);
    polygon[0] = start - along - across;
    polygon[1] = end + along - across;
    polygon[2] = end + along + across;
    polygon[3] = start - along + across;
    return 4;
}

// The polygon that is drawn for a line, a point, or a triangle that needs clipping. Returns its number of corners. For
// a line or a point, `whole` is replaced by a triangle in the quad's plane, from which the depths are taken.
int shape_polygon(SetupContext setup, uint corner_count, inout mat3x4 whole, out vec4 polygon[8]) {
    if (corner_count == 3) return clip_triangle(setup, whole, polygon);
    int count = widen_to_quad(setup, whole[0], whole[1], corner_count == 1, polygon);
    whole = mat3x4(polygon[0], polygon[1], polygon[2]);
    return count;
}

// Projects a vertex and rounds it to the device's subpixel grid. The result is in 256ths of a pixel from the view's
// corner.
ivec2 snap(SetupContext setup, vec4 p) {
    precise vec2 on_screen = clamp(p.xy / p.w, -setup.guard_band, setup.guard_band);
    precise vec2 snapped = roundEven(on_screen * (CLIP_UNIT * constants.snap_steps)) * (256.0 / constants.snap_steps);
    return ivec2(snapped) + setup.size * 128;
}

// Makes a screen triangle of `piece`, which is all or part of the triangle `whole`. Returns false if it is culled: for
// its facing, for having no area, for covering no pixel centre, or for having no positive depth.
bool set_up_triangle(SetupContext setup, mat3x4 whole, mat3x4 piece, uint id, out ScreenTriangle triangle) {
    triangle.a = snap(setup, piece[0]);
    triangle.b = snap(setup, piece[1]);
    triangle.c = snap(setup, piece[2]);
    ivec4 box = pixel_box(triangle, setup.size.x, setup.rows);
    if (any(greaterThan(box.xy, box.zw))) return false;

    // The sign of the snapped area gives the facing. Front faces are then rewound, so that all edge functions are
    // positive inside.
    ivec2 area = wide_cross(triangle.b - triangle.a, triangle.c - triangle.a);
    bool is_front = area.x < 0;
    if (area == ivec2(0) || (setup.cull_flags & (is_front ? GROUP_CULL_FRONT : GROUP_CULL_BACK)) != 0) return false;
    if (is_front) {
        ivec2 b = triangle.b;
        triangle.b = triangle.c;
        triangle.c = b;
    }

    triangle.depth_range = depth_range_of(piece);
    triangle.depth_plane = depth_plane_of(whole);
    triangle.id = id;
    triangle.view = setup.view;
    return triangle.depth_range.y > 0.0;
}
