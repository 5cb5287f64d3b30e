#version 460
#pragma preload
// Writes the step from each pixel to where its surface was in the view's last frame, and its depth.

#include "include/common.glsl"

#pragma host begin
struct Reprojection {
    vec4 rows[3]; // from a relative position to the last frame's pixel x and y, over the third row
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

STORAGE_TABLE readonly buffer ReprojectionTable { Reprojection at[]; } reprojection_table[];
IMAGE_TABLE(rgba16f) writeonly image2D motion_images[];

// Leads out of any picture.
const float UNSEEN = 60000.0;

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uvec2 visibility = read_visibility(view, pixel);
    vec4 was = is_orthographic(view) ? vec4(ray_origin(view, vec2(pixel)), 1.0) : vec4(ray_direction(view, vec2(pixel)), 0.0);
    if (visibility.y != 0) {
        Hit hit = find_hit(visibility.x, scene.chunk_count);
        was = vec4(previous_position(hit, surface_at(view, pixel, load_primitive(view, hit, INSTANCE_AT(hit.slot)))), 1.0);
    }

    Reprojection to_previous = ROW(reprojection_table, constants.reprojections, view);
    vec3 seen = was * mat3x4(to_previous.rows[0], to_previous.rows[1], to_previous.rows[2]);
    vec2 motion = seen.xy / seen.z - (vec2(pixel) + views[view].jitter);
    bool was_in_front = seen.z > 0.0 && all(lessThan(abs(motion), vec2(UNSEEN)));
    // The root keeps far depths apart in half floats.
    float depth = sqrt(uintBitsToFloat(visibility.y));
    imageStore(motion_images[view_image(constants.motion, view)], pixel, vec4(was_in_front ? motion : vec2(UNSEEN), depth, 0.0));
}
