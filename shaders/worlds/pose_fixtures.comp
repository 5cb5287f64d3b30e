#version 460
#pragma listed_by_pass
// Gives each copy its lights, its cameras and its background, with a thread for each. The scene that is bound is the one
// that the copies are made from.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct PoseFixturesConstants {
    uint worlds;
    WorldGroup group;
};
#pragma host end
PUSH_CONSTANTS(PoseFixturesConstants);
#include "worlds/tables.glsl"
#include "include/srgb.glsl"
layout(local_size_x = WORLD_THREADS) in;

BUFFER(BIND_LOCAL_LIGHTS) readonly buffer SceneLamps { LocalLight scene_lamps[]; };
BUFFER_TABLE(writeonly, LocalLight, lamp_table);
BUFFER_TABLE(readwrite, CameraPose, history_table);
BUFFER_TABLE(writeonly, vec4, background_table);

void pose_light(uint copy, uint world, uint index, bool exists) {
    RigLight rig = ARRAY(rig_light_table, WORLD.lights)[index];
    if (!exists) rig.mount.body = NONE;
    BodyPose body = carrier_of(rig.mount, copy).now;
    Placement placement = carried(rig.mount, body);
    uint row = world * WORLD.light_count + index;
    vec3 light = own_vec3(VALUE_LIGHT_COLOR, row, rig.color) * own_value(VALUE_LIGHT_INTENSITY, row, rig.intensity);
    if (!exists || body.state != POSE_SHOWN) light = vec3(0.0);
    vec3 direction = -normalize(placement.axes[2]);
    POSED_LIGHT(copy, index) = PosedLight(direction, min(light * rig.unit, 3e38));
    if (rig.kind != LIGHT_LAMP) return;

    LocalLight lamp = scene_lamps[rig.slot];
    if (rig.mount.body != NONE) {
        lamp.middle = placement.offset + direction * dot(lamp.middle - lamp.offset, lamp.axis);
        lamp.cell = placement.cell;
        lamp.offset = placement.offset;
        lamp.axis = direction;
    }
    lamp.candela = light;
    if (light == vec3(0.0)) lamp.layers = 0;
    ARRAY(lamp_table, WORLD.local_lights)[copy * scene.local_light_count + rig.slot] = lamp;
}

void pose_camera(uint copy, uint world, uint index, bool exists) {
    RigCamera rig = ARRAY(rig_camera_table, WORLD.cameras)[index];
    if (!exists) rig.mount.body = NONE;
    BodyPose body = carrier_of(rig.mount, copy).now;
    CameraPose now = CameraPose(exists ? body.state : POSE_HIDDEN, carried(rig.mount, body), rig.intrinsics);
    if (index < WORLD.picture_count) {
        vec4 values = vec4(rig.intrinsics.focal, rig.intrinsics.principal);
        [[unroll]] for (uint i = 0; i < 4; i++) {
            values[i] = own_value(VALUE_INTRINSICS, (world * WORLD.picture_count + index) * 4 + i, values[i]);
        }
        now.intrinsics = Intrinsics(values.xy, values.zw);
    }

    CameraPose before = now;
    if (exists && WORLD.camera_history != NONE) {
        uint row = world * WORLD.camera_count + index;
        CameraPose last = ARRAY(history_table, WORLD.camera_history)[row];
        if (last.state == POSE_SHOWN) before = last;
        ARRAY(history_table, WORLD.camera_history)[row] = now;
    }
    POSED_CAMERA(copy, index) = PosedCamera(now, before);
}

// As a target would store it.
vec4 background_of(uint world) {
    vec4 color = WORLD.background;
    [[unroll]] for (uint i = 0; i < 4; i++) color[i] = own_value(VALUE_BACKGROUND, world * 4 + i, color[i]);
    color = clamp(color, 0.0, 1.0);
    return vec4(encode_srgb(color.rgb) * color.a, color.a);
}

void main() {
    uint fixtures = WORLD.light_count + WORLD.camera_count + 1;
    uint copy = WORLD_THREAD / fixtures;
    uint index = WORLD_THREAD % fixtures;
    if (copy >= constants.group.copies) return;
    bool exists = copy < constants.group.count;
    uint world = world_of(constants.group, exists ? copy : 0);
    if (index < WORLD.light_count) pose_light(copy, world, index, exists);
    else if (index + 1 < fixtures) pose_camera(copy, world, index - WORLD.light_count, exists);
    else ARRAY(background_table, WORLD.backgrounds)[copy] = background_of(world);
}
