#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
#pragma variant ORDERED
// The first step of GPU-driven culling: frustum, small-primitive and occlusion culling of whole instances.
//
// There is a workgroup for each chunk of instances in each view, and a thread for each instance. An instance that
// survives appends its meshlets to the list of groups, for cull_meshlets.comp to test one by one. culling.glsl explains
// the two stages of occlusion culling. The ORDERED variant also prepares the hardware rasteriser's draw list.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/culling.glsl"
#include "include/opacity.glsl"

layout(local_size_x = CHUNK_SIZE) in;

#ifdef ORDERED
#include "visibility/draw_list.glsl"
const uint SUM_THREADS = CHUNK_SIZE;
#include "visibility/prefix_sum.glsl"
shared uint first_group;
#endif

// Frustum culling: whether the box is wholly outside one of the view's planes. `box` maps the cube from -1 to 1 to
// relative positions.
bool is_outside_frustum(uint view, mat4x3 box) {
    float rounding = 1e-6 * max_of(abs(box[3]));
    bool outside = false;
    [[unroll]] for (uint i = 0; i < PLANE_COUNT; i++) {
        vec4 plane = raster_views[view].planes[i];
        vec4 along = plane.xyz * box;
        outside = outside || along.w + plane.w + dot(abs(along.xyz), vec3(1.00001)) + rounding < 0.0;
    }
    return outside;
}

// A range of the mesh's meshlets that holds all those that can be at the right level of detail. Meshlets are sorted by
// error, so two binary searches cut off those that are too fine, and too coarse, everywhere in the mesh.
uvec2 lod_candidates(uint view, uint mesh, uint slot, mat4x3 transform) {
    uint count = meshes[mesh].meshlet_count;
    uint storage = meshes[mesh].storage;
    if (meshes[mesh].lod_radius == 0.0) return uvec2(0, count);
    LodTolerance tolerance = lod_tolerance(view, mesh, slot, transform);
    vec4 center = vec4(meshes[mesh].center, 1.0);
    float at_center = dot(tolerance.at, center);
    float spread = tolerance.per_radius * meshes[mesh].lod_radius + 1e-4 * dot(abs(tolerance.at), abs(center));
    vec2 allowed = vec2(limited(tolerance, at_center - spread), limited(tolerance, at_center + spread));
    uvec2 range = uvec2(0);
    for (uint step = 1u << findMSB(count); step > 0; step /= 2) {
        uvec2 last = min(range + step, count) - 1;
        if (ARRAY(meshlet_table, storage)[last.x].parent_error < allowed.x) range.x = last.x + 1;
        if (ARRAY(meshlet_table, storage)[last.y].min_later_error < allowed.y) range.y = last.y + 1;
    }
    return range;
}

// Whether none of a chunk's instances can be drawn in this dispatch.
bool is_chunk_culled(uint view, uint chunk) {
    // A view without a previous HZB drew everything in the early stage.
    if (constants.stage == STAGE_LATE && raster_views[view].previous_hzb == NONE) return true;
    if (has_flag(RASTER_IS_RETRY) && counters.reserved == 0) return true;
    if ((chunks[chunk].layers & raster_views[view].layers) == 0) return true;

    // Test the box around the whole chunk before reading any instance.
    vec3 half_size = chunks[chunk].half_size;
    vec3 box_center = relative_to(view, chunks[chunk].cell, chunks[chunk].offset, scene.cell_size);
    mat4x3 chunk_box = mat4x3(half_size.x, 0, 0, 0, half_size.y, 0, 0, 0, half_size.z, box_center);
    return is_outside_frustum(view, chunk_box);
}

// Whether this dispatch is for the kind of coverage that an instance has. Lines and points cast no shadows.
bool has_drawn_coverage(Instance instance, bool is_shadow, bool needs_setup) {
    if (meshes[instance.mesh].corners != 3) return !is_shadow && constants.coverage == COVERAGE_LINES;
    // A section plane makes a solid surface a cut-out.
    bool is_cut = (instance.flags & INSTANCE_CUT) != 0;
    if (is_shadow) {
        uint coverages = materials[instance.material].shadow_coverages;
        if (is_cut && (coverages & 1u << COVERAGE_SOLID) != 0) coverages ^= 1u << COVERAGE_SOLID | 1u << COVERAGE_CUT_OUT;
        return (coverages & (1u << constants.coverage)) != 0;
    }
    uint coverage = materials[instance.material].coverage;
    // Where the hardware draws every solid surface, only the cut-outs have a dispatch of triangle setup.
    if (coverage == COVERAGE_SOLID && (is_cut || needs_setup && constants.hardware_area == 0.0)) coverage = COVERAGE_CUT_OUT;
    return coverage == constants.coverage;
}

// Whether its back faces are culled. In a shadow map either side of a surface blocks light. But a sun is outside every solid,
// and a translucent shell should dim light only as often as a camera sees it.
bool is_one_sided(uint view, Instance instance, bool is_shadow) {
    // Back faces fill the cracks between a cut solid and its cap.
    bool is_capped = (instance.flags & INSTANCE_CUT) != 0 && meshes[instance.mesh].is_solid != 0
        && materials[instance.material].coverage == COVERAGE_SOLID;
    if (!is_shadow) return (materials[instance.material].flags & MATERIAL_DOUBLE_SIDED) == 0 && !is_capped;
    bool is_sun = (raster_views[view].flags & VIEW_ORTHOGRAPHIC) != 0;
    if (constants.coverage == COVERAGE_SOLID) return is_sun && meshes[instance.mesh].is_solid != 0;
    return constants.coverage == COVERAGE_TRANSLUCENT && meshes[instance.mesh].is_closed != 0
        && is_single_layer(instance.material);
}

// The range of an instance's meshlets that may be visible, and the GROUP_* flags that they get.
uvec2 cull_instance(uint view, uint slot, Instance instance, out uint group_flags) {
    group_flags = 0;
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;
    bool is_skipped = slot - raster_views[view].first_chunk * CHUNK_SIZE == raster_views[view].skipped_slot;
    if ((instance.layers & raster_views[view].layers) == 0 || is_skipped) return uvec2(0);
    if ((instance.flags & (is_shadow ? INSTANCE_CASTS : INSTANCE_SEEN)) == 0) return uvec2(0);

    bool has_faces = meshes[instance.mesh].corners == 3;
    bool needs_setup = !has_faces || (!is_shadow && overlap_at(slot, scene.overlap_count).extent > 0.0);
    // The hardware rasteriser knows neither section planes nor users' shaders.
    needs_setup = needs_setup || (instance.flags & INSTANCE_CUT) != 0
        || has_shader(instance.material) && materials[instance.material].coverage != COVERAGE_SOLID;
    if (!has_drawn_coverage(instance, is_shadow, needs_setup)) return uvec2(0);

    mat4x3 transform = instance_transform(instance, view, scene.cell_size);
    vec3 half_size = meshes[instance.mesh].half_size;
    vec3 box_center = transform * vec4(meshes[instance.mesh].center, 1.0);
    mat4x3 box = mat4x3(transform[0] * half_size.x, transform[1] * half_size.y, transform[2] * half_size.z, box_center);
    // Lines and points are wider on the screen than their boxes, so they get only the frustum test.
    if (is_outside_frustum(view, box) || (has_faces && is_invisible(view, box))) return uvec2(0);

    // Choose the stage. The early stage skips an instance that the previous HZB hides, and the late stage takes it. The
    // late stage also revisits every other instance that has several meshlets, since the early stage may have skipped
    // some of those meshlets.
    bool is_late = has_faces && was_occluded(view, box);
    bool is_single_meshlet = meshes[instance.mesh].meshlet_count == 1;
    bool has_one_stage = is_single_meshlet || !has_flag(RASTER_DEFERS_MESHLETS);
    bool belongs_to_other_stage = constants.stage == STAGE_LATE ? !is_late && has_one_stage : is_late;
    if (belongs_to_other_stage) return uvec2(0);

    group_flags = (is_late ? GROUP_IS_LATE : 0) | (is_single_meshlet ? GROUP_IS_WHOLE_MESH : 0);
    group_flags |= needs_setup ? GROUP_NEEDS_SETUP : 0;
    if (has_faces && is_one_sided(view, instance, is_shadow)) {
        // A shadow map's y points up and a camera's down, so the same face is wound the other way.
        bool is_mirrored = (instance.flags & INSTANCE_MIRRORED) != 0;
        group_flags |= is_mirrored != is_shadow ? GROUP_CULL_FRONT : GROUP_CULL_BACK;
    }
    return lod_candidates(view, instance.mesh, slot, transform);
}

// Finds room for a thread's groups, and returns the index of the first. The host sizes their list for the case that
// nothing is culled, so it cannot overflow.
uint allocate_groups(uint view, uint chunk, uint count) {
#ifdef ORDERED
    uint total;
    uint earlier = prefix_sum(count, total);
    if (gl_LocalInvocationIndex == 0) {
        first_group = atomicAdd(counters.groups, total);
        runs[run_index(view, chunk)] = Run(first_group, total, 0);
    }
    barrier();
    return first_group + earlier;
#else
    // Drivers merge a subgroup's additions into one when the amount is a constant.
    if (count == 1) return atomicAdd(counters.groups, 1);
    return count == 0 ? 0 : atomicAdd(counters.groups, count);
#endif
}

void main() {
    uint view = constants.first_view + gl_WorkGroupID.y;
    uint chunk = raster_views[view].first_chunk + constants.first_chunk + gl_WorkGroupID.x;
    if (is_chunk_culled(view, chunk)) {
#ifdef ORDERED
        if (gl_LocalInvocationIndex == 0) runs[run_index(view, chunk)] = Run(0, 0, 0);
#endif
        return;
    }
    uint slot = chunk * CHUNK_SIZE + gl_LocalInvocationIndex;
    uint group_flags;
    uvec2 range = cull_instance(view, slot, INSTANCE_AT(slot), group_flags);
    uint meshlet_count = max(range.x, range.y) - range.x;
    uint index = allocate_groups(view, chunk, (meshlet_count + GROUP_MESHLETS - 1) / GROUP_MESHLETS);
    for (uint first = range.x; first < range.y; first += GROUP_MESHLETS, index++) {
        uint count = min(range.y - first, GROUP_MESHLETS);
        groups[index] = Group(slot, view, first, group_flags | ((1u << count) - 1u));
    }
}
