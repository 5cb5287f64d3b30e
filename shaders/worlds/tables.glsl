// Reads a batch's tables. The pass declares `uint worlds` in its constants.
BUFFER_TABLE(readonly, Worlds, worlds_table);
BUFFER_TABLE(readonly, RigObject, rig_object_table);
BUFFER_TABLE(readonly, RigLight, rig_light_table);
BUFFER_TABLE(readonly, RigCamera, rig_camera_table);
BUFFER_TABLE(readonly, RigLabel, rig_label_table);
BUFFER_TABLE(readonly, WorldView, world_view_table);
BUFFER_TABLE(readonly, SensorRay, sensor_ray_table);
BUFFER_TABLE(readwrite, PosedBody, posed_body_table);
BUFFER_TABLE(readwrite, PosedLight, posed_light_table);
BUFFER_TABLE(readwrite, PosedCamera, posed_camera_table);
BUFFER_TABLE(readwrite, ChunkBounds, chunk_bounds_table);
BUFFER_TABLE(writeonly, uint, plane_table);

#define WORLD ARRAY(worlds_table, constants.worlds)[0]
#define POSED_BODY(copy, body) ARRAY(posed_body_table, WORLD.posed_bodies)[(copy) * WORLD.body_count + (body)]
#define POSED_LIGHT(copy, light) ARRAY(posed_light_table, WORLD.posed_lights)[(copy) * WORLD.light_count + (light)]
#define POSED_CAMERA(copy, camera) ARRAY(posed_camera_table, WORLD.posed_cameras)[(copy) * WORLD.camera_count + (camera)]
#define PLANE_WORD(plane, index) ARRAY(plane_table, WORLD.outputs[plane])[index]

const uint WORLD_THREADS = 64;
#define WORLD_THREAD (FOLDED_WORKGROUP * WORLD_THREADS + gl_LocalInvocationIndex)

bool has_plane(uint plane) {
    return WORLD.outputs[plane] != NONE;
}

uint world_of(WorldGroup group, uint copy) {
    return group.order == NONE ? group.first + copy : ARRAY(uint_table, group.order)[group.first + copy];
}

// A world's own value, or else the scene's. NaN is found by its bits; see floats.glsl.
float own_value(uint kind, uint index, float of_scene) {
    if (WORLD.values[kind] == NONE) return of_scene;
    uint bits = ARRAY(uint_table, WORLD.values[kind])[index];
    return (bits & 0x7FFFFFFFu) > 0x7F800000u ? of_scene : uintBitsToFloat(bits);
}

vec3 own_vec3(uint kind, uint row, vec3 of_scene) {
    vec3 value;
    [[unroll]] for (uint i = 0; i < 3; i++) value[i] = own_value(kind, row * 3 + i, of_scene[i]);
    return value;
}

// Both poses of what a mount is fixed to. The grid stands still.
PosedBody carrier_of(Mount mount, uint copy) {
    if (mount.body != NONE) return POSED_BODY(copy, mount.body);
    BodyPose grid = BodyPose(POSE_SHOWN, Placement(ivec3(0), vec3(0.0), mat3(1.0)), vec3(1.0));
    return PosedBody(grid, grid);
}

// Where a mount is when its body has this pose. The body's scale moves it, and does not change its axes.
Placement carried(Mount mount, BodyPose body) {
    Placement local = mount.placement;
    vec3 offset = body.placement.offset + body.placement.axes * (body.stretch * local.offset);
    return Placement(body.placement.cell + local.cell, offset, body.placement.axes * local.axes);
}

// From `from` to `to`, along the world's axes.
vec3 between(Placement from, Placement to) {
    return vec3(to.cell - from.cell) * scene.cell_size + (to.offset - from.offset);
}
