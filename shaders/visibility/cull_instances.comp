#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
// A workgroup for each chunk in each view. Lists the meshlet groups of the instances that the view may see.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/culling.glsl"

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

// The run of a mesh's meshlets that holds all those that can be at the right level of detail.
uvec2 candidates(uint view, uint mesh, mat4x3 place) {
    uint count = meshes[mesh].meshlet_count, storage = meshes[mesh].storage;
    if (meshes[mesh].detail_radius == 0.0) return uvec2(0, count);
    Tolerance tolerance = tolerance_of(view, place);
    vec4 center = vec4(meshes[mesh].center, 1.0);
    float middle = dot(tolerance.at, center);
    float spread = tolerance.per_radius * meshes[mesh].detail_radius + 1e-4 * dot(abs(tolerance.at), abs(center));
    vec2 allowed = max(vec2(middle - spread, middle + spread), 0.0);
    uvec2 run = uvec2(0);
    for (uint step = 1u << findMSB(count); step > 0; step /= 2) {
        uvec2 last = min(run + step, count) - 1;
        if (meshlet_table[nonuniformEXT(storage)].at[last.x].coarser_error < allowed.x) run.x = last.x + 1;
        if (meshlet_table[nonuniformEXT(storage)].at[last.y].least_later_error < allowed.y) run.y = last.y + 1;
    }
    return run;
}

void main() {
    uint chunk = constants.first_chunk + gl_WorkGroupID.x;
    uint view = constants.first_view + gl_WorkGroupID.y;
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;
    uint layers = raster_views[view].layers;
    if (is_shadow && (constants.phase == PHASE_IDS || constants.coverage == COVERAGE_TRANSLUCENT)) return;
    if (constants.stage == STAGE_LATE && raster_views[view].previous_hzb == NONE) return;
    if ((chunks[chunk].layers & layers) == 0 || (constants.peel > 0 && constants.peel > counters.peels_wanted)) return;

    vec3 half_size = chunks[chunk].half_size;
    vec3 middle = relative_to(view, chunks[chunk].cell, chunks[chunk].offset, scene.cell_size);
    if (is_outside(view, mat4x3(half_size.x, 0, 0, 0, half_size.y, 0, 0, 0, half_size.z, middle))) return;

    uint slot = chunk * CHUNK_SIZE + gl_LocalInvocationIndex;
    Instance instance = chunks[chunk].instances[gl_LocalInvocationIndex];
    if ((instance.layers & layers) == 0 || (instance.flags & (is_shadow ? INSTANCE_CASTS : INSTANCE_SEEN)) == 0) return;

    uint coverage = is_shadow ? materials[instance.material].shadow_coverage : materials[instance.material].coverage;
    bool has_faces = meshes[instance.mesh].corners == 3;
    if ((has_faces ? coverage : is_shadow ? NONE : COVERAGE_CUT_OUT) != constants.coverage) return;

    mat4x3 place = placement(instance, view, scene.cell_size);
    half_size = meshes[instance.mesh].half_size;
    middle = place * vec4(meshes[instance.mesh].center, 1.0);
    mat4x3 box = mat4x3(place[0] * half_size.x, place[1] * half_size.y, place[2] * half_size.z, middle);
    // Lines and points are wider on the screen than their boxes.
    if (is_outside(view, box) || (has_faces && is_unseen(view, box))) return;
    bool is_late = has_faces && was_hidden(view, box), is_whole = meshes[instance.mesh].meshlet_count == 1;
    // Some meshlets of an instance that was not hidden may have been.
    if (constants.stage == STAGE_LATE ? !is_late && is_whole : is_late) return;

    // Either side of a surface blocks light.
    uint traits = (is_late ? GROUP_IS_LATE : 0) | (is_whole ? GROUP_IS_WHOLE_MESH : 0);
    if (has_faces && !is_shadow && (materials[instance.material].flags & MATERIAL_DOUBLE_SIDED) == 0) {
        traits |= (instance.flags & INSTANCE_MIRRORED) != 0 ? GROUP_CULL_FRONT : GROUP_CULL_BACK;
    }

    // The host sizes this list for the case that nothing is culled, so it cannot overflow.
    uvec2 run = candidates(view, instance.mesh, place);
    if (run.x >= run.y) return;
    uint meshlet_count = run.y - run.x;
    uint index;
    if (meshlet_count <= GROUP_MESHLETS) {
        // Drivers merge a subgroup's additions into one when the amount is a constant.
        index = atomicAdd(counters.groups, 1);
    } else {
        index = atomicAdd(counters.groups, (meshlet_count + GROUP_MESHLETS - 1) / GROUP_MESHLETS);
    }
    for (uint first = run.x; first < run.y; first += GROUP_MESHLETS, index++) {
        uint count = min(run.y - first, GROUP_MESHLETS);
        uint flags = traits | ((1u << count) - 1u);
        groups[index] = Group(count * MESHLET_TRIANGLES * 3, 0, 0, index * FAN_STRIDE, slot, view, first, flags);
    }
}
