#version 460
// Puts a view's diagnostic colours in the place of its picture, and its outline over it.

#include "common.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant, scalar) uniform Push { MarkConstants constants; };

IMAGE_TABLE(rgba8) image2D byte_images[];

const int REACH = 2;

void main() {
    ivec2 in_target = constants.visible_min + ivec2(gl_GlobalInvocationID.xy), pixel = in_target - constants.corner;
    if (any(greaterThanEqual(in_target, constants.visible_max))) return;
    vec4 mark = imageLoad(byte_images[constants.marks], pixel);
    vec4 color = constants.shows_colors != 0 ? vec4(mark.rgb, 1.0) : imageLoad(byte_images[constants.target], in_target);

    // The line lies just outside the objects.
    float coverage = 0.0;
    ivec2 last = imageSize(byte_images[constants.marks]) - 1;
    for (int i = 0; i < (2 * REACH + 1) * (2 * REACH + 1) && mark.a == 0.0 && constants.outline.a > 0.0; i++) {
        ivec2 offset = ivec2(i % (2 * REACH + 1), i / (2 * REACH + 1)) - REACH;
        float nearness = clamp(float(REACH) + 1.0 - length(vec2(offset)), 0.0, 1.0);
        coverage = max(coverage, nearness * imageLoad(byte_images[constants.marks], clamp(pixel + offset, ivec2(0), last)).a);
    }
    imageStore(byte_images[constants.target], in_target, constants.outline * coverage + color * (1.0 - constants.outline.a * coverage));
}
