#version 460
// Writes the step from each pixel to where its surface was in the view's last frame, and its depth.

#include "common.glsl"
#include "views.glsl"
#include "surface.glsl"
#include "past.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba16f) writeonly image2D motion_images[];

// Leads out of any picture.
const float UNSEEN = 60000.0;

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(FOLDED_WORKGROUP, gl_LocalInvocationID.xy, view, pixel) || views[view].motion_image == NONE) return;
    uvec2 visibility = read_visibility(view, pixel);
    vec4 was = is_parallel(view) ? vec4(ray_origin(view, vec2(pixel)), 1.0) : vec4(ray_direction(view, vec2(pixel)), 0.0);
    if (visibility.y != 0) {
        Hit hit = find_hit(visibility.x, constants.chunk_count);
        was = vec4(previous_position(hit, surface_at(view, pixel, facet_of(view, hit, INSTANCE_AT(hit.slot)))), 1.0);
    }

    vec3 seen = was * mat3x4(views[view].to_previous[0], views[view].to_previous[1], views[view].to_previous[2]);
    vec2 motion = seen.xy / seen.z - (vec2(pixel) + views[view].jitter);
    bool was_in_front = seen.z > 0.0 && all(lessThan(abs(motion), vec2(UNSEEN)));
    // The root keeps far depths apart in half floats.
    float depth = sqrt(uintBitsToFloat(visibility.y));
    imageStore(motion_images[views[view].motion_image], pixel, vec4(was_in_front ? motion : vec2(UNSEEN), depth, 0.0));
}
