#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
// Writes motion vectors for TAA: the offset from each pixel to where its surface was in the view's last frame. The
// third channel orders the pixels by depth.

#include "include/common.glsl"

#pragma host begin
struct Reprojection {
    vec4 rows[3]; // from a relative position to the last frame's pixel x and y, and their divisor
};

struct MotionConstants {
    ViewBuffer visibility;
    ViewImage motion;
    Table reprojections;
};
#pragma host end
PUSH_CONSTANTS(MotionConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/previous_position.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, Reprojection, reprojection_table);
IMAGE_TABLE(writeonly, rgba16f, motion_images);

// A motion that leads outside any view.
const float OFF_SCREEN = 60000.0;

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uvec2 visibility = read_visibility(view, pixel);
    // The background of a perspective view is infinitely far away, so only its direction is reprojected.
    vec4 previous = is_orthographic(view)
        ? vec4(ray_origin(view, vec2(pixel)), 1.0)
        : vec4(ray_direction(view, vec2(pixel)), 0.0);
    if (visibility.y != 0) {
        Hit hit = find_hit(view, visibility.x, scene.chunk_count);
        Primitive primitive = load_primitive(view, hit, INSTANCE_AT(hit.slot));
        previous = vec4(previous_position(hit, surface_at(view, pixel, primitive)), 1.0);
    }

    Reprojection to_previous = ROW(reprojection_table, constants.reprojections, view);
    vec3 projected = previous * mat3x4(to_previous.rows[0], to_previous.rows[1], to_previous.rows[2]);
    vec2 motion = vec2(OFF_SCREEN);
    if (projected.z > 0.0 && can_divide(max_of(abs(projected)), projected.z)) {
        vec2 moved = projected.xy / projected.z - (vec2(pixel) + VIEW(view).jitter);
        if (is_below(moved.xyy, OFF_SCREEN)) motion = moved;
    }
    // The square root keeps far depths distinct in half floats.
    float depth = sqrt(uintBitsToFloat(visibility.y));
    imageStore(IMAGE(motion_images, view_image(constants.motion, view)), pixel, vec4(motion, depth, 0.0));
}
