#version 460
// Clamps the colour of views without HDR. Adds a sample to each pixel's sums, and after the last one writes the means.

#include "common.glsl"
#include "views.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba16f) image2D half_images[];
IMAGE_TABLE(rgba32f) image2D sum_images[];

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(FOLDED_WORKGROUP, gl_LocalInvocationID.xy, view, pixel)) return;
    vec4 sum = imageLoad(half_images[views[view].radiance_image], pixel);
    if ((views[view].flags & CLAMPS_COLOR) != 0) imageStore(half_images[views[view].radiance_image], pixel, sum = min(sum, 1.0));
    bool is_last = (views[view].flags & IS_LAST_SAMPLE) != 0;
    if (views[view].sum_image == NONE || (sum == vec4(0.0) && views[view].sample_index > 0 && !is_last)) return;
    // What is shown counts a sample for less the more it exceeds white, or a bright edge would stay jagged.
    vec4 weighted = sum / max(max_of(sum.rgb), 1.0);
    if (views[view].sample_index > 0) {
        sum += imageLoad(sum_images[views[view].sum_image], pixel);
        weighted += imageLoad(sum_images[views[view].weighted_sum_image], pixel);
    }
    imageStore(sum_images[views[view].sum_image], pixel, sum);
    imageStore(sum_images[views[view].weighted_sum_image], pixel, weighted);
    if (!is_last) return;
    // Division may round down, and a pixel that every sample covered must count as opaque.
    float count = float(views[view].sample_index + 1), coverage = sum.a == count ? 1.0 : sum.a / count;
    vec3 mean = sum.rgb / count, shown = weighted.a > 1e-6 ? min(weighted.rgb * (coverage / weighted.a), max_of(mean)) : mean;
    imageStore(half_images[views[view].radiance_image], pixel, vec4(storable(mean), coverage));
    imageStore(half_images[views[view].smooth_image], pixel, vec4(storable(shown), coverage));
}
