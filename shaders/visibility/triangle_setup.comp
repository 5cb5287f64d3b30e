#version 460
#pragma variant UNIFORM_TABLES
#pragma variant ATOMICS_32
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED ATOMICS_32
// Triangle setup for the meshlets that survived culling, with a workgroup for each group and a thread for each
// triangle.
//
// A thread transforms, clips and snaps its triangle, and then routes it by the size of its bounding box. It rasterises
// a small one itself. It appends a larger one to a list, for software_raster.comp or the hardware rasteriser. If that
// list is full, the whole group spills to the hardware, so nothing is ever dropped.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

WORKGROUP_OF_COLUMNS;

// Rasterises a small triangle in this thread, by stepping its edge functions over its bounding box.
void rasterize_inline(RasterTarget target, ScreenTriangle triangle, ivec4 box) {
    Edges edges = edges_at(triangle, box.xy);
    FragmentInputs inputs =
        make_fragment_inputs(triangle.view, triangle.depth_plane, triangle.depth_range, triangle.id);
    ivec3 row = edges.value;
    ivec3 here = row;
    // This is one flat loop, so that threads with boxes of different shapes stay in step.
    for (ivec2 pixel = box.xy; pixel.y <= box.w;) {
        if (is_inside(here)) write_fragment(target, inputs, pixel);
        bool ends_row = pixel.x == box.z;
        row += ends_row ? edges.step_y : ivec3(0);
        here = ends_row ? row : here + edges.step_x;
        pixel = ends_row ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}

// Appends a triangle to the list for its size. Returns false if that list is full.
bool append_to_list(ScreenTriangle triangle, ivec2 extent) {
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
void spill(uint group, int fan_size) {
    atomicMax(groups[group].overflow_fan, uint(fan_size));
    atomicMax(counters.overflow_draws, group + 1);
}

// Rasterises, lists or spills a screen triangle. `fan_size` counts the pieces of its clipped polygon, up to this one.
void emit(uint group, RasterTarget target, ScreenTriangle triangle, bool may_rasterize, int fan_size) {
    ivec4 box = pixel_box(triangle, target.width, target.rows);
    ivec2 extent = box.zw - box.xy + 1;
    bool is_small = extent.x * extent.y <= constants.inline_area && max(extent.x, extent.y) <= 64;
    if (may_rasterize && is_small) rasterize_inline(target, triangle, box);
    else if (!append_to_list(triangle, extent)) spill(group, fan_size);
}

// Sets up one triangle, line or point, whose corners are in clip space.
void draw_primitive(uint group, SetupContext setup, RasterTarget target, mat3x4 corners, uint corner_count, uint id) {
    // Reject it if all its corners are outside the same plane.
    uvec3 outcodes = uvec3(outcode(setup, corners[0]), outcode(setup, corners[1]), outcode(setup, corners[2]));
    if ((outcodes.x & outcodes.y & outcodes.z) != 0) return;

    // Only the alpha-tested pipeline is given lines and points, so the others can compile that code out.
    if (!IS_ALPHA_TESTED) corner_count = 3;
    ScreenTriangle triangle;
    // Most triangles lie wholly inside the guard band, and need no clipping.
    if (outcodes == uvec3(0) && corner_count == 3) {
        if (set_up_triangle(setup, corners, corners, id, triangle)) emit(group, target, triangle, true, 1);
        return;
    }
    // The rest become a convex polygon, which is drawn as a fan.
    vec4 polygon[8];
    int count = shape_polygon(setup, corner_count, corners, polygon);
    [[dont_unroll]] for (int i = 1; i + 1 < count; i++) {
        mat3x4 piece = mat3x4(polygon[0], polygon[i], polygon[i + 1]);
        if (set_up_triangle(setup, corners, piece, id, triangle)) {
            emit(group, target, triangle, corner_count != 3, i);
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
    SetupContext setup = make_setup_context(group.view, group.flags, instance);
    RasterTarget target = raster_target_of(group.view);
    uint first_id = first_triangle_id(group.slot);

    for (; visible != 0; visible &= visible - 1) {
        uint meshlet = group.first_meshlet + findLSB(visible);
        uint first = ARRAY(meshlet_table, mesh.storage)[meshlet].first_triangle;
        uint end = first + ARRAY(meshlet_table, mesh.storage)[meshlet].triangle_count;
        for (uint triangle = first + gl_LocalInvocationIndex; triangle < end;
            triangle += gl_WorkGroupSize.x * gl_WorkGroupSize.y) {
            uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + triangle] + mesh.positions;
            mat3x4 corners;
            [[unroll]] for (int i = 0; i < 3; i++) {
                corners[i] = project(setup, ARRAY(vec3_table, mesh.storage)[vertices[i]]);
            }
            draw_primitive(index, setup, target, corners, mesh.corners, first_id + triangle);
        }
    }
}
