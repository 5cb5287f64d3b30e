#version 460
#pragma listed_by_pass
// Fills a target with one colour.

#include "include/common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#pragma host begin
struct ClearConstants {
    vec4 color;
    uint image;
};
#pragma host end
PUSH_CONSTANTS(ClearConstants);

IMAGE_TABLE(writeonly, rgba8, target_images);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(IMAGE(target_images, constants.image))))) {
        imageStore(IMAGE(target_images, constants.image), pixel, constants.color);
    }
}
