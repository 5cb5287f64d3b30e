#version 460
// A thread for each group. Clears the bits of its meshlets that are outside the view or face away from it.

#include "common.glsl"
#include "raster_lists.glsl"

layout(local_size_x = 64) in;

void main() {
    uint index = FOLDED_WORKGROUP * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (index >= counters.groups) return;
    Group group = groups[index];
    // The instance's test has already covered a lone meshlet.
    if (group.first_meshlet == 0 && (group.flags & 2u) == 0) return;

    Instance instance = INSTANCE_AT(group.slot);
    mat4x3 place = placement(instance, group.view, constants.cell_size);
    uint storage = meshes[instance.mesh].storage;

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
    for (uint i = 0; i < GROUP_MESHLETS && (group.flags & (1u << i)) != 0; i++) {
        Meshlet meshlet = meshlet_table[nonuniformEXT(storage)].at[group.first_meshlet + i];
        float radius = meshlet.radius * 1.0001 + 1e-6 * max_of(abs(meshlet.center));
        bool culled = false;
        [[unroll]] for (uint p = 0; p < PLANE_COUNT - 1; p++) {
            culled = culled || dot(planes[p], vec4(meshlet.center, 1.0)) + radius * length(planes[p].xyz) < 0.0;
        }
        if (tests_cones) {
            vec3 sight = is_parallel ? eye : meshlet.center - eye;
            float margin = is_parallel ? 0.0 : radius;
            culled = culled || dot(sight, meshlet.cone_axis) > (meshlet.cone_cutoff + 0.01) * length(sight) + margin;
        }
        if (culled) flags &= ~(1u << i);
    }
    groups[index].flags = flags;
}
