#version 460
#pragma listed_by_pass
#pragma variant ATOMICS_32
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED ATOMICS_32
#pragma variant ALPHA_TESTED UNCUT
#pragma variant LINES
#pragma variant LINES ATOMICS_32
#pragma variant FRAGMENT_LISTS
#pragma variant ABSORPTION
#pragma user_code opacity ALPHA_TESTED FRAGMENT_LISTS ABSORPTION
// The compute rasteriser for triangles that were too large for the thread that set them up. A listed triangle gets one
// workgroup, and a huge one is shared by HUGE_SPLIT. They walk its bounding box in tiles of FILL_TILE pixels.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

const int THREADS_ACROSS = int(TILE);
const int FILL_TILE = 32;

WORKGROUP_OF_COLUMNS;

// See PREFETCH in include/pixels.glsl. Each thread reads one word from every cache line that the triangle covers in its rows.
uint prefetch_tile(RasterTarget target, Edges edges, ivec2 corner, ivec2 last) {
    uint words = 0;
    for (int y = int(gl_LocalInvocationID.x); y <= last.y; y += THREADS_ACROSS) {
        [[unroll]] for (int x = 0; x < FILL_TILE; x += PREFETCH_STEP) {
            if (x <= last.x && is_inside(edges.value + edges.step_x * x + edges.step_y * y)) {
                words |= prefetch_pixel(target, corner + ivec2(x, y));
            }
        }
    }
    return words;
}

void main() {
    bool is_huge = has_flag(RASTER_FILLS_HUGE);
    uint count =
        is_huge ? min(counters.huge, constants.huge_capacity) : min(counters.listed, constants.listed_capacity);
    if (FOLDED_WORKGROUP >= count) return;
    ScreenTriangle triangle = triangles[balanced(FOLDED_WORKGROUP, count) + (is_huge ? constants.listed_capacity : 0)];
    RasterTarget target = raster_target_of(triangle.view);
    ivec4 box = pixel_box(triangle, target.width, target.rows);
    FragmentInputs inputs = make_fragment_inputs(triangle, project_triangle(triangle.view, hit_of(triangle)));
    ivec2 tiles = (box.zw - box.xy) / FILL_TILE + 1;

    for (int tile = int(gl_WorkGroupID.z); tile < tiles.x * tiles.y; tile += int(gl_NumWorkGroups.z)) {
        ivec2 corner = box.xy + ivec2(tile % tiles.x, tile / tiles.x) * FILL_TILE;
        ivec2 last = min(box.zw - corner, FILL_TILE - 1);
        Edges edges = edges_at(triangle, corner);
        // Skip the tile if one edge function is negative even at the corner where it is greatest.
        ivec3 greatest = edges.value + max(edges.step_x, 0) * last.x + max(edges.step_y, 0) * last.y;
        if (!is_inside(greatest)) continue;
        if (THREADS_WALK_COLUMNS) corner.x += opaque_zero(prefetch_tile(target, edges, corner, last));
        for (int y = int(gl_LocalInvocationID.y); y <= last.y; y += int(gl_WorkGroupSize.y)) {
            for (int x = int(gl_LocalInvocationID.x); x <= last.x; x += THREADS_ACROSS) {
                if (is_inside(edges.value + edges.step_x * x + edges.step_y * y)) {
                    write_fragment(target, inputs, corner + ivec2(x, y));
                }
            }
        }
    }
}
