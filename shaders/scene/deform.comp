#version 460
#pragma variant MESHLETS
// Applies morph targets and linear blend skinning to a mesh's vertices, and writes them to one object's copy of the
// mesh. The MESHLETS variant then refits the bounds of that copy's meshlets.

#include "include/common.glsl"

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
};

struct DeformConstants {
    MeshSections mesh;
    uint posed; // the object's copy of the mesh's buffer
    uint previous_positions; // a section of that copy
    uint pose; // three rows for each joint, then the active targets
    uint vertex_count;
    uint joints; // these two sections hold one set of four after another
    uint weights;
    uint influence_sets;
    uint joint_count;
    uint target_count;
};
#pragma host end
PUSH_CONSTANTS(DeformConstants);

layout(local_size_x = DEFORM_WORKGROUP) in;

#ifdef MESHLETS
BUFFER_TABLE(writeonly, Meshlet, posed_meshlets);

void main() {
    uint index = FOLDED_WORKGROUP * DEFORM_WORKGROUP + gl_LocalInvocationIndex;
    if (index >= constants.mesh.meshlet_count) return;
    Meshlet meshlet = ARRAY(meshlet_table, constants.mesh.storage)[index];
    vec3 box_min = vec3(3e38);
    vec3 box_max = -box_min;
    for (uint i = 0; i < meshlet.triangle_count; i++) {
        uvec3 vertices = ARRAY(uvec3_table, constants.posed)[constants.mesh.triangles + meshlet.first_triangle + i];
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            vec3 position = ARRAY(vec3_table, constants.posed)[constants.mesh.positions + vertices[corner]];
            box_min = min(box_min, position);
            box_max = max(box_max, position);
        }
    }
    meshlet.center = (box_min + box_max) * 0.5;
    meshlet.radius = distance(box_min, box_max) * 0.5;
    // Its triangles may now face any way, so turn cone culling off.
    meshlet.cone_axis = vec3(0.0);
    ARRAY(posed_meshlets, constants.posed)[index] = meshlet;
}
#else
BUFFER_TABLE(readwrite, vec3, posed_vec3);
BUFFER_TABLE(writeonly, vec4, posed_vec4);
BUFFER_TABLE(readonly, ActiveTarget, active_targets);

vec3 vec3_or_zero(uint section, uint vertex) {
    return section == NONE ? vec3(0.0) : ARRAY(vec3_table, constants.mesh.storage)[section + vertex];
}

// Each column of the result is a row of the joint's matrix.
mat3x4 joint_rows(uint joint) {
    uint first = min(joint, constants.joint_count - 1) * 3;
    return mat3x4(
        ARRAY(vec4_table, constants.pose)[first],
        ARRAY(vec4_table, constants.pose)[first + 1],
        ARRAY(vec4_table, constants.pose)[first + 2]);
}

mat4x3 skin_matrix(uint vertex) {
    mat3x4 sum = mat3x4(0.0);
    float total = 0.0;
    for (uint set = 0; set < constants.influence_sets; set++) {
        uint index = set * constants.vertex_count + vertex;
        uvec2 pairs = ARRAY(uvec2_table, constants.mesh.storage)[constants.joints + index];
        vec4 weights = ARRAY(vec4_table, constants.mesh.storage)[constants.weights + index];
        [[unroll]] for (int i = 0; i < 4; i++) {
            if (weights[i] > 0.0) sum += joint_rows(bitfieldExtract(pairs[i / 2], i % 2 * 16, 16)) * weights[i];
            total += weights[i];
        }
    }
    return transpose(total > 0.0 ? sum / total : joint_rows(0));
}

void main() {
    uint vertex = FOLDED_WORKGROUP * DEFORM_WORKGROUP + gl_LocalInvocationIndex;
    if (vertex >= constants.vertex_count) return;
    MeshSections mesh = constants.mesh;
    vec3 position = vec3_or_zero(mesh.positions, vertex);
    vec3 normal = vec3_or_zero(mesh.normals, vertex);
    vec4 tangent = mesh.tangents == NONE ? vec4(0.0) : ARRAY(vec4_table, mesh.storage)[mesh.tangents + vertex];

    for (uint i = 0; i < constants.target_count; i++) {
        ActiveTarget target = ARRAY(active_targets, constants.pose)[constants.joint_count * 3 + i];
        position += target.weight * vec3_or_zero(target.positions, vertex);
        normal += target.weight * vec3_or_zero(target.normals, vertex);
        tangent.xyz += target.weight * vec3_or_zero(target.tangents, vertex);
    }
    if (constants.joint_count > 0) {
        mat4x3 skin = skin_matrix(vertex);
        position = skin * vec4(position, 1.0);
        normal = cofactor(mat3(skin)) * normal;
        tangent.xyz = mat3(skin) * tangent.xyz;
    }

    vec3 previous_position = ARRAY(posed_vec3, constants.posed)[mesh.positions + vertex];
    ARRAY(posed_vec3, constants.posed)[constants.previous_positions + vertex] = previous_position;
    ARRAY(posed_vec3, constants.posed)[mesh.positions + vertex] = position;
    if (mesh.normals != NONE) ARRAY(posed_vec3, constants.posed)[mesh.normals + vertex] = normal;
    if (mesh.tangents != NONE) ARRAY(posed_vec4, constants.posed)[mesh.tangents + vertex] = tangent;
}
#endif
