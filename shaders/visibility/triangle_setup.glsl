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

// Clips a triangle against one plane after another, and returns false if nothing is left. A plane that cuts off one corner
// leaves two triangles: it then sets its bit in `forks`, and its bit in `choices` says which of the two to go on with. So
// the pieces are found one at a time, without the arrays that a polygon would take.
bool clip_triangle(SetupContext setup, uint choices, inout mat3x4 piece, inout uint forks) {
    [[dont_unroll]] for (int plane = 0; plane < 5; plane++) {
        uint outside = 0;
        [[unroll]] for (int i = 0; i < 3; i++) outside |= plane_distance(setup, piece[i], plane) >= 0.0 ? 0u : 1u << i;
        if (outside == 7) return false;
        if (outside == 0) continue;
        // Rotate the corner that is alone on its side to the front.
        bool loses_one = bitCount(outside) == 1;
        uint alone = loses_one ? outside : outside ^ 7;
        if (alone == 2) piece = mat3x4(piece[1], piece[2], piece[0]);
        if (alone == 4) piece = mat3x4(piece[2], piece[0], piece[1]);
        vec4 first = intersect_edge(setup, loses_one ? piece[1] : piece[0], loses_one ? piece[0] : piece[1], plane);
        vec4 second = intersect_edge(setup, loses_one ? piece[2] : piece[0], loses_one ? piece[0] : piece[2], plane);
        uint bit = 16u >> plane;
        forks |= loses_one ? bit : 0;
        if (!loses_one) piece = mat3x4(piece[0], first, second);
        else if ((choices & bit) == 0) piece[0] = first;
        else piece = mat3x4(first, piece[2], second);
    }
    return true;
}

// Steps to the choices of the next piece. Returns false after the last.
bool choose_next_piece(inout uint choices, uint forks) {
    uint untried = forks & ~choices;
    uint latest = untried & -untried;
    choices = (choices | latest) & ~(latest - 1);
    return untried != 0;
}

// Clips a line, widens it to a quad on the screen, and replaces it with one half of that. Returns false if
// none of it is in view.
bool widen_to_quad(SetupContext setup, bool is_second_half, inout mat3x4 piece) {
    vec4 from = piece[0];
    vec4 to = piece[1];
    [[dont_unroll]] for (int plane = 0; plane < 5; plane++) {
        bool from_inside = plane_distance(setup, from, plane) >= 0.0;
        bool to_inside = plane_distance(setup, to, plane) >= 0.0;
        if (!from_inside && !to_inside) return false;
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
    vec4 across = abs(end.x - start.x) >= abs(end.y - start.y) ? DOWN * 0.5 : RIGHT * 0.5;
    piece = mat3x4(start - across, end + across, is_second_half ? start + across : end - across);
    return true;
}

// Projects a vertex and rounds it to the device's subpixel grid. The result is in 256ths of a pixel from the view's
// corner.
ivec2 snap(SetupContext setup, vec4 p) {
    precise vec2 on_screen = clamp(p.xy / p.w, -setup.guard_band, setup.guard_band);
    precise vec2 snapped = roundEven(on_screen * (CLIP_UNIT * constants.snap_steps)) * (256.0 / constants.snap_steps);
    return whole_to_int(snapped) + setup.size * 128;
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

// Moves a triangle towards the eye by more than the rounding errors of the surfaces that it lies in, once for each of
// them. `origin` is its instance's relative position.
void lift_over_coplanar(inout ScreenTriangle triangle, Overlap overlap, vec3 origin) {
    vec4 to_depth = raster_views[triangle.view].to_clip[2];
    bool is_orthographic = (raster_views[triangle.view].flags & VIEW_ORTHOGRAPHIC) != 0;
    float focal = length(raster_views[triangle.view].to_clip[0].xyz) * CLIP_UNIT;
    vec3 plane = triangle.depth_plane;
    // How much depth changes with each metre along the triangle's normal; in perspective, for each unit of depth.
    float per_metre = length(vec3(plane.xy * focal, is_orthographic ? length(to_depth.xyz) : plane.z));
    if (!is_orthographic) per_metre /= to_depth.w;
    float along_normal = min(per_metre * 1e-6 * (overlap.extent + max_of(abs(origin))), 1e-3);
    // Snapping shifts a triangle by a fraction of a pixel.
    float snapping = (abs(plane.x) + abs(plane.y)) / 128.0;
    float scale = 1.0 + overlap.rank * (1e-6 + (is_orthographic ? 0.0 : along_normal));
    float shift = overlap.rank * (snapping + (is_orthographic ? along_normal : 0.0));
    triangle.depth_plane = plane * scale + vec3(0.0, 0.0, shift);
    triangle.depth_range = triangle.depth_range * scale + shift;
}
