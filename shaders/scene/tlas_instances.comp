#version 460
#pragma listed_by_pass
#pragma variant WORLDS
// Writes the instances of a top-level acceleration structure (TLAS), one for each object slot. Each points to its
// mesh's bottom-level acceleration structure (BLAS).
//
// WORLDS writes a TLAS for each posed camera of a group of worlds, with its origin at that camera.
//
// A slot that rays cannot hit gets a speck, with a mask that no ray has. An inactive instance, or a mask of 0, would be the
// natural choice, but for each of those Mesa 26's lavapipe loses one of the last active instances.

#include "include/common.glsl"
#include "path_tracing/interface.glsl"
#include "worlds/interface.glsl"

layout(local_size_x = CHUNK_SIZE) in;

#pragma host begin
struct TlasConstants {
    ivec3 cell; // with `offset`, the TLAS's origin
    vec3 offset;
    uint layers;
    uint blas_addresses; // the buffer that has the address of each mesh slot's BLAS, or 0
    uint instances;
    uvec2 any_blas; // the address of one, or 0 if there is none
    uint worlds; // this and the next are only for WORLDS
    uint camera_count;
};
#pragma host end
PUSH_CONSTANTS(TlasConstants);
#include "worlds/tables.glsl"

// VkAccelerationStructureInstanceKHR.
struct TlasInstance {
    vec4 rows[3];
    uint slot_and_mask;
    uint flags;
    uvec2 blas;
};

const uint FORCE_OPAQUE = 4;
const uint MASK_OF_NO_RAY = 0x80;

BUFFER_TABLE(writeonly, TlasInstance, instance_table);

// Rays are transformed into an object's frame, so a flattened object is given a tiny thickness. Returns false if it has
// no area.
bool make_invertible(inout mat3 linear) {
    float scale = max_of(abs(linear[0]) + abs(linear[1]) + abs(linear[2]));
    if (scale < 1e-37) return false;
    mat3 normals = cofactor(linear / scale);
    vec3 areas = vec3(length(normals[0]), length(normals[1]), length(normals[2]));
    int widest = areas.x >= max(areas.y, areas.z) ? 0 : areas.y >= areas.z ? 1 : 2;
    if (areas[widest] <= 1e-12) return false;
    vec3 normal = normals[widest] / areas[widest];
    if (abs(dot(linear[widest], normal)) < 1e-7 * scale) linear[widest] += normal * (2e-7 * scale);
    return true;
}

void main() {
#ifdef WORLDS
    uint camera = FOLDED_WORKGROUP / scene.chunk_count;
    if (camera >= constants.camera_count) return;
    uint chunk = camera / WORLD.camera_count * scene.chunk_count + FOLDED_WORKGROUP % scene.chunk_count;
    Placement eye = POSED_CAMERA(camera / WORLD.camera_count, camera % WORLD.camera_count).now.placement;
#else
    uint chunk = FOLDED_WORKGROUP;
    if (chunk >= scene.chunk_count) return;
    Placement eye = Placement(constants.cell, constants.offset, mat3(1.0));
#endif
    uint slot = chunk * CHUNK_SIZE + gl_LocalInvocationIndex;
    Instance instance = INSTANCE_AT(slot);
    mat3 linear = mat3(instance.x_axis, instance.y_axis, instance.z_axis);
    bool is_empty = chunks[chunk].layers == 0;
    vec3 middle = is_empty ? vec3(0.0) : vec3(chunks[chunk].cell - eye.cell) * scene.cell_size;
    const float SPECK = 1e-9;
    vec4 speck[3] = { vec4(SPECK, 0, 0, middle.x), vec4(0, SPECK, 0, middle.y), vec4(0, 0, SPECK, middle.z) };
    TlasInstance result = TlasInstance(speck, MASK_OF_NO_RAY << 24, 0, constants.any_blas);
    bool is_traced = (instance.flags & INSTANCE_TRACED) != 0 && (instance.layers & constants.layers) != 0
        && materials[instance.material].kind != KIND_CATCHER;
    uvec2 blas = is_traced ? ARRAY(uvec2_table, constants.blas_addresses)[instance.mesh] : uvec2(0);
    if (blas != uvec2(0) && make_invertible(linear)) {
        vec3 origin = vec3(instance.cell - eye.cell) * scene.cell_size + (instance.offset - eye.offset);
        mat3x4 rows = transpose(mat4x3(linear[0], linear[1], linear[2], origin));
        uint coverage = materials[instance.material].coverage;
        uint mask = (instance.flags & INSTANCE_CASTS) != 0 ? MASK_CASTS : 0;
        if ((instance.flags & INSTANCE_SEEN) != 0) {
            mask |= MASK_SEEN | (coverage == COVERAGE_TRANSLUCENT ? MASK_TRANSLUCENT : 0);
        }
        uint flags = coverage == COVERAGE_SOLID && (instance.flags & INSTANCE_CUT) == 0 ? FORCE_OPAQUE : 0;
        result = TlasInstance(vec4[](rows[0], rows[1], rows[2]), slot | mask << 24, flags << 24, blas);
    }
    ARRAY(instance_table, constants.instances)[FOLDED_WORKGROUP * CHUNK_SIZE + gl_LocalInvocationIndex] = result;
}
