#version 460
// Fills a target with one colour.

#include "common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { ClearConstants constants; };

IMAGE_TABLE(rgba8) writeonly image2D target_images[];

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(target_images[constants.image])))) imageStore(target_images[constants.image], pixel, constants.color);
}
