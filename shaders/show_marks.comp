#version 460
// Puts a view's diagnostic colours in the place of its picture, and its outline over it.

#include "common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { MarkConstants constants; };

IMAGE_TABLE(rgba8) image2D byte_images[];

const int REACH = 2;
const int SPAN = int(TILE) + 2 * REACH;

// A bit for each outlined pixel in the tile and around it.
shared uint rows[SPAN];

void main() {
    ivec2 local = ivec2(gl_LocalInvocationID.xy), in_target = constants.visible_min + ivec2(gl_GlobalInvocationID.xy);
    ivec2 pixel = in_target - constants.corner, last = imageSize(byte_images[constants.marks]) - 1;
    if (gl_LocalInvocationIndex < SPAN) rows[gl_LocalInvocationIndex] = 0;
    barrier();
    for (int i = int(gl_LocalInvocationIndex); i < SPAN * SPAN; i += int(TILE * TILE)) {
        ivec2 at = ivec2(i % SPAN, i / SPAN);
        float mark = imageLoad(byte_images[constants.marks], clamp(pixel - local + at - REACH, ivec2(0), last)).a;
        if (mark > 0.75) atomicOr(rows[at.y], 1u << at.x);
    }
    barrier();
    if (any(greaterThanEqual(in_target, constants.visible_max))) return;

    // The line lies just outside the objects.
    float coverage = 0.0;
    [[unroll]] for (int y = -REACH; y <= REACH; y++) {
        uint row = rows[local.y + REACH + y] >> local.x;
        [[unroll]] for (int x = -REACH; x <= REACH; x++) {
            if ((row & 1u << REACH + x) != 0) coverage = max(coverage, min(REACH + 1.0 - length(vec2(x, y)), 1.0));
        }
    }
    if ((rows[local.y + REACH] & 1u << local.x + REACH) != 0) coverage = 0.0;
    if (coverage == 0.0 && constants.shows_colors == 0) return;

    vec4 color = imageLoad(byte_images[constants.target], in_target);
    if (constants.shows_colors != 0) color = vec4(imageLoad(byte_images[constants.marks], pixel).rgb, 1.0);
    imageStore(byte_images[constants.target], in_target, constants.outline * coverage + color * (1.0 - constants.outline.a * coverage));
}
