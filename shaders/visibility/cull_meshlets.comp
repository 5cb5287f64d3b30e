#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
// The second step of GPU-driven culling, with a thread for each group that cull_instances.comp listed. It clears the
// bit of each meshlet that fails a test: cluster LOD selection, frustum culling, meshlet cone culling (back faces),
// small-primitive culling, and occlusion culling, whose two stages culling.glsl explains.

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
    mat4x3 transform = instance_transform(instance, group.view, scene.cell_size);
    uint storage = meshes[instance.mesh].storage;
    bool has_faces = meshes[instance.mesh].corners == 3;
    LodTolerance tolerance = lod_tolerance(group.view, transform);

    // The frustum and cone tests are made in the mesh's frame, where they stay exact under uneven scale and shear.
    vec4 planes[PLANE_COUNT - 1];
    float rounding = 1e-6 * max_of(abs(transform[3]));
    [[unroll]] for (uint i = 0; i < PLANE_COUNT - 1; i++) {
        vec4 plane = raster_views[group.view].planes[i];
        planes[i] = plane.xyz * transform + vec4(0.0, 0.0, 0.0, plane.w + rounding);
    }
    bool is_orthographic = (raster_views[group.view].flags & VIEW_ORTHOGRAPHIC) != 0;
    float det = determinant(mat3(transform));
    bool tests_cones = (group.flags & (GROUP_CULL_FRONT | GROUP_CULL_BACK)) != 0 && abs(det) > 1e-30;
    // The eye's position in the mesh's frame, or for an orthographic view its direction.
    vec3 eye = (is_orthographic ? raster_views[group.view].forward : -transform[3]) * cofactor(mat3(transform)) / det;

    uint flags = group.flags;
    [[dont_unroll]] for (uint i = 0; i < GROUP_MESHLETS && (group.flags & (1u << i)) != 0; i++) {
        #define MESHLET ARRAY(meshlet_table, storage)[group.first_meshlet + i]
        // The bit is set again at the end, if the meshlet passes every test.
        flags &= ~(1u << i);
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
        bool is_late = has_faces && ((group.flags & GROUP_IS_LATE) != 0 || was_occluded(group.view, box));
        if (is_late == (constants.stage == STAGE_LATE)) flags |= 1u << i;
    }
    groups[index].flags = flags;
}
