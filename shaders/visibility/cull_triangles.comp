#version 460
#pragma listed_by_pass
// Marks the triangles that the hardware rasteriser has to draw, with a workgroup for each entry of the draw list. See
// draw_list.glsl.

#define LISTS
#include "visibility/hardware_raster.glsl"

layout(local_size_x = WORKGROUP_TRIANGLES) in;

// The centres in a box of up to this many pixels are tested one by one.
const int MAX_TESTED_AREA = 16;

shared uint kept[MESHLET_TRIANGLES / 32 + 1];

// A centre on an edge counts as covered, since Vulkan leaves that rule to the device.
bool misses_every_center(SetupContext setup, mat3x4 corners) {
    ScreenTriangle triangle;
    if (!set_up_triangle(setup, corners, corners, 0, triangle)) return true;
    ivec4 box = pixel_box(triangle, setup.size.x, setup.rows);
    ivec2 extent = box.zw - box.xy + 1;
    if (extent.x * extent.y > MAX_TESTED_AREA) return false;
    Edges edges = edges_at(triangle, box.xy);
    for (ivec2 at = ivec2(0); at.y < extent.y; at = at.x + 1 == extent.x ? ivec2(0, at.y + 1) : ivec2(at.x + 1, at.y)) {
        if (is_inside(edges.value + edges.step_x * at.x + edges.step_y * at.y + 1)) return false;
    }
    return true;
}

void main() {
    uint entry = FOLDED_WORKGROUP;
    if (entry >= counters.drawn_meshlets) return;
    DrawnMeshlet meshlet = draw_cache[entry];
    SetupContext setup = setup_of(meshlet);
    // Facing is left to is_culled(), so that the same triangles are drawn with this pass as without it.
    SetupContext two_sided = setup;
    two_sided.cull_flags = 0;
    if (gl_LocalInvocationIndex < 4) kept[gl_LocalInvocationIndex] = 0;
    barrier();

    for (uint triangle = gl_LocalInvocationIndex; triangle < meshlet.triangle_count; triangle += WORKGROUP_TRIANGLES) {
        uvec3 vertices = ARRAY(uvec3_table, meshlet.storage)[meshlet.first_triangle + triangle];
        mat3x4 corners;
        mat3 placed;
        uvec3 outcodes;
        [[unroll]] for (int i = 0; i < 3; i++) {
            corners[i] = project_vertex(setup, meshlet, vertices[i]);
            placed[i] = place_vertex(setup, corners[i]).position.xyw;
            outcodes[i] = outcode(setup, corners[i]);
        }
        if ((outcodes.x & outcodes.y & outcodes.z) != 0 || is_culled(setup, placed[0], placed[1], placed[2])) continue;
        if (outcodes == uvec3(0) && misses_every_center(two_sided, corners)) continue;
        atomicOr(kept[triangle / 32], 1u << triangle % 32);
    }
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        draw_cache[entry].kept_low = uvec2(kept[0], kept[1]);
        draw_cache[entry].kept_high = uvec2(kept[2], kept[3]);
    }
}
