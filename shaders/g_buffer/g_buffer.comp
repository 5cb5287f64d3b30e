#version 460
#pragma variant TEXTURED
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
#pragma user_code surface TEXTURED
// Writes each pixel's normal, depth, motion and id to images, for the passes that outlast the visibility buffer or may not read
// it. Only TEXTURED has normal maps.

#include "include/common.glsl"

#pragma host begin
struct GBufferConstants {
    ViewBuffer visibility;
    ViewImage shapes; // the normal, and the metres along the view's axis
    ViewImage motions; // the pixels moved since the last frame, and the low and the high half of the id
    Table projections;
};
#pragma host end
PUSH_CONSTANTS(GBufferConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/previous_position.glsl"
#include "include/flow.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(writeonly, rgba32f, float_images);

// Arithmetic on infinity is not defined.
const float BACKGROUND_DEPTH = 1e30;

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uvec2 visibility = read_visibility(view, pixel);
    vec4 shape = vec4(0.0, 0.0, 0.0, BACKGROUND_DEPTH);
    vec4 point = vec4(ray_direction(view, vec2(pixel)), 0.0);
    vec4 previous_point = point;
    uint id = 0;
    if (visibility.y != 0) {
        Hit hit = find_hit(view, visibility.x, scene.chunk_count);
        Instance instance = INSTANCE_AT(hit.slot);
        Surface s = surface_at(view, pixel, load_primitive(view, hit, instance));
        shape = vec4(s.normal, s.view_depth);
        point = vec4(s.position, 1.0);
        previous_point = vec4(previous_position(hit, s), 1.0);
        id = instance.id;
    }
    vec4 motion = vec4(flow_of(view, point, previous_point), id & 0xFFFF, id >> 16);
    imageStore(IMAGE(float_images, view_image(constants.shapes, view)), pixel, shape);
    imageStore(IMAGE(float_images, view_image(constants.motions, view)), pixel, motion);
}
