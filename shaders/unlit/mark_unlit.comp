#version 460
// Writes 1 where the opaque surface is unlit, and 0 elsewhere. Translucent surfaces then blend their own share in.

#include "include/common.glsl"

#pragma host begin
struct MarkUnlitConstants {
    ViewBuffer visibility;
    ViewImage share;
};
#pragma host end
PUSH_CONSTANTS(MarkUnlitConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(writeonly, rgba16f, half_images);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uvec2 visibility = read_visibility(view, pixel);
    float share = 0.0;
    if (visibility.y != 0) {
        uint slot = find_hit(view, visibility.x, scene.chunk_count).slot;
        share = float(is_unlit(materials[INSTANCE_AT(slot).material], meshes[INSTANCE_AT(slot).mesh]));
    }
    imageStore(IMAGE(half_images, view_image(constants.share, view)), pixel, vec4(share));
}
