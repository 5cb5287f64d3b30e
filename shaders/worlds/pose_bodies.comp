#version 460
#pragma listed_by_pass
// Puts the poses that a step was given on the scene's grid, with a thread for each body of each copy.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct PoseBodiesConstants {
    uint worlds;
    WorldGroup group;
    uint poses;
    uint is_double;
    uint is_w_first;
    uint non_finite; // a buffer with a Feedback, which starts with their count
    // The grid's base in cells, as the sum of these two, since a float holds only its upper bits.
    vec3 base_high;
    vec3 base_low;
};
#pragma host end
PUSH_CONSTANTS(PoseBodiesConstants);
#include "worlds/tables.glsl"
layout(local_size_x = WORLD_THREADS) in;

BUFFER_TABLE(readwrite, uint, count_table);
BUFFER_TABLE(readwrite, BodyPose, history_table);

// One of the poses' numbers, as three floats whose sum is exactly that number. Shaders have no f64 on every device.
// Returns false if it is not finite, or beyond 1e30.
bool read_number(uint index, out vec3 parts) {
    parts = vec3(0.0);
    if (constants.is_double == 0) {
        uint bits = ARRAY(uint_table, constants.poses)[index];
        if ((bits & 0x7FFFFFFFu) >= floatBitsToUint(1e30)) return false;
        parts.x = uintBitsToFloat(bits);
        return true;
    }
    uvec2 bits = ARRAY(uvec2_table, constants.poses)[index];
    int exponent = int(bits.y >> 20 & 0x7FF) - 1023;
    if (exponent > 99) return false;
    if (exponent < -70) return true;
    uvec3 digits = uvec3(0x800000 | (bits.y & 0xFFFFF) << 3 | bits.x >> 29, bits.x >> 5 & 0xFFFFFF, bits.x & 31);
    parts = ldexp(vec3(digits), exponent - ivec3(23, 47, 52)) * (bits.y >> 31 != 0 ? -1.0 : 1.0);
    return true;
}

mat3 rotation_matrix(vec4 q) {
    vec3 twice = q.xyz * 2.0;
    vec3 squares = q.xyz * twice;
    vec3 products = q.yzx * twice.zxy;
    vec3 turns = q.w * twice;
    return mat3(
        1.0 - squares.y - squares.z, products.z + turns.z, products.y - turns.y,
        products.z - turns.z, 1.0 - squares.x - squares.z, products.x + turns.x,
        products.y + turns.y, products.x - turns.x, 1.0 - squares.x - squares.y);
}

// Returns false for a pose that is not finite, is off the grid, or has a quaternion of zero.
bool read_pose(uint pose, out Placement placement) {
    placement = Placement(ivec3(0), vec3(0.0), mat3(1.0));
    vec3 parts;
    [[unroll]] for (uint axis = 0; axis < 3; axis++) {
        if (!read_number(pose * 7 + axis, parts)) return false;
        precise vec3 cells = roundEven(parts / scene.cell_size);
        precise vec3 rest = parts - cells * scene.cell_size;
        precise vec2 from_base = vec2(cells.x - constants.base_high[axis], cells.y - constants.base_low[axis]);
        if (!is_below(vec3(from_base, cells.z), float(1 << 29))) return false;
        placement.cell[axis] = int(from_base.x) + int(from_base.y) + int(cells.z);
        placement.offset[axis] = rest.x + (rest.y + rest.z);
    }
    vec4 q;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        if (!read_number(pose * 7 + 3 + i, parts)) return false;
        q[i] = parts.x + parts.y;
    }
    float largest = max(max_of(abs(q.xyz)), abs(q.w));
    if (largest < 1e-18) return false;
    placement.axes = rotation_matrix(normalize((constants.is_w_first != 0 ? q.yzwx : q) / largest));
    return true;
}

void main() {
    uint copy = WORLD_THREAD / WORLD.body_count;
    uint body = WORLD_THREAD % WORLD.body_count;
    if (copy >= constants.group.count) return;
    uint row = world_of(constants.group, copy) * WORLD.body_count + body;

    BodyPose now;
    bool is_finite = read_pose((constants.group.first + copy) * WORLD.body_count + body, now.placement);
    if (!is_finite) atomicAdd(ARRAY(count_table, constants.non_finite)[0], 1);
    now.state = is_finite && own_value(VALUE_VISIBLE, row, 1.0) != 0.0 ? POSE_SHOWN : POSE_HIDDEN;
    vec3 rest_scale = max(ARRAY(vec3_table, WORLD.rest_scales)[body], 1e-20);
    vec3 scale = own_vec3(VALUE_SCALE, row, rest_scale);
    now.stretch = mix(scale / rest_scale, vec3(1.0), equal(scale, rest_scale));

    BodyPose before = now;
    if (WORLD.body_history != NONE) {
        BodyPose last = ARRAY(history_table, WORLD.body_history)[row];
        if (last.state == POSE_SHOWN) before = last;
        ARRAY(history_table, WORLD.body_history)[row] = now;
    }
    POSED_BODY(copy, body) = PosedBody(now, before);
}
