#version 460
#pragma variant MESHLETS
#pragma user_code vertex -
// Applies morph targets, linear blend skinning, a simulation and a user's vertex function to a mesh's vertices, and writes them
// to an object's copy of the mesh. One dispatch serves many objects. The MESHLETS variant then refits the bounds of that copy's meshlets.

#include "include/common.glsl"
#include "user/elements.glsl"

#pragma host begin
const uint DEFORM_WORKGROUP = 64;

// A morph target's weight, and its sections of the mesh's buffer, each of which may be NONE.
struct ActiveTarget {
    float weight;
    uint positions;
    uint normals;
    uint tangents;
};

// The fields of the undeformed Mesh that are needed here.
struct MeshSections {
    uint storage;
    uint meshlet_count;
    uint triangles;
    uint positions;
    uint normals;
    uint tangents;
    uint uvs[2];
    uint colors;
    uint own_triangles;
};

// How a user's code moves a mesh.
struct UserMotion {
    Elements simulated;
    uint material; // whose shader moves vertices, or NONE
    float max_displacement;
    mat3 to_world;
    vec4 value;
};

struct DeformJob {
    uvec2 first_workgroup; // in the dispatch over vertices, and in that over meshlets
    MeshSections mesh;
    uint posed; // the object's copy of the mesh's buffer
    uint previous_positions; // a section of that copy
    uint pose; // its first in the table of poses, which has three rows for each joint and then the active targets
    uint vertex_count;
    uint joints; // these two sections hold one set of four after another
    uint weights;
    uint influence_sets;
    uint joint_count;
    uint target_count;
    UserMotion motion;
};

struct DeformConstants {
    Table jobs;
    uint job_count;
    Table poses;
};
#pragma host end
PUSH_CONSTANTS(DeformConstants);

layout(local_size_x = DEFORM_WORKGROUP) in;

BUFFER_TABLE(readonly, DeformJob, job_table);
#define JOB(index) ARRAY(job_table, constants.jobs.storage)[constants.jobs.first + (index)]

DeformJob job;

// Finds the workgroup's job by binary search, and returns the thread's index in it.
uint find_job(uint variant) {
    uint index = 0;
    for (uint span = constants.job_count; span > 1; span -= span / 2) {
        if (JOB(index + span / 2).first_workgroup[variant] <= FOLDED_WORKGROUP) index += span / 2;
    }
    job = JOB(index);
    return (FOLDED_WORKGROUP - job.first_workgroup[variant]) * DEFORM_WORKGROUP + gl_LocalInvocationIndex;
}

#ifdef MESHLETS
BUFFER_TABLE(writeonly, Meshlet, posed_meshlets);

void main() {
    uint index = find_job(1);
    if (index >= job.mesh.meshlet_count) return;
    Meshlet meshlet = ARRAY(meshlet_table, job.mesh.storage)[index];
    // The errors of its levels of detail no longer hold, so only the finest is drawn.
    meshlet.parent_error = 3e38;
    if (meshlet.first_triangle >= job.mesh.own_triangles) {
        meshlet.error = 3e38;
        meshlet.triangle_count = 1;
    }
    vec3 box_min = vec3(3e38);
    vec3 box_max = -box_min;
    for (uint i = 0; i < meshlet.triangle_count; i++) {
        uvec3 vertices = ARRAY(uvec3_table, job.posed)[job.mesh.triangles + meshlet.first_triangle + i];
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            vec3 position = ARRAY(vec3_table, job.posed)[job.mesh.positions + vertices[corner]];
            box_min = min(box_min, position);
            box_max = max(box_max, position);
        }
    }
    meshlet.center = (box_min + box_max) * 0.5;
    meshlet.radius = distance(box_min, box_max) * 0.5;
    // Its triangles may now face any way, so turn cone culling off.
    meshlet.cone_axis = vec3(0.0);
    ARRAY(posed_meshlets, job.posed)[index] = meshlet;
}
#else
BUFFER_TABLE(writeonly, vec2, posed_vec2);
BUFFER_TABLE(readwrite, vec3, posed_vec3);
BUFFER_TABLE(writeonly, vec4, posed_vec4);
BUFFER_TABLE(readonly, ActiveTarget, active_targets);

vec3 vec3_or_zero(uint section, uint vertex) {
    return section == NONE ? vec3(0.0) : ARRAY(vec3_table, job.mesh.storage)[section + vertex];
}

// Each column of the result is a row of the joint's matrix.
mat3x4 joint_rows(uint joint) {
    uint first = min(joint, job.joint_count - 1) * 3;
    return mat3x4(
        ARRAY(vec4_table, constants.poses.storage)[constants.poses.first + job.pose + first],
        ARRAY(vec4_table, constants.poses.storage)[constants.poses.first + job.pose + first + 1],
        ARRAY(vec4_table, constants.poses.storage)[constants.poses.first + job.pose + first + 2]);
}

mat4x3 skin_matrix(uint vertex) {
    mat3x4 sum = mat3x4(0.0);
    float total = 0.0;
    for (uint set = 0; set < job.influence_sets; set++) {
        uint index = set * job.vertex_count + vertex;
        uvec2 pairs = ARRAY(uvec2_table, job.mesh.storage)[job.joints + index];
        vec4 weights = ARRAY(vec4_table, job.mesh.storage)[job.weights + index];
        [[unroll]] for (int i = 0; i < 4; i++) {
            if (weights[i] > 0.0) sum += joint_rows(bitfieldExtract(pairs[i / 2], i % 2 * 16, 16)) * weights[i];
            total += weights[i];
        }
    }
    return transpose(total > 0.0 ? sum / total : joint_rows(0));
}

#ifdef USER_CODE
#include "include/textures.glsl"
#include "user/material_arguments.glsl"

vec2 uv_or_zero(uint section, uint vertex) {
    return section == NONE ? vec2(0.0) : ARRAY(vec2_table, job.mesh.storage)[section + vertex];
}

void run_vertex_shader(uint vertex, inout vec3 position, inout vec3 normal) {
    UserVertex v = UserVertex(
        position,
        normal,
        uv_or_zero(job.mesh.uvs[0], vertex),
        uv_or_zero(job.mesh.uvs[1], vertex),
        job.mesh.colors == NONE ? vec4(1.0) : ARRAY(vec4_table, job.mesh.storage)[job.mesh.colors + vertex],
        vertex,
        job.motion.to_world,
        scene_state.time,
        job.motion.value);
    run_user_code(select_arguments(job.motion.material), v);
    // Culling relies on the bound.
    vec3 moved = is_below(v.position, 1e18) ? v.position - position : vec3(0.0);
    position += moved * min(job.motion.max_displacement / max(length(moved), 1e-18), 1.0);
    if (is_below(v.normal, 1e18)) normal = v.normal;
}
#endif

void main() {
    uint vertex = find_job(0);
    if (vertex >= job.vertex_count) return;
    MeshSections mesh = job.mesh;
    vec3 position = vec3_or_zero(mesh.positions, vertex);
    vec3 normal = vec3_or_zero(mesh.normals, vertex);
    vec4 tangent = mesh.tangents == NONE ? vec4(0.0) : ARRAY(vec4_table, mesh.storage)[mesh.tangents + vertex];

    for (uint i = 0; i < job.target_count; i++) {
        ActiveTarget target = ARRAY(active_targets, constants.poses.storage)[constants.poses.first + job.pose + job.joint_count * 3 + i];
        position += target.weight * vec3_or_zero(target.positions, vertex);
        normal += target.weight * vec3_or_zero(target.normals, vertex);
        tangent.xyz += target.weight * vec3_or_zero(target.tangents, vertex);
    }
    if (job.joint_count > 0) {
        mat4x3 skin = skin_matrix(vertex);
        position = skin * vec4(position, 1.0);
        normal = cofactor(mat3(skin)) * normal;
        tangent.xyz = mat3(skin) * tangent.xyz;
    }

    Elements simulated = job.motion.simulated;
    if (simulated.storage != NONE) {
        SimulatedElement element = ARRAY(element_table, simulated.storage)[min(vertex, simulated.count - 1)];
        position = element.position;
        normal = element.normal_or_scale;
        if (mesh.uvs[0] != NONE) ARRAY(posed_vec2, job.posed)[mesh.uvs[0] + vertex] = element.uv_or_rotation.xy;
        vec4 color = is_below(element.color_or_value.rgb + element.color_or_value.a, 1e37) ? element.color_or_value : vec4(0.0);
        if (mesh.colors != NONE) ARRAY(posed_vec4, job.posed)[mesh.colors + vertex] = clamp(color, 0.0, 1.0);
    }
#ifdef USER_CODE
    if (job.motion.material != NONE) run_vertex_shader(vertex, position, normal);
#endif

    // A vertex that is not a number would make its triangles inactive in a BLAS, which a refit may not do.
    if (!is_below(position, 1e37)) position = vec3(0.0);
    vec3 previous_position = ARRAY(posed_vec3, job.posed)[mesh.positions + vertex];
    ARRAY(posed_vec3, job.posed)[job.previous_positions + vertex] = previous_position;
    ARRAY(posed_vec3, job.posed)[mesh.positions + vertex] = position;
    if (mesh.normals != NONE) ARRAY(posed_vec3, job.posed)[mesh.normals + vertex] = normal;
    if (mesh.tangents != NONE) ARRAY(posed_vec4, job.posed)[mesh.tangents + vertex] = tangent;
}
#endif
