#version 460
#pragma listed_by_pass
// Fills a target with one colour.

#include "include/common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#pragma host begin
// A workgroup clears a square of this many pixels each way, since starting it takes longer than a tile's stores.
const uint CLEAR_SQUARE = 32;

struct ClearConstants {
    vec4 color;
    uint image;
};
#pragma host end
PUSH_CONSTANTS(ClearConstants);

IMAGE_TABLE(writeonly, rgba8, target_images);

void main() {
    ivec2 first = ivec2(gl_WorkGroupID.xy * CLEAR_SQUARE + gl_LocalInvocationID.xy);
    ivec2 end = min(ivec2((gl_WorkGroupID.xy + 1) * CLEAR_SQUARE), imageSize(IMAGE(target_images, constants.image)));
    for (int y = first.y; y < end.y; y += int(TILE)) {
        for (int x = first.x; x < end.x; x += int(TILE)) {
            imageStore(IMAGE(target_images, constants.image), ivec2(x, y), constants.color);
        }
    }
}
