#version 460
// Overwrites the transforms and values of the objects that a simulation places, with a thread for each object slot.

#include "include/common.glsl"
#include "user/elements.glsl"

#pragma host begin
struct PlacedObject {
    Instance rest; // as the snapshot has it
    uint simulation; // 0 if none places it
    uint element;
};

struct PlaceObjectsConstants {
    uint objects;
    uint first_slot;
    uint end_slot;
    uint simulation;
    Elements elements;
    uint chunks;
};
#pragma host end
PUSH_CONSTANTS(PlaceObjectsConstants);

layout(local_size_x = CHUNK_SIZE) in;

BUFFER_TABLE(readonly, PlacedObject, placed_table);
BUFFER_TABLE(writeonly, Chunk, chunk_table);
BUFFER_TABLE(writeonly, vec4, value_table);

vec3 rotated(vec4 rotation, vec3 v) {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

void main() {
    uint slot = constants.first_slot + FOLDED_WORKGROUP * CHUNK_SIZE + gl_LocalInvocationIndex;
    if (slot >= constants.end_slot) return;
    PlacedObject placed = ARRAY(placed_table, constants.objects)[slot];
    if (placed.simulation != constants.simulation) return;

    SimulatedElement element = ARRAY(element_table, constants.elements.storage)[min(placed.element, constants.elements.count - 1)];
    float size = length(element.uv_or_rotation);
    vec4 rotation = size > 1e-18 ? element.uv_or_rotation / size : vec4(0.0, 0.0, 0.0, 1.0);
    // The host's bounds allow for the mesh at its own size.
    vec3 scale = clamp(element.normal_or_scale, 0.0, 1.0);
    Instance instance = placed.rest;
    mat3 axes = mat3(instance.x_axis, instance.y_axis, instance.z_axis);
    instance.offset += axes * element.position;
    instance.x_axis = axes * rotated(rotation, vec3(scale.x, 0.0, 0.0));
    instance.y_axis = axes * rotated(rotation, vec3(0.0, scale.y, 0.0));
    instance.z_axis = axes * rotated(rotation, vec3(0.0, 0.0, scale.z));
    // A mesh that is still on its way to the GPU has no meshlets.
    bool is_drawn = placed.element < constants.elements.count && max_of(scale) >= 1e-6 && meshes[instance.mesh].meshlet_count > 0;
    if (!is_drawn) instance.flags = 0;
    ARRAY(chunk_table, constants.chunks)[slot / CHUNK_SIZE].instances[slot % CHUNK_SIZE] = instance;
    ARRAY(value_table, scene_state.values)[slot] = element.color_or_value;
}
