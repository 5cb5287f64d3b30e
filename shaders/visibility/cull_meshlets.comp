#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
// A thread for each group. Clears the bits of its meshlets that are at another level of detail, outside the view,
// facing away from it or hidden.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/culling.glsl"

layout(local_size_x = 64) in;

void main() {
    uint index = FOLDED_WORKGROUP * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (index >= counters.groups) return;
    Group group = groups[index];
    if ((group.flags & GROUP_IS_WHOLE_MESH) != 0) return;

    Instance instance = INSTANCE_AT(group.slot);
    mat4x3 place = placement(instance, group.view, scene.cell_size);
    uint storage = meshes[instance.mesh].storage;
    bool has_faces = meshes[instance.mesh].corners == 3;
    Tolerance tolerance = tolerance_of(group.view, place);

    // The tests are made in the mesh's frame, where they stay exact under uneven scale and shear.
    vec4 planes[PLANE_COUNT - 1];
    float rounding = 1e-6 * max_of(abs(place[3]));
    [[unroll]] for (uint i = 0; i < PLANE_COUNT - 1; i++) {
        vec4 plane = raster_views[group.view].planes[i];
        planes[i] = plane.xyz * place + vec4(0.0, 0.0, 0.0, plane.w + rounding);
    }
    bool is_parallel = (raster_views[group.view].flags & VIEW_ORTHOGRAPHIC) != 0;
    float volume = determinant(mat3(place));
    bool tests_cones = (group.flags & (GROUP_CULL_FRONT | GROUP_CULL_BACK)) != 0 && abs(volume) > 1e-30;
    vec3 eye = (is_parallel ? raster_views[group.view].forward : -place[3]) * cofactor(mat3(place)) / volume;

    uint flags = group.flags;
    [[dont_unroll]] for (uint i = 0; i < GROUP_MESHLETS && (group.flags & (1u << i)) != 0; i++) {
        #define MESHLET meshlet_table[nonuniformEXT(storage)].at[group.first_meshlet + i]
        flags &= ~(1u << i);
        if (!is_fine_enough(tolerance, MESHLET.detail, MESHLET.error)) continue;
        if (is_fine_enough(tolerance, MESHLET.coarser_detail, MESHLET.coarser_error)) continue;

        vec3 center = MESHLET.center;
        float radius = MESHLET.radius * 1.0001 + 1e-6 * max_of(abs(center));
        bool culled = false;
        [[unroll]] for (uint p = 0; p < PLANE_COUNT - 1; p++) {
            culled = culled || dot(planes[p], vec4(center, 1.0)) + radius * length(planes[p].xyz) < 0.0;
        }
        if (tests_cones) {
            vec3 sight = is_parallel ? eye : center - eye;
            float margin = is_parallel ? 0.0 : radius;
            culled = culled || dot(sight, MESHLET.cone_axis) > (MESHLET.cone_cutoff + 0.01) * length(sight) + margin;
        }
        if (culled) continue;

        mat4x3 box = mat4x3(place[0] * radius, place[1] * radius, place[2] * radius, place * vec4(center, 1.0));
        if (has_faces && is_unseen(group.view, box)) continue;
        bool is_late = has_faces && ((group.flags & GROUP_IS_LATE) != 0 || was_hidden(group.view, box));
        if (is_late == (constants.stage == STAGE_LATE)) flags |= 1u << i;
    }
    groups[index].flags = flags;
}
