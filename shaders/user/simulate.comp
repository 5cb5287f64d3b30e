#version 460
#pragma needs_user_code simulation
// One tick of a user's simulation, with a thread for each element. It reads the last tick's buffers and writes another pair,
// so an element may look at any other.

#include "include/common.glsl"
#include "user/elements.glsl"

#pragma host begin
const uint SIMULATION_WORKGROUP = 64;

struct SimulateConstants {
    uvec2 elements; // the buffer of the last tick, and that of this one
    uvec2 states;
    Table arguments;
    vec3 low; // with `high`, the bounds of the elements' positions
    vec3 high;
    uint count;
    float time;
    float delta;
    uint is_first;
};
#pragma host end
PUSH_CONSTANTS(SimulateConstants);

layout(local_size_x = SIMULATION_WORKGROUP) in;

BUFFER_TABLE(readonly, ShaderArguments, argument_table);
BUFFER_TABLE(readwrite, USER_STATE, state_table);

#define ARGUMENTS ARRAY(argument_table, constants.arguments.storage)[constants.arguments.first]
#define IMAGE_IN(slot) slot
#include "user/arguments.glsl"

#define LAST_ELEMENT(index) ARRAY(element_table, constants.elements.x)[min(index, constants.count - 1)]

USER_STATE USER_STATE_OF(uint index) {
    return ARRAY(state_table, constants.states.x)[min(index, constants.count - 1)];
}

UserPlacement user_placement_of(uint index) {
    SimulatedElement last = LAST_ELEMENT(index);
    return UserPlacement(last.position, last.uv_or_rotation, last.normal_or_scale, last.color_or_value);
}

UserMovedVertex user_vertex_of(uint index) {
    SimulatedElement last = LAST_ELEMENT(index);
    return UserMovedVertex(last.position, last.normal_or_scale, last.uv_or_rotation.xy, last.color_or_value);
}

void main() {
    uint index = FOLDED_WORKGROUP * SIMULATION_WORKGROUP + gl_LocalInvocationIndex;
    if (index >= constants.count) return;
    UserTick tick = UserTick(index, constants.count, constants.time, constants.delta, constants.is_first != 0);
    USER_STATE state = USER_STATE_OF(index);
#ifdef PLACES_OBJECTS
    UserPlacement moved = user_placement_of(index);
    run_user_code(tick, state, moved);
    SimulatedElement element = SimulatedElement(moved.position, moved.scale, moved.rotation, moved.value);
#else
    UserMovedVertex moved = user_vertex_of(index);
    run_user_code(tick, state, moved);
    SimulatedElement element = SimulatedElement(moved.position, moved.normal, vec4(moved.uv, 0.0, 0.0), moved.color);
#endif
    // Culling relies on the bounds, and nothing may become NaN for good.
    bool is_finite = is_below(element.position, 1e37) && is_below(element.normal_or_scale, 1e18)
        && is_below(element.uv_or_rotation.xyz, 1e18) && is_below(element.uv_or_rotation.www, 1e18);
    if (!is_finite) element = LAST_ELEMENT(index);
    element.position = clamp(element.position, constants.low, constants.high);
    ARRAY(element_table, constants.elements.y)[index] = element;
    ARRAY(state_table, constants.states.y)[index] = state;
}
