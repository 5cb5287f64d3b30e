#version 460
// Blends one sample's unlit share into its pixel's mean, so that it is anti-aliased as the colour is.

#include "include/common.glsl"

#pragma host begin
struct AverageUnlitConstants {
    ViewImage share;
    ViewImage mean;
    Table weights; // the sample's share of the new mean
    uint is_temporal;
};
#pragma host end
PUSH_CONSTANTS(AverageUnlitConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, half_images);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uint shares = view_image(constants.share, view);
    uint means = view_image(constants.mean, view);
    float weight = ROW(float_table, constants.weights, view);
    float mean = imageLoad(IMAGE(half_images, shares), pixel).r;
    if (weight < 1.0) mean = mix(clamp_to_half(imageLoad(IMAGE(half_images, means), pixel).rrr).r, mean, weight);
    // The history is not reprojected. Clamping it to the neighbours makes it exact everywhere but on a moving outline.
    if (constants.is_temporal != 0) {
        vec2 range = vec2(1.0, 0.0);
        ivec2 last = imageSize(IMAGE(half_images, shares)) - 1;
        [[unroll]] for (int i = 0; i < 9; i++) {
            float other = imageLoad(IMAGE(half_images, shares), clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), last)).r;
            range = vec2(min(range.x, other), max(range.y, other));
        }
        mean = clamp(mean, range.x, range.y);
    }
    imageStore(IMAGE(half_images, means), pixel, rounded_to_half(vec4(mean)));
}
