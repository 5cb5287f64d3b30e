#version 460
#pragma listed_by_pass
// Rewrites the tables of a batch of views for the worlds that are being drawn, with a thread for each view. The host has
// laid them out and given each camera and shadow map its memory. This aims them, and gives the lights their values.
// The tables still hold what it wrote for the last group, so it must overwrite all of that.
#define SMALL_TABLE_ACCESS
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct PlaceViewsConstants {
    uint worlds;
    Table views;
    ViewBuffer visibility;
};
#pragma host end
PUSH_CONSTANTS(PlaceViewsConstants);
#include "include/handles.glsl"
#include "include/views.glsl"
#include "worlds/tables.glsl"
#include "worlds/raster_views.glsl"
#include "worlds/cascades.glsl"
layout(local_size_x = WORLD_THREADS) in;

SMALL_TABLE(BIND_LOCAL_LIGHTS, LocalLight, local_lights, UNIFORM_LIGHTS);
SMALL_TABLE(BIND_LOCAL_SHADOWS, LocalShadow, local_shadows, UNIFORM_LIGHTS);
SMALL_TABLE(BIND_ENVIRONMENTS, Environment, environments, UNIFORM_LIGHTS);

const vec4 ONLY_W = vec4(0.0, 0.0, 0.0, 1.0);

void place_camera(uint view, WorldView own) {
    CameraPose camera = POSED_CAMERA(own.copy, own.camera).now;
    Intrinsics intrinsics = own.rays.first == NONE ? camera.intrinsics : own.intrinsics;
    mat3 axes = camera.placement.axes * own.turn;
    vec3 forward = -axes[2];
    vec2 principal = intrinsics.principal - views[view].jitter;

    vec3 dx = axes[0] / intrinsics.focal.x;
    vec3 dy = -axes[1] / intrinsics.focal.y;
    vec3 at_corner = -dx * principal.x - dy * principal.y;
    vec4 w = vec4(forward, 0.0);
    vec4 depth = ONLY_W * own.near;
    if (is_orthographic(view)) {
        views[view].origin = at_corner;
        views[view].origin_dx = dx;
        views[view].origin_dy = dy;
        views[view].direction = forward;
        w = ONLY_W;
        depth = vec4(axes[2], own.far) / (own.far - own.near);
    } else {
        views[view].direction = at_corner + forward;
        views[view].direction_dx = dx;
        views[view].direction_dy = dy;
    }

    vec2 shift = principal + 0.5 - vec2(raster_views[view].size) * 0.5;
    vec4 x = vec4(axes[0] * intrinsics.focal.x, 0.0) + w * shift.x;
    vec4 y = vec4(-axes[1] * intrinsics.focal.y, 0.0) + w * shift.y;
    vec4 far_plane = own.far < NO_FAR_PLANE ? vec4(axes[2], own.far) : ONLY_W;
    aim(view, camera.placement.cell, camera.placement.offset, mat4(x, y, depth, w), far_plane, forward, own.detail_error);
    raster_views[view].layers = camera.state == POSE_SHOWN ? own.layers : 0;
}

// It does what engine/render/passes/lights/local_shadows.rs does on the host.
void place_lamp_maps(uint view, WorldView own, uint shadow, Surroundings around) {
    LocalLight lamp = local_lights[local_shadows[shadow].light];
    bool is_cube = local_shadows[shadow].is_cube != 0;
    float tan_half_angle = is_cube ? 1.0 : sqrt(max(1.0 - lamp.cone_edge * lamp.cone_edge, 1e-8)) / lamp.cone_edge;
    float height = float(lamp.cell.y - WORLD.anchor_cell.y) * scene.cell_size + lamp.offset.y;
    bool skips_ground = around.stands_on_ground && height > WORLD.ground_high.y;
    for (uint face = 0; face < (is_cube ? 6 : 1); face++) {
        uint map = local_shadows[shadow].faces[face];
        vec3 forward = is_cube ? vec3(equal(uvec3(face / 2), uvec3(0, 1, 2))) * (face % 2 == 0 ? 1.0 : -1.0) : lamp.axis;
        mat3 axes = frame_around(-forward, vec3(0.0, 1.0, 0.0));
        float focal = (float(raster_views[map].size.x) * 0.5 - float(LOCAL_SHADOW_BORDER)) / tan_half_angle;
        mat4 to_pixels = mat4(vec4(axes[0] * focal, 0.0), vec4(axes[1] * focal, 0.0), ONLY_W * lamp.radius, vec4(forward, 0.0));
        vec4 far_plane = lamp.inverse_range_squared > 0.0 ? vec4(-forward, inversesqrt(lamp.inverse_range_squared)) : ONLY_W;
        aim(map, lamp.cell, lamp.offset, to_pixels, far_plane, forward, own.shadow_detail_error);
        raster_views[map].skipped_slot = skips_ground ? WORLD.ground_slot : NONE;
        raster_views[map].layers = lamp.layers != 0 ? raster_views[view].layers : 0;
    }
}

void main() {
    uint view = WORLD_THREAD;
    if (view >= dispatch.view_count) return;
    WorldView own = ROW(world_view_table, constants.views, view);
    place_camera(view, own);
    Surroundings around = survey(view, own);

    vec3 ambient = vec3(0.0);
    uint environment = view_lights[view].first_environment;
    for (uint index = 0; index < WORLD.light_count; index++) {
        uint kind = ARRAY(rig_light_table, WORLD.lights)[index].kind;
        PosedLight posed = POSED_LIGHT(own.copy, index);
        if (kind == LIGHT_AMBIENT) ambient += posed.light;
        if (kind == LIGHT_PANORAMA) environments[environment++].nits = posed.light;
        if (kind != LIGHT_SUN) continue;
        Sun sun = suns[view_lights[view].first_sun + index];
        sun.to_light = -posed.direction;
        sun.illuminance = posed.light;
        if (sun.cascade_count > 0) fit_cascades(sun, view, own, around);
        suns[view_lights[view].first_sun + index] = sun;
        if (index == 0) view_lights[view].primary_sun = sun;
    }
    view_lights[view].ambient = ambient;
    for (uint lamp = 0; lamp < view_lights[view].local_shadow_count; lamp++) {
        place_lamp_maps(view, own, view_lights[view].first_local_shadow + lamp, around);
    }
}
