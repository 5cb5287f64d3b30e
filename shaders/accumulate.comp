#version 460
// Clamps the colour of views without HDR. Adds a sample to each pixel's sum, and after the last one writes the mean.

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
    if (views[view].sum_image == NONE) return;
    if (views[view].sample_index > 0) sum += imageLoad(sum_images[views[view].sum_image], pixel);
    if ((views[view].flags & IS_LAST_SAMPLE) == 0) {
        imageStore(sum_images[views[view].sum_image], pixel, sum);
        return;
    }
    // Division may round down, and a pixel that every sample covered must count as opaque.
    float count = float(views[view].sample_index + 1);
    imageStore(half_images[views[view].mean_image], pixel, vec4(storable(sum.rgb / count), sum.a == count ? 1.0 : sum.a / count));
}
