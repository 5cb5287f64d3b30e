#version 460
// Copies colours between a view's images, or between one of them and the view's part of its target.

#include "include/common.glsl"
#include "include/target.glsl"

#pragma host begin
struct CopyColorConstants {
    uint source; // this or the next is NONE for the target
    uint destination;
    Target target;
};
#pragma host end
PUSH_CONSTANTS(CopyColorConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, half_images);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    Viewport viewport = viewport_of(constants.target, view);
    ivec2 in_target = pixel + viewport.corner;
    vec4 color;
    if (constants.source == NONE) {
        // What lies outside belongs to other views.
        ivec2 inside = clamp(in_target, viewport.visible_min, viewport.visible_max - 1);
        color = imageLoad(IMAGE(target_images, constants.target.image), inside);
    } else {
        color = imageLoad(IMAGE(half_images, constants.source), pixel);
    }
    if (constants.destination != NONE) {
        imageStore(IMAGE(half_images, constants.destination), pixel, color);
    } else if (is_visible(viewport, in_target)) {
        imageStore(IMAGE(target_images, constants.target.image), in_target, color);
    }
}
