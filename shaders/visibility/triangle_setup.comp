#version 460
#pragma listed_by_pass
#pragma variant UNIFORM_TABLES
#pragma variant ATOMICS_32
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED ATOMICS_32
// Triangle setup for the meshlets that survived culling, with a workgroup for each group and a thread for each
// triangle.
//
// A thread transforms, clips and snaps its triangle, and then routes it by the size of its bounding box. It rasterises
// a small one itself. It appends a larger one to a list, for a whole workgroup to fill. If the lists are full, it
// rasterises that one itself too, which is slow but drops nothing.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"

WORKGROUP_OF_COLUMNS;

// Edge functions can be stepped over this many pixels each way.
const int MAX_STEPS = 64;

// Rasterises the part of a triangle that is in a small box, by stepping its edge functions.
void rasterize_box(RasterTarget target, ScreenTriangle triangle, FragmentInputs inputs, ivec4 box) {
    Edges edges = edges_at(triangle, box.xy);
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

// Rasterises a triangle in this thread. Its bounding box is a single tile, unless the lists were full.
void rasterize_inline(RasterTarget target, ScreenTriangle triangle, ivec4 box) {
    FragmentInputs inputs =
        make_fragment_inputs(triangle.view, triangle.depth_plane, triangle.depth_range, triangle.id);
    for (ivec2 corner = box.xy; corner.y <= box.w;) {
        rasterize_box(target, triangle, inputs, ivec4(corner, min(corner + MAX_STEPS - 1, box.zw)));
        corner.x += MAX_STEPS;
        if (corner.x > box.z) corner = ivec2(box.x, corner.y + MAX_STEPS);
    }
}

// Appends a triangle to the list for its size. A huge one that does not fit there goes to the other list. Returns
// false if that is full too.
bool append_to_list(ScreenTriangle triangle, ivec2 extent) {
    uint index = extent.x * extent.y > HUGE_AREA ? atomicAdd(counters.huge, 1) : NONE;
    if (index < constants.huge_capacity) {
        index += constants.listed_capacity;
    } else {
        index = atomicAdd(counters.listed, 1);
        if (index >= constants.listed_capacity) return false;
    }
    triangles[index] = triangle;
    return true;
}

// Rasterises or lists a screen triangle.
void emit(RasterTarget target, ScreenTriangle triangle) {
    ivec4 box = pixel_box(triangle, target.width, target.rows);
    ivec2 extent = box.zw - box.xy + 1;
    bool is_small = extent.x * extent.y <= constants.inline_area && max(extent.x, extent.y) <= MAX_STEPS;
    if (is_small || !append_to_list(triangle, extent)) rasterize_inline(target, triangle, box);
}

// Sets up one triangle, line or point, whose corners are in clip space.
void draw_primitive(SetupContext setup, RasterTarget target, mat3x4 corners, uint corner_count, uint id) {
    // Reject it if all its corners are outside the same plane.
    uvec3 outcodes = uvec3(outcode(setup, corners[0]), outcode(setup, corners[1]), outcode(setup, corners[2]));
    if ((outcodes.x & outcodes.y & outcodes.z) != 0) return;

    // Only the alpha-tested pipeline is given lines and points, so the others can compile that code out.
    if (!IS_ALPHA_TESTED) corner_count = 3;
    ScreenTriangle triangle;
    // Most triangles lie wholly inside the guard band, and need no clipping.
    if (outcodes == uvec3(0) && corner_count == 3) {
        if (set_up_triangle(setup, corners, corners, id, triangle)) emit(target, triangle);
        return;
    }
    // The rest become a convex polygon, which is drawn as a fan.
    vec4 polygon[8];
    int count = shape_polygon(setup, corner_count, corners, polygon);
    [[dont_unroll]] for (int i = 1; i + 1 < count; i++) {
        mat3x4 piece = mat3x4(polygon[0], polygon[i], polygon[i + 1]);
        if (set_up_triangle(setup, corners, piece, id, triangle)) emit(target, triangle);
    }
}

void main() {
    uint index = FOLDED_WORKGROUP;
    if (index >= counters.groups) return;
    Group group = groups[index];
    uint visible = group.flags & GROUP_MESHLET_BITS;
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
            draw_primitive(setup, target, corners, mesh.corners, first_id + triangle);
        }
    }
}
