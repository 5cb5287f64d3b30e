#version 460
#pragma variant UNIFORM_TABLES
#pragma variant ATOMICS_32
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED ATOMICS_32
// A workgroup for each group, a thread for each triangle. Fills small triangles at once and lists the rest.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

WORKGROUP_OF_COLUMNS;

void fill_inline(Canvas canvas, ScreenTriangle triangle, ivec4 box) {
    Edges edges = edges_at(triangle, box.xy);
    Brush brush = make_brush(triangle.view, triangle.depth_plane, triangle.depth_range, triangle.id);
    // One flat loop, so that threads with boxes of different shapes stay in step.
    ivec3 row = edges.value, here = row;
    for (ivec2 pixel = box.xy; pixel.y <= box.w;) {
        if (is_inside(here)) plot(canvas, brush, pixel);
        bool ends_row = pixel.x == box.z;
        row += ends_row ? edges.step_y : ivec3(0);
        here = ends_row ? row : here + edges.step_x;
        pixel = ends_row ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}

// False if its list is full.
bool list(ScreenTriangle triangle, ivec2 extent) {
    if (extent.x * extent.y > constants.huge_area) {
        uint index = atomicAdd(counters.huge, 1);
        if (index >= constants.huge_capacity) return false;
        triangles[constants.listed_capacity + index] = triangle;
    } else {
        uint index = atomicAdd(counters.listed, 1);
        if (index >= constants.listed_capacity) return false;
        triangles[index] = triangle;
    }
    return true;
}

// Has the hardware draw the whole group again, straight from its mesh. Drawing a triangle twice changes nothing.
void spill(uint group, int fan) {
    atomicMax(groups[group].overflow_fan, uint(fan));
    atomicMax(counters.overflow_draws, group + 1);
}

// `fan` counts the pieces of its shape so far.
void emit(uint group, Canvas canvas, ScreenTriangle triangle, bool may_fill, int fan) {
    ivec4 box = pixel_box(triangle, canvas.width, canvas.rows);
    ivec2 extent = box.zw - box.xy + 1;
    bool is_small = extent.x * extent.y <= constants.inline_area && max(extent.x, extent.y) <= 64;
    if (may_fill && is_small) fill_inline(canvas, triangle, box);
    else if (!list(triangle, extent)) spill(group, fan);
}

void draw(uint group, Projector projector, Canvas canvas, mat3x4 corners, uint corner_count, uint id) {
    uvec3 codes = uvec3(outcode(projector, corners[0]), outcode(projector, corners[1]), outcode(projector, corners[2]));
    if ((codes.x & codes.y & codes.z) != 0) return;

    // Only the tested pipeline is given lines and points.
    if (!IS_ALPHA_TESTED) corner_count = 3;
    ScreenTriangle triangle;
    if (codes == uvec3(0) && corner_count == 3) {
        if (set_up(projector, corners, corners, id, triangle)) emit(group, canvas, triangle, true, 1);
        return;
    }
    vec4 polygon[8];
    int count = outline(projector, corner_count, corners, polygon);
    [[dont_unroll]] for (int i = 1; i + 1 < count; i++) {
        if (set_up(projector, corners, mat3x4(polygon[0], polygon[i], polygon[i + 1]), id, triangle)) {
            emit(group, canvas, triangle, corner_count != 3, i);
        }
    }
}

void main() {
    uint index = FOLDED_WORKGROUP;
    if (index >= counters.groups) return;
    Group group = groups[index];
    uint visible = group.flags & ((1u << GROUP_MESHLETS) - 1u);
    if (visible == 0) return;

    Instance instance = INSTANCE_AT(group.slot);
    Mesh mesh = meshes[instance.mesh];
    Projector projector = make_projector(group.view, group.flags, instance);
    Canvas canvas = canvas_of(group.view);
    uint first_id = first_triangle_id(group.slot);

    for (; visible != 0; visible &= visible - 1) {
        uint meshlet = group.first_meshlet + findLSB(visible);
        uint first = meshlet_table[mesh.storage].at[meshlet].first_triangle;
        uint end = first + meshlet_table[mesh.storage].at[meshlet].triangle_count;
        for (uint triangle = first + gl_LocalInvocationIndex; triangle < end; triangle += gl_WorkGroupSize.x * gl_WorkGroupSize.y) {
            uvec3 vertices = uvec3_table[mesh.storage].at[mesh.triangles + triangle] + mesh.positions;
            mat3x4 corners;
            [[unroll]] for (int i = 0; i < 3; i++) corners[i] = project(projector, vec3_table[mesh.storage].at[vertices[i]]);
            draw(index, projector, canvas, corners, mesh.corners, first_id + triangle);
        }
    }
}
