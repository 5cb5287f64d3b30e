#version 460
// A workgroup for each chunk in each view. Lists the meshlet groups of the instances that the view may see.

#include "common.glsl"
#include "raster_lists.glsl"

layout(local_size_x = CHUNK_SIZE) in;

// `box` takes the cube from -1 to 1 to relative positions.
bool is_outside(uint view, mat4x3 box) {
    float rounding = 1e-6 * max_of(abs(box[3]));
    bool outside = false;
    [[unroll]] for (uint i = 0; i < PLANE_COUNT; i++) {
        vec4 plane = raster_views[view].planes[i];
        vec4 along = plane.xyz * box;
        outside = outside || along.w + plane.w + dot(abs(along.xyz), vec3(1.00001)) + rounding < 0.0;
    }
    return outside;
}

void main() {
    uint chunk = constants.first_chunk + gl_WorkGroupID.x;
    uint view = constants.first_view + gl_WorkGroupID.y;
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;
    uint layers = raster_views[view].layers;
    if (is_shadow && (constants.phase == PHASE_IDS || constants.coverage == COVERAGE_TRANSLUCENT)) return;
    if ((chunks[chunk].layers & layers) == 0 || (constants.layer > 0 && constants.layer > counters.layers_wanted)) return;

    vec3 half_size = chunks[chunk].half_size;
    vec3 middle = relative_to(view, chunks[chunk].cell, chunks[chunk].offset, constants.cell_size);
    if (is_outside(view, mat4x3(half_size.x, 0, 0, 0, half_size.y, 0, 0, 0, half_size.z, middle))) return;

    uint slot = chunk * CHUNK_SIZE + gl_LocalInvocationIndex;
    Instance instance = chunks[chunk].instances[gl_LocalInvocationIndex];
    if ((instance.layers & layers) == 0 || (instance.flags & (is_shadow ? INSTANCE_CASTS : INSTANCE_SEEN)) == 0) return;

    uint coverage = is_shadow ? materials[instance.material].shadow_coverage : materials[instance.material].coverage;
    bool has_faces = meshes[instance.mesh].corners == 3;
    if ((has_faces ? coverage : is_shadow ? NONE : COVERAGE_CUT_OUT) != constants.coverage) return;

    mat4x3 place = placement(instance, view, constants.cell_size);
    half_size = meshes[instance.mesh].half_size;
    middle = place * vec4(meshes[instance.mesh].center, 1.0);
    if (is_outside(view, mat4x3(place[0] * half_size.x, place[1] * half_size.y, place[2] * half_size.z, middle))) return;

    // Either side of a surface blocks light.
    uint facing = 0;
    if (has_faces && !is_shadow && (materials[instance.material].flags & MATERIAL_DOUBLE_SIDED) == 0) {
        facing = (instance.flags & INSTANCE_MIRRORED) != 0 ? GROUP_CULL_FRONT : GROUP_CULL_BACK;
    }

    // The host sizes this list for the case that nothing is culled, so it cannot overflow.
    uint meshlet_count = meshes[instance.mesh].meshlet_count;
    uint index;
    if (meshlet_count <= GROUP_MESHLETS) {
        // Drivers merge a subgroup's additions into one when the amount is a constant.
        index = atomicAdd(counters.groups, 1);
    } else {
        index = atomicAdd(counters.groups, (meshlet_count + GROUP_MESHLETS - 1) / GROUP_MESHLETS);
    }
    for (uint first = 0; first < meshlet_count; first += GROUP_MESHLETS, index++) {
        uint count = min(meshlet_count - first, GROUP_MESHLETS);
        uint flags = facing | ((1u << count) - 1u);
        groups[index] = Group(count * MESHLET_TRIANGLES * 3, 0, 0, index * FAN_STRIDE, slot, view, first, flags);
    }
}
