// From a mesh's triangle to screen triangles. Every rasteriser takes its vertices and its depths from here,
// and all of it is `precise`, so neighbours agree on their shared edge whichever rasteriser fills them.

struct Projector {
    mat4x3 place;
    mat4 to_clip; // a row in each column
    vec2 guard; // the guard band's half size in clip units
    ivec2 size;
    ivec2 rows;
    uint view;
    uint facing;
    bool clips_near;
};

Projector make_projector(uint view, uint facing, Instance instance) {
    Projector projector;
    projector.place = placement(instance, view, scene.cell_size);
    [[unroll]] for (int row = 0; row < 4; row++) projector.to_clip[row] = raster_views[view].to_clip[row];
    projector.size = raster_views[view].size;
    projector.rows = ivec2(raster_views[view].first_row, raster_views[view].end_row);
    projector.guard = vec2(projector.size + 2 * GUARD_PIXELS) * (0.5 / CLIP_UNIT);
    projector.view = view;
    projector.facing = facing;
    // A caster counts however far towards a sun it is.
    projector.clips_near = raster_views[view].flags != (VIEW_SHADOW | VIEW_ORTHOGRAPHIC);
    return projector;
}

// The triangles of all instances are numbered in one sequence. The number is the key that settles equal depths.
uint first_triangle_id(uint slot) {
    return chunk_starts[slot / CHUNK_SIZE] + chunks[slot / CHUNK_SIZE].first_triangles[slot % CHUNK_SIZE];
}

vec4 project(Projector projector, vec3 p) {
    mat4x3 m = projector.place;
    precise vec3 q = fma(m[0], p.xxx, fma(m[1], p.yyy, fma(m[2], p.zzz, m[3])));
    mat4 c = transpose(projector.to_clip);
    precise vec4 clip = fma(c[0], q.xxxx, fma(c[1], q.yyyy, fma(c[2], q.zzzz, c[3])));
    return clip;
}

// Negative outside the near plane (0) and the guard band's four sides.
float plane_distance(Projector projector, vec4 p, int plane) {
    precise vec2 edge = projector.guard * p.w;
    precise vec4 sides = vec4(edge - p.xy, edge + p.xy);
    precise float near = projector.clips_near ? p.w - p.z : 1.0;
    return plane == 0 ? near : plane == 1 ? sides.x : plane == 2 ? sides.y : plane == 3 ? sides.z : sides.w;
}

uint outcode(Projector projector, vec4 p) {
    uint code = 0;
    [[unroll]] for (int plane = 0; plane < 5; plane++) code |= plane_distance(projector, p, plane) >= 0.0 ? 0u : 1u << plane;
    return code;
}

// Always measured from the end that is inside, so that both triangles on an edge get the same point.
vec4 crossing(Projector projector, vec4 inside, vec4 outside, int plane) {
    float near = plane_distance(projector, inside, plane), far = plane_distance(projector, outside, plane);
    precise vec4 p = fma(outside - inside, vec4(near / (near - far)), inside);
    // Rounding would leave the point of a very long edge visibly off the plane.
    if (plane == 0 && inside.w == outside.w) p.z = p.w;
    else if (plane == 0) p.w = p.z;
    else if (plane == 1 || plane == 3) p.x = (plane == 1 ? p.w : -p.w) * projector.guard.x;
    else p.y = (plane == 2 ? p.w : -p.w) * projector.guard.y;
    return p;
}

// Returns how many corners the clipped polygon has.
int clip_triangle(Projector projector, mat3x4 corners, out vec4 polygon[8]) {
    int count = 3;
    [[unroll]] for (int i = 0; i < 3; i++) polygon[i] = corners[i];
    [[dont_unroll]] for (int plane = 0; plane < 5 && count > 0; plane++) {
        vec4 kept[8];
        int kept_count = 0;
        vec4 previous = polygon[count - 1];
        bool was_inside = plane_distance(projector, previous, plane) >= 0.0;
        [[dont_unroll]] for (int i = 0; i < count; i++) {
            vec4 current = polygon[i];
            bool is_inside = plane_distance(projector, current, plane) >= 0.0;
            if (is_inside != was_inside && kept_count < 8) {
                kept[kept_count++] = crossing(projector, is_inside ? current : previous, is_inside ? previous : current, plane);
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

// A line or a point as a quad on the screen, with as many corners as that has: 4, or 0 if none of it is in view.
int widen(Projector projector, vec4 from, vec4 to, bool is_point, out vec4 polygon[8]) {
    [[dont_unroll]] for (int plane = 0; plane < 5; plane++) {
        bool from_inside = plane_distance(projector, from, plane) >= 0.0, to_inside = plane_distance(projector, to, plane) >= 0.0;
        if (!from_inside && !to_inside) return 0;
        if (from_inside == to_inside) continue;
        vec4 crossed = crossing(projector, from_inside ? from : to, from_inside ? to : from, plane);
        from = from_inside ? from : crossed;
        to = from_inside ? crossed : to;
    }
    precise vec4 start = vec4(from.xyz / from.w, 1.0), end = vec4(to.xyz / to.w, 1.0);
    // Half a pixel each way along the minor axis leaves exactly one pixel in each row or column.
    const vec4 RIGHT = vec4(1.0 / CLIP_UNIT, 0.0, 0.0, 0.0), DOWN = RIGHT.yxzw;
    vec4 across = is_point ? DOWN : abs(end.x - start.x) >= abs(end.y - start.y) ? DOWN * 0.5 : RIGHT * 0.5;
    vec4 along = is_point ? RIGHT : vec4(0.0);
    polygon[0] = start - along - across;
    polygon[1] = end + along - across;
    polygon[2] = end + along + across;
    polygon[3] = start - along + across;
    return 4;
}

// The polygon that a shape which is no triangle wholly inside the guard band covers. `whole` gets its plane.
int outline(Projector projector, uint corner_count, inout mat3x4 whole, out vec4 polygon[8]) {
    if (corner_count == 3) return clip_triangle(projector, whole, polygon);
    int count = widen(projector, whole[0], whole[1], corner_count == 1, polygon);
    whole = mat3x4(polygon[0], polygon[1], polygon[2]);
    return count;
}

ivec2 snap(Projector projector, vec4 p) {
    precise vec2 on_screen = clamp(p.xy / p.w, -projector.guard, projector.guard);
    precise vec2 snapped = roundEven(on_screen * (CLIP_UNIT * constants.snap_steps)) * (256.0 / constants.snap_steps);
    return ivec2(snapped) + projector.size * 128;
}

vec3 precise_cross(vec3 a, vec3 b) {
    precise vec3 product = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

// Taken from the triangle before clipping and snapping, so neither bends it. Works across the eye plane too.
vec3 plane_of(mat3x4 corners) {
    precise vec4 start = corners[0], u = corners[1] - start, v = corners[2] - start;
    precise vec3 normal = precise_cross(u.xyw, v.xyw), terms = normal * start.xyw;
    precise vec3 sum = start.z * normal + u.z * precise_cross(v.xyw, start.xyw) + v.z * precise_cross(start.xyw, u.xyw);
    precise vec3 plane = sum / (terms.x + terms.y + terms.z) * vec3(1.0 / CLIP_UNIT, 1.0 / CLIP_UNIT, 1.0);
    // Seen exactly edge on, a triangle has no plane; its depth range then decides.
    return all(lessThan(abs(plane), vec3(1e30))) ? plane : vec3(0.0);
}

// Makes the part `piece` of the triangle `whole` ready to fill. False if it faces away or can cover no pixel centre.
bool set_up(Projector projector, mat3x4 whole, mat3x4 piece, uint id, out ScreenTriangle triangle) {
    triangle.a = snap(projector, piece[0]);
    triangle.b = snap(projector, piece[1]);
    triangle.c = snap(projector, piece[2]);
    ivec4 box = pixel_box(triangle, projector.size.x, projector.rows);
    if (any(greaterThan(box.xy, box.zw))) return false;

    ivec2 area = wide_cross(triangle.b - triangle.a, triangle.c - triangle.a);
    bool is_front = area.x < 0;
    if (area == ivec2(0) || (projector.facing & (is_front ? GROUP_CULL_FRONT : GROUP_CULL_BACK)) != 0) return false;
    if (is_front) {
        ivec2 b = triangle.b;
        triangle.b = triangle.c;
        triangle.c = b;
    }

    precise vec3 depths = vec3(piece[0].z, piece[1].z, piece[2].z) / vec3(piece[0].w, piece[1].w, piece[2].w);
    triangle.depth_range = vec2(-max_of(-depths), max_of(depths));
    triangle.depth_plane = plane_of(whole);
    triangle.id = id;
    triangle.view = projector.view;
    return triangle.depth_range.y > 0.0;
}
