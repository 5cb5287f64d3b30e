#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
// The second step of GPU-driven culling, with a thread for each group that cull_instances.comp listed. It clears the
// bit of each meshlet that fails a test: cluster LOD selection, frustum culling, meshlet cone culling (back faces),
// small-primitive culling, and occlusion culling, whose two stages culling.glsl explains. It then chooses the
// rasteriser for each meshlet that is left.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"
#include "visibility/culling.glsl"

#pragma host begin
// The MODE in which it may give meshlets to the hardware rasteriser.
const uint CULLS_FOR_HARDWARE = 1;
#pragma host end

layout(local_size_x = 64) in;

shared uint span_count;
shared uint first_span;

#define MESHLET ARRAY(meshlet_table, storage)[group.first_meshlet + i]

// Returns the bits of the visible meshlets, both for the compute rasteriser and from GROUP_HARDWARE_SHIFT on.
uint cull_group(Group group, bool may_use_hardware) {
    Instance instance = INSTANCE_AT(group.slot);
    mat4x3 transform = instance_transform(instance, group.view, scene.cell_size);
    uint storage = meshes[instance.mesh].storage;
    bool has_faces = constants.coverage != COVERAGE_LINES;
    if (may_use_hardware && (group.flags & GROUP_IS_WHOLE_MESH) != 0) {
        vec3 half_size = meshes[instance.mesh].half_size;
        vec3 center = transform * vec4(meshes[instance.mesh].center, 1.0);
        mat4x3 box = mat4x3(transform[0] * half_size.x, transform[1] * half_size.y, transform[2] * half_size.z, center);
        return goes_to_hardware(group.view, box, meshes[instance.mesh].own_triangles) ? 1u << GROUP_HARDWARE_SHIFT : 1;
    }
    LodTolerance tolerance = lod_tolerance(group.view, instance.mesh, group.slot, transform);

    // The frustum and cone tests are made in the mesh's frame, where they stay exact under uneven scale and shear.
    vec4 planes[PLANE_COUNT - 1];
    float rounding = 1e-6 * max_of(abs(transform[3]));
    [[unroll]] for (uint i = 0; i < PLANE_COUNT - 1; i++) {
        vec4 plane = raster_views[group.view].planes[i];
        planes[i] = plane.xyz * transform + vec4(0.0, 0.0, 0.0, plane.w + rounding);
    }
    bool is_orthographic = (raster_views[group.view].flags & VIEW_ORTHOGRAPHIC) != 0;
    float det = determinant(mat3(transform));
    bool tests_cones = (group.flags & (GROUP_CULL_FRONT | GROUP_CULL_BACK)) != 0 && abs(det) > 1e-30
        && (raster_views[group.view].flags & VIEW_HAS_LENS) == 0;
    // The eye's position in the mesh's frame, or for an orthographic view its direction.
    vec3 eye = (is_orthographic ? raster_views[group.view].forward : -transform[3]) * cofactor(mat3(transform));
    if (tests_cones) eye /= det;

    uint visible = 0;
    [[dont_unroll]] for (uint i = 0; i < GROUP_MESHLETS && (group.flags & (1u << i)) != 0; i++) {
        // LOD: it must be fine enough, and its coarser replacement must not be.
        if (!is_fine_enough(tolerance, MESHLET.lod_bounds, MESHLET.error)) continue;
        if (is_fine_enough(tolerance, MESHLET.parent_bounds, MESHLET.parent_error)) continue;

        // Its bounding sphere against the frustum, and then its cone of normals against the direction it is seen from.
        vec3 center = MESHLET.center;
        float radius = MESHLET.radius * 1.0001 + 1e-6 * max_of(abs(center));
        bool culled = false;
        [[unroll]] for (uint p = 0; p < PLANE_COUNT - 1; p++) {
            culled = culled || dot(planes[p], vec4(center, 1.0)) + radius * length(planes[p].xyz) < 0.0;
        }
        if (tests_cones) {
            vec3 view_direction = is_orthographic ? eye : center - eye;
            float margin = is_orthographic ? 0.0 : radius;
            culled = culled
                || dot(view_direction, MESHLET.cone_axis) > (MESHLET.cone_cutoff + 0.01) * length(view_direction)
                    + margin;
        }
        if (culled) continue;

        // The screen-space tests use the cube around the sphere.
        mat4x3 box =
            mat4x3(transform[0] * radius, transform[1] * radius, transform[2] * radius, transform * vec4(center, 1.0));
        if (has_faces && is_invisible(group.view, box)) continue;
        // A meshlet is late if the previous HZB hides it or its whole instance. Each stage keeps only its own.
        bool is_late = (group.flags & GROUP_IS_LATE) != 0
            || (has_faces && has_flag(RASTER_DEFERS_MESHLETS) && was_occluded(group.view, box));
        if (is_late != (constants.stage == STAGE_LATE)) continue;
        bool is_hardware = may_use_hardware && goes_to_hardware(group.view, box, MESHLET.triangle_count);
        visible |= 1u << i << (is_hardware ? GROUP_HARDWARE_SHIFT : 0);
    }
    return visible;
}

Group choose_meshlets(Group group) {
    bool may_use_hardware = MODE == CULLS_FOR_HARDWARE && (group.flags & GROUP_NEEDS_SETUP) == 0;
    if ((group.flags & GROUP_IS_WHOLE_MESH) != 0 && !may_use_hardware) return group;

    uint visible = cull_group(group, may_use_hardware);
    // The pass that finds the ids leaves out the hardware's meshlets, which have theirs already.
    if (constants.phase == PHASE_IDS) visible &= GROUP_MESHLET_BITS;
    group.flags = (group.flags & ~GROUP_MESHLET_BITS) | visible;
    uint hardware_count = bitCount(visible >> GROUP_HARDWARE_SHIFT);
    if (hardware_count > 0) atomicAdd(runs[run_index(group.view, group.slot / CHUNK_SIZE)].meshlets, hardware_count);
    return group;
}

// Lists the compute rasteriser's meshlets as spans, and returns false if they do not fit. Every thread must call it.
bool list_spans(Group group) {
    uint visible = group.flags & GROUP_MESHLET_BITS;
    uint storage = visible == 0 ? 0 : meshes[INSTANCE_AT(group.slot).mesh].storage;
    uint own_count = 0;
    for (uint left = visible; left != 0; left &= left - 1) {
        uint i = findLSB(left);
        own_count += (MESHLET.triangle_count + SPAN_TRIANGLES - 1) / SPAN_TRIANGLES;
    }

    if (gl_LocalInvocationIndex == 0) span_count = 0;
    barrier();
    uint place = atomicAdd(span_count, own_count);
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint first = atomicAdd(counters.offered_spans, span_count);
        bool fits = first + span_count <= constants.span_capacity;
        if (fits) atomicMax(counters.spans, first + span_count);
        first_span = fits ? first : NONE;
    }
    barrier();
    if (first_span == NONE) return false;

    place += first_span;
    uint flags = group.flags & (GROUP_CULL_FRONT | GROUP_CULL_BACK | GROUP_NEEDS_SETUP);
    for (uint left = visible; left != 0; left &= left - 1) {
        uint i = findLSB(left);
        uint first = MESHLET.first_triangle;
        uint end = first + MESHLET.triangle_count;
        for (; first < end; first += SPAN_TRIANGLES) {
            spans[place++] = Span(group.slot, group.view, first, flags | min(end - first, SPAN_TRIANGLES));
        }
    }
    return true;
}

void main() {
    uint index = FOLDED_WORKGROUP * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    bool exists = index < counters.groups;
    Group group = exists ? choose_meshlets(groups[index]) : Group(0, 0, 0, 0);
    if (LISTS_SPANS && list_spans(group)) group.flags &= ~GROUP_MESHLET_BITS;
    if (exists) groups[index].flags = group.flags;
}
