#version 460
#pragma listed_by_pass
// Writes the outputs that are not pictures: each label's box and pose, and each camera's intrinsics and extrinsics. There
// is a thread for each label in each picture, and one more for the camera. Matrices are written row by row.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct WriteLabelsConstants {
    uint worlds;
    uint tallies;
    uint pictures;
    vec3 base; // of the grid
};
#pragma host end
PUSH_CONSTANTS(WriteLabelsConstants);
#include "worlds/tables.glsl"
layout(local_size_x = WORLD_THREADS) in;

const uint NAN_BITS = 0x7FC00000;
// OpenCV's camera looks along +Z, with +Y down.
const mat3 TO_OPENCV = mat3(1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, -1.0);

// The rigid transform from a frame to a camera's. It is all NaN if either is hidden.
void write_transform(uint plane, uint index, bool is_known, mat3 camera_axes, mat3 axes, vec3 from_camera) {
    mat3 to_camera = TO_OPENCV * transpose(camera_axes);
    mat4 transform = mat4(to_camera * axes);
    transform[3].xyz = to_camera * from_camera;
    [[unroll]] for (uint i = 0; i < 16; i++) {
        PLANE_WORD(plane, index * 16 + i) = is_known ? floatBitsToUint(transform[i % 4][i / 4]) : NAN_BITS;
    }
}

void write_camera(uint picture, CameraPose camera) {
    if (has_plane(PLANE_INTRINSICS)) {
        vec2 focal = camera.intrinsics.focal;
        mat3 k = mat3(focal.x, 0.0, 0.0, 0.0, focal.y, 0.0, camera.intrinsics.principal, 1.0);
        [[unroll]] for (uint i = 0; i < 9; i++) PLANE_WORD(PLANE_INTRINSICS, picture * 9 + i) = floatBitsToUint(k[i % 3][i / 3]);
    }
    if (has_plane(PLANE_EXTRINSICS)) {
        vec3 position = constants.base + vec3(camera.placement.cell) * scene.cell_size + camera.placement.offset;
        write_transform(PLANE_EXTRINSICS, picture, camera.state == POSE_SHOWN, camera.placement.axes, mat3(1.0), -position);
    }
}

void write_box(uint index) {
    // A BoxTally.
    uvec2 first = ~ARRAY(uvec2_table, constants.tallies)[index * 3];
    uvec2 last = ARRAY(uvec2_table, constants.tallies)[index * 3 + 1];
    uvec2 pixels = ARRAY(uvec2_table, constants.tallies)[index * 3 + 2];
    vec4 box = pixels.x == 0 ? vec4(0.0) : vec4(first, last - first + 1);
    [[unroll]] for (uint i = 0; i < 4; i++) PLANE_WORD(PLANE_BOXES, index * 6 + i) = floatBitsToUint(box[i]);
    float share = pixels.x >= pixels.y ? float(pixels.x > 0) : float(pixels.x) / float(pixels.y);
    PLANE_WORD(PLANE_BOXES, index * 6 + 4) = floatBitsToUint(float(pixels.x));
    PLANE_WORD(PLANE_BOXES, index * 6 + 5) = floatBitsToUint(share);
}

void main() {
    uint picture = WORLD_THREAD / (WORLD.label_count + 1);
    uint label = WORLD_THREAD % (WORLD.label_count + 1);
    if (picture >= constants.pictures) return;
    uint copy = picture / WORLD.picture_count;
    CameraPose camera = POSED_CAMERA(copy, picture % WORLD.picture_count).now;
    if (label == WORLD.label_count) {
        write_camera(picture, camera);
        return;
    }
    uint index = picture * WORLD.label_count + label;
    if (has_plane(PLANE_BOXES)) write_box(index);
    if (has_plane(PLANE_POSES)) {
        Mount mount = ARRAY(rig_label_table, WORLD.labels)[label].mount;
        BodyPose body = carrier_of(mount, copy).now;
        Placement placement = carried(mount, body);
        bool is_known = camera.state == POSE_SHOWN && body.state == POSE_SHOWN;
        write_transform(PLANE_POSES, index, is_known, camera.placement.axes, placement.axes, between(camera.placement, placement));
    }
}
